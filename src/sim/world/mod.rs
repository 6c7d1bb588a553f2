//! All the emitters of one script, and their clock: the `state` that `order` takes through a step.
//!
//! `rollback` takes back the births of a step that fails, and `carry` moves particles over a reload. The worlds of an effect
//! and its instances share a `simulator`, which has the means of running passes.

mod carry;
mod order;
mod rollback;
pub(super) mod simulator;
pub(super) mod state;
