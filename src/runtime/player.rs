//! One script on one world: the main script, or an instance.

use std::sync::Arc;

use super::poses::{CarriedPoses, NamedPoses};
use crate::effect::{Description, Needs, Object, Placement, Pose, Value};
use crate::error::Result;
use crate::limits::Deadline;
use crate::script::{LoadedScript, Script};
use crate::sim::{Clock, Simulator, World};

#[repr(C)]
pub(crate) struct Player {
    pub(super) world: World,
    pub(super) script: Script,
    pub(super) description: Arc<Description>,
    carried: CarriedPoses,
}

/// What a step gives to a script's handlers before anything else.
pub(super) enum Stimulus<'a> {
    /// With where the script's space lies in the world.
    Press(&'a str, &'a Placement),
    Event(&'a str, &'a [(String, Value)]),
    Message(&'a str, &'a [Value]),
}

impl Player {
    pub(super) fn new(script: LoadedScript, clock: Clock, simulator: &mut Simulator) -> Player {
        let LoadedScript { description, births, mut script } = script;
        let mut world =
            World::new(&description, births, clock, (script.options(), script.budget()), simulator);
        world.controls_mut().grids = script.take_grids();
        let mut player = Player { world, script, description, carried: CarriedPoses::default() };
        player.update_needs(simulator);
        player
    }

    /// Takes over the clock and the particles of one that has left the simulator, and that showed those poses.
    pub(super) fn inherit(&mut self, old: Player) {
        let (shown, closes_at) = (old.shown_poses(), old.world.controls().closes_at);
        self.world.inherit(old.world);
        self.world.controls_mut().closes_at = closes_at;
        self.script.inherit(&old.script);
        self.carried = old.carried;
        self.carried.before_reload = shown;
    }

    /// Takes it out of the simulator, with all its particles.
    pub(super) fn leave(&mut self, simulator: &mut Simulator) {
        self.world.leave_crowds(simulator);
        self.world.withdraw(simulator);
    }

    /// Call it after `inherit`, once all that outlasts a reload has been put back.
    pub(super) fn carry_poses(&mut self) {
        // With none carried, things are shown where they are declared.
        let mut earlier = std::mem::take(&mut self.carried);
        let shown = std::mem::take(&mut earlier.before_reload);
        self.carried = earlier.after_reload(shown, self.shown_poses(), self.world.clock.steps);
    }

    fn shown_poses(&self) -> NamedPoses {
        let objects = self.objects().into_iter().map(|object| (object.name, object.pose));
        let emitters = self.description.emitters.iter().enumerate();
        let emitters = emitters.map(|(index, spec)| (spec.name.clone(), self.shown_pose(index)));
        NamedPoses { objects: objects.collect(), emitters: emitters.collect() }
    }

    /// An emitter's pose or, after a reload that no step has followed yet, where it was before.
    pub(super) fn shown_pose(&self, emitter: usize) -> Pose {
        let carried = self.carried.emitters.get(emitter).filter(|_| self.steps_since_swap() == 0);
        carried.copied().unwrap_or(self.world.controls().emitters[emitter].pose)
    }

    pub(super) fn steps_since_swap(&self) -> u64 {
        self.world.clock.steps - self.carried.step
    }

    pub(super) fn objects(&self) -> Vec<Object> {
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

    fn update_needs(&mut self, simulator: &mut Simulator) {
        if let Some(needs) = self.script.changed_needs() {
            let keep_previous = self.script.options().keep_previous;
            let with_previous = |needs: Needs| Needs { previous: needs.previous || keep_previous, ..needs };
            self.world.set_needs(needs.into_iter().map(with_previous), simulator);
        }
    }

    /// Input comes next, and then [`step_alone`](Self::step_alone).
    pub(super) fn begin_step(&mut self, simulator: &Simulator, deadline: &Deadline) {
        self.script.begin_step(deadline, self.world.clock.next().time);
        self.world.begin_step(simulator);
        self.world.controls_mut().is_handling_input = true;
    }

    pub(super) fn handle(&mut self, stimulus: Stimulus<'_>, simulator: &mut Simulator) -> Result<()> {
        let lent = (&mut self.world, simulator);
        match stimulus {
            Stimulus::Press(button, frame) => self.script.announce_press(lent, button, frame),
            Stimulus::Event(name, values) => self.script.send(lent, name, values),
            Stimulus::Message(name, values) => self.script.send_list(lent, name, values),
        }
    }

    /// Runs the timelines, the handlers of `step` and the timelines that those start, and then the emitters that are
    /// in no crowd. `input` is how the step's input fared.
    pub(super) fn step_alone(&mut self, input: Result<()>, simulator: &mut Simulator) -> Result<()> {
        let scripted = input.and_then(|()| self.run_script(simulator));
        self.update_needs(simulator);
        let stepped =
            scripted.and_then(|()| self.script.with_hooks(|hooks| self.world.step_alone(simulator, hooks)));
        self.conclude(stepped, simulator)
    }

    fn run_script(&mut self, simulator: &mut Simulator) -> Result<()> {
        let Player { script, world, .. } = self;
        let (start, now) = (world.clock.now().time, world.clock.next());
        world.controls_mut().is_handling_input = false;
        if !script.is_idle() {
            script.wake_yielded(start);
            script.run_timelines((world, simulator))?;
            world.controls_mut().moment = start;
            if start < world.controls().closes_at - now.tolerance() {
                script.announce_step((world, simulator))?;
            }
            script.run_timelines((world, simulator))?;
        }
        script.follow_colliders((world, simulator))
    }

    /// Call it once the crowds have taken their step.
    #[inline]
    pub(super) fn end_step(&mut self, simulator: &mut Simulator, deadline: &Deadline) -> Result<()> {
        if self.world.is_called_back() {
            self.script.set_deadline(deadline);
            let caught_up = self.script.with_hooks(|hooks| self.world.catch_up(simulator, hooks));
            self.conclude(caught_up, simulator)?;
        }
        self.world.end_step(simulator);
        Ok(())
    }

    /// After a fault the clock has not moved, and no particle is lost or born.
    fn conclude(&mut self, outcome: Result<()>, simulator: &mut Simulator) -> Result<()> {
        outcome.inspect_err(|_| self.world.roll_back(simulator)).map_err(|fault| self.script.finish(fault))
    }

    /// Nothing is alive, and no rate, burst, queued birth, timeline or handler could add more.
    #[inline]
    pub(super) fn has_ended(&self) -> bool {
        self.world.is_spent() && (self.world.controls().is_stopped || self.script.is_idle())
    }
}
