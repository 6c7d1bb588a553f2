//! Words that a program hands back in bulk, a block of lanes at a time. Unlike reports they have no order
//! among particles that a caller may rely on, except that it does not depend on the threads.

use std::ops::Range;

use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::particles::LANES;

/// The place of a lane that deposits nothing.
pub(crate) const NOWHERE: u32 = u32::MAX;

/// What one `Op::Deposit` gave for one batch.
struct Run {
    label: u32,
    /// The blocks in each group: the lanes' places, and then each of their words.
    group: usize,
    blocks: Range<usize>,
}

/// Those of one stretch of rows.
#[derive(Default)]
pub(crate) struct Deposits {
    runs: Vec<Run>,
    pub(super) blocks: Vec<[u32; LANES]>,
    lease: Option<Lease>,
    /// The bytes of the lease.
    claimed: usize,
}

impl Deposits {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The most that there can be, some of which may be for `NOWHERE`.
    pub fn count(&self) -> usize {
        self.runs.iter().map(|run| run.blocks.len() / run.group * LANES).sum()
    }

    /// Each label, with groups of blocks: the lanes' places, and then each of their words.
    pub fn runs(&self) -> impl Iterator<Item = (u32, impl Iterator<Item = &[[u32; LANES]]>)> {
        self.runs.iter().map(|run| (run.label, self.blocks[run.blocks.clone()].chunks_exact(run.group)))
    }

    pub fn retain(&mut self, keeps_label: impl Fn(u32) -> bool) {
        self.runs.retain(|run| keeps_label(run.label));
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Keeps the runs in the first `blocks`.
    pub(super) fn truncate(&mut self, blocks: usize) {
        self.runs.truncate(self.runs.partition_point(|run| run.blocks.end <= blocks));
        self.blocks.truncate(blocks);
    }

    /// Makes a run of the blocks from `start` on.
    #[inline]
    pub(super) fn end_run(&mut self, label: u32, group: usize, start: usize) {
        if start < self.blocks.len() {
            self.runs.push(Run { label, group, blocks: start..self.blocks.len() });
        }
    }

    /// Counts its memory against the budget. That stays taken even when all that it held has been taken back.
    pub(super) fn claim(&mut self, budget: &Budget) -> Result<()> {
        let bytes =
            self.blocks.capacity() * size_of::<[u32; LANES]>() + self.runs.capacity() * size_of::<Run>();
        if bytes != self.claimed {
            self.lease
                .get_or_insert_with(|| budget.empty_lease())
                .resize(bytes, "a step's additions to grids")?;
            self.claimed = bytes;
        }
        Ok(())
    }
}
