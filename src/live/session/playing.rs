//! The conductor's keeping of the pace: when to step, loop and play again.

use std::time::{Duration, Instant};

use crate::error::{FaultKind, Result};
use crate::live::session::conductor::{Conductor, Slot};
use crate::live::session::workers::{Outcome, Task};
use crate::live::{Effect, Job};

/// The most lost time that is made up. An effect that falls further behind runs slow instead.
const BACKLOG: Duration = Duration::from_millis(60);
/// The rest, in seconds of the effect's clock, between an effect's end and its next showing.
const REST: f64 = 0.6;
/// The weight of the latest batch in the smoothed step time.
const SMOOTHING: f64 = 0.1;

pub(super) struct Playing {
    pub speed: f64,
    pub range: Option<(f64, f64)>,
    pub single_steps: u64,
    /// A seek that only needs steps: from when, and to when.
    pub seek: Option<(f64, f64)>,
    pub pause_on_nan: bool,
    pub again_when_ended: bool,
    pub wants_show: bool,
    /// Something has changed since the last showing.
    pub has_news: bool,
    announce: bool,
    /// When the last step was due, while the clock runs.
    last_due: Option<Instant>,
    ended_at: Option<f64>,
}

impl Default for Playing {
    fn default() -> Self {
        Self {
            speed: 1.0,
            range: None,
            single_steps: 0,
            seek: None,
            pause_on_nan: false,
            again_when_ended: false,
            wants_show: false,
            has_news: false,
            announce: false,
            last_due: None,
            ended_at: None,
        }
    }
}

impl Playing {
    pub fn changed(&mut self, is_new_run: bool) {
        (self.has_news, self.ended_at) = (true, None);
        self.announce |= is_new_run;
    }

    pub fn progress(&self, time: f64) -> Option<(f64, f32)> {
        self.seek.map(|(from, to)| (to, ((time - from) / (to - from).max(f64::EPSILON)) as f32))
    }

    fn period(&self, effect: &Effect) -> Duration {
        Duration::from_secs_f64(1.0 / (effect.hz() * self.speed))
    }

    /// How many steps are due, or else how long it is until one is.
    fn due(&mut self, effect: &Effect) -> Result<u64, Duration> {
        let (now, period) = (Instant::now(), self.period(effect));
        let earliest = now.checked_sub(period + BACKLOG).unwrap_or(now);
        let last_due = *self.last_due.insert(self.last_due.map_or(now, |due| due.max(earliest)));
        match (now - last_due).div_duration_f64(period) as u64 {
            0 => Err((last_due + period).saturating_duration_since(now)),
            steps => Ok(steps),
        }
    }

    fn has_rested(&mut self, effect: &Effect) -> bool {
        // A script that has only objects, or a rate of 0 so far, has not ended: it has not begun.
        let has_ended = self.again_when_ended
            && effect.has_ended()
            && effect.emitters().any(|emitter| emitter.counts().born > 0);
        self.ended_at = has_ended.then(|| self.ended_at.unwrap_or(effect.time()));
        self.ended_at.is_some_and(|time| effect.time() >= time + REST)
    }
}

impl Conductor {
    /// Lends the effect to the stepper if it has work, or returns how long until it will.
    pub fn tend_playing(&mut self) -> Option<Duration> {
        let effect = match &self.slot {
            Slot::Here(effect) => effect,
            Slot::Empty(_) => return None,
            Slot::Lent { recipe, monitor, .. } => {
                let fault = monitor.overrun(&recipe.options.limits, &recipe.script_name())?;
                self.report_run_fault(fault);
                return None;
            }
        };
        let playing = &mut self.playing;
        let steps_to = |time| effect.steps_in(time).saturating_sub(effect.steps());
        let is_stopped = effect.fault().is_some();
        playing.seek.take_if(|(_, to)| is_stopped || steps_to(*to) == 0);

        let (mut task, mut wait) = (Task::default(), None);
        let last_due = playing.last_due.take();
        if is_stopped || self.loading.holds_the_clock() {
            playing.single_steps = 0;
        } else if let Some((_, to)) = playing.seek {
            (task.steps, task.is_seek) = (steps_to(to), true);
        } else if playing.single_steps > 0 {
            (task.steps, playing.single_steps) = (1, playing.single_steps - 1);
        } else if !self.status.paused {
            let left = playing.range.map_or(u64::MAX, |(_, end)| steps_to(end));
            playing.last_due = last_due;
            match (playing.due(effect), playing.range) {
                (Err(until_due), _) => wait = Some(until_due),
                (Ok(_), Some((start, _))) if left == 0 && !self.loading.is_busy() => {
                    // Someone who tunes a loop wants each lap to have the latest values throughout.
                    let mut recipe = effect.recipe.clone();
                    self.tuned.values().for_each(|setting| recipe.present.set(setting.clone()));
                    recipe.backdate(|_| true);
                    self.begin(Job::Seek(start), recipe, None);
                    return None;
                }
                (Ok(_), None) if !self.loading.is_busy() && playing.has_rested(effect) => {
                    self.restart();
                    return None;
                }
                (Ok(steps), _) => task.steps = steps.min(left),
            }
        }

        playing.has_news |= task.steps > 0;
        task.show = playing.wants_show && playing.has_news;
        task.announce = std::mem::take(&mut playing.announce);
        task.stop_at_nan = playing.pause_on_nan && self.status.nan.is_none();
        if task.show {
            (playing.wants_show, playing.has_news) = (false, false);
        }
        if task.steps > 0 || task.show || task.announce {
            let (recipe, monitor) = (Box::new(effect.recipe.clone()), effect.monitor.clone());
            let ticket = self.next_ticket();
            if let Slot::Here(effect) =
                std::mem::replace(&mut self.slot, Slot::Lent { ticket, recipe, monitor })
            {
                self.stepper.send(ticket, effect, task);
            }
        }
        wait
    }

    pub fn stepped(&mut self, ticket: u64, result: Result<Outcome>) {
        if !matches!(self.slot, Slot::Lent { ticket: lent, .. } if lent == ticket) {
            return;
        }
        let Outcome { effect, steps, stepping_time, nan, pause } = match result {
            Ok(outcome) => outcome,
            Err(fault) => {
                self.slot = Slot::Empty(Box::new(self.slot.recipe().clone()));
                return self.report_run_fault(fault);
            }
        };
        if steps > 0 {
            let (mean, smoothed) =
                (stepping_time.as_secs_f64() / steps as f64, &mut self.status.step_seconds);
            *smoothed += (mean - *smoothed) * if *smoothed == 0.0 { 1.0 } else { SMOOTHING };
            let taken = self.playing.period(&effect).mul_f64(steps as f64);
            self.playing.last_due = self.playing.last_due.map(|due| (due + taken).min(Instant::now()));
        }
        if pause {
            (self.status.paused, self.playing.seek) = (true, None);
        }
        self.status.nan = nan.or(self.status.nan.take());
        match effect.fault() {
            Some(fault) if fault.kind() != FaultKind::Cancelled => self.report_run_fault(fault.clone()),
            _ => self.status.run_fault = None,
        }
        self.slot = Slot::Here(effect);
    }
}
