//! One script running on one set of particles: the step, and the swap of a reload.

mod input;
mod lingering;
mod report;
#[cfg(test)]
mod tests;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

pub(crate) use self::input::Input;
use self::lingering::Lingering;
pub(crate) use self::report::{HookReport, Mode};
pub(crate) use self::view::vector_at;
pub use self::view::{Emitter, Particles, Values};
use crate::effect::{Object, Parameter, Pose, Scene};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::lock::lock;
use crate::particles::Words;
pub(crate) use crate::script::Script;
use crate::script::{Engine, button_names};
pub use crate::sim::Counts;
pub(crate) use crate::sim::NanReport;
use crate::sim::{Now, World};

/// A running effect. It is `Send`.
pub(crate) struct Runtime {
    script: Script,
    /// Absent only inside a step, while it is lent to the script.
    engine: Option<Box<Engine>>,
    waiting: Vec<Input>,
    held: Held,
    /// Of objects and of emitters, since the step at which the script was swapped in.
    lingering: ([Lingering; 2], u64),
}

/// The input that outlasts a reload.
struct Held {
    mouse: (Vec2, Option<Vec3>),
    buttons: BTreeSet<String>,
    poses: BTreeMap<String, Pose>,
}

impl Runtime {
    /// Starts at time 0. The caller runs the scene's `prewarm` steps.
    pub fn start(script: Script) -> Runtime {
        Runtime::start_at(script, 0.0)
    }

    /// Starts with the clock at `time`, as if every emitter were new then.
    pub fn start_at(mut script: Script, time: f64) -> Runtime {
        let held = Held { mouse: (Vec2::splat(0.5), None), buttons: BTreeSet::new(), poses: BTreeMap::new() };
        let engine = Some(script.start(time));
        let mut runtime =
            Runtime { engine, script, waiting: Vec::new(), held, lingering: Default::default() };
        runtime.restore_input();
        runtime.linger(Default::default());
        runtime
    }

    /// Carries the clock, the particles, the mouse, the keys and the host's poses over to a newly loaded script.
    pub fn swap(&mut self, mut script: Script) {
        let (mut engine, shown) = (script.start(self.time()), self.shown_poses());
        if let Some(old) = self.engine.take() {
            engine.world.inherit(old.world);
        }
        (self.script, self.engine) = (script, Some(engine));
        self.restore_input();
        self.linger(shown);
    }

    fn shown_poses(&self) -> [Vec<(String, Pose)>; 2] {
        let objects = self.objects().into_iter().map(|object| (object.name, object.pose));
        let emitters = self.emitters().map(|emitter| (emitter.name().to_owned(), emitter.shown_pose()));
        [objects.collect(), emitters.collect()]
    }

    fn linger(&mut self, [shown_objects, shown_emitters]: [Vec<(String, Pose)>; 2]) {
        let ([objects, emitters], _) = std::mem::take(&mut self.lingering);
        let [declared_objects, declared_emitters] = self.shown_poses();
        let lingering = [
            objects.after(shown_objects, declared_objects),
            emitters.after(shown_emitters, declared_emitters),
        ];
        self.lingering = (lingering, self.world().clock.steps);
    }

    fn steps_since_swap(&self) -> u64 {
        self.world().clock.steps - self.lingering.1
    }

    /// This only replaces fields that exist, and so cannot run out of memory.
    fn restore_input(&mut self) {
        let _ = self.script.set_mouse(self.held.mouse.0, self.held.mouse.1);
        for name in &self.held.buttons {
            let _ = self.script.set_button(name, true, None);
        }
        let mut controls = lock(self.script.controls());
        self.held.poses.retain(|name, pose| {
            let index = controls.emitters.iter().position(|control| control.spec.name == *name);
            index.map(|index| controls.teleport(index, *pose)).is_some()
        });
    }

    fn world(&self) -> &World {
        &self.engine.as_ref().expect("a step puts the particles back").world
    }

    /// Checks an input and holds it for the next step. A bad one is an `Argument` fault.
    pub fn input(&mut self, input: Input) -> Result<()> {
        let refuse = |message: String| Err(Fault::new(FaultKind::Argument, message));
        match &input {
            Input::Parameter { name, value } => return self.script.set_parameter(name, value),
            Input::Mouse { mouse, pointer }
                if !(mouse.is_finite() && pointer.is_none_or(Vec3::is_finite)) =>
            {
                return refuse("the mouse's position must be finite".to_owned());
            }
            Input::Button { name, .. } if !button_names().any(|known| known == *name) => {
                return refuse(unknown_name("key", name, button_names()));
            }
            Input::Event { name, .. } if ["step", "key", "click"].contains(&name.as_str()) => {
                return refuse(format!("'{name}' is one of Ennead's own events; choose another name"));
            }
            Input::Pose { emitter, .. } if !self.emitters().any(|other| other.name() == emitter) => {
                return refuse(unknown_name(
                    "emitter",
                    emitter,
                    self.emitters().map(|emitter| emitter.name()),
                ));
            }
            Input::Pose { emitter, pose, .. }
                if !(pose.position.is_finite()
                    && pose.scale.is_finite()
                    && pose.rotation.is_normalized()) =>
            {
                return refuse(format!(
                    "the pose of emitter '{emitter}' must be finite, with a rotation of unit length"
                ));
            }
            Input::Mouse { .. } => _ = self.waiting.pop_if(|last| matches!(last, Input::Mouse { .. })),
            _ => {}
        }
        self.waiting.push(input);
        Ok(())
    }

    /// After a fault the clock has not moved and no particle is lost; swap in a script to go on.
    pub fn step(&mut self) -> Result<()> {
        let Runtime { script, engine, waiting, held, .. } = self;
        script.step(engine, |now| waiting.drain(..).try_for_each(|input| deliver(script, held, input, now)))
    }

    /// `fx.time` at the end of the last step.
    pub fn time(&self) -> f64 {
        self.world().clock.now().time
    }

    pub fn scene(&self) -> Scene {
        self.script.scene()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.script.parameters()
    }

    pub fn objects(&self) -> Vec<Object> {
        let mut objects = self.script.objects();
        for (index, object) in objects.iter_mut().enumerate() {
            match (self.steps_since_swap(), self.lingering.0[0].pose(index)) {
                (0, Some(pose)) => (object.previous, object.pose) = (pose, pose),
                (1, Some(pose)) => object.previous = pose,
                _ => {}
            }
        }
        objects
    }

    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        (0..self.world().emitters.len()).map(|index| Emitter { runtime: self, index })
    }

    /// Each hook entry, compiled now if it has not run yet.
    pub fn hooks(&mut self) -> Vec<HookReport> {
        self.engine.as_deref_mut().map(report::hooks).unwrap_or_default()
    }

    /// Nothing is alive, and no rate, burst, queued birth, timeline or handler could add more.
    pub fn has_ended(&self) -> bool {
        self.script.is_idle() && self.world().is_spent()
    }

    /// The first particle that the last step removed for a non-finite position, or else the
    /// first live one with a NaN in any attribute. It reads every particle.
    pub fn find_nan(&self) -> Option<NanReport> {
        let world = self.world();
        let mut pools = world
            .emitters
            .iter()
            .flat_map(|emitter| (0..emitter.kinds.len()).map(move |kind| (emitter, kind)));
        world.lost.clone().or_else(|| {
            pools.find_map(|(emitter, kind)| {
                let pool = &emitter.kinds[kind].pool;
                let mut columns = emitter.spec.schema.visible().flat_map(|attribute| attribute.slot.value());
                let row = columns.find_map(|column| match pool.words(column) {
                    Words::Same(word) => (f32::from_bits(word).is_nan() && !pool.is_empty()).then_some(0),
                    Words::Each(words) => words.iter().position(|&word| f32::from_bits(word).is_nan()),
                })?;
                Some(NanReport::new(emitter, kind, pool, row, world.clock.now()))
            })
        })
    }
}

fn deliver(script: &Script, held: &mut Held, input: Input, now: Now) -> Result<()> {
    match input {
        Input::Mouse { mouse, pointer } => {
            held.mouse = (mouse, pointer);
            script.set_mouse(mouse, pointer)
        }
        Input::Button { name, down } => {
            let changed = if down { held.buttons.insert(name.clone()) } else { held.buttons.remove(&name) };
            if changed { script.set_button(&name, down, Some(now)) } else { Ok(()) }
        }
        Input::Event { name, values } => script.send(&name, &values, now),
        Input::Pose { emitter, pose, teleport } => {
            let mut controls = lock(script.controls());
            // A reload may have taken the emitter away since the input came.
            match controls.emitters.iter().position(|control| control.spec.name == emitter) {
                Some(index) if teleport => controls.teleport(index, pose),
                Some(index) => controls.emitters[index].pose = pose,
                None => return Ok(()),
            }
            held.poses.insert(emitter, pose);
            Ok(())
        }
        Input::Parameter { name, value } => script.set_parameter(&name, &value),
    }
}
