//! Recognises an operation together with those that make its arguments, where one loop does them
//! all faster. No result changes.

use crate::kernel::program::Node;
use crate::kernel::{Binary, Function, Op, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) enum Fused {
    /// Noise at two coordinates. They come first, and then the uniforms of each one's line.
    Perlin([Line; 2]),
}

/// Which parts of `x * scale + offset` there are. Both are uniform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) struct Line {
    pub scaled: bool,
    pub shifted: bool,
}

/// The fused operation that gives the results of `node`, and its arguments.
pub(super) fn peephole(nodes: &[Node], node: &Node) -> Option<(Fused, Vec<Var>)> {
    match node.op {
        Op::Call(Function::Perlin) => {
            let mut args = node.args.clone();
            let lines = [0, 1].map(|axis| {
                let (scaled, offset) = split_uniform(nodes, args[axis], Binary::Add);
                let (x, scale) = split_uniform(nodes, scaled, Binary::Multiply);
                args[axis] = x;
                args.extend(scale.into_iter().chain(offset));
                Line { scaled: scale.is_some(), shifted: offset.is_some() }
            });
            Some((Fused::Perlin(lines), args))
        }
        _ => None,
    }
}

/// The varying and the uniform argument, if `op` makes `var` from such a pair. Otherwise `var` alone.
fn split_uniform(nodes: &[Node], var: Var, op: Binary) -> (Var, Option<Var>) {
    let node = &nodes[var.index()];
    let fits = node.op == Op::Binary(op) && node.ty == Type::Real && !node.uniform;
    match node.args[..] {
        [a, b] if fits && nodes[b.index()].uniform => (a, Some(b)),
        [a, b] if fits && nodes[a.index()].uniform => (b, Some(a)),
        _ => (var, None),
    }
}
