//! A script's part in a step: its input, its handlers and timelines, and its hooks.

use std::time::Duration;

use glam::{Vec2, Vec3};

use super::api::{self, Dispatcher};
use super::costs::ScriptCosts;
use super::following;
use super::hooks::HookRunner;
use super::loaded::Script;
use super::lull::Lull;
use super::state::{Order, State};
use crate::effect::{Placement, Value};
use crate::error::Result;
use crate::limits::Deadline;
use crate::lock::lock;
use crate::sim::{Scripts, Simulator, World};

/// What timelines and handlers work on.
type Lent<'a> = (&'a mut World, &'a mut Simulator);

impl Script {
    /// Notes where the objects and the camera are. The step ends at `time`.
    pub fn begin_step(&mut self, deadline: &Deadline, time: f64) {
        self.host.set_deadline(deadline);
        let state = &mut *self.host.state();
        state.objects.iter_mut().for_each(|object| object.previous = object.pose);
        state.earlier_camera = Some(state.scene.camera);
        state.sound_clock.iter().for_each(|clock| *lock(clock) = time);
    }

    pub fn set_parameter(&self, name: &str, value: &Value) -> Result<()> {
        api::set_parameter(&self.lua_state.lua, &self.host, name, value)
    }

    pub fn set_mouse(&self, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
        api::set_mouse(&self.lua_state.lua, &self.host, mouse, pointer)
    }

    pub fn set_button(&self, name: &str, down: bool) -> Result<()> {
        api::set_button(&self.lua_state.lua, &self.host, name, down)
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

    fn dispatch(
        &mut self,
        (world, simulator): Lent<'_>,
        cost: fn(&mut ScriptCosts) -> &mut Duration,
        work: impl FnOnce(&mut Dispatcher<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.is_idle() {
            return Ok(());
        }
        let Script { lua_state, host, hooks, .. } = self;
        let lua = &lua_state.lua;
        let dispatcher =
            &mut Dispatcher { lua, host, world, simulator, scripts: &mut HookRunner { hooks, host } };
        host.timed(cost, || host.enter(|| work(dispatcher)))
    }

    /// Notes where the colliders that move are, once the step's timelines and handlers have run.
    pub fn follow_colliders(&mut self, world: Lent<'_>) -> Result<()> {
        let Script { host, hooks, .. } = self;
        following::step(host, world, &mut HookRunner { hooks, host })
    }

    /// Lends the means of running its hooks.
    pub fn with_hooks<R>(&mut self, work: impl FnOnce(&mut dyn Scripts) -> R) -> R {
        let Script { host, hooks, .. } = self;
        host.enter(|| work(&mut HookRunner { hooks, host }))
    }

    /// Whether it has played, asked for or sent anything that has not been taken.
    pub fn has_news(&self) -> bool {
        !(self.host.played.borrow().is_empty() && self.host.state().outbox.is_empty())
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        self.host.state().outbox.take()
    }

    /// Call it after its part of a step. It is `None` if the next has more for it than its hooks.
    pub fn lull(&self) -> Option<Lull> {
        let State { events, following, objects, .. } = &*self.host.state();
        let is_busy = !events.yielded.is_empty()
            || events.handlers.contains_key("step")
            || following.follower.is_some()
            || objects.iter().any(|object| object.previous != object.pose);
        let watch = || self.hooks.watch(&self.host);
        (!is_busy).then(|| Lull::new(events.next_wake(), &self.host.realm, watch(), &self.lua_state.lua))
    }
}
