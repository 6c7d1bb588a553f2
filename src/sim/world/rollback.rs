//! Takes back the births of a step that has failed. The mended script runs the whole step again,
//! so they would otherwise be made twice. Those that nothing will ask for again wait for that script.

use rustc_hash::FxHashSet;

use crate::effect::Body;
use crate::error::Result;
use crate::limits::Budget;
use crate::particles::Slot;
use crate::sim::births::schedule::Schedule;
use crate::sim::controls::queue::{BirthRun, Cause, Queue};
use crate::sim::controls::state::Controls;
use crate::sim::emitter::state::{Counts, EmitterState};

/// An emitter before this step's births.
struct Checkpoint {
    emitter: usize,
    counts: Counts,
    births: u64,
    schedule: Schedule,
    made_initial_births: bool,
}

/// An attribute with the part of a birth that a `spawn` owes each parent. No leg starts from it, so
/// its start column is free to hold its value before the step.
struct Owed {
    emitter: usize,
    slot: Slot,
}

/// What the step under way has done that a fault must undo.
pub(crate) struct Journal {
    /// The queues being worked through, while hooks fill those in `Controls`: what was asked for
    /// before any birth, and what has been asked for since.
    pub first: Queue,
    pub later: Queue,
    /// The emitter whose own first births failed.
    pub failed: Option<usize>,
    /// For the emitters whose births have begun.
    checkpoints: Vec<Checkpoint>,
    owed: Vec<Owed>,
    has_saved_owed: bool,
}

impl Journal {
    pub fn new(emitters: &[EmitterState], budget: &Budget) -> Journal {
        let mut owed = Vec::new();
        for EmitterState { spec, index, .. } in emitters {
            for entry in &spec.entries {
                if let Body::Spawn(spawn) = &entry.body {
                    owed.extend(spawn.owed.map(|id| Owed { emitter: *index, slot: spec.schema[id].slot }));
                }
            }
        }
        let [first, later] = [(); 2].map(|()| Queue::new(budget));
        Journal { first, later, failed: None, checkpoints: Vec::new(), owed, has_saved_owed: false }
    }

    /// Call it before the particles advance.
    pub fn save_owed(&mut self, emitters: &mut [EmitterState]) -> Result<()> {
        for Owed { emitter, slot } in &self.owed {
            let mut pools = emitters[*emitter].kinds.iter_mut().map(|kind| &mut kind.pool);
            pools.try_for_each(|pool| pool.copy_columns(slot.value(), slot.start()))?;
        }
        self.has_saved_owed = true;
        Ok(())
    }

    /// Call it before an emitter's first births.
    pub fn save(&mut self, emitter: &mut EmitterState) {
        let EmitterState { counts, births, made_initial_births, .. } = *emitter;
        self.checkpoints.push(Checkpoint {
            emitter: emitter.index,
            counts,
            births,
            schedule: emitter.schedule.clone(),
            made_initial_births,
        });
    }

    pub fn queue(&mut self, is_first: bool) -> &mut Queue {
        if is_first { &mut self.first } else { &mut self.later }
    }

    /// Ends the step.
    pub fn clear(&mut self) {
        self.first.clear();
        self.later.clear();
        self.checkpoints.clear();
        (self.failed, self.has_saved_owed) = (None, false);
    }

    pub fn roll_back(&mut self, emitters: &mut [EmitterState], controls: &mut Controls, budget: &Budget) {
        for Checkpoint { emitter, counts, births, schedule, made_initial_births } in
            self.checkpoints.drain(..)
        {
            let emitter = &mut emitters[emitter];
            (emitter.counts, emitter.births, emitter.schedule, emitter.made_initial_births) =
                (counts, births, schedule, made_initial_births);
            emitter.kinds.iter_mut().for_each(|kind| kind.pool.truncate(kind.before_births));
        }
        // Without the memory for this, a parent's next child only comes a step early.
        for Owed { emitter, slot } in self.owed.iter().filter(|_| self.has_saved_owed) {
            for kind in &mut emitters[*emitter].kinds {
                let _ = kind.pool.copy_columns(slot.start(), slot.value());
            }
        }
        controls.emitters.iter_mut().for_each(|control| control.turned_away = 0);
        self.keep_unrepeatable(emitters, controls, budget);
        self.clear();
    }

    /// Leaves in `controls.late` the runs that running the step again may not bring, and drops the rest.
    fn keep_unrepeatable(&mut self, emitters: &[EmitterState], controls: &mut Controls, budget: &Budget) {
        let [mut timed, mut late] = [&mut controls.timed, &mut controls.late]
            .map(|queue| std::mem::replace(queue, Queue::new(budget)));
        for queue in [&mut self.first, &mut timed, &mut self.later, &mut late] {
            let _ = queue.unpack(|_| true);
        }
        let mut parents = FxHashSet::default();
        for spawns in self.owed.chunk_by(|a, b| a.emitter == b.emitter) {
            let emitter = &emitters[spawns[0].emitter];
            for pool in emitter.kinds.iter().map(|kind| &kind.pool) {
                parents.extend((0..pool.len()).map(|row| (emitter.index as u32, pool.id(row))));
            }
        }
        let is_kept = |run: &&BirthRun| {
            let asker = emitters.get(run.asker.emitter as usize);
            let is_taken_back = asker.is_some_and(|emitter| run.asker.particle > emitter.births);
            match run.cause {
                Cause::Script => false,
                // Its values may be what is wrong, and no edit could change those.
                Cause::Input => self.failed != Some(run.emitter as usize),
                Cause::Spawn => !is_taken_back && !parents.contains(&(run.asker.emitter, run.asker.particle)),
                Cause::Hook | Cause::InterruptedHook => !is_taken_back,
            }
        };
        for queue in [&self.first, &timed, &self.later, &late] {
            // They are lost only if there is no memory to hold them.
            let mut kept = queue.runs.iter().filter(is_kept);
            let _ = kept.try_for_each(|run| {
                controls.late.push(run.clone(), queue.sweep_of(run), queue.fields_of(run))
            });
        }
    }
}
