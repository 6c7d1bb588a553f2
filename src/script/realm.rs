//! One run of a script file, with its modules: the globals, and all that goes with them. The effects
//! that it makes of functions live there too.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use mlua::Table;
use rustc_hash::FxHashMap;

use super::source::LuaFile;
use crate::assets::Files;
use crate::effect::Needs;
use crate::lock::lock;

/// Counts that grow whenever something that Lua can see may have changed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Changes {
    pub any: u64,
    /// In the tables that scripts may only read.
    pub frozen: u64,
}

pub(super) struct Realm {
    pub files: Arc<Files>,
    pub globals: OnceLock<Table>,
    /// Its own files, in order of name.
    pub sources: Mutex<Vec<Arc<LuaFile>>>,
    /// By the text that stands for each in Lua, since a path need not be text.
    pub modules: Mutex<FxHashMap<String, PathBuf>>,
    needs: Mutex<Arc<Needs>>,
    /// Only the thread that runs Lua touches these two.
    changes: AtomicU64,
    frozen_changes: AtomicU64,
}

impl Realm {
    pub fn new(files: Arc<Files>) -> Realm {
        let (globals, sources, modules, needs, changes, frozen_changes) = Default::default();
        Realm { files, globals, sources, modules, needs, changes, frozen_changes }
    }

    pub fn needs(&self) -> Arc<Needs> {
        lock(&self.needs).clone()
    }

    pub fn need(&self, add: impl FnOnce(&mut Needs)) {
        add(Arc::make_mut(&mut lock(&self.needs)));
    }

    pub fn add_source(&self, source: &Arc<LuaFile>) {
        let sources = &mut *lock(&self.sources);
        if let Err(at) = sources.binary_search_by(|other| other.name.cmp(&source.name)) {
            sources.insert(at, source.clone());
            self.need(|needs| needs.include(&source.needs()));
        }
    }

    #[inline]
    pub fn changes(&self) -> Changes {
        Changes { any: self.changes.load(Relaxed), frozen: self.frozen_changes.load(Relaxed) }
    }

    pub fn note_change(&self) {
        self.changes.store(self.changes.load(Relaxed) + 1, Relaxed);
    }

    pub fn note_frozen_change(&self) {
        self.frozen_changes.fetch_add(1, Relaxed);
        self.note_change();
    }
}
