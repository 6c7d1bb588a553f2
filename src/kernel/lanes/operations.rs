//! The loop for each operation of the IR, and for each that the tape fuses from several.

use super::lookahead::Lookahead;
use super::loops::{Lanes, in_lane, map};
use super::noise::NoiseScratch;
use crate::kernel::ops::{each_binary, each_integer, each_unary, mask};
use crate::kernel::tape::{Fused, nonzero_or_scaled, tangent_step};
use crate::kernel::{Binary, Compare, Function, Integer, Op, Resource, Type, Unary};
use crate::math::simd::Simd;
use crate::math::{double, leg, quat};
use crate::particles::LANES;

/// One call for each lane, rather than a loop for each of the functions that are seldom wide.
#[inline(never)]
fn by_library(op: Unary, x: f64) -> f64 {
    op.exact(x)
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

    /// Loops a function of wide numbers. Lanes to which it does not apply go to `otherwise` one by one.
    #[inline(always)]
    fn wide<const N: usize>(
        self,
        function: impl Fn([f64; N]) -> (f64, bool),
        otherwise: fn([f64; N]) -> f64,
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let (args, [result]) = (self.take::<N>(0), self.take(N));
                let mut inputs = [[0.0; LANES]; N];
                for block in 0..self.blocks {
                    for (input, arg) in inputs.iter_mut().zip(&args) {
                        *input = arg.read(block);
                    }
                    let (mut results, mut declined) = ([0.0; LANES], [0u64; LANES]);
                    for lane in 0..LANES {
                        let (value, applies) = function(in_lane(&inputs, lane));
                        (results[lane], declined[lane]) = (value, (!applies).into());
                    }
                    if declined.iter().fold(0, |any, lane| any | lane) != 0 {
                        for lane in (0..LANES).filter(|&lane| declined[lane] != 0) {
                            results[lane] = otherwise(in_lane(&inputs, lane));
                        }
                    }
                    result.write(block, results);
                }
            },
        );
    }

    #[inline(always)]
    fn wide_unary(self, op: Unary) {
        macro_rules! wide {
            ($x:ident => $value:expr, $otherwise:expr) => {
                self.wide(
                    #[inline(always)]
                    |[$x]| $value,
                    |[$x]| $otherwise,
                )
            };
        }
        match op {
            Unary::Single => map!(self, |x: f64| x as f32),
            Unary::Sin => wide!(x => double::sin(x), x.sin()),
            Unary::Cos => wide!(x => double::cos(x), x.cos()),
            Unary::Exp => wide!(x => (double::exp(x), true), x.exp()),
            Unary::Log => wide!(x => (double::log(x), true), x.ln()),
            Unary::Negate => map!(self, |x: f64| -x),
            Unary::Abs => map!(self, |x: f64| x.abs()),
            Unary::Floor => map!(self, |x: f64| x.floor()),
            Unary::Ceil => map!(self, |x: f64| x.ceil()),
            Unary::Trunc => map!(self, |x: f64| x.trunc()),
            Unary::Round => map!(self, |x: f64| x.round()),
            Unary::Sqrt => map!(self, |x: f64| x.sqrt()),
            _ => map!(self, |x: f64| by_library(op, x)),
        }
    }

    #[inline(always)]
    fn wide_power(self) {
        self.wide(
            #[inline(always)]
            |[x, y]| double::small_power(x, y),
            |[x, y]| x.powf(y),
        );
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
        Lanes { blocks, ..self }.apply_with_uniforms::<5, 3, 1>(
            #[inline(always)]
            |[leg_step, leg_age, step, dt, dt_rest]| {
                [leg::age(step.to_bits(), leg_step.to_bits(), leg_age, [dt, dt_rest])]
            },
        );
        let first = result.read::<f32>(0);
        (blocks..self.blocks).for_each(|block| result.write(block, first));
    }

    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined")]
    pub fn run_fused(self, fused: Fused, noise: &mut NoiseScratch, lookahead: &mut Lookahead<'_>) {
        match fused {
            Fused::Perlin(lines) => self.simd.vectorize(
                #[inline(always)]
                || self.perlin(lines, noise, lookahead),
            ),
            Fused::Age => self.age(),
            Fused::Progress => self.apply_with_uniforms::<3, 1, 1>(
                #[inline(always)]
                |[age, lifetime, slack]| [leg::progress(age, lifetime, slack)],
            ),
            Fused::Due => self.apply_with_uniforms::<6, 1, 1>(
                #[inline(always)]
                |[x, y, z, age, lifetime, slack]| {
                    [f32::from_bits(mask(leg::is_due([x, y, z], age, lifetime, slack)))]
                },
            ),
            Fused::NonzeroOrScaled => self.apply_with_uniforms::<7, 1, 3>(
                #[inline(always)]
                |args| nonzero_or_scaled(args),
            ),
            Fused::TangentStep => self.apply_with_uniforms::<9, 2, 3>(
                #[inline(always)]
                |args| tangent_step(args),
            ),
        }
    }

    /// `ty` is that of the last argument.
    #[inline(always)]
    pub fn run(self, op: Op, ty: Type, resources: &[Resource]) {
        match (op, ty) {
            (Op::Unary(op), Type::Wide) => self.wide_unary(op),
            (Op::Unary(op), _) => each_unary!(op, OP => map!(self, |x: f32| OP.single(x))),
            (Op::Binary(Binary::Power), Type::Wide) => self.wide_power(),
            (Op::Binary(op), Type::Wide) => {
                each_binary!(op, OP => map!(self, |a: f64, b: f64| OP.exact(a, b)))
            }
            (Op::Binary(op), _) => each_binary!(op, OP => map!(self, |a: f32, b: f32| OP.single(a, b))),
            (Op::Integer(op), _) => each_integer!(op, OP => map!(self, |a: u32, b: u32| OP.apply(a, b))),
            (Op::Convert(op), _) => op.define(self),
            (Op::Compare(op), Type::Bits) => self.compare::<u32>(op),
            (Op::Compare(op), Type::Wide) => self.compare::<f64>(op),
            (Op::Compare(op), _) => self.compare::<f32>(op),
            (Op::Same, _) => map!(self, |a: u64, b: u64| mask(a == b)),
            (Op::Gather(gather), _) => self.simd.vectorize(
                #[inline(always)]
                || self.gather(gather, resources),
            ),
            (Op::Select, Type::Wide | Type::Handle) => {
                map!(self, |m: i32, a: u64, b: u64| if m < 0 { a } else { b })
            }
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
            (Op::Call(Function::Turn), _) => self.turn(),
            (Op::Call(function), _) => function.define(self),
            (Op::Fetch(words), _) => self.fetch(resources[words as usize].fetchable()),
            _ => unreachable!("{op:?} is not an instruction"),
        }
    }
}
