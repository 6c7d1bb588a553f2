//! A pool on a graphics device. Its columns that are one word stay with the CPU, as do its length and its shape.
//!
//! What a step does to whole pools is done there. Anything else is still right, if slow: a column that is read is
//! copied back, and a pool that is changed row by row comes home.

use std::ops::Range;
use std::sync::OnceLock;

use super::resident::Resident;
use super::{Dense, Pool, SHARED, VARIES};
use crate::device::{Array, Device, Kernel, List};
use crate::error::Result;
use crate::particles::slabs::{Along, Move, NONE, Side, Slabs, copy};
use crate::particles::storage::Storage;
use crate::particles::{Column, LANES};

/// Kernels read the columns that they were given by their places in that list, at their own row.
const COLUMNS: &str = "
fn word_at(column: u32, row: u32) -> u32 {
    let entry = given.table[column];
    if entry.x == NONE { return entry.y; }
    return slab[entry.x + row];
}
fn number_at(column: u32, row: u32) -> f32 { return bitcast<f32>(word_at(column, row)); }
fn vector_at(column: u32, row: u32) -> vec3f {
    return vec3f(number_at(column, row), number_at(column + 1u, row), number_at(column + 2u, row));
}";
const PUT: &str = "fn put(column: u32, row: u32, word: u32) { slab[given.table[column].x + row] = word; }";

/// The last row takes the last hole, and so on down. A row that moves into a hole may then have to move again, so each
/// hole follows links to the row that ends in it.
const LINK_TAIL: &str = "
let row = given.tail + i;
var low = i;
var high = given.count;
while low < high {
    let middle = (low + high) / 2u;
    if removed[middle] < row { low = middle + 1u; } else { high = middle; }
}
links[i] = select(i, low, low < given.count && removed[low] == row);";
const FOLLOW_LINKS: &str = "
var at = i;
for (var hops = 0u; hops < 256u && links[at] != at; hops++) { at = links[at]; }
ends[i] = given.tail + at;";
const HOP_BITS: u32 = 8;

impl Pool {
    /// The device that it is on, if it is not at home.
    #[inline]
    pub fn device(&self) -> Option<&Device> {
        self.resident.as_ref().map(|resident| &resident.slabs.device)
    }

    fn there(&self) -> &Resident {
        self.resident.as_ref().expect("the pool is on a device")
    }

    /// For changing it.
    fn open(&mut self) -> &mut Resident {
        let resident = self.resident.as_mut().expect("the pool is on a device");
        resident.copies.clear();
        resident.copies.resize_with(resident.columns.len(), OnceLock::new);
        resident
    }

    /// `len` particles that all hold `defaults`.
    pub fn on_device(device: &Device, defaults: &[u32], len: usize) -> Result<Pool> {
        let mut pool = Pool::new(defaults, None, device.budget());
        pool.reset_on(device, defaults, len).map(|()| pool)
    }

    pub fn reset_on(&mut self, device: &Device, defaults: &[u32], len: usize) -> Result<()> {
        self.empty(defaults);
        self.settle_on(Resident { slabs: Slabs::new(device), columns: Vec::new(), copies: Vec::new() });
        self.open().fit(len, 0, 0)?;
        self.len = len;
        Ok(())
    }

    fn settle_on(&mut self, resident: Resident) {
        (self.storage, self.dense_count, self.room) = (Vec::new(), 0, 0);
        self.lease = Some(resident.slabs.device.budget().empty_lease());
        self.resident = Some(Box::new(resident));
        self.open();
    }

    /// Moves it to the device, unless it is there.
    pub fn send(&mut self, device: &Device) -> Result<()> {
        if self.device().is_some_and(|own| own.is(device)) {
            return Ok(());
        }
        self.bring_home();
        self.copy_on(device).map(|resident| self.settle_on(resident))
    }

    fn copy_on(&self, device: &Device) -> Result<Resident> {
        let mut slabs = Slabs::new(device);
        slabs.fit(self.len, self.dense_count, 0, &[])?;
        for (place, dense) in self.dense().iter().enumerate() {
            let words: &[u32] = bytemuck::cast_slice(&dense.blocks);
            slabs.parts(self.len).for_each(|(slab, rows)| slab.write(slabs.offset(place), &words[rows]));
        }
        Ok(Resident {
            slabs,
            columns: self.dense().iter().map(|dense| Some(dense.column)).collect(),
            copies: Vec::new(),
        })
    }

    /// Moves it to the CPU's memory, unless it is there. That is done even past the budget, since no particle may be lost.
    #[inline]
    pub fn bring_home(&mut self) {
        if let Some(resident) = self.resident.take() {
            self.take_back(*resident);
        }
    }

    #[cold]
    fn take_back(&mut self, mut resident: Resident) {
        self.room = self.len.next_multiple_of(LANES);
        for (place, column) in Vec::from_iter(resident.used()) {
            let words = resident.copies[place].take().unwrap_or_else(|| resident.read(place, self.len));
            let mut dense = Dense { column, blocks: Storage::new(self.room, self.dense_count) };
            dense.words()[..self.len].copy_from_slice(&words[..self.len]);
            self.places[column.index()] = self.dense_count as u16;
            self.storage.push(dense);
            self.dense_count += 1;
        }
        self.lease = Some(resident.slabs.device.budget().adopt(self.bytes()));
    }

    /// After a reload: it stays on its device if that is this one, and otherwise comes home.
    pub fn hand_to(&mut self, device: Option<&Device>) {
        match (&mut self.resident, device) {
            (Some(resident), Some(device)) if resident.slabs.device.is(device) => {
                resident.slabs.arrays.iter_mut().for_each(|slab| slab.hand_to(device));
                resident.slabs.device = device.clone();
            }
            _ => self.bring_home(),
        }
    }

    pub(super) fn reserve_there(&mut self, rows: usize) -> Result<()> {
        let (room, len) = (self.there().slabs.room(), self.len);
        if rows <= room {
            return Ok(());
        }
        let ample = rows.max((room + room.min(self.there().slabs.rows) / 4).min(self.ceiling));
        self.open().fit(ample, 0, len).or_else(|_| self.open().fit(rows, 0, len))
    }

    /// Where a dense column starts in each slab.
    fn offset(&self, column: Column) -> Option<usize> {
        let place = self.places[column.index()];
        (place != SHARED).then(|| self.there().slabs.offset(place.into()))
    }

    /// Gives those columns memory, which holds their words if it is `filled`.
    fn add_columns(&mut self, columns: impl IntoIterator<Item = Column>, is_filled: bool) -> Result<()> {
        let mut wanted = Vec::from_iter(columns.into_iter().filter(|&column| self.same(column).is_some()));
        wanted.sort_unstable();
        wanted.dedup();
        let (len, resident) = (self.len, self.open());
        if wanted.is_empty() {
            return Ok(());
        }
        resident.fit(resident.slabs.room(), resident.used().count() + wanted.len(), len)?;
        let mut fills = Vec::new();
        for column in wanted {
            let columns = &mut self.open().columns;
            let place = columns.iter().position(Option::is_none).unwrap_or(columns.len());
            columns.resize(columns.len().max(place + 1), None);
            columns[place] = Some(column);
            self.places[column.index()] = place as u16;
            let word = std::mem::replace(&mut self.shared[column.index()], VARIES);
            fills.extend(is_filled.then_some(Move::Fill { word, to: self.there().slabs.offset(place) }));
        }
        copy(None, self.open().slabs.side(Along::From(0)), len, &fills)
    }

    /// Makes those columns dense, for a shader that is about to write them.
    pub fn open_columns(&mut self, columns: impl IntoIterator<Item = Column>) -> Result<()> {
        self.add_columns(columns, true)
    }

    /// What gives the column `to` of this pool the words of the column `from` of `source`.
    fn moving(&self, source: &Pool, [from, to]: [Column; 2]) -> Option<Move> {
        let to = self.offset(to)?;
        Some(
            source
                .offset(from)
                .map_or(Move::Fill { word: source.shared[from.index()], to }, |from| Move::Copy { from, to }),
        )
    }

    /// Over `count` of its rows, writes some columns of as many rows of `source`, which is on the same device.
    fn take_rows(
        &mut self,
        rows: Along<'_>,
        source: (&Pool, Along<'_>),
        count: usize,
        pairs: &[[Column; 2]],
    ) -> Result<()> {
        let differ = |&&[from, to]: &&[Column; 2]| {
            source.0.same(from).is_none() || source.0.same(from) != self.same(to)
        };
        self.open_columns(Vec::from_iter(pairs.iter().filter(differ).map(|pair| pair[1])))?;
        let moves = Vec::from_iter(pairs.iter().filter_map(|&pair| self.moving(source.0, pair)));
        copy(Some(source.0.there().slabs.side(source.1)), self.there().slabs.side(rows), count, &moves)
    }

    /// The same over all its rows.
    fn take_columns(&mut self, source: &Pool, rows: Along<'_>, pairs: &[[Column; 2]]) -> Result<()> {
        let (dense, same): (Vec<[Column; 2]>, Vec<_>) =
            pairs.iter().partition(|pair| source.same(pair[0]).is_none());
        self.add_columns(dense.iter().map(|pair| pair[1]), false)?;
        same.into_iter().for_each(|[from, to]| self.set_all(to, source.shared[from.index()]));
        self.take_rows(Along::From(0), (source, rows), self.len, &dense)
    }

    fn all_columns(&self) -> Vec<[Column; 2]> {
        (0..self.shared.len() as u16).map(|at| [Column(at); 2]).collect()
    }

    /// Runs `work` with `source` on that device.
    fn with_there<R>(source: &Pool, device: &Device, work: impl FnOnce(&Pool) -> Result<R>) -> Result<R> {
        if source.resident.is_some() {
            return work(source);
        }
        let (shared, places) = (source.shared.clone(), source.places.clone());
        let mut sent = Pool { len: source.len, shared, places, ..Pool::default() };
        sent.settle_on(source.copy_on(device)?);
        work(&sent)
    }

    /// For each pair of columns, gives the second in this pool the first of `source`: of those of its rows, or else
    /// of all. Both are on one device.
    pub fn copy_in(&mut self, source: &Pool, rows: Option<&List>, pairs: &[[Column; 2]]) -> Result<()> {
        self.take_columns(
            source,
            rows.map_or(Along::From(0), |rows| Along::Listed(rows, 0..source.len)),
            pairs,
        )
    }

    /// The same, over those of this pool's rows.
    pub fn copy_over(&mut self, rows: &List, source: &Pool, pairs: &[[Column; 2]]) -> Result<()> {
        self.take_rows(Along::Listed(rows, 0..self.len), (source, Along::From(0)), rows.len(), pairs)
    }

    pub(super) fn copy_columns_there(&mut self, pairs: Vec<[Column; 2]>) -> Result<()> {
        let (dense, same): (Vec<[Column; 2]>, Vec<_>) =
            pairs.iter().partition(|pair| self.same(pair[0]).is_none());
        self.add_columns(dense.iter().map(|pair| pair[1]), false)?;
        same.into_iter().for_each(|[from, to]| self.set_all(to, self.shared[from.index()]));
        let moves = Vec::from_iter(dense.into_iter().filter_map(|pair| self.moving(self, pair)));
        copy(None, self.there().slabs.side(Along::From(0)), self.len, &moves)
    }

    /// Becomes a copy of some columns of `source`, which is on a device: of those rows, or else of all.
    pub fn gather_there(
        &mut self,
        source: &Pool,
        rows: Option<&List>,
        columns: Option<&[Column]>,
    ) -> Result<()> {
        let len = rows.map_or(source.len, List::len);
        self.reset_on(&source.there().slabs.device, &vec![0; source.shared.len()], len)?;
        let pairs = columns
            .map_or_else(|| source.all_columns(), |columns| columns.iter().map(|&one| [one; 2]).collect());
        self.copy_in(source, rows, &pairs)
    }

    /// A copy of a pool that is on a device.
    pub fn copy(&self) -> Result<Pool> {
        let mut copy = Pool::default();
        copy.gather_there(self, None, None).map(|()| copy)
    }

    pub(in crate::particles) fn scatter_there(&mut self, source: &Pool, rows: &List) -> Result<()> {
        Pool::with_there(source, rows.device(), |source| self.copy_over(rows, source, &source.all_columns()))
    }

    pub(super) fn append_there(&mut self, source: &Pool, device: &Device) -> Result<()> {
        self.send(device)?;
        let first = self.len;
        self.reserve(first + source.len)?;
        if first == 0 {
            self.widen(self.shared.len().max(source.shared.len()));
            source
                .all_columns()
                .into_iter()
                .for_each(|[column, _]| self.set_all(column, source.shared[column.index()]));
        }
        Pool::with_there(source, device, |source| {
            self.take_rows(Along::From(first), (source, Along::From(0)), source.len, &source.all_columns())
        })?;
        self.len += source.len;
        Ok(())
    }

    pub(in crate::particles) fn fill_there(&mut self, column: Column, rows: &List, word: u32) -> Result<()> {
        self.open_columns([column])?;
        let moves = Vec::from_iter(self.offset(column).map(|to| Move::Fill { word, to }));
        copy(None, self.there().slabs.side(Along::Listed(rows, 0..self.len)), rows.len(), &moves)
    }

    /// It leaves the rows in the order that [`remove`](Self::remove) does.
    pub(in crate::particles) fn remove_there(&mut self, rows: &List) -> Result<()> {
        let (device, count, tail) = (rows.device(), rows.len(), self.len - rows.len());
        if count > 0 && tail > 0 {
            let mut links = device.array(count)?;
            device
                .kernel(LINK_TAIL)
                .read("removed", rows.array())
                .write("links", &links)
                .size("tail", tail)
                .run(count)?;
            for rounds_left in (0..=count.ilog2() / HOP_BITS).rev() {
                let (ends, base) = (device.array(count)?, if rounds_left == 0 { tail } else { 0 });
                device
                    .kernel(FOLLOW_LINKS)
                    .read("links", &links)
                    .write("ends", &ends)
                    .size("tail", base)
                    .run(count)?;
                links = ends;
            }
            let (movers, len, resident) = (List::new(links), self.len, self.open());
            let offsets = resident.used().map(|(place, _)| resident.slabs.offset(place));
            let moves = Vec::from_iter(offsets.map(|at| Move::Copy { from: at, to: at }));
            let [from, to] = [(&movers, tail..len), (rows, 0..tail)]
                .map(|(list, within)| resident.slabs.side(Along::Listed(list, within)));
            copy(Some(from), to, count, &moves)?;
        }
        self.len = tail;
        Ok(())
    }

    /// A copy of one column. The pool may be at home.
    pub fn array(&self, column: Column, device: &Device) -> Result<Array> {
        if self.resident.is_none()
            && let super::Words::Each(words) = self.words(column)
        {
            return device.upload(words);
        }
        let array = device.array(self.len)?;
        let into = Side::flat(&array, Along::From(0));
        match self.same(column) {
            Some(word) => copy(None, into, self.len, &[Move::Fill { word, to: 0 }])?,
            None => {
                let moves = Vec::from_iter(self.offset(column).map(|from| Move::Copy { from, to: 0 }));
                copy(Some(self.there().slabs.side(Along::From(0))), into, self.len, &moves)?;
            }
        }
        Ok(array)
    }

    /// Fills columns from an array, where each starts at its offset: with those of its words, or else with the first.
    pub fn load(&mut self, array: &Array, rows: Option<&List>, columns: &[(Column, usize)]) -> Result<()> {
        self.add_columns(columns.iter().map(|column| column.0), false)?;
        let moves =
            columns.iter().filter_map(|&(column, from)| Some(Move::Copy { from, to: self.offset(column)? }));
        let from = Side::flat(array, rows.map_or(Along::From(0), |rows| Along::Listed(rows, 0..array.len())));
        copy(Some(from), self.there().slabs.side(Along::From(0)), self.len, &Vec::from_iter(moves))
    }

    /// Each slab, with its rows.
    pub fn slabs(&self) -> impl Iterator<Item = (&Array, Range<usize>)> {
        self.there().slabs.parts(self.len)
    }

    /// For each column, where it starts in a slab and the word that it otherwise is, as an item of a kernel's table.
    pub fn table(&self, columns: &[Column]) -> impl Iterator<Item = u32> {
        let entry = |&column: &Column| {
            [self.offset(column).map_or(NONE, |at| at as u32), self.shared[column.index()], 0, 0]
        };
        columns.iter().flat_map(entry)
    }

    /// Runs a kernel for each row. It reads `columns` with `word_at`, `number_at` and `vector_at`, by their places in
    /// that list and `i`. The row in the whole pool is `given.first_row + i`.
    pub fn read_rows(&self, columns: &[Column], kernel: Kernel) -> Result<()> {
        self.read_rows_about(0..self.len, columns, kernel)
    }

    /// The same, for at least those rows.
    pub fn read_rows_about(&self, wanted: Range<usize>, columns: &[Column], kernel: Kernel) -> Result<()> {
        let kernel = kernel.library(COLUMNS).table(self.table(columns)).touching(columns.len() + 1);
        let mut slabs = self.slabs().filter(|(_, rows)| rows.start < wanted.end && wanted.start < rows.end);
        slabs.try_for_each(|(slab, rows)| {
            kernel.clone().read("slab", slab).size("first_row", rows.start).run(rows.len())
        })
    }

    /// The same, where it may `put` words in the first `written` of them.
    pub fn change_rows(&mut self, columns: &[Column], written: usize, kernel: Kernel) -> Result<()> {
        self.open_columns(columns[..written].iter().copied())?;
        let kernel =
            kernel.library(COLUMNS).library(PUT).table(self.table(columns)).touching(columns.len() + written);
        self.slabs().try_for_each(|(slab, rows)| {
            kernel.clone().write("slab", slab).size("first_row", rows.start).run(rows.len())
        })
    }
}
