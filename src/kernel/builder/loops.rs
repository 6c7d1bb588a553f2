//! Writing loops. An operation lies in the innermost loop that it rests on, so whatever is the same
//! in every turn is worked out before the loop.

use super::Builder;
use crate::kernel::program::Node;
use crate::kernel::{Op, Repeat, Type, Var};

/// A loop whose body is complete.
#[derive(Clone, Copy)]
pub(crate) struct ClosedLoop(pub(in crate::kernel) Var);

impl Builder {
    /// The mask of the particles that are in the innermost open loop.
    pub(in crate::kernel) fn running(&self) -> Var {
        self.open_loops.last().copied().unwrap_or(Var::ALWAYS)
    }

    /// Adds an operation that is never shared, and stays in its place in the innermost open loop.
    pub(super) fn fixed(&mut self, op: Op, args: &[Var], ty: Type, uniform: bool) -> Var {
        let depth = self.open_loops.len() as u16;
        self.nodes.push(Node { op, args: args.to_vec(), ty, uniform, late: true, depth });
        Var(self.nodes.len() as u32 - 1)
    }

    /// Opens a loop for the particles where `mask` is set. Until it is closed, reports and bailouts
    /// apply only to those still in it.
    pub fn enter(&mut self, mask: Var) {
        let mask = self.and(self.running(), mask);
        self.open_loops.push(Var(self.nodes.len() as u32));
        self.fixed(Op::Enter, &[mask], Type::Mask, false);
    }

    /// A value that is `first`, from before the loop, until [`Self::carry`] gives it another.
    pub fn carried(&mut self, first: Var, ty: Type, uniform: bool) -> Var {
        let first = if ty == Type::Wide { self.widen(first) } else { first };
        assert!(self.type_of(first) == ty && (self.is_uniform(first) || !uniform));
        assert!(usize::from(self.nodes[first.index()].depth) < self.open_loops.len());
        self.fixed(Op::Carried, &[self.running(), first], ty, uniform)
    }

    pub fn carry(&mut self, carried: Var, next: Var) {
        let (ty, uniform) = (self.type_of(carried), self.is_uniform(carried));
        let next = if ty == Type::Wide { self.widen(next) } else { next };
        assert!(self.type_of(next) == ty && (self.is_uniform(next) || !uniform));
        self.fixed(Op::Next, &[carried, next], ty, uniform);
    }

    /// Closes the loop, which runs again for the particles where `again` is set. From here on, its
    /// values may be used only through [`Self::exit`].
    pub fn repeat(&mut self, again: Var, repeat: Repeat) -> ClosedLoop {
        let repeat = self.fixed(Op::Repeat(repeat), &[self.running(), again], Type::Mask, false);
        self.open_loops.pop();
        let (nodes, depth) = (&self.nodes, self.open_loops.len());
        self.masks.retain(|_, mask| usize::from(nodes[mask.index()].depth) <= depth);
        ClosedLoop(repeat)
    }

    /// What `value` was in each particle's last turn.
    pub fn exit(&mut self, ClosedLoop(repeat): ClosedLoop, value: Var) -> Var {
        let (node, closed) = (&self.nodes[value.index()], &self.nodes[repeat.index()]);
        if node.depth < closed.depth {
            return value;
        }
        let uniform = node.uniform && self.is_uniform(closed.args[1]);
        let (args, depth) = (vec![repeat, value], closed.depth - 1);
        self.share(Node { op: Op::Exit, args, ty: node.ty, uniform, late: true, depth })
    }
}

/// The places of `nodes` in an order in which each loop's body is all of a piece.
pub(super) fn nested_order(nodes: &[Node]) -> Vec<usize> {
    let mut bodies = vec![Vec::with_capacity(nodes.len())];
    for (at, node) in nodes.iter().enumerate() {
        if node.op == Op::Enter {
            bodies.push(Vec::new());
        }
        let depth = usize::from(node.depth);
        bodies[depth].push(at);
        if let Op::Repeat(_) = node.op {
            let body = bodies.swap_remove(depth);
            bodies[depth - 1].extend(body);
        }
    }
    bodies.swap_remove(0)
}
