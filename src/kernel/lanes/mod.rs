//! Runs a tape's instructions on one batch.

mod lookahead;
mod loops;
mod noise;

use std::ops::Range;

use self::lookahead::Lookahead;
pub(super) use self::loops::Operand;
use self::loops::{Lanes, map};
pub(super) use self::noise::NoiseScratch;
use super::function::Apply;
use super::ops::{each_binary, each_unary};
use super::program::mask;
use super::runner::Events;
use super::tape::{Action, Tape};
use super::{Binary, Compare, Function, Op, Resource, Type, Unary};
use crate::math::elementary::sin_cos;
use crate::math::quat;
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

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    fn compare<T: Copy + PartialOrd>(self, op: Compare) {
        match op {
            Compare::Less => map!(self, |a: T, b: T| mask(a < b)),
            Compare::LessOrEqual => map!(self, |a: T, b: T| mask(a <= b)),
            Compare::Equal => map!(self, |a: T, b: T| mask(a == b)),
        }
    }

    /// Most particles turn only slightly in a step, which is much less work.
    #[inline(always)]
    fn turn(self) {
        let [dt] = self.take(7);
        let mut done = 0;
        if dt.stride == 0 {
            done = self.sweep::<8, 1, 4>(
                0,
                #[inline(always)]
                |[a, b, c, d, x, y, z, dt]| quat::turn_slightly([a, b, c, d], [x, y, z], dt),
            );
        }
        if done < self.blocks {
            self.sweep::<8, 0, 4>(
                done,
                #[inline(always)]
                |[a, b, c, d, x, y, z, dt]| (quat::turn([a, b, c, d], [x, y, z], dt), true),
            );
        }
    }

    /// The particles of a single burst are all of one age.
    #[inline(always)]
    fn age(self) {
        let [leg_step, leg_age, _, _, _, result] = self.take(0);
        let blocks = if leg_step.stride | leg_age.stride == 0 { 1 } else { self.blocks };
        Function::Age.define(Lanes { blocks, ..self });
        let first = result.read::<f32>(0);
        (blocks..self.blocks).for_each(|block| result.write(block, first));
    }

    #[inline(always)]
    fn run(
        self,
        op: Op,
        ty: Type,
        resources: &[Resource],
        noise: &mut NoiseScratch,
        lookahead: &mut Lookahead<'_>,
    ) {
        match (op, ty) {
            (Op::Unary(Unary::Single), Type::Wide) => map!(self, |x: f64| x as f32),
            (Op::Unary(Unary::Sin), Type::Wide) => map!(self, |x: f64| sin_cos(x).0),
            (Op::Unary(Unary::Cos), Type::Wide) => map!(self, |x: f64| sin_cos(x).1),
            (Op::Unary(op), Type::Wide) => each_unary!(op, OP => match const { OP.keeps_wide() } {
                true => map!(self, |x: f64| OP.exact(x)),
                false => unreachable!("the builder narrows the argument of {op:?}"),
            }),
            (Op::Unary(op), _) => each_unary!(op, OP => map!(self, |x: f32| OP.single(x))),
            (Op::Binary(op), Type::Wide) => {
                each_binary!(op, OP => map!(self, |a: f64, b: f64| OP.exact(a, b)))
            }
            (Op::Binary(op), _) => each_binary!(op, OP => map!(self, |a: f32, b: f32| OP.single(a, b))),
            (Op::Compare(op), Type::Wide) => self.compare::<f64>(op),
            (Op::Compare(op), _) => self.compare::<f32>(op),
            (Op::Select, Type::Wide) => map!(self, |m: i32, a: u64, b: u64| if m < 0 { a } else { b }),
            (Op::Select, _) => map!(self, |m: i32, a: u32, b: u32| if m < 0 { a } else { b }),
            (Op::And, _) => map!(self, |a: u32, b: u32| a & b),
            (Op::Or, _) => map!(self, |a: u32, b: u32| a | b),
            (Op::Not, _) => map!(self, |a: u32| !a),
            (Op::Widen, _) => map!(self, |x: f32| f64::from(x)),
            (Op::Join, _) => {
                map!(self, |low: u32, high: u32| f64::from(low) + f64::from(high) * 4_294_967_296.0)
            }
            (Op::Element(list), Type::Wide) => {
                map!(self, |at: f64| resources[list as usize].element(at) as f32)
            }
            (Op::Element(list), _) => {
                map!(self, |at: f32| resources[list as usize].element(at.into()) as f32)
            }
            (Op::Call(Function::PlacedPerlin), _) => self.simd.vectorize(
                #[inline(always)]
                || self.perlin(noise, lookahead),
            ),
            (Op::Call(Function::Age), _) => self.age(),
            (Op::Call(Function::Turn), _) => self.turn(),
            (Op::Call(function), _) => function.define(self),
            (Op::Sample(mesh), _) => self.apply::<3, 0, 6>(|draws| resources[mesh as usize].sample(draws)),
            (Op::Constant(_) | Op::Input(_) | Op::Load(_) | Op::Output(_), _) => {
                unreachable!("{op:?} is not an instruction")
            }
        }
    }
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
            Action::Plain(op, ty) => lanes.run(op, ty, resources, noise, &mut lookahead),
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
