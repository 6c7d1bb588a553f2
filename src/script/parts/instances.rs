//! The handle that `play` returns.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use mlua::{Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use crate::effect::{Pose, Steering};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::script::api::{
    as_handle, event_values, finite, function, get_pose, key_name, needs_colon, parameter_value,
    require_event_name, set_pose, text,
};
use crate::script::host::Host;
use crate::script::raw::with_running;
use crate::script::state::{Command, Order, Remote};
use crate::script::template::Template;

pub(super) const STEERING_FIELDS: [&str; 4] = ["position", "rotation", "scale", "speed"];
const MEMBERS: [&str; 10] =
    ["position", "rotation", "scale", "speed", "finished", "set", "send", "stop", "kill", "wait"];
const METHODS: &str = "instance methods";

#[derive(Clone)]
pub(super) struct InstanceHandle {
    pub remote: Arc<Remote>,
    pub template: Weak<Template>,
}

/// An `each` is no hook here: it runs once, in its caller's turn.
pub(super) fn forbid_in_hook(what: &str) -> Result<()> {
    match with_running(|running| running.is_in_hook()) {
        Some(true) => Err(Fault::script(format!(
            "{what} cannot be used inside a hook; use it at the top level, in a timeline or in a handler"
        ))),
        _ => Ok(()),
    }
}

/// `name` is one of [`STEERING_FIELDS`].
pub(super) fn steer(lua: &Lua, mut steering: Steering, name: &str, value: &Value) -> Result<Steering> {
    let placement = &mut steering.placement;
    match name {
        "scale" => placement.scale = finite("an instance's scale", value)? as f32,
        "speed" => steering.speed = finite(name, value)?,
        _ => {
            let mut pose = Pose::from(&*placement);
            set_pose(lua, &mut pose, name, value)?;
            (placement.position, placement.rotation) = (pose.position, pose.rotation);
        }
    }
    steering.checked(FaultKind::Script)
}

impl InstanceHandle {
    fn get(&self, lua: &Lua, name: &str) -> Result<Value> {
        let Steering { placement, speed } = self.remote.steering();
        Ok(match name {
            "position" | "rotation" => get_pose(lua, &Pose::from(&placement), name)?,
            "scale" => Value::Number(placement.scale.into()),
            "speed" => Value::Number(speed),
            "finished" => Value::Boolean(self.remote.is_finished.load(Relaxed)),
            _ if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name)?,
            _ => return Err(Fault::script(unknown_name("instance field or method", name, MEMBERS))),
        })
    }

    fn set(&self, lua: &Lua, host: &Host, name: &str, value: &Value) -> Result<()> {
        if !STEERING_FIELDS.contains(&name) {
            return Err(Fault::script(match MEMBERS.contains(&name) {
                true => format!("an instance's {name} is read-only"),
                false => unknown_name("instance field", name, STEERING_FIELDS),
            }));
        }
        forbid_in_hook("setting an instance's fields")?;
        let is_news = self.remote.steer(steer(lua, self.remote.steering(), name, value)?);
        if is_news { self.command(host, Command::Steer) } else { Ok(()) }
    }

    /// One that has finished takes no notice.
    fn command(&self, host: &Host, command: Command) -> Result<()> {
        match self.remote.is_finished.load(Relaxed) {
            true => Ok(()),
            false => host.state().outbox.push(Order::ToInstance(self.remote.clone(), command)),
        }
    }
}

impl UserData for InstanceHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "instance");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods
            .add_meta_method(MetaMethod::Index, |lua, this, key: Value| Ok(this.get(lua, &key_name(&key))?));
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (key, value): (Value, Value)| {
            Ok(Host::with_current(|host| this.set(lua, host, &key_name(&key), &value))?)
        });
    }
}

fn this(value: &Value, method: &str) -> Result<InstanceHandle> {
    let handle = as_handle::<InstanceHandle>(value).ok_or_else(|| needs_colon("instance", method))?;
    forbid_in_hook(method).map(|()| handle.clone())
}

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    function(lua, &methods, "set", |lua, host, (instance, name, value): (Value, Value, Value)| {
        let (instance, name) = (this(&instance, "set")?, text("a parameter's name", &name)?);
        let value = parameter_value(lua, &name, &value)?;
        let Some(template) = instance.template.upgrade() else { return Ok(()) };
        let value = template.accept(&name, value, FaultKind::Script)?;
        instance.command(host, Command::Set(name, value))
    })?;
    function(lua, &methods, "send", |lua, host, (instance, name, values): (Value, Value, Value)| {
        let (instance, name) = (this(&instance, "send")?, text("an event's name", &name)?);
        require_event_name(&name, FaultKind::Script)?;
        instance.command(host, Command::Send(name, event_values(lua, host, &values)?))
    })?;
    function(lua, &methods, "stop", |_, host, instance: Value| {
        this(&instance, "stop")?.command(host, Command::Stop)
    })?;
    function(lua, &methods, "kill", |_, host, instance: Value| {
        let instance = this(&instance, "kill")?;
        instance.command(host, Command::Kill).map(|()| instance.remote.is_finished.store(true, Relaxed))
    })?;
    helpers.set("instance", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
