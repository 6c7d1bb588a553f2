//! A wide number as the sum of two f32s, by Dekker's and Knuth's exact sums and products, for back
//! ends that have no f64. It has an f32's range, and its operations must not be reassociated.

use std::ops::{Add, Div, Mul, Rem, Sub};

use super::number::{Bits, Mask, Number, Wide};
use super::single::scaled;

/// `high` is the nearest f32, and `low` is what that leaves out.
#[derive(Clone, Copy)]
pub(crate) struct Pair<N> {
    pub high: N,
    pub low: N,
}

impl<N: Number> Pair<N> {
    /// A result with its much smaller error, which means nothing beside an infinity.
    fn corrected(result: N, error: N) -> Self {
        let high = result + error;
        let finite = high.abs().below(f32::INFINITY);
        Pair { high: finite.select(high, result), low: finite.select(error - (high - result), 0.0) }
    }

    pub fn select(mask: N::Mask, yes: Self, no: Self) -> Self {
        Pair { high: mask.select(yes.high, no.high), low: mask.select(yes.low, no.low) }
    }

    pub fn negated_where(self, mask: N::Mask) -> Self {
        Pair::select(mask, Pair { high: -self.high, low: -self.low }, self)
    }

    pub fn below(self, other: Self) -> N::Mask {
        self.high.below(other.high) | (self.high.equals(other.high) & self.low.below(other.low))
    }

    pub fn equals(self, other: Self) -> N::Mask {
        self.high.equals(other.high) & self.low.equals(other.low)
    }

    pub fn from_unsigned(bits: N::Bits) -> Self {
        Pair::corrected((bits >> 12).signed() * 4096.0, (bits & 0xfff).signed())
    }

    /// The low 32 bits of a whole number.
    pub fn low_bits(self) -> N::Bits {
        let of = |whole: N| {
            let upper = (whole * (1.0 / 65536.0)).floor();
            let halves = [upper - (upper * (1.0 / 65536.0)).floor() * 65536.0, whole - upper * 65536.0];
            (halves[0].to_signed() << 16).wrapping_add(halves[1].to_signed())
        };
        of(self.high).wrapping_add(of(self.low))
    }
}

/// Two parts of 12 bits each, whose products are exact.
fn halves<N: Number>(x: N) -> [N; 2] {
    let high = (x.to_bits() & !0xfff).to_number();
    [high, x - high]
}

fn product_error<N: Number>(x: N, y: N) -> N {
    let ([a, b], [c, d]) = (halves(x), halves(y));
    a * c - x * y + a * d + b * c + b * d
}

impl<N: Number> Add for Pair<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let taken = sum - self.high;
        let error = (self.high - (sum - taken)) + (other.high - taken);
        Pair::corrected(sum, error + (self.low + other.low))
    }
}

impl<N: Number> Sub for Pair<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.negated_where(true.into()))
    }
}

impl<N: Number> Mul for Pair<N> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let across = self.high * other.low + self.low * other.high;
        Pair::corrected(self.high * other.high, product_error(self.high, other.high) + across)
    }
}

impl<N: Number> Div for Pair<N> {
    type Output = Self;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "a long division")]
    fn div(self, other: Self) -> Self {
        let refined = |quotient: N| {
            let rest = self.high - quotient * other.high - product_error(quotient, other.high);
            Pair::corrected(quotient, (rest + (self.low - quotient * other.low)) / other.high)
        };
        // A GPU's quotient may be a few bits out, and one that is whole must leave nothing over.
        refined(refined(self.high / other.high).high)
    }
}

impl<N: Number<Wide = Self>> Rem for Pair<N> {
    type Output = Self;

    /// C's `fmod`, while the quotient fits an f32's 24 bits.
    fn rem(self, other: Self) -> Self {
        let negative = self.high.below(0.0);
        let (size, divisor) = (self.negated_where(negative), other.negated_where(other.high.below(0.0)));
        let rest = (size - (size / divisor).floor() * divisor).negated_where(negative);
        Pair::select(size.high.below(divisor.high), self, rest)
    }
}

impl<N: Number<Wide = Self>> Wide for Pair<N> {
    type Number = N;

    fn constant(value: f64) -> Self {
        let high = value as f32;
        Pair { high: high.into(), low: ((value - f64::from(high)) as f32).into() }
    }

    fn from_number(number: N) -> Self {
        Pair { high: number, low: 0.0.into() }
    }

    fn from_signed(bits: N::Bits) -> Self {
        Pair::corrected((bits & !0xfff).signed(), (bits & 0xfff).signed())
    }

    fn narrow(self) -> N {
        self.high
    }

    fn floor(self) -> Self {
        let whole = self.high.floor();
        Pair::corrected(whole, whole.equals(self.high).select(self.low.floor(), 0.0))
    }

    fn nearest(self) -> Self {
        (self.high + 0.5).floor().widen()
    }

    fn within(self, limit: f32) -> Self {
        Pair::select(self.high.abs().above(limit), self.high.clamp(-limit, limit).widen(), self)
    }

    fn scaled(self, power: Self) -> N {
        scaled(self.high, power.high)
    }

    fn series<const TERMS: usize>(self, coefficients: [f64; TERMS]) -> Self {
        // The later terms are too small for their rounding to matter.
        let (early, late) = coefficients.split_at(3);
        let tail = late.iter().rfold(N::from(0.0), |sum, &term| sum * self.high + term as f32);
        early.iter().rfold(tail.widen(), |sum, &term| sum * self + Pair::constant(term))
    }
}
