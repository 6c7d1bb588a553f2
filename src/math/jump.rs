//! Where a jump takes things.

use super::number::{Mask, Number};

/// Whether `x` is beyond a span of that size about 0, whose ends belong to it.
#[inline(always)]
pub(crate) fn is_outside<N: Number>(x: N, size: N) -> N::Mask {
    x.abs().above(size * 0.5)
}

/// `x`, moved into that span by a whole number of its sizes. An infinity becomes NaN.
#[inline(always)]
pub(crate) fn wrap<N: Number>(x: N, size: N) -> N {
    let (half, moved) = (size * 0.5, x - size * (x / size + 0.5).floor());
    // From far away, rounding alone could miss the span.
    is_outside(x, size).select(moved.larger(-half).smaller(half), x)
}

/// An end of a tween, which goes along with a particle that jumps.
#[inline(always)]
pub(crate) fn carry<N: Number>(end: N, from: N, to: N) -> N {
    end + (to - from)
}
