//! What passes between a session's threads, and between a session and its owner.

use std::time::Duration;

use crate::effect::{ReloadMode, Setting, Value};
use crate::error::{Fault, Result};
use crate::live::job::Loaded;
use crate::live::{Effect, Osc};
use crate::runtime::{Input, NanReport};

/// Hears from a session, on the session's threads.
pub(crate) trait Observer: Send + Sync {
    /// The effect has started, or taken a step in real time. Returning false pauses it.
    fn stepped(&self, _effect: &Effect) -> bool {
        true
    }
    /// While this is false, steps in real time wait.
    fn is_keeping_up(&self, _effect: &Effect) -> bool {
        true
    }
    /// Answers [`Command::Show`], once there is something new to show.
    fn show(&self, _effect: &mut Effect) {}
    fn reloaded(&self) {}
    /// A reload has kept the particles of an emitter that makes no more.
    fn left_unchanged(&self, _emitter: &str) {}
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
    DismissCommandFault,
    Speed(f64),
    Loop(Option<(f64, f64)>),
    Mode(Option<ReloadMode>),
    PauseOnNan(bool),
    PlayAgainWhenEnded,
    /// After an error, starts again by itself.
    RunUnattended,
    Listen(Osc),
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
    /// The time at which the effect last ended, unless it has since run past that.
    pub length: Option<f64>,
    /// `fx.time`.
    pub clock: f64,
    pub paused: bool,
    pub speed: f64,
    /// Why the last load was turned down.
    pub load_fault: Option<Fault>,
    /// That fault is not of a save, but of a value, a seek or a restart.
    pub is_command_fault: bool,
    /// Why the effect has stopped.
    pub run_fault: Option<Fault>,
    pub is_loading: bool,
    /// The time that a seek or replay is making for, and how far it has got, from 0 to 1.
    pub seeking: Option<(f64, f32)>,
    /// Recorded input is being played back.
    pub is_replaying: bool,
    /// The latest values that were set, of those that a seek has put in the future.
    pub tuned: Vec<Setting>,
    /// The record of input filled up at this time.
    pub inexact_after: Option<f64>,
    /// Smoothed over recent steps.
    pub step_seconds: f64,
    pub nan: Option<NanReport>,
}

/// What the supervisor hears. A number is the ticket of a load, or of a task for the stepper.
pub(super) enum Event {
    Command(Command),
    Saved,
    Loaded(u64, Result<Loaded>),
    Stepped(u64, Result<Outcome>),
    Stop,
}

pub(super) struct Outcome {
    pub effect: Box<Effect>,
    pub steps: u64,
    pub stepping_time: Duration,
    pub nan: Option<NanReport>,
    pub pause: bool,
}
