//! Running totals.

use std::ops::Range;

use super::Array;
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
