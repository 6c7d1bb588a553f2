//! Jumps: `p:teleport`, and an emitter's `wrap`. A jump leaves no path behind, so `previous` becomes
//! the new position and the trail is cut. A tween of the position goes along, or it would pull the
//! particle back in the next step. Each rule is here as a program, and beside that for one row.

use glam::Vec3;

use crate::effect::{Hook, Kind};
use crate::error::Result;
use crate::kernel::{Builder, Type, Var};
use crate::math::jump;
use crate::particles::{AttributeId, Column, Pool, Slot};
use crate::sim::formulas::COMMON_INPUTS;

const POSITION: Slot = AttributeId::POSITION.slot();

/// The columns of the two ends of a tween of the position, each with its axis.
fn tween_ends() -> impl Iterator<Item = (Column, usize)> {
    POSITION.start().zip(0..).chain(POSITION.target().zip(0..))
}

/// What a jump has to keep up in a pool. A pass leaves out the rest, whose columns then take no memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Upkeep {
    tweens: bool,
    trails: bool,
}

impl Upkeep {
    pub fn of(pool: &Pool, kind: &Kind) -> Upkeep {
        Upkeep { tweens: pool.uses(POSITION.aim()), trails: kind.look.trail.is_some() }
    }

    pub fn begin_pass(self, b: &mut Builder) {
        if !self.tweens {
            let zero = b.constant(0.0);
            b.substitute(POSITION.aim(), zero);
        }
    }

    pub fn end_pass(self, b: &mut Builder) {
        if !self.trails {
            b.discard(Column::JUMPED);
        }
    }
}

/// A target that is given as a leg starts is meant as it is, wherever the particle then starts from.
fn carries_tween(hook: Hook) -> bool {
    !hook.starts_leg()
}

/// `p:teleport`, where `mask` is set.
pub(crate) fn teleport(b: &mut Builder, hook: Hook, to: &[Var], mask: Var) {
    if carries_tween(hook) {
        carry_tween(b, to, mask);
    }
    b.store_all(POSITION.value(), to, mask);
    b.store_all(Column::PREVIOUS, to, mask);
    let one = b.constant(1.0);
    b.store(Column::JUMPED, one, mask);
}

/// `p:teleport`, for one particle of that kind.
pub(crate) fn teleport_row(pool: &mut Pool, row: usize, kind: &Kind, hook: Hook, to: [f32; 3]) -> Result<()> {
    if carries_tween(hook) && pool.word(POSITION.aim(), row) != 0 {
        let from: [f32; 3] = pool.numbers(POSITION.columns(), row);
        for (end, axis) in tween_ends() {
            pool.set(end, row, jump::carry(pool.number(end, row), from[axis], to[axis]))?;
        }
    }
    for (column, part) in POSITION.value().zip(to).chain(Column::PREVIOUS.into_iter().zip(to)) {
        pool.set(column, row, part)?;
    }
    kind.look.trail.as_ref().map_or(Ok(()), |_| pool.set(Column::JUMPED, row, 1.0))
}

fn carry_tween(b: &mut Builder, to: &[Var], mask: Var) {
    let (from, aim) = (b.load_all(POSITION.value()), b.load(POSITION.aim()));
    let is_tweened = b.nonzero(aim);
    let mask = b.and(mask, is_tweened);
    for (column, axis) in tween_ends() {
        let end = b.load(column);
        let [end] = b.trace([end, from[axis], to[axis]], |[end, from, to]| [jump::carry(end, from, to)]);
        b.store(column, end, mask);
    }
}

/// Which of x, y and z wrap.
pub(crate) fn wrapped_axes(size: Vec3) -> [bool; 3] {
    size.cmpgt(Vec3::ZERO).into()
}

/// Brings particles into the box whose size is the stage's own inputs.
pub(crate) fn wrap(b: &mut Builder, axes: [bool; 3], keep_previous: bool) {
    let (mut to, mut jumps) = (b.load_all(POSITION.value()), Var::NEVER);
    for axis in (0..3).filter(|&axis| axes[axis]) {
        let size = b.input(COMMON_INPUTS + axis, Type::Real);
        let [wrapped, is_outside] =
            b.trace([to[axis], size], |[x, size]| [jump::wrap(x, size), jump::is_outside(x, size)]);
        (to[axis], jumps) = (wrapped, b.or(jumps, is_outside));
    }
    carry_tween(b, &to, jumps);
    b.store_all(POSITION.value(), &to, Var::ALWAYS);
    if keep_previous {
        b.store_all(Column::PREVIOUS, &to, jumps);
    }
    let one = b.constant(1.0);
    b.store(Column::JUMPED, one, jumps);
}

/// The same for all of a pool, outside any pass.
pub(crate) fn wrap_rows(pool: &mut Pool, kind: &Kind, size: Vec3) -> Result<()> {
    for row in 0..pool.len() {
        let from: [f32; 3] = pool.numbers(POSITION.columns(), row);
        let to = std::array::from_fn(|axis| match size[axis] {
            0.0 => from[axis],
            size => jump::wrap(from[axis], size),
        });
        if to != from {
            teleport_row(pool, row, kind, Hook::Each, to)?;
        }
    }
    Ok(())
}
