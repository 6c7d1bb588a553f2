//! Which lanes of a batch count. A lane that is dropped runs on with the rest, since that costs
//! nothing, but its columns are put back afterwards and its reports and deposits are taken out.

use std::ops::Range;

use crate::kernel::NOWHERE;
use crate::kernel::backend::{Bailout, Events};
use crate::kernel::operand::{MAX_BATCH_BLOCKS, Operand};
use crate::kernel::ops::mask;
use crate::kernel::tape::Tape;
use crate::particles::LANES;

/// A word for each lane of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct LaneWords(pub [[u32; LANES]; MAX_BATCH_BLOCKS]);

pub(in crate::kernel) struct Roster {
    pub(super) rows: Range<usize>,
    /// A mask of the lanes that count. It is filled in only once something needs it.
    pub(super) alive: LaneWords,
    tracking: bool,
    /// Each lane's row, counted from the batch's first. Loops reorder lanes, and put them back.
    pub(super) offsets: LaneWords,
    dropped: usize,
    /// The blocks that have a dropped lane, and what each held in the tape's written columns.
    spoilt: Vec<usize>,
    saved: Vec<[u32; LANES]>,
    /// Each block of places that the batch has deposited, and its lanes' `offsets` at the time.
    pub(super) deposited: Vec<(usize, [u32; LANES])>,
    /// How many events there were before the batch.
    pub(super) earlier_reports: usize,
    pub(super) earlier_deposits: usize,
    earlier_bailouts: usize,
}

impl Default for Roster {
    fn default() -> Self {
        Roster {
            rows: 0..0,
            alive: LaneWords([[0; LANES]; _]),
            tracking: false,
            offsets: LaneWords(std::array::from_fn(|block| {
                std::array::from_fn(|lane| (block * LANES + lane) as u32)
            })),
            dropped: 0,
            spoilt: Vec::new(),
            saved: Vec::new(),
            deposited: Vec::new(),
            earlier_reports: 0,
            earlier_deposits: 0,
            earlier_bailouts: 0,
        }
    }
}

fn written<'a>(tape: &'a Tape, table: &'a [Operand]) -> impl Iterator<Item = Operand> + Clone + 'a {
    tape.written.iter().filter_map(|column| Some(table[tape.columns.binary_search(column).ok()?]))
}

impl Roster {
    #[inline]
    pub(super) fn begin(&mut self, rows: Range<usize>, events: &Events) {
        (self.rows, self.tracking) = (rows, false);
        (self.earlier_reports, self.earlier_bailouts) = (events.reports.len(), events.bailouts.len());
        self.earlier_deposits = events.deposits.blocks.len();
        self.deposited.clear();
        self.dropped = 0;
        self.spoilt.clear();
        self.saved.clear();
    }

    /// Fills in `alive`.
    #[inline(always)]
    pub(super) fn track(&mut self) {
        if !std::mem::replace(&mut self.tracking, true) {
            let rows = self.rows.len() as u32;
            for (alive, offsets) in
                self.alive.0[..self.rows.len().div_ceil(LANES)].iter_mut().zip(&self.offsets.0)
            {
                (0..LANES).for_each(|lane| alive[lane] = mask(offsets[lane] < rows));
            }
        }
    }

    pub(super) fn dropped(&self) -> usize {
        self.dropped
    }

    /// The lane's row, unless it only pads the last block.
    #[inline(always)]
    pub(super) fn row(&self, lane: usize) -> Option<usize> {
        Some(self.rows.start + self.offsets.0.as_flattened()[lane] as usize)
            .filter(|&row| row < self.rows.end)
    }

    fn save(&mut self, block: usize, tape: &Tape, table: &[Operand]) {
        if !self.spoilt.contains(&block) {
            self.spoilt.push(block);
            self.saved.extend(written(tape, table).map(|column| column.read::<u32>(block)));
        }
    }

    /// Drops all but those rows, before the tape begins.
    pub(super) fn keep_only(&mut self, listed: &[u32], tape: &Tape, table: &[Operand]) {
        for block in 0..self.rows.len().div_ceil(LANES) {
            self.alive.0[block] = [0; LANES];
            self.save(block, tape, table);
        }
        listed
            .iter()
            .for_each(|&row| self.alive.0.as_flattened_mut()[row as usize - self.rows.start] = mask(true));
        self.tracking = true;
    }

    /// Drops a lane, unless that is done already. The tape has not yet written to any column.
    pub(super) fn bail_out(
        &mut self,
        lane: usize,
        tag: u32,
        tape: &Tape,
        table: &[Operand],
        events: &mut Events,
    ) {
        self.track();
        if std::mem::take(&mut self.alive.0.as_flattened_mut()[lane]) != 0 {
            let offset = self.offsets.0.as_flattened()[lane];
            self.dropped += 1;
            self.save(offset as usize / LANES, tape, table);
            events.bailouts.push(Bailout { row: self.rows.start as u32 + offset, tag });
        }
    }

    /// Undoes all that the dropped lanes did.
    #[inline]
    pub(super) fn end(&mut self, tape: &Tape, table: &[Operand], events: &mut Events) {
        if !self.spoilt.is_empty() {
            self.undo(tape, table, events);
        }
    }

    #[inline(never)]
    fn undo(&mut self, tape: &Tape, table: &[Operand], events: &mut Events) {
        for (at, column) in written(tape, table).enumerate() {
            for (&block, saved) in self.spoilt.iter().zip(self.saved.chunks(tape.written.len())) {
                let (alive, new, old) = (self.alive.0[block], column.read::<u32>(block), saved[at]);
                column.write(
                    block,
                    std::array::from_fn(|lane| new[lane] & alive[lane] | old[lane] & !alive[lane]),
                );
            }
        }
        let alive = self.alive.0.as_flattened();
        let is_dropped = |row: u32| alive[row as usize - self.rows.start] == 0;
        events.reports.extract_if(self.earlier_reports.., |report| is_dropped(report.row)).for_each(drop);
        for (block, offsets) in &self.deposited {
            let places = events.deposits.blocks[*block].iter_mut().zip(offsets);
            places
                .filter(|(_, offset)| alive[**offset as usize] == 0)
                .for_each(|(place, _)| *place = NOWHERE);
        }
        if self.dropped == self.rows.len() {
            events.deposits.truncate(self.earlier_deposits);
        }
        events.bailouts[self.earlier_bailouts..].sort_unstable();
    }
}
