//! Tells when a reload may have changed particles that were all made long ago, and so shows nothing.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::player::Player;
use super::view::{Emitter, Particles};
use crate::effect::{Body, Field, Hook};
use crate::particles::AttributeId;

/// A particle with less of its life left is soon gone, and the effect then plays again.
const SOON: f32 = 3.0;

/// For each emitter that has bursts or a top-level `emit`, by name: a digest of what they make. There is none if a
/// function has a say in that.
#[derive(Default)]
pub(super) struct FirstBirths(FxHashMap<String, Option<u64>>);

fn hash_fields(fields: &[Field], hasher: &mut FxHasher) {
    for field in fields {
        (field.attribute, field.low.map(f32::to_bits), field.high.map(f32::to_bits)).hash(hasher);
    }
}

impl FirstBirths {
    /// Before its first step.
    pub fn of(player: &Player) -> Self {
        let mut emitted = FxHashMap::<usize, FxHasher>::default();
        for (emitter, count, fields) in player.world.controls().asked_for() {
            let hasher = emitted.entry(emitter).or_default();
            count.hash(hasher);
            hash_fields(fields, hasher);
        }
        let digests = player.description.emitters.iter().enumerate().filter_map(|(index, spec)| {
            let mut hasher = emitted.remove(&index).or((!spec.bursts.is_empty()).then(FxHasher::default))?;
            spec.bursts.iter().for_each(|burst| burst.count.hash(&mut hasher));
            let mut inits =
                spec.entries.iter().filter(|entry| matches!(entry.hook, Hook::Select | Hook::Init));
            let is_known = inits.all(|entry| match &entry.body {
                Body::Fields(fields) => {
                    hash_fields(fields, &mut hasher);
                    true
                }
                _ => false,
            });
            Some((spec.name.clone(), is_known.then(|| hasher.finish())))
        });
        Self(digests.collect())
    }

    /// The names of those that may not be as they were.
    pub fn changed_since(&self, earlier: &Self) -> BTreeSet<String> {
        let changed = self
            .0
            .iter()
            .filter(|&(name, digest)| earlier.0.get(name).is_some_and(|old| old.is_none() || old != digest));
        changed.map(|(name, _)| name.clone()).collect()
    }
}

/// Whether it has made all its particles, and they will not end soon.
pub(super) fn is_settled(emitter: &Emitter<'_>) -> bool {
    let entries = &emitter.player.description.emitters[emitter.index].entries;
    let may_restart = entries.iter().any(|entry| entry.hook == Hook::Complete);
    let lasts = |pool: Particles| {
        let [lifetimes] = pool.components(AttributeId::LIFETIME);
        !pool.is_empty() && (may_restart || lifetimes.get(0) - pool.age(0) > SOON)
    };
    emitter.player.world.will_give_no_more(emitter.index) && emitter.pools().any(lasts)
}
