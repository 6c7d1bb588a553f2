//! Runs the program's loops. Every lane of a block takes each turn, so as particles leave, those that
//! remain are packed into fewer blocks. The loop's end puts them back.

use super::loops::set_lanes;
use super::roster::Roster;
use crate::kernel::Type;
use crate::kernel::operand::Operand;
use crate::kernel::tape::Loop;
use crate::particles::LANES;

/// One loop that is running.
#[derive(Clone, Copy)]
struct RunningLoop {
    /// The batch's blocks outside the loop.
    outer_blocks: usize,
    /// How many of `Turns::swaps` are those of outer loops.
    outer_swaps: usize,
    live: usize,
    /// `Roster::dropped` when `live` was counted.
    dropped: usize,
    /// Instructions times blocks that were run for nothing, since lanes were last packed.
    wasted: usize,
}

#[derive(Default)]
pub(in crate::kernel) struct Turns {
    frames: Vec<RunningLoop>,
    /// The pairs of lanes that have traded places.
    swaps: Vec<(u16, u16)>,
    pub scalars: Vec<f64>,
    next_scalars: Vec<f64>,
}

/// A loop's instruction, on one batch.
pub(super) struct LoopInstruction<'a> {
    pub frame: &'a Loop,
    pub operands: &'a [u32],
    pub table: &'a mut [Operand],
    pub roster: &'a mut Roster,
    /// How many blocks instructions run on.
    pub blocks: &'a mut usize,
}

/// The operands of a `Repeat`.
struct RepeatOperands<'a> {
    again: u32,
    nexts: &'a [u32],
    exit_values: &'a [u32],
    exits: &'a [u32],
    running: u32,
    carried: &'a [u32],
    invariants: &'a [u32],
}

impl<'a> RepeatOperands<'a> {
    #[inline(always)]
    fn of(frame: &Loop, operands: &'a [u32]) -> Self {
        let (nexts, rest) = operands[1..].split_at(frame.carried.len());
        let (exit_values, rest) = rest.split_at(frame.exits.len());
        let (exits, rest) = rest.split_at(frame.exits.len());
        let (carried, invariants) = rest[1..].split_at(frame.carried.len());
        RepeatOperands {
            again: operands[0],
            nexts,
            exit_values,
            exits,
            running: rest[0],
            carried,
            invariants,
        }
    }
}

#[inline(always)]
fn both(a: [u32; LANES], b: [u32; LANES]) -> [u32; LANES] {
    std::array::from_fn(|lane| a[lane] & b[lane])
}

#[inline(always)]
fn count(mask: [u32; LANES]) -> usize {
    mask.iter().fold(0u32, |count, word| count.wrapping_sub(*word)) as usize
}

#[inline(always)]
fn copy_where<T: Copy>(mask: [u32; LANES], from: Operand, to: Operand, block: usize) {
    let (new, old) = (from.read::<T>(block), to.read::<T>(block));
    to.write(
        block,
        std::array::from_fn(|lane| if mask[lane].cast_signed() < 0 { new[lane] } else { old[lane] }),
    );
}

impl LoopInstruction<'_> {
    #[inline(always)]
    fn operand(&self, place: u32) -> Operand {
        self.table[place as usize]
    }

    /// Has pairs of lanes trade places in all that the loop reads in later turns, or leaves behind.
    fn swap(&mut self, repeat: &RepeatOperands<'_>, swaps: &[(u16, u16)], with_carried: bool) {
        let pairs = || swaps.iter().map(|&(a, b)| (usize::from(a), usize::from(b)));
        let carried = repeat.carried.iter().zip(&self.frame.carried).chain([(&repeat.running, &Type::Mask)]);
        let kept = repeat
            .exits
            .iter()
            .zip(&self.frame.exits)
            .chain(repeat.invariants.iter().zip(&self.frame.invariants));
        for (&place, ty) in kept.chain(carried.filter(|_| with_carried)) {
            let operand = self.operand(place);
            match ty.is_double() {
                true => pairs().for_each(|(a, b)| operand.swap_lanes::<u64>(a, b)),
                false => pairs().for_each(|(a, b)| operand.swap_lanes::<u32>(a, b)),
            }
        }
        for words in [&mut self.roster.alive, &mut self.roster.offsets] {
            pairs().for_each(|(a, b)| words.0.as_flattened_mut().swap(a, b));
        }
    }
}

impl Turns {
    pub fn begin(&mut self, scalars: &[f64]) {
        self.frames.clear();
        self.swaps.clear();
        self.scalars.clear();
        self.scalars.extend_from_slice(scalars);
    }

    /// Says whether any particle enters.
    #[inline(always)]
    pub(super) fn enter(&mut self, turn: LoopInstruction<'_>) -> bool {
        let (firsts, rest) = turn.operands[1..].split_at(turn.frame.carried.len());
        let (carried, exits) = rest[1..].split_at(firsts.len());
        let (entering, running, blocks) =
            (turn.operand(turn.operands[0]), turn.operand(rest[0]), *turn.blocks);
        for (&exit, _) in exits.iter().zip(&turn.frame.exits).filter(|(_, ty)| **ty == Type::Handle) {
            (0..blocks).for_each(|block| turn.operand(exit).write(block, [0u64; LANES]));
        }
        turn.roster.track();
        let mut live = 0;
        for block in 0..blocks {
            let mask = both(entering.read(block), turn.roster.alive.0[block]);
            running.write(block, mask);
            live += count(mask);
        }
        if live == 0 {
            return false;
        }
        for ((&first, &carried), ty) in firsts.iter().zip(carried).zip(&turn.frame.carried) {
            let (first, carried) = (turn.operand(first), turn.operand(carried));
            match ty.is_double() {
                true => (0..blocks).for_each(|block| carried.write(block, first.read::<u64>(block))),
                false => (0..blocks).for_each(|block| carried.write(block, first.read::<u32>(block))),
            }
        }
        for scalar in &turn.frame.carried_scalars {
            self.scalars[scalar.carried as usize] = self.scalars[scalar.first as usize];
        }
        let dropped = turn.roster.dropped();
        self.frames.push(RunningLoop {
            outer_blocks: blocks,
            outer_swaps: self.swaps.len(),
            live,
            dropped,
            wasted: 0,
        });
        true
    }

    /// How many loops are running.
    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.frames.len()
    }

    /// How many particles are in the innermost loop.
    #[inline(always)]
    pub(super) fn live(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.live)
    }

    /// The lanes that are still in the loop.
    pub(super) fn running_lanes(turn: &LoopInstruction<'_>) -> Vec<usize> {
        let running = turn.operand(RepeatOperands::of(turn.frame, turn.operands).running);
        (0..*turn.blocks).flat_map(|block| set_lanes(block, running.read(block))).collect()
    }

    /// Ends a turn, and says whether there is another.
    #[inline(always)]
    pub(super) fn repeat(&mut self, mut turn: LoopInstruction<'_>) -> bool {
        let repeat = RepeatOperands::of(turn.frame, turn.operands);
        let depth = self.frames.len() - 1;
        let frame = &mut self.frames[depth];
        let again = turn.operand(repeat.again);
        let all_go_on = again.stride == 0 && again.read::<u32>(0)[0] != 0;
        if !all_go_on || frame.dropped != turn.roster.dropped() {
            (frame.live, frame.dropped) = (Self::take_leavers(&turn, &repeat), turn.roster.dropped());
        }
        if frame.live == 0 {
            self.leave(&mut turn, &repeat);
            return false;
        }
        for (&carried, &next) in repeat.carried.iter().zip(repeat.nexts) {
            turn.table.swap(carried as usize, next as usize);
        }
        let scalars = &turn.frame.carried_scalars;
        self.next_scalars.clear();
        self.next_scalars.extend(scalars.iter().map(|scalar| self.scalars[scalar.next as usize]));
        scalars
            .iter()
            .zip(&self.next_scalars)
            .for_each(|(scalar, &next)| self.scalars[scalar.carried as usize] = next);

        // Packing waits until not having packed has cost as much, so it at most doubles the waste.
        frame.wasted += (*turn.blocks - frame.live.div_ceil(LANES)) * turn.frame.body.len();
        let moved = frame.live.min(*turn.blocks * LANES - frame.live);
        if frame.wasted > moved * (turn.operands.len() + 2) {
            frame.wasted = 0;
            let live = frame.live;
            self.pack(&mut turn, &repeat, live);
        }
        true
    }

    /// Sets the exits of the lanes that leave, and counts the rest.
    #[inline(always)]
    fn take_leavers(turn: &LoopInstruction<'_>, repeat: &RepeatOperands<'_>) -> usize {
        let (again, running) = (turn.operand(repeat.again), turn.operand(repeat.running));
        let mut live = 0;
        for block in 0..*turn.blocks {
            let (before, again) = (running.read::<u32>(block), again.read::<u32>(block));
            let leaving = both(before, again.map(|word| !word));
            if leaving.iter().fold(0, |any, word| any | word) != 0 {
                for ((&value, &exit), ty) in
                    repeat.exit_values.iter().zip(repeat.exits).zip(&turn.frame.exits)
                {
                    match ty.is_double() {
                        true => copy_where::<u64>(leaving, turn.operand(value), turn.operand(exit), block),
                        false => copy_where::<u32>(leaving, turn.operand(value), turn.operand(exit), block),
                    }
                }
            }
            let after = both(both(before, again), turn.roster.alive.0[block]);
            running.write(block, after);
            live += count(after);
        }
        live
    }

    #[inline(never)]
    fn pack(&mut self, turn: &mut LoopInstruction<'_>, repeat: &RepeatOperands<'_>, live: usize) {
        let (running, needed, first) = (turn.operand(repeat.running), live.div_ceil(LANES), self.swaps.len());
        let holes =
            (0..needed).flat_map(|block| set_lanes(block, running.read::<u32>(block).map(|word| !word)));
        let strays = (needed..*turn.blocks).flat_map(|block| set_lanes(block, running.read(block)));
        self.swaps.extend(holes.zip(strays).map(|(hole, stray)| (hole as u16, stray as u16)));
        turn.swap(repeat, &self.swaps[first..], true);
        *turn.blocks = needed;
    }

    #[inline(always)]
    fn leave(&mut self, turn: &mut LoopInstruction<'_>, repeat: &RepeatOperands<'_>) {
        let Some(frame) = self.frames.pop() else { return };
        for exit in &turn.frame.scalar_exits {
            self.scalars[exit.exit as usize] = self.scalars[exit.value as usize];
        }
        if self.swaps.len() > frame.outer_swaps {
            self.swaps[frame.outer_swaps..].reverse();
            turn.swap(repeat, &self.swaps[frame.outer_swaps..], false);
            self.swaps.truncate(frame.outer_swaps);
        }
        *turn.blocks = frame.outer_blocks;
    }
}
