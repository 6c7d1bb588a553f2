//! The effect that a host program holds.

use std::fmt;
use std::path::PathBuf;

use glam::{Vec2, Vec3};

use crate::effect::{Pose, Value};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::HZ;
use crate::live::saves::Saves;
use crate::live::{Monitor, Recipe, Source};
use crate::options::Options;
use crate::runtime::{Emitter, Event, Input, Runtime};

/// Sums of frame times that miss a step's end by less than this share of a step reach it.
pub(super) const ROUNDING: f64 = 1e-4;

/// More would look like a hang. A host that asks for them has most likely given the time of day.
const MOST_STEPS_DUE: f64 = (1_u64 << 32) as f64;

/// A running script and its particles. It is `Send`.
///
/// ```
/// use ennead::{Effect, Options, Source};
///
/// let script = "fx.emitter { name = 'sparks', rate = 100, init = { lifetime = 5 } }";
/// let mut effect = Effect::load(Source::text("sparks.lua", script), Options::default())?;
/// effect.advance(0.5)?;
/// assert_eq!(effect.emitter("sparks").unwrap().counts().alive, 50);
/// # Ok::<(), ennead::Fault>(())
/// ```
pub struct Effect {
    pub(crate) runtime: Runtime,
    pub(crate) recipe: Recipe,
    pub(crate) monitor: Monitor,
    pub(super) hz: f64,
    /// The part of a step that `advance` has been given and has not used.
    pub(super) owed: f64,
    pub(super) fault: Option<Fault>,
    /// The particles are what a run of the recipe from 0 would give; an edit in `keep` mode ends that.
    pub(super) straight: bool,
    pub(super) saves: Saves,
}

impl Effect {
    /// Loads the script at `path` with the default options.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Self::load(Source::file(path), Options::default())
    }

    /// Loads a script and runs its `prewarm`.
    pub fn load(source: Source, options: Options) -> Result<Self> {
        Self::load_with(source, options, &[])
    }

    /// Loads a script with some of its parameters set from the start, as `--set` does.
    pub fn load_with(source: Source, options: Options, parameters: &[(&str, Value)]) -> Result<Self> {
        check_options(&options)?;
        let parameters = parameters.iter().map(|(name, value)| (name.to_string(), value.clone()));
        Self::start(Recipe::new(&source.0, options, parameters), &Monitor::default())
    }

    /// Takes one fixed step. A fault pauses the effect: each later step returns the same fault,
    /// until a reload, restart or seek succeeds.
    pub fn step(&mut self) -> Result<()> {
        if self.fault.is_none() {
            self.fault = self.take_step().err();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Takes the steps that fit in `seconds` and keeps the rest for the next call, so that the
    /// result does not depend on the host's frame rate. Returns how many it took.
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        let (steps, owed) = steps_due(self.owed, seconds, self.hz)?;
        self.fault.clone().map_or(Ok(()), Err)?;
        (0..steps).try_for_each(|_| self.step())?;
        self.owed = owed;
        Ok(steps)
    }

    /// The share of a step that [`advance`](Self::advance) has left over, from 0 to 1. Draw
    /// particles that far from their previous positions to their present ones.
    pub fn fraction(&self) -> f32 {
        self.owed.clamp(0.0, 1.0) as f32
    }

    /// Seconds run, not counting the `prewarm`.
    pub fn time(&self) -> f64 {
        self.recipe.time
    }

    /// Steps a second.
    pub fn hz(&self) -> f64 {
        self.hz
    }

    /// The fault that has paused the effect, if one has.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }

    /// Whether nothing is alive and the script can add nothing more.
    pub fn has_ended(&self) -> bool {
        self.runtime.has_ended()
    }

    /// Takes the oldest event: what a script gave to `fx.send`, or the fault of an instance. Those of a prewarm or a
    /// replay are dropped, and so are the oldest past 16 MiB.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.runtime.poll_event()
    }

    /// The emitters, in the order declared, and then those of each instance.
    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        self.runtime.emitters()
    }

    /// The first emitter of that name.
    pub fn emitter(&self, name: &str) -> Option<Emitter<'_>> {
        self.emitters().find(|emitter| emitter.name() == name)
    }

    /// The pose of the `fx.object` of that name.
    pub fn object(&self, name: &str) -> Option<Pose> {
        self.runtime.objects().iter().find(|object| object.name == name).map(|object| object.pose)
    }

    /// Each parameter's name and value, in source order.
    pub fn parameters(&self) -> Vec<(String, Value)> {
        self.described_parameters().into_iter().map(|parameter| (parameter.name, parameter.value)).collect()
    }

    /// Sets `fx.input.mouse` (from 0 to 1, origin bottom left) and `fx.input.pointer`. Without a
    /// `pointer`, it is worked out from the script's camera.
    pub fn set_mouse(&mut self, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
        self.input(Input::Mouse { mouse, pointer })
    }

    /// Presses or releases a key or mouse button, such as `"w"`, `"space"` or `"mouse_left"`.
    pub fn set_button(&mut self, name: &str, down: bool) -> Result<()> {
        self.input(Input::Button { name: name.into(), down })
    }

    /// Sends an event to the script's `fx.on(name, ...)` handlers, which run in the next step.
    pub fn send(&mut self, name: &str, values: &[(&str, Value)]) -> Result<()> {
        let values = values.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        self.input(Input::Event { name: name.into(), values })
    }

    /// Moves an emitter to `pose` over the next step, with births spread along the way.
    /// The pose outlives reloads.
    pub fn set_pose(&mut self, emitter: &str, pose: Pose) -> Result<()> {
        self.input(Input::Pose { emitter: emitter.into(), pose, teleport: false })
    }

    /// Moves an emitter to `pose` at once, with no births on the way.
    pub fn teleport(&mut self, emitter: &str, pose: Pose) -> Result<()> {
        self.input(Input::Pose { emitter: emitter.into(), pose, teleport: true })
    }
}

/// How many whole steps `seconds` bring, after the share of one that is `owed`, and the share that is left.
pub(super) fn steps_due(owed: f64, seconds: f64, hz: f64) -> Result<(u64, f64)> {
    let owed = owed + checked_time(seconds)? * hz;
    let steps = (owed + ROUNDING).floor();
    if steps > MOST_STEPS_DUE {
        let message = format!("{seconds:e} s is more than 2^32 steps; give the time since the last call");
        return Err(Fault::new(FaultKind::Argument, message));
    }
    Ok((steps as u64, owed - steps))
}

pub(super) fn check_options(options: &Options) -> Result<()> {
    let complaint = match options {
        Options { hz: Some(hz), .. } if !HZ.contains(hz) => "`hz` must be from 1 to 10000",
        Options { threads: Some(0), .. } => "`threads` must be at least 1",
        Options { limits, .. } if limits.seconds.is_nan() || limits.seconds <= 0.0 => {
            "`limits.seconds` must be above 0"
        }
        _ => return Ok(()),
    };
    Err(Fault::new(FaultKind::Argument, format!("the option {complaint}")))
}

pub(super) fn checked_time(seconds: f64) -> Result<f64> {
    if seconds.is_finite() && seconds >= 0.0 {
        return Ok(seconds);
    }
    Err(Fault::new(FaultKind::Argument, format!("a time must be finite and not negative, not {seconds}")))
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let script = self.recipe.files.main_path();
        f.debug_struct("Effect").field("script", &script).field("time", &self.time()).finish_non_exhaustive()
    }
}
