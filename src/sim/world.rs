//! All the emitters of an effect, and the order of their work within a step.

use std::sync::Arc;

use super::entry::FieldPrograms;
use super::lookahead::{Work, look_ahead};
use super::machine::Machine;
use super::queue::{Queue, Run};
use super::schedule::{Series, drop_until};
use super::turn::{Lists, Turn};
use super::{Call, Clock, Controls, EmitterState, InitialBirths, NanReport, Scripts};
use crate::effect::{Description, Hook};
use crate::error::Result;
use crate::limits::{Budget, Deadline};
use crate::math::random::Key;
use crate::options::{Message, Options};
use crate::particles::Column;

/// Newborns may spawn in the step of their birth, and so may theirs, to this depth.
const SPAWN_GENERATIONS: usize = 4;
/// Legs count their steps in 32 bits, so this often they are counted anew.
const RECOUNT_EVERY: u64 = 1 << 30;

pub(crate) struct World {
    pub clock: Clock,
    pub emitters: Vec<EmitterState>,
    /// The first particle that the last step removed for a position that was not finite.
    pub lost: Option<NanReport>,
    pub(super) machine: Machine,
    pub(super) budget: Budget,
    pub(super) warned_of_limit: bool,
    lists: Lists,
    /// The queue being worked through, while hooks fill the one in `Controls`.
    taken: Queue,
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
        let controls = Controls::new(&description.emitters, initial, clock.now(), budget);
        let mut programs = FieldPrograms::default();
        let emitters = (controls.emitters.iter().enumerate())
            .map(|(index, control)| EmitterState::new(index, control, clock, budget, &mut programs))
            .collect();
        World {
            clock,
            emitters,
            lost: None,
            machine: Machine::new(options.threads, controls, deadline),
            budget: budget.clone(),
            warned_of_limit: false,
            lists: Lists::new(budget),
            taken: Queue::new(budget),
            on_message: options.on_message.clone(),
        }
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
        let now = self.clock.next();
        self.lost = None;
        self.machine.controls.moment = now.time;
        let World { emitters, machine, taken, .. } = self;
        let turn = &mut Turn { scripts, now, ends: now, lost: &mut self.lost, lists: &mut self.lists };
        let result = advance_and_give_birth(emitters, machine, taken, turn);
        self.count_and_warn();
        result?;
        self.clock.steps += 1;
        Ok(())
    }

    fn count_and_warn(&mut self) {
        let mut warnings = Vec::new();
        let controls = &mut self.machine.controls;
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
        scripts: &mut dyn Scripts,
        mut visit: impl FnMut(Call<'_>) -> Result<()>,
    ) -> Result<()> {
        let (now, ends) = (self.clock.now(), self.clock.next());
        let World { emitters, machine, lost, lists, .. } = self;
        let state = &mut emitters[emitter];
        (0..state.kinds.len()).try_for_each(|kind| {
            state.with_pool(kind, |state, pool| {
                let (spec, rows, key) = (&*state.spec, 0..pool.len(), Key::default());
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
                });
                let rest = (ends.time - machine.controls.moment).clamp(0.0, ends.dt);
                let turn = &mut Turn { scripts, now, ends, lost, lists };
                let restarted = state.restart_marked(kind, pool, rest, machine, turn);
                visited.and(restarted)
            })
        })
    }

    /// Removes an emitter's particles without completing them, and cancels its births so far.
    pub fn clear(&mut self, emitter: usize) {
        let state = &mut self.emitters[emitter];
        state.counts.ended += state.alive();
        state.kinds.iter_mut().for_each(|kind| kind.pool.truncate(0));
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

fn advance_and_give_birth(
    emitters: &mut [EmitterState],
    machine: &mut Machine,
    taken: &mut Queue,
    turn: &mut Turn<'_>,
) -> Result<()> {
    for at in 0..emitters.len() {
        look_ahead(&emitters[at..], Work::Advance, turn.scripts);
        let emitter = &mut emitters[at];
        if at % 64 == 63 {
            machine.deadline.check()?;
        }
        emitter.advance(machine, turn).map_err(|fault| emitter.spec.place.blame(fault))?;
    }

    for generation in 0..SPAWN_GENERATIONS {
        taken.clear();
        std::mem::swap(taken, &mut machine.controls.timed);
        if generation > 0 && taken.runs.is_empty() {
            break;
        }
        taken.runs.sort_by(|a, b| a.emitter.cmp(&b.emitter).then(b.start.rest.total_cmp(&a.start.rest)));
        let mut next = 0;
        for at in 0..emitters.len() {
            look_ahead(&emitters[at..], Work::Births, turn.scripts);
            let emitter = &mut emitters[at];
            let asked = next..next
                + taken.runs[next..].iter().take_while(|run| run.emitter as usize == emitter.index).count();
            next = asked.end;
            let mut runs = std::mem::take(&mut turn.lists.runs);
            runs.clear();
            let (schedule, mut turned_away) = (emitter.schedule.clone(), 0);
            if generation == 0 {
                turned_away = merge_scheduled(emitter, asked, taken, &mut runs, machine, turn);
            } else {
                runs.extend_from_slice(&taken.runs[asked]);
            }
            if !runs.is_empty()
                && let Err(fault) = emitter.give_birth(&runs, taken, true, machine, turn)
            {
                emitter.schedule = schedule;
                machine.controls.emitters[at].turned_away -= turned_away;
                return Err(emitter.spec.place.blame(fault));
            }
            emitter.has_opened = true;
            turn.lists.runs = runs;
        }
    }

    taken.clear();
    std::mem::swap(taken, &mut machine.controls.late);
    // Those that waited from the last step come first.
    let step = turn.now.step as u32;
    taken.runs.sort_by_key(|run| (run.emitter, run.asker.0 == step, run.asker.1, run.asker.2));
    for runs in taken.runs.chunk_by(|a, b| a.emitter == b.emitter) {
        let emitter = &mut emitters[runs[0].emitter as usize];
        if let Err(fault) = emitter.give_birth(runs, taken, false, machine, turn) {
            // Those that asked may be gone, so the births wait for the mended script.
            let late = &mut machine.controls.late;
            let mut unmade = taken.runs.iter().filter(|run| run.emitter >= runs[0].emitter);
            let _ = unmade.try_for_each(|run| late.push(run.clone(), None, taken.fields_of(run)));
            return Err(emitter.spec.place.blame(fault));
        }
    }
    Ok(())
}

/// Lists the births that were `asked` for together with the emitter's own, in order of time, so
/// that ids and `limit` do not depend on `hz`. Returns how many the particle limit turned away.
fn merge_scheduled(
    emitter: &mut EmitterState,
    asked: std::ops::Range<usize>,
    queue: &mut Queue,
    runs: &mut Vec<Run>,
    machine: &mut Machine,
    turn: &mut Turn<'_>,
) -> u64 {
    let controls = &mut machine.controls;
    let turned_away = controls.emitters[emitter.index].turned_away;
    let series = &mut turn.lists.series;
    series.clear();
    emitter.schedule.advance(&mut controls.emitters[emitter.index], turn.now, series);
    if let Some((moment, queued)) = controls.emitters[emitter.index].cleared.take() {
        let room = emitter.spec.limit.saturating_sub(emitter.births + queued);
        emitter.end_unseen(queued.saturating_add(drop_until(series, moment, turn.now).min(room)));
    }
    let (mut asked, mut births) = (&queue.runs[asked], emitter.births);
    // The next to give birth is last and, of equals, the one listed first.
    series.reverse();
    series.sort_by(|a, b| a.rest().total_cmp(&b.rest()));
    // Two dense series would take turns for ever, so past a point each is taken whole.
    let mut turns_left = 256_u32;
    while births < emitter.spec.limit
        && let [others @ .., earliest] = &mut series[..]
    {
        if let [run, later @ ..] = asked
            && f64::from(run.start.rest) > earliest.rest() + f64::from(turn.now.leg_slack())
        {
            births = births.saturating_add(run.count);
            runs.push(run.clone());
            asked = later;
            continue;
        }
        let rivals =
            others.last().map(Series::rest).into_iter().chain(asked.first().map(|run| run.start.rest.into()));
        turns_left = turns_left.saturating_sub(1);
        let next = rivals.filter(|_| turns_left > 0).fold(f64::NEG_INFINITY, f64::max);
        let (mut run, sweep) = earliest.take(emitter.index, next);
        if let Some(left) = series.pop().filter(|left| left.count > 0) {
            series.insert(series.partition_point(|other| other.rest() <= left.rest()), left);
        }
        run.count = run.count.min(emitter.spec.limit - births);
        run.sweep = Some(queue.sweeps.len() as u32);
        queue.sweeps.push(sweep);
        births += run.count;
        runs.extend(controls.admit(run));
    }
    runs.extend_from_slice(asked);
    controls.emitters[emitter.index].turned_away - turned_away
}
