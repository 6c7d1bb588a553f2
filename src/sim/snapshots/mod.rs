//! What queries see of particles: copies, so that a hook cannot disturb the pass that runs it.
//!
//! - A `snapshot` is an emitter at one moment, copied from its `original`. Part of it may be `on_device`.
//! - `current` has those of one world, and makes any that is missing.
//! - `readings` are a particle's fields by name.

pub(super) mod current;
mod on_device;
pub(super) mod original;
pub(crate) mod readings;
pub(super) mod snapshot;
