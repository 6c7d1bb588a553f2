//! Finds where a program's last bits matter.

use crate::kernel::program::Node;
use crate::kernel::{Binary, Convert, Op, Type, Unary, Var};
use crate::particles::Column;

/// Whether the least change in an argument can make a great one in the result.
fn is_abrupt(op: Op) -> bool {
    use {Binary::*, Unary::*};
    matches!(
        op,
        Op::Unary(Floor | Ceil | Trunc | Round)
            | Op::Binary(FloorDivide | Modulo | Remainder)
            | Op::Convert(Convert::Wrap)
    )
}

/// Whether it is worked out with fewer bits than the CPU has.
pub(super) fn is_approximate(op: Op) -> bool {
    use {Binary::*, Unary::*};
    match op {
        Op::Unary(op) => {
            !matches!(op, Single | SingleAbove | SingleBelow | Negate | Abs | Floor | Ceil | Trunc | Round)
        }
        op => matches!(op, Op::Binary(Power | Atan2 | Remainder)),
    }
}

/// Not if an id goes through an approximate function, and the result is then cut at whole numbers.
pub(super) fn keeps_ids_exact(nodes: &[Node]) -> bool {
    #[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
    enum Origin {
        Other,
        Id,
        Approximate,
    }
    let (mut origins, mut has_changed) = (vec![Origin::Other; nodes.len()], true);
    while std::mem::take(&mut has_changed) {
        for (at, node) in nodes.iter().enumerate() {
            let given = node.args.iter().map(|arg| origins[arg.index()]).max().unwrap_or(Origin::Other);
            let own = match (node.op, given) {
                (Op::Binary(Binary::Remainder), Origin::Id) => return false,
                (op, Origin::Approximate) if is_abrupt(op) => return false,
                (Op::Join | Op::Load(Column::INDEX), _) => Origin::Id,
                _ if !matches!(node.ty, Type::Wide | Type::Bits) => Origin::Other,
                (op, Origin::Id) if is_approximate(op) => Origin::Approximate,
                _ => given,
            };
            let at = if node.op == Op::Next { node.args[0].index() } else { at };
            has_changed |= own > origins[at];
            origins[at] = origins[at].max(own);
        }
    }
    true
}

/// For each node, whether it is a loop's uniform whose last bits can decide something. The CPU has those in f64 too.
pub(super) fn deciding_uniforms(nodes: &[Node]) -> Vec<bool> {
    let is_late = |node: &Node| node.uniform && node.late;
    let is_small_whole = |var: Var| matches!(nodes[var.index()].op, Op::Constant(bits) if f64::from_bits(bits).fract() == 0.0 && f64::from_bits(bits).abs() <= 1024.0);
    let next_of =
        |carried: usize| nodes.iter().position(|node| node.op == Op::Next && node.args[0].index() == carried);
    let is_counter = |at: usize| {
        let step = next_of(at).map(|next| &nodes[nodes[next].args[1].index()]);
        let counts = |step: &Node| {
            step.op == Op::Binary(Binary::Add) && step.args[0].index() == at && is_small_whole(step.args[1])
        };
        is_small_whole(nodes[at].args[1]) && step.is_some_and(counts)
    };
    let decides = |node: &Node| is_abrupt(node.op) || matches!(node.op, Op::Compare(_));
    let is_seed =
        |node: &Node| is_late(node) && decides(node) && nodes[node.args[0].index()].ty == Type::Real;
    let mut waiting = Vec::from_iter((0..nodes.len()).filter(|&at| is_seed(&nodes[at])));
    let mut deciding = vec![false; nodes.len()];
    while let Some(at) = waiting.pop() {
        let is_carried = nodes[at].op == Op::Carried;
        let is_exact_anyway = is_carried && is_counter(at);
        if !is_exact_anyway && !std::mem::replace(&mut deciding[at], true) {
            let args = nodes[at].args.iter().map(|arg| arg.index());
            waiting.extend(args.filter(|&arg| is_late(&nodes[arg]) && nodes[arg].ty == Type::Real));
            waiting.extend(is_carried.then(|| next_of(at)).flatten());
        }
    }
    deciding
}
