//! Joining programs into one pass over memory, and closing a program.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Builder;
use super::loops::{ClosedLoop, nested_order};
use crate::kernel::program::{Node, needed};
use crate::kernel::{Convert, Op, Program, Repeat, Type, Var};
use crate::particles::Column;

impl Builder {
    /// Continues with all of `program`, for the particles where `mask` is set. `input` and
    /// `resource` say where its inputs now lie, and `tag` is added to its tags.
    pub fn append(
        &mut self,
        program: &Program,
        mask: Var,
        input: impl Fn(usize) -> usize,
        resource: usize,
        tag: u32,
    ) {
        self.append_replacing(program, mask, input, resource, tag, |_, _| None);
    }

    /// The same, with what `replace` gives in place of any of the program's values.
    pub(in crate::kernel) fn append_replacing(
        &mut self,
        program: &Program,
        mask: Var,
        input: impl Fn(usize) -> usize,
        resource: usize,
        tag: u32,
        replace: impl Fn(&mut Builder, Var) -> Option<Var>,
    ) {
        let mut vars: Vec<Var> = Vec::with_capacity(program.nodes.len());
        let mut calls = FxHashMap::default();
        for (at, node) in program.nodes.iter().enumerate() {
            if let Some(replacement) = replace(self, Var(at as u32)) {
                vars.push(replacement);
                continue;
            }
            let args: Vec<Var> = node.args.iter().map(|arg| vars[arg.index()]).collect();
            // Inside a loop, the loop's own mask implies it.
            let mask = if self.open_loops.is_empty() { mask } else { Var::ALWAYS };
            vars.push(match node.op {
                Op::Constant(bits) => self.typed_constant(f64::from_bits(bits), node.ty),
                Op::Input(index) => self.input(input(index as usize), node.ty),
                Op::Load(column) => self.load(column),
                Op::Unary(op) => self.unary(op, args[0]),
                Op::Binary(op) => self.binary(op, args[0], args[1]),
                Op::Integer(op) => self.integer(op, args[0], args[1]),
                Op::Convert(op) => self.convert(op, args[0]),
                Op::Compare(op) => self.compare(op, args[0], args[1]),
                Op::Select => self.select(args[0], args[1], args[2]),
                Op::And => self.and(args[0], args[1]),
                Op::Or => self.or(args[0], args[1]),
                Op::Not => self.not(args[0]),
                Op::Widen => self.widen(args[0]),
                Op::Join => self.join(args[0], args[1]),
                Op::Element(list) => self.element(resource + list as usize, args[0]),
                Op::Call(function) => calls.entry(at).or_insert(self.call(function, &args))[0],
                Op::Fetch(words) => {
                    let word = self.fetch(resource + words as usize, args[0]);
                    if node.ty == Type::Real { self.convert(Convert::FromBits, word) } else { word }
                }
                Op::Query(of, query) => {
                    let mask = self.and(mask, args[0]);
                    calls.entry(at).or_insert(self.query(resource + of as usize, query, mask, &args[1..]))[0]
                }
                Op::NextNeighbour(points) => {
                    let probe = std::array::from_fn(|at| args[2 + at]);
                    calls
                        .entry(at)
                        .or_insert(self.next_neighbour(resource + points as usize, args[1], probe).into())[0]
                }
                Op::Output(output) => calls[&node.args[0].index()][usize::from(output)],
                Op::Root(root) => self.root(resource + root as usize),
                Op::Gather(gather) => calls.entry(at).or_insert(self.gather(gather, args[0], args[1]))[0],
                Op::Same => self.same(args[0], args[1]),
                Op::Enter => {
                    let entering = self.and(mask, args[0]);
                    self.enter(entering);
                    self.running()
                }
                Op::Carried => self.carried(args[1], node.ty, node.uniform),
                Op::Next => {
                    self.carry(args[0], args[1]);
                    Var::NEVER
                }
                Op::Repeat(own) => self.repeat(args[1], Repeat { tag: tag + own.tag, ..own }).0,
                Op::Exit => self.exit(ClosedLoop(args[0]), args[1]),
                Op::Report(own_tag) => {
                    let mask = self.and(mask, args[0]);
                    self.report(mask, tag + own_tag, &args[1..]);
                    Var::NEVER
                }
                Op::Deposit(label) => {
                    let mask = self.and(mask, args[0]);
                    self.deposit(mask, label, &args[1..]);
                    Var::NEVER
                }
                Op::Bailout(own_tag) => {
                    self.bail_out(&[&args[..], &[mask]].concat(), tag + own_tag);
                    Var::NEVER
                }
            });
        }
        for &(column, value) in &program.stores {
            self.store(column, vars[value.index()], mask);
        }
    }

    /// The program, without the operations that nothing rests on.
    pub fn finish(self) -> Program {
        // Its keys are random, so that no script can be written to make two programs collide.
        static DIGEST: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let Builder { nodes, columns, open_loops, .. } = self;
        assert!(open_loops.is_empty());
        let changed = |column, var: Var| nodes[var.index()].op != Op::Load(column);
        let mut stores: Vec<(Column, Var)> = columns
            .into_iter()
            .filter_map(|(column, (var, stored))| (stored && changed(column, var)).then_some((column, var)))
            .collect();
        let effects = nodes.iter().zip(0..).filter(|(node, _)| node.op.is_effect()).map(|(_, at)| Var(at));
        let needed = needed(&nodes, effects.chain(stores.iter().map(|store| store.1)));
        let (mut places, mut kept) = (vec![Var::NEVER; nodes.len()], Vec::new());
        for at in nested_order(&nodes).into_iter().filter(|&at| needed[at]) {
            places[at] = Var(kept.len() as u32);
            let args = nodes[at].args.iter().map(|arg| places[arg.index()]).collect();
            kept.push(Node { args, ..nodes[at] });
        }
        stores.iter_mut().for_each(|store| store.1 = places[store.1.index()]);
        let searches = kept.iter().any(|node| node.op.is_search());
        Program { id: DIGEST.hash_one((&kept, &stores)), nodes: kept, stores, searches }
    }
}
