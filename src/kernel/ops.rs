//! The types of values, and the primitive operations on them.
//!
//! `exact` is Lua's meaning in f64; `single` is the same for an f32 lane, or for a symbol, which
//! expands the operation into primitive ones.

use std::convert::identity;
use std::f64::consts::{LN_2, LOG10_2};

use crate::math::elementary::{
    atan2, exp, floor_divide, log, modulo, other_side, pow, sin_cos, sinh_cosh, tan, tanh,
};
use crate::math::number::{Number, Wide};
use crate::math::tables::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Type {
    /// A number, as an f32 for each particle.
    Real,
    /// A number that stays exact past 2^24: an id, and arithmetic on one.
    Wide,
    /// An integer of 32 bits, unsigned unless an operation says otherwise.
    Bits,
    Mask,
    /// An object that gathers read, or none. While uniform, it is the bits of the f64.
    Handle,
}

/// One lane of a `Type::Mask`.
#[inline(always)]
pub(super) fn mask(holds: bool) -> u32 {
    0u32.wrapping_sub(holds.into())
}

impl Type {
    /// Whether a lane of it takes two words.
    pub(super) fn is_double(self) -> bool {
        matches!(self, Type::Wide | Type::Handle)
    }

    /// A uniform's value as a word of this type. Masks are 0 or 1 while uniform.
    #[inline]
    pub(super) fn to_word(self, value: f64) -> u32 {
        match self {
            Type::Real | Type::Wide => (value as f32).to_bits(),
            Type::Bits | Type::Handle => value as u32,
            Type::Mask => mask(value != 0.0),
        }
    }

    pub(super) fn read_word(self, word: u32) -> f64 {
        match self {
            Type::Real | Type::Wide => f32::from_bits(word).into(),
            Type::Bits | Type::Handle => word.into(),
            Type::Mask => (word & 1).into(),
        }
    }
}

/// Defines `$each!`, which expands `$body` once for each operation, with `$op` a constant, so that
/// each gets its own loop.
macro_rules! each {
    ($each:ident, $name:ident: $($variant:ident)*) => {
        macro_rules! $each {
            ($value:expr, $op:ident => $body:expr) => {
                match $value { $($name::$variant => { const $op: $name = $name::$variant; $body })* }
            };
        }
        pub(super) use $each;

        #[cfg(test)]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

macro_rules! operations {
    ($(#[$doc:meta])* $name:ident($($arg:ident),*), $each:ident { $($variant:ident => $exact:expr, $single:expr;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),* }

        impl $name {
            #[inline(always)]
            pub fn exact(self, $($arg: f64),*) -> f64 {
                match self { $(Self::$variant => $exact),* }
            }

            #[inline(always)]
            pub fn single<N: Number>(self, $($arg: N),*) -> N {
                match self { $(Self::$variant => $single),* }
            }
        }

        each!($each, $name: $($variant)*);
    };
}

operations! {
    /// `Single` rounds to f32, as storing into an attribute or a vector does; the next two round one way.
    Unary(x), each_unary {
        Single => f64::from(x as f32), x;
        SingleAbove => f64::from(if f64::from(x as f32) < x { (x as f32).next_up() } else { x as f32 }), x;
        SingleBelow => f64::from(if f64::from(x as f32) > x { (x as f32).next_down() } else { x as f32 }), x;
        Negate => -x, -x;
        Abs => x.abs(), x.abs();
        Floor => x.floor(), x.floor();
        Ceil => x.ceil(), x.ceil();
        Trunc => x.trunc(), x.trunc();
        Round => x.round(), x.round();
        Sqrt => x.sqrt(), x.sqrt();
        Sin => x.sin(), sin_cos(x.widen()).0;
        Cos => x.cos(), sin_cos(x.widen()).1;
        Tan => x.tan(), tan(x);
        Asin => x.asin(), atan2(x, other_side(x));
        Acos => x.acos(), atan2(other_side(x), x);
        Atan => x.atan(), atan2(x, 1.0.into());
        Sinh => x.sinh(), sinh_cosh(x).0;
        Cosh => x.cosh(), sinh_cosh(x).1;
        Tanh => x.tanh(), tanh(x);
        Exp => x.exp(), exp(x);
        Log => x.ln(), log(x, LN_2);
        Log2 => x.log2(), log(x, 1.0);
        Log10 => x.log10(), log(x, LOG10_2);
    }
}

operations! {
    Binary(a, b), each_binary {
        Add => a + b, a + b;
        Subtract => a - b, a - b;
        Multiply => a * b, a * b;
        Divide => a / b, a / b;
        FloorDivide => floor_divide(a, b), floor_divide(a.widen(), b.widen()).narrow();
        Modulo => modulo(a, b), modulo(a.widen(), b.widen()).narrow();
        Remainder => a % b, (a.widen() % b.widen()).narrow();
        Power => a.powf(b), pow(a, b);
        Min => if b < a { b } else { a }, a.smaller(b);
        Max => if b > a { b } else { a }, a.larger(b);
        Atan2 => a.atan2(b), atan2(a, b);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Compare {
    Less,
    LessOrEqual,
    Equal,
}

impl Compare {
    pub fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Compare::Less => a < b,
            Compare::LessOrEqual => a <= b,
            Compare::Equal => a == b,
        }
    }
}

/// Arithmetic on `Bits`. Sums and products wrap, and a shift's count is taken modulo 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Integer {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

each!(each_integer, Integer: Add Subtract Multiply And Or Xor ShiftLeft ShiftRight ShiftRightSigned);

impl Integer {
    pub fn is_shift(self) -> bool {
        matches!(self, Integer::ShiftLeft | Integer::ShiftRight | Integer::ShiftRightSigned)
    }

    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Integer::Add => a.wrapping_add(b),
            Integer::Subtract => a.wrapping_sub(b),
            Integer::Multiply => a.wrapping_mul(b),
            Integer::And => a & b,
            Integer::Or => a | b,
            Integer::Xor => a ^ b,
            Integer::ShiftLeft => a.wrapping_shl(b),
            Integer::ShiftRight => a.wrapping_shr(b),
            Integer::ShiftRightSigned => a.cast_signed().wrapping_shr(b).cast_unsigned(),
        }
    }
}

/// One type's lane, to and from the f64 that holds a uniform of that type.
macro_rules! lane {
    (Real of $x:expr) => {
        $x as f32
    };
    (Wide of $x:expr) => {
        $x
    };
    (Bits of $x:expr) => {
        $x as u32
    };
    (Real) => {
        f32
    };
    (Wide) => {
        f64
    };
    (Bits) => {
        u32
    };
    (Mask) => {
        bool
    };
}

macro_rules! conversions {
    ($($(#[$doc:meta])* $variant:ident($x:ident: $from:ident) -> $to:ident = $body:expr;)*) => {
        /// Operations of one argument that are not from a number to a number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Convert { $($(#[$doc])* $variant),* }

        impl Convert {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Those of its argument and its result.
            pub(super) fn types(self) -> (Type, Type) {
                match self { $(Self::$variant => (Type::$from, Type::$to)),* }
            }

            pub fn exact(self, x: f64) -> f64 {
                match self { $(Self::$variant => { let $x = lane!($from of x); f64::from($body) })* }
            }

            #[inline(always)]
            pub(super) fn define(self, user: impl MapLanes) {
                match self {
                    $(Self::$variant => user.map_lanes(#[inline(always)] |$x: lane!($from)| -> lane!($to) { $body }),)*
                }
            }
        }
    };
}

/// Loops a conversion's definition over lanes.
pub(super) trait MapLanes {
    fn map_lanes<A: Copy, B: Lane>(self, convert: impl Fn(A) -> B);
}

/// A result for one particle, and how a register holds it.
pub(super) trait Lane {
    type Stored: Copy + Default;
    fn stored(self) -> Self::Stored;
}

macro_rules! lanes {
    ($($ty:ty => $stored:ty, $store:expr;)*) => {$(
        impl Lane for $ty {
            type Stored = $stored;
            #[inline(always)]
            fn stored(self) -> $stored {
                $store(self)
            }
        }
    )*};
}

lanes! {
    f32 => f32, identity;
    f64 => f64, identity;
    u32 => u32, identity;
    bool => u32, mask;
}

conversions! {
    ToBits(x: Real) -> Bits = x.to_bits();
    FromBits(x: Bits) -> Real = f32::from_bits(x);
    /// Rounds toward zero and saturates. NaN gives 0.
    ToSigned(x: Real) -> Bits = (x as i32).cast_unsigned();
    FromSigned(x: Bits) -> Real = x.cast_signed() as f32;
    /// The low bits of the whole part, as Luau's `bit32` takes them.
    Wrap(x: Wide) -> Bits = wrap(x);
    Unsigned(x: Bits) -> Wide = f64::from(x);
    Signed(x: Bits) -> Wide = f64::from(x.cast_signed());
    LeadingZeros(x: Bits) -> Bits = x.leading_zeros();
    Permutation(x: Bits) -> Bits = Table::Permutation.get(x);
    CellGradients(x: Bits) -> Bits = Table::Cells.get(x);
    IsNan(x: Real) -> Mask = x.is_nan();
}

/// C's `(unsigned)(long long)x`. Out of range, x86-64 gives the least integer and Arm saturates.
#[inline(always)]
fn wrap(x: f64) -> u32 {
    if cfg!(target_arch = "x86_64") && x >= i64::MAX as f64 { 0 } else { x as i64 as u32 }
}
