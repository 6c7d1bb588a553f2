//! The handle that `fx.emitter` returns.

use glam::Vec3;
use mlua::{IntoLua, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::binding::{forbid_in_pass, needs_colon};
use super::{
    POSE_FIELDS, amount, as_handle, as_vector, count, function, get_pose, key_name, phase, set_pose, vector,
    vector_value, wrong,
};
use crate::effect::{EmitterSpec, Pose};
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;
use crate::script::raw::{self, Access, Phase, Running, require_running};
use crate::sim::{Controls, Origin};

const METHODS: &str = "emitter methods";
const MEMBERS: [&str; 23] = [
    "position", "rotation", "scale", "rate", "count", "velocity", "name", "to_world", "to_local", "emit",
    "each", "clear", "teleport", "near", "nearest", "get", "all", "sum", "mean", "min", "max", "finished",
    "wait",
];

/// What Lua holds of an emitter.
pub struct EmitterData {
    pub index: usize,
    pub owner: u64,
}

impl EmitterData {
    fn handle(&self) -> Result<EmitterHandle> {
        Host::require_owner(self.owner, "emitter").map(|()| EmitterHandle(self.index))
    }
}

/// One of the emitters of the script that is running.
#[derive(Clone, Copy)]
pub struct EmitterHandle(pub usize);

impl EmitterHandle {
    /// `None` if it is no emitter.
    pub fn of(value: &Value) -> Option<Result<EmitterHandle>> {
        as_handle::<EmitterData>(value).map(|data| data.handle())
    }

    /// A timeline or a handler sees the pose within its instance, wherever that has been moved to since. A hook
    /// sees it where the particles do.
    fn read(self, lua: &Lua, running: &mut Running<'_>, name: &str) -> Result<Value> {
        match (&running.access, name) {
            (Access::World(world, ..), "finished") => Ok(Value::Boolean(world.has_finished(self.0))),
            (Access::Declarations, "finished") => Ok(Value::Boolean(false)),
            (Access::World(world, ..), _) if running.phase != Phase::Hook && POSE_FIELDS.contains(&name) => {
                get_pose(lua, &world.controls().own_pose(self.0), name)
            }
            _ => self.get(lua, running.controls().as_deref(), name),
        }
    }

    /// Without `controls` the script is loading, and the emitter is as it has been declared so far.
    pub fn get(self, lua: &Lua, controls: Option<&Controls>, name: &str) -> Result<Value> {
        let field = |spec: &EmitterSpec, pose: &Pose, rate: f64, alive: u64| {
            Ok(match name {
                "rate" => Value::Number(rate),
                "count" => Value::Number(alive as f64),
                "velocity" => vector_value(controls.map_or(Vec3::ZERO, |controls| controls.velocity(self.0))),
                "name" => spec.name.as_str().into_lua(lua)?,
                "finished" => {
                    return Err(Fault::script(
                        "finished cannot be read inside a hook or an each; read it in a timeline or a handler",
                    ));
                }
                _ if POSE_FIELDS.contains(&name) => get_pose(lua, pose, name)?,
                _ if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name)?,
                _ => return Err(Fault::script(unknown_name("emitter field or method", name, MEMBERS))),
            })
        };
        match controls.map(|controls| &controls.emitters[self.0]) {
            Some(control) => field(&control.spec, &control.pose, control.rate(), control.alive),
            None => self.with_declaration(|spec| field(spec, &spec.pose, spec.rate, 0)),
        }
    }

    fn set(self, lua: &Lua, running: &mut Running<'_>, name: &str, value: &Value) -> Result<()> {
        let is_own = running.phase != Phase::Hook;
        match (name, running.controls()) {
            ("rate", Some(controls)) => amount(name, value).map(|rate| controls.set_rate(self.0, rate)),
            ("rate", None) => amount(name, value).map(|rate| self.with_declaration(|spec| spec.rate = rate)),
            (_, controls) if POSE_FIELDS.contains(&name) => {
                let set = |pose: &mut Pose, is_local: bool| {
                    set_pose(lua, pose, name, value)
                        .map(|()| name == "scale" && ignores_scale(pose, is_local))
                };
                let is_ignored = match controls {
                    Some(controls) => {
                        let is_local = controls.emitters[self.0].spec.local;
                        controls.change_pose(self.0, is_own, |pose| set(pose, is_local))?
                    }
                    None => self.with_declaration(|spec| set(&mut spec.pose, spec.local))?,
                };
                if is_ignored {
                    Host::with_current(|host| host.warn(|| Some(host.caller(lua).blame(ignored_scale()))));
                }
                Ok(())
            }
            _ if MEMBERS.contains(&name) => Err(Fault::script(format!("an emitter's {name} is read-only"))),
            _ => Err(Fault::script(unknown_name("emitter field", name, &MEMBERS[..4]))),
        }
    }

    pub(super) fn with_spec<R>(self, work: impl FnOnce(&EmitterSpec) -> Result<R>) -> Result<R> {
        with_controls(|controls| match controls {
            Some(controls) => work(&controls.emitters[self.0].spec),
            None => self.with_declaration(|spec| work(spec)),
        })
    }

    fn with_declaration<R>(self, work: impl FnOnce(&mut EmitterSpec) -> R) -> R {
        Host::with_current(|host| work(&mut host.state().declarations.emitters[self.0]))
    }
}

pub fn ignores_scale(pose: &Pose, is_local: bool) -> bool {
    !is_local && pose.scale != Pose::default().scale
}

pub fn ignored_scale() -> Fault {
    Fault::script(
        "an emitter's scale does nothing in world space; write space = \"local\", or set size in init",
    )
}

fn in_context<R>(work: impl FnOnce(&mut Running<'_>) -> Result<R>) -> Result<R> {
    require_running(work)?
}

fn with_controls<R>(work: impl FnOnce(Option<&mut Controls>) -> Result<R>) -> Result<R> {
    in_context(|running| work(running.controls()))
}

impl UserData for EmitterData {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "emitter");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| {
            Ok(in_context(|running| this.handle()?.read(lua, running, &key_name(&key)))?)
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (key, value): (Value, Value)| {
            Ok(in_context(|running| this.handle()?.set(lua, running, &key_name(&key), &value))?)
        });
    }
}

pub(super) fn this(value: &Value, method: &str) -> Result<EmitterHandle> {
    EmitterHandle::of(value).ok_or_else(|| needs_colon("emitter", method))?
}

fn emit(lua: &Lua, host: &Host, (emitter, births, values): (Value, Value, Value)) -> Result<()> {
    let (emitter, births) = (this(&emitter, "emit")?, count("the count given to emit", &births)?);
    super::reveal(host, &values)?;
    in_context(|running| {
        let origin = running.cursor().map_or(Origin::Script, |cursor| cursor.origin());
        let Some(controls) = running.controls() else {
            return emitter.with_declaration(|spec| {
                let given = raw::read_given(lua, &values, spec)?;
                host.initial_births.borrow_mut().emit(emitter.0, spec, births, given.kind, &given.fields)
            });
        };
        let given = raw::read_given(lua, &values, &controls.emitters[emitter.0].spec)?;
        controls.emit(emitter.0, births, given.kind, &given.fields, origin)
    })
}

/// Runs with the clock and the random numbers of its caller. While the script loads there are no particles.
fn each(_: &Lua, host: &Host, (emitter, visit): (Value, Value)) -> Result<()> {
    let emitter = this(&emitter, "each")?;
    let visit = visit.as_function().ok_or_else(|| wrong("what each is given", "a function", &visit))?;
    forbid_in_pass("each")?;
    host.note_change();
    let may_look = host.realm.needs().queries;
    in_context(|Running { access, time, random, .. }| match access {
        Access::World(world, simulator, scripts) => host.timed(
            |costs| &mut costs.each,
            || {
                world.each(emitter.0, may_look, simulator, *scripts, |call| {
                    host.call_for_each(visit, call, *time, random)
                })
            },
        ),
        _ => Ok(()),
    })
}

fn clear(_: &Lua, host: &Host, emitter: Value) -> Result<()> {
    let emitter = this(&emitter, "clear")?;
    forbid_in_pass("clear")?;
    in_context(|running| {
        match &mut running.access {
            Access::World(world, simulator, _) => world.clear(emitter.0, simulator),
            _ => host.initial_births.borrow_mut().clear(emitter.0),
        }
        Ok(())
    })
}

fn teleport(_: &Lua, _: &Host, (emitter, position): (Value, Value)) -> Result<()> {
    let (emitter, position) =
        (this(&emitter, "teleport")?, vector("the position given to teleport", &position)?);
    let is_own = phase() != Some(Phase::Hook);
    with_controls(|controls| {
        match controls {
            Some(controls) => {
                let from = controls.emitters[emitter.0].pose;
                controls.change_pose(emitter.0, is_own, |pose| pose.position = position);
                controls.note_teleport(emitter.0, from);
            }
            None => emitter.with_declaration(|spec| spec.pose.position = position),
        }
        Ok(())
    })
}

fn convert<const TO_WORLD: bool>(_: &Lua, _: &Host, (emitter, point): (Value, Value)) -> Result<Value> {
    let name = if TO_WORLD { "to_world" } else { "to_local" };
    let emitter = this(&emitter, name)?;
    let point =
        as_vector(&point).ok_or_else(|| wrong(&format!("the point given to {name}"), "a vec3", &point))?;
    let space = with_controls(|controls| {
        Ok(match controls {
            Some(controls) => controls.emitters[emitter.0].pose.space(),
            None => emitter.with_declaration(|spec| spec.pose.space()),
        })
    })?;
    Ok(vector_value(
        if TO_WORLD { space.to_world(point.into()) } else { space.to_local(point.into()) }.into(),
    ))
}

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    function(lua, &methods, "emit", emit)?;
    function(lua, &methods, "each", each)?;
    function(lua, &methods, "clear", clear)?;
    function(lua, &methods, "teleport", teleport)?;
    function(lua, &methods, "to_world", convert::<true>)?;
    function(lua, &methods, "to_local", convert::<false>)?;
    helpers.set("emitter", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
