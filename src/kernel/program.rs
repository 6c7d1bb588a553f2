//! The IR: a list of pure operations, then what to store and report.
//!
//! There are no jumps: a mask chooses between the two sides of a branch. A value that is
//! the same for all particles is *uniform*, and is worked out once, in f64.

use std::sync::Arc;

use super::{Binary, Compare, Convert, Function, Integer, Type, Unary};
use crate::assets::Mesh;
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
    /// A point and its normal on a mesh, from three draws. Like `Call`, it has `Output`s.
    Sample(u32),
    Output(u8),
    /// An element of a list, from 0. An index outside the list gives 0.
    Element(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub op: Op,
    pub args: Vec<Var>,
    pub ty: Type,
    pub uniform: bool,
}

#[derive(Clone)]
pub(crate) enum Resource {
    List(Arc<[f64]>),
    Mesh(Arc<Mesh>),
    /// A list from a mesh: x, y or z of its vertices (0 to 2) or normals (3 to 5), or a corner of
    /// each triangle, from 1 (6 to 8).
    MeshPart(Arc<Mesh>, u8),
}

impl Resource {
    #[inline]
    pub fn element(&self, index: f64) -> f64 {
        match self {
            Resource::List(list) if index >= 0.0 => list.get(index as usize).copied().unwrap_or(0.0),
            Resource::MeshPart(mesh, part) if index >= 0.0 => {
                let (index, axis) = (index as usize, usize::from(part % 3));
                match part / 3 {
                    0 => mesh.vertices().get(index).map_or(0.0, |vertex| vertex[axis].into()),
                    1 => mesh.normals().get(index).map_or(0.0, |normal| normal[axis].into()),
                    _ => mesh.triangles().get(index).map_or(0.0, |corners| f64::from(corners[axis]) + 1.0),
                }
            }
            _ => 0.0,
        }
    }

    pub(super) fn sample(&self, draws: [f32; 3]) -> [f32; 6] {
        let Resource::Mesh(mesh) = self else { return [0.0; 6] };
        let (point, normal) = mesh.sample(draws);
        [point.x, point.y, point.z, normal.x, normal.y, normal.z]
    }
}

/// What a program reads besides its particles. It may change between runs.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub numbers: Vec<f64>,
    pub resources: Vec<Resource>,
}

/// Hands some words of each particle where `mask` is set back to the caller.
#[derive(Clone, Debug)]
pub(super) struct Report {
    pub mask: Var,
    pub tag: u32,
    pub values: Vec<Var>,
}

#[derive(Debug)]
pub(crate) struct Program {
    /// Unique in the process, for caches.
    pub id: u64,
    pub(super) nodes: Vec<Node>,
    pub(super) stores: Vec<(Column, Var)>,
    pub(super) reports: Vec<Report>,
    /// Where a mask is set the program does not apply: the whole batch is left untouched, and
    /// handed back with the tag.
    pub(super) refusals: Vec<(Var, u32)>,
}

impl Program {
    pub fn stores_to(&self, column: Column) -> bool {
        self.stores.iter().any(|store| store.0 == column)
    }

    /// A rough measure of its cost for each particle.
    pub fn size(&self) -> usize {
        1 + self.nodes.iter().filter(|node| !node.uniform).count()
    }
}

/// For each node, whether one of `roots` rests on it.
pub(super) fn needed(nodes: &[Node], roots: impl IntoIterator<Item = Var>) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    roots.into_iter().for_each(|root| needed[root.index()] = true);
    for (at, node) in nodes.iter().enumerate().rev() {
        if needed[at] {
            node.args.iter().for_each(|arg| needed[arg.index()] = true);
        }
    }
    needed
}

/// The value of a uniform operation other than a call.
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
        Op::Load(_) | Op::Call(_) | Op::Sample(_) | Op::Output(_) => {
            unreachable!("{op:?} has no single uniform value")
        }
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
