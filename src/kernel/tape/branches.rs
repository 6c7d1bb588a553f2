//! Finds the steps whose results count only where some mask has a certain value, so that a batch in
//! which it never has can pass over them. Their registers then hold stale words that nothing chooses.

use super::format::{Action, Tape};
use super::layout::{Layout, Step};
use crate::kernel::{Binary, Op, Type, Unary};

/// Conditions nested deeper than this are not followed, which keeps the search linear.
const MAX_DEPTH: usize = 8;
/// A branch is worth its test from this many cheap instructions on.
const LEAST_COST: usize = 3;

/// A mask, and the value that it must have.
type Condition = (usize, bool);

impl Step {
    /// Where the step's argument at `side` matters, if not everywhere.
    fn condition_on(&self, side: usize, tape: &Tape) -> Option<Condition> {
        match (self.action, side) {
            (Action::Plain(Op::Select | Op::And, _), 1)
            | (Action::Report(_) | Action::Deposit(_) | Action::Bailout(_), 1..) => {
                Some((self.args[0], true))
            }
            (Action::Repeat(number), 1..) => {
                let frame = &tape.loops[number as usize];
                let goes_on = side <= frame.carried.len();
                (side <= frame.carried.len() + frame.exits.len()).then_some((self.args[0], goes_on))
            }
            (Action::Plain(Op::Select, _), 2) | (Action::Plain(Op::Or, _), 1) => Some((self.args[0], false)),
            _ => None,
        }
    }

    /// Roughly, in cheap instructions.
    fn cost(&self) -> usize {
        use Binary::{Divide, Max, Min};
        match self.action {
            Action::Plain(Op::Unary(Unary::Negate | Unary::Abs) | Op::Binary(Divide | Min | Max), _) => 1,
            Action::Plain(
                Op::Unary(_) | Op::Binary(_) | Op::Call(_) | Op::Query(..) | Op::Element(_) | Op::Fetch(_),
                _,
            ) => LEAST_COST,
            Action::Fused(_) | Action::FetchRecord(_) | Action::Plain(Op::Gather(_), _) => LEAST_COST,
            _ => 1,
        }
    }
}

/// For each step, the conditions that all uses of its results share, outermost first.
fn conditions(
    layout: &Layout<'_>,
    steps: &[Step],
    stored: impl Iterator<Item = usize>,
) -> Vec<Vec<Condition>> {
    fn narrow(shared: &mut Option<Vec<Condition>>, used_under: &[Condition]) {
        match shared {
            Some(shared) => shared.retain(|condition| used_under.contains(condition)),
            None => *shared = Some(used_under.to_vec()),
        }
    }
    let mut of_values = vec![None; layout.places.len()];
    stored.for_each(|value| narrow(&mut of_values[value], &[]));
    let mut of_steps = vec![Vec::new(); steps.len()];
    for (step, of_step) in steps.iter().zip(&mut of_steps).rev() {
        let mut shared = None;
        for used_under in step.results.iter().filter_map(|&result| of_values[result].as_deref()) {
            narrow(&mut shared, used_under);
        }
        *of_step = shared
            .filter(|_| !matches!(step.action, Action::Enter(_) | Action::Scalars(_)))
            .unwrap_or_default();
        for (side, &arg) in step.args.iter().enumerate() {
            let further = step
                .condition_on(side, &layout.tape)
                .filter(|further| of_step.len() < MAX_DEPTH && !of_step.contains(further));
            narrow(&mut of_values[arg], &[of_step, further.as_slice()].concat());
        }
    }
    of_steps
}

/// Puts an `Action::Branch` before each run of steps that share a condition and are worth skipping.
pub(super) fn add_branches(
    layout: &Layout<'_>,
    steps: Vec<Step>,
    stored: impl Iterator<Item = usize>,
) -> Vec<Step> {
    let mut known_from = vec![0; layout.places.len()];
    for (at, step) in steps.iter().enumerate() {
        step.results.iter().for_each(|&result| known_from[result] = at + 1);
    }
    let mut conditions = conditions(layout, &steps, stored);
    for (at, conditions) in conditions.iter_mut().enumerate() {
        // Gathers follow a handle in every lane, so none may be left stale.
        let makes_handle = steps[at].results.iter().any(|&result| layout.types[result] == Type::Handle);
        conditions.retain(|&(mask, _)| known_from[mask] <= at && !makes_handle);
    }
    nest(&mut steps.into_iter().zip(conditions).peekable(), &[])
}

/// Takes the leading steps that lie within `outer`, with branches for their further conditions.
fn nest(
    steps: &mut std::iter::Peekable<impl Iterator<Item = (Step, Vec<Condition>)>>,
    outer: &[Condition],
) -> Vec<Step> {
    let mut nested = Vec::new();
    while let Some((_, conditions)) = steps.peek().filter(|(_, conditions)| conditions.starts_with(outer)) {
        let Some(&(mask, taken_where)) = conditions.get(outer.len()) else {
            nested.extend(steps.next().map(|(step, _)| step));
            continue;
        };
        let inner = nest(steps, &[outer, &[(mask, taken_where)]].concat());
        if inner.iter().map(Step::cost).sum::<usize>() >= LEAST_COST {
            let action = Action::Branch { taken_where, length: inner.len() as u32 };
            nested.push(Step { action, args: vec![mask], results: Vec::new() });
        }
        nested.extend(inner);
    }
    nested
}
