//! Values that write IR as they are calculated with, so that a formula from `math` becomes part of
//! a program. What they write needs only f32 and 32-bit integers.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::function::Expansion;
use super::{Binary, Builder, Compare, Convert, Function, Integer, Op, Type, Unary, Var};
use crate::math::number::{Bits, Mask, Number, methods};
use crate::math::pair::Pair;
use crate::math::single::Single;
use crate::math::tables::Table;

type Shared<'a> = &'a RefCell<&'a mut Builder>;

/// A number, an integer or a mask. Without `PAIRS`, a formula's wide steps are in f32 too, which takes
/// several times fewer operations and loses a few bits.
#[derive(Clone, Copy)]
pub(crate) enum Symbol<'a, const PAIRS: bool = true> {
    /// A literal, which has met no builder yet.
    Constant(f64, Type),
    Written(Shared<'a>, Var),
}

impl Builder {
    /// Writes out a formula. Each of its steps is rounded to f32, for uniforms too.
    pub fn trace<const I: usize, const O: usize>(
        &mut self,
        args: [Var; I],
        formula: impl for<'a> FnOnce([Symbol<'a>; I]) -> [Symbol<'a>; O],
    ) -> [Var; O] {
        let args = args.map(|arg| self.single(arg));
        let shared = RefCell::new(self);
        formula(args.map(|arg| Symbol::Written(&shared, arg)))
            .map(|result| result.var(&mut shared.borrow_mut()))
    }

    /// Writes a `Unary`, a `Binary` or a `Call` as primitive operations: those of [`Number`] and
    /// [`Bits`]. So a back end needs code of its own only for what it can do better.
    pub fn expand(&mut self, op: Op, args: &[Var]) -> Vec<Var> {
        self.expand_as::<true>(op, args)
    }

    pub(super) fn expand_as<const PAIRS: bool>(&mut self, op: Op, args: &[Var]) -> Vec<Var>
    where
        for<'a> Symbol<'a, PAIRS>: Number,
    {
        let args: Vec<Var> = args.iter().map(|&arg| self.single(arg)).collect();
        let shared = RefCell::new(self);
        let args: Vec<Symbol<'_, PAIRS>> =
            args.into_iter().map(|arg| Symbol::Written(&shared, arg)).collect();
        let results = match op {
            Op::Unary(op) => vec![op.single(args[0])],
            Op::Binary(op) => vec![op.single(args[0], args[1])],
            Op::Call(function) => {
                let mut results = Vec::new();
                function.define(Expansion { args: &args, results: &mut results });
                if function.output_type(0) == Type::Bits {
                    results[0] = results[0].as_bits();
                }
                results
            }
            _ => unreachable!("{op:?} is primitive"),
        };
        results.into_iter().map(|result| result.var(&mut shared.borrow_mut())).collect()
    }
}

impl<const PAIRS: bool> Symbol<'_, PAIRS> {
    fn var(self, b: &mut Builder) -> Var {
        match self {
            Symbol::Constant(value, ty) => b.typed_constant(value, ty),
            Symbol::Written(_, var) => var,
        }
    }

    fn ty(self) -> Type {
        match self {
            Symbol::Constant(_, ty) => ty,
            Symbol::Written(shared, var) => shared.borrow().type_of(var),
        }
    }

    fn write<const I: usize>(args: [Self; I], operation: impl FnOnce(&mut Builder, [Var; I]) -> Var) -> Self {
        let write = |b: &mut Builder| {
            let vars = args.map(|arg| arg.var(b));
            let result = operation(b, vars);
            b.single(result)
        };
        for arg in args {
            if let Symbol::Written(shared, _) = arg {
                return Symbol::Written(shared, write(&mut shared.borrow_mut()));
            }
        }
        let mut scratch = Builder::default();
        let folded = write(&mut scratch);
        Symbol::Constant(scratch.as_constant(folded).expect("constants fold"), scratch.type_of(folded))
    }

    /// The word at this index of a resource. The index rests on one of the formula's arguments.
    pub fn fetch(self, words: usize) -> Self {
        Symbol::write([self], |b, [index]| b.fetch(words, index))
    }

    fn unary(self, op: Unary) -> Self {
        Symbol::write([self], |b, [x]| b.unary(op, x))
    }

    fn convert(self, op: Convert) -> Self {
        Symbol::write([self], |b, [x]| b.convert(op, x))
    }

    fn binary(self, op: Binary, other: impl Into<Self>) -> Self {
        Symbol::write([self, other.into()], |b, [x, y]| {
            let result = b.binary(op, x, y);
            if PAIRS && result != x && result != y { b.fenced(result) } else { result }
        })
    }

    /// A function's integer inputs come as they are, since an f32 might not keep a NaN's bits.
    fn as_bits(self) -> Self {
        if self.ty() == Type::Bits { self } else { self.convert(Convert::ToBits) }
    }

    fn compare(self, op: Compare, other: impl Into<Self>) -> Self {
        Symbol::write([self, other.into()], |b, [x, y]| b.compare(op, x, y))
    }

    /// `And` and `Or` serve masks too.
    fn integer(self, op: Integer, other: impl Into<Self>) -> Self {
        Symbol::write([self, other.into()], |b, [x, y]| match (op, b.type_of(x)) {
            (Integer::And, Type::Mask) => b.and(x, y),
            (Integer::Or, Type::Mask) => b.or(x, y),
            _ => b.integer(op, x, y),
        })
    }
}

macro_rules! literals {
    ($($literal:ty => $ty:ident),*) => {$(
        impl<const PAIRS: bool> From<$literal> for Symbol<'_, PAIRS> {
            fn from(value: $literal) -> Self {
                Symbol::Constant(value.into(), Type::$ty)
            }
        }
    )*};
}

literals!(f32 => Real, u32 => Bits, bool => Mask);

macro_rules! operators {
    ($($operator:ident::$method:ident => $write:ident($op:expr);)*) => {$(
        impl<'a, const PAIRS: bool, Other: Into<Self>> $operator<Other> for Symbol<'a, PAIRS> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.$write($op, other)
            }
        }
    )*};
}

operators! {
    Add::add => binary(Binary::Add);
    Sub::sub => binary(Binary::Subtract);
    Mul::mul => binary(Binary::Multiply);
    Div::div => binary(Binary::Divide);
    BitAnd::bitand => integer(Integer::And);
    BitOr::bitor => integer(Integer::Or);
    BitXor::bitxor => integer(Integer::Xor);
    Shl::shl => integer(Integer::ShiftLeft);
    Shr::shr => integer(Integer::ShiftRight);
}

impl<const PAIRS: bool> Neg for Symbol<'_, PAIRS> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Negate)
    }
}

impl<const PAIRS: bool> Not for Symbol<'_, PAIRS> {
    type Output = Self;

    fn not(self) -> Self {
        Symbol::write([self], |b, [mask]| b.not(mask))
    }
}

macro_rules! numbers {
    ($pairs:literal, $wide:ident) => {
        impl Number for Symbol<'_, $pairs> {
            type Mask = Self;
            type Bits = Self;
            type Wide = $wide<Self>;

            methods! {
                fn abs(self) -> Self = self.unary(Unary::Abs);
                fn floor(self) -> Self = self.unary(Unary::Floor);
                fn ceil(self) -> Self = self.unary(Unary::Ceil);
                fn trunc(self) -> Self = self.unary(Unary::Trunc);
                fn round(self) -> Self = self.unary(Unary::Round);
                fn sqrt(self) -> Self = self.unary(Unary::Sqrt);
                fn smaller(self, other: impl Into<Self>) -> Self = self.binary(Binary::Min, other);
                fn larger(self, other: impl Into<Self>) -> Self = self.binary(Binary::Max, other);
                fn below(self, other: impl Into<Self>) -> Self = self.compare(Compare::Less, other);
                fn at_most(self, other: impl Into<Self>) -> Self = self.compare(Compare::LessOrEqual, other);
                fn equals(self, other: impl Into<Self>) -> Self = self.compare(Compare::Equal, other);
                fn is_nan(self) -> Self = self.convert(Convert::IsNan);
                fn to_signed(self) -> Self = self.convert(Convert::ToSigned);
                fn to_bits(self) -> Self = self.as_bits();
            }

            fn nth_term(n: Self, [high, low]: [Self; 2], first: Self) -> Self {
                Symbol::write([n, high, low, first], |b, args| b.call(Function::NthTerm, &args)[0])
            }
        }

        impl Mask for Symbol<'_, $pairs> {
            type Number = Self;

            fn select(self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
                Symbol::write([self, yes.into(), no.into()], |b, [mask, yes, no]| b.select(mask, yes, no))
            }
        }

        impl Bits for Symbol<'_, $pairs> {
            type Number = Self;

            methods! {
                fn wrapping_add(self, other: Self) -> Self = self.integer(Integer::Add, other);
                fn wrapping_sub(self, other: Self) -> Self = self.integer(Integer::Subtract, other);
                fn wrapping_mul(self, factor: u32) -> Self = self.integer(Integer::Multiply, factor);
                fn is_below(self, limit: u32) -> Self = self.compare(Compare::Less, limit);
                fn to_number(self) -> Self = self.convert(Convert::FromBits);
                fn signed(self) -> Self = self.convert(Convert::FromSigned);
            }

            fn look_up(self, table: Table) -> Self {
                self.convert(match table {
                    Table::Permutation => Convert::Permutation,
                    Table::Cells => Convert::CellGradients,
                })
            }
        }
    };
}

numbers!(true, Pair);
numbers!(false, Single);
