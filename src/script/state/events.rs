//! A script's timelines and handlers.

use std::collections::BTreeMap;

use mlua::{Function, Thread};
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::effect::Place;

pub struct Timeline {
    pub thread: Thread,
    /// Its function, until it has started.
    pub body: Option<Function>,
    /// When it wakes, as a sum that keeps its rounding error apart, so that waits add up exactly.
    pub wake: (f64, f64),
    pub random: Xoshiro256PlusPlus,
    /// Where it was started, for a fault that comes while none of the script's own code runs.
    pub place: Place,
}

#[derive(Clone)]
pub struct Handler {
    pub function: Function,
    pub random: Xoshiro256PlusPlus,
    pub place: Place,
}

#[derive(Default)]
pub struct Events {
    /// By when they wake, then by when they were started.
    pub sleeping: BTreeMap<(u64, u64), Timeline>,
    /// Those that wake at the start of the next step.
    pub yielded: Vec<(u64, Timeline)>,
    pub started: u64,
    pub handler_count: usize,
    /// The timeline that is running, and the wait that it has asked for.
    pub current: Option<(Thread, f64)>,
    pub handlers: FxHashMap<String, Vec<Handler>>,
}

impl Events {
    /// Whether the script could still do anything of its own accord.
    pub fn is_idle(&self) -> bool {
        self.sleeping.is_empty() && self.yielded.is_empty() && self.handlers.is_empty()
    }

    pub fn next_wake(&self) -> f64 {
        self.sleeping.first_key_value().map_or(f64::INFINITY, |(&(wake, _), _)| f64::from_bits(wake))
    }

    /// Has the timelines that wait for the next step wake at `start`.
    pub fn wake_yielded(&mut self, start: f64) {
        for (order, timeline) in std::mem::take(&mut self.yielded) {
            self.sleep(order, Timeline { wake: (start, 0.0), ..timeline });
        }
    }

    pub fn sleep(&mut self, order: u64, timeline: Timeline) {
        // Times are not negative, so their bits sort as they do.
        self.sleeping.insert(((timeline.wake.0 + timeline.wake.1).max(0.0).to_bits(), order), timeline);
    }
}
