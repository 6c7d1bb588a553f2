//! Recognises an operation together with those that make its arguments, where one loop does them
//! all faster. No result changes.

use crate::kernel::program::Node;
use crate::kernel::{Binary, Compare, Convert, Function, Integer, Op, Type, Var};
use crate::math::number::Number;
use crate::math::vector::{self, Vector};

/// Each takes its varying arguments first, and then its uniform ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) enum Fused {
    /// Noise at two coordinates, with the uniforms of each one's line.
    Perlin([Line; 2]),
    /// The formulas of `math::leg`, which nearly every pass has.
    Age,
    Progress,
    Due,
    /// `Function::NonzeroOr`, with a factor for the fallback.
    NonzeroOrScaled,
    /// A point plus a multiple of the part of `push - centre` at right angles to it, given a length.
    TangentStep,
}

#[inline(always)]
pub(in crate::kernel) fn nonzero_or_scaled<N: Number>([x, y, z, a, b, c, factor]: [N; 7]) -> Vector<N> {
    vector::nonzero_or([x, y, z], vector::scale([a, b, c], factor))
}

#[inline(always)]
pub(in crate::kernel) fn tangent_step<N: Number>(
    [x, y, z, a, b, c, factor, centre, length]: [N; 9],
) -> Vector<N> {
    let tangent = vector::reject(vector::sub([a, b, c], [centre; 3]), [x, y, z]);
    vector::with_length(vector::add([x, y, z], vector::scale(tangent, factor)), length)
}

/// Which parts of `x * scale + offset` there are. Both are uniform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) struct Line {
    pub scaled: bool,
    pub shifted: bool,
}

/// The fused operation that gives the results of `node`, and its arguments.
pub(super) fn peephole(nodes: &[Node], node: &Node) -> Option<(Fused, Vec<Var>)> {
    let graph = Graph(nodes);
    match (node.op, &node.args[..]) {
        (Op::Call(Function::Perlin), &[x, y]) => Some(graph.perlin([x, y])),
        (Op::Binary(Binary::Max), &[zero, term]) => graph.age(zero, term),
        (Op::Select, &[over, one, share]) => graph.progress(over, one, share),
        (Op::Or, &[over, lost]) => graph.due(over, lost),
        (Op::Call(Function::NonzeroOr), &[x, y, z, a, b, c]) => graph.nonzero_or_scaled([x, y, z], [a, b, c]),
        (Op::Call(Function::WithLength), &[x, y, z, length]) => graph.tangent_step([x, y, z], length),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Graph<'a>(&'a [Node]);

impl Graph<'_> {
    /// The arguments of `var`, if `op` makes it for each particle, and not in f64.
    fn args<const N: usize>(self, var: Var, op: Op) -> Option<[Var; N]> {
        let node = &self.0[var.index()];
        let fits = node.op == op && !node.uniform && node.ty != Type::Wide;
        node.args[..].try_into().ok().filter(|_| fits)
    }

    fn binary(self, var: Var, op: Binary) -> Option<[Var; 2]> {
        self.args(var, Op::Binary(op))
    }

    /// The arguments of the call to `function` of which these are the outputs.
    fn call<const N: usize>(self, outputs: &[Var], function: Function) -> Option<[Var; N]> {
        let [call] = self.args(outputs[0], Op::Output(0))?;
        let whole = (0..).zip(outputs).all(|(nth, &var)| self.args(var, Op::Output(nth)) == Some([call]));
        self.args(call, Op::Call(function)).filter(|_| whole)
    }

    /// The left arguments of three like operations, and the right one that they share.
    fn by_component(self, vector: [Var; 3], op: Binary) -> Option<([Var; 3], Var)> {
        let [Some([x, shared]), Some([y, second]), Some([z, third])] = vector.map(|var| self.binary(var, op))
        else {
            return None;
        };
        (shared == second && shared == third).then_some(([x, y, z], shared))
    }

    fn is(self, var: Var, constant: f64) -> bool {
        let node = &self.0[var.index()];
        node.op == Op::Constant(constant.to_bits()) && node.ty == Type::Real
    }

    fn is_uniform(self, var: Var) -> bool {
        self.0[var.index()].uniform
    }

    fn fused(self, fused: Fused, varying: &[Var], uniform: &[Var]) -> Option<(Fused, Vec<Var>)> {
        uniform.iter().all(|&var| self.is_uniform(var)).then(|| (fused, [varying, uniform].concat()))
    }

    /// The varying and the uniform argument, if `op` makes `var` from such a pair. Otherwise `var` alone.
    fn split_uniform(self, var: Var, op: Binary) -> (Var, Option<Var>) {
        match self.binary(var, op) {
            Some([a, b]) if self.is_uniform(b) => (a, Some(b)),
            Some([a, b]) if self.is_uniform(a) => (b, Some(a)),
            _ => (var, None),
        }
    }

    fn perlin(self, point: [Var; 2]) -> (Fused, Vec<Var>) {
        let mut args = point.to_vec();
        let lines = [0, 1].map(|axis| {
            let (scaled, offset) = self.split_uniform(point[axis], Binary::Add);
            let (x, scale) = self.split_uniform(scaled, Binary::Multiply);
            args[axis] = x;
            args.extend(scale.into_iter().chain(offset));
            Line { scaled: scale.is_some(), shifted: offset.is_some() }
        });
        (Fused::Perlin(lines), args)
    }

    fn age(self, zero: Var, term: Var) -> Option<(Fused, Vec<Var>)> {
        let [steps, dt, dt_rest, leg_age] = self.call(&[term], Function::NthTerm)?;
        let [step, leg_step] = self.args(steps, Op::Integer(Integer::Subtract))?;
        self.fused(Fused::Age, &[leg_step, leg_age], &[step, dt, dt_rest]).filter(|_| self.is(zero, 0.0))
    }

    /// Age, lifetime and slack.
    fn is_over(self, mask: Var) -> Option<[Var; 3]> {
        let [end, age] = self.args(mask, Op::Compare(Compare::LessOrEqual))?;
        self.binary(end, Binary::Subtract).map(|[lifetime, slack]| [age, lifetime, slack])
    }

    fn progress(self, over: Var, one: Var, share: Var) -> Option<(Fused, Vec<Var>)> {
        let [age, lifetime, slack] = self.is_over(over)?;
        let fits = self.is(one, 1.0) && self.binary(share, Binary::Divide)? == [age, lifetime];
        self.fused(Fused::Progress, &[age, lifetime], &[slack]).filter(|_| fits)
    }

    fn due(self, over: Var, lost: Var) -> Option<(Fused, Vec<Var>)> {
        let [sum] = self.args(lost, Op::Convert(Convert::IsNan))?;
        let [xy, z] = self.binary(sum, Binary::Add)?;
        let [x, y] = self.binary(xy, Binary::Add)?;
        let ([x, y, z], zero) = self.by_component([x, y, z], Binary::Multiply)?;
        let [age, lifetime, slack] = self.is_over(over)?;
        self.fused(Fused::Due, &[x, y, z, age, lifetime], &[slack]).filter(|_| self.is(zero, 0.0))
    }

    fn nonzero_or_scaled(self, vector: [Var; 3], fallback: [Var; 3]) -> Option<(Fused, Vec<Var>)> {
        let (fallback, factor) = self.by_component(fallback, Binary::Multiply)?;
        self.fused(Fused::NonzeroOrScaled, &[vector, fallback].concat(), &[factor])
    }

    fn tangent_step(self, moved: [Var; 3], length: Var) -> Option<(Fused, Vec<Var>)> {
        let [x, y, z] = moved.map(|var| self.binary(var, Binary::Add));
        let [point, step] = [0, 1].map(|side| Some([x?[side], y?[side], z?[side]]));
        let (tangent, factor) = self.by_component(step?, Binary::Multiply)?;
        let [a, b, c, x, y, z] = self.call(&tangent, Function::Reject)?;
        let ([a, b, c], centre) = self.by_component([a, b, c], Binary::Subtract)?;
        let fused = self.fused(Fused::TangentStep, &[x, y, z, a, b, c, factor], &[centre, length]);
        fused.filter(|_| point == Some([x, y, z]))
    }
}
