//! Everything that knows of Lua. A script's top level becomes a plain description of emitters;
//! its functions stay here, behind [`Scripts`](crate::sim::Scripts).
//!
//! - `source` and `syntax` read a file; `sandbox` makes Lua's state; `calls` calls into it.
//! - `host` and `state` are what the Rust functions that Lua calls share; `read` reads their arguments.
//! - `declare` reads emitters and kinds, and `api` is the rest of what scripts call.
//! - `hooks` runs functions for particles, through `programs` or the interpreter in `raw`.
//! - `pixels` makes shaders of those that run for each pixel.
//! - `heap` reads Luau's objects in place, for those programs.
//! - `following` keeps the last poses of colliders that move.
//! - `needs` finds the history that each emitter keeps, and `costs` is the time spent outside hooks.

mod api;
mod calls;
mod costs;
mod declare;
mod errors;
mod following;
mod heap;
mod hints;
mod hooks;
mod host;
mod needs;
mod pixels;
mod programs;
mod raw;
mod read;
mod sandbox;
mod source;
mod state;
mod terrain;
mod warnings;

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, Vec3};
use mlua::Lua;

use self::api::Dispatcher;
pub(crate) use self::api::button_names;
pub(crate) use self::costs::ScriptCosts;
use self::hooks::{HookRunner, Hooks};
use self::host::Host;
use self::needs::EmitterNeeds;
use self::pixels::ScriptPixels;
pub(crate) use self::pixels::pixel_uses;
use self::programs::Surroundings;
pub(crate) use self::programs::{BoundPixel, PixelState};
use self::raw::{Access, Interrupter, Phase};
use crate::assets::Files;
use crate::compile::Refusal;
use crate::effect::{
    Camera, Description, Needs, Object, Parameter, PixelId, PixelOwner, Place, Scene, ScriptId, Setting,
    Value,
};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Cancel, Deadline, HZ};
use crate::options::Options;
use crate::sim::grids::Grids;
use crate::sim::{Controls, InitialBirths, Scripts, World};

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
        settings: &[Setting],
        time: f64,
        cancel: &Cancel,
    ) -> Result<LoadedScript> {
        if options.hz.is_some_and(|hz| !HZ.contains(&hz)) {
            return Err(Fault::new(FaultKind::Argument, "hz must be from 1 to 10,000"));
        }
        let host = Host::new(files, options, cancel);
        host.state().parameters.settings = settings.to_vec();
        let finish = |fault| host.finish(fault);
        let (lua, builtins) = host.enter(|| sandbox::new_state(&host)).map_err(finish)?;
        let interrupter = Interrupter::new(&lua);
        let description = Arc::new(host.enter(|| run_top_level(&lua, &host, time)).map_err(finish)?);
        let needs = EmitterNeeds::new(&lua, &host, &description.emitters);
        let pixels = ScriptPixels::new(builtins.clone(), &description.emitters);
        pixels.check(&lua, &host, &description, time).map_err(finish)?;
        let hooks = Hooks::new(&lua, &host, builtins, &description.emitters)?;
        let births = host.initial_births.replace(InitialBirths::new(&options.limits, &host.budget));
        Ok(LoadedScript {
            description,
            births,
            script: Script { lua, host, hooks, pixels, needs, _interrupter: interrupter },
        })
    }
}

fn run_top_level(lua: &Lua, host: &Host, time: f64) -> Result<Description> {
    let main = sandbox::load_file(lua, host, host.files.main_path())?;
    let random = &mut host.generator("top level", 0);
    host.call(&mut host.running(Phase::Load, time, random, Access::Declarations), &main, ())?;
    api::finish_parameters(lua, host)?;
    declare::resolve_spawns(lua, host)?;
    let emitters = std::mem::take(&mut host.state().declarations.emitters);
    if emitters.is_empty() && host.state().objects.is_empty() && host.state().grids.list.is_empty() {
        let fault = Fault::script("the script declares no emitter or object; add fx.emitter { rate = 10 }");
        return Err(fault.at(&host.files.main_path().display().to_string(), Some(1)));
    }
    warnings::warn_of_mistakes(lua, host, &emitters)?;
    let mut scene = host.state().scene;
    scene.hz = host.options.hz.unwrap_or(scene.hz);
    scene.prewarm = host.options.lap.map_or(scene.prewarm, |_| 0.0);
    host.state().scene = scene;
    Ok(Description { scene, emitters: emitters.into_iter().map(Arc::new).collect() })
}

/// A script's Lua state. It holds no particles: those of its functions that need them are lent them.
pub(crate) struct Script {
    lua: Lua,
    host: Host,
    hooks: Hooks,
    pixels: ScriptPixels,
    needs: EmitterNeeds,
    _interrupter: Interrupter,
}

impl Script {
    pub fn options(&self) -> &Options {
        &self.host.options
    }

    /// Its meshes and images count against this already.
    pub fn budget(&self) -> &Budget {
        &self.host.budget
    }

    pub fn deadline(&self) -> &Deadline {
        self.host.deadline()
    }

    /// The history that each emitter is to keep: at the first call, and whenever that has grown.
    pub fn changed_needs(&mut self) -> Option<Vec<Needs>> {
        self.needs.changed(&self.host)
    }

    /// In source order, with the settings that applied.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.host.state().parameters.list()
    }

    pub fn objects(&self) -> Vec<Object> {
        self.host.state().objects.clone()
    }

    /// As the script has it now.
    pub fn scene(&self) -> Scene {
        self.host.state().scene
    }

    /// The camera before the last step, unless that step cut.
    pub fn earlier_camera(&self) -> Option<Camera> {
        self.host.state().earlier_camera
    }

    pub fn pixel(&self, used: (PixelId, PixelOwner), world: &World) -> PixelState {
        let around = Surroundings { host: &self.host, controls: world.controls(), now: world.clock.now() };
        self.pixels.state(&self.lua, used, around)
    }

    /// Where its first function is written.
    pub fn pixel_place(&self, pixel: PixelId) -> Place {
        self.host.state().pixels[pixel.0][0].1.clone()
    }

    /// Tells the user, unless it has told them this already.
    pub fn warn(&self, fault: Fault) {
        self.host.warn(|| Some(fault));
    }

    /// Those that the top level declared, for the world to own.
    pub fn take_grids(&mut self) -> Grids {
        std::mem::take(&mut self.host.state().grids)
    }

    /// Since it loaded.
    pub fn costs(&self) -> ScriptCosts {
        self.host.costs.get()
    }

    /// Whether it has no timeline or handler left.
    pub fn is_idle(&self) -> bool {
        self.host.state().events.is_idle()
    }

    pub fn hears_clicks(&self) -> bool {
        self.host.state().events.handlers.contains_key("click")
    }

    /// Starts the time limit anew, and notes where the objects and the camera are.
    pub fn begin_step(&mut self) {
        self.host.renew_deadline();
        let state = &mut *self.host.state();
        state.objects.iter_mut().for_each(|object| object.previous = object.pose);
        state.earlier_camera = Some(state.scene.camera);
    }

    pub fn set_parameter(&self, name: &str, value: &Value) -> Result<()> {
        api::set_parameter(&self.lua, &self.host, name, value)
    }

    pub fn set_mouse(&self, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
        api::set_mouse(&self.lua, &self.host, mouse, pointer)
    }

    pub fn set_button(&self, name: &str, down: bool) -> Result<()> {
        api::set_button(&self.lua, &self.host, name, down)
    }

    /// Calls the handlers of `key` or `click`.
    pub fn announce_press(&mut self, world: &mut World, button: &str) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.announce_press(button))
    }

    /// Calls the handlers of `step`.
    pub fn announce_step(&mut self, world: &mut World) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.announce_step())
    }

    /// Calls the handlers of a host's event.
    pub fn send(&mut self, world: &mut World, name: &str, values: &[(String, Value)]) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.send(name, values))
    }

    /// Has the timelines that wait for the next step wake at `start`.
    pub fn wake_yielded(&mut self, start: f64) {
        self.host.state().events.wake_yielded(start);
    }

    /// Runs the timelines that wake by the end of the step under way, in order.
    pub fn run_timelines(&mut self, world: &mut World) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.timelines, |dispatcher| dispatcher.run_timelines())
    }

    /// Notes where the colliders that move are, once the step's timelines and handlers have run.
    pub fn follow_colliders(&mut self, world: &mut World) -> Result<()> {
        let Script { host, hooks, .. } = self;
        following::step(host, world, &mut HookRunner { hooks, host })
    }

    /// Has its moving colliders go on from where those of `old` were.
    pub fn inherit_colliders(&mut self, old: &Script) {
        following::inherit(&self.host, &old.host);
    }

    fn dispatch(
        &mut self,
        world: &mut World,
        cost: fn(&mut ScriptCosts) -> &mut Duration,
        work: impl FnOnce(&mut Dispatcher<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.is_idle() {
            return Ok(());
        }
        let Script { lua, host, hooks, .. } = self;
        let dispatcher = &mut Dispatcher { lua, host, world, scripts: &mut HookRunner { hooks, host } };
        host.timed(cost, || host.enter(|| work(dispatcher)))
    }

    /// Lends the means of running its hooks.
    pub fn with_hooks<R>(&mut self, work: impl FnOnce(&mut dyn Scripts) -> R) -> R {
        let Script { host, hooks, .. } = self;
        host.enter(|| work(&mut HookRunner { hooks, host }))
    }

    /// Why a function is interpreted; `None` if it is compiled.
    pub fn refusal(&mut self, controls: &Controls, function: ScriptId) -> Option<Refusal> {
        self.host.enter(|| self.hooks.refusal(&self.host, controls, function))
    }

    /// Completes a fault on its way out, with a file, the text of its line and any name that is missing.
    pub fn finish(&self, fault: Fault) -> Fault {
        self.host.finish(fault)
    }
}
