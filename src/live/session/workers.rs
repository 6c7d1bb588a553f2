//! The threads on which Lua runs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use crate::error::{Fault, FaultKind, Result};
use crate::live::Effect;
use crate::live::session::Observer;
use crate::live::session::messages::{Event, Outcome};

/// Twice what a main thread usually has, so that a script which `sim` runs also runs here.
const STACK_BYTES: usize = 16 << 20;
/// A batch of steps ends after this long, so that input and frames keep flowing.
const SLICE: Duration = Duration::from_millis(12);

pub(super) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work);
    spawned.map(drop).map_err(|error| Fault::new(FaultKind::Limit, format!("cannot start a thread: {error}")))
}

/// Turns a bug of ours into a fault, so that the session outlives it.
pub(super) fn surviving_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let bug = |_| {
        Err(Fault::script(
            "Ennead itself failed while running this script; the details are on standard error",
        ))
    };
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Task {
    /// The most steps to take.
    pub steps: u64,
    pub is_seek: bool,
    pub stop_at_nan: bool,
    /// Tell the observer of the state before any step.
    pub announce: bool,
    pub show: bool,
}

/// Borrows the effect for one task at a time. Dropping it leaves its thread to end when it can.
pub(super) struct Stepper(Sender<(u64, Box<Effect>, Task)>);

impl Stepper {
    pub fn new(observer: Arc<dyn Observer>, events: Sender<Event>) -> Result<Self> {
        let (tasks, inbox) = channel();
        spawn("stepper", move || {
            for (ticket, effect, task) in inbox {
                let outcome = surviving_panics(|| Ok(perform(effect, task, &*observer)));
                let _ = events.send(Event::Stepped(ticket, outcome));
            }
        })?;
        Ok(Self(tasks))
    }

    pub fn send(&self, ticket: u64, effect: Box<Effect>, task: Task) {
        let _ = self.0.send((ticket, effect, task));
    }
}

fn perform(effect: Box<Effect>, task: Task, observer: &dyn Observer) -> Outcome {
    let pause = task.announce && !observer.stepped(&effect);
    let mut outcome = Outcome { effect, steps: 0, stepping_time: Duration::ZERO, nan: None, pause };
    while outcome.steps < task.steps && outcome.stepping_time < SLICE && !outcome.pause {
        let began = Instant::now();
        if outcome.effect.step().is_err() {
            break;
        }
        outcome.stepping_time += began.elapsed();
        outcome.steps += 1;
        outcome.nan = task.stop_at_nan.then(|| outcome.effect.runtime.find_nan()).flatten();
        outcome.pause = outcome.nan.is_some() || !(task.is_seek || observer.stepped(&outcome.effect));
        if !(task.is_seek || observer.is_keeping_up(&outcome.effect)) {
            break;
        }
    }
    if task.show {
        observer.show(&mut outcome.effect);
    }
    outcome
}
