//! Timelines, `fx.on` and `fx.input`.

use glam::{Vec2, Vec3};
use mlua::{Lua, Table, Value};

use super::frozen::{set_frozen, to_lua};
use super::{amount, check_limit, function, key_name, phase, strict, text, vector, vector_value, wrong};
use crate::effect::{self, Camera, Placement};
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;
use crate::script::raw::{Access, Phase, with_running};
use crate::script::state::{Handler, Timeline};
use crate::sim::{Scripts, Simulator, World};

/// Besides these, each letter and digit names its key.
const KEYS: [&str; 15] = [
    "space",
    "left",
    "right",
    "up",
    "down",
    "enter",
    "escape",
    "tab",
    "backspace",
    "shift",
    "control",
    "alt",
    "mouse_left",
    "mouse_right",
    "mouse_middle",
];
const INPUT: &str = "fx.input";
const BUTTONS: &str = "buttons";
/// Those that have not ended. Rust holds each outside the limit on Lua's memory.
const MAX_TIMELINES: usize = 100_000;
const MAX_HANDLERS: usize = 10_000;

pub fn button_names() -> impl Iterator<Item = String> {
    ('a'..='z').chain('0'..='9').map(String::from).chain(KEYS.map(String::from))
}

fn run(lua: &Lua, host: &Host, body: Value) -> Result<()> {
    let body = body.as_function().ok_or_else(|| wrong("what fx.run is given", "a function", &body))?.clone();
    let thread = lua.create_thread(host.prelude().protect.clone())?;
    let moment = with_running(|running| Some(running.controls()?.moment)).flatten().unwrap_or_default();
    let events = &mut host.state().events;
    check_limit("timelines at once", events.sleeping.len() + events.yielded.len() + 1, MAX_TIMELINES)?;
    events.started += 1;
    let timeline = Timeline {
        thread,
        body: Some(body),
        wake: (moment, 0.0),
        random: host.generator("timeline", events.started),
        place: host.caller(lua),
    };
    match phase() {
        Some(Phase::Handler | Phase::Timeline) => events.sleep(events.started, timeline),
        _ => events.yielded.push((events.started, timeline)),
    }
    Ok(())
}

fn wait(_: &Lua, host: &Host, (seconds, caller): (Value, Value)) -> Result<()> {
    match (phase(), &mut host.state().events.current) {
        (Some(Phase::Hook), _) => {
            Err(Fault::script("fx.wait cannot be called inside a hook or an each; call it from a timeline"))
        }
        (Some(Phase::Timeline), Some((thread, wait))) if caller.as_thread() == Some(thread) => {
            amount("a wait", &seconds).map(|seconds| *wait = seconds)
        }
        _ => {
            Err(Fault::script("fx.wait works only in a timeline; start one with fx.run(function() ... end)"))
        }
    }
}

fn on(lua: &Lua, host: &Host, (name, handler): (Value, Value)) -> Result<()> {
    let name = text("an event's name", &name)?;
    let function = handler.as_function().ok_or_else(|| wrong("a handler", "a function", &handler))?.clone();
    let mut state = host.state();
    check_limit("handlers (each call of fx.on adds one)", state.events.handler_count + 1, MAX_HANDLERS)?;
    state.events.handler_count += 1;
    let handlers = state.events.handlers.entry(name.clone()).or_default();
    handlers.push(Handler {
        function,
        random: host.generator(&name, handlers.len() as u64),
        place: host.caller(lua),
    });
    Ok(())
}

/// Calls handlers and resumes timelines in the step under way, and lends them the world.
pub struct Dispatcher<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
    pub world: &'a mut World,
    pub simulator: &'a mut Simulator,
    pub scripts: &'a mut dyn Scripts,
}

impl Dispatcher<'_> {
    /// Runs the timelines that wake by the end of the step, in order.
    pub fn run_timelines(&mut self) -> Result<()> {
        let (host, now) = (self.host, self.world.clock.next());
        let latest = (now.time + now.tolerance()).min(self.world.controls().closes_at - now.tolerance());
        loop {
            let mut state = host.state();
            let due =
                state.events.sleeping.first_entry().filter(|entry| f64::from_bits(entry.key().0) <= latest);
            let Some(((wake, order), mut timeline)) = due.map(|entry| entry.remove_entry()) else {
                return Ok(());
            };
            state.events.current = Some((timeline.thread.clone(), 0.0));
            drop(state);
            let wake = f64::from_bits(wake);
            self.world.controls_mut().moment = wake.min(now.time);
            let access = Access::World(self.world, self.simulator, self.scripts);
            let mut running = host.running(Phase::Timeline, wake, &mut timeline.random, access);
            let outcome = running.during(|| timeline.thread.resume::<(Value, Value)>(timeline.body.take()));
            let asleep = timeline.thread.is_resumable();
            host.conclude(
                &mut running,
                outcome.map(|(ok, value)| (asleep || ok.as_boolean() == Some(true), value)),
            )
            .map_err(|fault| timeline.place.blame(fault))?;

            let events = &mut host.state().events;
            match events.current.take().filter(|_| asleep) {
                Some((_, 0.0)) => events.yielded.push((order, timeline)),
                Some((_, wait)) => {
                    let (sum, error) = timeline.wake;
                    let (next, rounded_wait) = (sum + wait, sum + wait - sum);
                    timeline.wake = (next, error + (sum - (next - rounded_wait)) + (wait - rounded_wait));
                    events.sleep(order, timeline);
                }
                None => {}
            }
        }
    }

    fn call_handlers(&mut self, name: &str, argument: impl Fn() -> Result<Value>) -> Result<()> {
        let (host, time) = (self.host, self.world.clock.next().time);
        let count = host.state().events.handlers.get(name).map_or(0, Vec::len);
        for at in 0..count {
            let Handler { function, mut random, place } = host.state().events.handlers[name][at].clone();
            let access = Access::World(self.world, self.simulator, self.scripts);
            argument()
                .and_then(|argument| {
                    host.call(
                        &mut host.running(Phase::Handler, time, &mut random, access),
                        &function,
                        argument,
                    )
                })
                .map_err(|fault| place.blame(fault))?;
            if let Some(handlers) = host.state().events.handlers.get_mut(name) {
                handlers[at].random = random;
            }
        }
        Ok(())
    }

    pub fn announce_step(&mut self) -> Result<()> {
        let dt = self.world.clock.next().dt;
        self.call_handlers("step", || Ok(Value::Number(dt)))
    }

    /// Calls the handlers of `key` or `click`. `frame` is where the script's space lies in the world.
    pub fn announce_press(&mut self, button: &str, frame: &Placement) -> Result<()> {
        let lua = self.lua;
        match button {
            "mouse_left" => self.call_handlers("click", || {
                let pointer =
                    vector("the pointer", &lua.named_registry_value::<Table>(INPUT)?.raw_get("pointer")?)?;
                Ok(vector_value(frame.inverse().point(pointer)))
            }),
            _ if button.starts_with("mouse_") => Ok(()),
            _ => self.call_handlers("key", || Ok(Value::String(lua.create_string(button)?))),
        }
    }

    /// Calls the handlers of a host's event, each with its own table of `values`.
    pub fn send(&mut self, name: &str, values: &[(String, effect::Value)]) -> Result<()> {
        let lua = self.lua;
        self.call_handlers(name, || {
            let table = lua.create_table()?;
            for (name, value) in values {
                table.raw_set(name.as_str(), to_lua(lua, value)?)?;
            }
            Ok(Value::Table(table))
        })
    }

    pub fn send_list(&mut self, name: &str, values: &[effect::Value]) -> Result<()> {
        let lua = self.lua;
        self.call_handlers(name, || {
            let list = lua.create_table()?;
            for value in values {
                list.raw_push(to_lua(lua, value)?)?;
            }
            Ok(Value::Table(list))
        })
    }
}

/// The point under the mouse, on the plane through the camera's target that faces the camera.
fn pointer_at(mouse: Vec2, camera: Camera) -> Vec3 {
    let across = (mouse - 0.5) * Vec2::new(16.0 / 9.0, 1.0) * camera.height_at_target();
    camera.target + camera.axes() * across.extend(0.0)
}

pub fn set_mouse(lua: &Lua, host: &Host, mouse: Vec2, pointer: Option<Vec3>) -> Result<()> {
    let input: Table = lua.named_registry_value(INPUT)?;
    host.realm.note_input();
    set_frozen(&input, "mouse", vector_value(mouse.extend(0.0)))?;
    set_frozen(
        &input,
        "pointer",
        vector_value(pointer.unwrap_or_else(|| pointer_at(mouse, host.state().scene.camera))),
    )
}

pub fn set_button(lua: &Lua, host: &Host, name: &str, down: bool) -> Result<()> {
    host.realm.note_input();
    Ok(lua.named_registry_value::<Table>(BUTTONS)?.raw_set(name, down)?)
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "run", run)?;
    function(lua, fx, "on", on)?;
    function(lua, helpers, "wait", wait)?;

    let buttons = lua.create_table_from(button_names().map(|name| (name, false)))?;
    let metatable = lua.create_table()?;
    function(lua, &metatable, "__index", |_, _, (_, key): (Table, Value)| -> Result<()> {
        Err(Fault::script(unknown_name("key", &key_name(&key), button_names())))
    })?;
    buttons.set_metatable(Some(metatable))?;
    helpers.set(BUTTONS, &buttons)?;
    lua.set_named_registry_value(BUTTONS, buttons)?;

    let input = lua.create_table_from([
        ("mouse", vector_value(Vec3::new(0.5, 0.5, 0.0))),
        ("pointer", vector_value(Vec3::ZERO)),
    ])?;
    strict(lua, &input, "fx.input field".to_owned())?;
    fx.raw_set("input", &input)?;
    lua.set_named_registry_value(INPUT, input)
}
