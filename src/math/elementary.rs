//! Sines, exponentials and their kin as polynomials, good to about the last bit of an f32.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

/// Adding this to a smaller f64 rounds it, and leaves the whole number in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

macro_rules! horner {
    ($x:expr; $last:expr) => { $last };
    ($x:expr; $first:expr, $($rest:expr),+) => { $first + $x * horner!($x; $($rest),+) };
}

/// The sine and cosine of an angle given in turns, from -0.5 to 0.5.
#[inline(always)]
pub(crate) fn sin_cos_of_turns(turns: f32) -> (f32, f32) {
    let far = turns.abs() > 0.25;
    let x = TAU * if far { 0.5f32.copysign(turns) - turns } else { turns };
    let xx = x * x;
    let sin = x * horner!(xx; 1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.466_6e-8);
    let cos = horner!(xx; 1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 2.06e-9);
    // A sine past 1 would make NaN of a square root or an arcsine.
    (if sin.abs() > 1.0 { 1f32.copysign(sin) } else { sin }, if far { -cos } else { cos })
}

/// Whole turns are dropped in f64, so that large angles keep their phase.
#[inline(always)]
pub(crate) fn sin_cos(radians: f64) -> (f32, f32) {
    let turns = radians * (1.0 / std::f64::consts::TAU);
    sin_cos_of_turns((turns - (turns + 0.5).floor()) as f32)
}

#[inline(always)]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    let (ax, ay) = (x.abs(), y.abs());
    let steep = ay > ax;
    let ratio = if steep { ax } else { ay } / if steep { ay } else { ax };
    let diagonal = if ax == 0.0 { 0.0 } else { 1.0 };
    let ratio = if ax == ay { diagonal } else { ratio };
    let upper = ratio > 0.414_213_57;
    let t = if upper { (ratio - 1.0) / (ratio + 1.0) } else { ratio };
    let tt = t * t;
    let series = horner!(tt; 1.0, -1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -0.058);
    let angle = t * series + if upper { FRAC_PI_4 } else { 0.0 };
    let angle = if steep { FRAC_PI_2 - angle } else { angle };
    (if x.is_sign_negative() { PI - angle } else { angle }).copysign(y)
}

/// Two to the power `x`, wherever the result matters to an f32.
#[inline(always)]
pub(crate) fn exp2(x: f64) -> f32 {
    let x = x.clamp(-200.0, 200.0);
    let rounded = x + ROUNDER;
    let r = (x - (rounded - ROUNDER)) * LN_2;
    let series = horner!(r; 1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0, 1.0 / 40_320.0);
    (series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)) as f32
}

#[inline(always)]
pub(crate) fn log2(x: f32) -> f64 {
    let x = f64::from(x);
    let exponent = f64::from_bits(ROUNDER.to_bits() | (x.to_bits() >> 52)) - (ROUNDER + 1023.0);
    let mantissa = f64::from_bits((x.to_bits() & ((1 << 52) - 1)) | 1f64.to_bits());
    let high = mantissa > SQRT_2;
    let m = if high { mantissa * 0.5 } else { mantissa };
    let s = (m - 1.0) / (m + 1.0);
    let series = horner!(s * s; 1.0, 1.0 / 3.0, 0.2, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0);
    let log = 2.0 * LOG2_E * s * series + if high { exponent + 1.0 } else { exponent };
    let log = if x == f64::INFINITY { x } else { log };
    let log = if x == 0.0 { f64::NEG_INFINITY } else { log };
    if x >= 0.0 { log } else { f64::NAN }
}

/// C's `pow`, special cases included.
#[inline(always)]
pub(crate) fn pow(x: f32, y: f32) -> f32 {
    let magnitude = exp2(f64::from(y) * log2(x.abs()));
    let magnitude = if (x.abs() == 1.0) & (y.abs() == f32::INFINITY) { 1.0 } else { magnitude };
    let whole = y.floor() == y;
    let odd = whole & ((y * 0.5).floor() != y * 0.5);
    let signed = if odd { magnitude.copysign(x) } else { magnitude };
    let real = if (x < 0.0) & (x > f32::NEG_INFINITY) & !whole { f32::NAN } else { signed };
    if (y == 0.0) | (x == 1.0) { 1.0 } else { real }
}

/// The point `t` of the way from `a` to `b`, exact at both ends.
#[inline(always)]
pub(crate) fn mix(a: f32, b: f32, t: f32) -> f32 {
    if (t == 1.0) | (a == b) { b } else { a + (b - a) * t }
}
