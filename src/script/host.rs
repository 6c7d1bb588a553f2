//! What the Rust functions of one script share. Each instance of an effect is a script of its own.

use std::cell::{Cell, RefCell, RefMut};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::costs::ScriptCosts;
use super::engine::{Chunk, Engine, Prelude};
use super::raw::{self, Access, Phase, Running};
use super::realm::Realm;
use super::source::LuaFile;
use super::state::{Assets, KindScope, Remote, State};
use super::template::{Lineage, Template};
use crate::assets::{Files, MAX_SCRIPT_BYTES};
use crate::effect::{Description, Place, Value};
use crate::error::{Fault, Result};
use crate::limits::{Budget, Deadline, Lease};
use crate::lock::lock;
use crate::math::random::Key;
use crate::options::{Message, Options};
use crate::sim::InitialBirths;

/// For one load, so that a generated script does not flood the console.
const MAX_WARNINGS: usize = 10;

scoped_tls::scoped_thread_local!(static CURRENT: Host);

/// What an instance is played with, and declared again with after a save.
#[derive(Clone)]
pub(crate) struct Cue {
    pub template: Arc<Template>,
    pub seed: u64,
    pub values: Vec<(String, Value)>,
}

/// An instance whose top level has run.
pub(super) struct Played {
    pub host: Host,
    pub description: Description,
    pub cue: Cue,
    pub remote: Arc<Remote>,
    /// When it was played, unless that was at the top level.
    pub moment: Option<f64>,
}

/// Nothing of it stays borrowed while Lua code runs.
pub(super) struct Host {
    /// No other script in its Lua state has the same.
    pub id: u64,
    pub engine: Arc<Engine>,
    pub realm: Arc<Realm>,
    pub files: Arc<Files>,
    pub options: Arc<Options>,
    pub budget: Budget,
    pub key: Key,
    pub lineage: Arc<Lineage>,
    pub kinds: Arc<KindScope>,
    /// It runs only to be checked, and prints nothing.
    pub is_trial: bool,
    /// What the top level has emitted. The world takes it once the script has loaded.
    pub initial_births: RefCell<InitialBirths>,
    pub costs: Cell<ScriptCosts>,
    pub played: RefCell<Vec<Played>>,
    /// The effects that it has made of functions, in order.
    pub function_effects: RefCell<Vec<Arc<Template>>>,
    /// For an instance: what its declarations take, since there may be thousands of it.
    lease: Option<RefCell<Lease>>,
    deadline: Deadline,
    state: RefCell<State>,
}

impl Host {
    pub fn new(
        engine: &Arc<Engine>,
        realm: Arc<Realm>,
        lineage: Lineage,
        seed: u64,
        deadline: Deadline,
    ) -> Host {
        let budget = engine.budget.clone();
        let is_instance = lineage.outer.is_some();
        engine.instances.fetch_add(is_instance.into(), Relaxed);
        Host {
            id: engine.scripts_made.fetch_add(1, Relaxed),
            files: realm.files.clone(),
            options: engine.options.clone(),
            key: Key::default().with(seed),
            lineage: Arc::new(lineage),
            kinds: Arc::default(),
            is_trial: false,
            initial_births: RefCell::new(InitialBirths::new(&engine.options.limits, &budget)),
            costs: Cell::default(),
            played: RefCell::default(),
            function_effects: RefCell::default(),
            lease: is_instance.then(|| RefCell::new(budget.empty_lease())),
            deadline,
            state: RefCell::default(),
            engine: engine.clone(),
            realm,
            budget,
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

    /// Fails unless the script that is running is the one with that id, which declared `what`.
    pub fn require_owner(owner: u64, what: &str) -> Result<()> {
        if Host::with_current(|host| host.id == owner) {
            return Ok(());
        }
        Err(Fault::script(format!(
            "this {what} belongs to another effect or instance, and each can reach only its own; share a local, or use set and send"
        )))
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    pub fn assets(&self) -> MutexGuard<'_, Assets> {
        lock(&self.engine.assets)
    }

    pub fn prelude(&self) -> &Prelude {
        self.engine.prelude.get().expect("the prelude runs before any script")
    }

    pub fn globals(&self) -> &Table {
        self.realm.globals.get().expect("a realm gets its globals before any script runs")
    }

    /// The name of the library's function that makes hooks, if this is one.
    pub fn maker(&self, address: usize) -> Option<&str> {
        Some(&self.engine.makers.get()?.get(&address)?.1)
    }

    /// Counts memory that an instance's declarations take outside Lua.
    pub fn claim(&self, bytes: usize) -> Result<()> {
        self.lease.as_ref().map_or(Ok(()), |lease| lease.borrow_mut().grow(bytes, "one more instance"))
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline.clone_from(deadline);
    }

    /// Adds the time that `work` takes to one of the costs, less what it spends inside `each`.
    pub fn timed<R>(&self, cost: fn(&mut ScriptCosts) -> &mut Duration, work: impl FnOnce() -> R) -> R {
        if !self.state().is_timed {
            return work();
        }
        let (each_before, began) = (self.costs.get().each, Instant::now());
        let result = work();
        let mut costs = self.costs.get();
        let own = began.elapsed().saturating_sub(costs.each - each_before);
        *cost(&mut costs) += own;
        self.costs.set(costs);
        result
    }

    #[inline]
    pub fn changes(&self) -> u64 {
        self.realm.changes()
    }

    pub fn note_change(&self) {
        self.realm.note_change();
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
        source.note_function_count(raw::prototype(lua, &chunk).map(|main| main.index));
        lock(&self.engine.sources).insert(source.chunk_name().to_owned(), source);
        Ok(chunk)
    }

    /// A script or a module, to run among this script's globals. All copies of a file have the same
    /// prototypes, and so share their programs.
    pub fn load_file(&self, lua: &Lua, path: &Path) -> Result<Function> {
        let known = lock(&self.engine.chunks).get(path).cloned();
        let Chunk { source, function, libraries } = known.map_or_else(|| self.read_chunk(lua, path), Ok)?;
        self.realm.add_source(&source);
        self.prelude().own_libraries.call::<()>((self.globals(), libraries))?;
        let function = function.deep_clone()?;
        function.set_environment(self.globals().clone())?;
        Ok(function)
    }

    fn read_chunk(&self, lua: &Lua, path: &Path) -> Result<Chunk> {
        let source = Arc::new(LuaFile::new(path, &self.files.read(path, MAX_SCRIPT_BYTES)?)?);
        let named = self.engine.libraries.get().into_iter().flatten().filter(|name| source.has_word(name));
        let libraries = lua.create_sequence_from(named.map(String::as_str))?;
        let chunk = Chunk { function: self.load(lua, source.clone())?, source, libraries };
        lock(&self.engine.chunks).insert(path.to_owned(), chunk.clone());
        Ok(chunk)
    }

    pub fn source(&self, chunk: &str) -> Option<Arc<LuaFile>> {
        lock(&self.engine.sources).get(chunk).cloned()
    }

    pub fn source_named(&self, file: &str) -> Option<Arc<LuaFile>> {
        lock(&self.engine.sources).values().find(|source| &*source.name == file).cloned()
    }

    /// The script's files, in order of name.
    pub fn user_sources(&self) -> Vec<Arc<LuaFile>> {
        lock(&self.realm.sources).clone()
    }

    /// Warns of the mistake that `find` gives, unless it has done so already.
    pub fn warn(&self, find: impl FnOnce() -> Option<Fault>) {
        self.warn_up_to(MAX_WARNINGS, find);
    }

    /// It has room of its own, so that slips in the script cannot hide that something is not drawn.
    pub fn warn_of_drawing(&self, fault: Fault) {
        self.warn_up_to(10 * MAX_WARNINGS, || Some(fault));
    }

    fn warn_up_to(&self, most: usize, find: impl FnOnce() -> Option<Fault>) {
        let has_room = lock(&self.engine.warned).len() < most;
        if let Some(warning) = has_room.then(find).flatten().map(|mistake| mistake.to_string())
            && lock(&self.engine.warned).insert(warning.clone())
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

impl Drop for Host {
    fn drop(&mut self) {
        self.engine.instances.fetch_sub(self.lease.is_some().into(), Relaxed);
    }
}
