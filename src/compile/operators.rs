//! Arithmetic and ordering, with Lua's meaning.

use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Compare, Function, Type, Unary, Var};
use crate::particles::AttributeType;
use crate::syntax::Operator;

/// Powers up to this, in steps of a half, are products and square roots.
const SMALL_POWER: f64 = 8.0;

fn event(op: Binary) -> &'static str {
    match op {
        Binary::Add => "__add",
        Binary::Subtract => "__sub",
        Binary::Multiply => "__mul",
        Binary::Divide => "__div",
        Binary::FloorDivide => "__idiv",
        Binary::Modulo => "__mod",
        _ => "__pow",
    }
}

impl Tracer<'_> {
    /// Ends a path on which values are of the wrong types. Lua raises an error, unless a string
    /// can be read as a number, which only the interpreter knows.
    pub fn mistyped<T>(&mut self, values: &[&Value], what: &str) -> Traced<T> {
        if values.iter().any(|value| value.is_text()) {
            self.refuse("it uses a string as a number; write a number")
        } else if values.iter().any(|value| matches!(value, Value::Other)) {
            self.refuse("it calculates with something that the compiler cannot follow")
        } else {
            self.raise(what)
        }
    }

    /// A value that must be a number.
    pub fn numeric(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| match value.as_number() {
            Some(_) => Ok(value),
            None => this.mistyped(&[&value], "something that should be a number is not"),
        })
    }

    /// The same, to calculate with.
    pub fn number(&mut self, value: Value) -> Traced<Var> {
        let number = self.numeric(value)?.parts()[0];
        Ok(self.plain_number(number).parts()[0])
    }

    pub fn operate(&mut self, op: Operator, left: Value, right: Value) -> Traced<Value> {
        let (op, left, right) = match op {
            Operator::Arithmetic(op) => return self.arithmetic(op, left, right),
            Operator::Equal | Operator::NotEqual => {
                let equal = self.both(left, right, &mut |this, left, right| this.equal(&left, &right))?;
                let equal = self.truthy(&equal);
                return Ok(Value::Bool(if op == Operator::Equal { equal } else { self.b.not(equal) }));
            }
            Operator::Concat => return self.both(left, right, &mut Self::concatenate),
            Operator::Less => (Compare::Less, left, right),
            Operator::LessOrEqual => (Compare::LessOrEqual, left, right),
            Operator::Greater => (Compare::Less, right, left),
            Operator::GreaterOrEqual => (Compare::LessOrEqual, right, left),
            Operator::And | Operator::Or => unreachable!("these do not always have a right operand"),
        };
        self.both(left, right, &mut |this, left, right| match (left.type_name(), right.type_name()) {
            (Some("number"), Some("number")) => Ok(Value::Bool(this.compare(op, &left, &right))),
            (Some("table"), Some("table")) => this.order_tables(op, &left, &right),
            (Some("string"), Some("string")) => {
                this.refuse("it orders strings; only == and ~= compile for them")
            }
            (Some(_), Some(_)) => this.raise("it compares things that are not numbers"),
            _ => this.refuse("it compares something that the compiler cannot follow"),
        })
    }

    /// Compares two numbers. An f32 is compared with a uniform f64 exactly as the interpreter
    /// does it, so that `p.age >= 0.7` turns true on the same step in both.
    pub fn compare(&mut self, op: Compare, left: &Value, right: &Value) -> Var {
        let (a, b) = (self.exact(left), self.exact(right));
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

    pub fn arithmetic(&mut self, op: Binary, left: Value, right: Value) -> Traced<Value> {
        self.both(left, right, &mut |this, left, right| {
            let scales = matches!(op, Binary::Multiply | Binary::Divide | Binary::FloorDivide);
            let spread = |this: &mut Self, number: Var| [this.b.single(number); 3];
            let (a, b) = match (&left, &right, left.as_number(), right.as_number()) {
                (_, _, Some(_), Some(_)) => return Ok(Value::Number(this.calculate(op, &left, &right))),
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
                // A rotation's own product comes first, and takes no table.
                (Value::Rotation(_), ..) if op == Binary::Multiply => {
                    return this.raise("it multiplies a quat by the wrong type");
                }
                _ => {
                    return this.overloaded(event(op), &left, &right, &mut |this| {
                        this.mistyped(
                            &[&left, &right],
                            "it does arithmetic on nil, or on types that do not go together",
                        )
                    });
                }
            };
            Ok(this.vector(|this, axis| this.b.binary(op, a[axis], b[axis])))
        })
    }

    /// Arithmetic on two numbers.
    pub fn calculate(&mut self, op: Binary, left: &Value, right: &Value) -> Var {
        let [a, b] = [left, right].map(|number| match op {
            Binary::Modulo | Binary::FloorDivide | Binary::Remainder => self.exact(number),
            _ => number.parts()[0],
        });
        let [a, b] = [a, b].map(|number| self.plain_number(number).parts()[0]);
        match (op, self.b.as_constant(b)) {
            (Binary::Power, Some(power))
                if !self.b.is_uniform(a)
                    && (power * 2.0).fract() == 0.0
                    && (0.5..=SMALL_POWER).contains(&power.abs()) =>
            {
                self.small_power(a, power)
            }
            (Binary::Power | Binary::Atan2, _) => {
                let [a, b] = [a, b].map(|number| self.inexact(number));
                self.b.binary(op, a, b)
            }
            _ => {
                let (size, result) = (self.b.size(), self.b.binary(op, a, b));
                self.keep_exact(op, [left, right], result, size);
                result
            }
        }
    }

    /// The argument of a function that is much slower in f64, and could not keep an id exact anyway.
    pub fn inexact(&mut self, number: Var) -> Var {
        if self.precise || self.b.is_uniform(number) { number } else { self.b.single(number) }
    }

    fn small_power(&mut self, mut base: Var, power: f64) -> Var {
        let b = &mut self.b;
        let one = b.constant(1.0);
        let mut product = one;
        if power.fract() != 0.0 {
            // Minus zero and minus infinity have such powers, though no other negative number has.
            let (is_infinite, size, zero) =
                (b.equals(base, f64::NEG_INFINITY), b.unary(Unary::Abs, base), b.constant(0.0));
            let signed = b.add(base, zero);
            base = b.select(is_infinite, size, signed);
            product = b.unary(Unary::Sqrt, base);
        }
        let mut times = power.abs() as u32;
        while times > 0 {
            if times % 2 == 1 {
                product = b.multiply(product, base);
            }
            (base, times) = (b.multiply(base, base), times / 2);
        }
        if power < 0.0 { b.binary(Binary::Divide, one, product) } else { product }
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
            _ => this.overloaded("__unm", &value, &value, &mut |this| {
                this.mistyped(&[&value], "it negates something that is not a number or a vec3")
            }),
        })
    }
}
