//! What a snapshot is copied from.

use std::sync::Arc;

use crate::effect::{EmitterSpec, Needs};
use crate::particles::{Column, Pool};
use crate::sim::clock::Now;

/// It must not change while the snapshot may need it.
pub(crate) struct Original<'a> {
    pub spec: &'a Arc<EmitterSpec>,
    pub needs: &'a Needs,
    /// Each kind's pool, and how many of its rows count.
    pub pools: Vec<(&'a Pool, usize)>,
    pub last_id: u64,
    pub now: Now,
}

/// All that a script could read.
pub(super) fn readable_columns(spec: &EmitterSpec) -> impl Iterator<Item = Column> {
    (0..Column::REST.0)
        .map(Column)
        .chain(spec.schema.visible().flat_map(|attribute| attribute.slot.lasting()))
}
