//! A running emitter: its pools and its totals.

use std::sync::Arc;

use super::step::StepContext;
use super::trail::Trail;
use crate::effect::{EmitterSpec, Hook, Needs, Pose};
use crate::error::Result;
use crate::kernel::Resource;
use crate::limits::Budget;
use crate::particles::{Pool, RowSet, prefetch_all};
use crate::sim::births::schedule::Schedule;
use crate::sim::clock::{Clock, Now};
use crate::sim::controls::state::Control;
use crate::sim::passes::affinity::Affinity;
use crate::sim::passes::context::PassContext;
use crate::sim::passes::entry::{EntryState, FieldPrograms};
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::{Plan, PlannedStage, Sequence};
use crate::sim::passes::sequence;
use crate::sim::snapshots::original::Original;
use crate::sim::stages::choice;

/// An emitter's totals. Always `born == alive + ended + removed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Particles born, without those skipped.
    pub born: u64,
    /// Births that `select`, a full pool or the particle limit turned away.
    pub skipped: u64,
    /// Particles that completed, were cleared, or went in a reload.
    pub ended: u64,
    /// Particles removed because their position was NaN or infinite.
    pub removed: u64,
    /// Particles alive now.
    pub alive: u64,
}

impl Counts {
    #[cfg(feature = "viewer")]
    pub(crate) fn plus(self, other: Counts) -> Counts {
        Counts {
            born: self.born + other.born,
            skipped: self.skipped.saturating_add(other.skipped),
            ended: self.ended + other.ended,
            removed: self.removed + other.removed,
            alive: self.alive + other.alive,
        }
    }
}

pub(crate) struct KindState {
    pub pool: Pool,
    pub trail: Option<Trail>,
    /// With a trail: those that have ended while theirs can still be seen.
    pub draining: Option<Box<Pool>>,
    /// Whether `Column::EARLIER` holds how the particles looked before the last step.
    pub keeps_looks: bool,
    pub(in crate::sim) plan: Plan,
    pub(in crate::sim) capacity: Option<usize>,
    /// The staged newborns that `select` gave to this kind.
    pub(in crate::sim) chosen: RowSet,
    /// The pool's length before this step's births.
    pub(in crate::sim) before_births: usize,
}

impl KindState {
    pub(in crate::sim) fn room(&self) -> usize {
        self.capacity.map_or(usize::MAX, |capacity| capacity.saturating_sub(self.pool.len()))
    }
}

/// All that a crowd reads of it comes first.
#[repr(C)]
pub(crate) struct EmitterState {
    pub spec: Arc<EmitterSpec>,
    /// All but `alive`, which the pools know.
    pub(in crate::sim) counts: Counts,
    /// The last id given out.
    pub(in crate::sim) births: u64,
    pub(in crate::sim) index: usize,
    /// The births that the script's top level asked of it have been made.
    pub(in crate::sim) made_initial_births: bool,
    pub(in crate::sim) has_capacity: bool,
    pub(in crate::sim) schedule: Schedule,
    pub kinds: Vec<KindState>,
    pub entries: Vec<EntryState>,
    pub needs: Needs,
    pub affinity: Affinity,
    /// The step from which its pools may be put in order of place again.
    pub(super) order_due: u64,
    /// It has a `select` hook.
    pub(super) selects: bool,
    kind_shares: Option<Resource>,
    /// It has removed a particle whose position was lost. Only the first is warned of.
    pub(in crate::sim) has_lost_any: bool,
    /// Waits for the step's end.
    pub(in crate::sim) warning: Option<String>,
}

impl EmitterState {
    pub(in crate::sim) fn new(
        index: usize,
        control: &Control,
        clock: Clock,
        budget: &Budget,
        programs: &mut FieldPrograms,
    ) -> EmitterState {
        let spec = control.spec.clone();
        let columns = spec.schema.defaults();
        let kinds = spec.kinds.iter().enumerate().map(|(at, kind)| KindState {
            pool: Pool::new(columns, kind.capacity, budget),
            trail: kind.look.trail.as_ref().map(|style| Trail::new(style, clock.hz, columns.len())),
            draining: kind.look.trail.as_ref().map(|_| Box::new(Pool::new(columns, None, budget))),
            keeps_looks: false,
            plan: Plan::new(&spec, at),
            capacity: kind.capacity,
            chosen: RowSet::default(),
            before_births: 0,
        });
        let mut kinds: Vec<KindState> = kinds.collect();
        for kind in &mut kinds {
            kind.pool.widen(columns.len() + kind.trail.map_or(0, |trail| trail.columns().count()));
        }
        EmitterState {
            kinds,
            entries: spec.entries.iter().map(|entry| programs.entry_state(entry, &spec.schema)).collect(),
            needs: Needs::default(),
            affinity: Affinity::default(),
            index,
            counts: Counts::default(),
            births: 0,
            order_due: 0,
            schedule: Schedule::new(control, clock.now().time),
            selects: spec.entries.iter().any(|entry| entry.hook == Hook::Select),
            kind_shares: choice::shares(&spec),
            has_lost_any: false,
            warning: None,
            made_initial_births: false,
            has_capacity: spec.kinds.iter().any(|kind| kind.capacity.is_some()),
            spec,
        }
    }

    pub(in crate::sim) fn prefetch_schedule(&self) {
        prefetch_all(std::slice::from_ref(&self.counts));
        prefetch_all(std::slice::from_ref(&self.schedule));
    }

    /// Those in its own pools.
    pub fn alive(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.pool.len() as u64).sum()
    }

    /// No particle has a greater id.
    pub fn last_id(&self) -> u64 {
        self.births
    }

    pub fn pose_before_step(&self) -> Pose {
        self.schedule.path_start
    }

    pub fn counts(&self) -> Counts {
        Counts { alive: self.alive(), ..self.counts }
    }

    /// For a snapshot, with ages measured to `now`.
    pub(in crate::sim) fn original(&self, now: Now, without_births: bool) -> Original<'_> {
        let pools = self
            .kinds
            .iter()
            .map(|kind| (&kind.pool, if without_births { kind.before_births } else { kind.pool.len() }));
        Original { spec: &self.spec, needs: &self.needs, pools: pools.collect(), last_id: self.births, now }
    }

    /// One of a kind's sequences, and what running it takes.
    pub(in crate::sim) fn stages<'a>(
        &'a mut self,
        kind: usize,
        sequence: Sequence,
        step: &'a mut StepContext<'_>,
    ) -> (&'a mut [PlannedStage], PassContext<'a>) {
        let context = PassContext {
            scripts: step.scripts,
            others: step.others,
            spare_pools: &mut step.buffers.pools,
            spec: &self.spec,
            entries: &mut self.entries,
            affinity: &mut self.affinity,
            bound_for: None,
            kind_shares: self.kind_shares.as_ref(),
            emitter: self.index,
            kind,
            now: step.now,
            step_under_way: step.ends.step,
            life: sequence.life(),
            keep_previous: self.needs.previous,
            is_timed: step.is_timed,
        };
        (self.kinds[kind].plan.stages(sequence), context)
    }

    /// Takes particles of a kind through one of its sequences.
    pub(in crate::sim) fn run(
        &mut self,
        kind: usize,
        sequence: Sequence,
        pool: &mut Pool,
        executor: &mut Executor,
        step: &mut StepContext<'_>,
    ) -> Result<()> {
        let (stages, mut context) = self.stages(kind, sequence, step);
        sequence::run(executor, stages, pool, &mut context)
    }

    /// Lends a kind's pool apart from the emitter, as a pool of newborns is.
    pub(in crate::sim) fn with_pool<R>(
        &mut self,
        kind: usize,
        work: impl FnOnce(&mut Self, &mut Pool) -> R,
    ) -> R {
        let mut pool = std::mem::take(&mut self.kinds[kind].pool);
        let result = work(self, &mut pool);
        self.kinds[kind].pool = pool;
        result
    }
}
