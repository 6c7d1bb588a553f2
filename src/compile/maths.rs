//! Luau's `math` library.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Builder, Compare, Function, Unary, Var};

enum Meaning {
    Unary(Unary),
    /// One that `Tracer::inexact` prepares the argument of.
    Slow(Unary),
    Binary(Binary),
    Number(fn(&mut Builder, &[Var]) -> Var),
    Pair(fn(&mut Builder, Var) -> [Var; 2]),
    Test(fn(&mut Builder, Var) -> Var),
    Traced(fn(&mut Tracer<'_>, &[Var]) -> Traced<Value>),
    Nothing,
}

/// How many arguments a function needs and how many it looks at, and what it does with them.
fn meaning(name: &str) -> Option<(RangeInclusive<usize>, Meaning)> {
    use Meaning as M;
    Some(match name {
        "abs" => (1..=1, M::Unary(Unary::Abs)),
        "floor" => (1..=1, M::Unary(Unary::Floor)),
        "ceil" => (1..=1, M::Unary(Unary::Ceil)),
        "round" => (1..=1, M::Unary(Unary::Round)),
        "sqrt" => (1..=1, M::Unary(Unary::Sqrt)),
        "sin" => (1..=1, M::Unary(Unary::Sin)),
        "cos" => (1..=1, M::Unary(Unary::Cos)),
        "tan" => (1..=1, M::Slow(Unary::Tan)),
        "asin" => (1..=1, M::Slow(Unary::Asin)),
        "acos" => (1..=1, M::Slow(Unary::Acos)),
        "atan" => (1..=1, M::Slow(Unary::Atan)),
        "sinh" => (1..=1, M::Slow(Unary::Sinh)),
        "cosh" => (1..=1, M::Slow(Unary::Cosh)),
        "tanh" => (1..=1, M::Slow(Unary::Tanh)),
        "exp" => (1..=1, M::Slow(Unary::Exp)),
        "log10" => (1..=1, M::Slow(Unary::Log10)),
        "log" => (1..=2, M::Traced(|this, x| Ok(this.log(x)))),
        "pow" => (2..=2, M::Binary(Binary::Power)),
        "atan2" => (2..=2, M::Binary(Binary::Atan2)),
        "fmod" => (2..=2, M::Binary(Binary::Remainder)),
        "min" => (1..=usize::MAX, M::Number(|b, x| fold(b, Binary::Min, x))),
        "max" => (1..=usize::MAX, M::Number(|b, x| fold(b, Binary::Max, x))),
        "sign" => (1..=1, M::Number(|b, x| sign(b, x[0]))),
        "deg" => (1..=1, M::Number(|b, x| with_constant(b, Binary::Divide, x[0], PI / 180.0))),
        "rad" => (1..=1, M::Number(|b, x| with_constant(b, Binary::Multiply, x[0], PI / 180.0))),
        "lerp" => (3..=3, M::Number(|b, x| lerp(b, x[0], x[1], x[2]))),
        "map" => (5..=5, M::Number(map)),
        "ldexp" => (2..=2, M::Number(ldexp)),
        "noise" => (1..=3, M::Number(noise)),
        "frexp" => (1..=1, M::Pair(frexp)),
        "modf" => (1..=1, M::Pair(modf)),
        "isnan" => (1..=1, M::Test(is_nan)),
        "isinf" => (1..=1, M::Test(is_infinite)),
        "isfinite" => (1..=1, M::Test(is_finite)),
        "clamp" => (3..=3, M::Traced(|this, x| this.clamp(x[0], x[1], x[2]).map(Value::Number))),
        "random" => (0..=2, M::Traced(|this, x| this.random(x))),
        "randomseed" => (0..=0, M::Nothing),
        _ => return None,
    })
}

fn with_constant(b: &mut Builder, op: Binary, x: Var, constant: f64) -> Var {
    let constant = b.constant(constant);
    b.binary(op, x, constant)
}

pub(super) fn sign(b: &mut Builder, x: Var) -> Var {
    let zero = b.constant(0.0);
    let [above, below] = [(zero, x), (x, zero)].map(|(low, high)| {
        let holds = b.compare(Compare::Less, low, high);
        b.flag(holds)
    });
    b.subtract(above, below)
}

pub(super) fn lerp(b: &mut Builder, from: Var, to: Var, t: Var) -> Var {
    let span = b.subtract(to, from);
    let part = b.multiply(span, t);
    let (between, done) = (b.add(from, part), b.equals(t, 1.0));
    b.select(done, to, between)
}

fn power_of_two(b: &mut Builder, exponent: Var) -> Var {
    let two = b.constant(2.0);
    b.binary(Binary::Power, two, exponent)
}

fn is_infinite(b: &mut Builder, x: Var) -> Var {
    let size = b.unary(Unary::Abs, x);
    b.equals(size, f64::INFINITY)
}

fn is_finite(b: &mut Builder, x: Var) -> Var {
    let nothing = b.subtract(x, x);
    b.equals(nothing, 0.0)
}

fn frexp(b: &mut Builder, x: Var) -> [Var; 2] {
    let size = b.unary(Unary::Abs, x);
    let log = b.unary(Unary::Log2, size);
    let floor = b.unary(Unary::Floor, log);
    // Just below a power of two, the logarithm may round up to a whole number.
    let power = power_of_two(b, floor);
    let reached = b.compare(Compare::LessOrEqual, power, size);
    let carry = b.flag(reached);
    let (exponent, zero) = (b.add(floor, carry), b.constant(0.0));
    let (finite, nonzero) = (is_finite(b, x), b.nonzero(x));
    let ordinary = b.and(finite, nonzero);
    let exponent = b.select(ordinary, exponent, zero);
    let scale = power_of_two(b, exponent);
    [b.binary(Binary::Divide, x, scale), exponent]
}

fn fold(b: &mut Builder, op: Binary, x: &[Var]) -> Var {
    x[1..].iter().fold(x[0], |best, &x| b.binary(op, best, x))
}

fn map(b: &mut Builder, x: &[Var]) -> Var {
    let [offset, to_span, from_span] =
        [(0, 1), (4, 3), (2, 1)].map(|(high, low)| b.subtract(x[high], x[low]));
    let stretched = b.multiply(offset, to_span);
    let part = b.binary(Binary::Divide, stretched, from_span);
    b.add(x[3], part)
}

fn ldexp(b: &mut Builder, x: &[Var]) -> Var {
    let exponent = b.unary(Unary::Trunc, x[1]);
    let scale = power_of_two(b, exponent);
    b.multiply(x[0], scale)
}

fn noise(b: &mut Builder, x: &[Var]) -> Var {
    let point = [0, 1, 2].map(|axis| match x.get(axis) {
        Some(&coordinate) => with_constant(b, Binary::Remainder, coordinate, 256.0),
        None => b.constant(0.0),
    });
    b.call(Function::Perlin3, &point)[0]
}

fn modf(b: &mut Builder, x: Var) -> [Var; 2] {
    let (whole, infinite, zero) = (b.unary(Unary::Trunc, x), is_infinite(b, x), b.constant(0.0));
    let rest = b.subtract(x, whole);
    [whole, b.select(infinite, zero, rest)]
}

fn is_nan(b: &mut Builder, x: Var) -> Var {
    let ordered = b.compare(Compare::Equal, x, x);
    b.not(ordered)
}

impl Tracer<'_> {
    /// `None` for a function that does not compile.
    pub fn math_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        let Some((arity, meaning)) = meaning(name) else { return Ok(None) };
        let args = &args[..args.len().min(*arity.end())];
        match args.get(*arity.start()..) {
            None => return self.raise(&format!("math.{name} is given too few arguments")),
            Some(optional) if optional.iter().any(|arg| matches!(arg, Value::Nil)) => {
                return self.refuse(format!("math.{name} is given nil"));
            }
            Some(_) => {}
        }
        let x = args.iter().map(|arg| self.number(arg.clone())).collect::<Traced<Vec<Var>>>()?;
        let numbers = match meaning {
            Meaning::Unary(op) => vec![self.b.unary(op, x[0])],
            Meaning::Slow(op) => {
                let x = self.inexact(x[0]);
                vec![self.b.unary(op, x)]
            }
            Meaning::Binary(op) => vec![self.calculate(op, &Value::Number(x[0]), &Value::Number(x[1]))],
            Meaning::Number(function) => vec![function(&mut self.b, &x)],
            Meaning::Pair(function) => function(&mut self.b, x[0]).to_vec(),
            Meaning::Test(test) => return Ok(Some(vec![Value::Bool(test(&mut self.b, x[0]))])),
            Meaning::Traced(function) => return Ok(Some(vec![function(self, &x)?])),
            Meaning::Nothing => Vec::new(),
        };
        Ok(Some(numbers.into_iter().map(|number| self.plain_number(number)).collect()))
    }

    /// Of a number, and perhaps a base.
    fn log(&mut self, args: &[Var]) -> Value {
        let (x, base) = (self.inexact(args[0]), args.get(1).map(|&base| self.inexact(base)));
        let b = &mut self.b;
        let natural = b.unary(Unary::Log, x);
        let Some(base) = base else { return Value::Number(natural) };
        let log_base = b.unary(Unary::Log, base);
        let any_base = b.binary(Binary::Divide, natural, log_base);
        Value::Number([(2.0, Unary::Log2), (10.0, Unary::Log10)].into_iter().fold(
            any_base,
            |otherwise, (special, op)| {
                let (is, log) = (b.equals(base, special), b.unary(op, x));
                b.select(is, log, otherwise)
            },
        ))
    }

    fn random(&mut self, bounds: &[Var]) -> Traced<Value> {
        match bounds {
            [] => Ok(Value::Single(self.draw(Function::Draw)[0])),
            _ => self.whole_between(bounds).map(Value::Number),
        }
    }

    fn require_ordered(&mut self, low: Var, high: Var, what: &str) -> Traced<()> {
        let ordered = self.b.compare(Compare::LessOrEqual, low, high);
        let reversed = self.b.not(ordered);
        self.raise_where(reversed, what)
    }

    pub fn clamp(&mut self, x: Var, low: Var, high: Var) -> Traced<Var> {
        self.require_ordered(low, high, "clamp's maximum is below its minimum")?;
        let raised = self.b.binary(Binary::Max, x, low);
        Ok(self.b.binary(Binary::Min, raised, high))
    }

    /// `math.random(m, n)`, in f64 throughout so that it draws what the interpreter draws.
    fn whole_between(&mut self, bounds: &[Var]) -> Traced<Var> {
        let low =
            if bounds.len() == 2 { self.b.unary(Unary::Trunc, bounds[0]) } else { self.b.constant(1.0) };
        let high = self.b.unary(Unary::Trunc, bounds[bounds.len() - 1]);
        self.require_ordered(low, high, "math.random has no whole number to choose")?;
        let (coarse, fine) = (self.draw(Function::Draw)[0], self.draw(Function::Draw)[0]);
        let b = &mut self.b;
        let (fine, high) =
            (with_constant(b, Binary::Multiply, fine, 1.0 / f64::from(1 << 24)), b.widen(high));
        let fine = b.widen(fine);
        let (share, span) = (b.add(coarse, fine), b.subtract(high, low));
        let span = with_constant(b, Binary::Add, span, 1.0);
        let part = b.multiply(share, span);
        let part = b.unary(Unary::Floor, part);
        Ok(b.add(low, part))
    }
}
