//! Luau's `math` and `vector` libraries.

use std::f64::consts::PI;

use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Builder, Compare, Function, Unary, Var};
use crate::library::Shape;
use crate::particles::AttributeType;

fn unary_named(name: &str) -> Option<Unary> {
    Some(match name {
        "abs" => Unary::Abs,
        "floor" => Unary::Floor,
        "ceil" => Unary::Ceil,
        "round" => Unary::Round,
        "sqrt" => Unary::Sqrt,
        "sin" => Unary::Sin,
        "cos" => Unary::Cos,
        "tan" => Unary::Tan,
        "asin" => Unary::Asin,
        "acos" => Unary::Acos,
        "atan" => Unary::Atan,
        "sinh" => Unary::Sinh,
        "cosh" => Unary::Cosh,
        "tanh" => Unary::Tanh,
        "exp" => Unary::Exp,
        "log" => Unary::Log,
        "log10" => Unary::Log10,
        _ => return None,
    })
}

/// How many arguments a function of `math` needs.
fn arity(name: &str) -> Option<usize> {
    Some(match name {
        "random" => 0,
        "sign" | "deg" | "rad" | "modf" | "frexp" | "isnan" | "isinf" | "isfinite" | "min" | "max"
        | "noise" => 1,
        "pow" | "atan2" | "fmod" | "ldexp" => 2,
        "clamp" | "lerp" => 3,
        "map" => 5,
        _ => unary_named(name).map(|_| 1)?,
    })
}

fn with_constant(b: &mut Builder, op: Binary, x: Var, constant: f64) -> Var {
    let constant = b.constant(constant);
    b.binary(op, x, constant)
}

fn sign(b: &mut Builder, x: Var) -> Var {
    let zero = b.constant(0.0);
    let [above, below] = [(zero, x), (x, zero)].map(|(low, high)| {
        let holds = b.compare(Compare::Less, low, high);
        b.flag(holds)
    });
    b.subtract(above, below)
}

fn lerp(b: &mut Builder, from: Var, to: Var, t: Var) -> Var {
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

impl Tracer<'_> {
    /// `None` for a function that does not compile.
    pub fn maths(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        if let Some(name) = name.strip_prefix("vector.") {
            return Ok(self.vector_function(name, args)?.map(|result| vec![result]));
        }
        let name = &name["math.".len()..];
        let Some(needed) = arity(name) else { return Ok((name == "randomseed").then(Vec::new)) };
        let most = match name {
            "min" | "max" => usize::MAX,
            "log" | "random" => 2,
            "noise" => 3,
            _ => needed,
        };
        if args.len() < needed {
            return self.raise(&format!("math.{name} is given too few arguments"));
        } else if args.iter().take(most).skip(needed).any(Value::may_be_nil) {
            return self.refuse(format!("math.{name} may be given nil"));
        }
        let x = args.iter().take(most).map(|arg| self.number(arg.clone())).collect::<Traced<Vec<Var>>>()?;
        let b = &mut self.b;
        let number = match (name, &x[..]) {
            ("random", []) => return Ok(Some(vec![Value::Single(self.draw(Function::Draw)[0])])),
            ("random", bounds) => self.whole_between(bounds)?,
            ("log", &[x, base]) => {
                let (log, log_base) = (b.unary(Unary::Log, x), b.unary(Unary::Log, base));
                let any_base = b.binary(Binary::Divide, log, log_base);
                [(2.0, Unary::Log2), (10.0, Unary::Log10)].into_iter().fold(
                    any_base,
                    |otherwise, (special, op)| {
                        let (is, log) = (b.equals(base, special), b.unary(op, x));
                        b.select(is, log, otherwise)
                    },
                )
            }
            (_, &[x]) if let Some(op) = unary_named(name) => b.unary(op, x),
            ("min" | "max", [first, rest @ ..]) => rest.iter().fold(*first, |best, &x| {
                b.binary(if name == "min" { Binary::Min } else { Binary::Max }, best, x)
            }),
            ("sign", &[x]) => sign(b, x),
            ("deg", &[x]) => with_constant(b, Binary::Divide, x, PI / 180.0),
            ("rad", &[x]) => with_constant(b, Binary::Multiply, x, PI / 180.0),
            ("pow", &[x, y]) => b.binary(Binary::Power, x, y),
            ("atan2", &[y, x]) => b.binary(Binary::Atan2, y, x),
            ("fmod", &[x, y]) => b.binary(Binary::Remainder, x, y),
            ("lerp", &[from, to, t]) => lerp(b, from, to, t),
            ("clamp", &[x, low, high]) => self.clamp(x, low, high)?,
            ("map", &[x, from_low, from_high, to_low, to_high]) => {
                let [offset, to_span, from_span] = [(x, from_low), (to_high, to_low), (from_high, from_low)]
                    .map(|(high, low)| b.subtract(high, low));
                let stretched = b.multiply(offset, to_span);
                let part = b.binary(Binary::Divide, stretched, from_span);
                b.add(to_low, part)
            }
            ("ldexp", &[x, exponent]) => {
                let exponent = b.unary(Unary::Trunc, exponent);
                let scale = power_of_two(b, exponent);
                b.multiply(x, scale)
            }
            ("noise", _) => {
                let point = [0, 1, 2].map(|axis| match x.get(axis) {
                    Some(&coordinate) => with_constant(b, Binary::Remainder, coordinate, 256.0),
                    None => b.constant(0.0),
                });
                b.call(Function::Perlin3, &point)[0]
            }
            ("frexp", &[x]) => return Ok(Some(frexp(b, x).map(Value::Number).to_vec())),
            ("modf", &[x]) => {
                let (whole, infinite, zero) = (b.unary(Unary::Trunc, x), is_infinite(b, x), b.constant(0.0));
                let rest = b.subtract(x, whole);
                return Ok(Some(vec![Value::Number(whole), Value::Number(b.select(infinite, zero, rest))]));
            }
            ("isnan", &[x]) => {
                let ordered = b.compare(Compare::Equal, x, x);
                return Ok(Some(vec![Value::Bool(b.not(ordered))]));
            }
            ("isinf", &[x]) => return Ok(Some(vec![Value::Bool(is_infinite(b, x))])),
            ("isfinite", &[x]) => return Ok(Some(vec![Value::Bool(is_finite(b, x))])),
            _ => return Ok(None),
        };
        Ok(Some(vec![Value::Number(number)]))
    }

    fn require_ordered(&mut self, low: Var, high: Var, what: &str) -> Traced<()> {
        let ordered = self.b.compare(Compare::LessOrEqual, low, high);
        let reversed = self.b.not(ordered);
        self.raise_where(reversed, what)
    }

    fn clamp(&mut self, x: Var, low: Var, high: Var) -> Traced<Var> {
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

    fn vector_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Value>> {
        let count = match (name, args.len()) {
            ("create", 2..) => {
                let parts =
                    args.iter().take(3).map(|arg| self.number(arg.clone())).collect::<Traced<Vec<Var>>>()?;
                return Ok(Some(
                    self.vector(|this, axis| {
                        parts.get(axis).copied().unwrap_or_else(|| this.b.constant(0.0))
                    }),
                ));
            }
            ("magnitude" | "normalize" | "floor" | "ceil" | "abs" | "sign", 1..) => 1,
            ("dot" | "cross", 2..) | ("lerp", 3..) | ("angle", 2) => 2,
            ("clamp", 3..) => 3,
            ("min" | "max", count @ 1..) => count,
            _ => return Ok(None),
        };
        let v = args[..count]
            .iter()
            .map(|arg| self.shaped(arg.clone(), Shape::Vector))
            .collect::<Traced<Vec<_>>>()?;
        Ok(Some(match name {
            "magnitude" => Value::Single(self.b.call(Function::Length, &v[0])[0]),
            "dot" => Value::Single(self.b.call(Function::Dot, &v.concat())[0]),
            "cross" => Value::plain(AttributeType::Vector, &self.b.call(Function::Cross, &v.concat())),
            "angle" => {
                let (cross, cos) =
                    (self.b.call(Function::Cross, &v.concat()), self.b.call(Function::Dot, &v.concat())[0]);
                let sin = self.b.call(Function::Length, &cross)[0];
                Value::Number(self.b.binary(Binary::Atan2, sin, cos))
            }
            "normalize" => {
                let (one, length) = (self.b.constant(1.0), self.b.call(Function::Length, &v[0])[0]);
                let inverse = Value::Number(self.b.binary(Binary::Divide, one, length));
                self.arithmetic(Binary::Multiply, Value::plain(AttributeType::Vector, &v[0]), inverse)?
            }
            "lerp" => {
                let t = self.number(args[2].clone())?;
                self.vector(|this, axis| lerp(&mut this.b, v[0][axis], v[1][axis], t))
            }
            "clamp" => Value::plain(
                AttributeType::Vector,
                &(0..3)
                    .map(|axis| self.clamp(v[0][axis], v[1][axis], v[2][axis]))
                    .collect::<Traced<Vec<_>>>()?,
            ),
            "min" | "max" => {
                let op = if name == "min" { Binary::Min } else { Binary::Max };
                self.vector(|this, axis| {
                    v[1..].iter().fold(v[0][axis], |best, other| this.b.binary(op, best, other[axis]))
                })
            }
            _ => self.vector(|this, axis| match unary_named(name) {
                Some(op) => this.b.unary(op, v[0][axis]),
                None => sign(&mut this.b, v[0][axis]),
            }),
        }))
    }
}
