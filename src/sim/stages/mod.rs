//! The programs of the built-in stages, in the order of a particle's life.
//!
//! 1. `newborns` gives it its starting state, and `choice` its kind.
//! 2. `motion` moves it, tweens it and tests for its end. Between those come `flow`, `spawn` and `jumps`.
//! 3. `restart` begins its next leg.
//!
//! Now and then, `subnormals` sets what has decayed to zero.

pub(super) mod choice;
pub(super) mod flow;
pub(crate) mod jumps;
pub(super) mod motion;
pub(super) mod newborns;
pub(super) mod restart;
pub(super) mod spawn;
pub(super) mod subnormals;
