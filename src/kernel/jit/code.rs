//! A tape's machine code: which instructions it stands for, and how it is written.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::Target;
use super::assembler::Source;
use super::graph::Graph;
use super::lower::{is_covered, lower};
use super::pages::Pages;
use super::registers::Allocator;
use super::schedule::{Schedule, schedule};
use crate::kernel::tape::{Action, Instruction, Tape};
use crate::kernel::{Op, Resource};
use crate::lock::lock;
use crate::particles::{Block, LANES};

/// These bound the time to write a tape's code. What is past the second stays on the tape.
const LONGEST_RUN: usize = 256;
const MOST_OPERATIONS: usize = 1 << 16;

static TIME_SPENT: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// By the whole process, on writing it. It is for a benchmark, and no part of the API.
pub fn time_spent_on_machine_code() -> Duration {
    *lock(&TIME_SPENT)
}

pub(in crate::kernel) struct Code {
    pub target: Target,
    /// For each of the tape's columns, whether it is read for each particle. The rest must be one word.
    pub streams: Vec<bool>,
    /// The tape's, with an `Action::Machine` in place of the first of each run.
    pub instructions: Vec<Instruction>,
    pub(super) pages: Pages,
    pub(super) constants: Vec<Block>,
    /// The resources that it fetches from.
    fetched: Vec<u32>,
    pub(super) scratch_blocks: usize,
}

/// Adds the runs among these instructions that can be machine code. No jump of the tape's lands inside one.
fn find_runs(tape: &Tape, within: Range<usize>, takes_branches: bool, runs: &mut Vec<Range<usize>>) {
    let mut run = within.start..within.start;
    while run.end < within.end {
        let skipped = match tape.instructions[run.end].action {
            Action::Branch { length, .. } => length as usize,
            _ => 0,
        };
        let next = run.end..run.end + 1 + skipped;
        let fits = (skipped == 0 || takes_branches)
            && next.len() <= LONGEST_RUN
            && tape.instructions[next.clone()].iter().all(|instruction| is_covered(instruction.action));
        if !fits || run.len() + next.len() > LONGEST_RUN {
            runs.push(run);
            run = if fits { next } else { next.end..next.end };
            if !fits {
                find_runs(tape, run.end - skipped..run.end, takes_branches, runs);
            }
        } else {
            run.end = next.end;
        }
    }
    runs.push(run);
}

/// What stands for one run of instructions.
struct Function {
    run: Range<usize>,
    graph: Graph,
    schedule: Schedule,
}

fn plan(tape: &Tape, streams: &[bool], registers: usize, fetched: &mut Vec<u32>) -> Vec<Function> {
    // Code passes over a branch vector by vector, and the stale lanes that this leaves must not ask questions.
    let asks = |instruction: &Instruction| matches!(instruction.action, Action::Plain(Op::Query(..), _));
    let (mut runs, mut operations) = (Vec::new(), 0);
    find_runs(tape, 0..tape.instructions.len(), !tape.instructions.iter().any(asks), &mut runs);
    let function = |run: Range<usize>| {
        let graph = (operations < MOST_OPERATIONS).then(|| lower(tape, run.clone(), streams, fetched))?;
        operations += graph.nodes.len();
        Some(Function { run, schedule: schedule(&graph, registers), graph })
    };
    runs.into_iter().filter(|run| !run.is_empty()).map_while(function).collect()
}

impl Code {
    /// `None` if the system gives no pages for it.
    pub fn new(tape: &Tape, target: Target, streams: Vec<bool>) -> Option<Code> {
        let began = Instant::now();
        let (mut assembler, mut fetched) = (target.assembler(), Vec::new());
        let functions = plan(tape, &streams, assembler.registers(false).len(), &mut fetched);

        // Each loop asks for its share of the columns ahead, so that waiting for memory overlaps with work.
        // A tape with loops hardly waits for memory.
        let columns = (0..streams.len() as u32).filter(|&at| streams[at as usize] && tape.loops.is_empty());
        let columns: Vec<u32> = columns.collect();
        let all_steps: usize =
            functions.iter().flat_map(|function| &function.schedule.loops).map(Vec::len).sum();
        let share = |steps: usize| (columns.len() * steps).div_ceil(all_steps.max(1));

        let (mut instructions, mut constants) = (tape.instructions.clone(), FxHashMap::default());
        let (mut done, mut scratch_blocks) = (0, 0);
        for Function { run, graph, schedule } in functions {
            let entry = assembler.begin_function() as u32;
            instructions[run.start].action = Action::Machine { entry, length: run.len() as u32 };
            let mut allocator =
                Allocator::new(&graph, &mut *assembler, schedule.homes, schedule.blocks, &mut constants);
            allocator.write_once(&schedule.prelude);
            allocator.assembler.begin_strips(schedule.strip_blocks * size_of::<Block>());
            for steps in &schedule.loops {
                allocator.write_loop(steps, &columns[share(done)..share(done + steps.len())]);
                done += steps.len();
            }
            scratch_blocks = scratch_blocks.max(allocator.blocks);
            assembler.end_strips();
            assembler.end_function();
        }
        let mut blocks = vec![Block::zeroed(); constants.len()];
        constants.into_iter().for_each(|(bits, at)| blocks[at] = bytemuck::cast([bits; LANES / 2]));
        let pages = Pages::new(&assembler.finish()).ok()?;
        *lock(&TIME_SPENT) += began.elapsed();
        Some(Code { target, streams, instructions, pages, constants: blocks, fetched, scratch_blocks })
    }

    /// Lists what it fetches from, and says whether it can index them all.
    pub fn find_sources(&self, resources: &[Resource], sources: &mut Vec<Source>) -> bool {
        sources.clear();
        sources.extend(self.fetched.iter().map_while(|&at| {
            let words = resources[at as usize].fetchable();
            Some(Source { start: words.as_ptr(), last: i32::try_from(words.len() - 1).ok()?.cast_unsigned() })
        }));
        sources.len() == self.fetched.len()
    }
}
