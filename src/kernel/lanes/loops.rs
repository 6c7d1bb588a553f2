//! The shapes of loop that instructions are made from. Each goes over blocks of 16 lanes, which the
//! compiler turns into the vector instructions of whichever level is chosen at run time.

// Plain indices are what the optimiser turns into vector instructions most reliably.
#![expect(clippy::needless_range_loop)]

use std::sync::atomic::{Ordering, compiler_fence};

use crate::kernel::function::Apply;
use crate::kernel::operand::Operand;
use crate::kernel::ops::{Lane, MapLanes, mask};
use crate::math::simd::Simd;
use crate::particles::LANES;

/// The operands of one instruction, on one batch.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a, S> {
    pub simd: S,
    pub table: &'a [Operand],
    pub operands: &'a [u32],
    pub blocks: usize,
}

/// Emits nothing, but keeps the optimiser from joining what is on its two sides into one vector
/// operation. Left alone, it vectorises across blocks, with shuffles, instead of along them.
#[inline(always)]
pub(super) fn keep_apart() {
    compiler_fence(Ordering::SeqCst);
}

impl Operand {
    #[inline(always)]
    pub(super) fn read<T: Copy>(self, block: usize) -> [T; LANES] {
        // SAFETY: `run_batch`'s caller vouches for each operand's blocks, the tape reads wide
        // values, of two blocks each, only from wide places, and any bits are a valid number.
        unsafe { self.start.cast::<[T; LANES]>().wrapping_add(block * self.stride).read() }
    }

    /// The value of a uniform.
    #[inline(always)]
    pub(super) fn first(self) -> f32 {
        self.read(0)[0]
    }

    #[inline(always)]
    pub(super) fn write<T: Copy>(self, block: usize, values: [T; LANES]) {
        keep_apart();
        // SAFETY: as in `read`; and the tape writes only to registers and to the dense columns
        // that it lists as written, which have a stride of 1 and which this batch alone may touch.
        unsafe { self.start.cast::<[T; LANES]>().wrapping_add(block).write(values) }
    }

    #[inline(always)]
    pub(super) fn write_half(self, block: usize, half: usize, words: [u32; LANES / 2]) {
        // SAFETY: as in `write`.
        unsafe { (*self.start.wrapping_add(block)).0.as_chunks_mut().0[half] = words }
    }

    #[inline(always)]
    pub(super) fn read_lane(self, block: usize, lane: usize) -> u32 {
        // SAFETY: as in `read`.
        unsafe { (*self.start.wrapping_add(block * self.stride)).0[lane] }
    }

    #[inline(always)]
    pub(super) fn write_lane(self, block: usize, lane: usize, word: u32) {
        keep_apart();
        // SAFETY: as in `write`.
        unsafe { (*self.start.wrapping_add(block)).0[lane] = word }
    }

    #[inline(always)]
    pub(super) fn swap_lanes<T>(self, a: usize, b: usize) {
        // SAFETY: as in `write`; a loop moves only lanes of its batch, and only those of registers.
        unsafe { self.start.cast::<T>().wrapping_add(a).swap(self.start.cast::<T>().wrapping_add(b)) }
    }
}

/// Loops an expression of one lane over whole operands.
macro_rules! map {
    ($lanes:expr, |$($arg:ident: $ty:ty),*| $body:expr) => {{
        let [$($arg,)* result] = $lanes.take(0);
        for block in 0..$lanes.blocks {
            $(let $arg = $arg.read::<$ty>(block);)*
            let mut results = [Default::default(); LANES];
            for lane in 0..LANES {
                $(let $arg = $arg[lane];)*
                results[lane] = $body;
            }
            result.write(block, results);
        }
    }};
}
pub(super) use map;

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn take<const N: usize>(self, from: usize) -> [Operand; N] {
        let operands = &self.operands[from..from + N];
        let mut taken = [Operand { start: std::ptr::null_mut(), stride: 0 }; N];
        for at in 0..N {
            // SAFETY: a tape's operands index its places, and `table` has one entry for each.
            taken[at] = unsafe { *self.table.get_unchecked(operands[at] as usize) };
        }
        taken
    }

    /// Loops a formula so cheap that fetching is most of its cost. There is a loop for each choice
    /// of which arguments are uniform: it reads those once, and the others with a single index.
    #[inline(always)]
    fn arithmetic<const N: usize>(self, formula: impl Fn([f32; N]) -> f32) {
        let (args, [result]) = (self.take::<N>(0), self.take(N));
        let varying = (0..N).fold(0, |bits, at| bits | args[at].stride << at);
        macro_rules! one_loop_for_each {
            ($($bits:literal)*) => {
                match varying {
                    $($bits => if const { $bits < 1 << N } {
                        self.arithmetic_with::<N, $bits>(args, result, formula)
                    },)*
                    _ => unreachable!("a formula has at most four arguments"),
                }
            };
        }
        one_loop_for_each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    }

    #[inline(always)]
    fn arithmetic_with<const N: usize, const VARYING: usize>(
        self,
        args: [Operand; N],
        result: Operand,
        formula: impl Fn([f32; N]) -> f32,
    ) {
        let mut inputs = [[0.0; LANES]; N];
        for at in 0..N {
            inputs[at] = [args[at].first(); LANES];
        }
        for block in 0..self.blocks {
            for at in 0..N {
                if VARYING >> at & 1 == 1 {
                    inputs[at] = Operand { stride: 1, ..args[at] }.read(block);
                }
            }
            let mut results = [0.0; LANES];
            for lane in 0..LANES {
                results[lane] = formula(in_lane(&inputs, lane));
            }
            result.write(block, results);
        }
    }

    /// Loops a function whose last `U` inputs are uniform, from block `first` on. It may decline a
    /// lane by saying `false`: the loop then stops, and returns that block, which is left unwritten.
    #[inline(always)]
    pub fn sweep<const I: usize, const U: usize, const O: usize>(
        self,
        first: usize,
        function: impl Fn([f32; I]) -> ([f32; O], bool),
    ) -> usize {
        // Each function is compiled on its own, which keeps the tape's own loop small.
        self.simd.vectorize(
            #[inline(always)]
            || {
                let (args, results) = (self.take::<I>(0), self.take::<O>(I));
                let mut inputs = [[0.0; LANES]; I];
                for at in I - U..I {
                    inputs[at] = [args[at].first(); LANES];
                }
                for block in first..self.blocks {
                    for at in 0..I - U {
                        inputs[at] = args[at].read(block);
                    }
                    let (mut outputs, mut declined) = ([[0.0; LANES]; O], 0);
                    for lane in 0..LANES {
                        let (values, applies) = function(in_lane(&inputs, lane));
                        for at in 0..O {
                            outputs[at][lane] = values[at];
                        }
                        declined |= mask(!applies);
                    }
                    if declined != 0 {
                        return block;
                    }
                    for at in 0..O {
                        results[at].write(block, outputs[at]);
                    }
                }
                self.blocks
            },
        )
    }

    /// Loops a function whose last `U` inputs are uniform.
    #[inline(always)]
    pub fn apply_with_uniforms<const I: usize, const U: usize, const O: usize>(
        self,
        function: impl Fn([f32; I]) -> [f32; O],
    ) {
        self.sweep::<I, U, O>(
            0,
            #[inline(always)]
            |inputs| (function(inputs), true),
        );
    }

    /// Whether the first operand, a mask, is `value` in some lane.
    #[inline(always)]
    pub fn any_lane_is(self, value: bool) -> bool {
        let [set] = self.take(0);
        for block in 0..if set.stride == 0 { 1 } else { self.blocks } {
            if set.read::<u32>(block).iter().fold(0, |any, word| any | (word ^ mask(!value))) != 0 {
                return true;
            }
        }
        false
    }
}

/// The lanes of the batch that are set in one block of a mask.
#[inline(always)]
pub(super) fn set_lanes(block: usize, mask: [u32; LANES]) -> impl Iterator<Item = usize> {
    let mut lanes = 0u32;
    for (lane, word) in mask.into_iter().enumerate() {
        lanes |= word & (1 << lane);
    }
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| block * LANES + lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

impl<S: Simd> Apply<f32> for Lanes<'_, S> {
    #[inline(always)]
    fn apply<const I: usize, const O: usize>(self, function: impl Fn([f32; I]) -> [f32; O]) {
        self.apply_with_uniforms::<I, 0, O>(function);
    }
}

/// The loops for a `Formula`.
pub(super) struct Cheap<'a, S>(pub Lanes<'a, S>);

impl<S: Simd> Apply<f32> for Cheap<'_, S> {
    #[inline(always)]
    fn apply<const I: usize, const O: usize>(self, formula: impl Fn([f32; I]) -> [f32; O]) {
        self.0.arithmetic(
            #[inline(always)]
            |args| formula(args)[0],
        );
    }
}

impl<S: Simd> MapLanes for Lanes<'_, S> {
    #[inline(always)]
    fn map_lanes<A: Copy, B: Lane>(self, convert: impl Fn(A) -> B) {
        map!(self, |x: A| convert(x).stored());
    }
}

#[inline(always)]
pub(super) fn in_lane<T: Copy + Default, const N: usize>(inputs: &[[T; LANES]; N], lane: usize) -> [T; N] {
    let mut values = [T::default(); N];
    for at in 0..N {
        values[at] = inputs[at][lane];
    }
    values
}
