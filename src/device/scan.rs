//! Running totals, and the runs of items that they stand for.

use std::ops::Range;

use super::{Array, Device, List};
use crate::error::Result;

/// The words that one thread sums. The kernels below have this number too.
const CHUNK: usize = 256;

/// What is summed of each word.
pub(super) const ITSELF: &str = "fn term(word: u32) -> u32 { return word; }";
pub(super) const ITS_BITS: &str = "fn term(word: u32) -> u32 { return countOneBits(word); }";

const SUM: &str = "
var sum = 0u;
for (var at = i * 256u; at < min(i * 256u + 256u, given.words); at++) { sum += term(terms[given.first + at]); }
sums[i] = sum;";

const SPREAD: &str = "
var sum = select(starts[i], 0u, given.count == 1u);
for (var at = i * 256u; at < min(i * 256u + 256u, given.words); at++) {
    totals[at] = sum;
    sum += term(terms[given.first + at]);
}
if i == given.count - 1u { totals[given.words] = sum; }";

/// The sum before each of those words, and then the sum of them all.
pub(super) fn totals(terms: &Array, words: Range<usize>, term: &'static str) -> Result<Array> {
    let (device, chunks) = (terms.device(), words.len().div_ceil(CHUNK).max(1));
    let kernel = |body| {
        let kernel = device.kernel(body).library(term).read("terms", terms);
        kernel.size("first", words.start).size("words", words.len())
    };
    let mut starts = None;
    if chunks > 1 {
        let sums = device.array(chunks)?;
        kernel(SUM).write("sums", &sums).touching(CHUNK).run(chunks)?;
        starts = Some(self::totals(&sums, 0..chunks, ITSELF)?);
    }
    let totals = device.array(words.len() + 1)?;
    let kernel = kernel(SPREAD).read("starts", starts.as_ref().unwrap_or(terms)).write("totals", &totals);
    kernel.touching(2 * CHUNK.min(words.len())).run(chunks)?;
    Ok(totals)
}

/// Runs of items, one after another. There are fewer than 2^32 items in all.
pub(crate) struct Runs {
    starts: Array,
}

const FIND_RUN: &str = "
let item = given.first + i;
var low = 0u;
var high = given.runs;
while high - low > 1u {
    let middle = (low + high) / 2u;
    if starts[middle] <= item { low = middle; } else { high = middle; }
}
let ordinal = item - starts[low];
sources[i] = low + ordinal * given.stride;
ordinals[i] = bitcast<u32>(f32(ordinal));";

impl Runs {
    /// From some words of an array, which say how long each is.
    pub fn new(lengths: &Array, words: Range<usize>) -> Result<Runs> {
        Ok(Runs { starts: totals(lengths, words, ITSELF)? })
    }

    pub fn device(&self) -> &Device {
        self.starts.device()
    }

    /// Where each starts, and where the last ends.
    pub fn starts(&self) -> &Array {
        &self.starts
    }

    /// It waits for the device.
    pub fn items(&self) -> usize {
        self.starts.read(self.starts.len() - 1..self.starts.len())[0] as usize
    }

    /// For each of those items: its run plus `stride` times its place in that run, and that place as an f32.
    pub fn find(&self, items: Range<usize>, stride: usize) -> Result<(List, Array)> {
        let device = self.device();
        let (sources, ordinals) = (device.array(items.len())?, device.array(items.len())?);
        let kernel = device.kernel(FIND_RUN).read("starts", &self.starts).size("runs", self.starts.len() - 1);
        let kernel = kernel.size("first", items.start).size("stride", stride);
        kernel.write("sources", &sources).write("ordinals", &ordinals).run(items.len())?;
        Ok((List::new(sources), ordinals))
    }
}
