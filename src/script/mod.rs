//! Everything that knows of Lua. A script's top level becomes a plain description of emitters;
//! its functions stay here, behind [`Scripts`](crate::sim::Scripts).
//!
//! - `source` and `syntax` read a file; `sandbox` makes Lua's state; `calls` calls into it.
//! - `host` and `state` are what the Rust functions that Lua calls share; `read` reads their arguments.
//! - Scripts in one Lua state share an `engine`, and those with the same globals a `realm`.
//! - `top_level` runs a script, and `parts` the instances that it plays of a `template`.
//! - `declare` reads emitters and kinds, and `api` is the rest of what scripts call.
//! - `hooks` runs functions for particles, through `programs` or the interpreter in `raw`.
//! - `pixels` makes shaders of those that run for each pixel.
//! - `heap` reads Luau's objects in place, for those programs.
//! - `following` keeps the last poses of colliders that move.
//! - `needs` finds the history that each emitter keeps, and `costs` is the time spent outside hooks.
//! - `lull` tells that an instance's script has nothing to do.

mod api;
mod calls;
mod costs;
mod declare;
mod engine;
mod errors;
mod following;
mod heap;
mod hints;
mod hooks;
mod host;
mod lull;
mod needs;
mod parts;
mod pixels;
mod programs;
mod raw;
mod read;
mod realm;
mod sandbox;
mod shelf;
mod source;
mod state;
mod template;
mod terrain;
mod top_level;
mod warnings;

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, Vec3};
use mlua::Lua;

use self::api::Dispatcher;
pub(crate) use self::api::{button_names, require_event_name};
pub(crate) use self::costs::ScriptCosts;
use self::engine::Engine;
use self::hooks::{HookRunner, Hooks};
pub(crate) use self::host::Cue;
use self::host::{Host, Played};
pub(crate) use self::lull::Lull;
use self::needs::EmitterNeeds;
use self::parts::Occasion;
use self::pixels::ScriptPixels;
pub(crate) use self::pixels::pixel_uses;
pub(crate) use self::programs::{BoundPixel, PixelState};
use self::programs::{Compiler, Surroundings};
use self::raw::Interrupter;
use self::realm::Realm;
pub(crate) use self::state::{Command, Kept, Order, Remote};
use self::state::{Parameters, State};
use self::template::Lineage;
pub(crate) use self::template::{EffectName, Template};
use crate::assets::{Files, ReadPolicy, Track, plain_path};
use crate::compile::Refusal;
use crate::effect::{
    Camera, Description, Needs, Object, Parameter, PixelId, PixelOwner, Place, Placement, Scene, ScriptId,
    Setting, Value,
};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Cancel, Deadline, HZ};
use crate::lock::lock;
use crate::options::Options;
use crate::sim::grids::Grids;
use crate::sim::{Controls, InitialBirths, Scripts, Workshop, World};

/// What timelines and handlers work on.
type Lent<'a> = (&'a mut World, &'a mut Workshop);

/// A Lua state, which lives while any script of it does.
struct Interpreter {
    lua: Lua,
    compiler: Compiler,
    _interrupter: Interrupter,
}

impl Interpreter {
    /// With the host of its first script, which has that name.
    fn new(
        files: &Files,
        name: EffectName,
        options: &Options,
        cancel: &Cancel,
    ) -> Result<(Arc<Interpreter>, Host)> {
        if options.hz.is_some_and(|hz| !HZ.contains(&hz)) {
            return Err(Fault::new(FaultKind::Argument, "hz must be from 1 to 10,000"));
        }
        let files = files.with_policy(ReadPolicy { allow: options.allow.clone(), confine: options.confine });
        let host = Host::new(
            &Arc::new(Engine::new(options, cancel)),
            Arc::new(Realm::new(Arc::new(files), Arc::default())),
            Lineage { name, outer: None },
            options.seed,
            Deadline::new(options.limits.seconds, cancel),
        );
        let (lua, compiler) = host.enter(|| sandbox::new_state(&host)).map_err(|fault| host.finish(fault))?;
        Ok((Arc::new(Interpreter { _interrupter: Interrupter::new(&lua), lua, compiler }), host))
    }
}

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
        let (interpreter, host) = Interpreter::new(files, name, options, cancel)?;
        host.state().keeping.offered = kept;
        let (lua, parameters) =
            (&interpreter.lua, Parameters { settings: settings.to_vec(), ..Parameters::default() });
        let run = || {
            let main = host.load_file(lua, host.files.main_path())?;
            let description = top_level::run(lua, &host, (&main, ()), parameters, time)?;
            top_level::require_contents(&host, &description)?;
            warnings::warn_of_mistakes(lua, &host, &description.emitters).map(|()| description)
        };
        let description = host.enter(run).map_err(|fault| host.finish(fault))?;
        host.state().is_timed = true;
        let pixels = ScriptPixels::new(&interpreter.compiler, &description.emitters);
        pixels.check(lua, &host, &description, time).map_err(|fault| host.finish(fault))?;
        Ok(LoadedScript::assemble(&interpreter, host, description))
    }

    /// One that has run nothing.
    pub fn blank(files: &Files, options: &Options) -> Result<LoadedScript> {
        let name = EffectName::Function { declarer: u64::MAX, ordinal: 0 };
        let (interpreter, host) = Interpreter::new(files, name, options, &Cancel::default())?;
        let scene = Scene { hz: options.hz.unwrap_or(Scene::default().hz), ..Scene::default() };
        host.state().scene = scene;
        Ok(LoadedScript::assemble(&interpreter, host, Description { scene, emitters: Vec::new() }))
    }

    fn assemble(interpreter: &Arc<Interpreter>, host: Host, description: Description) -> LoadedScript {
        let (Interpreter { lua, compiler, .. }, specs) = (&**interpreter, &description.emitters);
        let (needs, pixels) = (EmitterNeeds::new(lua, &host, specs), ScriptPixels::new(compiler, specs));
        let hooks = Hooks::new(lua, &host, compiler, specs);
        let births = host.initial_births.replace(InitialBirths::new(&host.options.limits, &host.budget));
        let script = Script { host, hooks, pixels, needs, interpreter: interpreter.clone() };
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

/// A script in its Lua state. It holds no particles: those of its functions that need them are lent them.
pub(crate) struct Script {
    host: Host,
    hooks: Hooks,
    pixels: ScriptPixels,
    needs: EmitterNeeds,
    interpreter: Arc<Interpreter>,
}

/// Effects within effects.
impl Script {
    /// For a [blank](LoadedScript::blank) script: the effect in its main file, for a host to play.
    pub fn main_effect(&self) -> Result<Arc<Template>> {
        let (Interpreter { lua, compiler, .. }, host) = (&*self.interpreter, &self.host);
        let path = plain_path(host.files.main_path());
        let template =
            host.enter(|| parts::file_effect(lua, host, compiler, &path, || (*host.files).clone()));
        template.map_err(|fault| host.finish(fault))
    }

    /// Runs the top level of an instance that this script plays. With a `time`, it replaces a live one.
    pub fn declare(&mut self, cue: &Cue, time: Option<f64>) -> Result<LoadedScript> {
        self.declare_on(cue, time.unwrap_or(0.0), time.map_or(Occasion::Play, |_| Occasion::Again))
    }

    /// Runs the top level of this instance again, as it would be now with another cue.
    pub fn declare_again(&mut self, cue: &Cue, time: f64) -> Result<LoadedScript> {
        self.declare_on(cue, time, Occasion::Itself)
    }

    fn declare_on(&mut self, cue: &Cue, time: f64, occasion: Occasion) -> Result<LoadedScript> {
        self.host.set_deadline(&self.new_deadline());
        let Interpreter { lua, compiler, .. } = &*self.interpreter;
        let (host, description) = parts::declare(lua, &self.host, compiler, cue, time, occasion)?;
        Ok(LoadedScript::assemble(&self.interpreter, host, description))
    }

    /// No other script in its Lua state has the same.
    pub fn id(&self) -> u64 {
        self.host.id
    }

    /// The effect in that file, if any script in its Lua state has declared it.
    pub fn file_effect(&self, path: &std::path::Path) -> Option<Arc<Template>> {
        lock(&self.host.engine.file_effects).get(path).cloned()
    }

    pub fn function_effect(&self, ordinal: usize) -> Option<Arc<Template>> {
        self.host.function_effects.borrow().get(ordinal).cloned()
    }

    pub fn take_played(&mut self) -> Vec<NewInstance> {
        let new = |Played { host, description, cue, remote, moment }| NewInstance {
            script: LoadedScript::assemble(&self.interpreter, host, description),
            cue,
            remote,
            moment,
        };
        self.host.played.take().into_iter().map(new).collect()
    }

    /// Whether it has played, asked for or sent anything that has not been taken.
    pub fn has_news(&self) -> bool {
        !(self.host.played.borrow().is_empty() && self.host.state().outbox.is_empty())
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        self.host.state().outbox.take()
    }

    /// Whether only running the top level again can change that parameter.
    pub fn reads_at_load(&self, name: &str) -> bool {
        self.host.state().parameters.is_read_at_load(name)
    }

    pub fn note_change(&self) {
        self.host.note_change();
    }

    pub fn time_calls(&mut self) {
        self.host.state().is_timed = true;
    }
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
        self.pixels.state(&self.interpreter.lua, used, around)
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

    /// Call it after its part of a step. It is `None` if the next has more for it than its hooks.
    pub fn lull(&self) -> Option<Lull> {
        let State { events, following, objects, .. } = &*self.host.state();
        let is_busy = !events.yielded.is_empty()
            || events.handlers.contains_key("step")
            || following.follower.is_some()
            || objects.iter().any(|object| object.previous != object.pose);
        let watch = || self.hooks.watch(&self.host);
        (!is_busy).then(|| Lull::new(events.next_wake(), &self.host.realm, watch(), &self.interpreter.lua))
    }

    pub fn hears(&self, event: &str) -> bool {
        self.host.state().events.handlers.contains_key(event)
    }

    /// One for a step that starts now.
    pub fn new_deadline(&self) -> Deadline {
        Deadline::new(self.host.options.limits.seconds, &self.host.engine.cancel)
    }

    pub fn set_deadline(&mut self, deadline: &Deadline) {
        self.host.set_deadline(deadline);
    }

    /// Notes where the objects and the camera are. The step ends at `time`.
    pub fn begin_step(&mut self, deadline: &Deadline, time: f64) {
        self.host.set_deadline(deadline);
        let state = &mut *self.host.state();
        state.objects.iter_mut().for_each(|object| object.previous = object.pose);
        state.earlier_camera = Some(state.scene.camera);
        state.sound_clock.iter().for_each(|clock| *lock(clock) = time);
    }

    pub fn set_parameter(&self, name: &str, value: &Value) -> Result<()> {
        api::set_parameter(&self.interpreter.lua, &self.host, name, value)
    }

    pub fn set_mouse(&self, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
        api::set_mouse(&self.interpreter.lua, &self.host, mouse, pointer)
    }

    pub fn set_button(&self, name: &str, down: bool) -> Result<()> {
        api::set_button(&self.interpreter.lua, &self.host, name, down)
    }

    /// Calls the handlers of `key` or `click`.
    pub fn announce_press(&mut self, world: Lent<'_>, button: &str, frame: &Placement) -> Result<()> {
        self.dispatch(
            world,
            |costs| &mut costs.handlers,
            |dispatcher| dispatcher.announce_press(button, frame),
        )
    }

    /// Calls the handlers of `step`.
    pub fn announce_step(&mut self, world: Lent<'_>) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.announce_step())
    }

    /// Calls the handlers of a host's event.
    pub fn send(&mut self, world: Lent<'_>, name: &str, values: &[(String, Value)]) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.send(name, values))
    }

    /// Calls the handlers of an event whose values are a list.
    pub fn send_list(&mut self, world: Lent<'_>, name: &str, values: &[Value]) -> Result<()> {
        self.dispatch(world, |costs| &mut costs.handlers, |dispatcher| dispatcher.send_list(name, values))
    }

    /// Has the timelines that wait for the next step wake at `start`.
    pub fn wake_yielded(&mut self, start: f64) {
        self.host.state().events.wake_yielded(start);
    }

    /// Runs the timelines that wake by the end of the step under way, in order.
    pub fn run_timelines(&mut self, world: Lent<'_>) -> Result<()> {
        let now = world.0.clock.next();
        if self.host.state().events.next_wake() > now.time + now.tolerance() {
            return Ok(());
        }
        self.dispatch(world, |costs| &mut costs.timelines, |dispatcher| dispatcher.run_timelines())
    }

    /// Notes where the colliders that move are, once the step's timelines and handlers have run.
    pub fn follow_colliders(&mut self, world: Lent<'_>) -> Result<()> {
        let Script { host, hooks, .. } = self;
        following::step(host, world, &mut HookRunner { hooks, host })
    }

    /// Has its moving colliders, and what it keeps, go on from where those of `old` are.
    pub fn inherit(&mut self, old: &Script) {
        following::inherit(&self.host, &old.host);
        if self.keeps_anything() {
            let inherited = api::inherit_kept(&self.interpreter.lua, &self.host, &old.kept());
            self.host.warn(|| {
                Some(self.finish(inherited.err()?.noting("while carrying over what fx.keep holds")))
            });
            self.host.note_change();
        }
    }

    pub fn keeps_anything(&self) -> bool {
        !self.host.state().keeping.values.is_empty()
    }

    /// A copy of what `fx.keep` holds now.
    pub fn kept(&self) -> Kept {
        api::copy_kept(&self.interpreter.lua, &self.host)
    }

    pub fn tracks(&self) -> Vec<Track> {
        self.host.state().tracks.clone()
    }

    fn dispatch(
        &mut self,
        (world, workshop): Lent<'_>,
        cost: fn(&mut ScriptCosts) -> &mut Duration,
        work: impl FnOnce(&mut Dispatcher<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.is_idle() {
            return Ok(());
        }
        let Script { interpreter, host, hooks, .. } = self;
        let lua = &interpreter.lua;
        let dispatcher =
            &mut Dispatcher { lua, host, world, workshop, scripts: &mut HookRunner { hooks, host } };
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
