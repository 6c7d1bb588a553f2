//! What a host has been given to upload, for as long as its effect keeps it.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Copies of assets, in the form that hosts want.
pub(super) struct Kept<Asset, Copied> {
    pub copies: Vec<Copied>,
    /// Each one's id, and what it was made from unless it is built in.
    sources: Vec<(u64, Option<Weak<Asset>>)>,
    places: FxHashMap<u64, usize>,
}

impl<Asset, Copied> Default for Kept<Asset, Copied> {
    fn default() -> Self {
        Kept { copies: Vec::new(), sources: Vec::new(), places: FxHashMap::default() }
    }
}

impl<Asset, Copied> Kept<Asset, Copied> {
    /// Its index in `copies`.
    pub fn place(&mut self, id: u64, source: Option<&Arc<Asset>>, copy: impl FnOnce() -> Copied) -> usize {
        *self.places.entry(id).or_insert_with(|| {
            self.copies.push(copy());
            self.sources.push((id, source.map(Arc::downgrade)));
            self.copies.len() - 1
        })
    }

    pub fn forget_dropped(&mut self) {
        for at in (0..self.sources.len()).rev() {
            if self.sources[at].1.as_ref().is_some_and(|source| source.strong_count() == 0) {
                self.copies.swap_remove(at);
                self.places.remove(&self.sources.swap_remove(at).0);
                self.places.extend(self.sources.get(at).map(|moved| (moved.0, at)));
            }
        }
    }
}
