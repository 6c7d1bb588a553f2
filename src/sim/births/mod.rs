//! From a moment to a row: `schedule` says when an emitter's own births fall, and `staging` lays births out as a pool.
//! Those that were asked for on a device stay there as a `batch`.

pub(super) mod batch;
pub(super) mod schedule;
pub(super) mod staging;
