//! Lays a graph out as loops over the batch.
//!
//! A processor overlaps the turns of a loop only as far as it can look ahead, so one long chain of
//! operations would leave it idle. Such a chain is cut into several loops, with arrays between them. A gather's
//! indices always come from an earlier loop, since so many loads that wait would stall the processor outright.

use rustc_hash::FxHashMap;

use super::assembler::{Base, Memory};
use super::graph::{Graph, Op, UNGUARDED, Value};
use super::interleave::{Timing, interleave, timing};
use crate::kernel::operand::MAX_BATCH_BLOCKS;
use crate::particles::Block;

/// How far a result may trail the operation that is starting, in the units of [`Timing`], before a loop is cut.
const MOST_LAG: usize = 56;
/// Longer loops would not stay in the cache of decoded instructions.
const LONGEST_LOOP: usize = 800;
/// A cut does not pay for fewer operations than this.
const SHORTEST_LOOP: usize = 16;
/// The fewest operations that are worth a jump, and one that nearly always goes the same way.
const WORTH_SKIPPING: usize = 12;
const WORTH_SKIPPING_ALWAYS: usize = 4;
/// The registers that interleaving leaves for uniform values.
const RESERVED: usize = 6;
/// Several loops take a batch a strip at a time, so that their arrays stay in the nearest cache.
const STRIP_BLOCKS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Compute(Value),
    /// Passes over the steps up to its `Join`, unless `mask` is `taken_where` in some lane.
    Skip {
        mask: Value,
        taken_where: bool,
    },
    Join,
}

impl Step {
    pub fn args<'a>(&'a self, graph: &'a Graph) -> &'a [Value] {
        match self {
            Step::Compute(value) => graph[*value].args(),
            Step::Skip { mask, .. } => std::slice::from_ref(mask),
            Step::Join => &[],
        }
    }
}

pub(super) struct Schedule {
    /// What is the same for all particles.
    pub prelude: Vec<Step>,
    pub loops: Vec<Vec<Step>>,
    pub strip_blocks: usize,
    /// For each value that a later loop uses, where it is kept.
    pub homes: Vec<Option<Memory>>,
    /// How many blocks of scratch those take.
    pub blocks: usize,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// For each guard, the innermost that is worth a jump, from itself outward.
    jumps: Vec<usize>,
    /// The operations that differ among particles.
    order: Vec<Value>,
    /// For each value, the last place in `order` that needs it.
    last_uses: Vec<usize>,
}

pub(super) fn schedule(graph: &Graph, registers: usize) -> Schedule {
    let needed = needed(graph);
    let computed = || {
        let values = (0..graph.nodes.len() as u32).map(Value);
        values.filter(|&value| needed[value.index()] && !graph[value].op.is_in_memory())
    };
    let (varying, uniform): (Vec<Value>, Vec<Value>) = computed().partition(|&value| graph[value].varies);
    let mut scheduler =
        Scheduler { graph, jumps: jumps(graph, &varying), order: Vec::new(), last_uses: Vec::new() };
    scheduler.put_in_order(&varying, registers);

    let starts = scheduler.cut();
    let mut schedule = Schedule {
        prelude: uniform.iter().copied().map(Step::Compute).collect(),
        loops: starts.windows(2).map(|ends| scheduler.steps(&scheduler.order[ends[0]..ends[1]])).collect(),
        strip_blocks: if starts.len() > 2 { STRIP_BLOCKS } else { MAX_BATCH_BLOCKS },
        homes: vec![None; graph.nodes.len()],
        blocks: 0,
    };
    for value in uniform.into_iter().filter(|value| scheduler.last_uses[value.index()] != UNUSED) {
        schedule.homes[value.index()] = Some(take_scratch(&mut schedule.blocks, 0));
    }
    scheduler.give_arrays(&starts, &mut schedule);
    schedule
}

const UNUSED: usize = usize::MAX;

/// Room for one vector, or with a `stride`, for a strip.
pub(super) fn take_scratch(blocks: &mut usize, stride: u8) -> Memory {
    let offset = *blocks * size_of::<Block>();
    *blocks += if stride == 0 { 1 } else { STRIP_BLOCKS };
    Memory { base: Base::Scratch, offset, stride }
}

/// For each node, whether a store rests on it.
fn needed(graph: &Graph) -> Vec<bool> {
    let mut needed = vec![false; graph.nodes.len()];
    for (at, node) in graph.nodes.iter().enumerate().rev() {
        needed[at] |= matches!(node.op, Op::Store(_));
        if needed[at] {
            node.args().iter().for_each(|arg| needed[arg.index()] = true);
            let mut guard = node.guard;
            while guard != UNGUARDED {
                needed[graph.guards[guard].mask.index()] = true;
                guard = graph.guards[guard].outer;
            }
        }
    }
    needed
}

/// See [`Scheduler::jumps`].
fn jumps(graph: &Graph, varying: &[Value]) -> Vec<usize> {
    let mut sizes = vec![0; graph.guards.len()];
    varying.iter().for_each(|&value| sizes[graph[value].guard] += 1);
    (1..sizes.len()).rev().for_each(|guard| sizes[graph.guards[guard].outer] += sizes[guard]);
    let mut jumps = vec![UNGUARDED];
    for (at, guard) in graph.guards.iter().enumerate().skip(1) {
        let least =
            if graph[guard.mask].varies && !guard.is_seldom { WORTH_SKIPPING } else { WORTH_SKIPPING_ALWAYS };
        jumps.push(if sizes[at] >= least { at } else { jumps[guard.outer] });
    }
    jumps
}

impl Scheduler<'_> {
    /// The guards that may pass over a value, innermost first.
    fn guards_of(&self, value: Value) -> impl Iterator<Item = usize> {
        let outward = |&guard: &usize| Some(self.jumps[self.graph.guards[guard].outer]);
        std::iter::successors(Some(self.jumps[self.graph[value].guard]), outward)
            .take_while(|&guard| guard != UNGUARDED)
    }

    /// A store comes as soon as it has its value, nothing more reads what it overwrites, and no guard is open.
    fn put_in_order(&mut self, varying: &[Value], registers: usize) {
        let graph = self.graph;
        let (stores, mut rest): (Vec<Value>, Vec<Value>) =
            varying.iter().partition(|&&value| matches!(graph[value].op, Op::Store(_)));
        for stretch in rest.chunk_by_mut(|&a, &b| self.jumps[graph[a].guard] == self.jumps[graph[b].guard]) {
            interleave(graph, stretch, registers.saturating_sub(RESERVED));
        }
        let (mut places, mut last_reads) = (vec![0; graph.nodes.len()], FxHashMap::default());
        for (at, &value) in rest.iter().enumerate() {
            places[value.index()] = at;
            for &arg in graph[value].args() {
                if let Op::Load(part) = graph[arg].op {
                    last_reads.insert(part.place, at);
                }
            }
        }
        let follows = |store: Value| {
            let last_read =
                if let Op::Store(part) = graph[store].op { last_reads.get(&part.place) } else { None };
            places[graph[store].args()[0].index()].max(last_read.copied().unwrap_or(0))
        };
        let mut stores: Vec<(usize, Value)> =
            stores.into_iter().map(|store| (follows(store), store)).collect();
        stores.sort_by_key(|&(after, _)| after);
        let (mut stores, mut open) = (stores.into_iter().peekable(), None);
        for (at, value) in rest.into_iter().enumerate() {
            let outermost = self.guards_of(value).last();
            if std::mem::replace(&mut open, outermost).is_none_or(|before| Some(before) != outermost) {
                let due = std::iter::from_fn(|| stores.next_if(|&(after, _)| after < at));
                self.order.extend(due.map(|(_, store)| store));
            }
            self.order.push(value);
        }
        self.order.extend(stores.map(|(_, store)| store));

        let mut last_uses = vec![UNUSED; graph.nodes.len()];
        for (at, &value) in self.order.iter().enumerate() {
            let masks = self.guards_of(value).map(|guard| graph.guards[guard].mask);
            masks.chain(graph[value].args().iter().copied()).for_each(|used| last_uses[used.index()] = at);
        }
        self.last_uses = last_uses;
    }

    /// The last place in `order` that needs the value at `at`.
    fn lasts_until(&self, at: usize) -> usize {
        Some(self.last_uses[self.order[at].index()]).filter(|&last| last != UNUSED).unwrap_or(at)
    }

    /// Where each loop starts in `order`, and where the last one ends.
    fn cut(&self) -> Vec<usize> {
        let (length, mut starts) = (self.order.len(), vec![0]);
        // When each value of the present loop is ready. Those of earlier loops have 0.
        let (mut ready, mut start, mut now) = (vec![0; self.graph.nodes.len()], 0, 1);
        for (&value, next) in self.order.iter().zip(1..length) {
            let (node, following) = (&self.graph[value], &self.graph[self.order[next]]);
            let is_seldom = self.guards_of(value).any(|guard| self.graph.guards[guard].is_seldom);
            let Timing { busy, latency } =
                if is_seldom { Timing { busy: 0, latency: 0 } } else { timing(node.op) };
            let done = node.args().iter().map(|arg| ready[arg.index()]).fold(now, usize::max) + latency;
            (ready[value.index()], now) = (done, now + busy);
            let waits_for_index = following.op.is_gather() && ready[following.args()[0].index()] > 0;
            let is_long = done > now + MOST_LAG || next - start > LONGEST_LOOP;
            if waits_for_index || (is_long && next + SHORTEST_LOOP < length) {
                self.order[start..next].iter().for_each(|value| ready[value.index()] = 0);
                start = next;
                starts.push(start);
            }
        }
        starts.push(length);
        starts
    }

    fn steps(&self, values: &[Value]) -> Vec<Step> {
        let (mut steps, mut open) = (Vec::with_capacity(values.len()), Vec::new());
        for &value in values {
            if open.last().copied() != self.guards_of(value).next() {
                let mut wanted: Vec<usize> = self.guards_of(value).collect();
                wanted.reverse();
                let kept = open.iter().zip(&wanted).take_while(|(open, wanted)| open == wanted).count();
                steps.extend(open[kept..].iter().map(|_| Step::Join));
                let guards = wanted[kept..].iter().map(|&guard| self.graph.guards[guard]);
                steps.extend(
                    guards.map(|guard| Step::Skip { mask: guard.mask, taken_where: guard.taken_where }),
                );
                open = wanted;
            }
            steps.push(Step::Compute(value));
        }
        steps.extend(open.iter().map(|_| Step::Join));
        steps
    }

    /// Gives an array to each value that outlasts its loop.
    fn give_arrays(&self, starts: &[usize], schedule: &mut Schedule) {
        let mut arrays: Vec<(Memory, usize)> = Vec::new();
        for ends in starts.windows(2) {
            for at in (ends[0]..ends[1]).filter(|&at| self.lasts_until(at) >= ends[1]) {
                let free = arrays.iter().position(|&(_, last_use)| last_use <= at).unwrap_or_else(|| {
                    arrays.push((take_scratch(&mut schedule.blocks, 1), at));
                    arrays.len() - 1
                });
                arrays[free].1 = self.lasts_until(at);
                schedule.homes[self.order[at].index()] = Some(arrays[free].0);
            }
        }
    }
}
