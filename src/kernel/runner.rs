//! Runs a tape over a pool, in batches, on one thread or many. Work is always cut at the same
//! rows and its events read in order, so the result does not depend on the threads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytemuck::Zeroable;
use rayon::ThreadPool;

use super::lanes::{Batch, MAX_BATCH_BLOCKS, NoiseScratch, Operand, run_batch};
use super::tape::Tape;
use super::uniforms::Uniforms;
use super::{Inputs, Resource};
use crate::error::Result;
use crate::limits::Deadline;
use crate::lock::lock;
use crate::math::simd::{Level, dispatch};
use crate::particles::{Block, LANES, Pool};

/// The rows that a thread takes at a time.
const TASK: usize = 4096;
/// Columns of up to this many bytes in all are taken to be in the cache already. They are not fetched
/// ahead, and run in longer batches, which save on starting loops.
const CACHED_BYTES: usize = 6 << 20;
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
    fn clear(&mut self) {
        self.reports.clear();
        self.words.clear();
        self.refused.clear();
    }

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
    noise: NoiseScratch,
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
    /// Those columns are small enough to be in the cache already.
    cached: bool,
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
    uniforms: Uniforms,
    /// A block for each column in which all particles hold the same word.
    shared_words: Vec<Block>,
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
    let mut pools = lock(&POOLS);
    pools.entry(threads).or_insert_with(|| build().ok().map(Arc::new)).clone()
}

impl Runner {
    pub fn new(threads: Option<usize>) -> Runner {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Runner {
            level: Level::widest(),
            helpers: if threads > 1 { thread_pool(threads.min(256) - 1) } else { None },
            uniforms: Uniforms::default(),
            shared_words: Vec::new(),
            shared: Shared::default(),
            events: Vec::new(),
            tasks: 0,
        }
    }

    #[cfg(test)]
    pub(super) fn at_level(level: Level) -> Runner {
        Runner { level, ..Runner::new(Some(1)) }
    }

    /// The last run's reports, as far as it got: tag, row and words. Rows ascend within a tag.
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

    fn bind(&mut self, tape: &Tape, pool: &mut Pool) {
        let Shared { table, columns, cached } = &mut self.shared;
        table.clear();
        columns.clear();
        if self.shared_words.len() < tape.columns.len() {
            self.shared_words.resize(tape.columns.len(), Block::zeroed());
        }
        for ((&column, block), at) in tape.columns.iter().zip(&mut self.shared_words).zip(0..) {
            table.push(match pool.blocks_ptr(column) {
                Some(start) => {
                    columns.push(at);
                    Operand { start, stride: 1 }
                }
                None => {
                    *block = Block([pool.word(column, 0); LANES]);
                    Operand { start: block, stride: 0 }
                }
            });
        }
        let uniforms = self.uniforms.blocks(tape).iter();
        table.extend(uniforms.map(|blocks| Operand { start: blocks.as_ptr().cast_mut(), stride: 0 }));
        *cached = pool.len() * columns.len() * 4 <= CACHED_BYTES;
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
        self.uniforms.update(tape, inputs);
        for &column in &tape.written {
            pool.words_mut(column)?;
        }
        self.bind(tape, pool);

        let tasks = rows.len().div_ceil(TASK);
        if self.events.len() < tasks {
            self.events.resize_with(tasks, Events::default);
        }
        self.events[..tasks].iter_mut().for_each(Events::clear);
        self.tasks = tasks;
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

        for &(column, value, ty) in &tape.filled {
            let word = self.uniforms.word(value, ty);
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
    SCRATCH.with_borrow_mut(|Scratch { registers, table, noise }| {
        let longest = if shared.cached { MAX_BATCH_BLOCKS } else { MAX_BATCH_BLOCKS / 2 };
        // Short runs pack their registers closer, and so touch fewer cache lines.
        let blocks = rows.len().div_ceil(LANES).min(longest);
        let upcoming = if blocks == longest && !shared.cached { &shared.columns[..] } else { &[] };
        if registers.len() < tape.register_count * blocks {
            registers.resize(tape.register_count * blocks, Block::zeroed());
        }
        table.clone_from(&shared.table);
        let first = registers.as_mut_ptr();
        table.extend(
            tape.registers
                .iter()
                .map(|&at| Operand { start: first.wrapping_add(at as usize * blocks), stride: 1 }),
        );
        for start in rows.clone().step_by(blocks * LANES) {
            for &at in &shared.columns {
                table[at as usize].start = shared.table[at as usize].start.wrapping_add(start / LANES);
            }
            let rows = start..rows.end.min(start + blocks * LANES);
            let batch = Batch { rows: rows.clone(), table, upcoming, resources, noise };
            // SAFETY: each register has `blocks` blocks of this thread's own, a wide value two
            // registers in a row. Written columns were made dense, are padded to whole blocks,
            // and `rows` lie inside the pool and belong to this task alone.
            let refusal = dispatch!(level, simd => unsafe { run_batch(simd, tape, batch, events) });
            events.refused.extend(refusal.map(|tag| (rows, tag)));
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
            let mut queue = lock(&queue);
            let count = queue.len().div_ceil(4 * threads);
            std::array::from_fn(|at| if at < count { queue.next() } else { None })
        };
        if taken[0].is_none() {
            return;
        } else if let Err(fault) = taken.into_iter().flatten().try_for_each(&task) {
            *lock(&outcome) = Err(fault);
            return;
        }
    };
    helpers.in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
}
