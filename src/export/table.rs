//! Particles as rows in order of id, and attributes as flat columns.

use std::collections::HashSet;

use crate::live::Effect;
use crate::particles::AttributeType;
use crate::runtime::{Emitter, Particles, Values};

/// Lends an emitter's pools as an export has them.
pub(super) fn with_pools<R>(emitter: &Emitter, write: impl FnOnce(&[Particles]) -> R) -> R {
    let placed = Vec::from_iter(emitter.pools().map(|pool| pool.placed_columns()));
    write(&Vec::from_iter(emitter.pools().zip(&placed).map(|(pool, columns)| pool.showing(columns))))
}

/// Each particle's pool, and its index there.
pub(super) fn rows_by_id(pools: &[Particles]) -> impl Iterator<Item = (usize, usize)> + use<> {
    let mut rows = Vec::with_capacity(pools.iter().map(Particles::len).sum());
    for (number, pool) in pools.iter().enumerate() {
        rows.extend((0..pool.len()).map(|index| (pool.id(index), number as u32, index as u32)));
    }
    rows.sort_unstable_by_key(|row| row.0);
    rows.into_iter().map(|(_, pool, index)| (pool as usize, index as usize))
}

/// One component of one attribute.
pub(super) struct Column<'a> {
    /// Unique in its table.
    pub heading: String,
    pub attribute: &'a str,
    pub of_type: AttributeType,
    component: usize,
}

impl Column<'_> {
    /// `None` where the emitter has no such attribute.
    pub fn values<'p>(&self, emitter: &Emitter, pool: &Particles<'p>) -> Option<Values<'p>> {
        emitter.attributes().find(|&attribute| attribute == (self.attribute, self.of_type))?;
        pool.attribute(self.attribute)?.get(self.component).copied()
    }
}

/// The columns of all emitters together. `spell` makes a name fit for the format, and no heading
/// repeats another or one of `reserved`.
pub(super) fn columns<'a>(
    effect: &'a Effect,
    reserved: &[&str],
    spell: fn(&str) -> String,
) -> Vec<Column<'a>> {
    let mut seen = HashSet::new();
    let mut taken: HashSet<String> = reserved.iter().map(|name| name.to_string()).collect();
    let mut columns = Vec::new();
    let attributes = effect.emitters().flat_map(|emitter| emitter.attributes());
    for (attribute, of_type) in attributes.filter(|&attribute| seen.insert(attribute)) {
        let suffixes: &[&str] = match (attribute, of_type.width()) {
            (_, 1) => &[""],
            ("color", _) => &["_r", "_g", "_b"],
            (_, width) => &["_x", "_y", "_z", "_w"][..width],
        };
        for (component, suffix) in suffixes.iter().enumerate() {
            let mut heading = spell(attribute) + suffix;
            while !taken.insert(heading.clone()) {
                heading.push('_');
            }
            columns.push(Column { heading, attribute, of_type, component });
        }
    }
    columns
}
