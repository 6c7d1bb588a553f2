//! Makes scripts: a main one from its files, and an instance from the script that plays it.

use std::path::Path;
use std::sync::Arc;

use super::hooks::Hooks;
use super::host::{Cue, Host, Played};
use super::loaded::Script;
use super::lua_state::LuaState;
use super::needs::EmitterNeeds;
use super::parts::{self, Occasion};
use super::pixels::ScriptPixels;
use super::state::{Kept, Parameters, Remote};
use super::template::{EffectName, Template};
use super::{api, top_level, warnings};
use crate::assets::{Files, plain_path};
use crate::effect::{Description, Scene, Setting};
use crate::error::Result;
use crate::limits::{Cancel, Deadline};
use crate::lock::lock;
use crate::options::Options;
use crate::sim::InitialBirths;

/// What a script's top level leaves. It is `Send`, so that it can load beside a running effect.
pub(crate) struct LoadedScript {
    pub description: Arc<Description>,
    pub births: InitialBirths,
    pub script: Script,
}

impl LoadedScript {
    /// Runs the top level, which sees `time` as `fx.time`.
    /// Whether or not it succeeds, `files.paths()` then lists what to watch.
    pub fn new(
        files: &Files,
        options: &Options,
        (settings, kept): (&[Setting], Arc<Kept>),
        time: f64,
        cancel: &Cancel,
    ) -> Result<LoadedScript> {
        let name = EffectName::Path(plain_path(files.main_path()));
        let (lua_state, host) = LuaState::new(files, name, options, cancel)?;
        host.state().keeping.offered = kept;
        let (lua, parameters) =
            (&lua_state.lua, Parameters { settings: settings.to_vec(), ..Parameters::default() });
        let run = || {
            let main = host.load_file(lua, host.files.main_path())?;
            let description = top_level::run(lua, &host, (&main, ()), parameters, time)?;
            top_level::require_contents(&host, &description)?;
            warnings::warn_of_mistakes(lua, &host, &description.emitters).map(|()| description)
        };
        let description = host.enter(run).map_err(|fault| host.finish(fault))?;
        host.state().is_timed = true;
        let pixels = ScriptPixels::new(&lua_state.compiler, &description.emitters);
        pixels.check(lua, &host, &description, time).map_err(|fault| host.finish(fault))?;
        Ok(LoadedScript::assemble(&lua_state, host, description))
    }

    /// One that has run nothing.
    pub fn blank(files: &Files, options: &Options) -> Result<LoadedScript> {
        let name = EffectName::Function { declarer: u64::MAX, ordinal: 0 };
        let (lua_state, host) = LuaState::new(files, name, options, &Cancel::default())?;
        let scene = Scene { hz: options.hz.unwrap_or(Scene::default().hz), ..Scene::default() };
        host.state().scene = scene;
        Ok(LoadedScript::assemble(&lua_state, host, Description { scene, emitters: Vec::new() }))
    }

    fn assemble(lua_state: &Arc<LuaState>, host: Host, description: Description) -> LoadedScript {
        let (LuaState { lua, compiler, .. }, specs) = (&**lua_state, &description.emitters);
        let (needs, pixels) = (EmitterNeeds::new(lua, &host, specs), ScriptPixels::new(compiler, specs));
        let hooks = Hooks::new(lua, &host, compiler, specs);
        let births = host.initial_births.replace(InitialBirths::new(&host.options.limits, &host.budget));
        let script = Script { host, hooks, pixels, needs, lua_state: lua_state.clone() };
        LoadedScript { description: Arc::new(description), births, script }
    }
}

/// An instance that a script has played.
pub(crate) struct NewInstance {
    pub script: LoadedScript,
    pub cue: Cue,
    pub remote: Arc<Remote>,
    /// When, unless it was at the top level.
    pub moment: Option<f64>,
}

impl Script {
    /// For a [blank](LoadedScript::blank) script: the effect in its main file, for a host to play.
    pub fn main_effect(&self) -> Result<Arc<Template>> {
        let (LuaState { lua, compiler, .. }, host) = (&*self.lua_state, &self.host);
        let path = plain_path(host.files.main_path());
        let template =
            host.enter(|| parts::file_effect(lua, host, compiler, &path, || (*host.files).clone()));
        template.map_err(|fault| host.finish(fault))
    }

    /// Runs the top level of an instance that this script plays. With a `time`, it replaces a live one.
    pub fn declare(&mut self, cue: &Cue, time: Option<f64>, deadline: &Deadline) -> Result<LoadedScript> {
        self.declare_on(cue, time.unwrap_or(0.0), time.map_or(Occasion::Play, |_| Occasion::Again), deadline)
    }

    /// Runs the top level of this instance again, as it would be now with another cue.
    pub fn declare_again(&mut self, cue: &Cue, time: f64, deadline: &Deadline) -> Result<LoadedScript> {
        self.declare_on(cue, time, Occasion::Itself, deadline)
    }

    /// Fails if an instance cannot have so many parameters.
    pub fn check_parameter_count(&self, count: usize) -> Result<()> {
        api::check_limit("params", count, api::MAX_VALUES)
    }

    fn declare_on(
        &mut self,
        cue: &Cue,
        time: f64,
        occasion: Occasion,
        deadline: &Deadline,
    ) -> Result<LoadedScript> {
        deadline.check().map_err(|fault| self.finish(fault))?;
        self.host.set_deadline(deadline);
        let LuaState { lua, compiler, .. } = &*self.lua_state;
        let (host, description) = parts::declare(lua, &self.host, compiler, cue, time, occasion)?;
        Ok(LoadedScript::assemble(&self.lua_state, host, description))
    }

    /// The effect in that file, if any script in its Lua state has declared it.
    pub fn file_effect(&self, path: &Path) -> Option<Arc<Template>> {
        lock(&self.host.engine.file_effects).get(path).cloned()
    }

    pub fn function_effect(&self, ordinal: usize) -> Option<Arc<Template>> {
        self.host.function_effects.borrow().get(ordinal).cloned()
    }

    pub fn take_played(&mut self) -> Vec<NewInstance> {
        let new = |Played { host, description, cue, remote, moment }| NewInstance {
            script: LoadedScript::assemble(&self.lua_state, host, description),
            cue,
            remote,
            moment,
        };
        self.host.played.take().into_iter().map(new).collect()
    }
}
