//! Asks for the next batch's columns a little at a time, so that waiting for memory overlaps with
//! arithmetic. A processor has only about ten requests open at once, and stalls at more.

use crate::kernel::operand::Operand;
use crate::kernel::tape::Tape;
use crate::particles::prefetch;

/// Neighbouring blocks that are asked for together.
const RUN: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Lookahead<'a> {
    columns: &'a [u32],
    blocks: usize,
    /// Blocks of the first column already asked for.
    fetched: usize,
    runs_at_once: usize,
}

impl<'a> Lookahead<'a> {
    /// Noise is slow enough to fetch a run for each block. The rest is shared among all instructions.
    #[inline(always)]
    pub fn new(columns: &'a [u32], blocks: usize, tape: &Tape) -> Self {
        let runs = (columns.len() * blocks / RUN).saturating_sub(tape.noise_calls * blocks);
        let runs_at_once = if runs == 0 { 0 } else { runs.div_ceil(tape.instructions.len()) };
        Lookahead { columns, blocks, fetched: 0, runs_at_once }
    }

    /// One instruction's share.
    #[inline(always)]
    pub fn fetch_some(&mut self, table: &[Operand]) {
        for _ in 0..self.runs_at_once {
            self.fetch_run(table);
        }
    }

    #[inline(always)]
    pub fn fetch_run(&mut self, table: &[Operand]) {
        let [column, later @ ..] = self.columns else { return };
        let first = table[*column as usize].start.wrapping_add(self.blocks + self.fetched);
        (0..RUN).for_each(|block| prefetch(first.wrapping_add(block)));
        self.fetched += RUN;
        if self.fetched == self.blocks {
            (self.columns, self.fetched) = (later, 0);
        }
    }
}
