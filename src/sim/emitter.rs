//! A running emitter: its pools and its totals.

use std::sync::Arc;

use super::controls::Control;
use super::legs::keep_kills;
use super::machine::{Life, Machine, Pass};
use super::plan::{self, EntryState, FieldPrograms, Plan, Stage};
use super::schedule::Schedule;
use super::trail::Trail;
use super::world::Turn;
use super::{Clock, Now};
use crate::effect::{EmitterSpec, Hook, Pose};
use crate::error::Result;
use crate::limits::Budget;
use crate::particles::{Column, Pool};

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

/// A particle with a NaN attribute, as it was when found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NanReport {
    pub emitter: String,
    pub kind: String,
    pub id: u64,
    pub age: f32,
    pub leg: u32,
    pub attributes: Vec<(String, Vec<f32>)>,
}

impl NanReport {
    pub fn new(emitter: &EmitterState, kind: usize, pool: &Pool, row: usize, now: Now) -> NanReport {
        let attributes = emitter.spec.schema.visible().map(|attribute| {
            (attribute.name.clone(), attribute.slot.value().map(|column| pool.number(column, row)).collect())
        });
        NanReport {
            emitter: emitter.spec.name.clone(),
            kind: emitter.spec.kinds[kind].name.clone(),
            id: pool.id(row),
            age: now.age(pool, row),
            leg: pool.number(Column::LEG, row) as u32,
            attributes: attributes.collect(),
        }
    }
}

pub(crate) struct KindState {
    pub pool: Pool,
    pub trail: Option<Trail>,
    pub(super) plan: Plan,
    pub(super) capacity: Option<usize>,
    /// The staged newborns that `select` gave to this kind.
    pub(super) chosen: Vec<u32>,
    /// The pool's length before the births under way.
    pub(super) before_births: usize,
}

impl KindState {
    pub(super) fn room(&self) -> usize {
        self.capacity.map_or(usize::MAX, |capacity| capacity.saturating_sub(self.pool.len()))
    }
}

pub(crate) struct EmitterState {
    pub spec: Arc<EmitterSpec>,
    pub kinds: Vec<KindState>,
    pub entries: Vec<EntryState>,
    pub(super) index: usize,
    /// All but `alive`, which the pools know.
    pub(super) counts: Counts,
    /// The last id given out.
    pub(super) births: u64,
    pub(super) schedule: Schedule,
    pub(super) select: Vec<Stage>,
    /// Without `select`: where each kind's share of 0 to 1 ends.
    pub(super) shares: Vec<f64>,
    pub(super) warned_of_loss: bool,
    /// The births that the script's top level asked of it have been made.
    pub(super) has_opened: bool,
}

impl EmitterState {
    pub(super) fn new(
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
            trail: kind.look.trail.map(|style| Trail::new(style, clock.hz, columns.len())),
            plan: Plan::new(&spec, at),
            capacity: kind.capacity,
            chosen: Vec::new(),
            before_births: 0,
        });
        let total: f64 = spec.kinds.iter().map(|kind| kind.weight).sum();
        let shares = spec.kinds.iter().scan(0.0, |sum, kind| {
            *sum += kind.weight;
            Some(if total > 0.0 { *sum / total } else { 0.0 })
        });
        let mut kinds: Vec<KindState> = kinds.collect();
        for kind in &mut kinds {
            kind.pool.widen(columns.len() + kind.trail.map_or(0, |trail| trail.columns().count()));
        }
        EmitterState {
            kinds,
            entries: spec.entries.iter().map(|entry| programs.entry_state(entry, &spec.schema)).collect(),
            index,
            counts: Counts::default(),
            births: 0,
            schedule: Schedule::new(control, clock.now().time),
            select: plan::stages(&spec, Hook::Select, None).collect(),
            shares: shares.collect(),
            warned_of_loss: false,
            has_opened: false,
            spec,
        }
    }

    pub fn alive(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.pool.len() as u64).sum()
    }

    pub fn pose_before_step(&self) -> Pose {
        self.schedule.set_out
    }

    pub fn counts(&self) -> Counts {
        Counts { alive: self.alive(), ..self.counts }
    }

    /// What running one kind's stages takes. The stages of `select` come with it.
    pub(super) fn pass<'a>(
        &'a mut self,
        kind: usize,
        turn: &'a mut Turn<'_>,
        life: Life,
    ) -> (&'a Plan, &'a [Stage], Pass<'a>) {
        let plan = &self.kinds[kind].plan;
        let pass = Pass {
            scripts: turn.scripts,
            spec: &self.spec,
            entries: &mut self.entries,
            emitter: self.index,
            kind,
            eases: plan.eases,
            now: turn.now,
            life,
            keep_previous: turn.needs.previous,
        };
        (plan, &self.select, pass)
    }

    /// Lends a kind's pool apart from the emitter, as a pool of newborns is.
    pub(super) fn with_pool<R>(&mut self, kind: usize, work: impl FnOnce(&mut Self, &mut Pool) -> R) -> R {
        let mut pool = std::mem::take(&mut self.kinds[kind].pool);
        let result = work(self, &mut pool);
        self.kinds[kind].pool = pool;
        result
    }

    /// Takes every live particle through the step.
    pub(super) fn advance(&mut self, machine: &mut Machine, turn: &mut Turn<'_>) -> Result<()> {
        let before = self.alive();
        for kind in 0..self.kinds.len() {
            if self.kinds[kind].pool.is_empty() {
                continue;
            }
            self.with_pool(kind, |emitter, pool| {
                let (plan, _, mut pass) = emitter.pass(kind, turn, Life::Grown);
                machine.run(&plan.step, pool, &mut pass).inspect_err(|_| keep_kills(pool, &machine.due))?;
                let (ended, removed) = emitter.settle(kind, pool, machine, turn)?;
                emitter.counts.ended += ended;
                emitter.counts.removed += removed;
                emitter.kinds[kind].trail.map_or(Ok(()), |trail| trail.record(pool, turn.now))
            })?;
        }
        if self.alive() != before {
            machine.controls.set_alive(self.index, self.alive());
        }
        Ok(())
    }
}
