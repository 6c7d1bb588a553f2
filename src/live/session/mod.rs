//! An effect that runs in real time beside its user, and follows their saves.
//!
//! No Lua runs on the caller's thread, nor on the supervisor's, which keeps the pace and decides what
//! happens next. Steps run on a stepper thread and each load on a thread of its own, so either can
//! be cancelled, or left behind if it cannot be interrupted.
//!
//! `event_loop` gives each of the supervisor's duties a turn, and then waits for an event. A duty may use all of
//! the state in `supervisor`. What it alone has to remember is a type of its own, which knows nothing of the rest.
//!
//! | Duty | Its methods | Its state |
//! |---|---|---|
//! | saves, seeks and parameters | `loading` | `load` |
//! | stepping in real time | `playing` | `pacing` |
//! | starting again after an error | `recovering` | `recovery` |
//! | OSC | `remote_control` | `remote` |

mod event_loop;
mod load;
mod loading;
mod messages;
mod pacing;
mod playing;
mod recovering;
mod recovery;
mod remote;
mod remote_control;
#[cfg(test)]
mod saving_tests;
mod supervisor;
#[cfg(test)]
mod tests;
mod workers;

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::live::Recipe;
use crate::lock::lock;
use messages::Event;
pub(crate) use messages::{Command, Observer, Status};
use supervisor::Supervisor;

/// Dropping it stops the effect.
pub(crate) struct Session {
    events: Sender<Event>,
    status: Arc<Mutex<Status>>,
}

impl Session {
    /// Returns at once. A script that does not load is reported, and tried again when saved.
    pub fn start(recipe: Recipe, observer: Arc<dyn Observer>) -> Result<Self> {
        let ((events, inbox), status) = (channel(), Arc::<Mutex<Status>>::default());
        let supervisor = Supervisor::new(recipe, observer, events.clone(), status.clone())?;
        workers::spawn("supervisor", move || supervisor.run(&inbox))?;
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
