//! Takes a pool through a list of stages, in as few passes over memory as it can.
//!
//! 1. `plan` lists a kind's stages, and `sequence` goes through them, with a `context` and the state of each `entry`.
//! 2. `bind` finds a pass's inputs and its `key`. In a crowd, `owners` has those that differ.
//! 3. `link` fuses the stages' programs, and `linked` keeps the result.
//! 4. `executor` runs it, or `on_device` does if the emitter's `affinity` says so. `profile` shares out the time.
//! 5. It reports the particles that are `due`, and counts the births that `children` or `children_on_device` queues.
//!
//! `nan` and `loss` find the hook that lost a position.

pub(super) mod affinity;
mod bind;
mod children;
mod children_on_device;
pub(super) mod context;
pub(super) mod due;
pub(super) mod entry;
pub(super) mod executor;
pub(super) mod key;
mod link;
mod linked;
pub(super) mod loss;
mod nan;
mod on_device;
pub(super) mod owners;
pub(super) mod plan;
mod profile;
pub(super) mod sequence;
