//! One script running on one set of particles: the step, and the swap of a reload.

mod input;
mod poses;
mod report;
#[cfg(test)]
mod tests;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Vec2, Vec3};

pub(crate) use self::input::Input;
use self::poses::{CarriedPoses, NamedPoses};
pub(crate) use self::report::{HookReport, Mode};
pub(crate) use self::view::vector_at;
pub use self::view::{Emitter, Particles, Values};
use crate::effect::{Camera, Description, Needs, Object, Parameter, PixelId, PixelOwner, Pose, Scene};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::limits::Budget;
use crate::particles::Words;
pub(crate) use crate::script::{BoundPixel, LoadedScript, PixelState, ScriptCosts};
use crate::script::{Script, button_names, pixel_uses};
pub use crate::sim::Counts;
pub(crate) use crate::sim::NanReport;
use crate::sim::{InitialBirths, World};

/// A running effect. It is `Send`.
pub(crate) struct Runtime {
    description: Arc<Description>,
    script: Script,
    world: World,
    waiting: Vec<Input>,
    held: HeldInput,
    carried: CarriedPoses,
    /// The camera as it was shown before the last reload, unless that declared another.
    carried_camera: Option<Camera>,
}

/// The input that outlasts a reload.
#[derive(Clone)]
struct HeldInput {
    mouse: Vec2,
    pointer: Option<Vec3>,
    buttons: BTreeSet<String>,
    poses: BTreeMap<String, Pose>,
}

impl Runtime {
    /// Starts at time 0. The caller runs the scene's `prewarm` steps.
    pub fn start(script: LoadedScript) -> Runtime {
        Runtime::start_at(script, 0.0)
    }

    /// Starts with the clock at `time`, as if every emitter were new then.
    pub fn start_at(LoadedScript { description, births, mut script }: LoadedScript, time: f64) -> Runtime {
        let held = HeldInput {
            mouse: Vec2::splat(0.5),
            pointer: None,
            buttons: BTreeSet::new(),
            poses: BTreeMap::new(),
        };
        let world = new_world(&description, births, &mut script, time);
        let mut runtime = Runtime {
            description,
            script,
            world,
            waiting: Vec::new(),
            held,
            carried: CarriedPoses::default(),
            carried_camera: None,
        };
        runtime.restore_input();
        runtime.carry_poses(NamedPoses::default());
        runtime
    }

    /// Carries the clock, the particles, the mouse, the keys and the host's poses over to a newly loaded script.
    pub fn swap(&mut self, LoadedScript { description, births, mut script }: LoadedScript) {
        let (world, shown) = (new_world(&description, births, &mut script, self.time()), self.shown_poses());
        let camera = Some(self.scene().camera);
        let old = std::mem::replace(&mut self.world, world);
        self.world.inherit(old);
        script.inherit_colliders(&self.script);
        self.carried_camera = camera.filter(|_| description.scene.camera == self.declared_camera());
        (self.description, self.script) = (description, script);
        self.restore_input();
        self.carry_poses(shown);
    }

    fn shown_poses(&self) -> NamedPoses {
        let objects = self.objects().into_iter().map(|object| (object.name, object.pose));
        let emitters = self.emitters().map(|emitter| (emitter.name().to_owned(), emitter.shown_pose()));
        NamedPoses { objects: objects.collect(), emitters: emitters.collect() }
    }

    fn carry_poses(&mut self, shown: NamedPoses) {
        // With none carried, things are shown where they are declared.
        let earlier = std::mem::take(&mut self.carried);
        self.carried = earlier.after_reload(shown, self.shown_poses(), self.world.clock.steps);
    }

    fn steps_since_swap(&self) -> u64 {
        self.world.clock.steps - self.carried.step
    }

    /// This only replaces fields that exist, and so cannot run out of memory.
    fn restore_input(&mut self) {
        let _ = self.script.set_mouse(self.held.mouse, self.held.pointer);
        for name in &self.held.buttons {
            let _ = self.script.set_button(name, true);
        }
        let controls = self.world.controls_mut();
        self.held.poses.retain(|name, pose| {
            controls.index_of(name).map(|index| controls.teleport(index, *pose)).is_some()
        });
    }

    /// Checks an input and holds it for the next step. A bad one is an `Argument` fault.
    pub fn input(&mut self, input: Input) -> Result<()> {
        let invalid = |message: String| Err(Fault::new(FaultKind::Argument, message));
        match &input {
            Input::Parameter { name, value } => return self.script.set_parameter(name, value),
            Input::Mouse { mouse, pointer }
                if !(mouse.is_finite() && pointer.is_none_or(Vec3::is_finite)) =>
            {
                return invalid("the mouse's position must be finite".to_owned());
            }
            Input::Button { name, .. } if !button_names().any(|known| known == *name) => {
                return invalid(unknown_name("key", name, button_names()));
            }
            Input::Event { name, .. } if ["step", "key", "click"].contains(&name.as_str()) => {
                return invalid(format!("'{name}' is one of Ennead's own events; choose another name"));
            }
            Input::Pose { emitter, .. } if !self.emitters().any(|other| other.name() == emitter) => {
                return invalid(unknown_name(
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
                return invalid(format!(
                    "the pose of emitter '{emitter}' must be finite, with a rotation of unit length"
                ));
            }
            Input::Mouse { .. } => _ = self.waiting.pop_if(|last| matches!(last, Input::Mouse { .. })),
            _ => {}
        }
        self.waiting.push(input);
        Ok(())
    }

    /// After a fault the clock has not moved, and no particle is lost or born; swap in a script to go on.
    pub fn step(&mut self) -> Result<()> {
        self.script.begin_step();
        self.world.set_deadline(self.script.deadline().clone());
        let scripted = self.run_script();
        update_needs(&mut self.world, &mut self.script);
        scripted
            .and_then(|()| self.script.with_hooks(|hooks| self.world.step(hooks)))
            .inspect_err(|_| self.world.roll_back())
            .map_err(|fault| self.script.finish(fault))
    }

    /// What comes before the particles advance: input, timelines, the handlers of `step`, and the
    /// timelines that those start.
    fn run_script(&mut self) -> Result<()> {
        let Runtime { script, world, waiting, held, .. } = self;
        let (start, now) = (world.clock.now().time, world.clock.next());
        world.controls_mut().begin_step(start, now);
        world.controls_mut().is_handling_input = true;
        waiting.drain(..).try_for_each(|input| deliver(script, world, held, input))?;
        world.controls_mut().is_handling_input = false;
        script.wake_yielded(start);
        script.run_timelines(world)?;
        world.controls_mut().moment = start;
        if start < world.controls().closes_at - now.tolerance() {
            script.announce_step(world)?;
        }
        script.run_timelines(world)?;
        script.follow_colliders(world)
    }

    /// `fx.time` at the end of the last step.
    pub fn time(&self) -> f64 {
        self.world.clock.now().time
    }

    pub fn scene(&self) -> Scene {
        let scene = self.script.scene();
        Scene {
            camera: self.carried_camera.filter(|_| self.steps_since_swap() == 0).unwrap_or(scene.camera),
            ..scene
        }
    }

    /// As the script's top level left it.
    pub fn declared_camera(&self) -> Camera {
        self.description.scene.camera
    }

    /// Where the camera moved from in the last step. The first step after a load has no such move.
    pub fn earlier_camera(&self) -> Camera {
        self.script.earlier_camera().filter(|_| self.steps_since_swap() > 1).unwrap_or(self.scene().camera)
    }

    pub fn pixel(&self, pixel: PixelId, owner: PixelOwner) -> PixelState {
        self.script.pixel((pixel, owner), &self.world)
    }

    /// Fails if a `pixel` cannot run as things now stand.
    pub fn check_pixels(&self) -> Result<()> {
        let mut uses = pixel_uses(&self.description.emitters, &self.script.objects()).into_iter();
        uses.find_map(|(pixel, owner)| self.pixel(pixel, owner).fault).map_or(Ok(()), Err)
    }

    /// Tells the user, unless this load has told them already.
    pub fn warn(&self, fault: Fault) {
        self.script.warn(fault);
    }

    pub fn budget(&self) -> &Budget {
        self.script.budget()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.script.parameters()
    }

    pub fn objects(&self) -> Vec<Object> {
        let mut objects = self.script.objects();
        for (index, object) in objects.iter_mut().enumerate() {
            match (self.steps_since_swap(), self.carried.objects.get(index).copied()) {
                (0, Some(pose)) => (object.previous, object.pose) = (pose, pose),
                (1, Some(pose)) => object.previous = pose,
                _ => {}
            }
        }
        objects
    }

    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        (0..self.world.emitters.len()).map(|index| {
            let carried_pose = self.carried.emitters.get(index).filter(|_| self.steps_since_swap() == 0);
            Emitter { world: &self.world, index, carried_pose }
        })
    }

    /// Each hook entry, compiled now if it has not run yet.
    pub fn hooks(&mut self) -> Vec<HookReport> {
        let mut reports = report::hooks(&self.world, &mut self.script);
        reports.extend(report::pixels(&self.description.emitters, &self.script));
        reports
    }

    /// Why compiled hooks run on the tape, if they do.
    pub fn why_no_machine_code(&self) -> Option<&'static str> {
        self.world.why_no_machine_code()
    }

    /// From now on times every pass, so that [`HookReport::spent`] leaves nothing out.
    pub fn start_profiling(&mut self) {
        self.world.is_profiling = true;
    }

    pub fn hears_clicks(&self) -> bool {
        self.script.hears_clicks()
    }

    pub fn script_costs(&self) -> ScriptCosts {
        self.script.costs()
    }

    /// Nothing is alive, and no rate, burst, queued birth, timeline or handler could add more.
    pub fn has_ended(&self) -> bool {
        self.script.is_idle() && self.world.is_spent()
    }

    /// The first particle that the last step removed for a non-finite position, or else the
    /// first live one with a NaN in any attribute. It reads every particle.
    pub fn find_nan(&self) -> Option<NanReport> {
        let world = &self.world;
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
                Some(NanReport::new(&emitter.spec, kind, pool, row, world.clock.now()))
            })
        })
    }
}

fn new_world(description: &Description, births: InitialBirths, script: &mut Script, time: f64) -> World {
    let mut world =
        World::new(description, births, time, script.options(), script.budget(), script.deadline().clone());
    world.controls_mut().grids = script.take_grids();
    update_needs(&mut world, script);
    world
}

fn update_needs(world: &mut World, script: &mut Script) {
    let keep_previous = script.options().keep_previous;
    for (emitter, needs) in world.emitters.iter_mut().zip(script.changed_needs().unwrap_or_default()) {
        emitter.needs = Needs { previous: needs.previous || keep_previous, ..needs };
    }
}

fn deliver(script: &mut Script, world: &mut World, held: &mut HeldInput, input: Input) -> Result<()> {
    match input {
        Input::Mouse { mouse, pointer } => {
            (held.mouse, held.pointer) = (mouse, pointer);
            script.set_mouse(mouse, pointer)
        }
        Input::Button { name, down: true } if held.buttons.insert(name.clone()) => {
            script.set_button(&name, true)?;
            script.announce_press(world, &name)
        }
        Input::Button { name, down: false } if held.buttons.remove(&name) => script.set_button(&name, false),
        Input::Button { .. } => Ok(()),
        Input::Event { name, values } => script.send(world, &name, &values),
        Input::Pose { emitter, pose, teleport } => {
            let controls = world.controls_mut();
            // A reload may have taken the emitter away since the input came.
            match controls.index_of(&emitter) {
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
