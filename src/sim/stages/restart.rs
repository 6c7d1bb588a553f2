//! The programs that take a particle from one leg to the next.

use super::motion::Aim;
use crate::kernel::{Binary, Builder, Compare, Convert, Integer, Type, Unary, Var};
use crate::particles::Column;
use crate::sim::formulas::{self, COMMON_INPUTS};

/// A cheap mask that is set wherever there is [`overtime`].
pub(super) fn may_be_over(b: &mut Builder) -> Var {
    let [age, lifetime, _] = formulas::leg_timing(b);
    b.compare(Compare::LessOrEqual, lifetime, age)
}

/// How long ago, within this step, the particle's leg ended; 0 if it has not. It is the small
/// difference of two large times, so they are wide.
pub(super) fn overtime(b: &mut Builder) -> Var {
    let [_, lifetime, slack] = formulas::leg_timing(b);
    let [zero, epsilon] = [0.0, f32::EPSILON.into()].map(|value| b.constant(value));
    let (step, leg_step) = (b.input(formulas::STEP, Type::Bits), b.load(Column::LEG_STEP));
    let steps = b.integer(Integer::Subtract, step, leg_step);
    let (steps, dt) = (b.convert(Convert::Signed, steps), b.input(formulas::DT, Type::Real));
    let (since, leg_age) = (b.multiply(steps, dt), b.load(Column::LEG_AGE));
    let (age, length) = (b.add(since, leg_age), b.binary(Binary::Max, lifetime, zero));
    let over = b.subtract(age, length);

    // A lifetime's own rounding must not build up from leg to leg.
    let size = b.unary(Unary::Abs, lifetime);
    let rounding = b.multiply(size, epsilon);
    let least = b.add(slack, rounding);
    let (counts, over) = (b.compare(Compare::Less, least, over), b.binary(Binary::Min, over, dt));
    b.select(counts, over, zero)
}

pub(crate) fn record_overtime(b: &mut Builder) {
    let overtime = overtime(b);
    b.store(Column::OVERTIME, overtime, Var::ALWAYS);
}

/// Begins a leg that is `Column::OVERTIME` old at the end of the step that is its own input.
pub(crate) fn begin_leg(b: &mut Builder, aims: &[Aim]) {
    let (zero, one, leg) = (b.constant(0.0), b.constant(1.0), b.load(Column::LEG));
    let timing = [b.add(leg, one), b.input(COMMON_INPUTS, Type::Bits), b.load(Column::OVERTIME)];
    b.store_all([Column::LEG, Column::LEG_STEP, Column::LEG_AGE], &timing, Var::ALWAYS);
    let aims = aims.iter().map(|aim| aim.slot.aim());
    for column in aims.chain([Column::KILLED, Column::RESTARTED, Column::OVERTIME]) {
        b.store(column, zero, Var::ALWAYS);
    }
}
