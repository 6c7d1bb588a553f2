//! The stages that every particle passes on every step: moving, tweening, and the test for its end.
//! Each is written for what its pool holds, so that a pool which never spins pays nothing for spin.

use crate::kernel::{Builder, Compare, Function, Var};
use crate::math::ease::Ease;
use crate::particles::{AttributeId, Column, Pool, Schema, Slot};
use crate::sim::formulas;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Motion {
    moves: bool,
    spins: bool,
    rolls: bool,
}

impl Motion {
    pub fn of(pool: &Pool) -> Motion {
        let uses = |attribute: AttributeId| attribute.slot().value().any(|column| pool.uses(column));
        Motion {
            moves: uses(AttributeId::VELOCITY),
            spins: uses(AttributeId::SPIN),
            rolls: uses(AttributeId::ROLL),
        }
    }
}

pub(crate) fn advance(b: &mut Builder, motion: Motion, newborn: bool, records_previous: bool) {
    let dt = b.load(Column::REST);
    if newborn {
        b.store(Column::LEG_AGE, dt, Var::ALWAYS);
    }
    if records_previous {
        let position = b.load_all(AttributeId::POSITION.slot().value());
        b.store_all(Column::PREVIOUS, &position, Var::ALWAYS);
    }
    let drifts = [
        (motion.moves, AttributeId::POSITION, AttributeId::VELOCITY),
        (motion.rolls, AttributeId::ANGLE, AttributeId::ROLL),
    ];
    for (_, value, rate) in drifts.into_iter().filter(|drift| drift.0) {
        for (value, rate) in value.slot().value().zip(rate.slot().value()) {
            let (old, rate) = (b.load(value), b.load(rate));
            let change = b.multiply(rate, dt);
            let new = b.add(old, change);
            b.store(value, new, Var::ALWAYS);
        }
    }
    if motion.spins {
        let rotation = AttributeId::ROTATION.slot().value();
        let args = b.load_all(rotation.clone().chain(AttributeId::SPIN.slot().value()).chain([Column::REST]));
        let turned = b.call(Function::Turn, &args);
        b.store_all(rotation, &turned, Var::ALWAYS);
    }
}

/// An attribute that has a target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Aim {
    pub slot: Slot,
    /// The word of its aim, if that is the same throughout the pool.
    shared: Option<u32>,
}

pub(crate) fn aims<'a>(schema: &'a Schema, pool: &'a Pool) -> impl Iterator<Item = Aim> + 'a {
    let slots = schema.all().iter().map(|attribute| attribute.slot);
    slots.filter(|slot| pool.uses(slot.aim())).map(|slot| Aim { slot, shared: pool.same(slot.aim()) })
}

/// `eases` are the emitter's and the kind's; `None` for a function, which has filled `Column::EASED`.
pub(crate) fn tween(b: &mut Builder, aims: &[Aim], eases: [Option<Ease>; 2]) {
    let progress = formulas::progress(b);
    let eased = [0, 1].map(|level| match eases[level] {
        Some(Ease::LINEAR) => progress,
        Some(ease) => b.call(Function::Ease(ease), &[progress])[0],
        None => b.load(Column::EASED[level]),
    });
    for &Aim { slot, shared } in aims {
        let aim = match shared {
            Some(word) => b.constant(f32::from_bits(word).into()),
            None => b.load(slot.aim()),
        };
        let (aimed, by_kind) = (b.nonzero(aim), b.equals(aim, 2.0));
        let t = b.select(by_kind, eased[1], eased[0]);
        let (start, target) = (b.load_all(slot.start()), b.load_all(slot.target()));
        let mut value = formulas::between(b, slot.ty, &start, &target, t);
        if slot == AttributeId::LIFETIME.slot() {
            // There is no point part of the way to or from an endless lifetime.
            let is_number = b.compare(Compare::Equal, value[0], value[0]);
            let present = b.load(slot.first());
            value[0] = b.select(is_number, value[0], present);
        }
        b.store_all(slot.value(), &value, aimed);
    }
}

/// Reports particles whose position is not finite and, if `legs_end`, those whose leg is over.
pub(crate) fn finish(b: &mut Builder, legs_end: bool, keep_previous: bool, tag: u32) {
    let (due, killed) = match legs_end {
        true => (formulas::is_due(b), b.load(Column::KILLED)),
        false => (formulas::is_lost(b), b.constant(0.0)),
    };
    let is_killed = b.nonzero(killed);
    let due = b.or(due, is_killed);
    // By the time that the report is read, the position may have left the cache.
    let is_lost = formulas::is_lost(b);
    let lost = b.flag(is_lost);
    b.report(due, tag, &[killed, lost]);
    if legs_end {
        [Column::KILLED, Column::EASED[0], Column::EASED[1]].into_iter().for_each(|column| b.discard(column));
        if !keep_previous {
            Column::PREVIOUS.into_iter().for_each(|column| b.discard(column));
        }
    }
}
