//! Counts the work of loops and searches, so as to look at the clock now and then.

use crate::error::Result;
use crate::limits::Deadline;

/// Loops look at the clock once in this many instructions times blocks, and queries in as many nodes.
const WORK_BETWEEN_CHECKS: usize = 1 << 18;

#[inline(always)]
pub(super) fn spend(work: &mut usize, more: usize, deadline: &Deadline) -> Result<()> {
    *work += more;
    if *work <= WORK_BETWEEN_CHECKS {
        return Ok(());
    }
    *work = 0;
    deadline.check()
}
