//! Running totals.

use std::ops::Range;

use super::Array;
use crate::error::Result;

/// The fewest and the most words that one thread sums. In between it is their root, so that three dispatches do.
const CHUNK: [usize; 2] = [256, 1024];

/// What is summed of each word.
pub(super) const ITSELF: &str = "fn term(word: u32) -> u32 { return word; }";
pub(super) const ITS_BITS: &str = "fn term(word: u32) -> u32 { return countOneBits(word); }";

const SUM: &str = "
var sum = 0u;
for (var at = i * given.chunk; at < min(i * given.chunk + given.chunk, given.words); at++) { sum += term(terms[given.first + at]); }
sums[i] = sum;";

const SPREAD: &str = "
var sum = select(starts[i], 0u, given.count == 1u);
for (var at = i * given.chunk; at < min(i * given.chunk + given.chunk, given.words); at++) {
    totals[at] = sum;
    sum += term(terms[given.first + at]);
}
if i == given.count - 1u { totals[given.words] = sum; }";

/// The sum before each of those words, and then the sum of them all.
pub(super) fn totals(terms: &Array, words: Range<usize>, term: &'static str) -> Result<Array> {
    totals_by((words.len().isqrt() + 1).clamp(CHUNK[0], CHUNK[1]), terms, words, term)
}

fn totals_by(chunk: usize, terms: &Array, words: Range<usize>, term: &'static str) -> Result<Array> {
    let (device, chunks) = (terms.device(), words.len().div_ceil(chunk).max(1));
    let kernel = |body| {
        let kernel = device.kernel(body).library(term).read("terms", terms);
        kernel.size("first", words.start).size("words", words.len()).size("chunk", chunk)
    };
    let mut starts = None;
    if chunks > 1 {
        let sums = device.array(chunks)?;
        kernel(SUM).write("sums", &sums).touching(chunk).run(chunks)?;
        starts = Some(totals_by(chunk, &sums, 0..chunks, ITSELF)?);
    }
    let totals = device.array(words.len() + 1)?;
    let kernel = kernel(SPREAD).read("starts", starts.as_ref().unwrap_or(terms)).write("totals", &totals);
    kernel.touching(2 * chunk.min(words.len())).run(chunks)?;
    Ok(totals)
}
