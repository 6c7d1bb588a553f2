//! Wide numbers as a pass has them: in f64, which the shader works out in integers. So arithmetic on ids, the counts of
//! `spawn` and the turns of loops are the CPU's to the bit. A wide number that is known to be an f32 stays one.

use super::lower::{Lowering, Word};
use super::precision::is_approximate;
use super::prelude::is_in_prelude;
use super::wide::Halves;
use crate::kernel::program::Node;
use crate::kernel::{Binary, ClosedLoop, Compare, Convert, Op, Type, Unary, Var};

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
