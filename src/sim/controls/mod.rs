//! What a script may change at any time, hooks included. The pools are not here, so a hook can never disturb a pass.
//!
//! - `state` has emitters' poses and rates, and `travel` the velocity that follows from those.
//! - `queue` holds the births that have been asked for, and `initial` those of the top level.

pub(super) mod initial;
pub(super) mod queue;
pub(super) mod state;
pub(super) mod travel;
