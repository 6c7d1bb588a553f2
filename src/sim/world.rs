//! All the emitters of an effect, and their clock.

use std::sync::Arc;

use super::entry::FieldPrograms;
use super::machine::Machine;
use super::order;
use super::others::{Moment, Others, lend};
use super::rollback::Journal;
use super::snapshot::{FindOriginal, Snapshot};
use super::step::{Buffers, StepContext};
use super::{Call, Clock, Controls, EmitterState, InitialBirths, NanReport, Scripts};
use crate::effect::{Description, Hook};
use crate::error::Result;
use crate::kernel::{Rows, Threads};
use crate::limits::{Budget, Deadline};
use crate::math::random::Key;
use crate::options::{Message, Options};
use crate::particles::Column;

/// Legs count their steps in 32 bits, so this often they are counted anew.
const RECOUNT_EVERY: u64 = 1 << 30;
/// Reading the clock on every pass would be a large share of a small pool's step.
const TIME_EVERY: u64 = 16;

pub(crate) struct World {
    pub clock: Clock,
    pub emitters: Vec<EmitterState>,
    /// The first particle that the last step removed for a position that was not finite.
    pub lost: Option<NanReport>,
    /// Every pass is timed. Otherwise small ones are timed only now and then.
    pub is_profiling: bool,
    pub(super) machine: Machine,
    pub(super) budget: Budget,
    pub(super) warned_of_limit: bool,
    threads: Threads,
    buffers: Buffers,
    journal: Journal,
    on_message: Arc<dyn Fn(Message) + Send + Sync>,
}

impl World {
    /// No particle is born yet, and the clock stands at `time`.
    pub fn new(
        description: &Description,
        initial: InitialBirths,
        time: f64,
        options: &Options,
        budget: &Budget,
        deadline: Deadline,
    ) -> World {
        let clock = Clock::new(description.scene.hz, time);
        let mut controls = Controls::new(&description.emitters, initial, clock.now(), budget);
        controls.closes_at = options.lap.unwrap_or(f64::INFINITY);
        let mut programs = FieldPrograms::default();
        let emitters: Vec<_> = (controls.emitters.iter().enumerate())
            .map(|(index, control)| EmitterState::new(index, control, clock, budget, &mut programs))
            .collect();
        World {
            clock,
            journal: Journal::new(&emitters, budget),
            emitters,
            lost: None,
            is_profiling: false,
            machine: Machine::new(options, controls, deadline),
            budget: budget.clone(),
            warned_of_limit: false,
            threads: Threads::new(options.threads),
            buffers: Buffers::new(budget),
            on_message: options.on_message.clone(),
        }
    }

    pub fn why_no_machine_code(&self) -> Option<&'static str> {
        self.machine.why_no_machine_code()
    }

    pub fn controls(&self) -> &Controls {
        &self.machine.controls
    }

    pub fn controls_mut(&mut self) -> &mut Controls {
        &mut self.machine.controls
    }

    pub fn set_deadline(&mut self, deadline: Deadline) {
        self.machine.deadline = deadline;
    }

    /// Advances every particle, makes the step's births, and only then moves the clock.
    pub fn step(&mut self, scripts: &mut dyn Scripts) -> Result<()> {
        if self.clock.steps % RECOUNT_EVERY == RECOUNT_EVERY - 1 {
            self.recount_legs()?;
        }
        let (start, now) = (self.clock.now(), self.clock.next());
        self.lost = None;
        (self.machine.controls.moment, self.machine.controls.is_advancing) = (now.time, true);
        let World { emitters, machine, journal, .. } = self;
        let step = &mut StepContext {
            scripts,
            now,
            ends: now,
            is_timed: self.is_profiling || now.step % TIME_EVERY == 1,
            lost: &mut self.lost,
            buffers: &mut self.buffers,
            others: &Others { earlier: &[], later: &[], moment: Moment::Between(start) },
        };
        order::run(emitters, machine, journal, start, step)?;
        self.machine.controls.grids.advance(now.dt, &self.threads);
        self.journal.clear();
        self.count_and_warn();
        for control in &mut self.machine.controls.emitters {
            control.travel.end_step(control.pose.position, now.dt);
        }
        self.clock.steps += 1;
        Ok(())
    }

    /// Takes back the births of a step in which anything has failed.
    pub fn roll_back(&mut self) {
        self.journal.roll_back(&mut self.emitters, &mut self.machine.controls, &self.budget);
        self.machine.controls.grids.roll_back(|emitter| self.emitters[emitter].births, &self.budget);
        self.count_and_warn();
    }

    fn count_and_warn(&mut self) {
        let mut warnings = Vec::new();
        let controls = &mut self.machine.controls;
        controls.snapshots.clear();
        let limit = controls.limit;
        for (emitter, control) in self.emitters.iter_mut().zip(&mut controls.emitters) {
            control.alive = emitter.alive();
            let turned_away = std::mem::take(&mut control.turned_away);
            emitter.skip(turned_away);
            if turned_away > 0 && !std::mem::replace(&mut self.warned_of_limit, true) {
                let name = &emitter.spec.name;
                warnings.push(format!("emitter '{name}' reached the limit of {limit} particles (--max-particles); births past it are skipped"));
            }
            warnings.extend(emitter.warning.take());
        }
        controls.recount();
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
        scripts: &mut dyn Scripts,
        mut visit: impl FnMut(Call<'_>) -> Result<()>,
    ) -> Result<()> {
        let (now, ends) = (self.clock.now(), self.clock.next());
        let World { emitters, machine, lost, buffers, .. } = self;
        let (state, others) = lend(emitters, emitter, Moment::Between(now));
        if may_look {
            machine.controls.snapshots.complete(emitter, &state.original(now, false))?;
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
                    controls: &mut machine.controls,
                    others: &others,
                });
                let rest = (ends.time - machine.controls.moment).clamp(0.0, ends.dt);
                let step =
                    &mut StepContext { scripts, now, ends, is_timed: false, lost, buffers, others: &others };
                let restarted = state.restart_marked(kind, pool, rest, machine, step);
                visited.and(restarted)
            })
        });
        visited.and(machine.controls.snapshots.renew(emitter))
    }

    /// Lends an emitter's snapshot, before the particles advance.
    pub fn look<R>(
        &mut self,
        emitter: usize,
        look: impl FnOnce(&mut Snapshot, FindOriginal<'_, '_>) -> Result<R>,
    ) -> Result<R> {
        let all = Others { earlier: &self.emitters, later: &[], moment: Moment::Between(self.clock.now()) };
        self.machine.controls.snapshots.look(emitter, &all, look)
    }

    /// Removes an emitter's particles without completing them, and cancels its births so far.
    pub fn clear(&mut self, emitter: usize) {
        let state = &mut self.emitters[emitter];
        state.counts.ended += state.alive();
        for kind in &mut state.kinds {
            kind.pool.truncate(0);
            kind.draining.iter_mut().for_each(|draining| draining.truncate(0));
        }
        self.machine.controls.snapshots.forget(emitter);
        self.machine.controls.set_alive(emitter, 0);
        self.machine.controls.clear_births(emitter);
    }

    /// Whether nothing is alive, and nothing but the script could give birth again.
    pub fn is_spent(&self) -> bool {
        let controls = self.controls();
        let mut emitters = self.emitters.iter().zip(&controls.emitters);
        controls.population == 0
            && emitters.all(|(emitter, control)| emitter.schedule.is_spent(control, emitter.births))
    }
}
