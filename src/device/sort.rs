//! A stable radix sort, four bits at a time. Each thread counts and then places a short stretch of its own.

use super::{Array, Device, List, Runs};
use crate::error::Result;

/// The items of one thread. The kernels below have this number too, and count in bytes.
const STRETCH: usize = 64;
const DIGIT_BITS: u32 = 4;
/// Up to this many, each item finds its place by looking at all the others.
const FEW: usize = 1024;

/// A word for each item, of which only the low bits differ.
pub(crate) struct SortKey<'a> {
    pub words: &'a Array,
    pub bits: u32,
}

const TALLY: &str = "
// Sixteen counts of a byte each.
fn tally_of(digit: u32) -> vec4u { return select(vec4u(0u), vec4u(1u << (digit % 4u * 8u)), vec4u(0u, 1u, 2u, 3u) == vec4u(digit / 4u)); }
fn count_in(tally: vec4u, digit: u32) -> u32 { return (tally[digit / 4u] >> (digit % 4u * 8u)) & 255u; }";

const COUNT: &str = "
var tally = vec4u(0u);
for (var at = i * 64u; at < min(i * 64u + 64u, given.items); at++) { tally += tally_of((keys[at] >> given.shift) & 15u); }
for (var digit = 0u; digit < 16u; digit++) { counts[digit * given.count + i] = count_in(tally, digit); }";

const PLACE: &str = "
var tally = vec4u(0u);
for (var at = i * 64u; at < min(i * 64u + 64u, given.items); at++) {
    let key = keys[at];
    let digit = (key >> given.shift) & 15u;
    let place = starts[digit * given.count + i] + count_in(tally, digit);
    tally += tally_of(digit);
    next_keys[place] = key;
    next_order[place] = order[at];
}";

const RANK: &str = "
let key = keys[i];
var place = 0u;
for (var at = 0u; at < given.count; at++) { place += u32(keys[at] < key || (keys[at] == key && at < i)); }
next_order[place] = order[i];";

impl Device {
    /// The numbers from 0 on.
    pub fn count_up(&self, items: usize) -> Result<List> {
        let order = self.array(items)?;
        self.kernel("order[i] = i;").write("order", &order).run(items)?;
        Ok(List::new(order))
    }
}

impl List {
    /// Its rows in the order of their keys. Equals stay as they are, so several keys are taken least significant first.
    pub fn sorted_by(self, SortKey { words, bits }: SortKey<'_>) -> Result<List> {
        let (device, items) = (words.device(), self.len());
        if bits == 0 || items < 2 {
            return Ok(self);
        }
        let (mut keys, mut order, stretches) = (self.pick(words)?, self, items.div_ceil(STRETCH));
        if items <= FEW {
            let next_order = device.array(items)?;
            let kernel = device.kernel(RANK).read("keys", &keys).read("order", order.array());
            kernel.write("next_order", &next_order).run(items)?;
            return Ok(List::new(next_order));
        }
        let counts = device.array(stretches << DIGIT_BITS)?;
        for shift in (0..bits).step_by(DIGIT_BITS as usize) {
            let kernel = |body| {
                device
                    .kernel(body)
                    .library(TALLY)
                    .read("keys", &keys)
                    .size("items", items)
                    .word("shift", shift)
            };
            kernel(COUNT).write("counts", &counts).touching(STRETCH).run(stretches)?;
            let runs = Runs::new(&counts, 0..counts.len())?;
            let (next_keys, next_order) = (device.array(items)?, device.array(items)?);
            let place = kernel(PLACE).read("starts", runs.starts()).read("order", order.array());
            place
                .write("next_keys", &next_keys)
                .write("next_order", &next_order)
                .touching(4 * STRETCH)
                .run(stretches)?;
            (keys, order) = (next_keys, List::new(next_order));
        }
        Ok(order)
    }
}

impl<'a> SortKey<'a> {
    pub fn up_to(words: &'a Array, greatest: usize) -> SortKey<'a> {
        SortKey { words, bits: (usize::BITS - greatest.leading_zeros()).min(u32::BITS) }
    }

    pub fn whole(words: &'a Array) -> SortKey<'a> {
        SortKey { words, bits: u32::BITS }
    }
}
