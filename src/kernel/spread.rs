//! Runs one program for many owners at once, each with inputs of its own. What would be a uniform is still worked
//! out in f64, once for each owner, and a row then fetches its owner's. So every row gets the bits that it would
//! have had in a run for its owner alone.

use std::sync::Arc;

use super::program::{Node, evaluate, evaluate_call};
use super::{Builder, Convert, Function, Inputs, Op, Program, Resource, Type, Var};
use crate::particles::Column;

impl Program {
    /// Whether it only works on its own row and on what never changes, and always runs to its end.
    pub fn is_self_contained(&self) -> bool {
        use Op::{Bailout, Deposit, Enter, Gather, NextNeighbour, Report, Root};
        let reaches_out = |op| {
            matches!(op, NextNeighbour(_) | Root(_) | Gather(_) | Enter | Report(_) | Deposit(_) | Bailout(_))
        };
        !self.nodes.iter().any(|node| reaches_out(node.op))
    }

    /// The numbers of the inputs that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().filter_map(|node| if let Op::Input(index) = node.op { Some(index) } else { None })
    }
}

/// A uniform operation that some owner's value rests on.
struct Step {
    node: Node,
    /// Where its values start, or those of its outputs. Each has one for each owner if it `varies`, or else one.
    slot: usize,
    varies: bool,
    /// The steps that are its arguments.
    args: Vec<usize>,
}

pub(crate) struct Spread {
    steps: Vec<Step>,
    slots: usize,
    /// The steps that rows fetch, in the order of their resources.
    fetched: Vec<usize>,
}

impl Spread {
    /// With the program that takes its place, for a pool with `Column::OWNER`. That finds its tables after
    /// `resources` others. If the pool `has_gaps`, rows whose owner is 0 are left alone.
    ///
    /// It is `None` if a row needs all the bits of an f64 that differs among the owners.
    pub fn new(
        program: &Program,
        varying: &[u32],
        resources: usize,
        has_gaps: bool,
    ) -> Option<(Spread, Program)> {
        let nodes = &program.nodes;
        let mut varies = vec![false; nodes.len()];
        for (at, node) in nodes.iter().enumerate().filter(|(_, node)| node.uniform) {
            varies[at] = matches!(node.op, Op::Input(index) if varying.contains(&index))
                || node.args.iter().any(|arg| varies[arg.index()]);
        }
        let read_by_rows = nodes.iter().filter(|node| !node.uniform).flat_map(|node| &node.args);
        let stored = program.stores.iter().map(|store| &store.1);
        let mut fetched: Vec<Var> =
            read_by_rows.chain(stored).copied().filter(|var| varies[var.index()]).collect();
        fetched.sort_unstable();
        fetched.dedup();
        if fetched.iter().any(|var| nodes[var.index()].ty.is_double()) {
            return None;
        }

        let mut b = Builder::default();
        let owner = b.load(Column::OWNER);
        let number = b.convert(Convert::FromSigned, owner);
        let mask = if has_gaps { b.nonzero(number) } else { Var::ALWAYS };
        b.append_replacing(
            program,
            mask,
            |index| index,
            0,
            0,
            |b, var| {
                let word = b.fetch(resources + fetched.binary_search(&var).ok()?, owner);
                Some(match nodes[var.index()].ty {
                    Type::Bits => word,
                    Type::Mask => {
                        let flag = b.convert(Convert::FromSigned, word);
                        b.nonzero(flag)
                    }
                    _ => b.convert(Convert::FromBits, word),
                })
            },
        );
        Some((Spread::of(nodes, &varies, &fetched), b.finish()))
    }

    fn of(nodes: &[Node], varies: &[bool], fetched: &[Var]) -> Spread {
        let (mut steps, mut places, mut slots) = (Vec::<Step>::new(), vec![0; nodes.len()], 0);
        let needed = super::program::needed(nodes, fetched.iter().copied());
        for (at, node) in nodes.iter().enumerate().filter(|&(at, _)| needed[at]) {
            let args: Vec<usize> = node.args.iter().map(|arg| places[arg.index()]).collect();
            let (slot, taken) = match node.op {
                Op::Output(output) => (steps[args[0]].slot + usize::from(output), 0),
                Op::Call(_) => (slots, Function::MAX_OUTPUTS),
                _ => (slots, 1),
            };
            (places[at], slots) = (steps.len(), slots + taken);
            steps.push(Step { node: node.clone(), slot, varies: varies[at], args });
        }
        Spread { steps, slots, fetched: fetched.iter().map(|var| places[var.index()]).collect() }
    }

    /// Adds its tables to `inputs`, which has the inputs that do not vary. `read` fills in one that does, for each
    /// of the `owners`. `values` is memory to work in.
    pub fn add_tables(
        &self,
        inputs: &mut Inputs,
        owners: usize,
        values: &mut Vec<f64>,
        read: impl Fn(u32, &mut [f64]),
    ) {
        values.resize(values.len().max(self.slots * owners), 0.0);
        for Step { node, slot, varies, args } in &self.steps {
            let place = |arg: &usize, owner| {
                let step = &self.steps[*arg];
                step.slot * owners + if step.varies { owner } else { 0 }
            };
            let (first, count) = (slot * owners, if *varies { owners } else { 1 });
            match node.op {
                Op::Output(_) => {}
                Op::Input(index) if *varies => read(index, &mut values[first..first + owners]),
                Op::Call(function) => {
                    for owner in 0..count {
                        let typed =
                            args.iter().map(|arg| (self.steps[*arg].node.ty, values[place(arg, owner)]));
                        for (output, value) in evaluate_call(function, typed).into_iter().enumerate() {
                            values[first + output * owners + owner] = value;
                        }
                    }
                }
                op => {
                    for owner in 0..count {
                        let given: [f64; 3] = std::array::from_fn(|at| {
                            args.get(at).map_or(0.0, |arg| values[place(arg, owner)])
                        });
                        values[first + owner] = evaluate(op, &given, inputs);
                    }
                }
            }
        }
        for Step { node, slot, .. } in self.fetched.iter().map(|&at| &self.steps[at]) {
            let words: Vec<u32> =
                values[slot * owners..][..owners].iter().map(|&value| node.ty.to_word(value)).collect();
            inputs.resources.push(Resource::Words(Arc::new(words)));
        }
    }
}
