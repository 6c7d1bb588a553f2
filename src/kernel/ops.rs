//! Arithmetic. `exact` is Lua's meaning in f64; `single` is the same for an f32 lane.

use std::f64::consts::{LN_2, LOG2_E, LOG10_2};

use crate::math::elementary::{atan2, exp2, log2, pow, sin_cos};

macro_rules! operations {
    ($(#[$doc:meta])* $name:ident($($arg:ident),*), $each:ident { $($variant:ident => $exact:expr, $single:expr;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),* }

        impl $name {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline(always)]
            pub fn exact(self, $($arg: f64),*) -> f64 {
                match self { $(Self::$variant => $exact),* }
            }

            #[inline(always)]
            pub fn single(self, $($arg: f32),*) -> f32 {
                match self { $(Self::$variant => $single),* }
            }
        }

        /// Expands `$body` once for each operation, with `$op` a constant, so each gets its own loop.
        macro_rules! $each {
            ($value:expr, $op:ident => $body:expr) => {
                match $value { $($name::$variant => { const $op: $name = $name::$variant; $body })* }
            };
        }
        pub(super) use $each;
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
        Sin => x.sin(), sin_cos(x.into()).0;
        Cos => x.cos(), sin_cos(x.into()).1;
        Tan => x.tan(), f64::from(x).tan() as f32;
        Asin => x.asin(), atan2(x, ((1.0 - x) * (1.0 + x)).sqrt());
        Acos => x.acos(), atan2(((1.0 - x) * (1.0 + x)).sqrt(), x);
        Atan => x.atan(), atan2(x, 1.0);
        Sinh => x.sinh(), f64::from(x).sinh() as f32;
        Cosh => x.cosh(), f64::from(x).cosh() as f32;
        Tanh => x.tanh(), f64::from(x).tanh() as f32;
        Exp => x.exp(), exp2(f64::from(x) * LOG2_E);
        Log => x.ln(), (log2(x) * LN_2) as f32;
        Log2 => x.log2(), log2(x) as f32;
        Log10 => x.log10(), (log2(x) * LOG10_2) as f32;
    }
}

impl Unary {
    /// Whether it takes a wide value to a wide one. The others could not keep it exact anyway.
    pub(super) const fn keeps_wide(self) -> bool {
        use Unary::*;
        matches!(self, Negate | Abs | Floor | Ceil | Trunc | Round | Sqrt)
    }
}

operations! {
    /// Remainders and floored quotients go through f64, where rounding the quotient cannot step
    /// over a whole number.
    Binary(a, b), each_binary {
        Add => a + b, a + b;
        Subtract => a - b, a - b;
        Multiply => a * b, a * b;
        Divide => a / b, a / b;
        FloorDivide => (a / b).floor(), (f64::from(a) / f64::from(b)).floor() as f32;
        Modulo => modulo(a, b), modulo(a.into(), b.into()) as f32;
        Remainder => a % b, a % b;
        Power => a.powf(b), pow(a, b);
        Min => if b < a { b } else { a }, if b < a { b } else { a };
        Max => if b > a { b } else { a }, if b > a { b } else { a };
        Atan2 => a.atan2(b), atan2(a, b);
    }
}

#[inline(always)]
fn modulo(a: f64, b: f64) -> f64 {
    a - (a / b).floor() * b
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
