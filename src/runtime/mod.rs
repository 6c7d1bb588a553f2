//! One script running on one set of particles: the step, and the swap of a reload.

mod input;
mod report;
mod view;

pub(crate) use input::Input;
pub use report::Counts;
pub(crate) use report::{HookReport, Mode, NanReport};
pub use view::{Emitter, Particles, Values};

use crate::assets::Files;
use crate::effect::{Object, Parameter, Scene, Setting};
use crate::error::Result;
use crate::limits::Cancel;
use crate::options::Options;

/// A script whose top level has run. It is `Send`, so that it can load beside a running one.
pub(crate) struct Script;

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
        unimplemented!()
    }
    /// The scene, with `Options::hz` applied.
    pub fn scene(&self) -> Scene {
        unimplemented!()
    }
    /// In source order, with the settings that applied.
    pub fn parameters(&self) -> Vec<Parameter> {
        unimplemented!()
    }
}

/// A running effect. It is `Send`.
pub(crate) struct Runtime;

impl Runtime {
    /// Starts at time 0. The caller runs the scene's `prewarm` steps.
    pub fn start(script: Script) -> Runtime {
        unimplemented!()
    }
    /// Starts with the clock at `time`, as if every emitter were new then.
    pub fn start_at(script: Script, time: f64) -> Runtime {
        unimplemented!()
    }
    /// Carries the clock, the particles, the mouse and the keys over to a newly loaded script.
    pub fn swap(&mut self, script: Script) {
        unimplemented!()
    }
    /// Checks an input and holds it for the next step. A bad one is an `Argument` fault.
    pub fn input(&mut self, input: Input) -> Result<()> {
        unimplemented!()
    }
    /// After a fault the clock has not moved and no particle is lost; swap in a script to go on.
    pub fn step(&mut self) -> Result<()> {
        unimplemented!()
    }
    /// Steps taken, those of `prewarm` included.
    pub fn steps(&self) -> u64 {
        unimplemented!()
    }
    /// `fx.time` at the end of the last step.
    pub fn time(&self) -> f64 {
        unimplemented!()
    }
    pub fn files(&self) -> &Files {
        unimplemented!()
    }
    pub fn scene(&self) -> Scene {
        unimplemented!()
    }
    pub fn parameters(&self) -> Vec<Parameter> {
        unimplemented!()
    }
    pub fn objects(&self) -> Vec<Object> {
        unimplemented!()
    }
    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        std::iter::empty()
    }
    /// Each hook entry, compiled now if it has not run yet.
    pub fn hooks(&mut self) -> Vec<HookReport> {
        unimplemented!()
    }
    /// Nothing is alive, and no rate, burst, queued birth, timeline or handler could add more.
    pub fn has_ended(&self) -> bool {
        unimplemented!()
    }
    /// The first particle that the last step removed for a non-finite position, or else the
    /// first live one with a NaN in any attribute. It reads every particle.
    pub fn find_nan(&self) -> Option<NanReport> {
        unimplemented!()
    }
}
