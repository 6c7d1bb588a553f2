//! The handle that `fx.emitter` returns.

use mlua::{IntoLua, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::{POSE_FIELDS, amount, count, function, get_pose, key_name, phase, set_pose, vector, wrong};
use crate::effect::Pose;
use crate::error::{Fault, Result, unknown_name};
use crate::lock::lock;
use crate::script::Engine;
use crate::script::host::Host;
use crate::script::raw::{self, Phase, with_running};
use crate::sim::Origin;

const METHODS: &str = "emitter methods";
const MEMBERS: [&str; 10] =
    ["position", "rotation", "scale", "rate", "count", "name", "emit", "each", "clear", "teleport"];

#[derive(Clone, Copy)]
pub struct EmitterHandle(pub usize);

impl EmitterHandle {
    pub fn of(value: &Value) -> Option<EmitterHandle> {
        value.as_userdata()?.borrow::<EmitterHandle>().ok().map(|handle| *handle)
    }

    fn get(self, lua: &Lua, name: &str) -> Result<Value> {
        let host = Host::of(lua);
        let control = &lock(&host.controls).emitters[self.0];
        Ok(match name {
            "rate" => Value::Number(control.rate()),
            "count" => Value::Number(control.alive as f64),
            "name" => control.spec.name.as_str().into_lua(lua)?,
            _ if POSE_FIELDS.contains(&name) => get_pose(lua, &control.pose, name)?,
            _ if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name)?,
            _ => return Err(Fault::script(unknown_name("emitter field or method", name, MEMBERS))),
        })
    }

    fn set(self, lua: &Lua, name: &str, value: &Value) -> Result<()> {
        let host = Host::of(lua);
        let mut controls = lock(&host.controls);
        match name {
            "rate" => amount(name, value).map(|rate| controls.set_rate(self.0, rate)),
            _ if POSE_FIELDS.contains(&name) => {
                set_pose(lua, &mut controls.emitters[self.0].pose, name, value)
            }
            _ if MEMBERS.contains(&name) => Err(Fault::script(format!("an emitter's {name} is read-only"))),
            _ => Err(Fault::script(unknown_name("emitter field", name, &MEMBERS[..4]))),
        }
    }
}

impl UserData for EmitterHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "emitter");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods
            .add_meta_method(MetaMethod::Index, |lua, this, key: Value| Ok(this.get(lua, &key_name(&key))?));
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (key, value): (Value, Value)| {
            Ok(this.set(lua, &key_name(&key), &value)?)
        });
    }
}

fn this(value: &Value, method: &str) -> Result<usize> {
    let handle = EmitterHandle::of(value).map(|handle| handle.0);
    handle.ok_or_else(|| {
        Fault::script(format!("{method} is a method: write emitter:{method}(...), with a colon"))
    })
}

fn emit(lua: &Lua, host: &Host, (emitter, births, values): (Value, Value, Value)) -> Result<()> {
    let (emitter, births) = (this(&emitter, "emit")?, count("the count given to emit", &births)?);
    super::reveal(host, &values)?;
    let origin = with_running(|running| running.cursor.as_ref().map(raw::Cursor::origin)).flatten();
    let mut controls = lock(&host.controls);
    let given = raw::read_given(lua, &values, &controls.emitters[emitter].spec)?;
    controls.emit(emitter, births, given.kind, &given.fields, origin.unwrap_or(Origin::Script))
}

/// Borrows the particles. While the script loads there are none, and `work` is not called.
fn with_engine(host: &Host, method: &str, work: impl FnOnce(&mut Engine) -> Result<()>) -> Result<()> {
    if phase() == Some(Phase::Hook) {
        return Err(Fault::script(format!(
            "{method} cannot be called inside a hook or an each; call it from a timeline or a handler"
        )));
    }
    let Some(mut engine) = lock(&host.engine).take() else { return Ok(()) };
    host.note_change();
    let result = work(&mut engine);
    *lock(&host.engine) = Some(engine);
    result
}

fn each(_: &Lua, host: &Host, (emitter, visit): (Value, Value)) -> Result<()> {
    let emitter = this(&emitter, "each")?;
    let visit = visit.as_function().ok_or_else(|| wrong("what each is given", "a function", &visit))?;
    with_engine(host, "each", |Engine { world, hooks }| {
        world.each(emitter, hooks, |hooks, call| hooks.visit(visit, call))
    })
}

fn clear(_: &Lua, host: &Host, emitter: Value) -> Result<()> {
    let emitter = this(&emitter, "clear")?;
    with_engine(host, "clear", |engine| {
        engine.world.clear(emitter);
        Ok(())
    })?;
    lock(&host.controls).clear_births(emitter);
    Ok(())
}

fn teleport(_: &Lua, host: &Host, (emitter, position): (Value, Value)) -> Result<()> {
    let (emitter, position) =
        (this(&emitter, "teleport")?, vector("the position given to teleport", &position)?);
    let mut controls = lock(&host.controls);
    let pose = Pose { position, ..controls.emitters[emitter].pose };
    controls.teleport(emitter, pose);
    Ok(())
}

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    function(lua, &methods, "emit", emit)?;
    function(lua, &methods, "each", each)?;
    function(lua, &methods, "clear", clear)?;
    function(lua, &methods, "teleport", teleport)?;
    helpers.set("emitter", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
