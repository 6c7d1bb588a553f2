//! Lays runs of births out as the rows of a pool. Each row gets its id, its place in its run, and a
//! copy of what the run has in common, from which `newborns` works out the rest. What all the runs
//! agree on stays a single word.
//!
//! For a device, each run is laid out as one row, which is repeated there.

use std::ops::Range;

use crate::device::{Device, Runs};
use crate::effect::Spread;
use crate::error::Result;
use crate::math::number::Double;
use crate::math::quat;
use crate::particles::{AttributeId, Column, Pool, Schema, Slot};
use crate::sim::controls::queue::{BirthRun, Queue, Sweep};
use crate::sim::stages::newborns::{UP, range_mark};

/// The births of some runs that are still to be staged.
pub(crate) struct Unstaged<'a> {
    pub runs: &'a [BirthRun],
    pub queue: &'a Queue,
    /// How many of the first run are staged already.
    pub done: u64,
}

impl Unstaged<'_> {
    /// Takes so many births as a row for each run, as a `Batch` has them. Says whether `emit` gave any a value or a kind.
    pub fn tabulate(&mut self, births: u64, schema: &Schema, device: &Device) -> Result<(Pool, bool)> {
        let mut ends =
            self.runs.iter().scan(0, |end, run| Some(*end + run.count).inspect(|&next| *end = next));
        let rows = ends.position(|end| end - self.done >= births).map_or(self.runs.len(), |last| last + 1);
        let mut table = Pool::new(&[], None, device.budget());
        table.reset(schema.defaults(), rows)?;
        self.lay_out(&mut table, schema, Some(births)).map(|given| (table, given))
    }

    /// Makes `pool` the next births, one for each of `ids`. Says whether `emit` gave any of them a value or a kind.
    #[inline]
    pub fn stage(
        &mut self,
        pool: &mut Pool,
        schema: &Schema,
        ids: Range<u64>,
        device: Option<&Device>,
    ) -> Result<bool> {
        let runs = self.runs;
        if let Some(device) = device.or_else(|| Some(runs[0].batch.as_ref()?.device())) {
            return self.stage_there(pool, schema, ids, device);
        }
        pool.reset(schema.defaults(), (ids.end - ids.start) as usize)?;
        Rows { range: 0..pool.len(), pool }.number(ids.start)?;
        self.lay_out(pool, schema, None)
    }

    fn stage_there(
        &mut self,
        pool: &mut Pool,
        schema: &Schema,
        ids: Range<u64>,
        device: &Device,
    ) -> Result<bool> {
        let (count, done, runs) = (ids.end - ids.start, self.done, self.runs);
        let mut repeat = |table: &Pool, runs: &Runs, first: u64| {
            let (sources, ordinals) = runs.find(first as usize..(first + count) as usize, 0)?;
            pool.gather_there(table, Some(&sources), None)?;
            pool.load(&ordinals, None, &[(Column::ORDINAL, 0)])
        };
        let given = if let Some(batch) = &runs[0].batch {
            self.done += count;
            repeat(&batch.table, batch.runs()?, done).map(|()| batch.given)?
        } else {
            let (mut table, given) = self.tabulate(count, schema, device)?;
            table.send(device)?;
            repeat(&table, &runs_of(&table, Column::ORDINAL, device)?, 0).map(|()| given)?
        };
        const NUMBER: &str = "
            let low = given.low + given.first_row + i;
            put(0u, i, low);
            if given.carries != 0u { put(1u, i, given.high + u32(low < given.low)); }";
        let (high, carries) = ((ids.start >> 32) as u32, ids.start >> 32 != ids.end >> 32);
        pool.set_all(Column::ID[1], high);
        let kernel = device
            .kernel(NUMBER)
            .word("low", ids.start as u32)
            .word("high", high)
            .word("carries", carries.into());
        pool.change_rows(&Column::ID, 1 + usize::from(carries), kernel).map(|()| given)
    }

    /// Fills `pool`, which holds defaults: with a row for each birth, or else for each run in so many births.
    #[inline]
    fn lay_out(&mut self, pool: &mut Pool, schema: &Schema, mut by_run: Option<u64>) -> Result<bool> {
        let (mut rows, mut given) = (Rows { range: 0..0, pool }, false);
        let (mut has_swept, mut has_turned) = (false, false);
        while rows.range.end < rows.pool.len() {
            let (run, start) = (&self.runs[0], rows.range.end);
            let count = (run.count - self.done).min(by_run.unwrap_or((rows.pool.len() - start) as u64));
            rows.range = start..start + by_run.map_or(count as usize, |_| 1);
            rows.start(run, self.done)?;
            if let Some(left) = &mut by_run {
                *left -= count;
                rows.set([Column::ORDINAL], [count as f32])?;
                rows.set(
                    Column::ID,
                    [0, 32].map(|shift| f32::from_bits((run.asker.particle >> shift) as u32)),
                )?;
            }

            // Once one run has written these columns, every later one must.
            let sweep = self.queue.sweep_of(run);
            let turn = sweep.map(|sweep| sweep.end.rotation).filter(|&end| end != run.start.rotation);
            (has_swept, has_turned) = (has_swept || sweep.is_some(), has_turned || turn.is_some());
            if has_swept {
                rows.sweep(sweep.unwrap_or(Sweep { end: run.start, first: 0.0, spacing: 0.0 }), self.done)?;
            }
            if has_turned {
                rows.set(Column::END_ROTATION, turn.unwrap_or_default())?;
            }
            if run.kind != 0 || !run.fields.is_empty() {
                given = true;
                rows.give(run, self.queue, schema)?;
            }
            self.done += count;
            if self.done == run.count {
                (self.runs, self.done) = (&self.runs[1..], 0);
            }
        }
        Ok(given)
    }
}

/// The rows of one run.
struct Rows<'a> {
    pool: &'a mut Pool,
    range: Range<usize>,
}

impl Rows<'_> {
    #[inline(always)]
    fn set_word(&mut self, column: Column, word: u32) -> Result<()> {
        // The first run sets the word that the pool shares, which later ones usually repeat.
        if self.range.start == 0 {
            self.pool.set_all(column, word);
            return Ok(());
        }
        self.pool.fill(column, self.range.clone(), word)
    }

    #[inline(always)]
    fn set<const N: usize>(&mut self, columns: [Column; N], values: [f32; N]) -> Result<()> {
        for (column, value) in columns.into_iter().zip(values) {
            self.set_word(column, value.to_bits())?;
        }
        Ok(())
    }

    /// Gives each row the word for its place among them.
    #[inline(always)]
    fn enumerate(&mut self, column: Column, word: impl Fn(u32) -> u32) -> Result<()> {
        if self.range.len() == 1 {
            return self.set_word(column, word(0));
        }
        let words = &mut self.pool.words_mut(column)?[self.range.clone()];
        words.iter_mut().enumerate().for_each(|(at, slot)| *slot = word(at as u32));
        Ok(())
    }

    fn number(&mut self, first_id: u64) -> Result<()> {
        let high_half = |at: u32| ((first_id + u64::from(at)) >> 32) as u32;
        self.enumerate(Column::ID[0], |at| (first_id as u32).wrapping_add(at))?;
        if high_half(0) == high_half(self.range.len() as u32) {
            self.set_word(Column::ID[1], high_half(0))
        } else {
            self.enumerate(Column::ID[1], high_half)
        }
    }

    /// `done` of the run's births came before these.
    fn start(&mut self, run: &BirthRun, done: u64) -> Result<()> {
        let (start, index) = (run.start, if done < run.group { done } else { done % run.group } + 1);
        self.enumerate(Column::ORDINAL, |at| (at as i32 as f32).to_bits())?;
        self.set([Column::INDEX, Column::COUNT, Column::REST], [index as f32, run.group as f32, start.rest])?;
        self.set(AttributeId::POSITION.slot().columns(), start.position.to_array())?;
        self.set(AttributeId::ROTATION.slot().columns(), start.rotation)?;
        self.set(AttributeId::DIRECTION.slot().columns(), quat::rotate(start.rotation, UP))
    }

    fn sweep(&mut self, sweep: Sweep, done: u64) -> Result<()> {
        self.set(
            Column::FIRST_SHARE,
            coarse_and_fine(sweep.first + sweep.spacing * done as f64).map(|part| part as f32),
        )?;
        self.set(Column::SHARE_SPACING, coarse_and_fine(sweep.spacing).map(|part| part as f32))?;
        self.set(Column::END_POSITION, sweep.end.position.to_array())?;
        self.set([Column::END_REST], [sweep.end.rest])
    }

    fn give(&mut self, run: &BirthRun, queue: &Queue, schema: &Schema) -> Result<()> {
        let mut fill = |column, value: f32| self.pool.fill(column, self.range.clone(), value.to_bits());
        fill(Column::GIVEN_KIND, run.kind.into())?;
        for field in queue.fields_of(run) {
            given_columns(schema[field.attribute].slot, field.spread).try_for_each(|(column, given)| {
                match given {
                    Given::Number(number) => fill(column, number),
                    Given::Low(at) => fill(column, field.low[at]),
                    Given::High(at) => fill(column, field.high[at]),
                }
            })?;
        }
        Ok(())
    }
}

/// What a column of a newborn gets from a field of `emit`: a number, or a component of one of its ends.
pub(crate) enum Given {
    Number(f32),
    Low(usize),
    High(usize),
}

#[inline]
pub(super) fn given_columns(slot: Slot, spread: Spread) -> impl Iterator<Item = (Column, Given)> {
    let flags = [(slot.given(), Given::Number(1.0)), (slot.aim(), Given::Number(range_mark(spread)))];
    let high = slot.target().zip((0..).map(Given::High)).filter(move |_| spread != Spread::Fixed);
    flags.into_iter().chain(slot.value().zip((0..).map(Given::Low))).chain(high)
}

/// A share, held to between 0 and 1, as a multiple of 2^-23 and what is left. Sums of such multiples
/// are exact in f32 up to 2.
pub(crate) fn coarse_and_fine<D: Double>(share: D) -> [D; 2] {
    const GRID: f64 = (1 << 23) as f64;
    let share = share.between(0.0, 1.0);
    let coarse = (share * share.literal(GRID)).rounded_down() * share.literal(1.0 / GRID);
    [coarse, share - coarse]
}

/// From a column of their lengths, as f32s.
pub(crate) fn runs_of(pool: &Pool, counts: Column, device: &Device) -> Result<Runs> {
    let lengths = device.array(pool.len())?;
    let kernel = device.kernel("lengths[given.first_row + i] = u32(number_at(0u, i));");
    pool.read_rows(&[counts], kernel.write("lengths", &lengths))?;
    Runs::new(&lengths, 0..pool.len())
}
