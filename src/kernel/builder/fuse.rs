//! Joining programs into one pass over memory, and closing a program.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::Builder;
use crate::kernel::program::{Node, needed};
use crate::kernel::{Op, Program, Var};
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
        let mut vars: Vec<Var> = Vec::with_capacity(program.nodes.len());
        let mut calls = FxHashMap::default();
        for (at, node) in program.nodes.iter().enumerate() {
            let args: Vec<Var> = node.args.iter().map(|arg| vars[arg.index()]).collect();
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
                Op::Sample(mesh) => {
                    calls.entry(at).or_insert(self.sample(resource + mesh as usize, &args))[0]
                }
                Op::Output(output) => calls[&node.args[0].index()][usize::from(output)],
            });
        }
        for &(column, value) in &program.stores {
            self.store(column, vars[value.index()], mask);
        }
        for report in &program.reports {
            let mask = self.and(mask, vars[report.mask.index()]);
            let values: Vec<Var> = report.values.iter().map(|value| vars[value.index()]).collect();
            self.report(mask, tag + report.tag, &values);
        }
        for &(refused, own_tag) in &program.refusals {
            let mask = self.and(mask, vars[refused.index()]);
            self.refuse(mask, tag + own_tag);
        }
    }

    /// The program, without the operations that nothing rests on.
    pub fn finish(self) -> Program {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let Builder { nodes, columns, mut reports, mut refusals, .. } = self;
        let changed = |column, var: Var| nodes[var.index()].op != Op::Load(column);
        let mut stores: Vec<(Column, Var)> = columns
            .into_iter()
            .filter_map(|(column, (var, stored))| (stored && changed(column, var)).then_some((column, var)))
            .collect();
        let mut roots: Vec<&mut Var> = stores.iter_mut().map(|store| &mut store.1).collect();
        roots.extend(refusals.iter_mut().map(|refusal| &mut refusal.0));
        roots
            .extend(reports.iter_mut().flat_map(|report| report.values.iter_mut().chain([&mut report.mask])));
        let needed = needed(&nodes, roots.iter().map(|root| **root));
        let mut places = Vec::with_capacity(nodes.len());
        let mut kept: Vec<Node> = Vec::new();
        for (mut node, needed) in nodes.into_iter().zip(needed) {
            places.push(Var(kept.len() as u32));
            if needed {
                node.args.iter_mut().for_each(|arg| *arg = places[arg.index()]);
                kept.push(node);
            }
        }
        roots.into_iter().for_each(|root| *root = places[root.index()]);
        Program { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), nodes: kept, stores, reports, refusals }
    }
}
