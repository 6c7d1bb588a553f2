//! Everything that knows of Lua. A script's top level becomes a plain description of emitters;
//! its functions stay here, behind [`Scripts`](crate::sim::Scripts).
//!
//! - `source` and `syntax` read a file; `sandbox` makes the state; `host` calls into it.
//! - `declare` reads emitters and kinds, and `api` is the rest of what scripts call.
//! - `hooks` runs functions for particles, through `compile` or the interpreter in `raw`.

mod api;
mod compile;
mod declare;
mod errors;
mod hints;
mod hooks;
mod host;
mod raw;
mod sandbox;
mod source;
mod warnings;

use std::sync::{Arc, Mutex};

use glam::{Vec2, Vec3};
use mlua::Lua;

pub(crate) use self::api::button_names;
pub(crate) use self::hooks::Hooks;
use self::host::Host;
use self::raw::{Interrupter, Phase};
use crate::assets::Files;
use crate::effect::{Object, Parameter, Scene, Setting, Value};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Cancel, HZ};
use crate::lock::lock;
use crate::options::Options;
use crate::sim::{Clock, Controls, Now, World};

/// The particles, and the means of running hooks on them.
pub(crate) struct Engine {
    pub world: World,
    pub hooks: Hooks,
}

/// A script whose top level has run. It is `Send`, so that it can load beside a running one.
pub(crate) struct Script {
    lua: Lua,
    host: Arc<Host>,
    /// Until the script starts.
    hooks: Option<Hooks>,
    _interrupter: Interrupter,
}

impl Script {
    /// Runs the top level, which sees `time` as `fx.time`.
    /// Whether or not it succeeds, `files.paths()` then lists what to watch.
    pub fn load(
        files: &Files,
        options: &Options,
        settings: &[Setting],
        time: f64,
        cancel: &Cancel,
    ) -> Result<Script> {
        if options.hz.is_some_and(|hz| !HZ.contains(&hz)) {
            return Err(Fault::new(FaultKind::Argument, "hz must be from 1 to 10,000"));
        }
        let host = Arc::new(Host::new(files, options, time, cancel));
        host.state().parameters.settings = settings.to_vec();
        let (lua, builtins) = sandbox::new_state(&host).map_err(|fault| host.finish(fault))?;
        let interrupter = Interrupter::new(&lua);
        Script::run_top_level(&lua, &host, time).map_err(|fault| host.finish(fault))?;
        Ok(Script { _interrupter: interrupter, hooks: Some(Hooks::new(&lua, &host, builtins)), lua, host })
    }

    fn run_top_level(lua: &Lua, host: &Host, time: f64) -> Result<()> {
        let main = sandbox::load_file(lua, host, host.files.main_path())?;
        host.call(&mut host.running(Phase::Load, time, &mut host.generator("top level", 0)), &main, ())?;
        api::finish_parameters(lua, host)?;
        declare::resolve_spawns(lua, host)?;
        if lock(&host.controls).emitters.is_empty() && host.state().objects.is_empty() {
            let fault =
                Fault::script("the script declares no emitter or object; add fx.emitter { rate = 10 }");
            return Err(fault.at(&host.files.main_path().display().to_string(), Some(1)));
        }
        host.warn_of_mistakes();
        if let Some(hz) = host.options.hz {
            host.state().scene.hz = hz;
        }
        Ok(())
    }

    /// The scene, with `Options::hz` applied.
    pub fn scene(&self) -> Scene {
        self.host.state().scene
    }

    /// In source order, with the settings that applied.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.host.state().parameters.list()
    }

    pub fn objects(&self) -> Vec<Object> {
        self.host.state().objects.clone()
    }

    pub fn controls(&self) -> &Mutex<Controls> {
        &self.host.controls
    }

    /// Whether it has no timeline or handler left.
    pub fn is_idle(&self) -> bool {
        self.host.state().events.is_idle()
    }

    /// Makes the script's particles, none yet born, with the clock at `time`.
    pub fn start(&mut self, time: f64) -> Box<Engine> {
        let host = &self.host;
        let world = World::new(
            host.controls.clone(),
            Clock::new(self.scene().hz, time),
            &host.options,
            &host.budget,
            host.deadline(),
        );
        let mut engine = Box::new(Engine { world, hooks: self.hooks.take().expect("a script starts once") });
        self.update_needs(&mut engine.world);
        engine
    }

    fn update_needs(&self, world: &mut World) {
        world.needs.clone_from(&self.host.state().needs);
        world.needs.previous |= self.host.options.keep_previous;
    }

    /// One step. `deliver` hands the script its input; then come timelines, handlers and particles.
    pub fn step(
        &self,
        engine: &mut Option<Box<Engine>>,
        deliver: impl FnOnce(Now) -> Result<()>,
    ) -> Result<()> {
        let host = &self.host;
        let Some(world) = engine.as_mut().map(|engine| &mut engine.world) else { return Ok(()) };
        let (start, now) = (world.clock.now().time, world.clock.next());
        world.set_deadline(host.renew_deadline());
        host.state().objects.iter_mut().for_each(|object| object.previous = object.pose);
        let at_start = || lock(&host.controls).begin_step(start, now);

        *lock(&host.engine) = engine.take();
        at_start();
        let scripted = deliver(now).and_then(|()| {
            api::run_timelines(host, start, now, true)?;
            at_start();
            api::dispatch(&self.lua, host, "step", now, None)?;
            api::run_timelines(host, start, now, false)
        });
        let Engine { world, hooks } =
            &mut **engine.insert(lock(&host.engine).take().expect("each and clear put the particles back"));
        self.update_needs(world);
        scripted.and_then(|()| world.step(hooks)).map_err(|fault| host.finish(fault))
    }

    pub fn set_parameter(&self, name: &str, value: &Value) -> Result<()> {
        api::set_parameter(&self.lua, &self.host, name, value)
    }

    pub fn set_mouse(&self, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
        api::set_mouse(&self.lua, &self.host, mouse, pointer)
    }

    /// With `now`, a press also calls its handlers.
    pub fn set_button(&self, name: &str, down: bool, now: Option<Now>) -> Result<()> {
        api::set_button(&self.lua, &self.host, name, down, now)
    }

    pub fn send(&self, name: &str, values: &[(String, Value)], now: Now) -> Result<()> {
        api::dispatch(&self.lua, &self.host, name, now, Some(values))
    }
}
