//! Wide numbers as a pass has them: in f64, which the shader works out in integers. So arithmetic on ids, the counts of
//! `spawn` and the turns of loops are the CPU's to the bit. A wide number that is known to be an f32 stays one.

use super::lower::{Lowering, Unwritable, Word};
use super::prelude::is_in_prelude;
use super::wide::Halves;
use crate::kernel::program::Node;
use crate::kernel::{Binary, ClosedLoop, Compare, Convert, Op, Type, Unary, Var};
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
fn is_approximate(op: Op) -> bool {
    use {Binary::*, Unary::*};
    match op {
        Op::Unary(op) => {
            !matches!(op, Single | SingleAbove | SingleBelow | Negate | Abs | Floor | Ceil | Trunc | Round)
        }
        op => matches!(op, Op::Binary(Power | Atan2 | Remainder)),
    }
}

/// Refuses a program in which an id goes through an approximate function, and the result is then cut at whole numbers.
pub(super) fn check_ids(nodes: &[Node]) -> Result<(), Unwritable> {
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
                (Op::Binary(Binary::Remainder), Origin::Id) => return Err(Unwritable::InexactId),
                (op, Origin::Approximate) if is_abrupt(op) => return Err(Unwritable::InexactId),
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
    Ok(())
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
        if !(is_carried && is_counter(at)) && !std::mem::replace(&mut deciding[at], true) {
            let args = nodes[at].args.iter().map(|arg| arg.index());
            waiting.extend(args.filter(|&arg| is_late(&nodes[arg]) && nodes[arg].ty == Type::Real));
            waiting.extend(is_carried.then(|| next_of(at)).flatten());
        }
    }
    deciding
}

impl Lowering<'_> {
    /// A number with all its bits.
    fn exact(&mut self, var: Var) -> Var {
        let node = &self.nodes[var.index()];
        match node.op {
            _ if !matches!(node.ty, Type::Real | Type::Wide) => self.one(var),
            _ if !is_in_prelude(node) => self.results[var.index()][0],
            Op::Constant(bits) => {
                let value = f64::from_bits(bits);
                let is_single =
                    value == 0.0 || (f64::from(value as f32) == value && (value as f32).is_normal());
                self.b.typed_constant(value, if is_single { Type::Real } else { Type::Wide })
            }
            _ => {
                let low = self.word(Word::Low(var), Type::Wide);
                self.word(Word::High(var), Type::Bits);
                low
            }
        }
    }

    fn widened(&mut self, var: Var) -> Var {
        let number = self.exact(var);
        self.b.widen(number)
    }

    /// The nearest f32 to a number, and what that leaves out.
    pub(super) fn split(&mut self, number: Var) -> Halves {
        let b = &mut self.b;
        let (high, zero, endless) = (b.single(number), b.constant(0.0), b.constant(f64::INFINITY));
        if b.type_of(number) != Type::Wide {
            return [high, zero];
        }
        let (rest, size) = (b.subtract(number, high), b.unary(Unary::Abs, high));
        let (rest, is_finite) = (b.single(rest), b.compare(Compare::Less, size, endless));
        [high, b.select(is_finite, rest, zero)]
    }

    /// The sum of some f32s.
    pub(super) fn joined(&mut self, parts: &[Var]) -> Var {
        parts[1..].iter().fold(parts[0], |sum, &part| match self.b.as_constant(part) {
            Some(0.0) => sum,
            _ => {
                let sum = self.b.widen(sum);
                self.b.add(sum, part)
            }
        })
    }

    /// `None` for an operation that is approximate, or has no wide number.
    pub(super) fn exact_node(&mut self, node: &Node, is_deciding: bool) -> Option<Var> {
        let &first = node.args.first()?;
        if !(is_deciding || node.ty == Type::Wide || self.nodes[first.index()].ty == Type::Wide)
            || is_approximate(node.op)
        {
            return None;
        }
        let last = node.args[node.args.len() - 1];
        Some(match node.op {
            Op::Widen => self.exact(first),
            Op::Unary(Unary::SingleAbove | Unary::SingleBelow) => return None,
            Op::Unary(op) => {
                let x = self.exact(first);
                self.b.unary(op, x)
            }
            Op::Binary(op @ (Binary::Min | Binary::Max)) => {
                let [x, y] = [first, last].map(|arg| self.exact(arg));
                self.b.binary(op, x, y)
            }
            Op::Binary(op) => {
                let [x, y] = [first, last].map(|arg| self.widened(arg));
                self.b.trace_doubles([x, y], |[x, y]| [op.double(x, y)])[0]
            }
            Op::Compare(op) if first != last => {
                let [x, y] = [first, last].map(|arg| self.exact(arg));
                self.b.compare(op, x, y)
            }
            Op::Convert(op @ (Convert::Wrap | Convert::Signed | Convert::Unsigned)) => {
                let x = self.exact(first);
                self.b.convert(op, x)
            }
            Op::Join => {
                let [low, high] = [first, last].map(|arg| self.one(arg));
                self.b.join(low, high)
            }
            Op::Select => {
                let [mask, yes, no] = [first, node.args[1], last].map(|arg| self.exact(arg));
                self.b.select(mask, yes, no)
            }
            Op::Carried => {
                let start = self.widened(last);
                self.b.carried(start, Type::Wide, false)
            }
            Op::Next => {
                let [carried, next] = [first, last].map(|arg| self.exact(arg));
                self.b.carry(carried, next);
                Var::NEVER
            }
            Op::Exit => {
                let (closed, value) = (self.results[first.index()][0], self.exact(last));
                self.b.exit(ClosedLoop(closed), value)
            }
            _ => return None,
        })
    }
}
