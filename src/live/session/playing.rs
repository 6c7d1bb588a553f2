//! The supervisor's keeping of the pace: when to step, loop and play again.

use std::time::{Duration, Instant};

use crate::error::{FaultKind, Result};
use crate::live::Job;
use crate::live::session::messages::Outcome;
use crate::live::session::supervisor::{EffectState, Supervisor};
use crate::live::session::workers::Task;

/// The weight of the latest batch in the smoothed step time.
const SMOOTHING: f64 = 0.1;

impl Supervisor {
    /// Lends the effect to the stepper if it has work, or returns how long until it will.
    pub fn update_playing(&mut self) -> Option<Duration> {
        let effect = match &self.effect {
            EffectState::Idle(effect) => effect,
            EffectState::Absent(_) => return None,
            EffectState::Stepping { recipe, monitor, .. } => {
                let fault = monitor.overrun(&recipe.options.limits, &recipe.script_name())?;
                self.report_run_fault(fault);
                return None;
            }
        };
        let playing = &mut self.playing;
        let steps_to = |time| effect.steps_in(time).saturating_sub(effect.steps());
        let is_stopped = effect.fault().is_some();
        playing.seek.take_if(|seek| is_stopped || steps_to(seek.to) == 0);

        let (mut task, mut wait) = (Task::default(), None);
        let last_due = playing.last_due.take();
        if is_stopped || self.loading.holds_the_clock() {
            playing.single_steps = 0;
        } else if let Some(seek) = playing.seek {
            (task.steps, task.is_seek) = (steps_to(seek.to), true);
        } else if playing.single_steps > 0 {
            (task.steps, playing.single_steps) = (1, playing.single_steps - 1);
        } else if !self.status.paused {
            let left = playing.range.map_or(u64::MAX, |range| steps_to(range.to));
            playing.last_due = last_due;
            match (playing.due(effect), playing.range) {
                (Err(until_due), _) => wait = Some(until_due),
                (Ok(_), Some(range)) if left == 0 && !self.loading.is_busy() => {
                    // Someone who tunes a loop wants each lap to have the latest values throughout.
                    let mut recipe = effect.recipe.clone();
                    self.tuned.values().for_each(|setting| recipe.present.set(setting.clone()));
                    recipe.backdate(|_| true);
                    self.begin(Job::Seek(range.from), recipe, None);
                    return None;
                }
                (Ok(_), None) if !self.loading.is_busy() && playing.has_rested(effect) => {
                    self.restart();
                    return None;
                }
                (Ok(_), _) if !self.observer.is_keeping_up(effect) => {}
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
            if let EffectState::Idle(effect) =
                std::mem::replace(&mut self.effect, EffectState::Stepping { ticket, recipe, monitor })
            {
                self.stepper.send(ticket, effect, task);
            }
        }
        wait
    }

    pub fn stepped(&mut self, ticket: u64, result: Result<Outcome>) {
        if !matches!(self.effect, EffectState::Stepping { ticket: lent, .. } if lent == ticket) {
            return;
        }
        let Outcome { effect, steps, stepping_time, nan, pause } = match result {
            Ok(outcome) => outcome,
            Err(fault) => {
                self.effect = EffectState::Absent(Box::new(self.effect.recipe().clone()));
                return self.report_run_fault(fault);
            }
        };
        if steps > 0 {
            self.playing.note_progress(&effect, self.playing.seek.is_some());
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
        self.effect = EffectState::Idle(effect);
    }
}
