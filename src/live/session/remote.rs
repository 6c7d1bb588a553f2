//! What a session remembers of OSC.

use std::collections::{HashMap, HashSet};

use crate::live::Osc;

pub(super) struct Remote {
    pub osc: Osc,
    /// How many events of each name the step after `step` has been given.
    pub step: u64,
    pub events: HashMap<String, usize>,
    /// The parameters that have been sent a value which does not fit.
    pub warned: HashSet<String>,
}

impl Remote {
    pub fn new(osc: Osc) -> Self {
        Self { osc, step: 0, events: HashMap::new(), warned: HashSet::new() }
    }
}
