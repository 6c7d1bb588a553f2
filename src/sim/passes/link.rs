//! Fuses the stages of a pass into one program, and so one sweep over memory.

use super::context::Life;
use super::key::{PassKey, StageKey, Work};
use crate::kernel::{Builder, Program, Type, Var};
use crate::particles::Column;
use crate::sim::controls::travel;
use crate::sim::formulas::{self, COMMON_INPUTS};
use crate::sim::stages::{choice, jumps, motion, newborns, restart, spawn, subnormals};

/// A tag is its stage's place in the pass, then this many bits of the stage's own.
const TAG_BITS: u32 = 20;

/// The tag of a report, a bailout or a loop.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    /// The stage's place in its pass.
    pub stage: usize,
    /// The tag in the stage's own program.
    pub own: u32,
}

impl Tag {
    pub fn unpack(tag: u32) -> Tag {
        Tag { stage: (tag >> TAG_BITS) as usize, own: tag & ((1 << TAG_BITS) - 1) }
    }
}

pub(super) fn link(key: &PassKey) -> Program {
    let (mut builder, shape) = (Builder::default(), key.shape);
    let b = &mut builder;
    let zero = b.constant(0.0);
    if shape.life == Life::Grown {
        let dt = b.input(formulas::DT, Type::Real);
        b.substitute(Column::REST, dt);
    }
    if !shape.has_killed {
        b.substitute(Column::KILLED, zero);
    }
    key.clear_flags.iter().for_each(|&flag| b.substitute(flag, zero));
    shape.jumps.begin_pass(b);

    for (stage, tag) in key.stages.iter().zip((0..).step_by(1 << TAG_BITS)) {
        let append_new = |b: &mut Builder, write: &dyn Fn(&mut Builder)| {
            let mut own = Builder::default();
            write(&mut own);
            append(b, &own.finish(), Var::ALWAYS, stage, tag);
        };
        match &stage.work {
            Work::Idle => {}
            Work::Entry { code, skipped_by } => {
                let skipped = skipped_by.map_or(zero, |column| b.load(column));
                let runs = b.equals(skipped, 0.0);
                append(b, &code.0.program, runs, stage, tag);
            }
            Work::Spawn(paces) => append_new(b, &|b| spawn::count_children(b, *paces)),
            Work::Place(placement) => append_new(b, &|b| newborns::place(b, placement, shape.keep_previous)),
            Work::Choose(choice) => append_new(b, &|b| choice::choose(b, *choice)),
            Work::Inherit => append_new(b, &travel::inherit),
            Work::Restart { aims } => append_new(b, &|b| restart::begin_leg(b, aims)),
            Work::Wrap(axes) => append_new(b, &|b| jumps::wrap(b, *axes, shape.keep_previous)),
            Work::Advance { motion, records_previous } => {
                motion::advance(b, *motion, shape.life == Life::Newborn, *records_previous)
            }
            Work::Tween { aims, eases } => motion::tween(b, aims, *eases),
            Work::Finish { legs_end } => motion::finish(b, *legs_end, shape.keep_previous, tag),
            Work::Overtime => restart::record_overtime(b),
            Work::Flush(columns) => subnormals::flush(b, columns),
        }
    }
    shape.jumps.end_pass(b);
    builder.finish()
}

/// Continues with a program whose own inputs follow the common ones.
fn append(b: &mut Builder, program: &Program, mask: Var, stage: &StageKey, tag: u32) {
    let input =
        |index| if index < COMMON_INPUTS { index } else { index - COMMON_INPUTS + stage.inputs.numbers };
    b.append(program, mask, input, stage.inputs.resources, tag);
}
