//! Particles that have ended, kept until their trails have drained. Only drawing sees them.

use super::state::KindState;
use crate::particles::{AttributeId, Column, Pool, RowSet, Test};
use crate::sim::clock::Now;

impl KindState {
    /// Keeps those `rows` of `pool`, which are about to be removed. Where there is no memory for that, their
    /// trails go at once.
    pub(in crate::sim) fn drain(&mut self, pool: &Pool, rows: &mut RowSet, now: Now, spare: &mut Pool) {
        let Some(draining) = &mut self.draining else { return };
        let is_picked = rows.retain(pool, AttributeId::ALPHA.slot().first(), Test::Positive).is_ok();
        if is_picked && !rows.is_empty() && spare.gather_set(pool, rows).is_ok() {
            spare.set_all(Column::ENDED_AT, now.step as u32);
            let _ = draining.append(spare);
        }
    }

    pub(super) fn advance_draining(&mut self, now: Now) {
        let (Some(draining), Some(trail)) = (&mut self.draining, self.trail) else { return };
        let is_dry = Test::Behind { now: now.step as u32, by: trail.steps().try_into().unwrap_or(u32::MAX) };
        let dried =
            RowSet::picked(draining, Column::ENDED_AT, is_dry).and_then(|dry| draining.remove_set(&dry));
        if dried.is_err() || (!draining.is_empty() && trail.record(draining, now).is_err()) {
            draining.truncate(0);
        }
    }
}
