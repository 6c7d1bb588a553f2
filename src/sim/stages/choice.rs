//! The program that settles each newborn's kind.

use crate::effect::{EmitterSpec, Hook};
use crate::kernel::{Builder, Compare, Function, Inputs, Resource, Unary, Var};
use crate::math::random::Key;
use crate::particles::Column;
use crate::sim::formulas;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// `select` has filled `Column::CHOICE`.
    Selected,
    /// By a binary search of this many rounds.
    ByWeight { rounds: u32 },
}

impl Choice {
    pub fn of(spec: &EmitterSpec, shares: Option<&Resource>) -> Choice {
        shares.map_or(Choice::Selected, |_| Choice::ByWeight { rounds: rounds(spec) })
    }
}

/// A search tells apart each kind and, for when all weights are 0, none.
fn rounds(spec: &EmitterSpec) -> u32 {
    spec.kinds.len().ilog2() + 1
}

/// Where each kind's share of 0 to 1 ends, padded for the search; `None` if kinds are not drawn.
pub(crate) fn shares(spec: &EmitterSpec) -> Option<Resource> {
    if spec.kinds.len() == 1 || spec.entries.iter().any(|entry| entry.hook == Hook::Select) {
        return None;
    }
    let total: f64 = spec.kinds.iter().map(|kind| kind.weight).sum();
    let ends = spec.kinds.iter().scan(0.0, |sum, kind| {
        *sum += kind.weight;
        // Rounded up, an end compares with any f32 as it did before rounding.
        Some(if total > 0.0 { Unary::SingleAbove.exact(*sum / total) } else { 0.0 })
    });
    Some(Resource::List(ends.chain(std::iter::repeat(1.0)).take((1 << rounds(spec)) - 1).collect()))
}

pub(crate) fn key(spec: &EmitterSpec) -> Key {
    spec.key.with_name("select")
}

pub(crate) fn push_inputs(spec: &EmitterSpec, shares: Option<&Resource>, inputs: &mut Inputs) {
    inputs.numbers.extend(key(spec).halves().map(f64::from));
    inputs.resources.extend(shares.cloned());
}

/// Leaves the kind in `Column::CHOICE`. One that `emit` named comes first.
pub(crate) fn choose(b: &mut Builder, choice: Choice) {
    let chosen = match choice {
        Choice::Selected => b.load(Column::CHOICE),
        Choice::ByWeight { rounds } => draw_by_weight(b, rounds),
    };
    let given = b.load(Column::GIVEN_KIND);
    let is_given = b.nonzero(given);
    let kind = b.select(is_given, given, chosen);
    b.store(Column::CHOICE, kind, Var::ALWAYS);
}

/// The first kind, from 1, whose share ends above a draw.
fn draw_by_weight(b: &mut Builder, rounds: u32) -> Var {
    let stream = formulas::stream(b);
    let drawn = b.call(Function::Draw, &[stream])[1];
    let mut passed = b.constant(0.0);
    for stride in (0..rounds).rev().map(|round| f64::from(1 << round)) {
        let [to_last, to_next] = [stride - 1.0, stride].map(|offset| b.constant(offset));
        let (last, next) = (b.add(passed, to_last), b.add(passed, to_next));
        let end = b.element(0, last);
        let is_past = b.compare(Compare::LessOrEqual, end, drawn);
        passed = b.select(is_past, next, passed);
    }
    let one = b.constant(1.0);
    b.add(passed, one)
}
