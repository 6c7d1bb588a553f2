//! Which lanes of a batch count. A lane that is dropped runs on with the rest, since that costs
//! nothing, but its columns are put back afterwards and its reports are taken out.

use std::ops::Range;

use super::loops::{MAX_BATCH_BLOCKS, Operand};
use crate::kernel::backend::{Bailout, Events};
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
    /// The offsets of the dropped lanes, and the words of each in the tape's written columns.
    dropped: Vec<u32>,
    saved: Vec<u32>,
    /// How many events there were before the batch.
    pub(super) earlier_reports: usize,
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
            dropped: Vec::new(),
            saved: Vec::new(),
            earlier_reports: 0,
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
        self.dropped.clear();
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
        self.dropped.len()
    }

    /// The lane's row, unless it only pads the last block.
    #[inline(always)]
    pub(super) fn row(&self, lane: usize) -> Option<usize> {
        Some(self.rows.start + self.offsets.0.as_flattened()[lane] as usize)
            .filter(|&row| row < self.rows.end)
    }

    /// Drops a lane before the tape has written to any column, and gives its row if it counted until now.
    pub(super) fn drop_lane(&mut self, lane: usize, tape: &Tape, table: &[Operand]) -> Option<u32> {
        self.track();
        if std::mem::take(&mut self.alive.0.as_flattened_mut()[lane]) == 0 {
            return None;
        }
        let offset = self.offsets.0.as_flattened()[lane];
        self.dropped.push(offset);
        let (block, lane) = (offset as usize / LANES, offset as usize % LANES);
        self.saved.extend(written(tape, table).map(|column| column.read::<u32>(block)[lane]));
        Some(self.rows.start as u32 + offset)
    }

    pub(super) fn bail_out(
        &mut self,
        lane: usize,
        tag: u32,
        tape: &Tape,
        table: &[Operand],
        events: &mut Events,
    ) {
        events.bailouts.extend(self.drop_lane(lane, tape, table).map(|row| Bailout { row, tag }));
    }

    /// Undoes all that the dropped lanes did.
    #[inline]
    pub(super) fn end(&mut self, tape: &Tape, table: &[Operand], events: &mut Events) {
        if !self.dropped.is_empty() {
            self.undo(tape, table, events);
        }
    }

    #[inline(never)]
    fn undo(&mut self, tape: &Tape, table: &[Operand], events: &mut Events) {
        for (at, column) in written(tape, table).enumerate() {
            for (&offset, saved) in self.dropped.iter().zip(self.saved.chunks(tape.written.len())) {
                let mut words = column.read::<u32>(offset as usize / LANES);
                words[offset as usize % LANES] = saved[at];
                column.write(offset as usize / LANES, words);
            }
        }
        let alive = self.alive.0.as_flattened();
        let is_dropped = |row: u32| alive[row as usize - self.rows.start] == 0;
        events.reports.extract_if(self.earlier_reports.., |report| is_dropped(report.row)).for_each(drop);
        events.bailouts[self.earlier_bailouts..].sort_unstable();
    }
}
