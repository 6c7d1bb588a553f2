//! Prints and warnings, kept until the host polls them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::lock::lock;
use crate::options::Message;

/// A host that never polls must not run out of memory.
pub(super) const MOST_WAITING: usize = 1000;

/// Clones share one queue.
#[derive(Clone, Default)]
pub struct Messages(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Message>,
    dropped: u64,
}

impl Messages {
    pub fn push(&self, message: Message) {
        let mut queue = lock(&self.0);
        if queue.waiting.len() < MOST_WAITING {
            queue.waiting.push_back(message);
        } else {
            queue.dropped += 1;
        }
    }

    pub fn pop(&self) -> Option<Message> {
        let mut queue = lock(&self.0);
        queue.waiting.pop_front().or_else(|| match std::mem::take(&mut queue.dropped) {
            0 => None,
            dropped => Some(Message::Warning(format!(
                "{dropped} messages were dropped, since {MOST_WAITING} were waiting to be polled"
            ))),
        })
    }
}
