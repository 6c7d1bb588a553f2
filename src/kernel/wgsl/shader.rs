//! A program in WGSL, and what it asks of the shader around it.

use super::lower::{Lowered, Purpose, Unwritable, lower};
use super::prelude::Prelude;
use super::writer::write;
use crate::kernel::{Op, Program};
use crate::particles::Column;

pub(crate) struct Shader {
    /// The program's.
    pub id: u64,
    /// It defines `fn run(slots: ptr<function, array<u32, SLOTS>>) -> u32`, which gives 0, or one more than
    /// the tag of the bailout or the loop that gave up. It calls `uniform_word(at)` and `data_word(at)`.
    pub source: String,
    pub has_loops: bool,
    pub may_give_up: bool,
    pub(super) lowered: Lowered,
    pub(super) prelude: Prelude,
}

impl Shader {
    /// The inputs in `timed` may be changed in a finished binding.
    pub fn new(program: &Program, timed: &[usize]) -> Result<Shader, Unwritable> {
        Shader::for_purpose(program, timed, Purpose::Pixel)
    }

    pub(super) fn for_purpose(
        program: &Program,
        timed: &[usize],
        purpose: Purpose,
    ) -> Result<Shader, Unwritable> {
        let lowered = lower(program, purpose)?;
        let has = |test: fn(Op) -> bool| lowered.program.nodes.iter().any(|node| test(node.op));
        Ok(Shader {
            id: program.id,
            source: write(&lowered),
            has_loops: has(|op| op == Op::Enter),
            may_give_up: has(|op| matches!(op, Op::Enter | Op::Bailout(_))),
            prelude: Prelude::new(program, timed),
            lowered,
        })
    }

    /// The column in each of the first slots, which `run` reads and writes in place.
    pub fn columns(&self) -> &[Column] {
        &self.lowered.columns
    }

    pub fn stores_to(&self, column: Column) -> bool {
        self.lowered.program.stores_to(column)
    }

    /// How many words its bindings have.
    pub fn uniforms(&self) -> usize {
        self.lowered.words.len()
    }
}
