//! The values of a data file, packed at eight bytes each.

use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::math::cache::list_in_huge_pages;

pub(crate) enum Contents {
    Records(Records),
    /// One value, and after a list or an object all that it holds.
    Tree(Cells),
}

pub(crate) struct Records {
    /// Of the fields, in the order of each record's cells.
    pub names: Vec<String>,
    /// Whether the fields go by their places, and not by those names.
    pub are_lists: bool,
    /// Whether any record has that field.
    pub is_used: Vec<bool>,
    pub count: usize,
    /// Each holds whole records, one after another.
    pub parts: Vec<Cells>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Nil,
    Flag(bool),
    Number(f64),
    Vector([f32; 3]),
    Text(&'a str),
    /// So many values follow.
    List(u32),
    /// So many keys follow, each with its value.
    Object(u32),
}

/// A number is its own bits. Any other cell is a negative NaN, with one of these above 32 bits of its own.
const NIL: u32 = 0xfff9_0000;
const FLAG: u32 = NIL + 1;
const VECTOR: u32 = NIL + 2;
const TEXT: u32 = NIL + 3;
const LIST: u32 = NIL + 4;
const OBJECT: u32 = NIL + 5;

pub(crate) struct Cells {
    words: Vec<u64>,
    /// The texts and the vectors, in the order of their cells.
    text: String,
    vectors: Vec<[f32; 3]>,
    lease: Lease,
}

impl Cells {
    /// With room for `count` cells of the file `name`.
    pub(super) fn new(count: usize, budget: &Budget, name: &str) -> Result<Cells> {
        let lease = budget.lease(count.saturating_mul(size_of::<u64>()), name)?;
        Ok(Cells { words: list_in_huge_pages(count), text: String::new(), vectors: Vec::new(), lease })
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<u64>() + self.text.len() + size_of_val(&self.vectors[..])
    }

    /// Counts what has been added against the budget.
    pub(super) fn account(&mut self, name: &str) -> Result<()> {
        self.lease.resize(self.bytes(), name)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, cell: Cell) {
        match cell {
            Cell::Text(text) => self.text.push_str(text),
            Cell::Vector(vector) => self.vectors.push(vector),
            _ => {}
        }
        self.words.push(packed(cell));
    }

    /// Gives a list or an object its length, once that is known.
    pub(super) fn close(&mut self, at: usize, cell: Cell) {
        self.words[at] = packed(cell);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        let (mut text, mut vectors) = (self.text.as_str(), self.vectors.iter());
        self.words.iter().map(
            #[inline(always)]
            move |&word| match (word >> 32) as u32 {
                ..NIL => Cell::Number(f64::from_bits(word)),
                NIL => Cell::Nil,
                FLAG => Cell::Flag(word as u32 != 0),
                VECTOR => Cell::Vector(vectors.next().copied().unwrap_or_default()),
                TEXT => {
                    let (own, rest) = text.split_at(word as u32 as usize);
                    text = rest;
                    Cell::Text(own)
                }
                LIST => Cell::List(word as u32),
                _ => Cell::Object(word as u32),
            },
        )
    }
}

#[inline(always)]
fn packed(cell: Cell) -> u64 {
    let (tag, own) = match cell {
        Cell::Number(number) => return if number.is_nan() { f64::NAN } else { number }.to_bits(),
        Cell::Nil => (NIL, 0),
        Cell::Flag(flag) => (FLAG, flag.into()),
        Cell::Vector(_) => (VECTOR, 0),
        // The limit on a file's size keeps this within 32 bits.
        Cell::Text(text) => (TEXT, text.len() as u32),
        Cell::List(length) => (LIST, length),
        Cell::Object(length) => (OBJECT, length),
    };
    u64::from(tag) << 32 | u64::from(own)
}
