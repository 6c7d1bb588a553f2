//! What effects tell their host.

use std::collections::VecDeque;

use crate::effect::{Pose, Value, bytes_of_values};
use crate::error::Fault;
use crate::limits::MIB;

/// A host that never asks for events loses the oldest past this.
const MOST_BYTES: usize = 16 * MIB;

/// One playing of an effect. No id is ever used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub(crate) u64);

impl InstanceId {
    /// The id as a number, which is never 0. Those of an [`Effect`](crate::Effect) count from 1.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Something that has happened in a step. On a [`Stage`](crate::Stage), what an instance has played counts as
/// part of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A script called `fx.send`.
    Sent {
        /// `None` for the main script of an [`Effect`](crate::Effect).
        instance: Option<InstanceId>,
        /// The event's name.
        name: String,
        /// Its values, in order of name.
        values: Vec<(String, Value)>,
        /// Takes a position of the sender's, such as a particle's, to the world.
        space: Pose,
    },
    /// An instance that the host played has ended, or was killed.
    Finished {
        /// Its id, which is stale from now on.
        instance: InstanceId,
    },
    /// An instance has failed. The others go on.
    Failed {
        /// It keeps its particles, and waits for a reload.
        instance: InstanceId,
        /// The cause, with the script and the line.
        fault: Fault,
    },
}

impl Event {
    fn bytes(&self) -> usize {
        size_of::<Event>()
            + match self {
                Event::Sent { name, values, .. } => name.len() + bytes_of_values(values),
                Event::Finished { .. } => 0,
                Event::Failed { fault, .. } => fault.message().len(),
            }
    }
}

#[derive(Default)]
pub(super) struct Events {
    queue: VecDeque<Event>,
    bytes: usize,
}

impl Events {
    pub fn push(&mut self, event: Event) {
        self.bytes += event.bytes();
        self.queue.push_back(event);
        while self.bytes > MOST_BYTES {
            self.pop();
        }
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.queue.pop_front().inspect(|event| self.bytes -= event.bytes())
    }
}
