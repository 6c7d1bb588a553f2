//! Columns in a device's memory. Rows are cut into slabs that one shader can be given, each with a piece of every column.

use std::ops::Range;

use crate::device::{Array, Device, Kernel, List};
use crate::error::{Fault, FaultKind, Result};

/// Large pools grow by this many rows, and are not copied to do so.
const MOST_ROWS: usize = 1 << 21;
/// Pools of up to this many have room for more columns from the start.
const FEW_ROWS: usize = 1 << 16;
/// In place of a column's offset, where it is one word.
pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Slabs {
    pub device: Device,
    pub arrays: Vec<Array>,
    /// Of one slab.
    pub rows: usize,
    pub width: usize,
}

/// The row of each item of a copy.
#[derive(Clone)]
pub(super) enum Along<'a> {
    From(usize),
    /// With a range that they all lie in.
    Listed(&'a List, Range<usize>),
}

/// One end of a copy.
pub(super) struct Side<'a> {
    arrays: &'a [Array],
    rows: usize,
    along: Along<'a>,
}

/// What a copy does for one column, by offsets within a slab.
#[derive(Clone, Copy)]
pub(super) enum Move {
    Copy { from: usize, to: usize },
    Fill { word: u32, to: usize },
}

impl Slabs {
    pub fn new(device: &Device) -> Slabs {
        Slabs { device: device.clone(), arrays: Vec::new(), rows: 0, width: 0 }
    }

    pub fn room(&self) -> usize {
        self.rows * self.arrays.len()
    }

    pub fn offset(&self, place: usize) -> usize {
        place * self.rows
    }

    pub fn side<'a>(&'a self, along: Along<'a>) -> Side<'a> {
        Side { arrays: &self.arrays, rows: self.rows, along }
    }

    /// Each slab with its part of the first `len` rows.
    pub fn parts(&self, len: usize) -> impl Iterator<Item = (&Array, Range<usize>)> {
        let starts = (0..len).step_by(self.rows.max(1));
        self.arrays.iter().zip(starts.map(move |start| start..len.min(start + self.rows)))
    }

    /// Makes room for so many rows and columns, and keeps the first `len` rows of the places that are `kept`.
    pub fn fit(&mut self, room: usize, width: usize, len: usize, kept: &[usize]) -> Result<()> {
        let most = self.device.most_words();
        if room >= most {
            let message = format!(
                "a pool of {room} particles is too large for {}, which takes {most}",
                self.device.name()
            );
            return Err(Fault::new(FaultKind::Limit, message));
        }
        let most_rows = |width: usize| (most / width.max(1) / 64 * 64).min(MOST_ROWS);
        if width <= self.width && (room <= self.room() || self.rows == most_rows(self.width)) {
            return self.add_slabs(room);
        }
        let width = width.next_multiple_of(if room <= FEW_ROWS { 16 } else { 2 });
        let rows = room.max(1).next_multiple_of(64).min(most_rows(width));
        let mut next = Slabs { rows, width, ..Slabs::new(&self.device) };
        next.add_slabs(room.max(len).max(1))?;
        let moves = kept.iter().map(|&place| Move::Copy { from: self.offset(place), to: next.offset(place) });
        copy(Some(self.side(Along::From(0))), next.side(Along::From(0)), len, &Vec::from_iter(moves))?;
        *self = next;
        Ok(())
    }

    fn add_slabs(&mut self, room: usize) -> Result<()> {
        let wanted = self.arrays.len()..room.div_ceil(self.rows.max(1));
        // What cannot fit is refused before any of it is taken.
        drop(self.device.budget().lease(4 * wanted.len() * self.rows * self.width, "particles on the GPU")?);
        let more: Result<Vec<Array>> = wanted.map(|_| self.device.array(self.rows * self.width)).collect();
        self.arrays.append(&mut more?);
        Ok(())
    }
}

impl<'a> Side<'a> {
    /// Columns that lie anywhere in one array.
    pub fn flat(array: &'a Array, along: Along<'a>) -> Side<'a> {
        Side { arrays: std::slice::from_ref(array), rows: array.len().max(1), along }
    }

    /// Each slab that `count` items may reach, with its first row and the items that may reach it.
    fn reached(&self, count: usize) -> impl Iterator<Item = (&'a Array, usize, Range<usize>)> {
        let rows = match self.along {
            Along::From(first) => first..first + count,
            Along::Listed(_, ref within) => within.clone(),
        };
        (rows.start / self.rows..rows.end.div_ceil(self.rows).min(self.arrays.len())).map(move |slab| {
            let start = slab * self.rows;
            let items = match self.along {
                Along::From(first) => start.saturating_sub(first)..count.min(start + self.rows - first),
                Along::Listed(..) => 0..count,
            };
            (&self.arrays[slab], start, items)
        })
    }
}

const COPY: &str = "
let item = given.first + i;
let to_row = to_row(item) - given.to_start;
let from_row = from_row(item) - given.from_start;
if to_row >= given.to_rows || from_row >= given.from_rows { return; }
let entry = given.table[layer];
var word = entry.z;
if entry.y != NONE { word = source_word(entry.y + from_row); }
into[entry.x + to_row] = word;";

/// Makes each move for `count` items. Within one slab, nothing that is read may be written.
pub(super) fn copy(from: Option<Side<'_>>, to: Side<'_>, count: usize, moves: &[Move]) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    let from = from.unwrap_or_else(|| Side { along: to.along.clone(), ..to });
    for (into, to_start, to_items) in to.reached(count) {
        for (source, from_start, from_items) in from.reached(count) {
            let items = to_items.start.max(from_items.start)..to_items.end.min(from_items.end);
            let mut kernel = into.device().kernel(COPY).write("into", into).size("first", items.start);
            kernel = kernel.size("to_start", to_start).size("to_rows", to.rows);
            kernel = kernel.size("from_start", from_start).size("from_rows", from.rows).touching(2);
            kernel = match std::ptr::eq(source, into) {
                true => kernel.library("fn source_word(at: u32) -> u32 { return into[at]; }"),
                false => kernel
                    .read("source", source)
                    .library("fn source_word(at: u32) -> u32 { return source[at]; }"),
            };
            kernel = match to.along {
                Along::From(row) => kernel
                    .size("to_first", row)
                    .library("fn to_row(at: u32) -> u32 { return given.to_first + at; }"),
                Along::Listed(list, _) => kernel
                    .read("to_list", list.array())
                    .library("fn to_row(at: u32) -> u32 { return to_list[at]; }"),
            };
            kernel = match from.along {
                Along::From(row) => kernel
                    .size("from_first", row)
                    .library("fn from_row(at: u32) -> u32 { return given.from_first + at; }"),
                Along::Listed(list, _) => kernel
                    .read("from_list", list.array())
                    .library("fn from_row(at: u32) -> u32 { return from_list[at]; }"),
            };
            for moves in moves.chunks(Kernel::TABLE_ITEMS) {
                let entries = moves.iter().flat_map(|&one| match one {
                    Move::Copy { from, to } => [to as u32, from as u32, 0, 0],
                    Move::Fill { word, to } => [to as u32, NONE, word, 0],
                });
                kernel.clone().table(entries).layers(moves.len()).run(items.len())?;
            }
        }
    }
    Ok(())
}
