//! Moves whole particles, within a pool and between two.

use std::ops::Range;

use super::{Dense, Pool, SHARED, Words};
use crate::device::List;
use crate::error::Result;
use crate::limits::Budget;
use crate::particles::storage::Storage;
use crate::particles::{Column, LANES, prefetch};

/// How far ahead scattered rows are asked for.
const ROWS_AHEAD: usize = 32;

impl Pool {
    /// Removes `rows`, which ascend, by moving particles from the tail into the holes.
    pub fn remove(&mut self, rows: &[u32]) {
        self.bring_home();
        for dense in &mut self.storage[..self.dense_count] {
            let words = &mut dense.words()[..self.len];
            for (last, (at, &row)) in (0..self.len).rev().zip(rows.iter().enumerate().rev()) {
                // Stores wait for memory one after another, unless their lines were asked for.
                prefetch(words.as_ptr().wrapping_add(rows[at.saturating_sub(ROWS_AHEAD)] as usize));
                words[row as usize] = words[last];
            }
        }
        self.len -= rows.len();
    }

    /// Copies each first row over the second, in turn.
    pub fn move_rows(&mut self, moves: &[[u32; 2]]) {
        for dense in &mut self.storage[..self.dense_count] {
            let words = dense.words();
            moves.iter().for_each(|&[from, to]| words[to as usize] = words[from as usize]);
        }
    }

    pub fn copy_rows(&mut self, rows: Range<usize>, to: usize) {
        if rows.start != to && !rows.is_empty() {
            self.storage[..self.dense_count]
                .iter_mut()
                .for_each(|dense| dense.words().copy_within(rows.clone(), to));
        }
    }

    /// A copy of some rows, in which only what differs among them is dense. It is made even past the budget, since
    /// no particle may be lost.
    pub fn part(&self, rows: Range<usize>, capacity: Option<usize>, budget: &Budget) -> Pool {
        let (len, room) = (rows.len(), rows.len().next_multiple_of(LANES));
        let mut part = Pool { len, room, ..Pool::new(&self.shared, capacity, budget) };
        for &Dense { column, ref blocks } in self.dense() {
            let words = &bytemuck::cast_slice::<_, u32>(blocks)[rows.clone()];
            if words.iter().all(|&word| word == words[0]) {
                part.shared[column.index()] = words[0];
            } else {
                let mut dense = Dense { column, blocks: Storage::new(room, part.dense_count) };
                dense.words()[..len].copy_from_slice(words);
                part.places[column.index()] = part.dense_count as u16;
                part.storage.push(dense);
                part.dense_count += 1;
            }
        }
        part.lease = Some(budget.adopt(part.bytes()));
        part
    }

    /// Puts the particles in the order of `rows`, which has each once.
    pub fn reorder(&mut self, rows: &[u32]) {
        self.bring_home();
        let mut old = Vec::new();
        for dense in &mut self.storage[..self.dense_count] {
            old.clear();
            old.extend_from_slice(&dense.words()[..self.len]);
            dense.words().iter_mut().zip(rows).for_each(|(word, &row)| *word = old[row as usize]);
        }
    }

    /// Becomes a copy, at home, of those `rows` of `source`.
    pub fn gather(&mut self, source: &Pool, rows: &[u32]) -> Result<()> {
        if let Some(device) = source.device() {
            self.gather_there(source, Some(&List::upload(device, rows)?), None)?;
            self.bring_home();
            return Ok(());
        }
        self.reset(&source.shared, rows.len())?;
        for dense in source.dense() {
            let words: &[u32] = bytemuck::cast_slice(&dense.blocks);
            for (word, &row) in self.words_mut(dense.column)?.iter_mut().zip(rows) {
                *word = words[row as usize];
            }
        }
        Ok(())
    }

    /// Writes the particles of `source` over `rows`: all of them or, on a fault, none. Both pools are at home.
    pub fn scatter(&mut self, source: &Pool, rows: &[u32]) -> Result<()> {
        self.make_way_for(source)?;
        for dense in &mut self.storage[..self.dense_count] {
            match (source.words(dense.column), dense.words()) {
                (Words::Same(word), words) => rows.iter().for_each(|&row| words[row as usize] = word),
                (Words::Each(new), words) => {
                    rows.iter().zip(new).for_each(|(&row, &new)| words[row as usize] = new)
                }
            }
        }
        Ok(())
    }

    /// Adds the particles of `source`: all of them or, on a fault, none.
    pub fn append(&mut self, source: &Pool) -> Result<()> {
        if source.is_empty() {
            return Ok(());
        }
        if let Some(device) = source.device().or(self.device()) {
            return self.append_there(source, &device.clone());
        }
        if self.is_empty() {
            self.reset_like(source);
        }
        let rows = self.len..self.len + source.len;
        self.reserve(rows.end)?;
        self.make_way_for(source)?;
        for dense in &mut self.storage[..self.dense_count] {
            match source.words(dense.column) {
                Words::Same(word) => dense.words()[rows.clone()].fill(word),
                Words::Each(words) => dense.words()[rows.clone()].copy_from_slice(words),
            }
        }
        self.len = rows.end;
        Ok(())
    }

    /// Makes dense each column in which `source` differs from the word that this pool shares.
    fn make_way_for(&mut self, source: &Pool) -> Result<()> {
        for dense in source.dense() {
            if let (Some(ours), Words::Each(words)) = (self.same(dense.column), source.words(dense.column))
                && words.iter().fold(0, |differences, word| differences | (word ^ ours)) != 0
            {
                self.make_dense(dense.column)?;
            }
        }
        let differs = |pool: &Pool, at: usize| {
            (pool.shared[at] != source.shared[at]) & (pool.places[at] & source.places[at] == SHARED)
        };
        let columns = 0..self.shared.len();
        let pairs = self.shared.iter().zip(&source.shared).zip(self.places.iter().zip(&source.places));
        // One vector sweep settles the usual case, in which nothing differs.
        if pairs.fold(false, |any, ((a, b), (p, q))| any | ((a != b) & (p & q == SHARED))) {
            for at in columns {
                if differs(self, at) {
                    self.make_dense(Column(at as u16))?;
                }
            }
        }
        Ok(())
    }
}
