//! Runs of items, and the run that each item is in.

use std::ops::Range;

use super::scan::{ITSELF, totals};
use super::{Array, Device, List};
use crate::error::Result;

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
