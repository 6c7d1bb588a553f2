//! Small emitters with the same programs share their pools, as a *crowd*, so that one pass runs them all. A column
//! says whose each particle is, and what differs among them is fetched by that. A member keeps its own clock,
//! schedule, ids and totals, and has the same particles in the same order as it would alone.
//!
//! A crowd only does what needs no Lua. For anything else, such as an `emit`, an `each` or a reload, the emitter
//! takes its particles back, and joins again later.
//!
//! - `likeness` says who may share, and `list` finds each its `crowd`. `memberships` has a world's places in them.
//! - `extents` keeps each member's rows together, and `step` takes a crowd through a step.

mod crowd;
mod extents;
mod likeness;
mod list;
pub(super) mod memberships;
mod step;

pub(super) use crowd::{Leftover, Member};
pub(crate) use list::{Crowds, LentMembers};
