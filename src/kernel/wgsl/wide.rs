//! Operations on wide numbers, as pairs of f32s. They are exact for whole numbers below 2^46.

use crate::kernel::{Binary, Builder, Compare, Convert, Symbol, Unary, Var};
use crate::math::elementary::{floor_divide, modulo, sin_cos};
use crate::math::number::{Number, Wide};
use crate::math::pair::Pair;

/// The nearest f32, and what that leaves out.
pub(super) type Halves = [Var; 2];

pub(super) fn split(number: f64) -> [f32; 2] {
    let rest = (number - f64::from(number as f32)) as f32;
    [number as f32, if rest.is_finite() { rest } else { 0.0 }]
}

type Value<'a> = Pair<Symbol<'a>>;

fn trace_pair(
    b: &mut Builder,
    x: Halves,
    y: Halves,
    formula: impl for<'a> FnOnce(Value<'a>, Value<'a>) -> Value<'a>,
) -> Halves {
    b.trace([x[0], x[1], y[0], y[1]], |[a, b, c, d]| {
        let Pair { high, low } = formula(Pair { high: a, low: b }, Pair { high: c, low: d });
        [high, low]
    })
}

/// Does `round` to its size, and keeps its sign.
fn by_size<'a>(x: Value<'a>, round: impl FnOnce(Value<'a>) -> Value<'a>) -> Value<'a> {
    let negative = x.high.below(0.0);
    round(x.negated_where(negative)).negated_where(negative)
}

/// `None` for an operation that is no better for more bits.
pub(super) fn unary(b: &mut Builder, op: Unary, x: Halves) -> Option<Halves> {
    use Unary::*;
    matches!(op, Negate | Abs | Floor | Ceil | Trunc | Round | Sin | Cos).then(|| {
        trace_pair(b, x, x, |x, _| match op {
            Negate => x.negated_where(true.into()),
            Abs => x.negated_where(x.high.below(0.0)),
            Floor => x.floor(),
            Ceil => x.negated_where(true.into()).floor().negated_where(true.into()),
            Trunc => by_size(x, Wide::floor),
            Round => by_size(x, |size| (size + Wide::constant(0.5)).floor()),
            Sin => sin_cos(x).0.widen(),
            _ => sin_cos(x).1.widen(),
        })
    })
}

/// `None` as for [`unary`].
pub(super) fn binary(b: &mut Builder, op: Binary, x: Halves, y: Halves) -> Option<Halves> {
    use Binary::*;
    (!matches!(op, Power | Atan2)).then(|| {
        trace_pair(b, x, y, |x, y| match op {
            Add => x + y,
            Subtract => x - y,
            Multiply => x * y,
            Divide => x / y,
            FloorDivide => floor_divide(x, y),
            Modulo => modulo(x, y),
            Remainder => x % y,
            Min => Pair::select(y.below(x), y, x),
            _ => Pair::select(x.below(y), y, x),
        })
    })
}

pub(super) fn compare(b: &mut Builder, op: Compare, x: Halves, y: Halves) -> Var {
    b.trace([x[0], x[1], y[0], y[1]], |[a, b, c, d]| {
        let (x, y) = (Pair { high: a, low: b }, Pair { high: c, low: d });
        [match op {
            Compare::Less => x.below(y),
            Compare::LessOrEqual => x.below(y) | x.equals(y),
            Compare::Equal => x.equals(y),
        }]
    })[0]
}

/// `op` is `Signed` or `Unsigned`.
pub(super) fn from_bits(b: &mut Builder, op: Convert, bits: Var) -> Halves {
    b.trace([bits], |[bits]| {
        let wide: Value =
            if op == Convert::Signed { Pair::from_signed(bits) } else { Pair::from_unsigned(bits) };
        [wide.high, wide.low]
    })
}

pub(super) fn join(b: &mut Builder, low: Var, high: Var) -> Halves {
    b.trace([low, high], |[low, high]| {
        let [low, high]: [Value; 2] = [low, high].map(Pair::from_unsigned);
        let sum = low + Pair { high: high.high * 4_294_967_296.0f32, low: high.low * 4_294_967_296.0f32 };
        [sum.high, sum.low]
    })
}

pub(super) fn wrap(b: &mut Builder, x: Halves) -> Var {
    b.trace(x, |[high, low]| [by_size(Pair { high, low }, Wide::floor).low_bits()])[0]
}
