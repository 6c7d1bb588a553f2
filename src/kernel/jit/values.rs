//! Values that write a graph as they are calculated with. Through them `math` gives machine code the very
//! operations that it gives the tape, f64 steps included.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use super::graph::{Float, Graph, Half, Op, Precision, Test, Value, repeated};
use crate::kernel::{Compare, Integer};
use crate::math::number::{Bits, Mask, Number, ROUNDER, SIGN, Wide, methods};
use crate::math::tables::Table;

// A literal in a formula has no way to be handed the graph.
scoped_tls::scoped_thread_local!(static GRAPH: RefCell<Graph>);

/// Has `work` add to the graph.
pub(super) fn trace(graph: Graph, work: impl FnOnce()) -> Graph {
    let graph = RefCell::new(graph);
    GRAPH.set(&graph, work);
    graph.into_inner()
}

pub(super) fn with_graph<R>(work: impl FnOnce(&mut Graph) -> R) -> R {
    GRAPH.with(|graph| work(&mut graph.borrow_mut()))
}

pub(super) fn write(op: Op, args: &[Value]) -> Value {
    with_graph(|graph| graph.add(op, args))
}

#[derive(Clone, Copy)]
pub(super) struct Real(pub Value);

#[derive(Clone, Copy)]
pub(super) struct Word(pub Value);

#[derive(Clone, Copy)]
pub(super) struct Flag(pub Value);

/// An f64 or a handle for each lane, in two registers.
#[derive(Clone, Copy)]
pub(super) struct Double(pub [Value; 2]);

pub(super) const HALVES: [Half; 2] = [Half::Low, Half::High];

impl From<u32> for Word {
    fn from(word: u32) -> Word {
        Word(write(repeated(word), &[]))
    }
}

impl From<f32> for Real {
    fn from(number: f32) -> Real {
        Word::from(number.to_bits()).to_number()
    }
}

impl From<bool> for Flag {
    fn from(holds: bool) -> Flag {
        Flag(write(Op::ToMask, &[Word::from(if holds { u32::MAX } else { 0 }).0]))
    }
}

impl From<Compare> for Test {
    fn from(op: Compare) -> Test {
        match op {
            Compare::Less => Test::Less,
            Compare::LessOrEqual => Test::LessOrEqual,
            Compare::Equal => Test::Equal,
        }
    }
}

impl Real {
    fn float<const N: usize>(op: Float, args: [Real; N]) -> Real {
        Real(write(Op::Float(op, Precision::Single), &args.map(|arg| arg.0)))
    }

    pub fn test(self, test: Test, other: impl Into<Real>) -> Flag {
        Flag(write(Op::Compare(test, Precision::Single), &[self.0, other.into().0]))
    }
}

impl Word {
    pub fn integer(self, op: Integer, other: impl Into<Word>) -> Word {
        let other = if op.is_shift() { other.into() & 31 } else { other.into() };
        Word(write(Op::Integer(op), &[self.0, other.0]))
    }

    pub fn compare(self, op: Compare, other: Word) -> Flag {
        match op {
            Compare::Less => !other.compare(Compare::LessOrEqual, self),
            Compare::LessOrEqual => self.smaller(other).compare(Compare::Equal, self),
            Compare::Equal => Real(self.0).test(Test::SameBits, Real(other.0)),
        }
    }

    fn smaller(self, other: Word) -> Word {
        Word(write(Op::MinUnsigned, &[self.0, other.0]))
    }

    /// The word of a source at this index, or its last.
    pub fn fetch(self, source: u32) -> Word {
        Word(write(Op::Fetch(source), &[self.smaller(Word(write(Op::LastIndex(source), &[]))).0]))
    }

    pub fn unsigned(self) -> Double {
        Double::from_signed(self ^ SIGN) + Double::constant(SIGN.into())
    }
}

impl Double {
    fn each<const N: usize>(op: Op, args: [Double; N]) -> Double {
        Double([0, 1].map(|half| write(op, &args.map(|arg| arg.0[half]))))
    }

    pub fn float<const N: usize>(op: Float, args: [Double; N]) -> Double {
        Double::each(Op::Float(op, Precision::Double), args)
    }

    fn bitwise(self, op: Integer, other: Double) -> Double {
        Double::each(Op::Integer(op), [self, other])
    }

    pub fn negated(self) -> Double {
        self.bitwise(Integer::Xor, Double::constant(-0.0))
    }

    pub fn abs(self) -> Double {
        self.bitwise(Integer::And, Double::constant(f64::from_bits(u64::MAX >> 1)))
    }

    pub fn round(self) -> Double {
        let sign = self.bitwise(Integer::And, Double::constant(-0.0));
        Double::float(Float::Trunc, [self + sign.bitwise(Integer::Or, Double::constant(0.5f64.next_down()))])
    }

    pub fn test(self, test: Test, other: Double) -> Flag {
        Flag(write(Op::NarrowMask, &Double::each(Op::Compare(test, Precision::Double), [self, other]).0))
    }

    pub fn select(mask: Flag, yes: Double, no: Double) -> Double {
        let mask = Double(HALVES.map(|half| write(Op::WidenMask(half), &[mask.0])));
        Double::each(Op::Select(Precision::Double), [mask, no, yes])
    }
}

macro_rules! operators {
    ($ty:ident, |$a:ident, $b:ident| $($operator:ident::$method:ident = $body:expr;)*) => {$(
        impl<Other: Into<$ty>> $operator<Other> for $ty {
            type Output = $ty;

            fn $method(self, other: Other) -> $ty {
                let ($a, $b): ($ty, $ty) = (self, other.into());
                $body
            }
        }
    )*};
}

operators! { Real, |a, b|
    Add::add = Real::float(Float::Add, [a, b]);
    Sub::sub = Real::float(Float::Subtract, [a, b]);
    Mul::mul = Real::float(Float::Multiply, [a, b]);
    Div::div = Real::float(Float::Divide, [a, b]);
}

operators! { Double, |a, b|
    Add::add = Double::float(Float::Add, [a, b]);
    Sub::sub = Double::float(Float::Subtract, [a, b]);
    Mul::mul = Double::float(Float::Multiply, [a, b]);
    Div::div = Double::float(Float::Divide, [a, b]);
}

operators! { Word, |a, b|
    BitAnd::bitand = a.integer(Integer::And, b);
    BitOr::bitor = a.integer(Integer::Or, b);
    BitXor::bitxor = a.integer(Integer::Xor, b);
    Shl::shl = a.integer(Integer::ShiftLeft, b);
    Shr::shr = a.integer(Integer::ShiftRight, b);
}

operators! { Flag, |a, b|
    BitAnd::bitand = Flag(write(Op::And, &[a.0, b.0]));
    BitOr::bitor = Flag(write(Op::Or, &[a.0, b.0]));
}

impl Rem for Double {
    type Output = Double;

    fn rem(self, _: Double) -> Double {
        unreachable!("`fmod` is left to the tape")
    }
}

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        (self.to_bits() ^ SIGN).to_number()
    }
}

impl Not for Flag {
    type Output = Flag;

    fn not(self) -> Flag {
        Flag(write(Op::Not, &[self.0]))
    }
}

impl Number for Real {
    type Mask = Flag;
    type Bits = Word;
    type Wide = Double;

    methods! {
        fn abs(self) -> Real = (self.to_bits() & !SIGN).to_number();
        fn floor(self) -> Real = Real::float(Float::Floor, [self]);
        fn ceil(self) -> Real = Real::float(Float::Ceil, [self]);
        fn trunc(self) -> Real = Real::float(Float::Trunc, [self]);
        fn round(self) -> Real = (self + Real::from(0.5f32.next_down()).copysign(self)).trunc();
        fn sqrt(self) -> Real = Real::float(Float::Sqrt, [self]);
        fn smaller(self, other: impl Into<Real>) -> Real = Real::float(Float::Min, [other.into(), self]);
        fn larger(self, other: impl Into<Real>) -> Real = Real::float(Float::Max, [other.into(), self]);
        fn below(self, other: impl Into<Real>) -> Flag = self.test(Test::Less, other);
        fn at_most(self, other: impl Into<Real>) -> Flag = self.test(Test::LessOrEqual, other);
        fn equals(self, other: impl Into<Real>) -> Flag = self.test(Test::Equal, other);
        fn is_nan(self) -> Flag = self.test(Test::Unordered, self);
        fn to_bits(self) -> Word = Word(self.0);
    }

    fn to_signed(self) -> Word {
        const END: f32 = SIGN as f32;
        let whole = Real(write(Op::Truncate, &[self.larger(-END).0]));
        let whole = self.at_least(END).select(Word::from(!SIGN).to_number(), whole);
        self.is_nan().select(0.0, whole).to_bits()
    }
}

impl Mask for Flag {
    type Number = Real;

    fn select(self, yes: impl Into<Real>, no: impl Into<Real>) -> Real {
        Real(write(Op::Select(Precision::Single), &[self.0, no.into().0, yes.into().0]))
    }

    fn seldom<const N: usize>(self, rare: impl FnOnce() -> [Real; N], usual: [Real; N]) -> [Real; N] {
        with_graph(|graph| graph.open_guard(self.0, true, true));
        let rare = rare();
        with_graph(Graph::close_guard);
        std::array::from_fn(|at| self.select(rare[at], usual[at]))
    }
}

impl Bits for Word {
    type Number = Real;

    methods! {
        fn wrapping_add(self, other: Word) -> Word = self.integer(Integer::Add, other);
        fn wrapping_sub(self, other: Word) -> Word = self.integer(Integer::Subtract, other);
        fn wrapping_mul(self, factor: u32) -> Word = self.integer(Integer::Multiply, factor);
        fn is_below(self, limit: u32) -> Flag = self.compare(Compare::Less, limit.into());
        fn to_number(self) -> Real = Real(self.0);
        fn signed(self) -> Real = Real(write(Op::FromSigned, &[self.0]));
    }

    fn look_up(self, table: Table) -> Word {
        Word(write(Op::LookUp(table), &[self.0])) & 0xffff
    }
}

impl Wide for Double {
    type Number = Real;

    methods! {
        fn constant(value: f64) -> Double = Double([write(Op::Constant(value.to_bits()), &[]); 2]);
        fn from_number(number: Real) -> Double = Double(HALVES.map(|half| write(Op::Widen(half), &[number.0])));
        fn from_signed(bits: Word) -> Double = Double(HALVES.map(|half| write(Op::WidenSigned(half), &[bits.0])));
        fn narrow(self) -> Real = Real(write(Op::Narrow, &self.0));
        fn floor(self) -> Double = Double::float(Float::Floor, [self]);
        fn nearest(self) -> Double = self + Double::constant(ROUNDER) - Double::constant(ROUNDER);
    }

    fn within(self, limit: f32) -> Double {
        let raised = Double::float(Float::Max, [Double::constant((-limit).into()), self]);
        Double::float(Float::Min, [Double::constant(limit.into()), raised])
    }

    fn scaled(self, power: Double) -> Real {
        (self * Double::each(Op::ShiftDoubleLeft(52), [power + Double::constant(ROUNDER + 1023.0)])).narrow()
    }
}
