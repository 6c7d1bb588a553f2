//! The part of a program that is the same for all particles, which the CPU works out in f64.

use crate::kernel::inputs::heap;
use crate::kernel::program::{Node, evaluate, evaluate_call};
use crate::kernel::{Function, Gathered, Inputs, Op, Payload, Program, Var};

pub(super) fn is_in_prelude(node: &Node) -> bool {
    node.uniform && !node.late
}

/// Each node's results, by its place in the program. All but calls and gathers have one.
pub(super) type Values = Vec<[f64; Function::MAX_OUTPUTS]>;

pub(super) struct Prelude {
    nodes: Vec<(Var, Node)>,
    /// Those of `nodes` that rest on the timed inputs. There are none if any would read a resource, which
    /// is at hand only while a binding is made.
    timed: Vec<usize>,
    pub length: usize,
}

impl Prelude {
    pub fn new(program: &Program, timed_inputs: &[usize]) -> Prelude {
        let all = (0..).map(Var).zip(&program.nodes);
        let nodes: Vec<_> =
            all.filter(|(_, node)| is_in_prelude(node)).map(|(at, node)| (at, node.clone())).collect();
        let (mut is_timed, mut timed) = (vec![false; program.nodes.len()], Vec::new());
        for (at, (var, node)) in nodes.iter().enumerate() {
            is_timed[var.index()] = matches!(node.op, Op::Input(input) if timed_inputs.contains(&(input as usize)))
                || node.args.iter().any(|arg| is_timed[arg.index()]);
            timed.extend(is_timed[var.index()].then_some(at));
        }
        if timed.iter().any(|&at| matches!(nodes[at].1.op, Op::Gather(_) | Op::Fetch(_) | Op::Element(_))) {
            timed.clear();
        }
        Prelude { nodes, timed, length: program.nodes.len() }
    }

    pub fn run(&self, inputs: &Inputs) -> Values {
        let mut values = vec![[0.0; Function::MAX_OUTPUTS]; self.length];
        (0..self.nodes.len()).for_each(|at| self.step(at, &mut values, inputs));
        values
    }

    /// Brings `values` up to date with timed inputs that have changed.
    pub fn rerun(&self, values: &mut Values, inputs: &Inputs) {
        self.timed.iter().for_each(|&at| self.step(at, values, inputs));
    }

    pub fn gathers(&self) -> impl Iterator<Item = Var> {
        self.nodes.iter().filter(|(_, node)| matches!(node.op, Op::Gather(_))).map(|&(var, _)| var)
    }

    fn node(&self, var: Var) -> &Node {
        &self.nodes[self.nodes.partition_point(|(other, _)| *other < var)].1
    }

    fn step(&self, at: usize, values: &mut Values, inputs: &Inputs) {
        let (var, node) = &self.nodes[at];
        let arg = |at: usize| node.args.get(at).map_or(0.0, |arg| values[arg.index()][0]);
        let mut results = [0.0; Function::MAX_OUTPUTS];
        match node.op {
            Op::Call(function) => {
                let args = node.args.iter().map(|&arg| (self.node(arg).ty, values[arg.index()][0]));
                results = evaluate_call(function, args);
            }
            Op::Gather(gather) => {
                let mut found = Gathered::default();
                if let Some(heap) = heap(&inputs.resources) {
                    // SAFETY: the builder makes a handle only as none, from a root, whose maker vouches for
                    // it, or by a gather from one of those.
                    unsafe { heap.gather(gather, &[arg(0).to_bits()], &[arg(1).to_bits()], &mut found) };
                }
                results[0] = found.kinds[0].into();
                match gather.payload {
                    Payload::Number(_) | Payload::Handle => results[1] = f64::from_bits(found.words[0]),
                    _ => results[1..].copy_from_slice(&found.components.map(|lanes| lanes[0].into())),
                }
            }
            Op::Output(output) => results[0] = values[node.args[0].index()][usize::from(output)],
            op => results[0] = evaluate(op, &[arg(0), arg(1), arg(2)], inputs),
        }
        values[var.index()] = results;
    }
}
