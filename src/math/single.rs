//! A stand-in for a wide number that is only an f32, for where speed matters more than the last bits.

use std::ops::{Add, Div, Mul, Rem, Sub};

use super::number::{Bits, Number, Wide, methods};

#[derive(Clone, Copy)]
pub(crate) struct Single<N>(N);

/// `x` times two to a whole `power`, in two steps, since the factor alone may be out of range.
pub(super) fn scaled<N: Number>(x: N, power: N) -> N {
    let factor = |power: N| ((power + 127.0).to_signed() << 23).to_number();
    let half = (power * 0.5).floor();
    x * factor(half) * factor(power - half)
}

macro_rules! operators {
    ($($operator:ident::$method:ident($a:ident, $b:ident) = $body:expr;)*) => {$(
        impl<N: Number> $operator for Single<N> {
            type Output = Self;

            fn $method(self, Single($b): Self) -> Self {
                let $a = self.0;
                Single($body)
            }
        }
    )*};
}

operators! {
    Add::add(a, b) = a + b;
    Sub::sub(a, b) = a - b;
    Mul::mul(a, b) = a * b;
    Div::div(a, b) = a / b;
    Rem::rem(a, b) = a - (a / b).trunc() * b;
}

impl<N: Number<Wide = Self>> Wide for Single<N> {
    type Number = N;

    methods! {
        fn constant(value: f64) -> Self = Single((value as f32).into());
        fn from_number(number: N) -> Self = Single(number);
        fn from_signed(bits: N::Bits) -> Self = Single(bits.signed());
        fn narrow(self) -> N = self.0;
        fn floor(self) -> Self = Single(self.0.floor());
        fn nearest(self) -> Self = Single((self.0 + 0.5).floor());
        fn within(self, limit: f32) -> Self = Single(self.0.clamp(-limit, limit));
        fn scaled(self, power: Self) -> N = scaled(self.0, power.0);
    }
}
