//! What a script's Rust functions share.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::{FxHashMap, FxHashSet};

use super::costs::ScriptCosts;
use super::raw::{self, Access, Phase, Running};
use super::source::LuaFile;
use super::state::State;
use crate::assets::{Files, ReadPolicy};
use crate::effect::Place;
use crate::error::{Fault, Result};
use crate::limits::{Budget, Cancel, Deadline};
use crate::math::random::Key;
use crate::options::{Message, Options};
use crate::sim::InitialBirths;

/// For one load, so that a generated script does not flood the console.
const MAX_WARNINGS: usize = 10;

/// The functions that `prelude.lua` returns.
pub(super) struct Prelude {
    pub protect: Function,
    pub each_particle: Function,
    pub end_loading: Function,
    pub globals: Table,
}

scoped_tls::scoped_thread_local!(static CURRENT: Host);

/// Nothing of it stays borrowed while Lua code runs.
pub(super) struct Host {
    pub files: Files,
    pub options: Options,
    pub budget: Budget,
    pub key: Key,
    pub prelude: OnceCell<Prelude>,
    /// What the top level has emitted. The world takes it once the script has loaded.
    pub initial_births: RefCell<InitialBirths>,
    pub costs: Cell<ScriptCosts>,
    cancel: Cancel,
    deadline: Deadline,
    sources: RefCell<FxHashMap<String, Arc<LuaFile>>>,
    state: RefCell<State>,
    warned: RefCell<FxHashSet<String>>,
    /// Grows whenever anything that Lua can see may have changed.
    changes: Cell<u64>,
}

impl Host {
    pub fn new(files: &Files, options: &Options, cancel: &Cancel) -> Host {
        let budget = Budget::new(options.limits.data_mib);
        Host {
            files: files.with_policy(ReadPolicy { allow: options.allow.clone(), confine: options.confine }),
            options: options.clone(),
            key: Key::default().with(options.seed),
            initial_births: RefCell::new(InitialBirths::new(&options.limits, &budget)),
            budget,
            prelude: OnceCell::new(),
            costs: Cell::default(),
            cancel: cancel.clone(),
            deadline: Deadline::new(options.limits.seconds, cancel),
            sources: RefCell::default(),
            state: RefCell::default(),
            warned: RefCell::default(),
            changes: Cell::new(0),
        }
    }

    /// Makes this the host that Lua's calls into Rust find while `work` runs.
    pub fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        CURRENT.set(self, work)
    }

    /// For a function that Lua calls, which it does only inside [`enter`](Self::enter).
    pub fn with_current<R>(work: impl FnOnce(&Host) -> R) -> R {
        CURRENT.with(work)
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    pub fn prelude(&self) -> &Prelude {
        self.prelude.get().expect("the prelude runs before any script")
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub fn renew_deadline(&mut self) {
        self.deadline = Deadline::new(self.options.limits.seconds, &self.cancel);
    }

    /// Adds the time that `work` takes to one of the costs, less what it spends inside `each`.
    pub fn timed<R>(&self, cost: fn(&mut ScriptCosts) -> &mut Duration, work: impl FnOnce() -> R) -> R {
        let (each_before, began) = (self.costs.get().each, Instant::now());
        let result = work();
        let mut costs = self.costs.get();
        let own = began.elapsed().saturating_sub(costs.each - each_before);
        *cost(&mut costs) += own;
        self.costs.set(costs);
        result
    }

    pub fn changes(&self) -> u64 {
        self.changes.get()
    }

    pub fn note_change(&self) {
        self.changes.set(self.changes() + 1);
    }

    /// A generator of its own for each timeline and handler, so that none disturbs another.
    pub fn generator(&self, name: &str, ordinal: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.key.with_name(name).with(ordinal).0)
    }

    pub fn load(&self, lua: &Lua, source: Arc<LuaFile>) -> Result<Function> {
        let name = format!("={}", source.chunk_name());
        // The bytecode is our own: no file is ever loaded as such.
        let chunk =
            lua.load(&source.bytecode[..]).set_name(name).set_mode(ChunkMode::Binary).into_function()?;
        if !source.is_built_in() {
            Arc::make_mut(&mut self.state().needs).include(&source.needs());
        }
        source.note_function_count(raw::prototype(lua, &chunk).map(|main| main.index));
        self.sources.borrow_mut().insert(source.chunk_name().to_owned(), source);
        Ok(chunk)
    }

    pub fn source(&self, chunk: &str) -> Option<Arc<LuaFile>> {
        self.sources.borrow().get(chunk).cloned()
    }

    pub fn source_named(&self, file: &str) -> Option<Arc<LuaFile>> {
        self.sources.borrow().values().find(|source| &*source.name == file).cloned()
    }

    /// The script's files, in order of name.
    pub fn user_sources(&self) -> Vec<Arc<LuaFile>> {
        let mut sources: Vec<_> =
            self.sources.borrow().values().filter(|source| !source.is_built_in()).cloned().collect();
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        sources
    }

    /// Warns of the mistake that `find` gives, unless it has done so already.
    pub fn warn(&self, find: impl FnOnce() -> Option<Fault>) {
        let has_room = self.warned.borrow().len() < MAX_WARNINGS;
        if let Some(warning) = has_room.then(find).flatten().map(|mistake| mistake.to_string())
            && self.warned.borrow_mut().insert(warning.clone())
        {
            (self.options.on_message)(Message::Warning(warning));
        }
    }

    pub fn place(&self, chunk: &str, line: u32) -> Place {
        Place { file: self.source(chunk).map_or_else(|| chunk.into(), |source| source.name.clone()), line }
    }

    /// The line of the script that called the Rust function now running.
    pub fn caller(&self, lua: &Lua) -> Place {
        let main = || Place { file: self.files.main_path().display().to_string().into(), line: 1 };
        raw::caller(lua).map_or_else(main, |(chunk, line)| self.place(&chunk, line))
    }

    pub fn running<'a>(
        &'a self,
        phase: Phase,
        time: f64,
        random: &'a mut Xoshiro256PlusPlus,
        access: Access<'a>,
    ) -> Running<'a> {
        Running {
            phase,
            time,
            deadline: &self.deadline,
            random,
            access,
            raised: None,
            failed_at: [None, None],
        }
    }
}
