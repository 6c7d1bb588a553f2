//! A main script, its world and its instances: the step, and the swap of a reload.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::events::Event;
use super::first_births::FirstBirths;
use super::input::Input;
use super::instances::{Instances, MAIN, Turns};
use super::player::{Player, Stimulus};
use crate::device::Device;
use crate::effect::{Camera, Parameter, Placement, Pose, Scene};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::limits::Budget;
use crate::options::Message;
use crate::script::{LoadedScript, button_names, require_event_name};
use crate::sim::{Clock, Simulator};

/// A running effect. It is `Send`.
pub(crate) struct Runtime {
    pub(super) main: Player,
    pub(super) instances: Instances,
    pub(super) simulator: Simulator,
    waiting: Vec<Input>,
    held: HeldInput,
    /// The camera as it was shown before the last reload, unless that declared another.
    carried_camera: Option<Camera>,
    first_births: FirstBirths,
    /// The emitters for which the last reload may have changed those.
    pub(super) edited_births: BTreeSet<String>,
}

/// The input that outlasts a reload.
#[derive(Clone)]
struct HeldInput {
    mouse: Vec2,
    pointer: Option<Vec3>,
    buttons: BTreeSet<String>,
    poses: BTreeMap<String, Pose>,
}

/// With the clock at `time`.
fn new_player(script: LoadedScript, time: f64) -> (Player, Simulator) {
    let (own, clock) = (&script.script, Clock::new(script.description.scene.hz, time));
    let (options, lap) = (own.options(), own.options().lap);
    let wanted = options
        .gpu
        .unwrap_or(script.description.scene.gpu)
        .then(|| Device::open(options.adapter.as_deref(), own.budget()));
    let warn = |cause: &String| {
        (options.on_message)(Message::Warning(format!("the effect runs on the CPU: {cause}")))
    };
    let mut simulator = Simulator::new(
        options,
        own.budget(),
        own.deadline().clone(),
        wanted.and_then(|opened| opened.inspect_err(warn).ok()),
    );
    let mut player = Player::new(script, clock, &mut simulator);
    player.world.controls_mut().closes_at = lap.unwrap_or(f64::INFINITY);
    (player, simulator)
}

impl Runtime {
    /// Starts at time 0. The caller runs the scene's `prewarm` steps.
    pub fn start(script: LoadedScript) -> Runtime {
        Runtime::start_at(script, 0.0)
    }

    /// Starts with the clock at `time`, as if every emitter were new then.
    pub fn start_at(script: LoadedScript, time: f64) -> Runtime {
        let held = HeldInput {
            mouse: Vec2::splat(0.5),
            pointer: None,
            buttons: BTreeSet::new(),
            poses: BTreeMap::new(),
        };
        let (main, simulator) = new_player(script, time);
        let (instances, first_births) = (Instances::new(main.world.clock.hz), FirstBirths::of(&main));
        let mut runtime = Runtime {
            main,
            instances,
            simulator,
            waiting: Vec::new(),
            held,
            carried_camera: None,
            first_births,
            edited_births: BTreeSet::new(),
        };
        runtime.restore_input();
        runtime.main.carry_poses();
        runtime.instances.hear(MAIN, &mut runtime.main, &mut runtime.simulator);
        runtime
    }

    /// Carries the clock, the particles, the instances, the mouse, the keys and the host's poses over to a newly
    /// loaded script.
    pub fn swap(&mut self, script: LoadedScript) {
        let (camera, declared) = (self.scene().camera, self.declared_camera());
        self.main.leave(&mut self.simulator);
        self.instances.leave(&mut self.simulator);
        let (main, simulator) = new_player(script, self.time());
        let earlier = std::mem::replace(&mut self.first_births, FirstBirths::of(&main));
        self.edited_births = self.first_births.changed_since(&earlier);
        let old = std::mem::replace(&mut self.main, main);
        self.main.inherit(old);
        let old = std::mem::replace(&mut self.simulator, simulator);
        self.simulator.has_warned_of_limit = old.has_warned_of_limit;
        self.main.world.count(&mut self.simulator);
        self.carried_camera = (declared == self.declared_camera()).then_some(camera);
        self.restore_input();
        self.main.carry_poses();
        self.instances.follow_main(self.main.world.clock.hz, &mut self.main, &mut self.simulator);
    }

    /// This only replaces fields that exist, and so cannot run out of memory.
    fn restore_input(&mut self) {
        let Player { script, world, .. } = &mut self.main;
        let _ = script.set_mouse(self.held.mouse, self.held.pointer);
        for name in &self.held.buttons {
            let _ = script.set_button(name, true);
        }
        let controls = world.controls_mut();
        self.held.poses.retain(|name, pose| {
            controls.index_of(name).map(|index| controls.teleport(index, *pose)).is_some()
        });
    }

    /// Checks an input and holds it for the next step. A bad one is an `Argument` fault.
    pub fn input(&mut self, input: Input) -> Result<()> {
        let invalid = |message: String| Err(Fault::new(FaultKind::Argument, message));
        let names = || self.main.description.emitters.iter().map(|spec| &spec.name);
        match &input {
            Input::Parameter { name, value } => return self.main.script.set_parameter(name, value),
            Input::Mouse { mouse, pointer }
                if !(mouse.is_finite() && pointer.is_none_or(Vec3::is_finite)) =>
            {
                return invalid("the mouse's position must be finite".to_owned());
            }
            Input::Button { name, .. } if !button_names().any(|known| known == *name) => {
                return invalid(unknown_name("key", name, button_names()));
            }
            Input::Event { name, .. } | Input::Message { name, .. } => {
                require_event_name(name, FaultKind::Argument)?
            }
            Input::Pose { emitter, .. } if !names().any(|other| other == emitter) => {
                return invalid(unknown_name("emitter", emitter, names()));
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

    /// After a fault of the main script the clock has not moved, and no particle is lost or born; swap in a script
    /// to go on. A fault of an instance pauses that alone.
    pub fn step(&mut self) -> Result<()> {
        let Runtime { main, instances, simulator, waiting, held, .. } = self;
        let (deadline, mut presses) = (&main.script.new_deadline(), Vec::new());
        simulator.begin_step(deadline);
        main.begin_step(simulator, deadline);
        let input =
            waiting.drain(..).try_for_each(|input| deliver(input, main, simulator, held, &mut presses));
        main.step_alone(input, simulator).or_else(|fault| check_device(simulator).and(Err(fault)))?;
        let turns = instances.step_alone(Turns { main, simulator, deadline, presses: &presses });
        if !simulator.crowds.is_empty() {
            let mut members = simulator.crowds.member_list();
            main.world.lend_members(&mut members);
            instances.lend_members(&mut members);
            simulator.step_crowds(members);
        }
        let ended = main.end_step(simulator, deadline);
        instances.end_step(simulator, deadline);
        // What a failed device gave back is zeros, from which any other fault may have come.
        check_device(simulator).and(ended).and(turns)
    }

    /// The oldest that has not been taken.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.instances.events.pop()
    }

    /// Drops those of a prewarm or a replay, which the host has no use for.
    pub fn forget_events(&mut self) {
        self.instances.events = Default::default();
    }

    /// `fx.time` at the end of the last step.
    pub fn time(&self) -> f64 {
        self.main.world.clock.now().time
    }

    pub fn scene(&self) -> Scene {
        let (scene, is_fresh) = (self.main.script.scene(), self.main.steps_since_swap() == 0);
        Scene { camera: self.carried_camera.filter(|_| is_fresh).unwrap_or(scene.camera), ..scene }
    }

    /// As the script's top level left it.
    pub fn declared_camera(&self) -> Camera {
        self.main.description.scene.camera
    }

    /// Where the camera moved from in the last step. The first step after a load has no such move.
    pub fn earlier_camera(&self) -> Camera {
        let earlier = self.main.script.earlier_camera();
        earlier.filter(|_| self.main.steps_since_swap() > 1).unwrap_or(self.scene().camera)
    }

    /// Tells the user, unless this load has told them already.
    pub fn warn(&self, fault: Fault) {
        self.main.script.warn(fault);
    }

    pub fn budget(&self) -> &Budget {
        self.main.script.budget()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.main.script.parameters()
    }

    /// Nothing is alive, and no rate, burst, queued birth, timeline, handler or instance could add more.
    pub fn has_ended(&self) -> bool {
        self.main.has_ended() && self.instances.iter().next().is_none()
    }
}

/// Starts the graphics device on its work so far, and fails if it has.
fn check_device(simulator: &Simulator) -> Result<()> {
    simulator.device().inspect(|device| device.submit()).map_or(Ok(()), Device::check)
}

fn deliver(
    input: Input,
    main: &mut Player,
    simulator: &mut Simulator,
    held: &mut HeldInput,
    presses: &mut Vec<String>,
) -> Result<()> {
    match input {
        Input::Mouse { mouse, pointer } => {
            (held.mouse, held.pointer) = (mouse, pointer);
            main.script.set_mouse(mouse, pointer)
        }
        Input::Button { name, down: true } if held.buttons.insert(name.clone()) => {
            main.script.set_button(&name, true)?;
            main.handle(Stimulus::Press(&name, &Placement::IDENTITY), simulator).map(|()| presses.push(name))
        }
        Input::Button { name, down: false } if held.buttons.remove(&name) => {
            main.script.set_button(&name, false)
        }
        Input::Button { .. } => Ok(()),
        Input::Event { name, values } => main.handle(Stimulus::Event(&name, &values), simulator),
        Input::Message { name, values } => main.handle(Stimulus::Message(&name, &values), simulator),
        Input::Pose { emitter, pose, teleport } => {
            let controls = main.world.controls_mut();
            // A reload may have taken the emitter away since the input came.
            match controls.index_of(&emitter) {
                Some(index) if teleport => controls.teleport(index, pose),
                Some(index) => controls.change_pose(index, true, |own| *own = pose),
                None => return Ok(()),
            }
            held.poses.insert(emitter, pose);
            Ok(())
        }
        Input::Parameter { name, value } => main.script.set_parameter(&name, &value),
    }
}
