//! The supervisor's handling of saves, seeks and parameter changes: one job at a time.

use std::time::{Duration, Instant};

use crate::assets::Files;
use crate::effect::ReloadMode;
use crate::error::{Fault, FaultKind, Result};
use crate::live::job::Loaded;
use crate::live::recipe::applicable;
use crate::live::session::load::{Load, LoadState};
use crate::live::session::messages::Event;
use crate::live::session::pacing::Span;
use crate::live::session::supervisor::{EffectState, Supervisor};
use crate::live::session::workers::{self, Stepper, surviving_panics};
use crate::live::{Effect, Job, Monitor, Recipe};

/// A step that has taken this long, and this many times the usual, is cancelled when a good load is waiting.
const STUCK_AFTER: Duration = Duration::from_millis(500);
const STUCK_RATIO: f64 = 3.0;
/// One that then does not stop within this long is left behind, and its particles with it.
const ABANDON_AFTER: Duration = Duration::from_secs(2);
/// While the time bar is dragged, a seek may finish if it is this quick, so that the picture follows.
const QUICK_SEEK: Duration = Duration::from_millis(250);
/// A running script can `require` more files.
const WATCH_REFRESH: Duration = Duration::from_millis(500);

impl Supervisor {
    pub fn begin(&mut self, job: Job, mut recipe: Recipe, fresh: Option<Files>) {
        match self.loading.cancel() {
            Some(Job::Set(setting)) => self.waiting_settings.0.push_front((setting.name, setting.value)),
            Some(Job::Seek(time)) if fresh.is_some() => drop(self.loading.wanted_seek.get_or_insert(time)),
            _ => {}
        }
        recipe.chosen_mode = self.chosen_mode;
        let (ticket, monitor, events) = (self.next_ticket(), Monitor::default(), self.events.clone());
        self.loading.current = Some(Load {
            ticket,
            job: job.clone(),
            fresh,
            goal: if let Job::Seek(time) = job { time } else { recipe.time },
            monitor: monitor.clone(),
            began: Instant::now(),
            state: LoadState::Running,
        });
        let kept = if let EffectState::Idle(effect) = &self.effect {
            job.kept_from(effect, self.chosen_mode)
        } else {
            Default::default()
        };
        let load = move || {
            drop(events.send(Event::Loaded(ticket, surviving_panics(|| job.run(recipe, kept, &monitor)))))
        };
        if let Err(fault) = workers::spawn("loader", load) {
            self.loaded(ticket, Err(fault));
        }
    }

    pub fn saved(&mut self) {
        self.loading.is_save_waiting = self.loading.keeps_anything
            && matches!(&self.effect, EffectState::Stepping { monitor, .. } if !self.is_stuck(monitor));
        if self.loading.is_save_waiting {
            return;
        }
        if self.loading.must_finish() {
            return self.watcher.report_again();
        }
        self.watch_files();
        let (recipe, underway) = (self.effect.recipe().clone(), self.loading.fresh_files());
        let files = recipe.files.read_ahead(underway.into_iter().chain(&self.loading.rejected));
        if !self.watcher.is_settled() {
            return;
        }
        if underway.or(self.loading.rejected.as_ref()).is_some_and(|tried| !tried.is_outdated_by(&files)) {
            return self.confirm();
        }
        if underway.is_some() {
            self.loading.cancel();
            self.loading.overtaken = self.loading.overtaken.saturating_add(1);
        } else {
            self.loading.overtaken = 0;
        }
        if matches!(self.effect, EffectState::Absent(_)) {
            self.begin(Job::Start, Recipe { files: files.clone(), ..recipe }, Some(files));
        } else if recipe.files.is_outdated_by(&files) {
            self.begin(Job::Edit(files.clone()), recipe, Some(files));
        } else if self.loading.rejected.take().is_some() {
            // The broken edit was undone, and what runs is what is on disk.
            self.status.load_fault = None;
            self.observer.reloaded();
        }
    }

    pub fn restart(&mut self) {
        (self.loading.wanted_seek, self.playing.seek) = (None, None);
        let mut recipe = self.effect.recipe().clone();
        self.tuned.values().for_each(|setting| recipe.present.set(setting.clone()));
        self.start_again(recipe);
    }

    pub fn start_again(&mut self, mut recipe: Recipe) {
        // A save that is still loading is not forgotten: the restart takes it in.
        let has_save = self.loading.fresh_files().is_some();
        let fresh =
            (has_save || matches!(self.effect, EffectState::Absent(_))).then(|| recipe.files.afresh());
        recipe.files = fresh.clone().unwrap_or(recipe.files);
        self.begin(Job::Start, recipe, fresh);
    }

    pub fn cancel_seek(&mut self) {
        (self.loading.wanted_seek, self.playing.seek) = (None, None);
        if let Some(load) = self.loading.current.take_if(|load| load.monitor.progress().is_some()) {
            load.monitor.cancel.set(true);
            if load.fresh.is_some() {
                let message = "the replay was cancelled, so this save is not running";
                self.reject(load.fresh, Fault::new(FaultKind::Cancelled, message));
            }
        }
    }

    pub fn loaded(&mut self, ticket: u64, result: Result<Loaded>) {
        if let Some(load) = self.loading.current.as_mut().filter(|load| load.ticket == ticket) {
            // A load that overran has its fault already.
            if let LoadState::Running = load.state {
                load.state = LoadState::Unconfirmed(result);
            }
            self.confirm();
        }
    }

    /// Takes what came of a job, unless it may have read a file in the middle of a save. It then
    /// waits for the end of that save, which may leave the files as they were.
    fn confirm(&mut self) {
        let Some(load) = self.loading.current.take_if(|load| load.is_unconfirmed()) else { return };
        let is_whole = load.fresh.as_ref().is_none_or(|files| {
            let is_whole = files.was_read_ahead()
                || (!files.is_outdated_by(&files.read_ahead([])) && self.watcher.is_settled());
            // What was read ahead may have been saved again before the job came to ask for it.
            self.watcher.report_again();
            is_whole
        });
        match load.state {
            LoadState::Unconfirmed(Ok(loaded)) if is_whole => {
                self.loading.current =
                    Some(Load { state: LoadState::Ready { loaded, step_cancelled_at: None }, ..load });
            }
            LoadState::Unconfirmed(Err(fault)) if is_whole => {
                // A loop that cannot get back to its start would otherwise try for ever.
                self.status.paused |= matches!(load.job, Job::Seek(_));
                self.playing.again_when_ended &= load.fresh.is_some() || !matches!(load.job, Job::Start);
                let fault = match &load.job {
                    Job::Set(setting) => fault.noting(format!("with {} = {}", setting.name, setting.value)),
                    _ => fault,
                };
                self.reject(load.fresh, fault);
            }
            _ => {
                self.loading.current = Some(load);
                self.watch_files();
            }
        }
    }

    fn reject(&mut self, files: Option<Files>, fault: Fault) {
        self.loading.rejected = files.or(self.loading.rejected.take());
        self.watch_files();
        self.observer.failed(&fault);
        (self.status.load_fault, self.status.is_command_fault) =
            (Some(fault), self.loading.rejected.is_none());
    }

    pub fn dismiss_command_fault(&mut self) {
        self.status.load_fault.take_if(|_| self.loading.rejected.is_none());
    }

    pub fn watch_files(&mut self) {
        let all =
            [Some(&self.effect.recipe().files), self.loading.rejected.as_ref(), self.loading.fresh_files()];
        self.watcher.watch(all.into_iter().flatten().flat_map(Files::paths).collect());
        self.loading.watched_at = Some(Instant::now());
    }

    pub fn update_loading(&mut self) {
        if self.loading.is_save_waiting {
            self.saved();
        }
        if let Some(load) = &self.loading.current {
            let recipe = self.effect.recipe();
            if let Some(fault) = load.monitor.overrun(&recipe.options.limits, &recipe.script_name()) {
                load.monitor.cancel.set(true);
                self.loaded(load.ticket, Err(fault));
            } else if load.is_ready() {
                self.cancel_stuck_step();
                self.adopt();
            }
        }
        self.resume_after_needless_cancel();
        self.begin_wanted_seek();
        self.apply_settings();
        if self.loading.watched_at.is_none_or(|at| at.elapsed() > WATCH_REFRESH) {
            self.watch_files();
        }
    }

    fn is_stuck(&self, step: &Monitor) -> bool {
        step.busy_for() >= STUCK_AFTER.max(Duration::from_secs_f64(STUCK_RATIO * self.status.step_seconds))
    }

    fn cancel_stuck_step(&mut self) {
        if !matches!(&self.effect, EffectState::Stepping { monitor, .. } if self.is_stuck(monitor)) {
            return;
        }
        let (
            EffectState::Stepping { monitor, recipe, .. },
            Some(Load { state: LoadState::Ready { step_cancelled_at, .. }, .. }),
        ) = (&self.effect, &mut self.loading.current)
        else {
            return;
        };
        monitor.cancel.set(true);
        if step_cancelled_at.get_or_insert_with(Instant::now).elapsed() > ABANDON_AFTER
            && let Ok(stepper) = Stepper::new(self.observer.clone(), self.events.clone())
        {
            (self.effect, self.stepper) = (EffectState::Absent(recipe.clone()), stepper);
        }
    }

    /// The save for which a step was cancelled may have been undone, or broken, in the meantime.
    fn resume_after_needless_cancel(&mut self) {
        let EffectState::Idle(effect) = &self.effect else { return };
        if effect.monitor.cancel.is_set() && !self.loading.is_busy() {
            effect.monitor.cancel.set(false);
            // Its timelines may have been stopped half way, so the script is loaded again.
            if effect.fault().is_some_and(|fault| fault.kind() == FaultKind::Cancelled) {
                self.begin(Job::Edit(effect.recipe.files.clone()), effect.recipe.clone(), None);
            }
        }
    }

    fn adopt(&mut self) {
        if matches!(self.effect, EffectState::Stepping { .. }) {
            return;
        }
        let Some(Load { job, fresh, state: LoadState::Ready { loaded, .. }, .. }) =
            self.loading.current.take()
        else {
            return;
        };
        let (time, is_replay) = (self.effect.recipe().time, matches!(loaded, Loaded::Replay(..)));
        let is_new_run = matches!(loaded, Loaded::Run(_)) && !matches!(job, Job::Seek(_));
        let keeps_particles = matches!(loaded, Loaded::Script(_));
        let is_save = fresh.is_some() && (matches!(job, Job::Edit(_)) || self.status.load_fault.is_some());
        if let EffectState::Idle(effect) = &mut self.effect {
            if let Err(fault) = effect.adopt(loaded) {
                return self.reject(fresh, fault);
            }
        } else {
            self.effect = EffectState::Idle(Box::new(Effect::revive(loaded, self.effect.recipe().clone())));
        }

        let ahead = self.effect.recipe().history.future_settings();
        self.tuned.extend(ahead.map(|setting| (setting.name.clone(), setting.clone())));
        if fresh.is_some() {
            self.loading.rejected = None;
        }
        if self.loading.rejected.is_none() {
            self.status.load_fault = None;
        }
        (self.status.run_fault, self.status.nan) = (None, None);
        if is_new_run {
            (self.status.furthest, self.playing.seek) = (0.0, None);
        } else if is_replay && self.playing.seek.is_none() {
            // The old script ran on for a moment while the new one loaded.
            self.playing.seek = Some(Span { from: self.effect.recipe().time, to: time });
        }
        self.playing.changed(is_new_run);
        self.watch_files();
        if is_save {
            self.observer.reloaded();
        }
        if let EffectState::Idle(effect) = &self.effect {
            self.loading.keeps_anything = effect.runtime.keeps_anything();
            let settled = keeps_particles.then(|| effect.runtime.settled_emitter()).flatten();
            settled.into_iter().for_each(|emitter| self.observer.left_unchanged(emitter));
        }
    }

    fn begin_wanted_seek(&mut self) {
        let EffectState::Idle(effect) = &self.effect else { return };
        let gives_way = |load: &Load| matches!(load.job, Job::Seek(_)) && load.began.elapsed() > QUICK_SEEK;
        let is_free = self.loading.current.as_ref().is_none_or(gives_way);
        let Some(time) = self.loading.wanted_seek.take_if(|_| is_free) else { return };
        self.loading.cancel();
        self.playing.seek = effect.can_step_to(time).then_some(Span { from: effect.time(), to: time });
        if self.playing.seek.is_none() {
            self.begin(Job::Seek(time), effect.recipe.clone(), None);
        }
    }

    /// Taking over from a recording, or restarting, drops its future but not the values tuned in it.
    pub fn restore_tuning(&mut self) {
        let EffectState::Idle(effect) = &self.effect else { return };
        if !self.tuned.is_empty() && !self.loading.is_busy() && !effect.recipe.history.has_future() {
            let (tuned, parameters) = (std::mem::take(&mut self.tuned), effect.described_parameters());
            let settings = tuned.values().filter_map(|setting| applicable(setting, &parameters));
            self.waiting_settings.0.extend(settings.map(|setting| (setting.name, setting.value)));
            self.apply_settings();
        }
    }

    /// Settings wait for a job to end, since it works from the settings that it began with.
    fn apply_settings(&mut self) {
        while !self.loading.is_busy()
            && let EffectState::Idle(effect) = &mut self.effect
            && let Some((name, value)) = self.waiting_settings.0.pop_front()
        {
            self.playing.has_news = true;
            if self.tuned.remove(&name).is_some() {
                // Even the value that it has now replaces the one that lies ahead.
                effect.recipe.history.forget_future_settings(&name);
            }
            // No step is coming that would show the new value.
            let replays = self.chosen_mode.unwrap_or(effect.recipe.script_mode) == ReloadMode::Replay;
            let change = effect.change_parameter(&name, &value, replays && self.status.paused);
            // A value that was refused is old news once another is tried.
            self.dismiss_command_fault();
            match change {
                Ok(Some(job)) => self.begin(job, self.effect.recipe().clone(), None),
                Ok(None) => {}
                // A save has taken the parameter away since, or changed its type.
                Err(fault) if fault.kind() == FaultKind::Argument => {}
                Err(fault) => self.observer.failed(&fault),
            }
        }
    }
}
