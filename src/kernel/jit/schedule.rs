//! Lays a graph out as loops over the batch.
//!
//! A processor overlaps the turns of a loop only as far as it can look ahead, so one long chain of
//! operations would leave it idle. Such a chain is cut into several loops, with arrays between them.

use rustc_hash::FxHashMap;

use super::assembler::{Base, Memory};
use super::graph::{Float, Graph, Op, Precision, UNGUARDED, Value};
use crate::kernel::Integer;
use crate::kernel::lanes::MAX_BATCH_BLOCKS;
use crate::particles::Block;

pub(super) fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}
/// The cycles by which a result may trail the start of its operation, before a loop is cut.
static MOST_LAG: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| knob("LAG", 100));
/// Longer loops would not stay in the cache of decoded instructions.
const LONGEST_LOOP: usize = 800;
/// A cut does not pay for fewer operations than this.
const SHORTEST_LOOP: usize = 24;
/// The fewest operations that are worth a jump which the particles decide, and one that they do not.
static WORTH_SKIPPING: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| knob("SKIP", 12));
const WORTH_SKIPPING_ALWAYS: usize = 4;
/// It is odd, so that arrays do not compete for sets of the cache.
const ARRAY_BLOCKS: usize = MAX_BATCH_BLOCKS + 1;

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

pub(super) struct Schedule {
    /// What is the same for all particles.
    pub prelude: Vec<Step>,
    pub loops: Vec<Vec<Step>>,
    /// For each value that a later loop uses, where it is kept.
    pub homes: Vec<Option<Memory>>,
    /// How many blocks of scratch those take.
    pub blocks: usize,
}

/// Roughly the cycles until its result is ready.
fn latency(op: Op) -> usize {
    match op {
        Op::Fetch(_) | Op::LookUp(_) => 30,
        Op::Float(Float::Divide | Float::Sqrt, Precision::Double) => 25,
        Op::Float(Float::Divide | Float::Sqrt, _) => 18,
        Op::Integer(Integer::Multiply) | Op::Widen(_) | Op::WidenSigned(_) | Op::Narrow => 10,
        Op::Float(Float::Floor | Float::Ceil | Float::Trunc, _) => 8,
        Op::Float(..) | Op::Compare(..) | Op::FromSigned | Op::Truncate => 4,
        _ => 1,
    }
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

pub(super) fn schedule(graph: &Graph) -> Schedule {
    let needed = needed(graph);
    let computed = || {
        let values = (0..graph.nodes.len() as u32).map(Value);
        values.filter(|&value| needed[value.index()] && !graph[value].op.is_in_memory())
    };
    let (varying, uniform): (Vec<Value>, Vec<Value>) = computed().partition(|&value| graph[value].varies);
    let mut scheduler =
        Scheduler { graph, jumps: jumps(graph, &varying), order: Vec::new(), last_uses: Vec::new() };
    scheduler.put_in_order(&varying);

    let starts = scheduler.cut();
    let mut schedule = Schedule {
        prelude: uniform.iter().copied().map(Step::Compute).collect(),
        loops: starts.windows(2).map(|ends| scheduler.steps(&scheduler.order[ends[0]..ends[1]])).collect(),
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

/// Room for one vector, or with a `stride`, for a batch.
pub(super) fn take_scratch(blocks: &mut usize, stride: u8) -> Memory {
    let offset = *blocks * size_of::<Block>();
    *blocks += if stride == 0 { 1 } else { ARRAY_BLOCKS };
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
        let least = if graph[guard.mask].varies { *WORTH_SKIPPING } else { WORTH_SKIPPING_ALWAYS };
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

    /// Keeps their order, but a store waits until nothing reads what it overwrites, and no guard is open.
    fn put_in_order(&mut self, varying: &[Value]) {
        let graph = self.graph;
        let mut last_reads = FxHashMap::default();
        for &value in varying {
            for &arg in graph[value].args() {
                if let Op::Load(part) = graph[arg].op {
                    last_reads.insert(part.place, value.0);
                }
            }
        }
        let (mut stores, mut rest) = (Vec::new(), Vec::new());
        for &value in varying {
            match graph[value].op {
                Op::Store(part) => {
                    stores.push((value.0.max(last_reads.get(&part.place).copied().unwrap_or(0)), value))
                }
                _ => rest.push(value),
            }
        }
        stores.sort_by_key(|&(after, _)| after);
        let (mut stores, mut open) = (stores.into_iter().peekable(), None);
        for value in rest {
            let outermost = self.guards_of(value).last();
            if std::mem::replace(&mut open, outermost).is_none_or(|before| Some(before) != outermost) {
                let due = std::iter::from_fn(|| stores.next_if(|&(after, _)| after < value.0));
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
        let length = self.order.len();
        // How many values a cut before each place would leave in arrays.
        let mut crossing = vec![0; length + 1];
        for at in 0..length {
            crossing[at + 1] += 1;
            crossing[self.lasts_until(at) + 1] -= 1;
        }
        (1..=length).for_each(|at| crossing[at] += crossing[at - 1]);

        // Two operations start in each cycle, so the time is in halves, and an operation starts at its place.
        let (mut ready, mut starts) = (vec![0; self.graph.nodes.len()], vec![0]);
        let (mut start, mut at) = (0, 0);
        while at + SHORTEST_LOOP < length {
            let node = &self.graph[self.order[at]];
            let done =
                node.args().iter().map(|arg| ready[arg.index()]).fold(at, usize::max) + 2 * latency(node.op);
            ready[self.order[at].index()] = done;
            at += 1;
            if done - at > 2 * *MOST_LAG || at - start > LONGEST_LOOP {
                let cut =
                    ((start + at).div_ceil(2)..=at).rev().min_by_key(|&cut| crossing[cut]).unwrap_or(at);
                self.order[start..at].iter().for_each(|value| ready[value.index()] = 0);
                (start, at) = (cut, cut);
                starts.push(cut);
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
