//! Sines, exponentials, logarithms and small powers of an f64, to within a few units of its last
//! place. Only the CPU has use for them.
//!
//! Those that cover only part of their domain also say whether the argument lies in that part.

use std::f64::consts::{FRAC_2_PI, LOG2_E, SQRT_2};

use super::number::{ROUNDER, Wide, power_of_two};

// Sums whose leading parts have 21 bits, so that their products with a 32-bit count are exact.
const QUARTER_TURN: [f64; 5] = [
    1.570_796_012_878_418,
    3.139_164_164_167_596e-7,
    6.223_369_259_164_557e-14,
    2.912_730_411_467_662_5e-20,
    1.644_625_693_632_425_8e-26,
];
const LOG_OF_TWO: [f64; 2] = [0.693_146_705_627_441_4, 4.749_325_039_031_672_6e-7];

const TWICE_ODD_RECIPROCALS: [f64; 10] = [
    2.0 / 3.0,
    0.4,
    2.0 / 7.0,
    2.0 / 9.0,
    2.0 / 11.0,
    2.0 / 13.0,
    2.0 / 15.0,
    2.0 / 17.0,
    2.0 / 19.0,
    2.0 / 21.0,
];

/// Reciprocals of factorials from `first` on, `stride` apart, with signs that alternate if `sign` is -1.
const fn taylor<const TERMS: usize>(first: usize, stride: usize, sign: f64) -> [f64; TERMS] {
    let (mut terms, mut factorial, mut n) = ([0.0; TERMS], 1.0, 0);
    while n < first + stride * TERMS {
        if n >= first && (n - first).is_multiple_of(stride) {
            terms[(n - first) / stride] = 1.0 / factorial;
            factorial *= sign;
        }
        n += 1;
        factorial *= n as f64;
    }
    terms
}

/// The sine of `x` and some further quarters of a turn.
#[inline(always)]
fn sine(x: f64, further: u64) -> (f64, bool) {
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (whole, quarter) = (rounded - ROUNDER, rounded.to_bits().wrapping_add(further));
    let mut rest = x;
    for part in QUARTER_TURN {
        rest -= whole * part;
    }
    let sin = rest * (rest * rest).series(const { taylor::<9>(1, 2, -1.0) });
    let cos = (rest * rest).series(const { taylor::<9>(0, 2, -1.0) });
    let value = if quarter & 1 == 0 { sin } else { cos };
    (f64::from_bits(value.to_bits() ^ (quarter >> 1 << 63)), whole.abs() < (1u64 << 32) as f64)
}

#[inline(always)]
pub(crate) fn sin(x: f64) -> (f64, bool) {
    sine(x, 0)
}

#[inline(always)]
pub(crate) fn cos(x: f64) -> (f64, bool) {
    sine(x, 1)
}

#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let x = x.within(800.0);
    let whole = (x * LOG2_E).nearest();
    let rest = x - whole * LOG_OF_TWO[0] - whole * LOG_OF_TWO[1];
    // In two steps, since the factor alone may be out of range.
    let half = (whole * 0.5).nearest();
    rest.series(const { taylor::<14>(0, 1, 1.0) }) * power_of_two(half) * power_of_two(whole - half)
}

#[inline(always)]
pub(crate) fn log(x: f64) -> f64 {
    let (factor, bias) = if x < f64::MIN_POSITIVE { ((1u64 << 54) as f64, 1077.0) } else { (1.0, 1023.0) };
    let bits = (x * factor).to_bits();
    let mantissa = f64::from_bits(bits & ((1 << 52) - 1) | 1f64.to_bits());
    let (mantissa, bias) = if mantissa > SQRT_2 { (mantissa * 0.5, bias - 1.0) } else { (mantissa, bias) };
    let exponent = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + bias);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let rest = s * s * (s * s).series(TWICE_ODD_RECIPROCALS);
    // Twice `s` is `m - 1 - s * (m - 1)`, of which the greater part is exact.
    let log = mantissa - 1.0 - (s * (mantissa - 1.0 - rest) - exponent * LOG_OF_TWO[1]);
    let log = if x == f64::INFINITY { x } else { exponent * LOG_OF_TWO[0] + log };
    let otherwise = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { log } else { otherwise }
}

/// For whole and half powers from -4 to 4, as laws of force have, and results of ordinary size.
#[inline(always)]
pub(crate) fn small_power(x: f64, y: f64) -> (f64, bool) {
    let rounded = y.abs() * 2.0 + ROUNDER;
    let (halves, bits) = (rounded - ROUNDER, rounded.to_bits());
    let factor = |bit: u64, factor: f64| if bits & bit == 0 { 1.0 } else { factor };
    let power = factor(1, x.sqrt()) * factor(2, x) * factor(4, x * x) * factor(8, (x * x) * (x * x));
    let applies =
        (halves == y.abs() * 2.0) & (halves <= 8.0) & (power.abs() > 1e-300) & (power.abs() < 1e300);
    (if y < 0.0 { 1.0 / power } else { power }, applies)
}
