//! What a game holds: effects that are loaded once, and played many times.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{Quat, Vec3};

use crate::assets::Files;
use crate::effect::{Placement, Steering, Value};
use crate::error::{Fault, FaultKind, Result};
use crate::live::Source;
use crate::live::effect::{check_options, steps_due};
use crate::live::saves::{Prompt, Saves};
use crate::math::random::Key;
use crate::options::Options;
use crate::runtime::{Command, Cue, Emitter, Event, InstanceId, LoadedScript, Runtime, Script, Template};

/// A stage's ids have its own number above this many bits.
const COUNT_BITS: u32 = 40;

/// An effect that a [`Stage`] has loaded. No id is ever used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EffectId(u64);

impl EffectId {
    /// The id as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// How an effect is played. Start from `Play::default()` or [`Play::at`], and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Where the effect's origin is.
    pub position: Vec3,
    /// How all of it is turned.
    pub rotation: Quat,
    /// How much larger all of it is.
    pub scale: f32,
    /// How much faster its time runs; 0 pauses it.
    pub speed: f64,
    /// With one, it is the effect as it runs alone with that seed. Without, each instance differs.
    pub seed: Option<u64>,
    /// Values for the script's `fx.params`, from the start.
    pub parameters: Vec<(String, Value)>,
}

impl Default for Play {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Play {
    /// At that place, and otherwise as the script is written.
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            rotation: Quat::IDENTITY,
            scale: 1.0,
            speed: 1.0,
            seed: None,
            parameters: Vec::new(),
        }
    }
}

/// An effect, in a Lua state of its own.
struct Loaded {
    files: Files,
    script: Script,
    template: Arc<Template>,
}

impl Loaded {
    fn new(files: &Files, options: &Options) -> Result<Loaded> {
        let script = LoadedScript::blank(files, options)?.script;
        Ok(Loaded { files: files.clone(), template: script.main_effect()?, script })
    }
}

/// Plays any number of effects, each any number of times. It is `Send`.
///
/// Unlike an [`Effect`](crate::Effect) it keeps no history, and a fault in one instance stops only that one.
///
/// ```
/// use ennead::{Event, Options, Play, Source, Stage, glam::Vec3};
///
/// let mut stage = Stage::new(Options::default())?;
/// let script = "fx.emitter { bursts = { { count = 20 } }, init = { lifetime = 0.5 } }";
/// let puff = stage.load(Source::text("puff.lua", script))?;
/// let instance = stage.play(puff, &Play::at(Vec3::X))?;
/// stage.advance(1.0)?;
/// assert_eq!(stage.poll_event(), Some(Event::Finished { instance }));
/// # Ok::<(), ennead::Fault>(())
/// ```
pub struct Stage {
    pub(crate) runtime: Runtime,
    pub(crate) options: Options,
    effects: BTreeMap<EffectId, Loaded>,
    saves: Saves<EffectId>,
    next_effect: u64,
    plays: u64,
    /// The part of a step that `advance` has been given and has not used.
    owed: f64,
}

impl Stage {
    /// It takes `options.hz` steps a second, or 60.
    pub fn new(options: Options) -> Result<Self> {
        static STAGES: AtomicU64 = AtomicU64::new(1);
        check_options(&options)?;
        let first = STAGES.fetch_add(1, Relaxed) << COUNT_BITS;
        let blank = LoadedScript::blank(&Files::in_memory("stage", ""), &options)?;
        Ok(Stage {
            runtime: Runtime::hosted(blank, first + 1),
            options,
            effects: BTreeMap::new(),
            saves: Saves::default(),
            // They count down, so that no effect has the bits of an instance.
            next_effect: first + (1 << COUNT_BITS) - 1,
            plays: 0,
            owed: 0.0,
        })
    }

    /// Loads a script, and runs its top level once to check it.
    pub fn load(&mut self, source: Source) -> Result<EffectId> {
        let (id, loaded) = (EffectId(self.next_effect), Loaded::new(&source.0.afresh(), &self.options)?);
        self.next_effect -= 1;
        self.effects.insert(id, loaded);
        Ok(id)
    }

    /// Kills its instances, and frees it.
    pub fn unload(&mut self, effect: EffectId) -> Result<()> {
        self.effects.remove(&effect).ok_or_else(|| unknown(effect))?;
        self.saves.forget(effect);
        let own = self.runtime.hosted_instances().filter(|&(_, of)| of == effect.0);
        Vec::from_iter(own).into_iter().try_for_each(|(id, _)| self.runtime.command(id, Command::Kill))?;
        self.runtime.sweep();
        Ok(())
    }

    fn loaded(&self, effect: EffectId) -> Result<&Loaded> {
        self.effects.get(&effect).ok_or_else(|| unknown(effect))
    }

    /// The name and the default of each of its parameters, in source order.
    pub fn parameters(&self, effect: EffectId) -> Result<Vec<(String, Value)>> {
        let parameters = self.loaded(effect)?.template.parameters().unwrap_or_default();
        Ok(parameters.iter().map(|parameter| (parameter.name.clone(), parameter.default.clone())).collect())
    }

    /// Runs the script's top level for a new instance, whose clock starts with the next step.
    pub fn play(&mut self, effect: EffectId, play: &Play) -> Result<InstanceId> {
        let &Play { position, rotation, scale, speed, seed, ref parameters } = play;
        let steering = Steering { placement: Placement { position, rotation, scale }, speed };
        let steering = steering.checked(FaultKind::Argument)?;
        let Loaded { script, template, .. } = self.effects.get_mut(&effect).ok_or_else(|| unknown(effect))?;
        let accept = |(name, value): &(String, Value)| {
            template.accept(name, value.clone(), FaultKind::Argument).map(|value| (name.clone(), value))
        };
        let values = parameters.iter().map(accept).collect::<Result<_>>()?;
        self.plays += 1;
        let seed = seed.unwrap_or_else(|| Key(self.options.seed).with_name("instance").with(self.plays).0);
        self.runtime.play(script, effect.0, Cue { template: template.clone(), seed, values }, steering)
    }

    /// Moves its emitters there over the next step. Particles in world space are left behind.
    pub fn set_position(&mut self, instance: InstanceId, position: Vec3) -> Result<()> {
        self.runtime.steer(instance, |steering| steering.placement.position = position)
    }

    /// Turns its emitters about its position, over the next step.
    pub fn set_rotation(&mut self, instance: InstanceId, rotation: Quat) -> Result<()> {
        self.runtime.steer(instance, |steering| steering.placement.rotation = rotation)
    }

    /// Scales all of it, live particles too, about its position.
    pub fn set_scale(&mut self, instance: InstanceId, scale: f32) -> Result<()> {
        self.runtime.steer(instance, |steering| steering.placement.scale = scale)
    }

    /// Scales the length of its steps; 0 pauses it.
    pub fn set_speed(&mut self, instance: InstanceId, speed: f64) -> Result<()> {
        self.runtime.steer(instance, |steering| steering.speed = speed)
    }

    /// For the next step. If the script's top level read the parameter, that runs again, as after a save.
    pub fn set_parameter(&mut self, instance: InstanceId, name: &str, value: impl Into<Value>) -> Result<()> {
        self.runtime.command(instance, Command::Set(name.to_owned(), value.into()))
    }

    /// Sends an event to its `fx.on(name, ...)` handlers, which run in the next step.
    pub fn send(&mut self, instance: InstanceId, name: &str, values: &[(&str, Value)]) -> Result<()> {
        let values = values.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        self.runtime.command(instance, Command::Send(name.to_owned(), values))
    }

    /// Ends its births. It finishes once its particles have lived out.
    pub fn stop(&mut self, instance: InstanceId) -> Result<()> {
        self.runtime.command(instance, Command::Stop)
    }

    /// Ends it at once.
    pub fn kill(&mut self, instance: InstanceId) -> Result<()> {
        self.runtime.command(instance, Command::Kill)
    }

    /// True of any id that is not that of one of its live instances.
    pub fn is_finished(&self, instance: InstanceId) -> bool {
        !self.runtime.is_playing(instance)
    }

    /// Those that have not finished, from the oldest.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.runtime.hosted_instances().map(|(id, _)| id)
    }

    /// Takes one fixed step. A fault in an instance is an [`Event::Failed`], and no error here.
    pub fn step(&mut self) -> Result<()> {
        self.runtime.step()
    }

    /// Takes the steps that fit in `seconds` and keeps the rest for the next call. Returns how many it took.
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        let (steps, owed) = steps_due(self.owed, seconds, self.runtime.scene().hz)?;
        (0..steps).try_for_each(|_| self.step())?;
        self.owed = owed;
        Ok(steps)
    }

    /// The share of a step that [`advance`](Self::advance) has left over, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.owed.clamp(0.0, 1.0) as f32
    }

    /// Takes the oldest event. Past 16 MiB of them, the oldest are dropped.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.runtime.poll_event()
    }

    /// The emitters of every instance, from the oldest.
    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        self.runtime.emitters()
    }

    /// Reads an effect's files again, and reloads it if any has changed. Its instances keep their particles and
    /// their clocks. Returns whether it reloaded. After an error the old script runs on.
    pub fn reload(&mut self, effect: EffectId) -> Result<bool> {
        self.reload_if_changed(effect, Prompt::Host)
    }

    /// As [`reload`](Self::reload) for every effect, but cheap enough to call every frame. If several fail at once,
    /// it returns the first one's fault.
    pub fn reload_if_saved(&mut self) -> Result<bool> {
        if !self.options.watch {
            return Ok(false);
        }
        let saved = self.saves.saved(self.effects.iter().map(|(&id, loaded)| (id, &loaded.files)))?;
        let reloads =
            Vec::from_iter(saved.into_iter().map(|effect| self.reload_if_changed(effect, Prompt::Save)));
        reloads.into_iter().try_fold(false, |any, reloaded| Ok(any | reloaded?))
    }

    /// Reloads it from another source, as if that had been saved over its script.
    pub fn reload_from(&mut self, effect: EffectId, source: Source) -> Result<()> {
        self.loaded(effect)?;
        self.adopt(effect, Loaded::new(&source.0.afresh(), &self.options)?);
        self.saves.forget(effect);
        Ok(())
    }

    fn reload_if_changed(&mut self, effect: EffectId, prompt: Prompt) -> Result<bool> {
        let running = &self.effects.get(&effect).ok_or_else(|| unknown(effect))?.files;
        let loaded = self.saves.reload(effect, running, prompt, |files| Loaded::new(files, &self.options))?;
        Ok(loaded.map(|loaded| self.adopt(effect, loaded)).is_some())
    }

    fn adopt(&mut self, effect: EffectId, mut loaded: Loaded) {
        self.runtime.follow_effect(effect.0, &mut loaded.script, &loaded.template);
        self.effects.insert(effect, loaded);
    }
}

fn unknown(effect: EffectId) -> Fault {
    let message =
        format!("there is no effect {:#x}: it has been unloaded, or is not of this stage", effect.0);
    Fault::new(FaultKind::Argument, message)
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (effects, instances) = (self.effects.len(), self.instances().count());
        f.debug_struct("Stage")
            .field("effects", &effects)
            .field("instances", &instances)
            .finish_non_exhaustive()
    }
}
