//! The way from one point to another, in a space that may wrap.

use super::number::Number;
use super::vector::{self, Vector};

/// The shortest of the offsets that differ from this one by whole periods. `inverse` is one over
/// `period`, or zero where that is zero and the axis does not wrap.
#[inline(always)]
pub(crate) fn shortest<N: Number>(offset: Vector<N>, period: Vector<N>, inverse: Vector<N>) -> Vector<N> {
    let along = |axis: usize| offset[axis] - period[axis] * (offset[axis] * inverse[axis] + 0.5).floor();
    [along(0), along(1), along(2)]
}

/// An emitter's `wrap`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Periods {
    pub period: Vector<f32>,
    pub inverse: Vector<f32>,
}

impl Periods {
    pub fn new(period: Vector<f32>) -> Periods {
        let period = period.map(|length| if length.is_normal() { length } else { 0.0 });
        Periods { period, inverse: period.map(|length| if length > 0.0 { 1.0 / length } else { 0.0 }) }
    }

    pub fn wraps(self) -> bool {
        self.period != [0.0; 3]
    }

    /// With `wraps` as [`Self::wraps`] gives it, so that a loop can be compiled for each case.
    #[inline(always)]
    pub fn offset(self, wraps: bool, from: Vector<f32>, to: Vector<f32>) -> Vector<f32> {
        let plain = vector::sub(to, from);
        if wraps { shortest(plain, self.period, self.inverse) } else { plain }
    }
}

/// The greatest number whose square root, as an f32, is at most `radius`.
#[inline(always)]
pub(crate) fn greatest_square(radius: f32) -> f32 {
    if radius == f32::INFINITY {
        return radius;
    }
    // A root rounds down to the radius from below the point half way to the next f32. The square of that is
    // exact in f64, and is never an f32.
    let half_way = (f64::from(radius) + f64::from(radius.next_up())) / 2.0;
    let bound = half_way * half_way;
    if f64::from(bound as f32) > bound { (bound as f32).next_down() } else { bound as f32 }
}
