//! Things that instances share, kept for a while after the last has let go.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::lock::lock;

/// It keeps at least this many before it drops those that nothing else holds.
const LEAST_ROOM: usize = 256;

pub(super) struct Shelf<K, V>(Mutex<(FxHashMap<K, Arc<V>>, usize)>);

impl<K, V> Default for Shelf<K, V> {
    fn default() -> Self {
        Shelf(Mutex::new((FxHashMap::default(), LEAST_ROOM)))
    }
}

impl<K: Eq + Hash, V> Shelf<K, V> {
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let (items, room) = &mut *lock(&self.0);
        if items.len() >= *room {
            items.retain(|_, item| Arc::strong_count(item) > 1);
            *room = LEAST_ROOM.max(2 * items.len());
        }
        items.entry(key).or_insert_with(|| Arc::new(make())).clone()
    }
}
