//! Tells, without a look at the script itself, that nothing has happened which it need know of.

use std::sync::Arc;

use super::programs::Watch;
use super::realm::Realm;
use crate::particles::prefetch;

pub(crate) struct Lull {
    /// When a timeline is next to wake.
    until: f64,
    realm: Arc<Realm>,
    /// The realm's counts, as they were last seen.
    changes: u64,
    needs_revision: u64,
    /// All that its hooks read, unless that is not known.
    watch: Option<Watch>,
    _lua: mlua::Lua,
}

impl Lull {
    pub(super) fn new(until: f64, realm: &Arc<Realm>, watch: Option<Watch>, lua: &mlua::Lua) -> Lull {
        let (changes, needs_revision) = (realm.changes(), realm.needs_revision());
        Lull { until, realm: realm.clone(), changes, needs_revision, watch, _lua: lua.clone() }
    }

    /// Whether it lasts beyond that time. Ask it between calls into Lua, on the thread that makes those.
    #[inline]
    pub fn outlasts(&mut self, time: f64) -> bool {
        let changes = self.realm.changes();
        // SAFETY: it keeps the state alive, and the runtime that owns the state is lent to this thread.
        let is_unseen = || self.watch.as_ref().is_some_and(|watch| unsafe { watch.holds() });
        let holds = time < self.until
            && (changes == self.changes || self.needs_revision == self.realm.needs_revision() && is_unseen());
        self.changes = if holds { changes } else { self.changes };
        holds
    }

    /// Asks for what that reads to be brought into the cache, in two rounds.
    #[inline]
    pub fn prefetch(&self, is_second_round: bool) {
        if !is_second_round {
            prefetch(Arc::as_ptr(&self.realm));
        }
        if !is_second_round || self.realm.changes() != self.changes {
            self.watch.as_ref().inspect(|watch| watch.prefetch(is_second_round));
        }
    }
}
