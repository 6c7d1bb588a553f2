//! What loading a script gives.

use std::sync::Arc;

use super::{EmitterSpec, Scene};

/// An effect as its script's top level left it. It never changes, so any thread may share it.
pub(crate) struct Description {
    /// With `Options::hz` applied.
    pub scene: Scene,
    pub emitters: Vec<Arc<EmitterSpec>>,
}
