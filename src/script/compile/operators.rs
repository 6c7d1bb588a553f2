//! Arithmetic and comparison, with Lua's meaning.

use super::outside::{Route, Seen};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Compare, Function, Type, Unary, Var};
use crate::particles::AttributeType;
use crate::syntax::Operator;

impl Tracer<'_> {
    /// `case`, for each pairing of two values.
    pub fn both(
        &mut self,
        left: Value,
        right: Value,
        work: &mut dyn FnMut(&mut Self, Value, Value) -> Traced<Value>,
    ) -> Traced<Value> {
        self.case(left, &mut |this, left| {
            this.case(right.clone(), &mut |this, right| work(this, left.clone(), right))
        })
    }

    /// Ends a path on which values are of the wrong types. Lua raises an error, unless a string
    /// can be read as a number or a table has metamethods, which only the interpreter knows.
    pub fn mistyped<T>(&mut self, values: &[&Value], what: &str) -> Traced<T> {
        match values
            .iter()
            .find(|value| matches!(value, Value::Text(_) | Value::Outside(_) | Value::Row(_) | Value::Other))
        {
            Some(Value::Text(_)) => self.refuse("it uses a string as a number; write a number"),
            Some(_) => self.refuse("it calculates with a table or a buffer; use numbers, vec3 and quat"),
            None => self.raise(what),
        }
    }

    pub fn number(&mut self, value: Value) -> Traced<Var> {
        let checked = self.case(value, &mut |this, value| match value.as_number() {
            Some(_) => Ok(value),
            None => this.mistyped(&[&value], "something that should be a number is not"),
        })?;
        Ok(checked.parts()[0])
    }

    pub fn operate(&mut self, op: Operator, left: Value, right: Value) -> Traced<Value> {
        let (op, left, right) = match op {
            Operator::Arithmetic(op) => return self.arithmetic(op, left, right),
            Operator::Equal | Operator::NotEqual => {
                let equal = self
                    .both(left, right, &mut |this, left, right| this.equal(left, right).map(Value::Bool))?;
                let equal = self.truthy(&equal);
                return Ok(Value::Bool(if op == Operator::Equal { equal } else { self.b.not(equal) }));
            }
            Operator::Concat => return self.refuse("it builds a string"),
            Operator::Less => (Compare::Less, left, right),
            Operator::LessOrEqual => (Compare::LessOrEqual, left, right),
            Operator::Greater => (Compare::Less, right, left),
            Operator::GreaterOrEqual => (Compare::LessOrEqual, right, left),
            Operator::And | Operator::Or => unreachable!("these do not always have a right operand"),
        };
        self.both(left, right, &mut |this, left, right| match (left.as_number(), right.as_number(), &left) {
            (Some(_), Some(_), _) => Ok(Value::Bool(this.compare(op, &left, &right))),
            (_, _, Value::Text(_)) => this.refuse("it orders strings; only == and ~= compile for them"),
            _ => this.mistyped(&[&left, &right], "it compares things that are not numbers"),
        })
    }

    /// Compares two numbers. An f32 is compared with a uniform f64 exactly as the interpreter
    /// does it, so that `p.age >= 0.7` turns true on the same step in both.
    fn compare(&mut self, op: Compare, left: &Value, right: &Value) -> Var {
        let (a, b) = (left.parts()[0], right.parts()[0]);
        let is_f64 = |number: Var| self.b.is_uniform(number) && self.b.type_of(number) == Type::Real;
        let on_left = match (left, right) {
            (_, Value::Single(_)) if is_f64(a) && !self.b.is_uniform(b) => true,
            (Value::Single(_), _) if is_f64(b) && !self.b.is_uniform(a) => false,
            _ => return self.b.compare(op, a, b),
        };
        let exact = if on_left { a } else { b };
        let rounded = self.b.unary(
            if (op == Compare::Less) == on_left { Unary::SingleBelow } else { Unary::SingleAbove },
            exact,
        );
        let holds = if on_left { self.b.compare(op, rounded, b) } else { self.b.compare(op, a, rounded) };
        let possible = if op == Compare::Equal { self.b.compare(op, rounded, exact) } else { Var::ALWAYS };
        self.b.and(holds, possible)
    }

    fn equal(&mut self, left: Value, right: Value) -> Traced<Var> {
        Ok(match (&left, &right) {
            (Value::Other, Value::Nil) | (Value::Nil, Value::Other) => Var::NEVER,
            (Value::Other, _) | (_, Value::Other) => {
                return self.refuse("it compares something that the compiler cannot follow");
            }
            _ if left.type_name() != right.type_name() => Var::NEVER,
            (Value::Nil, _) | (Value::Particle, Value::Particle) => Var::ALWAYS,
            (Value::Text(a), Value::Text(b)) => Var::truth(a == b),
            (Value::Table(a), Value::Table(b)) => Var::truth(a == b),
            (Value::Table(_), _) | (_, Value::Table(_)) => Var::NEVER,
            (&Value::Bool(a), &Value::Bool(b)) => {
                let not_b = self.b.not(b);
                self.b.select(a, b, not_b)
            }
            (Value::Number(_) | Value::Single(_), _) => self.compare(Compare::Equal, &left, &right),
            (Value::Vector(_), _) | (Value::Rotation(_), Value::Rotation(_)) => {
                left.parts().iter().zip(right.parts()).fold(Var::ALWAYS, |all, (&a, &b)| {
                    let equal = self.b.compare(Compare::Equal, a, b);
                    self.b.and(all, equal)
                })
            }
            (&Value::Emitter { index: a, .. }, &Value::Emitter { index: b, .. }) => {
                self.b.compare(Compare::Equal, a, b)
            }
            (&Value::Outside(a), &Value::Outside(b)) if matches!(self.metamethod(a, "__eq")?, Value::Nil) => {
                Var::truth(self.look(Route::Same(a, b)).seen == Seen::Truth(true))
            }
            _ => {
                return self.refuse(
                    "it compares functions, tables or handles; compare numbers, booleans or strings instead",
                );
            }
        })
    }

    pub fn arithmetic(&mut self, op: Binary, left: Value, right: Value) -> Traced<Value> {
        self.both(left, right, &mut |this, left, right| {
            let scales = matches!(op, Binary::Multiply | Binary::Divide | Binary::FloorDivide);
            let spread = |this: &mut Self, number: Var| [this.b.single(number); 3];
            let (a, b) = match (&left, &right, left.as_number(), right.as_number()) {
                (_, _, Some(a), Some(b)) => return Ok(Value::Number(this.b.binary(op, a, b))),
                (Value::Vector(a), Value::Vector(b), ..)
                    if scales || matches!(op, Binary::Add | Binary::Subtract) =>
                {
                    (*a, *b)
                }
                (Value::Vector(a), _, _, Some(b)) if scales => (*a, spread(this, b)),
                (_, Value::Vector(b), Some(a), _) if scales => (spread(this, a), *b),
                (Value::Rotation(_), Value::Rotation(_) | Value::Vector(_), ..) if op == Binary::Multiply => {
                    let (function, ty) = match right {
                        Value::Vector(_) => (Function::Rotate, AttributeType::Vector),
                        _ => (Function::Compose, AttributeType::Rotation),
                    };
                    return Ok(Value::plain(
                        ty,
                        &this.b.call(function, &[left.parts(), right.parts()].concat()),
                    ));
                }
                _ => {
                    return this.mistyped(
                        &[&left, &right],
                        "it does arithmetic on nil, or on types that do not go together",
                    );
                }
            };
            Ok(this.vector(|this, axis| this.b.binary(op, a[axis], b[axis])))
        })
    }

    /// A vector of these components, rounded to f32 as Luau's are.
    pub fn vector(&mut self, mut component: impl FnMut(&mut Self, usize) -> Var) -> Value {
        Value::Vector(std::array::from_fn(|axis| {
            let component = component(self, axis);
            self.b.single(component)
        }))
    }

    pub fn negate(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| match value {
            Value::Number(number) => Ok(Value::Number(this.b.unary(Unary::Negate, number))),
            Value::Single(number) => Ok(Value::Single(this.b.unary(Unary::Negate, number))),
            Value::Vector(v) => Ok(this.vector(|this, axis| this.b.unary(Unary::Negate, v[axis]))),
            _ => this.mistyped(&[&value], "it negates something that is not a number or a vec3"),
        })
    }
}
