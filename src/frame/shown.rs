//! A pool as a frame shows it: part of the way through the step, and stretched.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};

use crate::error::{Fault, Result};
use crate::limits::Lease;
use crate::particles::{AttributeId as Id, Column};
use crate::runtime::{Particles, Runtime, Values, vector_at};
use crate::sim::earlier_columns;

/// What the memory for drawing is claimed as.
pub(crate) const FRAME: &str = "a frame";

/// A flipbook's frame that moves further than this in a step has jumped.
const LONGEST_FRAME_STEP: f32 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub runtime: &'a Runtime,
    pub pool: Particles<'a>,
    /// Without the stretch, as a `pixel` reads it.
    pub seen: Particles<'a>,
    pub style: usize,
    pub dt: f32,
    /// It is drawn from its device, where its looks are to be taken back by `lag` of the step, and stretched.
    pub stays: bool,
    pub lag: f32,
}

/// How far back through the step its looks are taken.
pub(super) fn lag(pool: &Particles, fraction: f32) -> f32 {
    if pool.interpolates() && pool.keeps_looks() { (1.0 - fraction).max(0.0) } else { 0.0 }
}

impl Shown<'_> {
    pub fn is_of_same_emitter(&self, other: &Self) -> bool {
        std::ptr::eq(self.pool.emitter().place(), other.pool.emitter().place())
    }

    /// Its style as a quad's record holds it. It is `None`, with a warning, past the most that one can.
    pub fn record_style(&self) -> Option<u16> {
        u16::try_from(self.style)
            .inspect_err(|_| self.warn("is not drawn: a frame has room for 65,536 looks"))
            .ok()
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        let emitter = self.pool.emitter();
        self.runtime
            .warn(emitter.place().blame(Fault::script(format!("emitter '{}' {message}", emitter.name()))));
    }
}

/// The columns that are shown in place of a pool's own.
#[derive(Default)]
pub(super) struct Looks {
    /// The first is the stretched height, if there is one.
    columns: Vec<(Column, Vec<f32>)>,
    is_stretched: bool,
}

impl Looks {
    pub fn at(pool: &Particles, fraction: f32, lease: &mut Lease) -> Result<Looks> {
        let (mut looks, look) = (Looks::default(), pool.look());
        if lag(pool, fraction) > 0.0 {
            for columns in earlier_columns().filter(|&columns| is_blended(pool, columns)) {
                lease.grow(4 * pool.len(), FRAME)?;
                looks.columns.push((columns.0, blended(pool, columns, 1.0 - fraction)));
            }
        }
        if look.stretch != 0.0 {
            lease.grow(4 * pool.len(), FRAME)?;
            let heights = stretched(&pool.showing(&looks.columns), pool.dt());
            looks.columns.insert(0, (Id::SCALE.slot().columns::<3>()[1], heights));
            looks.is_stretched = true;
        }
        Ok(looks)
    }

    pub fn drawn<'a>(&'a self, pool: Particles<'a>) -> Particles<'a> {
        pool.showing(&self.columns)
    }

    pub fn seen<'a>(&'a self, pool: Particles<'a>) -> Particles<'a> {
        pool.showing(&self.columns[self.is_stretched.into()..])
    }
}

/// Whether it makes a difference to take a column back toward its earlier value.
fn is_blended(pool: &Particles, (column, earlier): (Column, Column)) -> bool {
    let is = |id: Id| id.slot().value().any(|own| own == column);
    let is_used = |id: Id| id.slot().value().any(|column| !matches!(pool.values(column), Values::Same(0.0)));
    // The shaders turn these back by their own rates.
    let is_turned = (is(Id::ANGLE) && is_used(Id::ROLL)) || (is(Id::ROTATION) && is_used(Id::SPIN));
    let values = (pool.values(column), pool.values(earlier));
    !is_turned && !matches!(values, (Values::Same(now), Values::Same(then)) if now == then)
}

/// A column `lag` of the way back to its earlier value.
fn blended(pool: &Particles, (column, earlier): (Column, Column), lag: f32) -> Vec<f32> {
    let is = |id: Id| id.slot().value().any(|own| own == column);
    let (now, then) = (pool.values(column), pool.values(earlier));
    let rotations: Vec<_> =
        earlier_columns().filter(|pair| Id::ROTATION.slot().value().any(|own| own == pair.0)).collect();
    let is_flipped = |index: usize| {
        let quat = |pick: fn(&(Column, Column)) -> Column| {
            Vec4::from_array(std::array::from_fn(|at| pool.values(pick(&rotations[at])).get(index)))
        };
        quat(|pair| pair.0).dot(quat(|pair| pair.1)) < 0.0
    };
    let (is_angle, is_frame, is_rotation) = (is(Id::ANGLE), is(Id::FRAME), is(Id::ROTATION));
    let value = |index: usize| {
        let (now, then) = (now.get(index), then.get(index));
        let back = match then - now {
            back if !back.is_finite() || (is_frame && back.abs() > LONGEST_FRAME_STEP) => 0.0,
            back if is_angle => (back + PI).rem_euclid(TAU) - PI,
            _ if is_rotation && is_flipped(index) => -then - now,
            back => back,
        };
        now + back * lag
    };
    (0..pool.len()).map(value).collect()
}

pub(super) struct Motion<'a> {
    /// Velocities, positions and previous positions.
    columns: [[Values<'a>; 3]; 3],
    dt: f32,
}

impl<'a> Motion<'a> {
    pub fn of(pool: &Particles<'a>, dt: f32) -> Self {
        Motion { columns: [pool.components(Id::VELOCITY), pool.positions(), pool.previous_positions()], dt }
    }

    /// A particle that a target or a hook moves has a path but no velocity, and gets that of its last move.
    #[inline]
    pub fn velocity(&self, index: usize) -> Vec3 {
        let [velocities, positions, previous] = &self.columns;
        match vector_at(velocities, index) {
            velocity if velocity.length_squared().is_normal() => velocity,
            _ => (vector_at(positions, index) - vector_at(previous, index)) / self.dt,
        }
    }
}

fn stretched(pool: &Particles, dt: f32) -> Vec<f32> {
    let (motion, [_, heights, _], [sizes]) =
        (Motion::of(pool, dt), pool.components(Id::SCALE), pool.components(Id::SIZE));
    let added = |index| {
        Some(pool.look().stretch * motion.velocity(index).length() / sizes.get(index))
            .filter(|added| added.is_finite())
    };
    (0..pool.len()).map(|index| heights.get(index) + added(index).unwrap_or(0.0)).collect()
}
