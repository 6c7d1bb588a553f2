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

/// The counts come first, and so lie in one line of the cache. Only the thread that runs Lua touches them.
#[repr(C)]
pub(super) struct Realm {
    changes: AtomicU64,
    needs_revision: AtomicU64,
    /// Those of `fx.input`, which all realms in one Lua state share.
    input_changes: Arc<AtomicU64>,
    pub files: Arc<Files>,
    pub globals: OnceLock<Table>,
    /// Its own files, in order of name.
    pub sources: Mutex<Vec<Arc<LuaFile>>>,
    /// By the text that stands for each in Lua, since a path need not be text.
    pub modules: Mutex<FxHashMap<String, PathBuf>>,
    needs: Mutex<Arc<Needs>>,
}

impl Realm {
    pub fn new(files: Arc<Files>, input_changes: Arc<AtomicU64>) -> Realm {
        let (globals, sources, modules, needs, changes, needs_revision) = Default::default();
        Realm { changes, needs_revision, input_changes, files, globals, sources, modules, needs }
    }

    /// Another in the same Lua state.
    pub fn beside(&self, files: Arc<Files>) -> Realm {
        Realm::new(files, self.input_changes.clone())
    }

    pub fn needs(&self) -> Arc<Needs> {
        lock(&self.needs).clone()
    }

    pub fn need(&self, add: impl FnOnce(&mut Needs)) {
        let needs = &mut *lock(&self.needs);
        let mut grown = Needs::clone(needs);
        add(&mut grown);
        if grown != **needs {
            *needs = Arc::new(grown);
            self.needs_revision.fetch_add(1, Relaxed);
        }
    }

    #[inline]
    pub fn needs_revision(&self) -> u64 {
        self.needs_revision.load(Relaxed)
    }

    pub fn add_source(&self, source: &Arc<LuaFile>) {
        let sources = &mut *lock(&self.sources);
        if let Err(at) = sources.binary_search_by(|other| other.name.cmp(&source.name)) {
            sources.insert(at, source.clone());
            self.need(|needs| needs.include(&source.needs()));
        }
    }

    /// Grows whenever something that its Lua can see may have changed.
    #[inline]
    pub fn changes(&self) -> u64 {
        self.changes.load(Relaxed) + self.input_changes.load(Relaxed)
    }

    pub fn note_change(&self) {
        self.changes.store(self.changes.load(Relaxed) + 1, Relaxed);
    }

    pub fn note_input(&self) {
        self.input_changes.fetch_add(1, Relaxed);
    }
}
