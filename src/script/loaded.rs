//! A script whose top level has run, and what the runtime can ask of it between steps.

use std::sync::Arc;

use super::costs::ScriptCosts;
use super::hooks::Hooks;
use super::host::Host;
use super::lua_state::LuaState;
use super::needs::EmitterNeeds;
use super::pixels::ScriptPixels;
use super::programs::{PixelState, Surroundings};
use super::state::Kept;
use super::{api, following};
use crate::assets::Track;
use crate::compile::Refusal;
use crate::effect::{Camera, Needs, Object, Parameter, PixelId, PixelOwner, Place, Scene, ScriptId};
use crate::error::Fault;
use crate::limits::{Budget, Deadline};
use crate::options::Options;
use crate::sim::grids::Grids;
use crate::sim::{Controls, World};

/// A script in its Lua state. It holds no particles: those of its functions that need them are lent them.
pub(crate) struct Script {
    pub(super) host: Host,
    pub(super) hooks: Hooks,
    pub(super) pixels: ScriptPixels,
    pub(super) needs: EmitterNeeds,
    pub(super) lua_state: Arc<LuaState>,
}

impl Script {
    /// No other script in its Lua state has the same.
    pub fn id(&self) -> u64 {
        self.host.id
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
        self.pixels.state(&self.lua_state.lua, used, around)
    }

    /// Where its first function is written.
    pub fn pixel_place(&self, pixel: PixelId) -> Place {
        self.host.state().pixels[pixel.0][0].1.clone()
    }

    /// Tells the user, unless it has told them this already.
    pub fn warn(&self, fault: Fault) {
        self.host.warn_of_drawing(fault);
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

    /// Has its moving colliders, and what it keeps, go on from where those of `old` are.
    pub fn inherit(&mut self, old: &Script) {
        following::inherit(&self.host, &old.host);
        if self.keeps_anything() {
            let inherited = api::inherit_kept(&self.lua_state.lua, &self.host, &old.kept());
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
        api::copy_kept(&self.lua_state.lua, &self.host)
    }

    pub fn tracks(&self) -> Vec<Track> {
        self.host.state().tracks.clone()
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
