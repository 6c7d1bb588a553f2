//! Breaks ties in the order of drawing.

use std::cell::OnceCell;
use std::ops::Range;

use crate::runtime::Emitter;

/// Orders particles that are equally far away: by emitter, then by id. A pool's own order would
/// not do, since it changes as particles die.
pub(super) struct Ranks<'a> {
    emitter: Emitter<'a>,
    first: u32,
    /// The emitter's live ids. Finding them reads every particle, and most frames need no ranks.
    ids: OnceCell<Range<u64>>,
}

impl<'a> Ranks<'a> {
    pub fn new(emitter: Emitter<'a>, first: u32) -> Self {
        Ranks { emitter, first, ids: OnceCell::new() }
    }

    pub fn of(&self, id: u64) -> u32 {
        let ids = self.ids.get_or_init(|| {
            let ids = self.emitter.pools().flat_map(|pool| (0..pool.len()).map(move |index| pool.id(index)));
            ids.map(|id| id..id + 1).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
        });
        self.first.wrapping_add((id - ids.start) as u32)
    }

    /// The first rank of the next emitter.
    pub fn end(&self) -> u32 {
        self.ids.get().map_or(self.first, |ids| self.of(ids.end))
    }
}
