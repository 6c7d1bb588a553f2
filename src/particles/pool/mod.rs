//! A pool: the particles of one kind, as dense columns with no holes.
//!
//! A column in which every particle holds the same word is only that word. It gets memory when
//! one of them comes to differ, so unused and constant attributes cost nothing.
//! That memory is the CPU's, unless the pool is `resident` on a graphics device.

mod on_device;
mod resident;

use std::ops::Range;

use self::resident::Resident;
use super::storage::Storage;
use super::{Block, Column, LANES, prefetch, prefetch_all};
use crate::device::List;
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

/// How far ahead scattered rows are asked for.
const ROWS_AHEAD: usize = 32;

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
