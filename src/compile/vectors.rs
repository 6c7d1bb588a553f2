//! Luau's `vector` library.

use super::maths::{lerp, sign};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Function, Unary, Var};
use crate::library::Shape;
use crate::particles::AttributeType;

impl Tracer<'_> {
    /// `None` for a function that does not compile.
    pub fn vector_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Value>> {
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
                Value::Number(self.calculate(Binary::Atan2, &Value::Single(sin), &Value::Single(cos)))
            }
            "normalize" => {
                let (one, length) = (self.b.constant(1.0), self.b.call(Function::Length, &v[0])[0]);
                let inverse = Value::Number(self.b.binary(Binary::Divide, one, length));
                self.arithmetic(Binary::Multiply, Value::plain(AttributeType::Vector, &v[0]), inverse)?
            }
            "lerp" => {
                let t = self.number(args[2].clone())?;
                let t = self.b.single(t);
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
            _ => self.vector(|this, axis| match name {
                "floor" => this.b.unary(Unary::Floor, v[0][axis]),
                "ceil" => this.b.unary(Unary::Ceil, v[0][axis]),
                "abs" => this.b.unary(Unary::Abs, v[0][axis]),
                _ => sign(&mut this.b, v[0][axis]),
            }),
        }))
    }
}
