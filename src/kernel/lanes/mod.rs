//! Runs a tape's instructions on one batch.

mod lookahead;
mod loops;
mod noise;
mod operations;

use std::ops::Range;

use self::lookahead::Lookahead;
pub(super) use self::loops::Operand;
use self::loops::{Lanes, map};
pub(super) use self::noise::NoiseScratch;
use super::Resource;
use super::runner::Events;
use super::tape::{Action, Tape};
use crate::math::simd::Simd;
use crate::particles::LANES;

pub(super) const MAX_BATCH_BLOCKS: usize = 32;

/// Some rows of a pool, and all that a tape needs to run on them.
pub(super) struct Batch<'a> {
    pub rows: Range<usize>,
    /// An operand for each of the tape's places.
    pub table: &'a [Operand],
    /// The places of the columns that the next batch will want.
    pub upcoming: &'a [u32],
    pub resources: &'a [Resource],
    pub noise: &'a mut NoiseScratch,
}

/// Runs the tape on a batch. A refusal returns its tag, with nothing written.
///
/// # Safety
/// Each of the batch's operands covers its rows, rounded up to whole blocks, at its place's width,
/// and no other thread touches those that the tape writes.
#[inline(always)]
pub(super) unsafe fn run_batch<S: Simd>(
    simd: S,
    tape: &Tape,
    batch: Batch<'_>,
    events: &mut Events,
) -> Option<u32> {
    let Batch { rows, table, upcoming, resources, noise } = batch;
    let blocks = rows.len().div_ceil(LANES);
    let mut lookahead = Lookahead::new(upcoming, blocks, tape);
    let mut instructions = tape.instructions.iter();
    while let Some(instruction) = instructions.next() {
        lookahead.fetch_some(table);
        let operands = &tape.operands[instruction.first as usize..][..instruction.count as usize];
        let lanes = Lanes { simd, table, operands, blocks };
        match instruction.action {
            Action::Plain(op, ty) => lanes.run(op, ty, resources),
            Action::Fused(fused) => lanes.run_fused(fused, noise, &mut lookahead),
            Action::Add => lanes.arithmetic(|[a, b]| a + b),
            Action::Subtract => lanes.arithmetic(|[a, b]| a - b),
            Action::Multiply => lanes.arithmetic(|[a, b]| a * b),
            Action::MultiplyAdd => lanes.arithmetic(|[a, b, c]| a * b + c),
            Action::MultiplySubtract => lanes.arithmetic(|[a, b, c]| a * b - c),
            Action::SubtractProduct => lanes.arithmetic(|[a, b, c]| c - a * b),
            Action::AddMultiply => lanes.arithmetic(|[a, b, c]| (a + b) * c),
            Action::SubtractMultiply => lanes.arithmetic(|[a, b, c]| (a - b) * c),
            Action::MultiplyTwice => lanes.arithmetic(|[a, b, c]| a * b * c),
            Action::MultiplyAddMultiply => lanes.arithmetic(|[a, b, c, d]| (a * b + c) * d),
            Action::MultiplySubtractMultiply => lanes.arithmetic(|[a, b, c, d]| (a * b - c) * d),
            Action::AddProducts => lanes.arithmetic(|[a, b, c, d]| a * b + c * d),
            Action::Copy => map!(lanes, |word: u32| word),
            Action::Branch { taken_where, length } => {
                if !lanes.any_lane_is(taken_where) {
                    instructions.nth(length as usize - 1);
                }
            }
            Action::Refuse(tag) => {
                let mut refused = false;
                lanes.each_set_lane(rows.len(), |_| refused = true);
                if refused {
                    return Some(tag);
                }
            }
            Action::Report(tag) => lanes.each_set_lane(rows.len(), |row| {
                let words =
                    operands[1..].iter().map(|&at| table[at as usize].read::<f32>(row / LANES)[row % LANES]);
                events.push(tag, rows.start + row, words);
            }),
        }
    }
    None
}
