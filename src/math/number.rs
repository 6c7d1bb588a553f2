//! What the library asks of its values: f32 arithmetic, 32-bit integers and masks, as a GPU has.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use super::tables::Table;

/// The four operations, with `Other` on the right.
pub(crate) trait Arithmetic<Other>:
    Copy
    + Add<Other, Output = Self>
    + Sub<Other, Output = Self>
    + Mul<Other, Output = Self>
    + Div<Other, Output = Self>
{
}

impl<T, Other> Arithmetic<Other> for T where
    T: Copy
        + Add<Other, Output = T>
        + Sub<Other, Output = T>
        + Mul<Other, Output = T>
        + Div<Other, Output = T>
{
}

/// An f32, or something that stands for one. Every operation rounds as f32's does.
pub(crate) trait Number: Arithmetic<Self> + Arithmetic<f32> + Neg<Output = Self> + From<f32> {
    type Mask: Mask<Number = Self>;
    type Bits: Bits<Number = Self>;
    type Wide: Wide<Number = Self>;

    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    /// Halves go away from zero.
    fn round(self) -> Self;
    fn sqrt(self) -> Self;
    /// `self`, unless `other` is less.
    fn smaller(self, other: impl Into<Self>) -> Self;
    /// `self`, unless `other` is greater.
    fn larger(self, other: impl Into<Self>) -> Self;

    fn below(self, other: impl Into<Self>) -> Self::Mask;
    fn at_most(self, other: impl Into<Self>) -> Self::Mask;
    fn equals(self, other: impl Into<Self>) -> Self::Mask;
    fn is_nan(self) -> Self::Mask;

    fn to_bits(self) -> Self::Bits;
    /// Rounds toward zero and saturates. NaN gives 0.
    fn to_signed(self) -> Self::Bits;

    #[inline(always)]
    fn above(self, other: impl Into<Self>) -> Self::Mask {
        other.into().below(self)
    }

    #[inline(always)]
    fn at_least(self, other: impl Into<Self>) -> Self::Mask {
        other.into().at_most(self)
    }

    /// NaN stays NaN.
    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        self.larger(low).smaller(high)
    }

    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        (self.abs().to_bits() | (sign.to_bits() & SIGN)).to_number()
    }

    /// `minuend - self`, since a constant cannot stand on the left of an operator.
    #[inline(always)]
    fn taken_from(self, minuend: f32) -> Self {
        Self::from(minuend) - self
    }

    #[inline(always)]
    fn widen(self) -> Self::Wide {
        Self::Wide::from_number(self)
    }

    /// [`nth_term`], which a symbol keeps as one operation, so that the CPU can use f64 for it.
    #[inline(always)]
    fn nth_term(n: Self::Bits, difference: [Self; 2], first: Self) -> Self {
        nth_term(n, difference, first)
    }
}

/// `first + n * difference`, rounded only once. `n` is signed, and the difference is the sum of its
/// two parts.
#[inline(always)]
pub(crate) fn nth_term<N: Number>(n: N::Bits, difference: [N; 2], first: N) -> N {
    (N::Wide::from_signed(n) * (difference[0].widen() + difference[1].widen()) + first.widen()).narrow()
}

pub(crate) const SIGN: u32 = 1 << 31;

pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> + From<bool>
{
    type Number: Copy;

    fn select(self, yes: impl Into<Self::Number>, no: impl Into<Self::Number>) -> Self::Number;

    /// Selects, by a mask that is seldom set. So a back end may leave `rare` out where no particle needs it.
    #[inline(always)]
    fn seldom<const N: usize>(
        self,
        rare: impl FnOnce() -> [Self::Number; N],
        mut usual: [Self::Number; N],
    ) -> [Self::Number; N] {
        let rare = rare();
        for at in 0..N {
            usual[at] = self.select(rare[at], usual[at]);
        }
        usual
    }
}

/// A u32, or something that stands for one.
pub(crate) trait Bits:
    Copy
    + From<u32>
    + BitAnd<u32, Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Number: Number<Bits = Self>;

    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, factor: u32) -> Self;
    fn is_below(self, limit: u32) -> <Self::Number as Number>::Mask;
    /// The number with these bits.
    fn to_number(self) -> Self::Number;
    /// Its value as a signed integer.
    fn signed(self) -> Self::Number;
    fn look_up(self, table: Table) -> Self;
}

/// A number with at least 44 significant bits, for the few steps whose rounding would be magnified.
/// The CPU uses an f64, and a [`Pair`](super::pair::Pair) needs only f32.
pub(crate) trait Wide: Arithmetic<Self> + Rem<Output = Self> {
    type Number: Number<Wide = Self>;

    fn constant(value: f64) -> Self;
    fn from_number(number: Self::Number) -> Self;
    fn from_signed(bits: <Self::Number as Number>::Bits) -> Self;
    fn narrow(self) -> Self::Number;
    fn floor(self) -> Self;
    /// The nearest whole number, if that is small.
    fn nearest(self) -> Self;
    /// No further than `limit` from zero. NaN stays NaN.
    fn within(self, limit: f32) -> Self;
    /// Times two to a whole power of at most 200 either way, and then narrowed.
    fn scaled(self, power: Self) -> Self::Number;

    /// A series that falls quickly, lowest power first.
    #[inline(always)]
    fn series<const TERMS: usize>(self, coefficients: [f64; TERMS]) -> Self {
        let mut sum = Self::constant(coefficients[TERMS - 1]);
        for term in 2..TERMS + 1 {
            sum = sum * self + Self::constant(coefficients[TERMS - term]);
        }
        sum
    }
}

/// Defines methods of one expression each, which vanish into their callers.
macro_rules! methods {
    ($(fn $name:ident($($parameter:tt)*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($parameter)*) -> $result { $body })*
    };
}
pub(crate) use methods;

impl Number for f32 {
    type Mask = bool;
    type Bits = u32;
    type Wide = f64;

    methods! {
        fn abs(self) -> f32 = self.abs();
        fn floor(self) -> f32 = self.floor();
        fn ceil(self) -> f32 = self.ceil();
        fn trunc(self) -> f32 = self.trunc();
        fn round(self) -> f32 = self.round();
        fn sqrt(self) -> f32 = self.sqrt();
        fn smaller(self, other: impl Into<f32>) -> f32 = { let x = other.into(); if x < self { x } else { self } };
        fn larger(self, other: impl Into<f32>) -> f32 = { let x = other.into(); if x > self { x } else { self } };
        fn below(self, other: impl Into<f32>) -> bool = self < other.into();
        fn at_most(self, other: impl Into<f32>) -> bool = self <= other.into();
        fn equals(self, other: impl Into<f32>) -> bool = self == other.into();
        fn is_nan(self) -> bool = self.is_nan();
        fn to_bits(self) -> u32 = self.to_bits();
        fn to_signed(self) -> u32 = (self as i32).cast_unsigned();
    }
}

impl Mask for bool {
    type Number = f32;

    #[inline(always)]
    fn select(self, yes: impl Into<f32>, no: impl Into<f32>) -> f32 {
        let (yes, no) = (yes.into(), no.into());
        if self { yes } else { no }
    }
}

impl Bits for u32 {
    type Number = f32;

    methods! {
        fn wrapping_add(self, other: u32) -> u32 = self.wrapping_add(other);
        fn wrapping_sub(self, other: u32) -> u32 = self.wrapping_sub(other);
        fn wrapping_mul(self, factor: u32) -> u32 = self.wrapping_mul(factor);
        fn is_below(self, limit: u32) -> bool = self < limit;
        fn to_number(self) -> f32 = f32::from_bits(self);
        fn signed(self) -> f32 = self.cast_signed() as f32;
        fn look_up(self, table: Table) -> u32 = table.get(self);
    }
}

/// Adding this to a smaller f64 rounds it, and leaves the whole number in the low bits.
pub(crate) const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Two to a whole power from -1022 to 1023.
#[inline(always)]
pub(super) fn power_of_two(power: f64) -> f64 {
    f64::from_bits((power + (ROUNDER + 1023.0)).to_bits() << 52)
}

impl Wide for f64 {
    type Number = f32;

    methods! {
        fn constant(value: f64) -> f64 = value;
        fn from_number(number: f32) -> f64 = number.into();
        fn from_signed(bits: u32) -> f64 = bits.cast_signed().into();
        fn narrow(self) -> f32 = self as f32;
        fn floor(self) -> f64 = self.floor();
        fn nearest(self) -> f64 = (self + ROUNDER) - ROUNDER;
        fn within(self, limit: f32) -> f64 = self.clamp((-limit).into(), limit.into());
        fn scaled(self, power: f64) -> f32 = (self * power_of_two(power)) as f32;
    }
}

/// An f64, or something that stands for one. Every operation rounds as f64's does.
pub(crate) trait Double: Arithmetic<Self> {
    /// A constant of its own sort.
    fn literal(self, value: f64) -> Self;
    fn rounded_down(self) -> Self;
    /// NaN stays NaN.
    fn between(self, low: f64, high: f64) -> Self;
}

impl Double for f64 {
    methods! {
        fn literal(self, value: f64) -> f64 = value;
        fn rounded_down(self) -> f64 = self.floor();
        fn between(self, low: f64, high: f64) -> f64 = self.clamp(low, high);
    }
}
