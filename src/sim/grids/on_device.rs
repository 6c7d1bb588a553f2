//! A grid's step on a graphics device.
//!
//! Additions are summed as whole numbers, in units that suit the largest one in each cell. So their order, which is the
//! device's own, does not show.

use std::sync::Arc;

use super::diffusion::sweeps;
use super::layout::{LARGEST, Layout, SMALLEST};
use crate::device::{Array, WIDE_ARITHMETIC};
use crate::error::Result;
use crate::particles::{Column, Pool};

const SWEEP: &str = "
let index = i / given.stride % given.cells;
let before = select(i - given.stride, i + given.lap, index == 0u);
let after = select(i + given.stride, i - given.lap, index == given.cells - 1u);
let here = bitcast<f32>(values[i]);
swept[i] = bitcast<u32>(here + ((bitcast<f32>(values[before]) - here) + (bitcast<f32>(values[after]) - here)) * given.share);";

/// Each number has three words: the greatest exponent among its additions, and the halves of their sum. That keeps
/// twelve bits more of the largest than an f32 has.
const FIND_UNITS: &str =
    "atomicMax(&sums[3u * (word_at(0u, i) * given.width + layer)], (word_at(1u + layer, i) >> 23u) & 0xffu);";

const ADD: &str = "
let at = 3u * (word_at(0u, i) * given.width + layer);
let bits = word_at(1u + layer, i);
let exponent = (bits >> 23u) & 0xffu;
if exponent == 0u { return; }
let size = long_right(long_left(vec2u((bits & 0x7fffffu) | 0x800000u, 0u), 12u), atomicLoad(&sums[at]) - exponent);
let term = select(size, long_subtract(vec2u(0u), size), bits >= WIDE_SIGN);
let carries = atomicAdd(&sums[at + 1u], term.x) + term.x < term.x;
atomicAdd(&sums[at + 2u], term.y + u32(carries));";

const BOUNDED: &str = "
fn bounded(value: f32) -> f32 { return select(clamp(value, -given.largest, given.largest), 0.0, abs(value) < given.smallest); }";

const SETTLE: &str = "
var value = bounded(bitcast<f32>(values[i]) * given.kept);
if given.has_sums != 0u && sums[3u * i] != 0u {
    let sum = vec2u(sums[3u * i + 1u], sums[3u * i + 2u]);
    let size = select(sum, long_subtract(vec2u(0u), sum), sum.y >= WIDE_SIGN);
    value = bounded(value + wide_narrow(wide_rounded(sum.y & WIDE_SIGN, WIDE_WHOLE + i32(sums[3u * i]) - 162, size)));
}
settled[i] = bitcast<u32>(value);";

/// `area` is one for which no axis needs solving.
pub(super) fn diffuse(mut values: Arc<Array>, layout: &Layout, area: f64) -> Result<Arc<Array>> {
    for (axis, _, count, share) in sweeps(layout, area) {
        let (cells, stride) = (layout.counts[axis], layout.stride(axis) * layout.width);
        for _ in 0..count.unwrap_or(0) {
            let swept = values.device().array(values.len())?;
            let kernel = values.device().kernel(SWEEP).read("values", &values).write("swept", &swept);
            let kernel = kernel.size("cells", cells).size("stride", stride).number("share", share);
            kernel.size("lap", if layout.wraps { (cells - 1) * stride } else { 0 }).run(values.len())?;
            values = Arc::new(swept);
        }
    }
    Ok(values)
}

/// Keeps a share of each value, and takes in additions, whose columns are a deposit's words.
pub(super) fn settle(values: &Array, width: usize, kept: f64, additions: &[&Pool]) -> Result<Array> {
    let (device, columns) = (values.device(), [0, 2, 3, 4].map(Column));
    let sums = device.zeros(if additions.is_empty() { 0 } else { 3 * values.len() })?;
    for body in [FIND_UNITS, ADD] {
        let kernel = device
            .kernel(body)
            .library(WIDE_ARITHMETIC)
            .atomic("sums", &sums)
            .size("width", width)
            .layers(width);
        additions.iter().try_for_each(|pool| pool.read_rows(&columns[..=width], kernel.clone()))?;
    }
    let settled = device.array(values.len())?;
    let kernel = device
        .kernel(SETTLE)
        .library(WIDE_ARITHMETIC)
        .library(BOUNDED)
        .read("values", values)
        .read("sums", &sums);
    let kernel = kernel.number("largest", LARGEST).number("smallest", SMALLEST).number("kept", kept as f32);
    kernel.word("has_sums", (!additions.is_empty()).into()).write("settled", &settled).run(values.len())?;
    Ok(settled)
}
