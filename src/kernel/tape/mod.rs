//! Lays a [`Program`] out for the CPU: a uniform prelude, then instructions that each loop over
//! a batch. Registers are reused so that a batch stays in the first-level cache, and results go
//! straight to their columns where that is safe.
//!
//! 1. `scalars` takes out the uniform operations.
//! 2. `steps` chooses and orders instructions, with the help of `peephole`, `absorb` and `records`.
//! 3. `loops` gives loops their operands, and `branches` finds what a batch may pass over.
//! 4. `registers` gives each value its place, and `verify` checks the result in debug builds.

mod absorb;
mod branches;
mod format;
mod layout;
mod loops;
mod peephole;
mod records;
mod registers;
mod scalars;
mod steps;
mod verify;

use self::branches::add_branches;
pub(super) use self::format::{Action, Instruction, Loop, Scalar, Tape};
use self::layout::{Layout, Location};
pub(super) use self::peephole::{Fused, Line, nonzero_or_scaled, tangent_step};
use super::{Op, Program};

impl Tape {
    pub fn new(program: &Program) -> Tape {
        let nodes = &program.nodes[..];
        let mut layout = Layout {
            nodes,
            places: vec![None; nodes.len()],
            types: nodes.iter().map(|node| node.ty).collect(),
            tape: Tape { id: program.id, ..Tape::default() },
        };
        let late = layout.write_scalars();
        // A particle that bails out must keep its old values.
        let fills = !nodes.iter().any(|node| matches!(node.op, Op::Bailout(_) | Op::Repeat(_)));
        let mut stores = Vec::new();
        for &(column, var) in &program.stores {
            match layout.places[var.index()] {
                Some(Location::Uniform(at, ty)) if fills => layout.tape.filled.push((column, at, ty)),
                _ => stores.push((column, var.index())),
            }
        }
        let steps = layout.order(program, &mut stores);
        let steps = layout.frame_loops(steps, &late, &stores);
        let mut steps = add_branches(&layout, steps, stores.iter().map(|store| store.1));
        layout.place_stores(&mut steps, &stores);
        layout.allocate(&steps);
        let is_noise = |action| matches!(action, Action::Fused(Fused::Perlin(_)));
        layout.tape.noise_calls = steps.iter().filter(|step| is_noise(step.action)).count();
        layout.tape.is_open_ended = program.searches || !layout.tape.loops.is_empty();
        layout.tape.depends_on_batches =
            nodes.iter().any(|node| matches!(node.op, Op::Repeat(_) | Op::Deposit(_)));
        if cfg!(debug_assertions) {
            layout.verify(&steps);
        }
        layout.tape
    }
}
