//! Pieces of program that built-in stages and compiled hooks share.

use super::clock::Now;
use crate::effect::{Hook, Spread};
use crate::kernel::{Builder, Compare, Function, Type, Var};
use crate::math::leg;
use crate::math::number::Number;
use crate::particles::{Attribute, AttributeId, AttributeType, Column, Slot};

// The inputs that every program of a pass has in common.
pub(crate) const TIME: usize = 0;
pub(crate) const KIND: usize = 1;
pub(super) const DT: usize = 2;
pub(super) const STEP: usize = 3;
const DT_PARTS: usize = 4;
const LEG_SLACK: usize = 6;
pub(crate) const COMMON_INPUTS: usize = 7;
/// Each entry's own inputs start with the two halves of its random key.
pub(crate) const FIRST_OWN_INPUT: usize = COMMON_INPUTS + 2;

/// Positions are f32, so a whole number of births may come out this much short.
pub(super) const SHORTFALL: f64 = 1e-4;

pub(crate) fn common_inputs(now: Now, kind: usize) -> [f64; COMMON_INPUTS] {
    let [dt, dt_rest] = now.dt_parts().map(f64::from);
    [now.time, kind as f64, now.dt, (now.step as u32).into(), dt, dt_rest, now.leg_slack().into()]
}

/// A `pixel` has no `dt`. In its place is the time from the step's end to the frame, which is never positive.
const FRAME_OFFSET: usize = DT;
/// The inputs to which a frame adds that time.
pub(crate) const PIXEL_TIMED: [usize; 2] = [TIME, FRAME_OFFSET];

pub(crate) fn pixel_inputs(now: Now, kind: usize) -> [f64; COMMON_INPUTS] {
    let mut inputs = common_inputs(now, kind);
    inputs[FRAME_OFFSET] = 0.0;
    inputs
}

/// A `pixel`'s age and progress. A frame gives it the age at the step's end as `Column::LEG_AGE`.
pub(crate) fn shown_timing(b: &mut Builder) -> [Var; 2] {
    let [age, lifetime] =
        [Column::LEG_AGE, AttributeId::LIFETIME.slot().first()].map(|column| b.load(column));
    let [offset, slack] = [FRAME_OFFSET, LEG_SLACK].map(|input| b.input(input, Type::Real));
    b.trace([age, offset, lifetime, slack], |[age, offset, lifetime, slack]| {
        let age = (age + offset).larger(0.0);
        [age, leg::progress(age, lifetime, slack)]
    })
}

pub(crate) fn age(b: &mut Builder) -> Var {
    let args = [
        b.load(Column::LEG_STEP),
        b.load(Column::LEG_AGE),
        b.input(STEP, Type::Bits),
        b.input(DT_PARTS, Type::Real),
        b.input(DT_PARTS + 1, Type::Real),
    ];
    b.trace(args, |[leg_step, leg_age, step, dt, rest]| [leg::age(step, leg_step, leg_age, [dt, rest])])[0]
}

/// Age, lifetime and the slack within which the one has reached the other.
pub(super) fn leg_timing(b: &mut Builder) -> [Var; 3] {
    [age(b), b.load(AttributeId::LIFETIME.slot().first()), b.input(LEG_SLACK, Type::Real)]
}

pub(crate) fn progress(b: &mut Builder) -> Var {
    let timing = leg_timing(b);
    b.trace(timing, |[age, lifetime, slack]| [leg::progress(age, lifetime, slack)])[0]
}

/// Where the position is not finite.
pub(super) fn is_lost(b: &mut Builder) -> Var {
    let position = AttributeId::POSITION.slot().columns().map(|column| b.load(column));
    b.trace(position, |position| [leg::is_lost(position)])[0]
}

/// Where the leg's time is up, or the position is not finite.
pub(super) fn is_due(b: &mut Builder) -> Var {
    let [age, lifetime, slack] = leg_timing(b);
    let [x, y, z] = AttributeId::POSITION.slot().columns().map(|column| b.load(column));
    let args = [x, y, z, age, lifetime, slack];
    b.trace(args, |[x, y, z, age, lifetime, slack]| [leg::is_due([x, y, z], age, lifetime, slack)])[0]
}

/// The entry's random stream, before any draw.
pub(crate) fn stream(b: &mut Builder) -> Var {
    let mut args = vec![b.input(COMMON_INPUTS, Type::Bits), b.input(COMMON_INPUTS + 1, Type::Bits)];
    args.extend(b.load_all([Column::ID[0], Column::ID[1], Column::SALT]));
    b.call(Function::Seed, &args)[0]
}

/// The value `t` of the way from `low` to `high`.
pub(super) fn between(b: &mut Builder, ty: AttributeType, low: &[Var], high: &[Var], t: Var) -> Vec<Var> {
    let function = match ty {
        AttributeType::Number => Function::Mix,
        AttributeType::Vector => Function::MixVectors,
        AttributeType::Rotation => Function::Slerp,
        AttributeType::Bool => {
            let half = b.constant(0.5);
            let early = b.compare(Compare::Less, t, half);
            return vec![b.select(early, low[0], high[0])];
        }
    };
    b.call(function, &[low, high, &[t]].concat())
}

/// `Field::draw` as a program.
pub(crate) fn draw_range(
    b: &mut Builder,
    attribute: &Attribute,
    spread: Spread,
    ends: [&[Var]; 2],
    stream: Var,
) -> Vec<Var> {
    draw_between(b, attribute.slot.ty, attribute.label, spread, ends, stream)
}

pub(super) fn draw_between(
    b: &mut Builder,
    ty: AttributeType,
    label: u32,
    spread: Spread,
    ends: [&[Var]; 2],
    stream: Var,
) -> Vec<Var> {
    let [low, high] = ends;
    let label = b.bits(label);
    let mut stream = b.call(Function::Branch, &[stream, label])[0];
    let mut draw = |b: &mut Builder| {
        let drawn = b.call(Function::Draw, &[stream]);
        stream = drawn[0];
        drawn[1]
    };
    match (spread, ty) {
        (Spread::Fixed, _) => low.to_vec(),
        (Spread::ByComponent, AttributeType::Vector) => (0..3)
            .map(|at| {
                let t = draw(b);
                b.call(Function::Mix, &[low[at], high[at], t])[0]
            })
            .collect(),
        (_, ty) => {
            let t = draw(b);
            between(b, ty, low, high, t)
        }
    }
}

/// Applies one field of the table that `init` or `target` gave.
pub(crate) fn apply_field(b: &mut Builder, hook: Hook, level: usize, slot: Slot, value: &[Var], mask: Var) {
    if hook == Hook::Target {
        let aim = b.constant(level as f64 + 1.0);
        b.store(slot.aim(), aim, mask);
        b.store_all(slot.target(), value, mask);
    } else {
        b.store_all(slot.value(), value, mask);
    }
}
