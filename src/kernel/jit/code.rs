//! A tape's machine code: which instructions it stands for, and how it is called.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Target;
use super::assembler::{Arguments, Entry, Source};
use super::lower::{is_covered, lower};
use super::pages::Pages;
use super::registers::Allocator;
use super::schedule::schedule;
use crate::kernel::lanes::Operand;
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
    pages: Pages,
    constants: Vec<Block>,
    /// The resources that it fetches from.
    fetched: Vec<u32>,
    scratch_blocks: usize,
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

impl Code {
    /// `None` if the system gives no pages for it.
    pub fn new(tape: &Tape, target: Target, streams: Vec<bool>) -> Option<Code> {
        let began = Instant::now();
        // Code passes over a branch vector by vector, and the stale lanes that this leaves must not ask questions.
        let asks = |instruction: &Instruction| matches!(instruction.action, Action::Plain(Op::Query(..), _));
        let mut runs = Vec::new();
        find_runs(tape, 0..tape.instructions.len(), !tape.instructions.iter().any(asks), &mut runs);

        let (mut fetched, mut operations, mut functions) = (Vec::new(), 0, Vec::new());
        for run in runs.into_iter().filter(|run| !run.is_empty()) {
            if operations < MOST_OPERATIONS {
                let graph = lower(tape, run.clone(), &streams, &mut fetched);
                operations += graph.nodes.len();
                functions.push((run, schedule(&graph), graph));
            }
        }

        // Each loop asks for its share of the next batch's columns, so that waiting for memory overlaps with work.
        let upcoming: Vec<u32> =
            (0..streams.len() as u32).filter(|&at| streams[at as usize] && tape.loops.is_empty()).collect();
        let steps: usize = functions.iter().flat_map(|(_, schedule, _)| &schedule.loops).map(Vec::len).sum();
        let share = |done: usize| (upcoming.len() * done).div_ceil(steps.max(1));

        let (mut assembler, mut instructions) = (target.assembler(), tape.instructions.clone());
        let (mut constants, mut places) = (Vec::new(), FxHashMap::default());
        let (mut done, mut scratch_blocks) = (0, 0);
        for (run, schedule, graph) in functions {
            let entry = assembler.begin_function() as u32;
            instructions[run.start].action = Action::Machine { entry, length: run.len() as u32 };
            let constant = |bits: u64| {
                *places.entry(bits).or_insert_with(|| {
                    constants.push(bytemuck::cast([bits; LANES / 2]));
                    constants.len() - 1
                })
            };
            let mut allocator =
                Allocator::new(&graph, &mut *assembler, schedule.homes, schedule.blocks, constant);
            allocator.write(&schedule.prelude);
            if std::env::var_os("DUMP").is_some() {
                eprintln!(
                    "{run:?} of {}: prelude {} loops {:?} blocks {}",
                    tape.instructions.len(),
                    schedule.prelude.len(),
                    schedule.loops.iter().map(Vec::len).collect::<Vec<_>>(),
                    schedule.blocks
                );
            }
            for steps in &schedule.loops {
                allocator.assembler.begin_loop();
                for &place in &upcoming[share(done)..share(done + steps.len())] {
                    allocator.assembler.prefetch(place);
                }
                done += steps.len();
                allocator.write(steps);
                allocator.assembler.end_loop();
            }
            scratch_blocks = scratch_blocks.max(allocator.blocks);
            assembler.end_function();
        }
        let code = assembler.finish();
        if let Some(dir) = std::env::var_os("DUMP") {
            eprintln!("  = {}", code.len());
            std::fs::write(std::path::Path::new(&dir).join(code.len().to_string()), &code).unwrap();
        }
        let pages = Pages::new(&code).ok()?;
        *lock(&TIME_SPENT) += began.elapsed();
        Some(Code { target, streams, instructions, pages, constants, fetched, scratch_blocks })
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

/// Code, with what it needs for one run over a pool.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Bound<'a> {
    pub code: &'a Code,
    pub sources: &'a [Source],
    /// How many blocks further on it asks for the columns.
    pub ahead: usize,
}

impl Bound<'_> {
    /// Runs the function that an `Action::Machine` names.
    ///
    /// # Safety
    /// `entry` is from the code's own instructions, and the sources are those that it found, and still there. `table`
    /// is as the tape needs it for `blocks` blocks, from 1 to `MAX_BATCH_BLOCKS`, but a column has that many if it streams.
    #[inline(always)]
    pub unsafe fn call(self, entry: u32, table: &[Operand], blocks: usize, scratch: &mut Vec<Block>) {
        if scratch.len() < self.code.scratch_blocks {
            scratch.resize(self.code.scratch_blocks, bytemuck::Zeroable::zeroed());
        }
        let arguments = Arguments {
            table: table.as_ptr(),
            scratch: scratch.as_mut_ptr(),
            constants: self.code.constants.as_ptr(),
            sources: self.sources.as_ptr(),
            bytes: blocks * size_of::<Block>(),
            ahead: self.ahead * size_of::<Block>(),
        };
        // SAFETY: a function starts there, for a target that this processor has. It touches only the operands that
        // its instructions would, and its own scratch and constants; it holds each index within its source or table.
        unsafe {
            std::mem::transmute::<*const u8, Entry>(self.code.pages.start().add(entry as usize))(&arguments)
        }
    }
}
