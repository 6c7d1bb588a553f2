//! The births that a script's top level asks for, before there is a world to make them in.

use rustc_hash::FxHashMap;

use super::queue::{BirthRun, Queue, Start};
use crate::effect::{EmitterSpec, Field};
use crate::error::Result;
use crate::limits::{Budget, Limits};

/// They meet the particle limit in the first step. Until then it is not known which particles a
/// reload brings, nor which of these births it drops.
pub(crate) struct InitialBirths {
    pub(in crate::sim) queue: Queue,
    /// By emitter, the births that no step could have room for.
    pub(in crate::sim) turned_away: FxHashMap<usize, u64>,
    /// The most particles, live and queued.
    pub(in crate::sim) limit: u64,
}

impl InitialBirths {
    pub fn new(limits: &Limits, budget: &Budget) -> InitialBirths {
        let limit = limits.particles.min(u32::MAX as usize / 2) as u64;
        InitialBirths { queue: Queue::new(budget), turned_away: FxHashMap::default(), limit }
    }

    /// `kind` counts from 1; 0 leaves it to `select`.
    pub fn emit(
        &mut self,
        emitter: usize,
        spec: &EmitterSpec,
        count: u64,
        kind: u16,
        fields: &[Field],
    ) -> Result<()> {
        let admitted = if (self.queue.runs.len() as u64) < self.limit { count.min(self.limit) } else { 0 };
        let turned_away = self.turned_away.entry(emitter).or_default();
        *turned_away = turned_away.saturating_add(count - admitted);
        if admitted == 0 {
            return Ok(());
        }
        let run = BirthRun::new(emitter, count, Start::new(&spec.pose, spec.local, 0.0));
        self.queue.push(BirthRun { kind, count: admitted, ..run }, None, fields)
    }

    pub fn clear(&mut self, emitter: usize) {
        self.queue.runs.retain(|run| run.emitter as usize != emitter);
    }
}
