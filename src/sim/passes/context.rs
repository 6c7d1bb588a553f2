//! What a pass is given to work with.

use super::affinity::Affinity;
use super::entry::EntryState;
use crate::device::Device;
use crate::effect::{EmitterSpec, Entry};
use crate::kernel::Resource;
use crate::math::random::Key;
use crate::particles::SparePools;
use crate::sim::clock::Now;
use crate::sim::scripts::Scripts;
use crate::sim::snapshots::current::Emitters;

/// Whose particles a pass is run on, and at what point of their lives.
pub(crate) struct PassContext<'a> {
    pub scripts: &'a mut dyn Scripts,
    pub others: &'a dyn Emitters,
    pub spare_pools: &'a mut SparePools,
    pub spec: &'a EmitterSpec,
    pub entries: &'a mut [EntryState],
    pub affinity: &'a mut Affinity,
    /// The device, while a pass is being bound for one.
    pub bound_for: Option<Device>,
    /// The table from which a kind is drawn by weight.
    pub kind_shares: Option<&'a Resource>,
    pub emitter: usize,
    pub kind: usize,
    /// The time to which ages are measured, and the number of the step under way.
    pub now: Now,
    pub step_under_way: u64,
    pub life: Life,
    /// Positions before the step are wanted after it.
    pub keep_previous: bool,
    /// The pass is timed however small it is.
    pub is_timed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Life {
    /// Before the first advance. With `given`, `emit` supplied values to some particles.
    Birth {
        given: bool,
    },
    /// Advancing by the rest of the step of birth.
    Newborn,
    Grown,
}

/// The key of an entry's draws, from the entry's own.
#[inline]
pub(super) fn random_key(key: Key, life: Life, now: Now) -> Key {
    if matches!(life, Life::Birth { .. }) { key } else { key.with(now.step) }
}

impl PassContext<'_> {
    pub fn random_key(&self, entry: &Entry) -> Key {
        random_key(entry.key, self.life, self.now)
    }
}
