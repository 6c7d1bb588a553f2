//! Runs a tape's instructions on one batch.

mod deposit;
mod gather;
mod ledger;
mod lookahead;
mod loops;
mod neighbours;
mod noise;
mod operations;
mod resources;
mod roster;
mod turns;
mod work;

use std::ops::Range;

use self::ledger::Ledger;
use self::lookahead::Lookahead;
use self::loops::{Cheap, Lanes, keep_apart, map, set_lanes};
use self::neighbours::NeighbourLists;
use self::noise::NoiseScratch;
use self::roster::Roster;
use self::turns::{LoopInstruction, Turns};
use self::work::spend;
use super::backend::Events;
use super::gather::Gathered;
use super::jit::Bound;
use super::operand::{MAX_BATCH_BLOCKS, Operand};
use super::records::Records;
use super::scalars::run_scalars;
use super::tape::{Action, Tape};
use super::{Inputs, Op, Resource, Type};
use crate::error::Result;
use crate::limits::Deadline;
use crate::math::simd::Simd;
use crate::particles::{Block, LANES};

/// How many deposited words weigh as much as a report, when a loop makes too many.
const WORDS_FOR_A_REPORT: usize = 64;

/// Compiles an expression as a function of its own. The tape's loop is so large that the optimiser would
/// inline nothing more into it.
macro_rules! apart {
    ($simd:expr, $work:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $work,
        )
    };
}

/// What a thread keeps from batch to batch.
#[derive(Default)]
pub(super) struct Workspace {
    noise: NoiseScratch,
    roster: Roster,
    pub turns: Turns,
    found: Gathered,
    /// For each depth of loop.
    lists: Vec<NeighbourLists>,
    work: usize,
    /// For machine code.
    scratch: Vec<Block>,
}

/// What is the same for every batch.
#[derive(Clone, Copy)]
pub(super) struct Routine<'a> {
    pub tape: &'a Tape,
    pub inputs: &'a Inputs,
    /// One for each of the tape's.
    pub records: &'a [Records],
    /// The tape's machine code, if it has any.
    pub code: Option<Bound<'a>>,
}

/// Some rows of a pool, and all that a tape needs to run on them.
pub(super) struct Batch<'a> {
    pub rows: Range<usize>,
    /// If not empty, only these of the rows are to run.
    pub listed: &'a [u32],
    /// An operand for each of the tape's places.
    pub table: &'a mut [Operand],
    /// The places of the columns that the next batch will want.
    pub upcoming: &'a [u32],
    pub deadline: &'a Deadline,
    /// Particles bail out of a loop that makes more reports than this for each row.
    pub reports_for_a_row: usize,
}

/// Runs the tape on a batch. If time or memory runs out in a loop or a query, it stops there and reports nothing.
///
/// # Safety
/// Each of the batch's operands covers its rows, rounded up to whole blocks, at its place's width,
/// and no other thread touches those that the tape writes. The workspace's scalars are the tape's, and
/// so is the code, whose sources are the inputs' and whose streaming columns cover the rows even if shared.
#[inline(always)]
pub(super) unsafe fn run_batch<S: Simd>(
    simd: S,
    routine: Routine<'_>,
    batch: Batch<'_>,
    workspace: &mut Workspace,
    events: &mut Events,
) -> Result<()> {
    let Batch { rows, listed, table, upcoming, deadline, reports_for_a_row } = batch;
    let Routine { tape, inputs, .. } = routine;
    let roster = &mut workspace.roster;
    let mut blocks = rows.len().div_ceil(LANES);
    roster.begin(rows.clone(), events);
    let mut ledger = Ledger::default();
    if !listed.is_empty() {
        roster.keep_only(listed, tape, table);
    }
    let mut lookahead = Lookahead::new(upcoming, blocks, tape);
    let mut next = 0;
    while let Some(at) = run_straight(
        Lanes { simd, table, operands: &[], blocks },
        routine,
        next,
        &mut lookahead,
        workspace,
        events,
        deadline,
    )
    .inspect_err(|_| abandon(&mut workspace.roster, events))?
    {
        let (instruction, Workspace { roster, turns, work, .. }) = (tape.instructions[at], &mut *workspace);
        let operands = &tape.operands[instruction.first as usize..][..instruction.count as usize];
        next = at + 1;
        match instruction.action {
            Action::Enter(number) => {
                let frame = &tape.loops[number as usize];
                if !apart!(
                    simd,
                    turns.enter(LoopInstruction { frame, operands, table, roster, blocks: &mut blocks })
                ) {
                    next = frame.body.end;
                }
            }
            Action::Repeat(number) => {
                let frame = &tape.loops[number as usize];
                if let Err(fault) = spend(work, frame.body.len() * (blocks + 4), deadline) {
                    events.overran = Some(frame.tag);
                    abandon(roster, events);
                    return Err(fault);
                }
                let turn = LoopInstruction { frame, operands, table, roster, blocks: &mut blocks };
                let deposited = (events.deposits.blocks.len() - turn.roster.earlier_deposits) * LANES;
                let reports =
                    events.reports.len() - turn.roster.earlier_reports + deposited / WORDS_FOR_A_REPORT;
                if ledger.favours_bailing_out(frame, turns.live()) || reports > reports_for_a_row * rows.len()
                {
                    for lane in Turns::running_lanes(&turn) {
                        turn.roster.bail_out(lane, frame.tag, tape, turn.table, events);
                    }
                }
                if apart!(simd, turns.repeat(turn)) {
                    next = frame.body.start;
                }
            }
            Action::Plain(Op::Query(of, query), _) => {
                let (lanes, resource) =
                    (Lanes { simd, table, operands, blocks }, &inputs.resources[of as usize]);
                let asked = lanes.query(query, resource, |visits| spend(work, visits, deadline));
                asked.inspect_err(|_| abandon(roster, events))?;
            }
            _ => unreachable!("only a loop's ends and queries stop a straight run"),
        }
    }
    workspace.roster.end(tape, table, events);
    Ok(())
}

/// The tag of the one around an instruction.
#[cold]
fn innermost_loop(tape: &Tape, at: usize) -> Option<u32> {
    let around = tape.loops.iter().filter(|frame| frame.body.contains(&at));
    around.min_by_key(|frame| frame.body.len()).map(|frame| frame.tag)
}

/// Forgets a batch that cannot be finished.
fn abandon(roster: &mut Roster, events: &mut Events) {
    events.reports.truncate(roster.earlier_reports);
    events.deposits.truncate(roster.earlier_deposits);
    *roster = Roster::default();
}

/// Runs instructions from `first` on, and gives the place of the query, or the loop's start or end, that it stops
/// at. The operands and the blocks do not change meanwhile, which keeps this loop tight.
#[inline(always)]
fn run_straight<S: Simd>(
    batch: Lanes<'_, S>,
    Routine { tape, inputs, records, code }: Routine<'_>,
    first: usize,
    lookahead: &mut Lookahead<'_>,
    workspace: &mut Workspace,
    events: &mut Events,
    deadline: &Deadline,
) -> Result<Option<usize>> {
    let (Lanes { simd, table, .. }, Workspace { noise, roster, turns, found, lists, work, scratch }) =
        (batch, workspace);
    let mut instructions = code.map_or(&tape.instructions, |bound| &bound.code.instructions)[first..].iter();
    while let Some(instruction) = instructions.next() {
        lookahead.fetch_some(table);
        let operands = &tape.operands[instruction.first as usize..][..instruction.count as usize];
        let lanes = Lanes { operands, ..batch };
        match instruction.action {
            Action::Enter(_) | Action::Repeat(_) | Action::Plain(Op::Query(..), _) => {
                return Ok(Some(tape.instructions.len() - instructions.len() - 1));
            }
            Action::Plain(op, ty) => lanes.run(op, ty, &inputs.resources),
            Action::Fused(fused) => lanes.run_fused(fused, noise, lookahead),
            Action::Formula(formula) => formula.define(Cheap(lanes)),
            Action::Machine { entry, length } => {
                let code = code.expect("only machine code has such an instruction");
                // SAFETY: `run_batch`'s caller vouches for the code and the table. A batch is never empty, nor is a loop.
                unsafe { code.call(entry, table, lanes.blocks, scratch) };
                instructions = instructions.as_slice()[length as usize - 1..].iter();
            }
            Action::Copy => map!(lanes, |word: u32| word),
            Action::CopyDouble => map!(lanes, |word: u64| word),
            Action::Branch { taken_where, length } => {
                if !lanes.any_lane_is(taken_where) {
                    instructions.nth(length as usize - 1);
                }
            }
            Action::Scalars(segment) => {
                let segment = &tape.segments[segment as usize];
                run_scalars(tape, &segment.scalars, &mut turns.scalars, inputs, found);
                apart!(simd, lanes.spread(&segment.spread, &turns.scalars));
            }
            Action::NextNeighbour(points) => {
                let Resource::Points(points) = &inputs.resources[points as usize] else {
                    unreachable!("requests are met before a pass runs")
                };
                let lists = NeighbourLists::at(lists, turns.depth());
                if let Err(fault) = apart!(simd, lanes.next_neighbour(points, lists, work, deadline)) {
                    events.overran = innermost_loop(tape, tape.instructions.len() - instructions.len() - 1);
                    return Err(fault);
                }
            }
            Action::FetchRecord(at) => {
                let (records, fields) = (&records[at as usize].list, &tape.records[at as usize]);
                apart!(simd, lanes.fetch_record(records, fields, &inputs.resources));
            }
            Action::Bailout(tag) => {
                apart!(
                    simd,
                    lanes.each_lane_set_in_all(|lane| roster.bail_out(lane, tag, tape, table, events))
                );
            }
            Action::Report(tag) => apart!(simd, lanes.report(tag, roster, events)),
            Action::Deposit(label) => apart!(simd, lanes.deposit(label, roster, &mut events.deposits)),
        }
    }
    Ok(None)
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    fn spread(self, spread: &[(u32, Type)], scalars: &[f64]) {
        for (&place, &(at, ty)) in self.operands.iter().zip(spread) {
            match (self.table[place as usize], scalars[at as usize]) {
                (operand, value) if ty.is_double() => operand.write(0, [value; LANES]),
                (operand, value) => operand.write(0, [ty.to_word(value); LANES]),
            }
        }
    }

    #[inline(always)]
    fn report(self, tag: u32, roster: &Roster, events: &mut Events) {
        Lanes { operands: &self.operands[..1], ..self }.each_lane_set_in_all(|lane| {
            let word = |&at: &u32| self.table[at as usize].read::<f32>(lane / LANES)[lane % LANES];
            if let Some(row) = roster.row(lane) {
                events.report(tag, row, self.operands[1..].iter().map(word));
            }
        });
    }

    /// Calls `visit` with each lane in which all the operands, which are masks, are set.
    #[inline(always)]
    fn each_lane_set_in_all(self, mut visit: impl FnMut(usize)) {
        let masks = self.operands.iter().map(|&at| self.table[at as usize]);
        if masks.clone().any(|mask| mask.stride == 0 && mask.read::<u32>(0)[0] == 0) {
            return;
        }
        // Set lanes are rare, so a loop with no branch in it first finds the blocks that may have any.
        let ([first], mut candidates) = (self.take(0), 0u32);
        const { assert!(MAX_BATCH_BLOCKS <= u32::BITS as usize) };
        for block in 0..self.blocks {
            candidates |=
                u32::from(first.read::<u32>(block).iter().fold(0, |any, word| any | word) != 0) << block;
            keep_apart();
        }
        while candidates != 0 {
            let block = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let mut words = first.read::<u32>(block);
            for mask in masks.clone().skip(1) {
                let others = mask.read::<u32>(block);
                (0..LANES).for_each(|lane| words[lane] &= others[lane]);
            }
            set_lanes(block, words).for_each(&mut visit);
        }
    }
}
