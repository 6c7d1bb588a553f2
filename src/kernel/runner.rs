//! Runs a tape over a pool, in batches, on one thread or many. Work is always cut at the same
//! rows and its events read in order, so the result does not depend on the threads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::ThreadPool;

use super::lanes::{MAX_BATCH_BLOCKS, Operand, run_batch};
use super::program::{evaluate, evaluate_call};
use super::tape::{Place, Tape};
use super::{Inputs, Op, Resource, Type};
use crate::error::Result;
use crate::limits::Deadline;
use crate::particles::{Block, LANES, Pool};

/// The rows that a thread takes at a time.
const TASK: usize = 4096;
/// Long batches save on starting loops, but short ones hide more of the wait for memory. Columns
/// of up to this many bytes in all are taken to be in the cache already.
const CACHED_BYTES: usize = 4 << 20;
/// Below this many instructions times rows, waking other threads costs more than it saves.
const WORTH_SHARING: usize = 1 << 19;

/// What one task hands back.
#[derive(Default)]
pub(super) struct Events {
    /// A report's tag, its row, and where its words end.
    reports: Vec<(u32, u32, u32)>,
    words: Vec<f32>,
    refused: Vec<(Range<usize>, u32)>,
}

impl Events {
    pub fn push(&mut self, tag: u32, row: usize, words: impl Iterator<Item = f32>) {
        self.words.extend(words);
        self.reports.push((tag, row as u32, self.words.len() as u32));
    }
}

/// A thread's registers, and its table of operands.
#[derive(Default)]
struct Scratch {
    registers: Vec<Block>,
    table: Vec<Operand>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The operands that all threads share: columns from row 0, and uniforms.
#[derive(Default)]
struct Shared {
    table: Vec<Operand>,
    /// The places in `table` that are dense columns, and those that are registers.
    columns: Vec<u32>,
    registers: Vec<(u32, u32)>,
    batch_blocks: usize,
}

// SAFETY: the pointers are followed only inside `Runner::run`, which holds the pool exclusively
// and gives each task rows of its own; uniforms are only read.
unsafe impl Sync for Shared {}
// SAFETY: as above; between runs they are stale and unused.
unsafe impl Send for Shared {}

pub(crate) struct Runner {
    level: Level,
    /// The threads besides the caller's own.
    helpers: Option<Arc<ThreadPool>>,
    scalars: Vec<f64>,
    uniforms: Vec<Block>,
    shared: Shared,
    events: Vec<Events>,
    tasks: usize,
}

/// Effects share their threads, so that reloads and seeks start none.
fn thread_pool(threads: usize) -> Option<Arc<ThreadPool>> {
    static POOLS: LazyLock<Mutex<HashMap<usize, Option<Arc<ThreadPool>>>>> = LazyLock::new(Mutex::default);
    let build = || {
        rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("ennead-{at}")).build()
    };
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    pools.entry(threads).or_insert_with(|| build().ok().map(Arc::new)).clone()
}

impl Runner {
    pub fn new(threads: Option<usize>) -> Runner {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Runner {
            level: Level::new(),
            helpers: if threads > 1 { thread_pool(threads.min(256) - 1) } else { None },
            scalars: Vec::new(),
            uniforms: Vec::new(),
            shared: Shared::default(),
            events: Vec::new(),
            tasks: 0,
        }
    }

    #[cfg(test)]
    pub(super) fn at_level(level: Level) -> Runner {
        Runner { level, ..Runner::new(Some(1)) }
    }

    /// The last run's reports: tag, row and words. Rows ascend within a tag.
    pub fn reports(&self) -> impl Iterator<Item = (u32, usize, &[f32])> {
        self.events[..self.tasks].iter().flat_map(|events| {
            events.reports.iter().scan(0, |start, &(tag, row, end)| {
                let start = std::mem::replace(start, end as usize);
                Some((tag, row as usize, &events.words[start..end as usize]))
            })
        })
    }

    /// The batches that the last run left untouched, each with its refusal's tag.
    pub fn refused(&self) -> impl Iterator<Item = (Range<usize>, u32)> {
        self.events[..self.tasks].iter().flat_map(|events| events.refused.iter().cloned())
    }

    fn run_prelude(&mut self, tape: &Tape, inputs: &Inputs) {
        let scalars = &mut self.scalars;
        scalars.clear();
        scalars.extend_from_slice(&tape.constants);
        let scalars = &mut scalars[..];
        for step in &tape.prelude {
            let (result, [a, b, c]) = (step.result as usize, step.args.map(|at| at as usize));
            if let Op::Call(function) = step.op {
                let outputs = evaluate_call(
                    function,
                    tape.call_args[a..b].iter().map(|&(at, ty)| (ty, scalars[at as usize])),
                );
                scalars[result..][..outputs.len()].copy_from_slice(&outputs);
            } else {
                scalars[result] = evaluate(step.op, &[scalars[a], scalars[b], scalars[c]], inputs);
            }
        }
    }

    fn bind(&mut self, tape: &Tape, pool: &mut Pool) {
        let Shared { table, columns, registers, .. } = &mut self.shared;
        table.clear();
        columns.clear();
        registers.clear();
        if self.uniforms.len() < 2 * tape.places.len() {
            self.uniforms.resize(2 * tape.places.len(), Block::zeroed());
        }
        let mut next = self.uniforms.as_mut_ptr();
        let mut uniform = |block: Block, count: usize| {
            let start = next;
            for _ in 0..count {
                // SAFETY: `uniforms` has two blocks for each place, and a place takes at most two.
                unsafe { next.write(block) };
                next = next.wrapping_add(1);
            }
            Operand { start, stride: 0 }
        };
        for (at, &place) in (0..).zip(&tape.places) {
            table.push(match place {
                Place::Register(register) => {
                    registers.push((at, register));
                    Operand { start: std::ptr::null_mut(), stride: 1 }
                }
                Place::Column(column) => match pool.blocks_ptr(column) {
                    Some(start) => {
                        columns.push(at);
                        Operand { start, stride: 1 }
                    }
                    None => uniform(Block([pool.word(column, 0); LANES]), 1),
                },
                Place::Uniform(value, Type::Wide) => {
                    uniform(bytemuck::cast([self.scalars[value as usize]; LANES / 2]), 2)
                }
                Place::Uniform(value, ty) => {
                    uniform(Block([ty.to_word(self.scalars[value as usize]); LANES]), 1)
                }
            });
        }
    }

    /// Runs `tape` on `rows`, which are the whole pool or a batch that an earlier run refused.
    pub fn run(
        &mut self,
        tape: &Tape,
        pool: &mut Pool,
        rows: Range<usize>,
        inputs: &Inputs,
        deadline: &Deadline,
    ) -> Result<()> {
        assert!(rows.start.is_multiple_of(LANES) && rows.end <= pool.len());
        assert!(rows.end.is_multiple_of(LANES) || rows.end == pool.len());
        self.tasks = 0;
        self.run_prelude(tape, inputs);
        for &column in &tape.written {
            pool.words_mut(column)?;
        }
        self.bind(tape, pool);
        let cached = pool.len() * self.shared.columns.len() * 4 <= CACHED_BYTES;
        self.shared.batch_blocks = if cached { MAX_BATCH_BLOCKS } else { MAX_BATCH_BLOCKS / 2 };

        let tasks = rows.len().div_ceil(TASK);
        if self.events.len() < tasks {
            self.events.resize_with(tasks, Events::default);
        }
        let heavy = rows.len() * tape.instructions.len() >= WORTH_SHARING;
        let task = |(at, events): (usize, &mut Events)| {
            if heavy {
                deadline.check()?;
            }
            let start = rows.start + at * TASK;
            run_task(
                self.level,
                tape,
                &self.shared,
                &inputs.resources,
                start..rows.end.min(start + TASK),
                events,
            );
            Ok::<(), crate::Fault>(())
        };
        let mut queue = self.events[..tasks].iter_mut().enumerate();
        match &self.helpers {
            Some(helpers) if heavy && tasks > 1 => share(helpers, queue, task)?,
            _ => queue.try_for_each(task)?,
        }
        self.tasks = tasks;

        for &(column, value, ty) in &tape.filled {
            let word = ty.to_word(self.scalars[value as usize]);
            if rows.len() == pool.len() {
                pool.set_all(column, word);
            } else {
                pool.fill(column, rows.clone(), word)?;
            }
        }
        Ok(())
    }
}

fn run_task(
    level: Level,
    tape: &Tape,
    shared: &Shared,
    resources: &[Resource],
    rows: Range<usize>,
    events: &mut Events,
) {
    events.reports.clear();
    events.words.clear();
    events.refused.clear();
    SCRATCH.with_borrow_mut(|Scratch { registers, table }| {
        // Short runs pack their registers closer, and so touch fewer cache lines.
        let blocks = rows.len().div_ceil(LANES).min(shared.batch_blocks);
        if registers.len() < tape.registers * blocks {
            registers.resize(tape.registers * blocks, Block::zeroed());
        }
        table.clone_from(&shared.table);
        for &(at, register) in &shared.registers {
            table[at as usize].start = registers.as_mut_ptr().wrapping_add(register as usize * blocks);
        }
        for start in rows.clone().step_by(blocks * LANES) {
            for &at in &shared.columns {
                table[at as usize].start = shared.table[at as usize].start.wrapping_add(start / LANES);
            }
            let batch = start..rows.end.min(start + blocks * LANES);
let upcoming = if blocks == shared.batch_blocks { &shared.columns[..] } else { &[] };
            // SAFETY: each register has `blocks` blocks of this thread's own, a wide value two
            // registers in a row. Written columns were made dense, are padded to whole blocks,
            // and `rows` lie inside the pool and belong to this task alone.
            let refusal = dispatch!(level, simd => unsafe { run_batch(simd, tape, table, upcoming, resources, batch.clone(), events) });
            events.refused.extend(refusal.map(|tag| (batch, tag)));
        }
    });
}

/// Works through `queue` on this thread, joined by the helpers as they wake. Each thread takes
/// several neighbouring tasks at once, and fewer toward the end, so that all finish together.
fn share<T: Send>(
    helpers: &ThreadPool,
    queue: impl ExactSizeIterator<Item = T> + Send,
    task: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    const MOST_AT_ONCE: usize = 8;
    let (threads, queue, outcome) =
        (helpers.current_num_threads() + 1, Mutex::new(queue), Mutex::new(Ok(())));
    let work = || loop {
        let taken: [Option<T>; MOST_AT_ONCE] = {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            let count = queue.len().div_ceil(4 * threads);
            std::array::from_fn(|at| if at < count { queue.next() } else { None })
        };
        if taken[0].is_none() {
            return;
        } else if let Err(fault) = taken.into_iter().flatten().try_for_each(&task) {
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = Err(fault);
            return;
        }
    };
    helpers.in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
}
