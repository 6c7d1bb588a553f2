//! The timing of a particle's leg.

use super::number::{Bits, Mask, Number};
use super::vector::Vector;

/// The age at the end of `step`, from the age at the end of `leg_step`. A step's length comes as
/// the sum of two f32s, so that the age is rounded only once.
#[inline(always)]
pub(crate) fn age<N: Number>(step: N::Bits, leg_step: N::Bits, leg_age: N, dt: [N; 2]) -> N {
    N::from(0.0).larger(N::nth_term(step.wrapping_sub(leg_step), dt, leg_age))
}

#[inline(always)]
pub(crate) fn is_over<N: Number>(age: N, lifetime: N, slack: N) -> N::Mask {
    age.at_least(lifetime - slack)
}

#[inline(always)]
pub(crate) fn progress<N: Number>(age: N, lifetime: N, slack: N) -> N {
    is_over(age, lifetime, slack).select(1.0, age / lifetime)
}

/// Whether the position is not finite.
#[inline(always)]
pub(crate) fn is_lost<N: Number>([x, y, z]: Vector<N>) -> N::Mask {
    (x * 0.0 + y * 0.0 + z * 0.0).is_nan()
}

/// Whether the leg ends in this step, by time or by losing its position.
#[inline(always)]
pub(crate) fn is_due<N: Number>(position: Vector<N>, age: N, lifetime: N, slack: N) -> N::Mask {
    is_over(age, lifetime, slack) | is_lost(position)
}
