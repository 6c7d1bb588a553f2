//! The time that a script's code takes outside its hooks.

use std::ops::{Add, Sub};
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScriptCosts {
    /// These two leave out the calls of `each` that they make.
    pub handlers: Duration,
    pub timelines: Duration,
    pub each: Duration,
}

impl Add for ScriptCosts {
    type Output = ScriptCosts;

    fn add(self, other: ScriptCosts) -> ScriptCosts {
        ScriptCosts {
            handlers: self.handlers + other.handlers,
            timelines: self.timelines + other.timelines,
            each: self.each + other.each,
        }
    }
}

impl Sub for ScriptCosts {
    type Output = ScriptCosts;

    fn sub(self, earlier: ScriptCosts) -> ScriptCosts {
        ScriptCosts {
            handlers: self.handlers - earlier.handlers,
            timelines: self.timelines - earlier.timelines,
            each: self.each - earlier.each,
        }
    }
}
