//! The IR: a list of operations in single-assignment form, then what to store.
//!
//! There are no jumps: a mask chooses between the two sides of a branch, and a loop is the operations
//! from an `Enter` to its `Repeat`. A value that is the same for all particles is *uniform*, and is
//! worked out once, in f64.

use rustc_hash::FxHashMap;

use super::gather::Gather;
use super::{Binary, Compare, Convert, Function, Inputs, Integer, Query, Type, Unary};
use crate::particles::Column;

/// The result of a [`Node`], by its place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Var(pub(super) u32);

impl Var {
    /// Every builder starts with these two masks.
    pub const NEVER: Var = Var(0);
    pub const ALWAYS: Var = Var(1);

    pub fn truth(holds: bool) -> Var {
        Var(holds.into())
    }

    /// Whether a builder had made it by the time that it was of that size.
    pub fn is_among_first(self, size: usize) -> bool {
        self.index() < size
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits of an f64.
    Constant(u64),
    /// One of [`Inputs::numbers`].
    Input(u32),
    Load(Column),
    Unary(Unary),
    Binary(Binary),
    Integer(Integer),
    Convert(Convert),
    Compare(Compare),
    /// Of a mask, the value where it is set, and the value where it is not.
    Select,
    And,
    Or,
    Not,
    /// `Real` to `Wide`.
    Widen,
    /// Two halves of `Bits`, low first, to `Wide`.
    Join,
    /// Has no value of its own: `Output`s pick from its results.
    Call(Function),
    /// Of a mask and some words: asks a resource, for the particles where that is set. Like `Call`, it has `Output`s.
    Query(u32, Query),
    Output(u8),
    /// An element of a list, from 0. An index outside the list gives 0.
    Element(u32),
    /// One of a [`Words`](super::Resource::Words), by an index in `Bits`, as `Bits` or, unless uniform, as `Real`.
    /// An index past the end gives the last.
    Fetch(u32),
    /// Of a loop's mask, a cursor that it carries from 0, and a probe: a centre, a radius and the halves of an id.
    /// Its `Output`s are the next row that the probe finds in some [`Points`](super::Resource::Points), and the next cursor.
    /// A loop has at most one, apart from its inner loops.
    NextNeighbour(u32),
    /// The handle of a [`Root`](super::Resource::Root).
    Root(u32),
    /// Reads an object by a key. It has `Output`s, and never fails.
    Gather(Gather),
    /// Whether two handles are of one object.
    Same,

    /// Starts a loop for the particles where a mask is set. Its value is the mask of those still in it.
    Enter,
    /// Of an `Enter` and a value for the first turn. In later turns it is what `Next` gave it.
    Carried,
    /// Of a `Carried`, and its value in the next turn.
    Next,
    /// Of an `Enter` and a mask: ends the loop's body, which runs again where that is set.
    Repeat(Repeat),
    /// Of a `Repeat` and a value in its loop: that value in each particle's last turn. For particles
    /// that did not enter, it is unspecified.
    Exit,

    /// Of a mask and some words: hands those back, with the tag, for each particle where it is set.
    Report(u32),
    /// Of a mask, a place in `Bits` and some words: like `Report`, but cheap enough for every particle. The
    /// label is not a tag, and means the same in every program.
    Deposit(u32),
    /// Where all its masks are set, the program does not apply. Such a particle is left untouched and
    /// makes no reports or deposits, and is handed back with the tag.
    Bailout(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Repeat {
    /// Names the loop if it runs out of time, or if the back end has particles bail out of it.
    pub tag: u32,
    /// Roughly the nanoseconds that a turn takes for a particle that has bailed out, apart from inner loops.
    pub fallback_cost: u32,
}

impl Op {
    pub(super) fn is_search(self) -> bool {
        matches!(self, Op::NextNeighbour(_) | Op::Query(_, Query::Closest | Query::Cast | Query::Nearest))
    }

    /// Whether it matters even if nothing uses its value. A loop does, since it may never end.
    pub(super) fn is_effect(self) -> bool {
        matches!(self, Op::Repeat(_) | Op::Report(_) | Op::Deposit(_) | Op::Bailout(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub op: Op,
    pub args: Vec<Var>,
    pub ty: Type,
    pub uniform: bool,
    /// It rests on a loop, and so is not known before the particles run, even if uniform.
    pub late: bool,
    /// How many loops it lies in.
    pub depth: u16,
}

#[derive(Debug)]
pub(crate) struct Program {
    /// A digest of its content, for caches. It differs from one process to the next.
    pub id: u64,
    pub(super) nodes: Vec<Node>,
    pub(super) stores: Vec<(Column, Var)>,
    pub(super) searches: bool,
}

impl Program {
    pub fn stores_to(&self, column: Column) -> bool {
        self.stored().any(|stored| stored == column)
    }

    pub fn stored(&self) -> impl Iterator<Item = Column> {
        self.stores.iter().map(|store| store.0)
    }

    /// Whether it searches particles or a mesh, which costs far more than its size shows.
    pub fn searches(&self) -> bool {
        self.searches
    }

    /// A rough measure of the memory that it takes, compiled or not.
    pub fn operations(&self) -> usize {
        self.nodes.len()
    }

    /// A rough measure of its cost for each particle.
    pub fn size(&self) -> usize {
        const TYPICAL_TURNS: usize = 100;
        let varying = self.nodes.iter().filter(|node| !node.uniform);
        1 + varying.map(|node| TYPICAL_TURNS.pow(node.depth.min(2).into())).sum::<usize>()
    }
}

/// For each node, whether one of `roots` rests on it.
pub(super) fn needed(nodes: &[Node], roots: impl IntoIterator<Item = Var>) -> Vec<bool> {
    let nexts = nodes.iter().zip(0..).filter(|(node, _)| node.op == Op::Next);
    let nexts: FxHashMap<Var, Var> = nexts.map(|(node, at)| (node.args[0], Var(at))).collect();
    let (mut needed, mut waiting) = (vec![false; nodes.len()], Vec::from_iter(roots));
    while let Some(var) = waiting.pop() {
        if !std::mem::replace(&mut needed[var.index()], true) {
            waiting.extend(nodes[var.index()].args.iter().chain(nexts.get(&var)));
        }
    }
    needed
}

/// The value of a uniform operation that has one result, and is no part of a loop's frame.
#[inline(always)]
pub(super) fn evaluate(op: Op, args: &[f64], inputs: &Inputs) -> f64 {
    let truth = |holds: bool| f64::from(u8::from(holds));
    match op {
        Op::Constant(bits) => f64::from_bits(bits),
        Op::Input(index) => inputs.numbers[index as usize],
        Op::Unary(op) => op.exact(args[0]),
        Op::Binary(op) => op.exact(args[0], args[1]),
        Op::Integer(op) => op.apply(args[0] as u32, args[1] as u32).into(),
        Op::Convert(op) => op.exact(args[0]),
        Op::Compare(op) => truth(op.holds(args[0], args[1])),
        Op::Select => args[if args[0] != 0.0 { 1 } else { 2 }],
        Op::And => truth(args[0] != 0.0 && args[1] != 0.0),
        Op::Or => truth(args[0] != 0.0 || args[1] != 0.0),
        Op::Not => truth(args[0] == 0.0),
        Op::Widen => args[0],
        Op::Join => args[0] + args[1] * 4_294_967_296.0,
        Op::Element(list) => inputs.resources[list as usize].element(args[0]),
        Op::Fetch(at) => {
            let words = inputs.resources[at as usize].fetchable();
            words[(args[0] as usize).min(words.len() - 1)].into()
        }
        Op::Root(at) => f64::from_bits(
            inputs.resources[at as usize].root().map_or(0, |root| root.handle().0.get() as u64),
        ),
        Op::Same => truth(args[0].to_bits() == args[1].to_bits()),
        _ => unreachable!("{op:?} has no single uniform value"),
    }
}

/// The outputs of a uniform call.
pub(super) fn evaluate_call(
    function: Function,
    args: impl Iterator<Item = (Type, f64)>,
) -> [f64; Function::MAX_OUTPUTS] {
    let mut words = [0.0; Function::MAX_INPUTS];
    for (word, (ty, value)) in words.iter_mut().zip(args) {
        *word = f32::from_bits(ty.to_word(value));
    }
    let outputs = function.call(&words);
    std::array::from_fn(|at| function.output_type(at).read_word(outputs[at].to_bits()))
}
