//! Chooses an instruction for each operation that differs among particles, and orders them.

use rustc_hash::FxHashMap;

use super::absorb::absorb;
use super::format::{Action, Formula};
use super::layout::{Layout, Location, Step};
use super::peephole::peephole;
use crate::kernel::program::{Node, needed};
use crate::kernel::{Binary, Convert, Op, Program, Type, Var};
use crate::particles::Column;

/// A node's arguments. A register has no type, so arithmetic reads straight through a cast of bits.
fn operands(nodes: &[Node], node: &Node) -> Vec<Var> {
    let is_arithmetic = matches!(node.op, Op::Binary(_) | Op::Integer(_));
    let source = |&arg: &Var| match &nodes[arg.index()] {
        Node { op: Op::Convert(Convert::ToBits | Convert::FromBits), args, uniform: false, .. }
            if is_arithmetic =>
        {
            args[0]
        }
        _ => arg,
    };
    node.args.iter().map(source).collect()
}

impl Layout<'_> {
    /// For each node, the step that works it out, if it needs one. Those of a loop's frame are plain
    /// until `frame_loops` gathers them.
    fn steps(&mut self, program: &Program) -> Vec<Option<Step>> {
        let nodes = self.nodes;
        let is_kept = |op: Op| op.is_effect() || matches!(op, Op::Enter | Op::Carried | Op::Next | Op::Exit);
        let mut uses: Vec<u32> = nodes.iter().map(|node| is_kept(node.op).into()).collect();
        program.stores.iter().for_each(|store| uses[store.1.index()] += 1);
        // Backwards, so that a node which only peepholes took in is left with no uses.
        let mut fused = FxHashMap::default();
        for (at, node) in nodes.iter().enumerate().rev() {
            if uses[at] > 0 && !node.uniform {
                fused.extend(peephole(nodes, node).map(|found| (at, found)));
                let args = fused.get(&at).map_or_else(|| operands(nodes, node), |(_, args)| args.clone());
                // What is made before a loop stays there, as if it had other uses.
                args.iter().for_each(|arg| {
                    uses[arg.index()] += 1 + u32::from(nodes[arg.index()].depth != node.depth)
                });
            }
        }
        let mut outputs = FxHashMap::default();
        for (at, node) in nodes.iter().enumerate() {
            if let Op::Output(output) = node.op {
                outputs.insert((node.args[0].index(), usize::from(output)), at);
            }
        }

        let mut steps: Vec<Option<Step>> = Vec::with_capacity(nodes.len());
        for (at, node) in nodes.iter().enumerate() {
            let placed = self.places[at].is_some() && !is_kept(node.op);
            if uses[at] == 0 || placed || matches!(node.op, Op::Output(_)) {
                steps.push(None);
                continue;
            }
            let (fused, args) = fused
                .remove(&at)
                .map_or_else(|| (None, operands(nodes, node)), |(fused, args)| (Some(fused), args));
            let args: Vec<usize> = args.iter().map(|arg| arg.index()).collect();
            let mut pick = |types: &mut dyn Iterator<Item = Type>| -> Vec<usize> {
                let output =
                    |(n, ty)| outputs.get(&(at, n)).copied().unwrap_or_else(|| self.new_value(ty, None));
                types.enumerate().map(output).collect()
            };
            let results = match node.op {
                Op::Call(function) => pick(&mut (0..function.outputs()).map(|n| function.output_type(n))),
                Op::Query(_, query) => pick(&mut (0..query.outputs()).map(|_| query.output_type())),
                Op::NextNeighbour(_) => pick(&mut [Type::Bits; 2].into_iter()),
                Op::Gather(gather) => pick(&mut gather.outputs()),
                Op::Report(_) | Op::Deposit(_) | Op::Bailout(_) => Vec::new(),
                _ => vec![at],
            };
            let action = match (node.op, nodes[node.args[node.args.len() - 1].index()].ty) {
                (Op::Binary(Binary::Add), Type::Real) => Action::Formula(Formula::Add),
                (Op::Binary(Binary::Subtract), Type::Real) => Action::Formula(Formula::Subtract),
                (Op::Binary(Binary::Multiply), Type::Real) => Action::Formula(Formula::Multiply),
                (Op::NextNeighbour(points), _) => Action::NextNeighbour(points),
                (Op::Report(tag), _) => Action::Report(tag),
                (Op::Deposit(label), _) => Action::Deposit(label),
                (Op::Bailout(tag), _) => Action::Bailout(tag),
                (op, ty) => Action::Plain(op, ty),
            };
            let mut step = Step { action: fused.map_or(action, Action::Fused), args, results };
            absorb(&mut step, &mut steps, &uses);
            steps.push(Some(step));
        }
        self.join_fetches(&mut steps);
        steps
    }

    /// Puts bailouts and loops, and what they rest on, before anything that may write to a column.
    /// Reports keep their order.
    pub fn order(&mut self, program: &Program, stores: &mut [(Column, usize)]) -> Vec<Step> {
        let mut steps = self.steps(program);
        let last_loop = self.nodes.iter().rposition(|node| matches!(node.op, Op::Repeat(_))).unwrap_or(0);
        let comes_early = self.nodes.iter().enumerate().filter(|(at, node)| match node.op {
            Op::Report(_) => *at < last_loop,
            op => node.depth > 0 || matches!(op, Op::Bailout(_) | Op::Exit),
        });
        let early = needed(self.nodes, comes_early.map(|(at, _)| Var(at as u32)));
        let mut ordered: Vec<Step> = steps
            .iter_mut()
            .zip(&early)
            .filter(|(_, early)| **early)
            .filter_map(|(step, _)| step.take())
            .collect();
        // One column stored to another is copied before it can be overwritten.
        for (_, value) in stores {
            if let Some(Location::Column(_)) = self.places[*value] {
                *value = self.copy(*value, &mut ordered);
            }
        }
        let (reports, rest): (Vec<Step>, Vec<Step>) =
            steps.into_iter().flatten().partition(|step| matches!(step.action, Action::Report(_)));
        ordered.extend(rest.into_iter().chain(reports));
        ordered
    }
}
