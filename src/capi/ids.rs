//! The ids by which the host knows things.

pub type ennead_stage = u64;
pub type ennead_effect = u64;
pub type ennead_instance = u64;
