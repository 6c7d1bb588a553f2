//! `spawn` as a program: it counts each particle's children of this step, and reports those that
//! have some. `children` queues them.
//!
//! Counts are summed as wide numbers. The rule needs no more than f32, but children get their ids in
//! order of time, so that the least rounding would swap the ids of two that fall close together.

use glam::Vec3;

use super::restart;
use crate::effect::Spawn;
use crate::kernel::{Binary, Builder, Compare, Function, Type, Unary};
use crate::particles::{AttributeId, Column, Schema};
use crate::sim::formulas::{FIRST_OWN_INPUT, SHORTFALL};

/// What children are counted by, in the order of `spawn`'s arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    ByTime,
    ByDistance,
}

const PACES: [Pace; 2] = [Pace::ByTime, Pace::ByDistance];

/// For each pace that is above zero, the column with the part of a birth that a parent is owed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Paces([Option<Column>; 2]);

impl Paces {
    /// `None` if both are zero.
    pub fn of(spawn: &Spawn, arguments: &[f64], schema: &Schema) -> Option<Paces> {
        let owed = [0, 1].map(|pace| (arguments[pace] > 0.0).then(|| schema[spawn.owed[pace]].slot.first()));
        (owed != [None; 2]).then_some(Paces(owed))
    }
}

/// One parent's children by one pace.
pub(crate) struct SpawnReport {
    pub parent: u32,
    pub pace: Pace,
    pub count: u64,
    /// The part of a birth that it was owed before the step.
    pub owed: f32,
    /// Where it was then, and how far it has come.
    pub from: Vec3,
    pub distance: f32,
}

impl SpawnReport {
    pub fn read(tag: u32, row: usize, words: &[f32]) -> SpawnReport {
        let [count, count_error, owed, x, y, z, distance] = std::array::from_fn(|at| words[at]);
        SpawnReport {
            parent: row as u32,
            pace: PACES[tag as usize],
            count: if count.is_finite() {
                (f64::from(count) + f64::from(count_error)) as u64
            } else {
                u64::MAX
            },
            owed,
            from: Vec3::new(x, y, z),
            distance,
        }
    }
}

pub(crate) fn count_children(b: &mut Builder, paces: Paces) {
    let [minus_one, zero, one, shortfall] = [-1.0, 0.0, 1.0, SHORTFALL].map(|value| b.constant(value));
    let (from, to) = (b.load_all(Column::PREVIOUS), b.load_all(AttributeId::POSITION.slot().value()));
    let distance = b.call(Function::Distance, &[&from[..], &to].concat())[0];
    let (killed, endless) = (b.load(Column::KILLED), b.constant(f64::INFINITY));
    let (is_alive, has_path) = (b.equals(killed, 0.0), b.compare(Compare::Less, distance, endless));
    let is_parent = b.and(is_alive, has_path);
    let rest = b.load(Column::REST);
    let dt = b.widen(rest);

    // A parent whose time ran out within the step gives no births after that.
    let (is_over, has_time) = (restart::may_be_over(b), b.compare(Compare::Less, zero, rest));
    let has_ended = b.and(has_time, is_over);
    let overtime = restart::overtime(b);
    let missed = b.binary(Binary::Divide, overtime, dt);
    let lived = b.subtract(one, missed);
    let lived = b.binary(Binary::Max, lived, zero);
    let lived = b.select(has_ended, lived, one);

    for (pace, column) in PACES.into_iter().zip(paces.0) {
        let Some(column) = column else { continue };
        let per_unit = b.input(FIRST_OWN_INPUT + pace as usize, Type::Wide);
        let whole = b.multiply(per_unit, if pace == Pace::ByTime { dt } else { distance });
        let has_pace = b.compare(Compare::Less, zero, whole);
        let counts = b.and(is_parent, has_pace);
        let (owed, earned) = (b.load(column), b.multiply(whole, lived));
        let total = b.add(owed, earned);
        let count = b.add(total, shortfall);
        let count = b.unary(Unary::Floor, count);
        let left = b.subtract(total, count);
        let left = b.single(left);
        let left = b.binary(Binary::Max, left, minus_one);
        let left = b.binary(Binary::Min, left, one);
        b.store(column, left, counts);

        let has_children = b.compare(Compare::Less, zero, count);
        let has_children = b.and(counts, has_children);
        // A count may pass 2^24, so its rounding is reported too.
        let rounded = b.single(count);
        let error = b.subtract(count, rounded);
        b.report(has_children, pace as u32, &[&[rounded, error, owed], &from[..], &[distance]].concat());
    }
}
