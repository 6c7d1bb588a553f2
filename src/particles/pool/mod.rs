//! A pool: the particles of one kind, as dense columns with no holes.
//!
//! A column in which every particle holds the same word is only that word. It gets memory when
//! one of them comes to differ, so unused and constant attributes cost nothing.
//! That memory is the CPU's, unless the pool is `resident` on a graphics device.
//!
//! This file has the memory and the reading and writing of words. `columns` and `rows` copy and move them in bulk, and
//! `on_device` does the same on a device.

mod columns;
mod on_device;
mod resident;
mod rows;

use std::ops::Range;

use self::resident::Resident;
use super::storage::Storage;
use super::{Block, Column, LANES, prefetch_all};
use crate::error::Result;
use crate::limits::{Budget, Lease};

/// A column's words, one for each particle.
#[derive(Clone, Copy)]
pub(crate) enum Words<'a> {
    Same(u32),
    Each(&'a [u32]),
}

struct Dense {
    column: Column,
    blocks: Storage,
}

impl Dense {
    #[inline(always)]
    fn words(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }
}

const SHARED: u16 = u16::MAX;
/// What `Pool::shared` holds for a dense column. It is not zero, so one look tells if a column is in use.
const VARIES: u32 = 1;

/// The default has no columns and no budget: it only holds the place of a pool that is lent out.
#[derive(Default)]
pub(crate) struct Pool {
    len: usize,
    /// The rows that each dense column has memory for: whole blocks.
    room: usize,
    /// Growth stops at this many rows, unless more are asked for.
    ceiling: usize,
    /// For each column, its word while it is not dense.
    shared: Vec<u32>,
    /// For each column, its place in `storage`, or `SHARED`.
    places: Vec<u16>,
    /// The first `dense_count` are columns. The rest is memory kept from those that are no longer dense.
    storage: Vec<Dense>,
    dense_count: usize,
    lease: Option<Lease>,
    /// With this there is no storage, and `places` are its own.
    resident: Option<Box<Resident>>,
}

impl Pool {
    pub fn new(defaults: &[u32], capacity: Option<usize>, budget: &Budget) -> Pool {
        Pool {
            len: 0,
            room: 0,
            ceiling: capacity.unwrap_or(usize::MAX),
            shared: defaults.to_vec(),
            places: vec![SHARED; defaults.len()],
            storage: Vec::new(),
            dense_count: 0,
            lease: Some(budget.empty_lease()),
            resident: None,
        }
    }

    pub fn budget(&self) -> Option<&Budget> {
        self.lease.as_ref().map(Lease::budget)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn dense(&self) -> &[Dense] {
        &self.storage[..self.dense_count]
    }

    pub fn bytes(&self) -> usize {
        let slabs = self.resident.as_ref().map(|resident| &resident.slabs);
        4 * slabs.map_or(self.storage.len() * self.room, |slabs| slabs.width * slabs.room())
    }

    /// Becomes `len` particles that all hold `defaults`, keeping its memory.
    pub fn reset(&mut self, defaults: &[u32], len: usize) -> Result<()> {
        self.empty(defaults);
        self.reserve(len)?;
        self.len = len;
        Ok(())
    }

    fn empty(&mut self, defaults: &[u32]) {
        (self.len, self.dense_count, self.resident) = (0, 0, None);
        self.shared.clear();
        self.shared.extend_from_slice(defaults);
        self.places.clear();
        self.places.resize(defaults.len(), SHARED);
    }

    /// Becomes empty, with the words of the first particle of `source` as those that it shares.
    pub fn reset_like(&mut self, source: &Pool) {
        self.empty(&source.shared);
        for dense in source.dense() {
            self.shared[dense.column.index()] = dense.blocks[0].0[0];
        }
    }

    /// Adds rows, which hold zero in each dense column.
    pub fn extend(&mut self, rows: usize) -> Result<()> {
        let rows = self.len..self.len + rows;
        self.reserve(rows.end)?;
        self.storage[..self.dense_count].iter_mut().for_each(|dense| dense.words()[rows.clone()].fill(0));
        self.len = rows.end;
        Ok(())
    }

    /// Adds columns of zeros, up to `columns` in all.
    pub fn widen(&mut self, columns: usize) {
        self.shared.resize(columns, 0);
        self.places.resize(columns, SHARED);
    }

    /// Asks for the pool's tables to be brought into the cache.
    pub fn prefetch_tables(&self) {
        prefetch_all(&self.shared);
        prefetch_all(&self.places);
        prefetch_all(self.dense());
    }

    /// Asks the same for the first few blocks of each column from `row` on.
    pub fn prefetch_rows(&self, row: usize) {
        let blocks = row / LANES..self.len.div_ceil(LANES);
        self.dense().iter().for_each(|dense| prefetch_all(&dense.blocks[blocks.clone()]));
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    fn claim(&mut self, columns: usize, room: usize) -> Result<()> {
        let bytes = room.saturating_mul(4 * columns);
        self.lease.as_mut().map_or(Ok(()), |lease| lease.resize(bytes, "particles and their trails"))
    }

    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        if rows <= self.room {
            return Ok(());
        } else if self.resident.is_some() {
            return self.reserve_there(rows);
        }
        let columns = self.storage.len();
        let mut room = rows.max((self.room + self.room / 4).min(self.ceiling)).next_multiple_of(LANES);
        if self.claim(columns, room).is_err() {
            room = rows.next_multiple_of(LANES);
            self.claim(columns, room)?;
        }
        self.storage.iter_mut().zip(0..).for_each(|(dense, ordinal)| dense.blocks.resize(room, ordinal));
        self.room = room;
        Ok(())
    }

    #[inline]
    pub fn words(&self, column: Column) -> Words<'_> {
        match self.storage.get(usize::from(self.places[column.index()])) {
            Some(dense) => Words::Each(&bytemuck::cast_slice(&dense.blocks)[..self.len]),
            None => self.words_there(column).map_or(Words::Same(self.shared[column.index()]), Words::Each),
        }
    }

    /// A copy of a dense column of a pool that is on a device.
    #[inline(always)]
    fn words_there(&self, column: Column) -> Option<&[u32]> {
        let (resident, place) = (self.resident.as_ref()?, self.places[column.index()]);
        (place != SHARED).then(|| resident.words(place.into(), self.len))
    }

    /// The word that every particle holds, if the column is not dense.
    #[inline]
    pub fn same(&self, column: Column) -> Option<u32> {
        (self.places[column.index()] == SHARED).then(|| self.shared[column.index()])
    }

    /// Whether any particle may hold something other than zero.
    #[inline]
    pub fn uses(&self, column: Column) -> bool {
        self.shared[column.index()] != 0
    }

    #[inline(always)]
    pub fn word(&self, column: Column, row: usize) -> u32 {
        match self.storage.get(usize::from(self.places[column.index()])) {
            Some(dense) => dense.blocks[row / LANES].0[row % LANES],
            None => self.words_there(column).map_or(self.shared[column.index()], |words| words[row]),
        }
    }

    #[inline(always)]
    pub fn number(&self, column: Column, row: usize) -> f32 {
        f32::from_bits(self.word(column, row))
    }

    #[inline(always)]
    pub fn numbers<const N: usize>(&self, columns: [Column; N], row: usize) -> [f32; N] {
        let mut numbers = [0.0; N];
        for at in 0..N {
            numbers[at] = self.number(columns[at], row);
        }
        numbers
    }

    pub fn id(&self, row: usize) -> u64 {
        u64::from(self.word(Column::ID[0], row)) | u64::from(self.word(Column::ID[1], row)) << 32
    }

    /// Brings the pool home, makes the column dense, and lends its words.
    #[inline(always)]
    pub fn words_mut(&mut self, column: Column) -> Result<&mut [u32]> {
        self.bring_home();
        let place = match self.places[column.index()] {
            SHARED => self.make_dense(column)?,
            place => place.into(),
        };
        Ok(&mut self.storage[place].words()[..self.len])
    }

    /// Returns the column's place.
    fn make_dense(&mut self, column: Column) -> Result<usize> {
        let place = self.dense_count;
        if place == self.storage.len() {
            self.add_storage()?;
        }
        let (dense, word) =
            (&mut self.storage[place], std::mem::replace(&mut self.shared[column.index()], VARIES));
        dense.blocks[..self.len.div_ceil(LANES)].fill(Block([word; LANES]));
        dense.column = column;
        self.places[column.index()] = place as u16;
        self.dense_count += 1;
        Ok(place)
    }

    #[cold]
    fn add_storage(&mut self) -> Result<()> {
        self.claim(self.storage.len() + 1, self.room)?;
        self.storage.push(Dense { column: Column(0), blocks: Storage::new(self.room, self.storage.len()) });
        Ok(())
    }

    /// The start of a dense column, which has `len` rounded up to whole blocks. It stays valid
    /// until the pool next grows or is reset, whatever happens to other columns.
    #[inline]
    pub fn blocks_ptr(&mut self, column: Column) -> Option<*mut Block> {
        let dense = self.storage.get_mut(usize::from(self.places[column.index()]))?;
        Some(dense.blocks.as_mut_ptr())
    }

    #[inline(always)]
    pub fn set(&mut self, column: Column, row: usize, value: f32) -> Result<()> {
        match self.storage.get_mut(usize::from(self.places[column.index()])) {
            Some(dense) => dense.blocks[row / LANES].0[row % LANES] = value.to_bits(),
            None => self.fill(column, row..row + 1, value.to_bits())?,
        }
        Ok(())
    }

    #[inline(always)]
    pub fn fill(&mut self, column: Column, rows: Range<usize>, word: u32) -> Result<()> {
        if self.same(column) != Some(word) {
            match &mut self.words_mut(column)?[rows] {
                [only] => *only = word,
                words => words.fill(word),
            }
        }
        Ok(())
    }

    /// Gives every particle the same word.
    #[inline(always)]
    pub fn set_all(&mut self, column: Column, word: u32) {
        self.shared[column.index()] = word;
        if self.places[column.index()] != SHARED {
            self.release(column);
        }
    }

    /// Keeps a dense column's memory for another.
    fn release(&mut self, column: Column) {
        let place = self.places[column.index()];
        if let Some(resident) = &mut self.resident {
            (resident.columns[usize::from(place)], self.places[column.index()]) = (None, SHARED);
            return;
        }
        self.dense_count -= 1;
        self.places[self.storage[self.dense_count].column.index()] = place;
        self.places[column.index()] = SHARED;
        self.storage.swap(place.into(), self.dense_count);
    }
}
