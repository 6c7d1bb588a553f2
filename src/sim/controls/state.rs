//! Emitters' poses and rates, the grids, and the births that a script asks for.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::initial::InitialBirths;
use super::queue::{Asker, BirthRun, Cause, Queue, Start, Sweep};
use super::travel::Travel;
use crate::effect::{EmitterSpec, Field, Placement, Pose};
use crate::error::Result;
use crate::limits::Budget;
use crate::sim::clock::Now;
use crate::sim::grids::Grids;
use crate::sim::snapshots::current::Snapshots;

/// Who called `emit`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// A handler or a timeline, at [`Controls::moment`].
    Script,
    Hook {
        emitter: usize,
        parent: u64,
    },
    /// A `spawn`'s `values`, for the child at this row.
    Spawn {
        row: usize,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct RateChange {
    pub moment: f64,
    pub rate: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Teleport {
    pub moment: f64,
    pub from: Pose,
    pub to: Pose,
}

/// A call of `clear`, and how many queued births it and those before it have cancelled.
#[derive(Clone, Copy)]
pub(crate) struct Clear {
    pub moment: f64,
    pub cancelled: u64,
}

pub(crate) struct Control {
    pub spec: Arc<EmitterSpec>,
    /// In the particles' space, and within its instance. They differ once that has been moved.
    pub pose: Pose,
    own_pose: Pose,
    pub alive: u64,
    pub(in crate::sim) travel: Travel,
    rate: f64,
    /// These three are what has happened since the last births.
    pub(in crate::sim) rate_changes: Vec<RateChange>,
    pub(in crate::sim) teleports: Vec<Teleport>,
    pub(in crate::sim) last_clear: Option<Clear>,
    /// Births that the particle limit turned away, not yet counted as skipped.
    pub(in crate::sim) turned_away: u64,
}

impl Control {
    pub fn rate(&self) -> f64 {
        self.rate
    }
}

/// What a world that crowds take through a step reads of it comes first.
#[repr(C)]
pub(crate) struct Controls {
    pub emitters: Vec<Control>,
    /// When timelines, handlers and the emitters' own births stop for good, as they do to bake a loop.
    pub closes_at: f64,
    /// Live and queued particles.
    pub(in crate::sim) population: u64,
    /// Nothing more is born.
    pub is_stopped: bool,
    pub is_handling_input: bool,
    /// The step's timelines and handlers are over.
    pub(in crate::sim) is_advancing: bool,
    /// Births with a moment in this step, and those of hooks, which come at its end.
    pub(in crate::sim) timed: Queue,
    pub(in crate::sim) late: Queue,
    pub grids: Grids,
    pub snapshots: Snapshots,
    /// The end of the step under way.
    pub now: Now,
    /// When what the script does now takes effect.
    pub moment: f64,
    /// How far its instance has been moved since it was played.
    offset: Placement,
    /// `late` may have runs of `Cause::InterruptedHook`.
    pub(in crate::sim) has_interrupted: bool,
    /// What a `spawn`'s `values` returned, with the child's row as its parent.
    pub(in crate::sim) spawn_values: Queue,
    /// The particles of other worlds, and the limit of them all.
    pub(in crate::sim) elsewhere: u64,
    pub(in crate::sim) limit: u64,
    /// The top level's births, which `timed` starts with, have met the limit.
    has_begun: bool,
}

impl Controls {
    pub fn new(specs: &[Arc<EmitterSpec>], initial: InitialBirths, now: Now, budget: &Budget) -> Controls {
        let InitialBirths { queue: mut timed, turned_away, limit } = initial;
        // The top level emits at the start of the first step, whose length it could not know.
        timed.runs.iter_mut().for_each(|run| run.start.rest = now.dt as f32);
        let control = |(index, spec): (usize, &Arc<EmitterSpec>)| Control {
            spec: spec.clone(),
            pose: spec.pose,
            own_pose: spec.pose,
            alive: 0,
            travel: Travel::new(spec.pose.position),
            rate: spec.rate,
            rate_changes: Vec::new(),
            teleports: Vec::new(),
            last_clear: None,
            turned_away: turned_away.get(&index).copied().unwrap_or(0),
        };
        Controls {
            emitters: specs.iter().enumerate().map(control).collect(),
            grids: Grids::default(),
            snapshots: Snapshots::new(budget),
            now,
            moment: now.time,
            is_handling_input: false,
            closes_at: f64::INFINITY,
            is_stopped: false,
            offset: Placement::IDENTITY,
            elsewhere: 0,
            is_advancing: false,
            has_interrupted: false,
            population: timed.runs.iter().map(|run| run.count).sum(),
            timed,
            late: Queue::new(budget),
            spawn_values: Queue::new(budget),
            limit,
            has_begun: false,
        }
    }

    pub fn begin_step(&mut self, start: f64, now: Now) {
        (self.now, self.moment, self.is_advancing) = (now, start, false);
        if !std::mem::replace(&mut self.has_begun, true) {
            let asked = std::mem::take(&mut self.timed.runs);
            self.recount();
            self.timed.runs = asked.into_iter().filter_map(|run| self.admit(run)).collect();
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.emitters.iter().position(|control| control.spec.name == name)
    }

    pub fn velocity(&self, emitter: usize) -> Vec3 {
        let Control { travel, pose, .. } = &self.emitters[emitter];
        travel.velocity(pose.position, self.now.dt, !self.is_advancing)
    }

    pub fn set_rate(&mut self, emitter: usize, rate: f64) {
        let control = &mut self.emitters[emitter];
        if std::mem::replace(&mut control.rate, rate) != rate {
            control.rate_changes.pop_if(|change| change.moment >= self.moment);
            control.rate_changes.push(RateChange { moment: self.moment, rate });
        }
    }

    pub fn own_pose(&self, emitter: usize) -> Pose {
        self.emitters[emitter].own_pose
    }

    /// Changes the pose within its instance if it `is_own`, or else that in the particles' space.
    pub fn change_pose<R>(&mut self, emitter: usize, is_own: bool, change: impl FnOnce(&mut Pose) -> R) -> R {
        let Control { pose, own_pose, .. } = &mut self.emitters[emitter];
        let (changed, other) = if is_own { (own_pose, pose) } else { (pose, own_pose) };
        let result = change(changed);
        *other = if is_own { self.offset } else { self.offset.inverse() }.pose(changed);
        result
    }

    /// Moves every emitter along with its instance.
    pub fn set_offset(&mut self, offset: Placement) {
        self.offset = offset;
        self.emitters.iter_mut().for_each(|control| control.pose = offset.pose(&control.own_pose));
    }

    pub fn teleport(&mut self, emitter: usize, pose: Pose) {
        let from = self.emitters[emitter].pose;
        self.change_pose(emitter, true, |own| *own = pose);
        self.note_teleport(emitter, from);
    }

    /// Makes a jump of the way from that pose to the present one.
    pub fn note_teleport(&mut self, emitter: usize, from: Pose) {
        let control = &mut self.emitters[emitter];
        control.travel.teleport(from.position, control.pose.position);
        let replaced = control.teleports.pop_if(|teleport| teleport.moment >= self.moment);
        let from = replaced.map_or(from, |teleport| teleport.from);
        control.teleports.push(Teleport { moment: self.moment, from, to: control.pose });
    }

    /// `kind` counts from 1; 0 leaves it to `select`.
    pub fn emit(
        &mut self,
        emitter: usize,
        count: u64,
        kind: u16,
        fields: &[Field],
        origin: Origin,
    ) -> Result<()> {
        let control = &self.emitters[emitter];
        let rest = if let Origin::Script = origin { (self.now.time - self.moment).max(0.0) } else { 0.0 };
        let run = BirthRun {
            kind,
            ..BirthRun::new(emitter, count, Start::new(&control.pose, control.spec.local, rest))
        };
        match origin {
            Origin::Script => {
                let cause = if self.is_handling_input { Cause::Input } else { Cause::Script };
                self.queue_timed(BirthRun { cause, ..run }, None, fields)
            }
            Origin::Spawn { row } => self.spawn_values.push(
                BirthRun { asker: Asker { particle: row as u64, ..run.asker }, ..run },
                None,
                fields,
            ),
            Origin::Hook { emitter: asker, parent } => self
                .queue_late(BirthRun { kind, ..self.asked_by_hook(emitter, count, (asker, parent)) }, fields),
        }
    }

    /// The run of an `emit` that a hook calls for a particle of some emitter.
    pub(in crate::sim) fn asked_by_hook(
        &self,
        target: usize,
        count: u64,
        (emitter, particle): (usize, u64),
    ) -> BirthRun {
        let (control, asker) =
            (&self.emitters[target], Asker { step: self.now.step as u32, emitter: emitter as u32, particle });
        BirthRun {
            cause: Cause::Hook,
            asker,
            ..BirthRun::new(target, count, Start::new(&control.pose, control.spec.local, 0.0))
        }
    }

    pub(in crate::sim) fn queue_late(&mut self, run: BirthRun, fields: &[Field]) -> Result<()> {
        self.admit(run).map_or(Ok(()), |run| self.late.push(run, None, fields))
    }

    /// Queues children that have been admitted, each with what `values` returned for its row.
    pub(in crate::sim) fn queue_spawned(&mut self, children: impl Iterator<Item = BirthRun>) -> Result<()> {
        self.spawn_values.runs.sort_by_key(|run| run.asker.particle);
        let mut results = self.spawn_values.runs.iter().peekable();
        children.zip(0..).try_for_each(|(child, row)| {
            let values = results.next_if(|run| run.asker.particle == row);
            let run = BirthRun { kind: values.map_or(0, |run| run.kind), ..child };
            self.timed.push(run, None, values.map_or(&[], |run| self.spawn_values.fields_of(run)))
        })
    }

    pub(in crate::sim) fn queue_timed(
        &mut self,
        run: BirthRun,
        sweep: Option<Sweep>,
        fields: &[Field],
    ) -> Result<()> {
        self.admit(run).map_or(Ok(()), |run| self.timed.push(run, sweep, fields))
    }

    /// Cuts a run down to what the particle limit leaves room for.
    pub(in crate::sim) fn admit(&mut self, mut run: BirthRun) -> Option<BirthRun> {
        if self.is_stopped {
            return None;
        }
        let admitted = run.count.min(self.room());
        let control = &mut self.emitters[run.emitter as usize];
        control.turned_away = control.turned_away.saturating_add(run.count - admitted);
        self.population += admitted;
        run.count = admitted;
        (admitted > 0).then_some(run)
    }

    pub(in crate::sim) fn room(&self) -> u64 {
        self.limit.saturating_sub(self.population + self.elsewhere)
    }

    pub(in crate::sim) fn set_alive(&mut self, emitter: usize, alive: u64) {
        let before = std::mem::replace(&mut self.emitters[emitter].alive, alive);
        self.population = (self.population + alive).saturating_sub(before);
    }

    /// Cancels an emitter's births up to this moment, which a shorter step would have made by now.
    pub(in crate::sim) fn clear_births(&mut self, emitter: usize) {
        let queued = self.timed.runs.iter().chain(&self.late.runs);
        let dropped: u64 = queued.filter(|run| run.emitter as usize == emitter).map(|run| run.count).sum();
        let last = &mut self.emitters[emitter].last_clear;
        *last =
            Some(Clear { moment: self.moment, cancelled: dropped + last.map_or(0, |last| last.cancelled) });
        if dropped > 0 {
            self.unqueue(|queued| queued == emitter);
        }
    }

    /// Where a hook has asked again for what it asked in a failed attempt at this step, keeps only the later.
    pub(in crate::sim) fn drop_repeated(&mut self) {
        if std::mem::take(&mut self.has_interrupted) {
            // They are lost only if there is no memory to hold them.
            let _ = self.late.unpack(|_| true);
            let fresh = self.late.runs.iter().filter(|run| run.cause == Cause::Hook);
            let fresh: FxHashSet<_> = fresh.map(|run| (run.emitter, run.asker)).collect();
            self.late.runs.retain(|run| {
                run.cause != Cause::InterruptedHook || !fresh.contains(&(run.emitter, run.asker))
            });
            self.recount();
        }
    }

    /// Forgets the births queued for the emitters that `dropped` picks.
    pub(in crate::sim) fn unqueue(&mut self, dropped: impl Fn(usize) -> bool) {
        self.timed.runs.retain(|run| !dropped(run.emitter as usize));
        self.late.runs.retain(|run| !dropped(run.emitter as usize));
        self.recount();
    }

    /// What timelines, handlers and the top level have asked for: each emitter, count and values.
    pub fn asked_for(&self) -> impl Iterator<Item = (usize, u64, &[Field])> {
        self.timed.runs.iter().map(|run| (run.emitter as usize, run.count, self.timed.fields_of(run)))
    }

    pub fn has_queued(&self, emitter: usize) -> bool {
        self.timed.runs.iter().chain(&self.late.runs).any(|run| run.emitter as usize == emitter)
    }

    /// Ends all births, those that are queued too.
    pub fn stop(&mut self) {
        self.is_stopped = true;
        self.unqueue(|_| true);
    }

    #[inline]
    pub(in crate::sim) fn queued(&self) -> u64 {
        self.timed.runs.iter().chain(&self.late.runs).map(|run| run.count).sum()
    }

    /// Whether a step has nothing to do but its emitters' own work.
    #[inline]
    pub(in crate::sim) fn is_at_rest(&self) -> bool {
        self.grids.list.is_empty() && self.timed.runs.is_empty() && self.late.runs.is_empty()
    }

    pub(in crate::sim) fn recount(&mut self) {
        self.population = self.emitters.iter().map(|control| control.alive).sum::<u64>() + self.queued();
    }
}
