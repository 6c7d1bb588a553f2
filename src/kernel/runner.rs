//! The CPU's back ends: the tape, with or without machine code. It runs over a pool in batches, on one thread
//! or many. Work is always cut at the same rows and its events read in order, so the result does not depend on
//! the threads.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::backend::{Backend, Events, Executable, Job, Outcome, Rows};
use super::compiled::{Compiled, WARM_UP};
use super::jit::{Bound, Code, Source, Target};
use super::lanes::{Batch, Routine, Workspace, run_batch};
use super::operand::{MAX_BATCH_BLOCKS, Operand};
use super::records::Records;
use super::tape::Tape;
use super::threads::{Threads, share};
use super::uniforms::Uniforms;
use super::{Inputs, Program};
use crate::error::Result;
use crate::limits::{Budget, Deadline};
use crate::math::simd::{Level, dispatch};
use crate::options::Options;
use crate::particles::{Block, LANES, Pool};

/// The rows that a thread takes at a time, unless the tape has loops: then it takes one batch.
const TASK: usize = 4096;
/// Columns of up to this many bytes in all are taken to be in the cache already.
const CACHED_BYTES: usize = 6 << 20;
/// Below this many instructions times rows, waking other threads costs more than it saves.
const WORTH_SHARING: usize = 1 << 19;
/// The reports that loops may make in one run, or for each row if that is more.
const MOST_REPORTS: usize = 1 << 20;
const MOST_REPORTS_FOR_A_ROW: usize = 16;

/// A thread's registers, and its table of operands.
#[derive(Default)]
struct Scratch {
    registers: Vec<Block>,
    table: Vec<Operand>,
    workspace: Workspace,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The operands that all threads share: columns from row 0, and uniforms.
#[derive(Default)]
struct Shared {
    table: Vec<Operand>,
    /// The places in `table` that are dense columns.
    columns: Vec<u32>,
    /// The tape is to ask for those columns ahead, in shorter batches. Machine code has its own way.
    fetches_ahead: bool,
    sources: Vec<Source>,
    records: Vec<Records>,
}

// SAFETY: the pointers are followed only inside `Runner::run`, which holds the pool exclusively
// and gives each task rows of its own; uniforms and sources are only read.
unsafe impl Sync for Shared {}
// SAFETY: as above; between runs they are stale and unused.
unsafe impl Send for Shared {}

pub(crate) struct Runner {
    level: Level,
    /// What it writes machine code for, or why it writes none.
    target: Result<Target, &'static str>,
    /// The work that a program does on the tape before it gets code.
    warm_up: usize,
    /// The threads besides the caller's own.
    threads: Threads,
    uniforms: Uniforms,
    /// Blocks for the columns in which all particles hold the same word.
    shared_words: Vec<Block>,
    shared: Shared,
}

impl Runner {
    pub fn new(options: &Options) -> Runner {
        let level = options.level.unwrap_or_else(Level::widest);
        Runner {
            level,
            target: if options.jit {
                Target::of(level)
            } else {
                Err("machine code is turned off (--no-jit)")
            },
            warm_up: if options.jit_at_once { 0 } else { WARM_UP },
            threads: Threads::new(options.threads),
            uniforms: Uniforms::default(),
            shared_words: Vec::new(),
            shared: Shared::default(),
        }
    }

    fn bind(&mut self, tape: &Tape, code: Option<&Code>, pool: &mut Pool) {
        let Shared { table, columns, fetches_ahead, .. } = &mut self.shared;
        table.clear();
        columns.clear();
        let blocks = pool.len().div_ceil(LANES).clamp(1, MAX_BATCH_BLOCKS);
        self.shared_words.clear();
        self.shared_words.reserve(tape.columns.len() * blocks);
        for (&column, at) in tape.columns.iter().zip(0..) {
            table.push(match pool.blocks_ptr(column) {
                Some(start) => {
                    columns.push(at);
                    Operand { start, stride: 1 }
                }
                None => {
                    // Code that was written for a pool where it was dense reads a whole batch of it.
                    let streams = code.is_some_and(|code| code.streams[at as usize]);
                    let (first, block) = (self.shared_words.len(), Block([pool.word(column, 0); LANES]));
                    self.shared_words.resize(first + if streams { blocks } else { 1 }, block);
                    Operand { start: self.shared_words.as_mut_ptr().wrapping_add(first), stride: 0 }
                }
            });
        }
        let uniforms = self.uniforms.blocks(tape).iter();
        table.extend(uniforms.map(|blocks| Operand { start: blocks.as_ptr().cast_mut(), stride: 0 }));
        let is_large = pool.len() * columns.len() * 4 > CACHED_BYTES;
        *fetches_ahead = is_large && code.is_none() && !tape.depends_on_batches;
    }
}

impl Backend for Runner {
    fn name(&self) -> &'static str {
        self.target.map_or("tape", Target::name)
    }

    fn why_no_machine_code(&self) -> Option<&'static str> {
        self.target.err()
    }

    fn compile(&self, program: &Program) -> Executable {
        Arc::new(Compiled::new(program))
    }

    fn run(&mut self, executable: &Executable, job: Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let compiled: &Compiled = executable.downcast_ref().expect("a back end runs only what it compiled");
        let tape = &compiled.tape;
        let Job { pool, rows, inputs, deadline } = job;
        pool.bring_home();
        let (len, has_loops) = (pool.len(), !tape.loops.is_empty());
        let task_rows = if tape.is_open_ended { MAX_BATCH_BLOCKS * LANES } else { TASK };
        let events = outcome.begin(if let Rows::All = rows { len.div_ceil(task_rows) } else { 1 });
        self.uniforms.update(tape, inputs);
        for &column in &tape.written {
            pool.words_mut(column)?;
        }
        let code = self.target.ok().and_then(|target| compiled.code(target, pool, self.warm_up));
        let code =
            code.as_deref().filter(|code| code.find_sources(&inputs.resources, &mut self.shared.sources));
        self.bind(tape, code, pool);
        let (records, looking) = (&mut self.shared.records, rows.numbers(len).size_hint().0);
        records.resize_with(records.len().max(tape.records.len()), Records::default);
        for (records, fields) in records.iter_mut().zip(&tape.records) {
            records.fill(fields, &inputs.resources, looking, pool.budget());
        }
        let reports_for_a_row =
            if has_loops { MOST_REPORTS_FOR_A_ROW.max(MOST_REPORTS / len.max(1)) } else { 0 };
        let (level, shared, scalars) = (self.level, &self.shared, self.uniforms.scalars());
        let run = Launch {
            level,
            tape,
            code,
            shared,
            scalars,
            inputs,
            deadline,
            reports_for_a_row,
            budget: pool.budget(),
        };

        if let Rows::Listed(listed) = rows {
            for listed in listed.chunk_by(|a, b| *a as usize / LANES == *b as usize / LANES) {
                let start = listed[0] as usize / LANES * LANES;
                assert!(start < len);
                run.task(start..len.min(start + LANES), listed, &mut events[0])?;
            }
        } else {
            let heavy =
                len * tape.instructions.len() >= WORTH_SHARING || (tape.is_open_ended && events.len() > 1);
            let task = |(at, events): (usize, &mut Events)| {
                if heavy {
                    deadline.check()?;
                }
                run.task(at * task_rows..len.min((at + 1) * task_rows), &[], events)
            };
            let mut queue = events.iter_mut().enumerate();
            match self.threads.helpers() {
                Some(helpers) if heavy && queue.len() > 1 => share(helpers, queue, task)?,
                _ => queue.try_for_each(task)?,
            }
        }

        for &(column, value, ty) in &tape.filled {
            let word = self.uniforms.word(value, ty);
            match rows {
                Rows::All => pool.set_all(column, word),
                Rows::Listed(listed) => {
                    listed
                        .iter()
                        .try_for_each(|&row| pool.fill(column, row as usize..row as usize + 1, word))?;
                }
            }
        }
        Ok(())
    }
}

/// All that the tasks of one run share.
struct Launch<'a> {
    level: Level,
    tape: &'a Tape,
    code: Option<&'a Code>,
    shared: &'a Shared,
    scalars: &'a [f64],
    inputs: &'a Inputs,
    deadline: &'a Deadline,
    reports_for_a_row: usize,
    budget: Option<&'a Budget>,
}

impl Launch<'_> {
    fn task(&self, rows: Range<usize>, listed: &[u32], events: &mut Events) -> Result<()> {
        let &Launch { level, tape, code, shared, scalars, inputs, deadline, reports_for_a_row, budget } =
            self;
        SCRATCH.with_borrow_mut(|Scratch { registers, table, workspace }| {
            let longest = if shared.fetches_ahead { MAX_BATCH_BLOCKS / 2 } else { MAX_BATCH_BLOCKS };
            // Short runs pack their registers closer, and so touch fewer cache lines.
            let blocks = rows.len().div_ceil(LANES).min(longest);
            let upcoming = if blocks == longest && shared.fetches_ahead { &shared.columns[..] } else { &[] };
            let code = code.map(|code| Bound { code, sources: &shared.sources, is_long: blocks == longest });
            let routine = Routine { tape, inputs, records: &shared.records, code };
            let late_blocks = 2 * tape.late_count;
            if registers.len() < late_blocks + tape.register_count * blocks {
                registers.resize(late_blocks + tape.register_count * blocks, Block::zeroed());
            }
            table.clone_from(&shared.table);
            let first = registers.as_mut_ptr();
            table.extend(
                (0..tape.late_count).map(|at| Operand { start: first.wrapping_add(2 * at), stride: 0 }),
            );
            let first = first.wrapping_add(late_blocks);
            table.extend(
                tape.registers
                    .iter()
                    .map(|&at| Operand { start: first.wrapping_add(at as usize * blocks), stride: 1 }),
            );
            if !tape.loops.is_empty() {
                workspace.turns.begin(scalars);
            }
            for start in rows.clone().step_by(blocks * LANES) {
                for &at in &shared.columns {
                    table[at as usize].start = shared.table[at as usize].start.wrapping_add(start / LANES);
                }
                let rows = start..rows.end.min(start + blocks * LANES);
                let batch = Batch { rows, listed, table, upcoming, deadline, reports_for_a_row };
                // SAFETY: each register has `blocks` blocks of this thread's own, a double value two
                // registers in a row, and each late scalar two blocks. Written columns were made dense, are
                // padded to whole blocks, and `rows` lie inside the pool and belong to this task alone.
                // `bind` gave the code's streaming columns their blocks.
                dispatch!(level, simd => unsafe { run_batch(simd, routine, batch, workspace, events) })?;
            }
            budget.map_or(Ok(()), |budget| events.deposits.claim(budget))
        })
    }
}
