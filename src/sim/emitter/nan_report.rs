//! A copy of a particle that has a NaN, for showing it.

use crate::effect::EmitterSpec;
use crate::particles::{Column, Pool};
use crate::sim::clock::Now;

/// A particle with a NaN attribute, as it was when found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NanReport {
    pub emitter: String,
    pub kind: String,
    pub id: u64,
    pub age: f32,
    pub leg: u32,
    pub attributes: Vec<(String, Vec<f32>)>,
}

impl NanReport {
    pub fn new(spec: &EmitterSpec, kind: usize, pool: &Pool, row: usize, now: Now) -> NanReport {
        let attributes = spec.schema.visible().map(|attribute| {
            (attribute.name.clone(), attribute.slot.value().map(|column| pool.number(column, row)).collect())
        });
        NanReport {
            emitter: spec.name.clone(),
            kind: spec.kinds[kind].name.clone(),
            id: pool.id(row),
            age: now.age(pool, row),
            leg: pool.number(Column::LEG, row) as u32,
            attributes: attributes.collect(),
        }
    }
}
