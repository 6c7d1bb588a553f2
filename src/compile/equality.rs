//! `==` and `rawequal`.

use super::outside::{Route, Seen};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Compare, Type, Var};

impl Tracer<'_> {
    /// Something that is true where two values, which are not choices, are equal.
    pub fn equal(&mut self, left: &Value, right: &Value) -> Traced<Value> {
        if let Some(same) = self.same_particle(left, right) {
            return Ok(Value::Bool(same));
        } else if left.is_table() && right.is_table() {
            return self.shared_metamethod("__eq", left, right, &mut |this| {
                this.raw_equal(left, right).map(Value::Bool)
            });
        }
        self.raw_equal(left, right).map(Value::Bool)
    }

    /// Where two values, which are not choices, are the same.
    pub fn raw_equal(&mut self, left: &Value, right: &Value) -> Traced<Var> {
        Ok(match (left, right) {
            (Value::Other, Value::Nil) | (Value::Nil, Value::Other) => Var::NEVER,
            (Value::Other, _) | (_, Value::Other) => {
                return self.refuse("it compares something that the compiler cannot follow");
            }
            _ if left.type_name() != right.type_name() => Var::NEVER,
            (Value::Nil, _) | (Value::Particle, Value::Particle) | (Value::Fragment, Value::Fragment) => {
                Var::ALWAYS
            }
            (Value::Text(a), Value::Text(b)) => Var::truth(a == b),
            (Value::BuiltText, _) | (_, Value::BuiltText) => {
                return self.refuse("it builds a string and compares it; compare numbers instead");
            }
            (Value::Table(a), Value::Table(b))
                if a != b && self.frozen.contains(a) && self.frozen.contains(b) =>
            {
                return self
                    .refuse("it compares tables that a loop makes anew in each turn; compare their fields");
            }
            (Value::Table(a), Value::Table(b)) => Var::truth(a == b),
            (Value::Table(_), _) | (_, Value::Table(_)) => Var::NEVER,
            (&Value::Bool(a), &Value::Bool(b)) => {
                let not_b = self.b.not(b);
                self.b.select(a, b, not_b)
            }
            (Value::Number(_) | Value::Single(_), _) => self.compare(Compare::Equal, left, right),
            (Value::Vector(_), _) | (Value::Rotation(_), Value::Rotation(_)) => {
                left.parts().iter().zip(right.parts()).fold(Var::ALWAYS, |all, (&a, &b)| {
                    let equal = self.b.compare(Compare::Equal, a, b);
                    self.b.and(all, equal)
                })
            }
            (&Value::Emitter { input: a, .. }, &Value::Emitter { input: b, .. }) => {
                let [a, b] = [a, b].map(|input| self.b.input(input, Type::Real));
                self.b.compare(Compare::Equal, a, b)
            }
            (&Value::Outside(a), &Value::Outside(b)) | (&Value::Buffer(a), &Value::Buffer(b)) => {
                self.same_reads(a, b)
            }
            (Value::Closure(a), Value::Closure(b)) => match (a.ordinal, b.ordinal) {
                (None, None) => self.same_reads(a.home, b.home),
                (a, b) => Var::truth(a == b),
            },
            (Value::Closure(_), _) | (_, Value::Closure(_)) => Var::NEVER,
            (Value::Gathered { .. }, _) | (_, Value::Gathered { .. }) => {
                let (a, b) = (self.object(left)?.0, self.object(right)?.0);
                self.b.same(a, b)
            }
            _ => {
                return self.refuse(
                    "it compares built-in functions or handles; compare numbers, booleans or strings instead",
                );
            }
        })
    }

    fn same_reads(&mut self, a: usize, b: usize) -> Var {
        Var::truth(a == b || self.look(Route::Same(a, b)).seen == Seen::Truth(true))
    }
}
