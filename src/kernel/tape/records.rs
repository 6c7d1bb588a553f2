//! Joins the fetches that a loop makes of one neighbour into a single instruction.

use rustc_hash::FxHashMap;

use super::format::Action;
use super::layout::{Layout, Step};
use crate::kernel::Op;
use crate::kernel::records::RECORD_WORDS;

impl Layout<'_> {
    /// Each takes the place of the first of its fetches.
    pub fn join_fetches(&mut self, steps: &mut [Option<Step>]) {
        // For each neighbour's row, the step that is taking its fetches in.
        let mut joining: FxHashMap<usize, usize> = FxHashMap::default();
        for at in 0..steps.len() {
            let Some(Step { action: Action::Plain(Op::Fetch(field), _), ref args, .. }) = steps[at] else {
                continue;
            };
            let (row, node) = (args[0], &self.nodes[args[0]]);
            if node.op != Op::Output(0)
                || !matches!(self.nodes[node.args[0].index()].op, Op::NextNeighbour(_))
            {
                continue;
            }
            let first = joining.get(&row).and_then(|&first| steps[first].as_mut());
            if let Some(Step { action: Action::FetchRecord(record), results, .. }) = first
                && results.len() < RECORD_WORDS
            {
                self.tape.records[*record as usize].push(field);
                results.push(at);
                steps[at] = None;
            } else {
                let action = Action::FetchRecord(self.tape.records.len() as u32);
                steps[at] = Some(Step { action, args: vec![row], results: vec![at] });
                self.tape.records.push(vec![field]);
                joining.insert(row, at);
            }
        }
    }
}
