//! All the emitters of one script, and their clock.

use std::ops::Range;
use std::sync::Arc;

use super::order;
use super::rollback::Journal;
use super::simulator::Simulator;
use crate::effect::{Description, Hook, Needs};
use crate::error::Result;
use crate::kernel::Rows;
use crate::limits::Budget;
use crate::math::random::Key;
use crate::options::{Message, Options};
use crate::particles::{Column, Pool, prefetch};
use crate::sim::clock::{Clock, Now};
use crate::sim::controls::initial::InitialBirths;
use crate::sim::controls::state::Controls;
use crate::sim::crowds::memberships::{Memberships, Review};
use crate::sim::crowds::{Crowds, Leftover, LentMembers, Member};
use crate::sim::emitter::nan_report::NanReport;
use crate::sim::emitter::others::{Moment, Others, lend};
use crate::sim::emitter::state::{Counts, EmitterState};
use crate::sim::emitter::step::StepContext;
use crate::sim::passes::affinity::Affinity;
use crate::sim::passes::entry::EntryState;
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::Sequence;
use crate::sim::scripts::{Call, Scripts};
use crate::sim::snapshots::snapshot::{FindOriginal, Snapshot};

/// Legs count their steps in 32 bits, so this often they are counted anew.
const RECOUNT_EVERY: u64 = 1 << 30;

/// A step has two halves, [`step_alone`](Self::step_alone) and [`end_step`](Self::end_step). Between them, the
/// emitters that are in crowds take theirs.
#[repr(C)]
pub(crate) struct World {
    pub clock: Clock,
    pub emitters: Vec<EmitterState>,
    memberships: Memberships,
    /// What it adds to the simulator's population.
    counted: u64,
    /// `step_alone` has run in the step under way.
    has_had_turn: bool,
    pub(in crate::sim) controls: Controls,
    /// The first particle that the last step removed for a position that was not finite.
    pub lost: Option<Box<NanReport>>,
    pub(in crate::sim) budget: Budget,
    journal: Journal,
    on_message: Arc<dyn Fn(Message) + Send + Sync>,
}

/// A world's parts, while its controls are in the executor.
struct AtWork<'a, 'b> {
    emitters: &'a mut [EmitterState],
    journal: &'a mut Journal,
    executor: &'a mut Executor,
    step: &'a mut StepContext<'b>,
    memberships: &'a mut Memberships,
    crowds: &'a mut Crowds,
}

impl World {
    /// No particle is born yet. It must be [withdrawn](Self::withdraw) before it is dropped, unless the simulator is too.
    pub fn new(
        description: &Description,
        initial: InitialBirths,
        clock: Clock,
        (options, budget): (&Options, &Budget),
        simulator: &mut Simulator,
    ) -> World {
        let controls = Controls::new(&description.emitters, initial, clock.now(), budget);
        let mut emitters: Vec<_> = (controls.emitters.iter().enumerate())
            .map(|(index, control)| EmitterState::new(index, control, clock, budget, &mut simulator.fields))
            .collect();
        if let Some(device) = simulator.device() {
            emitters.iter_mut().for_each(|emitter| emitter.affinity = Affinity::on(device));
        }
        World {
            clock,
            journal: Journal::new(&emitters, budget),
            memberships: Memberships::new(&emitters, &mut simulator.crowds),
            emitters,
            counted: 0,
            has_had_turn: false,
            controls,
            lost: None,
            budget: budget.clone(),
            on_message: options.on_message.clone(),
        }
    }

    /// Takes it out of the simulator. Its particles that are in crowds are gone.
    pub fn withdraw(&mut self, simulator: &mut Simulator) {
        self.memberships.withdraw(&mut simulator.crowds);
        simulator.population = simulator.population.saturating_sub(std::mem::take(&mut self.counted));
    }

    /// Gives every emitter its particles back. A world that is to miss a step needs that.
    pub fn leave_crowds(&mut self, simulator: &mut Simulator) {
        self.memberships.recall_all(&mut self.emitters, &mut simulator.crowds, &self.budget);
    }

    fn recall(&mut self, emitter: usize, simulator: &mut Simulator) {
        self.memberships.recall(&mut self.emitters[emitter], &mut simulator.crowds, &self.budget);
    }

    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    pub fn controls_mut(&mut self) -> &mut Controls {
        &mut self.controls
    }

    pub fn set_needs(&mut self, needs: impl IntoIterator<Item = Needs>, simulator: &mut Simulator) {
        self.leave_crowds(simulator);
        self.emitters.iter_mut().zip(needs).for_each(|(emitter, needs)| emitter.needs = needs);
    }

    /// Goes on with steps of another length.
    pub fn set_hz(&mut self, hz: f64, simulator: &mut Simulator) {
        if hz != self.clock.hz {
            self.leave_crowds(simulator);
            // This only fails for want of memory, and then ages stretch rather than particles going.
            let _ = self.recount_legs();
            self.clock.set_hz(hz);
        }
    }

    /// The pool that has a kind's particles, and their rows in it.
    pub fn rows<'a>(&'a self, emitter: usize, kind: usize, crowds: &'a Crowds) -> (&'a Pool, Range<usize>) {
        let own = &self.emitters[emitter].kinds[kind].pool;
        self.memberships.by_emitter[emitter]
            .map_or((own, 0..own.len()), |membership| crowds.rows(membership, kind))
    }

    pub fn is_in_crowd(&self, emitter: usize) -> bool {
        self.memberships.by_emitter[emitter].is_some()
    }

    pub fn counts(&self, emitter: usize) -> Counts {
        let counts = self.emitters[emitter].counts();
        self.memberships.by_emitter[emitter]
            .map_or(counts, |membership| Counts { alive: membership.alive.into(), ..counts })
    }

    /// The states that hold the recent costs of an emitter's entries.
    pub fn timed_entries<'a>(&'a self, emitter: usize, crowds: &'a Crowds) -> &'a [EntryState] {
        self.memberships.by_emitter[emitter]
            .map_or(&self.emitters[emitter].entries, |membership| crowds.entries(membership))
    }

    #[inline]
    pub fn prefetch_memberships(&self) {
        prefetch(self.memberships.by_emitter.as_ptr());
    }

    /// Call it before the step's timelines and handlers.
    pub fn begin_step(&mut self, simulator: &Simulator) {
        self.controls.elsewhere = simulator.population.saturating_sub(self.counted);
        self.controls.begin_step(self.clock.now().time, self.clock.next());
    }

    pub fn is_all_in_crowds(&self) -> bool {
        self.memberships.is_full()
    }

    /// Whether crowds can take it through a whole step, if its script does nothing.
    #[inline]
    pub fn needs_no_turn(&self, simulator: &Simulator) -> bool {
        self.memberships.is_full()
            && simulator.may_share()
            && self.controls.is_at_rest()
            && self.clock.steps % RECOUNT_EVERY != RECOUNT_EVERY - 1
    }

    fn at_work<R>(
        &mut self,
        simulator: &mut Simulator,
        scripts: &mut dyn Scripts,
        (now, is_timed): (Now, bool),
        work: impl FnOnce(AtWork<'_, '_>) -> R,
    ) -> R {
        let Simulator { executor, buffers, crowds, .. } = simulator;
        let World { emitters, journal, memberships, controls, lost, clock, .. } = self;
        let others = &Others { earlier: &[], later: &[], moment: Moment::Between(clock.now()) };
        let step = &mut StepContext { scripts, now, ends: clock.next(), is_timed, lost, buffers, others };
        std::mem::swap(controls, &mut executor.controls);
        let result = work(AtWork { emitters, journal, executor, step, memberships, crowds });
        std::mem::swap(controls, &mut executor.controls);
        result
    }

    /// Advances the particles of the emitters that are in no crowd, and makes their births.
    pub fn step_alone(&mut self, simulator: &mut Simulator, scripts: &mut dyn Scripts) -> Result<()> {
        if self.clock.steps % RECOUNT_EVERY == RECOUNT_EVERY - 1 {
            self.leave_crowds(simulator);
            self.recount_legs()?;
        }
        let (start, now) = (self.clock.now(), self.clock.next());
        (self.lost, self.has_had_turn) = (None, true);
        (self.controls.moment, self.controls.is_advancing) = (now.time, true);
        self.review_affinities(simulator, scripts);
        let may_share = simulator.may_share();
        let Simulator { crowds, fields, executor, .. } = simulator;
        let World { emitters, controls, budget, .. } = self;
        let review =
            Review { emitters, controls, scripts, crowds, fields, budget, deadline: &executor.deadline };
        self.memberships.review(may_share, review);
        if !(self.memberships.is_full() && self.controls.late.runs.is_empty()) {
            let (budget, is_timed) = (self.budget.clone(), simulator.is_timed());
            self.at_work(
                simulator,
                scripts,
                (now, is_timed),
                |AtWork { emitters, journal, executor, step, memberships, crowds }| {
                    order::run(emitters, executor, journal, start, step, (memberships, crowds, &budget))
                },
            )?;
            self.count_and_warn(simulator);
        }
        Ok(())
    }

    /// Settles which emitters run on the device, if there is one.
    #[inline]
    pub fn review_affinities(&mut self, simulator: &mut Simulator, scripts: &mut dyn Scripts) {
        if simulator.device().is_some() {
            self.emitters.iter_mut().for_each(|emitter| {
                emitter.affinity.review(&emitter.spec, scripts, &self.controls, &mut simulator.verdicts)
            });
        }
    }

    /// Lends the emitters that are in crowds.
    #[inline]
    pub fn lend_members<'a>(&'a mut self, members: &mut LentMembers<'a>) {
        if self.memberships.count == 0 {
            return;
        }
        let (now, Controls { emitters: controls, closes_at, is_stopped, .. }) =
            (self.clock.next(), &mut self.controls);
        for ((membership, emitter), control) in
            self.memberships.by_emitter.iter_mut().zip(&mut self.emitters).zip(controls)
        {
            if let Some(membership) = membership {
                members.add(Member {
                    emitter,
                    control,
                    membership,
                    now,
                    closes_at: *closes_at,
                    is_stopped: *is_stopped,
                });
            }
        }
    }

    /// Whether crowds have left it anything that takes its script.
    #[inline]
    pub fn is_called_back(&self) -> bool {
        self.memberships.count > 0
            && self.memberships.by_emitter.iter().flatten().any(|membership| membership.is_called_back)
    }

    /// Does what crowds have left to their members.
    pub fn catch_up(&mut self, simulator: &mut Simulator, scripts: &mut dyn Scripts) -> Result<()> {
        let (now, budget) = (self.clock.next(), self.budget.clone());
        self.count_and_warn(simulator);
        self.begin_step(simulator);
        (self.controls.moment, self.controls.is_advancing) = (now.time, true);
        self.at_work(
            simulator,
            scripts,
            (now, false),
            |AtWork { emitters, executor, step, memberships, crowds, .. }| {
                emitters.iter_mut().try_for_each(|emitter| {
                    let Some(membership) =
                        memberships.by_emitter[emitter.index].filter(|membership| membership.is_called_back)
                    else {
                        return Ok(());
                    };
                    let Leftover { births, lost, fault } = crowds.take_leftover(membership);
                    memberships.recall(emitter, crowds, &budget);
                    if let Some((kind, pool)) = lost {
                        emitter.report_loss(kind, Sequence::Step, &pool, 0, executor, step);
                    }
                    let born = births.map_or(Ok(()), |(runs, queue)| {
                        let runs =
                            Vec::from_iter(runs.into_iter().filter_map(|run| executor.controls.admit(run)));
                        emitter.give_birth(&runs, &queue, true, executor, step)
                    });
                    fault.map_or(born, Err).map_err(|fault| emitter.spec.place.blame(fault))
                })
            },
        )?;
        self.count_and_warn(simulator);
        Ok(())
    }

    /// Moves the clock, once nothing more can fail.
    #[inline]
    pub fn end_step(&mut self, simulator: &mut Simulator) {
        let dt = self.clock.next().dt;
        if std::mem::take(&mut self.has_had_turn) {
            self.controls.grids.advance(dt, &simulator.threads);
            self.journal.clear();
            self.controls.snapshots.clear();
        }
        if !self.memberships.is_full() {
            for (control, _) in self
                .controls
                .emitters
                .iter_mut()
                .zip(&self.memberships.by_emitter)
                .filter(|(_, membership)| membership.is_none())
            {
                control.travel.end_step(control.pose.position, dt);
            }
        }
        if self.memberships.count > 0 {
            self.count(simulator);
        }
        self.clock.steps += 1;
    }

    /// Takes back the births of a step in which anything has failed.
    pub fn roll_back(&mut self, simulator: &mut Simulator) {
        self.leave_crowds(simulator);
        self.journal.roll_back(&mut self.emitters, &mut self.controls, &self.budget);
        self.controls.grids.roll_back(|emitter| self.emitters[emitter].births, &self.budget);
        self.controls.snapshots.clear();
        self.count_and_warn(simulator);
    }

    /// Adds its particles to those that the simulator holds to the limit.
    #[inline]
    pub fn count(&mut self, simulator: &mut Simulator) {
        let (memberships, controls) = (self.memberships.by_emitter.iter().zip(0..), &mut self.controls);
        let alive = memberships.map(|(membership, at)| {
            membership.map_or_else(|| controls.emitters[at].alive, |membership| membership.alive.into())
        });
        controls.population = alive.sum::<u64>() + controls.queued();
        let before = std::mem::replace(&mut self.counted, controls.population);
        simulator.population = (simulator.population + self.counted).saturating_sub(before);
    }

    fn count_and_warn(&mut self, simulator: &mut Simulator) {
        let mut warnings = Vec::new();
        let (limit, all) = (self.controls.limit, self.emitters.iter_mut().zip(&mut self.controls.emitters));
        for ((emitter, control), _) in
            all.zip(&self.memberships.by_emitter).filter(|(_, membership)| membership.is_none())
        {
            control.alive = emitter.alive();
            let turned_away = std::mem::take(&mut control.turned_away);
            emitter.skip(turned_away);
            if turned_away > 0 && !std::mem::replace(&mut simulator.has_warned_of_limit, true) {
                let name = &emitter.spec.name;
                warnings.push(format!("emitter '{name}' reached the limit of {limit} particles (--max-particles); births past it are skipped"));
            }
            warnings.extend(emitter.warning.take());
        }
        self.count(simulator);
        warnings.into_iter().for_each(|warning| (self.on_message)(Message::Warning(warning)));
    }

    /// Has every leg count its steps from now.
    pub(super) fn recount_legs(&mut self) -> Result<()> {
        let now = self.clock.now();
        for pool in self.emitters.iter_mut().flat_map(|emitter| &mut emitter.kinds).map(|kind| &mut kind.pool)
        {
            pool.words_mut(Column::LEG_AGE)?;
            for row in 0..pool.len() {
                pool.set(Column::LEG_AGE, row, now.age(pool, row))?;
            }
            pool.set_all(Column::LEG_STEP, now.step as u32);
        }
        Ok(())
    }

    /// Runs a function on each live particle of an emitter, before the particles advance.
    pub fn each(
        &mut self,
        emitter: usize,
        may_look: bool,
        simulator: &mut Simulator,
        scripts: &mut dyn Scripts,
        mut visit: impl FnMut(Call<'_>) -> Result<()>,
    ) -> Result<()> {
        if may_look {
            self.leave_crowds(simulator)
        } else {
            self.recall(emitter, simulator)
        }
        let (now, ends) = (self.clock.now(), self.clock.next());
        self.at_work(simulator, scripts, (now, false), |AtWork { emitters, executor, step, .. }| {
            let (state, others) = lend(emitters, emitter, Moment::Between(now));
            if may_look {
                executor.controls.snapshots.complete(emitter, &state.original(now, false))?;
            }
            let visited = (0..state.kinds.len()).try_for_each(|kind| {
                state.with_pool(kind, |state, pool| {
                    let (spec, rows, key) = (&*state.spec, Rows::All.numbers(pool.len()), Key::default());
                    let visited = visit(Call {
                        hook: Hook::Each,
                        level: 0,
                        spec,
                        emitter,
                        kind,
                        pool,
                        rows,
                        now,
                        key,
                        newborn: false,
                        controls: &mut executor.controls,
                        others: &others,
                    });
                    let rest = (ends.time - executor.controls.moment).clamp(0.0, ends.dt);
                    visited.and(state.restart_marked(kind, pool, rest, executor, &mut step.beside(&others)))
                })
            });
            executor.controls.snapshots.renew(emitter);
            visited
        })
    }

    /// Lends an emitter's snapshot, before the particles advance.
    pub fn look<R>(
        &mut self,
        emitter: usize,
        simulator: &mut Simulator,
        look: impl FnOnce(&mut Snapshot, FindOriginal<'_, '_>) -> Result<R>,
    ) -> Result<R> {
        self.recall(emitter, simulator);
        let all = Others { earlier: &self.emitters, later: &[], moment: Moment::Between(self.clock.now()) };
        self.controls.snapshots.look(emitter, &all, look)
    }

    /// Removes an emitter's particles without completing them, and cancels its births so far.
    pub fn clear(&mut self, emitter: usize, simulator: &mut Simulator) {
        self.recall(emitter, simulator);
        let state = &mut self.emitters[emitter];
        state.counts.ended += state.alive();
        for kind in &mut state.kinds {
            kind.pool.truncate(0);
            kind.draining.iter_mut().for_each(|draining| draining.truncate(0));
        }
        self.controls.snapshots.forget(emitter);
        self.controls.set_alive(emitter, 0);
        self.controls.clear_births(emitter);
    }

    pub fn will_give_no_more(&self, emitter: usize) -> bool {
        let state = &self.emitters[emitter];
        self.controls.is_stopped || state.schedule.is_spent(&self.controls.emitters[emitter], state.births)
    }

    /// Whether nothing of an emitter is alive or queued, and its schedule will give no more.
    pub fn has_finished(&self, emitter: usize) -> bool {
        self.controls.emitters[emitter].alive == 0
            && !self.controls.has_queued(emitter)
            && self.will_give_no_more(emitter)
    }

    /// Whether nothing is alive, and nothing but the script could give birth again.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.controls.population == 0
            && (0..self.emitters.len()).all(|emitter| self.will_give_no_more(emitter))
    }

    /// Whether the trail of a particle that has ended can still be seen.
    pub fn is_draining(&self) -> bool {
        let mut kinds = self.emitters.iter().flat_map(|emitter| &emitter.kinds);
        kinds.any(|kind| kind.draining.as_ref().is_some_and(|pool| !pool.is_empty()))
    }
}
