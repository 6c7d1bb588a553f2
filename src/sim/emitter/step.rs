//! What the emitters have in common while they work through a step.

use super::nan_report::NanReport;
use crate::limits::Budget;
use crate::particles::{RowSet, SparePools};
use crate::sim::births::schedule::Series;
use crate::sim::clock::Now;
use crate::sim::controls::queue::BirthRun;
use crate::sim::passes::due::DueRows;
use crate::sim::scripts::Scripts;
use crate::sim::snapshots::current::Emitters;

/// Memory that is reused, so that a steady step allocates nothing.
pub(crate) struct Buffers {
    pub pools: SparePools,
    /// Rows of a pool: those that are due, those of them that are to be completed, and those that a crowd removes.
    pub due: DueRows,
    pub ending: RowSet,
    pub leaving: Vec<u32>,
    pub series: Vec<Series>,
    pub runs: Vec<BirthRun>,
}

impl Buffers {
    pub fn new(budget: &Budget) -> Buffers {
        let pools = SparePools::new(budget);
        Buffers {
            pools,
            due: DueRows::default(),
            ending: RowSet::default(),
            leaving: Vec::new(),
            series: Vec::new(),
            runs: Vec::new(),
        }
    }
}

pub(crate) struct StepContext<'a> {
    pub scripts: &'a mut dyn Scripts,
    /// The time to which ages are measured, and the end of the step under way.
    pub now: Now,
    pub ends: Now,
    /// Passes are timed however small they are.
    pub is_timed: bool,
    pub lost: &'a mut Option<Box<NanReport>>,
    pub buffers: &'a mut Buffers,
    pub others: &'a dyn Emitters,
}

impl StepContext<'_> {
    /// For the work of the emitter that is not among `others`.
    pub fn beside<'a>(&'a mut self, others: &'a dyn Emitters) -> StepContext<'a> {
        StepContext { scripts: self.scripts, lost: self.lost, buffers: self.buffers, others, ..*self }
    }
}
