//! Luau's `bit32`, and reading a `buffer`. Their numbers are whole ones past f32's reach.

use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Access, Binary, Builder, Compare, Convert, Encoding, Integer, Unary, Var};

const ENCODINGS: [(&str, Encoding); 8] = [
    ("readi8", Encoding::I8),
    ("readu8", Encoding::U8),
    ("readi16", Encoding::I16),
    ("readu16", Encoding::U16),
    ("readi32", Encoding::I32),
    ("readu32", Encoding::U32),
    ("readf32", Encoding::F32),
    ("readf64", Encoding::F64),
];

fn with_constant(b: &mut Builder, op: Integer, x: Var, constant: u32) -> Var {
    let constant = b.bits(constant);
    b.integer(op, x, constant)
}

fn is_below(b: &mut Builder, x: Var, bound: f64) -> Var {
    let bound = b.constant(bound);
    b.compare(Compare::Less, x, bound)
}

/// Shifts by a whole number, which moves the bits left if it is positive. `right` is how they move right.
fn shift(b: &mut Builder, x: Var, count: Var, right: Integer) -> Var {
    let size = b.unary(Unary::Abs, count);
    let (distance, rightward, near) =
        (b.convert(Convert::Wrap, size), is_below(b, count, 0.0), is_below(b, size, 32.0));
    let zero = b.bits(0);
    let sign = if right == Integer::ShiftRightSigned { with_constant(b, right, x, 31) } else { zero };
    let [left, right] = [(Integer::ShiftLeft, zero), (right, sign)].map(|(op, far)| {
        let shifted = b.integer(op, x, distance);
        b.select(near, shifted, far)
    });
    b.select(rightward, right, left)
}

fn rotate_left(b: &mut Builder, x: Var, count: Var) -> Var {
    let (count, zero) = (b.convert(Convert::Wrap, count), b.bits(0));
    let rest = b.integer(Integer::Subtract, zero, count);
    let (high, low) = (b.integer(Integer::ShiftLeft, x, count), b.integer(Integer::ShiftRight, x, rest));
    b.integer(Integer::Or, high, low)
}

fn trailing_zeros(b: &mut Builder, x: Var) -> Var {
    let (less, inverse) =
        (with_constant(b, Integer::Subtract, x, 1), with_constant(b, Integer::Xor, x, u32::MAX));
    let below_lowest = b.integer(Integer::And, less, inverse);
    let (width, others) = (b.bits(32), b.convert(Convert::LeadingZeros, below_lowest));
    b.integer(Integer::Subtract, width, others)
}

fn swap_bytes(b: &mut Builder, x: Var) -> Var {
    let [even, odd] = [(8.0, 0x00ff_00ff), (24.0, 0xff00_ff00)].map(|(count, kept)| {
        let count = b.constant(count);
        let turned = rotate_left(b, x, count);
        with_constant(b, Integer::And, turned, kept)
    });
    b.integer(Integer::Or, even, odd)
}

impl Tracer<'_> {
    fn bits_of(&mut self, value: &Value) -> Traced<Var> {
        let number = self.number(value.clone())?;
        Ok(self.b.convert(Convert::Wrap, number))
    }

    /// An argument that Luau casts to a C `int`.
    fn whole(&mut self, value: &Value) -> Traced<Var> {
        let number = self.number(value.clone())?;
        let size = self.b.unary(Unary::Abs, number);
        let fits = is_below(&mut self.b, size, i32::MAX.into());
        let overflows = self.b.not(fits);
        self.bail_out(overflows, "it gives bit32 or buffer a count that is too large, or NaN")?;
        Ok(self.b.unary(Unary::Trunc, number))
    }

    /// The place of a field of bits, and a mask of as many low bits.
    fn bit_field(&mut self, args: &[Value]) -> Traced<(Var, Var)> {
        let width =
            self.case(args.get(1).cloned().unwrap_or(Value::Nil), &mut |this, width| match width {
                Value::Nil => Ok(this.constant(1.0)),
                _ => Ok(width),
            })?;
        let (place, width) = (self.whole(&args[0])?, self.whole(&width)?);
        let b = &mut self.b;
        let (end, all) = (b.add(place, width), b.constant(32.0));
        let faults = [is_below(b, place, 0.0), is_below(b, width, 1.0), b.compare(Compare::Less, all, end)];
        let fault = faults.into_iter().fold(Var::NEVER, |any, fault| b.or(any, fault));
        self.raise_where(fault, "a field of bits lies outside the number")?;
        let b = &mut self.b;
        let (ones, spare) = (b.bits(u32::MAX), b.binary(Binary::Subtract, all, width));
        let spare = b.convert(Convert::Wrap, spare);
        Ok((b.convert(Convert::Wrap, place), b.integer(Integer::ShiftRight, ones, spare)))
    }

    /// `None` for a use that does not compile.
    pub fn bit_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Value>> {
        self.require_precision()?;
        let bits = match (name, args) {
            ("band" | "btest" | "bor" | "bxor", _) => {
                let (op, neutral) = match name {
                    "bor" => (Integer::Or, 0),
                    "bxor" => (Integer::Xor, 0),
                    _ => (Integer::And, u32::MAX),
                };
                let all = args.iter().map(|arg| self.bits_of(arg)).collect::<Traced<Vec<_>>>()?;
                let result = all
                    .into_iter()
                    .reduce(|a, b| self.b.integer(op, a, b))
                    .unwrap_or_else(|| self.b.bits(neutral));
                if name == "btest" {
                    let zero = self.b.bits(0);
                    return Ok(Some(Value::Bool(self.b.compare(Compare::Less, zero, result))));
                }
                result
            }
            ("bnot" | "countlz" | "countrz" | "byteswap", [x, ..]) => {
                let (x, b) = (self.bits_of(x)?, &mut self.b);
                match name {
                    "bnot" => with_constant(b, Integer::Xor, x, u32::MAX),
                    "countlz" => b.convert(Convert::LeadingZeros, x),
                    "countrz" => trailing_zeros(b, x),
                    _ => swap_bytes(b, x),
                }
            }
            ("lshift" | "rshift" | "arshift" | "lrotate" | "rrotate", [x, count, ..]) => {
                let (x, count, b) = (self.bits_of(x)?, self.whole(count)?, &mut self.b);
                let leftward = if name.starts_with('l') { count } else { b.unary(Unary::Negate, count) };
                match name {
                    "arshift" => shift(b, x, leftward, Integer::ShiftRightSigned),
                    "lshift" | "rshift" => shift(b, x, leftward, Integer::ShiftRight),
                    _ => rotate_left(b, x, leftward),
                }
            }
            ("extract", [x, _, ..]) => {
                let (x, (place, mask)) = (self.bits_of(x)?, self.bit_field(&args[1..])?);
                let lowered = self.b.integer(Integer::ShiftRight, x, place);
                self.b.integer(Integer::And, lowered, mask)
            }
            ("replace", [x, new, _, ..]) => {
                let (x, new, (place, mask)) =
                    (self.bits_of(x)?, self.bits_of(new)?, self.bit_field(&args[2..])?);
                let [new, mask] = [new, mask].map(|low| self.b.integer(Integer::ShiftLeft, low, place));
                let differing = self.b.integer(Integer::Xor, x, new);
                let flipped = self.b.integer(Integer::And, differing, mask);
                self.b.integer(Integer::Xor, x, flipped)
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::Number(self.b.convert(Convert::Unsigned, bits))))
    }

    /// `None` for a use that does not compile.
    pub fn buffer_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Value>> {
        let (buffer, read) = match (ENCODINGS.iter().find(|encoding| encoding.0 == name), args) {
            (Some(encoding), [buffer, offset, ..]) => (buffer, Some((encoding.1, offset))),
            (None, [buffer, ..]) if name == "len" => (buffer, None),
            _ if name.starts_with("write") || matches!(name, "fill" | "copy") => {
                return self.refuse(
                    "it writes to a buffer that all particles share; do it in a timeline or a handler",
                );
            }
            _ => return Ok(None),
        };
        self.require_precision()?;
        let result = self.case(buffer.clone(), &mut |this, buffer| match (buffer.type_name(), read) {
            (Some("buffer"), None) => this.gather_length(&buffer),
            (Some("buffer"), Some((encoding, offset))) => {
                let (object, offset) = (this.object(&buffer)?.0, this.number(offset.clone())?);
                let (inside, number) = this.try_number(Access::Decode(encoding), object, offset);
                let outside = this.b.not(inside);
                this.raise_where(outside, "it reads past the end of a buffer").map(|()| Value::Number(number))
            }
            (Some(_), _) => this.raise("something that should be a buffer is not"),
            (None, _) => this.refuse("it reads something that the compiler cannot follow"),
        });
        result.map(Some)
    }
}
