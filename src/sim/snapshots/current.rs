//! How hooks and handlers see particles other than their own: the snapshots that are current, and the
//! emitters that missing ones are copied from.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::original::Original;
use super::snapshot::{FindOriginal, Snapshot, not_prepared};
use crate::device::Device;
use crate::error::Result;
use crate::kernel::Resource;
use crate::limits::Budget;

/// The emitters that stand still while some code runs. The one that it runs for is not among them, so
/// that one's snapshot is completed beforehand.
pub(crate) trait Emitters {
    fn original(&self, emitter: usize) -> Option<Original<'_>>;
}

pub(crate) struct Snapshots {
    current: FxHashMap<usize, Snapshot>,
    made: u64,
    /// The emitters that have searched by place, or been searched, since they were last put in order.
    searching: FxHashSet<usize>,
    budget: Budget,
}

impl Snapshots {
    pub(in crate::sim) fn new(budget: &Budget) -> Snapshots {
        Snapshots {
            current: FxHashMap::default(),
            made: 0,
            searching: FxHashSet::default(),
            budget: budget.clone(),
        }
    }

    /// Lends the emitter's snapshot, and the means of adding to it.
    #[inline]
    pub fn look<R>(
        &mut self,
        emitter: usize,
        emitters: &dyn Emitters,
        look: impl FnOnce(&mut Snapshot, FindOriginal<'_, '_>) -> Result<R>,
    ) -> Result<R> {
        let snapshot = match self.current.get_mut(&emitter) {
            Some(snapshot) => snapshot,
            None => self.of(emitter, &emitters.original(emitter).ok_or_else(not_prepared)?)?,
        };
        look(snapshot, &|| emitters.original(emitter))
    }

    fn of(&mut self, emitter: usize, original: &Original<'_>) -> Result<&mut Snapshot> {
        Ok(match self.current.entry(emitter) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                self.made += 1;
                place.insert(Snapshot::new(emitter, original, self.made, &self.budget)?)
            }
        })
    }

    /// Makes the emitter's snapshot stand alone.
    pub(in crate::sim) fn complete(&mut self, emitter: usize, original: &Original<'_>) -> Result<()> {
        self.of(emitter, original)?.complete(original)
    }

    /// Replaces each request among the resources of a program that runs for `own`, on that device or else on the CPU.
    #[inline]
    pub(in crate::sim) fn supply(
        &mut self,
        resources: &mut [Resource],
        own: usize,
        emitters: &dyn Emitters,
        device: Option<&Device>,
    ) -> Result<()> {
        for resource in resources {
            if let Resource::Request(request) = *resource {
                let emitter = request.emitter.unwrap_or(own);
                *resource = self.look(emitter, emitters, |snapshot, find| {
                    snapshot.resource(request.part, find, device)
                })?;
            }
        }
        Ok(())
    }

    /// Call it when an emitter's particles have changed, as its hooks or an `each` ran.
    #[inline]
    pub(in crate::sim) fn renew(&mut self, changed: usize) {
        if self.current.is_empty() {
            return;
        }
        for (&emitter, snapshot) in &self.current {
            if snapshot.take_searched() {
                self.searching.extend([emitter, changed]);
            }
        }
        self.forget(changed);
    }

    pub(in crate::sim) fn forget(&mut self, emitter: usize) {
        self.current.remove(&emitter);
    }

    pub(in crate::sim) fn clear(&mut self) {
        self.current.clear();
    }

    /// Whether the emitter has had a part in a search since this was last asked.
    pub(in crate::sim) fn take_searching(&mut self, emitter: usize) -> bool {
        self.searching.remove(&emitter)
    }
}
