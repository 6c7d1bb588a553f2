//! An effect that runs in real time beside its user, and follows their saves.
//!
//! No Lua runs on the caller's thread, nor on the conductor's, which keeps the pace and decides what
//! happens next. Steps run on a stepper thread and each load on a thread of its own, so either can
//! be cancelled, or left behind if it cannot be interrupted.

mod conductor;
mod loading;
mod playing;
#[cfg(test)]
mod saving_tests;
#[cfg(test)]
mod tests;
mod workers;

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use crate::effect::{ReloadMode, Value};
use crate::error::{Fault, Result};
use crate::live::{Effect, Recipe};
use crate::lock::lock;
use crate::runtime::{Input, NanReport};
use conductor::{Conductor, Event};

/// Hears from a session, on the session's threads.
pub(crate) trait Observer: Send + Sync {
    /// The effect has started, or taken a step in real time. Returning false pauses it.
    fn stepped(&self, _effect: &Effect) -> bool {
        true
    }
    /// Answers [`Command::Show`], once there is something new to show.
    fn show(&self, _effect: &mut Effect) {}
    fn reloaded(&self) {}
    fn failed(&self, _fault: &Fault) {}
}

pub(crate) enum Command {
    Input(Input),
    Set(String, Value),
    Play(bool),
    TogglePause,
    /// Pauses, and takes one step.
    Step,
    Restart,
    Seek(f64),
    CancelSeek,
    /// Clears the error of a refused parameter value, seek or restart. That of a save stays.
    ForgetRefusal,
    Speed(f64),
    Loop(Option<(f64, f64)>),
    Mode(Option<ReloadMode>),
    PauseOnNan(bool),
    PlayAgainWhenEnded,
    /// Asks for one call of [`Observer::show`], at once if `even_if_unchanged`.
    Show {
        even_if_unchanged: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub time: f64,
    /// The furthest time that this run has reached.
    pub furthest: f64,
    pub paused: bool,
    pub speed: f64,
    /// Why the last load was turned down.
    pub load_fault: Option<Fault>,
    /// That fault is not of a save, but of a value, a seek or a restart.
    pub is_refusal: bool,
    /// Why the effect has stopped.
    pub run_fault: Option<Fault>,
    pub is_loading: bool,
    /// The time that a seek or replay is making for, and how far it has got, from 0 to 1.
    pub seeking: Option<(f64, f32)>,
    /// Recorded input is being played back.
    pub is_replaying: bool,
    /// The record of input filled up at this time.
    pub inexact_after: Option<f64>,
    /// Smoothed over recent steps.
    pub step_seconds: f64,
    pub nan: Option<NanReport>,
}

/// Dropping it stops the effect.
pub(crate) struct Session {
    events: Sender<Event>,
    status: Arc<Mutex<Status>>,
}

impl Session {
    /// Returns at once. A script that does not load is reported, and tried again when saved.
    pub fn start(recipe: Recipe, observer: Arc<dyn Observer>) -> Result<Self> {
        let ((events, inbox), status) = (channel(), Arc::<Mutex<Status>>::default());
        let conductor = Conductor::new(recipe, observer, events.clone(), status.clone())?;
        workers::spawn("conductor", move || conductor.run(&inbox))?;
        Ok(Self { events, status })
    }

    pub fn send(&self, command: Command) {
        let _ = self.events.send(Event::Command(command));
    }

    pub fn status(&self) -> Status {
        lock(&self.status).clone()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.events.send(Event::Stop);
    }
}
