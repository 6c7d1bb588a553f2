//! Operations on whole vector registers, in single-assignment form. They are ones that any processor has.
//! A register holds a word for each of its lanes, or an f64 for half of them.

use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::Integer;
use crate::math::tables::Table;

/// The result of a [`Node`], by its place in the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Precision {
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Half {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Float {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The first if it is less, or else the second.
    Min,
    /// The first if it is greater, or else the second.
    Max,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Less,
    LessOrEqual,
    Equal,
    /// Either is NaN.
    Unordered,
    SameBits,
}

/// A register's worth of one of the tape's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub place: u32,
    /// The words that it takes for each lane: 0 for a uniform, and 2 for a double value.
    pub stride: u8,
    pub half: Half,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// These eight bytes, over and over.
    Constant(u64),
    Load(Part),
    Store(Part),
    Copy,
    Float(Float, Precision),
    Compare(Test, Precision),
    /// Of a mask, the value where it is not set, and the value where it is.
    Select(Precision),
    /// A shift's counts are below 32.
    Integer(Integer),
    Shift(Integer, u8),
    ShiftDoubleLeft(u8),
    MinUnsigned,
    FromSigned,
    /// To a signed integer. Out of range, the result is unspecified.
    Truncate,
    Widen(Half),
    WidenSigned(Half),
    WidenMask(Half),
    /// Of the low half and the high.
    Narrow,
    NarrowMask,
    And,
    /// The second mask, where the first is not set.
    AndNot,
    Or,
    Not,
    /// A mask from words of all ones or all zeros, and back.
    ToMask,
    FromMask,
    /// The greatest index of one of the sources.
    LastIndex(u32),
    /// A word of a source, by an index that is no greater than that.
    Fetch(u32),
    /// An item of a table in the low 16 bits, by an index that wraps.
    LookUp(Table),
}

impl Op {
    pub fn gives_mask(self) -> bool {
        use Op::*;
        matches!(self, Compare(..) | WidenMask(_) | NarrowMask | And | AndNot | Or | Not | ToMask)
    }

    /// Its value is in memory from the start, and is read from there wherever it is wanted.
    pub fn is_in_memory(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Load(_))
    }

    pub fn is_gather(self) -> bool {
        matches!(self, Op::Fetch(_) | Op::LookUp(_))
    }

    /// But for the sign and payload of a NaN, which are no part of any result.
    pub fn commutes(self) -> bool {
        matches!(
            self,
            Op::Float(Float::Add | Float::Multiply, _)
                | Op::Compare(Test::Equal | Test::SameBits, _)
                | Op::Integer(Integer::Add | Integer::Multiply | Integer::And | Integer::Or | Integer::Xor)
                | Op::MinUnsigned
        )
    }
}

pub(super) struct Node {
    pub op: Op,
    args: [Value; 3],
    arity: u8,
    /// It differs among particles. The rest are worked out once for a batch.
    pub varies: bool,
    /// The innermost of [`Graph::guards`] that it lies in.
    pub guard: usize,
}

impl Node {
    pub fn args(&self) -> &[Value] {
        &self.args[..self.arity.into()]
    }
}

/// What lies in it counts only for the lanes in which `mask` is `taken_where`.
#[derive(Clone, Copy, Default)]
pub(super) struct Guard {
    pub mask: Value,
    pub taken_where: bool,
    /// Few vectors have such a lane.
    pub is_seldom: bool,
    pub outer: usize,
    is_closed: bool,
}

/// The first of the guards, which stands for none.
pub(super) const UNGUARDED: usize = 0;

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub guards: Vec<Guard>,
    guard: usize,
    known: FxHashMap<(Op, [Value; 3]), Value>,
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

/// The constant that has this word in every lane.
pub(super) fn repeated(word: u32) -> Op {
    Op::Constant(u64::from(word) << 32 | u64::from(word))
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Graph {
        Graph {
            nodes: Vec::with_capacity(nodes),
            guards: vec![Guard::default()],
            guard: UNGUARDED,
            known: FxHashMap::with_capacity_and_hasher(nodes, FxBuildHasher),
        }
    }

    pub fn open_guard(&mut self, mask: Value, taken_where: bool, is_seldom: bool) {
        if self[mask].op == Op::Not {
            return self.open_guard(self[mask].args[0], !taken_where, is_seldom);
        }
        self.guards.push(Guard { mask, taken_where, is_seldom, outer: self.guard, is_closed: false });
        self.guard = self.guards.len() - 1;
    }

    pub fn close_guard(&mut self) {
        self.guards[self.guard].is_closed = true;
        self.guard = self.guards[self.guard].outer;
    }

    pub fn add(&mut self, op: Op, given: &[Value]) -> Value {
        if let Some(simpler) = self.simplify(op, given) {
            return simpler;
        }
        let args = std::array::from_fn(|at| given.get(at).copied().unwrap_or_default());
        let new = Value(self.nodes.len() as u32);
        let known = self.known.entry((op, args)).or_insert(new);
        // What a closed guard holds may have been passed over.
        if *known != new && !self.guards[self.nodes[known.index()].guard].is_closed {
            return *known;
        }
        *known = new;
        let varies = match op {
            Op::Load(part) | Op::Store(part) => part.stride != 0,
            _ => given.iter().any(|&arg| self[arg].varies),
        };
        let guard = if varies && !matches!(op, Op::Load(_) | Op::Store(_)) { self.guard } else { UNGUARDED };
        self.nodes.push(Node { op, args, arity: given.len() as u8, varies, guard });
        new
    }

    fn bits(&self, value: Value) -> Option<u64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    fn word(&self, value: Value) -> Option<u32> {
        self.bits(value).map(|bits| bits as u32)
    }

    fn truth(&self, mask: Value) -> Option<bool> {
        (self[mask].op == Op::ToMask).then(|| Some(self.word(self[mask].args[0])? != 0))?
    }

    fn negated(&self, mask: Value) -> Option<Value> {
        (self[mask].op == Op::Not).then_some(self[mask].args[0])
    }

    /// A cheaper way to the same bits.
    fn simplify(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        const MULTIPLY: Op = Op::Float(Float::Multiply, Precision::Single);
        Some(match (op, args) {
            (MULTIPLY, &[x, one]) if self.word(one) == Some(1f32.to_bits()) => x,
            (Op::Float(Float::Divide, Precision::Single), &[x, divisor]) => {
                let divisor = f32::from_bits(self.word(divisor).filter(|word| word << 9 == 0)?);
                let factor = Some(1.0 / divisor).filter(|factor| factor.is_normal())?;
                let factor = self.add(repeated(factor.to_bits()), &[]);
                self.add(MULTIPLY, &[x, factor])
            }
            (Op::Integer(shift), &[x, count]) if shift.is_shift() => {
                self.add(Op::Shift(shift, self.word(count)? as u8), &[x])
            }
            (Op::Shift(_, 0), &[x]) => x,
            (Op::Shift(Integer::ShiftLeft, count), &[x]) if self[x].op == Op::Integer(Integer::And) => {
                let [whole, mask, _] = self[x].args;
                (!self.word(mask)? << count == 0).then(|| self.add(op, &[whole]))?
            }
            (Op::Integer(Integer::And), &[a, b]) => {
                self.add(Op::Constant(self.bits(a)? & self.bits(b)?), &[])
            }
            (Op::Select(_), &[mask, no, yes]) if let Some(holds) = self.truth(mask) => {
                [no, yes][holds as usize]
            }
            (Op::Select(_), &[mask, no, yes]) => self.add(op, &[self.negated(mask)?, yes, no]),
            (Op::And | Op::Or, &[known, other] | &[other, known]) if let Some(holds) = self.truth(known) => {
                if holds == (op == Op::Or) {
                    known
                } else {
                    other
                }
            }
            (Op::And, &[a, b] | &[b, a]) if let Some(a) = self.negated(a) => self.add(Op::AndNot, &[a, b]),
            (Op::LookUp(_), &[index]) if matches!(self[index].op, Op::Load(_)) => {
                let index = self.add(Op::Copy, &[index]);
                self.add(op, &[index])
            }
            (Op::Not, &[mask]) => self.negated(mask)?,
            (Op::WidenMask(half), &[mask]) if self[mask].op == Op::NarrowMask => {
                self[mask].args[half as usize]
            }
            _ => return None,
        })
    }
}
