//! A view, from other threads, of the thread that runs a script.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Cancel, Limits};
use crate::lock::lock;

/// How long past the time limit Lua is given to stop by itself, with an error that names its line.
const GRACE_SECONDS: f64 = 1.0;

#[derive(Clone, Default)]
pub(crate) struct Monitor {
    pub cancel: Cancel,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    busy_since: Option<Duration>,
    progress: Option<f32>,
}

impl Monitor {
    /// Runs one load or one step, unless cancelled already.
    pub fn timed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.cancel.is_set() {
            return Err(Fault::new(FaultKind::Cancelled, "cancelled"));
        }
        self.state().busy_since = Some(self.cancel.time());
        let result = work();
        self.state().busy_since = None;
        result
    }

    /// How long the present load or step has taken so far.
    pub fn busy_for(&self) -> Duration {
        self.state().busy_since.map_or(Duration::ZERO, |since| self.cancel.time().saturating_sub(since))
    }

    /// The fault to report if the script is past its time limit and has not noticed.
    pub fn overrun(&self, limits: &Limits, script: &str) -> Option<Fault> {
        let seconds = limits.seconds;
        (self.busy_for().as_secs_f64() > seconds + GRACE_SECONDS).then(|| {
            let message = format!(
                "the script ran past the time limit of {seconds} s (--max-seconds), where Lua cannot be interrupted"
            );
            Fault::new(FaultKind::Limit, message).at(script, None)
        })
    }

    /// From 0 to 1, once a replay has begun.
    pub fn progress(&self) -> Option<f32> {
        self.state().progress
    }

    pub fn set_progress(&self, progress: f32) {
        self.state().progress = Some(progress);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}
