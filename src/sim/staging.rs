//! Lays runs of births out as the rows of a pool. Each row gets its id, its place in its run, and a
//! copy of what the run has in common, from which `newborns` works out the rest. What all the runs
//! agree on stays a single word.

use std::ops::Range;

use super::newborns::{UP, range_mark};
use super::queue::{BirthRun, Queue, Sweep};
use crate::effect::Spread;
use crate::error::Result;
use crate::math::quat;
use crate::particles::{AttributeId, Column, Pool, Schema};

/// The births of some runs that are still to be staged.
pub(super) struct Unstaged<'a> {
    pub runs: &'a [BirthRun],
    pub queue: &'a Queue,
    /// How many of the first run are staged already.
    pub done: u64,
}

impl Unstaged<'_> {
    /// Fills `pool`, which holds defaults, with the next births. Says whether `emit` gave any of them
    /// a value or a kind.
    pub fn stage(&mut self, pool: &mut Pool, schema: &Schema, first_id: u64) -> Result<bool> {
        let (mut rows, mut given) = (Rows { range: 0..pool.len(), pool }, false);
        rows.number(first_id)?;
        let (mut has_swept, mut has_turned) = (false, false);
        rows.range = 0..0;
        while rows.range.end < rows.pool.len() {
            let (run, start) = (&self.runs[0], rows.range.end);
            let count = (run.count - self.done).min((rows.pool.len() - start) as u64);
            rows.range = start..start + count as usize;
            rows.start(run, self.done)?;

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
        self.set(Column::FIRST_SHARE, coarse_and_fine(sweep.first + sweep.spacing * done as f64))?;
        self.set(Column::SHARE_SPACING, coarse_and_fine(sweep.spacing))?;
        self.set(Column::END_POSITION, sweep.end.position.to_array())?;
        self.set([Column::END_REST], [sweep.end.rest])
    }

    fn give(&mut self, run: &BirthRun, queue: &Queue, schema: &Schema) -> Result<()> {
        let mut fill = |column, value: f32| self.pool.fill(column, self.range.clone(), value.to_bits());
        fill(Column::GIVEN_KIND, run.kind.into())?;
        for field in queue.fields_of(run) {
            let slot = schema[field.attribute].slot;
            fill(slot.given(), 1.0)?;
            slot.value().zip(field.low).try_for_each(|(column, low)| fill(column, low))?;
            fill(slot.aim(), range_mark(field.spread))?;
            if field.spread != Spread::Fixed {
                slot.target().zip(field.high).try_for_each(|(column, high)| fill(column, high))?;
            }
        }
        Ok(())
    }
}

/// A share, held to between 0 and 1, as a multiple of 2^-23 and what is left. Sums of such multiples
/// are exact in f32 up to 2.
fn coarse_and_fine(share: f64) -> [f32; 2] {
    const GRID: f64 = (1 << 23) as f64;
    let share = share.clamp(0.0, 1.0);
    let coarse = f64::from((share * GRID) as i32) / GRID;
    [coarse as f32, (share - coarse) as f32]
}
