//! Runs a tape's instructions on one batch. Each is a loop over blocks of 16 lanes, which the
//! compiler turns into the vector instructions of whichever level is chosen at run time.

use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::Simd;

use super::function::Apply;
use super::ops::{each_binary, each_unary};
use super::runner::Events;
use super::tape::{Action, Tape};
use super::{Binary, Compare, Function, Op, Resource, Type, Unary};
use crate::math::elementary::sin_cos;
use crate::math::{perlin, quat};
use crate::particles::{Block, LANES, prefetch};

pub(super) const MAX_BATCH_BLOCKS: usize = 32;

/// A value in memory. A uniform is one block, which a `stride` of 0 reads again and again.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub start: *mut Block,
    pub stride: usize,
}

/// The operands of one instruction, on one batch.
#[derive(Clone, Copy)]
struct Lanes<'a, S> {
    simd: S,
    table: &'a [Operand],
    operands: &'a [u32],
    blocks: usize,
}

#[inline(always)]
fn mask(holds: bool) -> u32 {
    0u32.wrapping_sub(holds.into())
}

impl Operand {
    /// `T` is four bytes, or eight for a wide value, which has two blocks where others have one.
    #[inline(always)]
    fn block<T>(self, block: usize) -> *mut [T; LANES] {
        self.start.cast::<[T; LANES]>().wrapping_add(block * self.stride)
    }

    #[inline(always)]
    fn read<T: Copy>(self, block: usize) -> [T; LANES] {
        // SAFETY: `run_batch`'s caller vouches for each operand's blocks, the tape reads wide
        // values only from wide places, and any bits are a valid integer or float.
        unsafe { self.block(block).read() }
    }

    #[inline(always)]
    fn write<T: Copy>(self, block: usize, values: [T; LANES]) {
        // This emits nothing, but it keeps the optimiser from vectorising across blocks, with
        // shuffles, instead of along them.
        compiler_fence(Ordering::SeqCst);
        // SAFETY: as in `read`; and the tape writes only to registers and to the columns it
        // lists as written, which this batch alone may touch.
        unsafe { self.block(block).write(values) }
    }
}

/// Loops an expression of one lane over whole operands. With `hoist`, there is a further loop for
/// each operand being uniform, which reads that one only once.
macro_rules! map {
    ($lanes:expr, |$($arg:ident: $ty:ty),*| $body:expr) => {{
        let [$($arg,)* result] = $lanes.take(0);
        map!(@blocks $lanes, result, [], [$($arg: $ty),*], [$($arg)*], $body)
    }};
    (hoist $lanes:expr, |$($arg:ident),*| $body:expr) => {{
        let [$($arg,)* result] = $lanes.take(0);
        map!(@try $lanes, result, [], [$($arg)*], [$($arg)*], $body)
    }};
    (@try $lanes:expr, $result:ident, [$($tried:ident)*], [$next:ident $($rest:ident)*], $all:tt, $body:expr) => {
        if $next.stride == 0 {
            map!(@blocks $lanes, $result, [$next], [$($tried: f32,)* $($rest: f32,)*], $all, $body)
        } else {
            map!(@try $lanes, $result, [$($tried)* $next], [$($rest)*], $all, $body)
        }
    };
    (@try $lanes:expr, $result:ident, [$($tried:ident)*], [], $all:tt, $body:expr) => {
        map!(@blocks $lanes, $result, [], [$($tried: f32),*], $all, $body)
    };
    (@blocks $lanes:expr, $result:ident, [$($once:ident)?], [$($arg:ident: $ty:ty),* $(,)?], [$($all:ident)*], $body:expr) => {{
        $(let $once = [$once.read::<f32>(0)[0]; LANES];)?
        for block in 0..$lanes.blocks {
            $(let $arg = $arg.read::<$ty>(block);)*
            let mut results = [Default::default(); LANES];
            for lane in 0..LANES {
                $(let $all = $all[lane];)*
                results[lane] = $body;
            }
            $result.write(block, results);
        }
    }};
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    fn take<const N: usize>(self, from: usize) -> [Operand; N] {
        let operands = &self.operands[from..from + N];
        let mut taken = [Operand { start: std::ptr::null_mut(), stride: 0 }; N];
        for at in 0..N {
            // SAFETY: a tape's operands index its places, and `table` has one entry for each.
            taken[at] = unsafe { *self.table.get_unchecked(operands[at] as usize) };
        }
        taken
    }

    #[inline(always)]
    fn compare<T: Copy + PartialOrd>(self, op: Compare) {
        match op {
            Compare::Less => map!(self, |a: T, b: T| mask(a < b)),
            Compare::LessOrEqual => map!(self, |a: T, b: T| mask(a <= b)),
            Compare::Equal => map!(self, |a: T, b: T| mask(a == b)),
        }
    }

    #[inline(always)]
    fn perlin(self) {
        let [x, y, result] = self.take(0);
        let mut cells = [[0u16; LANES]; MAX_BATCH_BLOCKS];
        let cells = &mut cells[..self.blocks];
        for (block, cells) in cells.iter_mut().enumerate() {
            let (x, y) = (x.read::<f32>(block), y.read::<f32>(block));
            for lane in 0..LANES {
                cells[lane] = perlin::cell(x[lane], y[lane]);
            }
            compiler_fence(Ordering::SeqCst);
        }
        look_up_gradients(cells.as_flattened_mut());
        for (block, cells) in cells.iter().enumerate() {
            let (x, y) = (x.read::<f32>(block), y.read::<f32>(block));
            let mut values = [0.0; LANES];
            for lane in 0..LANES {
                values[lane] = perlin::blend(cells[lane], x[lane], y[lane]);
            }
            result.write(block, values);
        }
    }

    /// Most batches turn only slightly, which is much less work.
    #[inline(always)]
    fn turn(self) {
        let [x, y, z, dt] = self.take(4);
        // Floats that are not negative sort as their bits do, with NaN last.
        let mut widest = [0; LANES];
        for block in 0..self.blocks {
            let (x, y, z, dt) = (x.read(block), y.read(block), z.read(block), dt.read(block));
            for lane in 0..LANES {
                widest[lane] =
                    widest[lane].max(quat::squared_angle([x[lane], y[lane], z[lane]], dt[lane]).to_bits());
            }
            compiler_fence(Ordering::SeqCst);
        }
        if widest.into_iter().fold(0, u32::max) < quat::SLIGHT.to_bits() {
            self.apply(
                #[inline(always)]
                |[a, b, c, d, x, y, z, dt]: [f32; 8]| quat::turn_slightly([a, b, c, d], [x, y, z], dt),
            );
        } else {
            Function::Turn.define(self);
        }
    }

    #[inline(always)]
    fn run(self, op: Op, ty: Type, resources: &[Resource]) {
        match (op, ty) {
            (Op::Unary(Unary::Single), Type::Wide) => map!(self, |x: f64| x as f32),
            (Op::Unary(Unary::Sin), Type::Wide) => map!(self, |x: f64| sin_cos(x).0),
            (Op::Unary(Unary::Cos), Type::Wide) => map!(self, |x: f64| sin_cos(x).1),
            (Op::Unary(op), Type::Wide) => each_unary!(op, OP => map!(self, |x: f64| OP.exact(x))),
            (Op::Unary(op), _) => each_unary!(op, OP => map!(self, |x: f32| OP.single(x))),
            (Op::Binary(op), Type::Wide) => {
                each_binary!(op, OP => map!(self, |a: f64, b: f64| OP.exact(a, b)))
            }
            (Op::Binary(Binary::Add), _) => map!(hoist self, |a, b| a + b),
            (Op::Binary(Binary::Subtract), _) => map!(hoist self, |a, b| a - b),
            (Op::Binary(Binary::Multiply), _) => map!(hoist self, |a, b| a * b),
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
            (Op::Call(Function::Perlin), _) => self.simd.vectorize(
                #[inline(always)]
                || self.perlin(),
            ),
            (Op::Call(Function::Turn), _) => self.turn(),
            (Op::Call(function), _) => function.define(self),
            (Op::Sample(mesh), _) => self.apply(|draws| resources[mesh as usize].sample(draws)),
            (Op::Constant(_) | Op::Input(_) | Op::Load(_) | Op::Output(_), _) => {
                unreachable!("{op:?} is not an instruction")
            }
        }
    }

    /// Calls `visit` with each of the first `rows` lanes in which the first operand is set.
    #[inline(always)]
    fn each_set_lane(self, rows: usize, mut visit: impl FnMut(usize)) {
        let [set] = self.take(0);
        for block in 0..self.blocks {
            let words = set.read::<u32>(block);
            if words.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            let mut lanes = 0u32;
            for (lane, word) in words.into_iter().enumerate() {
                lanes |= word & (1 << lane);
            }
            while lanes != 0 {
                let row = block * LANES + lanes.trailing_zeros() as usize;
                if row < rows {
                    visit(row);
                }
                lanes &= lanes - 1;
            }
        }
    }
}

/// Kept apart from the vector code, since plain loads beat a gather on most processors.
#[inline(never)]
fn look_up_gradients(cells: &mut [u16]) {
    for cell in cells {
        *cell = perlin::gradients(*cell);
    }
}

impl<S: Simd> Apply for Lanes<'_, S> {
    #[inline(always)]
    fn apply<const I: usize, const O: usize>(self, function: impl Fn([f32; I]) -> [f32; O]) {
        // Each function is compiled on its own, which keeps the tape's own loop small.
        self.simd.vectorize(
            #[inline(always)]
            || {
                let (args, results) = (self.take::<I>(0), self.take::<O>(I));
                for block in 0..self.blocks {
                    let mut inputs = [[0.0; LANES]; I];
                    for at in 0..I {
                        inputs[at] = args[at].read(block);
                    }
                    let mut outputs = [[0.0; LANES]; O];
                    for lane in 0..LANES {
                        let mut values = [0.0; I];
                        for at in 0..I {
                            values[at] = inputs[at][lane];
                        }
                        let values = function(values);
                        for at in 0..O {
                            outputs[at][lane] = values[at];
                        }
                    }
                    for at in 0..O {
                        results[at].write(block, outputs[at]);
                    }
                }
            },
        );
    }
}

/// Runs the tape on `rows`, at most a batch. A refusal returns its tag, with nothing written.
/// `upcoming` are the places of the columns that the next batch will want.
///
/// # Safety
/// `table` has an operand for each of the tape's places. Each covers `rows`, rounded up to whole
/// blocks, at its place's width, and no other thread touches those that the tape writes.
#[inline(always)]
pub(super) unsafe fn run_batch<S: Simd>(
    simd: S,
    tape: &Tape,
    table: &[Operand],
    upcoming: &[u32],
    resources: &[Resource],
    rows: std::ops::Range<usize>,
    events: &mut Events,
) -> Option<u32> {
    // The next batch's columns are fetched a little before each instruction, so that waiting for
    // memory overlaps with arithmetic.
    let blocks = rows.len().div_ceil(LANES);
    let share =
        if upcoming.is_empty() { 0 } else { (upcoming.len() * blocks).div_ceil(4 * tape.instructions.len()) };
    let (mut upcoming, mut fetched) = (upcoming, 0);
    for instruction in &tape.instructions {
        for _ in 0..share {
            if let [column, later @ ..] = upcoming {
                let first = table[*column as usize].start.wrapping_add(blocks + fetched);
                (0..4).for_each(|block| prefetch(first.wrapping_add(block)));
                (upcoming, fetched) = if fetched + 4 < blocks { (upcoming, fetched + 4) } else { (later, 0) };
            }
        }
        let operands = &tape.operands[instruction.first as usize..][..instruction.count as usize];
        let lanes = Lanes { simd, table, operands, blocks: rows.len().div_ceil(LANES) };
        match instruction.action {
            Action::Plain(op, ty) => lanes.run(op, ty, resources),
            Action::MultiplyAdd => map!(hoist lanes, |a, b, c| a * b + c),
            Action::MultiplySubtract => map!(hoist lanes, |a, b, c| a * b - c),
            Action::SubtractProduct => map!(hoist lanes, |a, b, c| c - a * b),
            Action::AddMultiply => map!(hoist lanes, |a, b, c| (a + b) * c),
            Action::SubtractMultiply => map!(hoist lanes, |a, b, c| (a - b) * c),
            Action::MultiplyTwice => map!(hoist lanes, |a, b, c| a * b * c),
            Action::MultiplyAddMultiply => map!(hoist lanes, |a, b, c, d| (a * b + c) * d),
            Action::AddProducts => map!(hoist lanes, |a, b, c, d| a * b + c * d),
            Action::Copy => map!(lanes, |word: u32| word),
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
