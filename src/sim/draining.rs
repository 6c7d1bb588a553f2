//! Particles that have ended, kept until their trails have drained. Only drawing sees them.

use super::clock::Now;
use super::emitter::KindState;
use crate::particles::{AttributeId, Column, Pool};

impl KindState {
    /// Keeps those `rows` of `pool`, which are about to be removed. Where there is no memory for that, their
    /// trails go at once.
    pub(super) fn drain(&mut self, pool: &Pool, rows: &mut Vec<u32>, now: Now, spare: &mut Pool) {
        let Some(draining) = &mut self.draining else { return };
        rows.retain(|&row| pool.number(AttributeId::ALPHA.slot().first(), row as usize) > 0.0);
        if !rows.is_empty() && spare.gather(pool, rows).is_ok() {
            spare.set_all(Column::ENDED_AT, now.step as u32);
            let _ = draining.append(spare);
        }
    }

    pub(super) fn advance_draining(&mut self, now: Now) {
        let (Some(draining), Some(trail)) = (&mut self.draining, self.trail) else { return };
        let is_dry = |&row: &u32| {
            u64::from((now.step as u32).wrapping_sub(draining.word(Column::ENDED_AT, row as usize)))
                >= trail.steps()
        };
        let dry: Vec<u32> = (0..draining.len() as u32).filter(is_dry).collect();
        draining.remove(&dry);
        if !draining.is_empty() && trail.record(draining, now).is_err() {
            draining.truncate(0);
        }
    }
}
