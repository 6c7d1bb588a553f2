//! The loop for each operation of the IR, and for each that the tape fuses from several.

use super::lookahead::Lookahead;
use super::loops::{Lanes, map};
use super::noise::NoiseScratch;
use crate::kernel::function::Apply;
use crate::kernel::ops::{each_binary, each_integer, each_unary, mask};
use crate::kernel::tape::Fused;
use crate::kernel::{Binary, Compare, Function, Integer, Op, Resource, Type, Unary};
use crate::math::elementary::sin_cos;
use crate::math::quat;
use crate::math::simd::Simd;
use crate::particles::LANES;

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
    pub fn run_fused(self, fused: Fused, noise: &mut NoiseScratch, lookahead: &mut Lookahead<'_>) {
        match fused {
            Fused::Perlin(lines) => self.simd.vectorize(
                #[inline(always)]
                || self.perlin(lines, noise, lookahead),
            ),
        }
    }

    /// `ty` is that of the last argument.
    #[inline(always)]
    pub fn run(self, op: Op, ty: Type, resources: &[Resource]) {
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
            (Op::Integer(op), _) => each_integer!(op, OP => map!(self, |a: u32, b: u32| OP.apply(a, b))),
            (Op::Convert(op), _) => op.define(self),
            (Op::Compare(op), Type::Bits) => self.compare::<u32>(op),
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
