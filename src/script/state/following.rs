//! The colliders that may move.

use std::collections::BTreeMap;

use mlua::{Table, Vector};

/// By each collider's number. Only `follow.lua` knows what the vectors mean.
pub type ExportedPoses = BTreeMap<u64, Vec<Vector>>;

#[derive(Default)]
pub struct Following {
    /// Its own follower from `follow.lua`, once there is a collider to follow.
    pub follower: Option<Table>,
    /// One has been made since the last step.
    pub has_new: bool,
    /// What the last load left, until a step takes it.
    pub inherited: Option<ExportedPoses>,
}
