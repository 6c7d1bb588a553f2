//! Changes and copies whole columns of a pool.

use std::ops::Range;

use super::{Dense, Pool, SHARED, Words};
use crate::error::Result;
use crate::limits::Budget;
use crate::particles::{Column, LANES};

impl Pool {
    /// Sets or clears some bits of a column: in the rows where `only_if` is not zero, or else in all.
    pub fn change_bits(
        &mut self,
        column: Column,
        bits: u32,
        are_set: bool,
        only_if: Option<Column>,
    ) -> Result<()> {
        let (kept, added) = (!bits, if are_set { bits } else { 0 });
        if let Some(device) = self.device() {
            let body = "if given.in_all != 0u || word_at(1u, i) != 0u { put(0u, i, (word_at(0u, i) & given.kept) | given.added); }";
            let kernel = device
                .kernel(body)
                .word("in_all", only_if.is_none().into())
                .word("kept", kept)
                .word("added", added);
            return self.change_rows(&[column, only_if.unwrap_or(column)], 1, kernel);
        }
        let change = |word: &mut u32| *word = *word & kept | added;
        match only_if {
            None => self.words_mut(column)?.iter_mut().for_each(change),
            Some(flag) => {
                for row in 0..self.len {
                    if self.word(flag, row) != 0 {
                        change(&mut self.words_mut(column)?[row]);
                    }
                }
            }
        }
        Ok(())
    }

    /// Sets a range of columns to zero.
    #[inline(always)]
    pub fn clear_columns(&mut self, columns: Range<Column>) {
        let (range, first) = (columns.start.index()..columns.end.index(), columns.start.0);
        self.shared[range.clone()].fill(0);
        while let Some(at) = self.places[range.clone()].iter().position(|&place| place != SHARED) {
            self.release(Column(first + at as u16));
        }
    }

    pub fn copy_columns(
        &mut self,
        from: impl IntoIterator<Item = Column>,
        to: impl IntoIterator<Item = Column>,
    ) -> Result<()> {
        let mut pairs = from.into_iter().zip(to);
        match self.resident {
            Some(_) => self.copy_columns_there(pairs.map(Into::into).collect()),
            None => pairs.try_for_each(|(from, to)| self.copy_column(from, to)),
        }
    }

    fn copy_column(&mut self, from: Column, to: Column) -> Result<()> {
        if let Some(word) = self.same(from) {
            self.set_all(to, word);
            return Ok(());
        }
        self.words_mut(to)?;
        let places = [from, to].map(|column| usize::from(self.places[column.index()]));
        if let Ok([from, to]) = self.storage.get_disjoint_mut(places) {
            to.words()[..self.len].copy_from_slice(&from.words()[..self.len]);
        }
        Ok(())
    }

    /// Takes on those columns of a pool of the same length.
    pub fn copy_from(&mut self, source: &Pool, columns: &[Column]) -> Result<()> {
        for &column in columns {
            match source.words(column) {
                Words::Same(word) => self.set_all(column, word),
                Words::Each(words) => self.words_mut(column)?.copy_from_slice(words),
            }
        }
        Ok(())
    }

    /// Becomes a copy of `source` in those columns. The rest mean nothing.
    pub fn back_up(&mut self, source: &Pool, columns: &[Column]) -> Result<()> {
        if source.resident.is_some() {
            return self.gather_there(source, None, Some(columns));
        }
        self.reset(&source.shared, source.len)?;
        self.copy_from(source, columns)
    }

    /// Takes on another layout without copying: each `(old, new)` column of `moves` is kept, and
    /// every other holds its default.
    pub fn rearrange(
        &mut self,
        defaults: &[u32],
        moves: &[(Column, Column)],
        capacity: Option<usize>,
        budget: &Budget,
    ) {
        let mut next = Pool { len: self.len, room: self.room, ..Pool::new(defaults, capacity, budget) };
        next.resident = self.resident.take();
        next.resident.iter_mut().for_each(|resident| resident.columns.fill(None));
        for &(old, new) in moves {
            next.shared[new.index()] = self.shared[old.index()];
            let place = self.places[old.index()];
            if let Some(resident) = next.resident.as_mut().filter(|_| place != SHARED) {
                (resident.columns[usize::from(place)], next.places[new.index()]) = (Some(new), place);
            }
            if let Some(dense) = self.storage.get_mut(usize::from(self.places[old.index()])) {
                next.places[new.index()] = next.dense_count as u16;
                next.storage.push(Dense { column: new, blocks: std::mem::take(&mut dense.blocks) });
                next.dense_count += 1;
            }
        }
        if next.room > next.ceiling.saturating_add(LANES) {
            next.room = next.ceiling.max(next.len).next_multiple_of(LANES);
            for (dense, ordinal) in next.storage.iter_mut().zip(0..) {
                dense.blocks.resize(next.room, ordinal);
            }
        }
        next.lease = Some(budget.adopt(4 * next.storage.len() * next.room));
        *self = next;
    }
}
