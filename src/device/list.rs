//! Lists of rows, and the marks from which they are made.

use std::sync::Arc;

use super::scan::{ITS_BITS, totals};
use super::{Array, Device, Kernel};
use crate::error::Result;

#[derive(Clone)]
pub(crate) struct List {
    array: Arc<Array>,
    len: usize,
}

/// A bit for each row.
pub(crate) struct Marks(Array);

const MARK: &str = "fn mark(row: u32) { atomicOr(&marks[row / 32u], 1u << (row % 32u)); }";

const LIST_MARKED: &str = "
var at = starts[i];
for (var bits = marks[given.first + i]; bits != 0u; bits &= bits - 1u) {
    rows[at] = i * 32u + countTrailingZeros(bits);
    at++;
}";

const MARK_MEMBERS: &str = "
var low = 0u;
var high = given.members;
while low < high {
    let middle = (low + high) / 2u;
    if members[middle] < rows[i] { low = middle + 1u; } else { high = middle; }
}
if (low < given.members && members[low] == rows[i]) == (given.wanted != 0u) { mark(i); }";

impl Marks {
    /// Runs `work`, which is given a function that lets a kernel call `mark(row)`, and lists the marked rows.
    pub fn select(
        device: &Device,
        rows: usize,
        work: impl FnOnce(&dyn Fn(Kernel) -> Kernel) -> Result<()>,
    ) -> Result<List> {
        let marks = Marks(device.zeros(rows.div_ceil(32))?);
        work(&|kernel| kernel.library(MARK).atomic("marks", &marks.0))?;
        List::of_bits(&marks.0, 0, rows, None)
    }
}

impl List {
    pub fn new(array: Array) -> List {
        List { len: array.len(), array: Arc::new(array) }
    }

    pub fn upload(device: &Device, rows: &[u32]) -> Result<List> {
        device.upload(rows).map(List::new)
    }

    /// The rows whose bits are set, from the word `first` on. Unless their count is known, it waits for the device.
    pub fn of_bits(marks: &Array, first: usize, rows: usize, count: Option<usize>) -> Result<List> {
        let (device, words) = (marks.device(), rows.div_ceil(32));
        let starts = totals(marks, first..first + words, ITS_BITS)?;
        let list = device.array(count.unwrap_or_else(|| starts.read(words..words + 1)[0] as usize))?;
        let kernel = device.kernel(LIST_MARKED).read("marks", marks).size("first", first);
        kernel.read("starts", &starts).write("rows", &list).run(if list.len() == 0 { 0 } else { words })?;
        Ok(List::new(list))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn array(&self) -> &Array {
        &self.array
    }

    pub fn into_array(self) -> Arc<Array> {
        self.array
    }

    pub fn device(&self) -> &Device {
        self.array.device()
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn read(&self) -> Vec<u32> {
        self.array.read(0..self.len)
    }

    /// The word of `source` at each of its rows.
    pub fn pick(&self, source: &Array) -> Result<Array> {
        let picked = self.device().array(self.len)?;
        let kernel = self.device().kernel("picked[i] = source[rows[i]];").read("rows", &self.array);
        kernel.read("source", source).write("picked", &picked).run(self.len)?;
        Ok(picked)
    }

    /// The places of those of its rows that are among `members`, which ascend, or else of those that are not.
    pub fn places(&self, members: &List, are_among: bool) -> Result<List> {
        Marks::select(self.device(), self.len, |marking| {
            let kernel = marking(self.device().kernel(MARK_MEMBERS)).read("rows", &self.array);
            let kernel = kernel.read("members", &members.array).size("members", members.len);
            kernel.word("wanted", are_among.into()).run(self.len)
        })
    }
}
