//! What all the scripts in one Lua state share: a main script, and the instances of its effects.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use mlua::{Function, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shelf::Shelf;
use super::source::LuaFile;
use super::state::{Assets, Parameters};
use super::template::Template;
use crate::limits::{Budget, Cancel};
use crate::options::Options;
use crate::particles::{AttributeType, Schema};

/// Its name, its type, the bits of its default, and whether it is hidden.
type CustomAttribute = (String, AttributeType, [u32; 4], bool);

/// The functions that `prelude.lua` returns.
pub(super) struct Prelude {
    pub protect: Function,
    pub each_particle: Function,
    pub begin_loading: Function,
    pub end_loading: Function,
    pub new_globals: Function,
    pub own_libraries: Function,
}

/// A file's code, which each realm runs a copy of.
#[derive(Clone)]
pub(super) struct Chunk {
    pub source: Arc<LuaFile>,
    pub function: Function,
    /// The library's tables that it names.
    pub libraries: Table,
}

pub(super) struct Engine {
    pub options: Arc<Options>,
    pub budget: Budget,
    pub cancel: Cancel,
    pub prelude: OnceLock<Prelude>,
    /// The names of the library's tables.
    pub libraries: OnceLock<Vec<String>>,
    /// The names of the functions that make hooks, by address, since one is easily listed uncalled.
    pub makers: OnceLock<FxHashMap<usize, (Function, String)>>,
    /// By the names of their chunks.
    pub sources: Mutex<FxHashMap<String, Arc<LuaFile>>>,
    pub chunks: Mutex<FxHashMap<PathBuf, Chunk>>,
    pub file_effects: Mutex<FxHashMap<PathBuf, Arc<Template>>>,
    pub assets: Mutex<Assets>,
    /// Emitters with equal attributes share one.
    pub schemas: Shelf<Vec<CustomAttribute>, Schema>,
    /// The parameters of each top level that is running, from the outermost.
    pub loading: Mutex<Vec<Parameters>>,
    pub warned: Mutex<FxHashSet<String>>,
    /// The scripts that it has ever run, and the instances among them that still exist.
    pub scripts_made: AtomicU64,
    pub instances: AtomicUsize,
    /// The calls of `Host::call_back` that have not returned.
    pub callbacks: AtomicUsize,
}

impl Engine {
    pub fn new(options: &Options, cancel: &Cancel) -> Engine {
        Engine {
            options: Arc::new(options.clone()),
            budget: Budget::new(options.limits.data_mib),
            cancel: cancel.clone(),
            prelude: OnceLock::new(),
            libraries: OnceLock::new(),
            makers: OnceLock::new(),
            sources: Mutex::default(),
            chunks: Mutex::default(),
            file_effects: Mutex::default(),
            assets: Mutex::default(),
            schemas: Shelf::default(),
            loading: Mutex::default(),
            warned: Mutex::default(),
            scripts_made: AtomicU64::new(0),
            instances: AtomicUsize::new(0),
            callbacks: AtomicUsize::new(0),
        }
    }
}
