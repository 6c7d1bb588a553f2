//! One emitter: its `state`, and its part in a `step`, in which it can see the `others`.
//!
//! 1. `advance` takes its live particles through the step, in `lockstep` if they may look at each other.
//! 2. `legs` ends and restarts those that are due, with a `nan_report` for one that is lost.
//! 3. `merge` puts its births in order, and `births` makes them.
//!
//! `trail`, `draining` and `earlier` keep the past that only drawing reads. `lookahead` prefetches the next emitters.

mod advance;
mod births;
mod draining;
pub(super) mod earlier;
mod legs;
mod lockstep;
pub(super) mod lookahead;
mod merge;
pub(super) mod nan_report;
pub(super) mod others;
pub(super) mod state;
pub(super) mod step;
pub(super) mod trail;
