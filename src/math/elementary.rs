//! Sines, exponentials and their kin as polynomials, good to about the last bit of an f32.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};
use std::f64::consts::{FRAC_2_PI, LN_2, LOG2_E};

use super::number::{Bits, Mask, Number, SIGN, Wide};

/// Lowest power first.
#[inline(always)]
fn polynomial<N: Number, const TERMS: usize>(x: N, coefficients: [f32; TERMS]) -> N {
    let mut sum = N::from(coefficients[TERMS - 1]);
    for term in 2..TERMS + 1 {
        sum = x * sum + coefficients[TERMS - term];
    }
    sum
}

/// For an angle of at most a quarter of a turn either way.
#[inline(always)]
fn sin_cos_near_zero<N: Number>(x: N) -> (N, N) {
    let sin = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.466_6e-8];
    let cos = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 2.06e-9];
    (x * polynomial(x * x, sin), polynomial(x * x, cos))
}

/// The sine and cosine of an angle given in turns, from -0.5 to 0.5.
#[inline(always)]
pub(crate) fn sin_cos_of_turns<N: Number>(turns: N) -> (N, N) {
    let far = turns.abs().above(0.25);
    let (sin, cos) = sin_cos_near_zero(far.select(N::from(0.5).copysign(turns) - turns, turns) * TAU);
    // A sine past 1 would make NaN of a square root or an arcsine.
    (sin.clamp(-1.0, 1.0), far.select(-cos, cos))
}

/// What is left of `x` past the nearest whole number.
#[inline(always)]
fn fraction<W: Wide>(x: W) -> W {
    x - (x + W::constant(0.5)).floor()
}

/// Whole turns are dropped before narrowing, so that large angles keep their phase.
#[inline(always)]
pub(crate) fn sin_cos<W: Wide>(radians: W) -> (W::Number, W::Number) {
    sin_cos_of_turns(fraction(radians * W::constant(1.0 / std::f64::consts::TAU)).narrow())
}

/// Reduced to the nearest quarter of a turn, so that it stays exact beside its poles.
#[inline(always)]
pub(crate) fn tan<N: Number>(radians: N) -> N {
    let quarters = radians.widen() * N::Wide::constant(FRAC_2_PI);
    let rest = fraction(quarters);
    let steep = fraction((quarters - rest) * N::Wide::constant(0.5)).narrow().abs().above(0.25);
    let (sin, cos) = sin_cos_near_zero((rest * N::Wide::constant(1.0 / FRAC_2_PI)).narrow());
    steep.select(-cos, sin) / steep.select(sin, cos)
}

#[inline(always)]
pub(crate) fn atan2<N: Number>(y: N, x: N) -> N {
    let (ax, ay) = (x.abs(), y.abs());
    let steep = ay.above(ax);
    let ratio = steep.select(ax, ay) / steep.select(ay, ax);
    let ratio = ax.equals(ay).select(ax.equals(0.0).select(0.0, 1.0), ratio);
    let upper = ratio.above(0.414_213_57);
    let t = upper.select((ratio - 1.0) / (ratio + 1.0), ratio);
    let series = [1.0, -1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -0.058];
    let angle = t * polynomial(t * t, series) + upper.select(FRAC_PI_4, 0.0);
    let angle = steep.select(angle.taken_from(FRAC_PI_2), angle);
    x.to_bits().is_below(SIGN).select(angle, angle.taken_from(PI)).copysign(y)
}

/// The cosine of the angle with this sine, or the reverse.
#[inline(always)]
pub(crate) fn other_side<N: Number>(x: N) -> N {
    (x.taken_from(1.0) * (x + 1.0)).sqrt()
}

/// Two to the power `x`, from a way to work that out between -0.5 and 0.5.
#[inline(always)]
fn exp2_by<W: Wide>(x: W, near_zero: impl FnOnce(W) -> W) -> W::Number {
    let x = x.within(200.0);
    let whole = x.nearest();
    near_zero(x - whole).scaled(whole)
}

/// Two to the power `x`, wherever the result matters to an f32.
#[inline(always)]
pub(crate) fn exp2<W: Wide>(x: W) -> W::Number {
    let series =
        [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0, 1.0 / 40_320.0];
    exp2_by(
        x,
        #[inline(always)]
        |x| (x * W::constant(LN_2)).series(series),
    )
}

#[inline(always)]
pub(crate) fn exp<N: Number>(x: N) -> N {
    exp2(x.widen() * N::Wide::constant(LOG2_E))
}

#[inline(always)]
fn is_positive_normal<N: Number>(x: N) -> N::Mask {
    x.at_least(f32::MIN_POSITIVE) & x.below(f32::INFINITY)
}

/// The logarithm of `x`, from a way to work out that of `(1 + s) / (1 - s)` between the roots of a half and of two.
/// `is_unusual` is set wherever `x` is not a positive normal number.
#[inline(always)]
fn log2_by<N: Number>(x: N, is_unusual: N::Mask, near_one: impl FnOnce(N::Wide) -> N::Wide) -> N::Wide {
    const LEAST_MANTISSA: u32 = (SQRT_2 / 2.0).to_bits() + 1;
    let [x, bias] = is_unusual.seldom(
        #[inline(always)]
        || {
            let subnormal = x.below(f32::MIN_POSITIVE);
            let bias = x.equals(f32::INFINITY).select(f32::NEG_INFINITY, subnormal.select(151.0, 127.0));
            let bias = x.above(0.0).select(bias, x.equals(0.0).select(f32::INFINITY, f32::NAN));
            [x * subnormal.select((1 << 24) as f32, 1.0), bias]
        },
        [x, 127.0.into()],
    );
    // The exponent goes up by one where the mantissa is past the root of two.
    let bits = x.to_bits().wrapping_add((1f32.to_bits() - LEAST_MANTISSA).into());
    let mantissa = (bits & ((1 << 23) - 1)).wrapping_add(LEAST_MANTISSA.into()).to_number();
    let (m, one) = (mantissa.widen(), N::Wide::constant(1.0));
    near_one((m - one) / (m + one)) + ((bits >> 23).signed() - bias).widen()
}

#[inline(always)]
pub(crate) fn log2<N: Number>(x: N) -> N::Wide {
    let series = [1.0, 1.0 / 3.0, 0.2, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0];
    log2_by(
        x,
        !is_positive_normal(x),
        #[inline(always)]
        |s| N::Wide::constant(2.0 * LOG2_E) * s * (s * s).series(series),
    )
}

/// The logarithm to the base in which that of 2 is `of_two`.
#[inline(always)]
pub(crate) fn log<N: Number>(x: N, of_two: f64) -> N {
    (log2(x) * N::Wide::constant(of_two)).narrow()
}

/// C's `pow`, special cases included.
#[inline(always)]
pub(crate) fn pow<N: Number>(x: N, y: N) -> N {
    // Fitted for the least relative error: 5e-12 and 5e-11. `log2` and `exp2` keep their longer series, since
    // `random.in_sphere` rests on them, and a seed's draws never change.
    const LOG: [f64; 5] =
        [2.885_390_081_790_1, 0.961_796_673_348_13, 0.577_083_583_519, 0.411_672_815_04, 0.340_728_194_9];
    const EXP: [f64; 8] = [
        1.0,
        0.693_147_180_704_53,
        0.240_226_510_665_65,
        0.055_504_103_659_873,
        0.009_618_038_131_388,
        0.001_333_393_505_711,
        1.546_675_655_064e-4,
        1.519_615_665_3e-5,
    ];
    let is_unusual = !(is_positive_normal(x) & y.abs().below(f32::INFINITY));
    let log = log2_by(
        x.abs(),
        is_unusual,
        #[inline(always)]
        |s| s * (s * s).series(LOG),
    );
    let magnitude = exp2_by(
        y.widen() * log,
        #[inline(always)]
        |x| x.series(EXP),
    );
    is_unusual.seldom(
        #[inline(always)]
        || [unusual_power(x, y, magnitude)],
        [magnitude],
    )[0]
}

#[inline(always)]
fn unusual_power<N: Number>(x: N, y: N, magnitude: N) -> N {
    let magnitude = (x.abs().equals(1.0) & y.abs().equals(f32::INFINITY)).select(1.0, magnitude);
    let whole = y.floor().equals(y);
    let odd = whole & !(y * 0.5).floor().equals(y * 0.5);
    let signed = odd.select(magnitude.copysign(x), magnitude);
    let real = (x.below(0.0) & x.above(f32::NEG_INFINITY) & !whole).select(f32::NAN, signed);
    (y.equals(0.0) | x.equals(1.0)).select(1.0, real)
}

#[inline(always)]
pub(crate) fn sinh_cosh<N: Number>(x: N) -> (N, N) {
    // Halved in the exponent, so that it overflows no sooner than the results do.
    let rising = exp2(x.abs().widen() * N::Wide::constant(LOG2_E) - N::Wide::constant(1.0));
    let falling = N::from(0.25) / rising;
    let series = [1.0, 1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362_880.0, 1.0 / 39_916_800.0];
    (
        x.abs().below(1.0).select(x * polynomial(x * x, series), (rising - falling).copysign(x)),
        rising + falling,
    )
}

#[inline(always)]
pub(crate) fn tanh<N: Number>(x: N) -> N {
    let (sinh, cosh) = sinh_cosh(x.clamp(-20.0, 20.0));
    sinh / cosh
}

/// Divides wide numbers, where rounding the quotient cannot step over a whole number.
#[inline(always)]
pub(crate) fn floor_divide<W: Wide>(a: W, b: W) -> W {
    (a / b).floor()
}

/// Lua's `%`.
#[inline(always)]
pub(crate) fn modulo<W: Wide>(a: W, b: W) -> W {
    a - floor_divide(a, b) * b
}

/// The point `t` of the way from `a` to `b`, exact at both ends.
#[inline(always)]
pub(crate) fn mix<N: Number>(a: N, b: N, t: N) -> N {
    (t.equals(1.0) | a.equals(b)).select(b, a + (b - a) * t)
}
