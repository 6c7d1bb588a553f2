//! The functions and handles that scripts call outside the per-particle path.

mod assets;
mod emitter;
mod events;
mod objects;
mod parameters;
mod read;
mod record;
mod scene;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, Value};

pub(super) use self::assets::{Assets, MeshHandle, image, mesh};
pub(super) use self::emitter::EmitterHandle;
pub(crate) use self::events::button_names;
pub(super) use self::events::{Dispatcher, Events, set_button, set_mouse};
pub(super) use self::objects::{ObjectHandle, Objects};
pub(super) use self::parameters::{Parameters, finish_parameters, reveal, set_parameter};
pub(super) use self::read::*;
pub(super) use self::record::Record;
use super::declare;
use super::host::Host;
use super::raw::{Phase, with_running};
use crate::error::{Fault, Result, unknown_name};

/// Adds a Rust function to a table.
pub(super) fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    table: &Table,
    name: &str,
    body: impl Fn(&Lua, &Host, A) -> Result<R> + Send + 'static,
) -> mlua::Result<()> {
    table.raw_set(
        name,
        lua.create_function(move |lua, args| Ok(Host::with_current(|host| body(lua, host, args))?))?,
    )
}

/// Makes reading an absent field an error that offers the nearest one.
pub(super) fn strict(lua: &Lua, table: &Table, what: String) -> mlua::Result<()> {
    let metatable = lua.create_table()?;
    function(lua, &metatable, "__index", move |_, _, (table, key): (Table, Value)| -> Result<()> {
        Err(Fault::script(unknown_name(&what, &key_name(&key), names_in(&table))))
    })?;
    table.set_metatable(Some(metatable))
}

pub(super) fn phase() -> Option<Phase> {
    with_running(|running| running.phase)
}

pub(super) fn require_loading(function: &str) -> Result<()> {
    match phase() {
        Some(Phase::Load) => Ok(()),
        _ => Err(Fault::script(format!(
            "{function} can be called only while the script loads; move it to the top level"
        ))),
    }
}

/// Adds the globals `fx`, `mesh`, `flow` and `spawn`, and what the prelude needs of them to `helpers`.
pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let fx = lua.create_table()?;
    let metatable = lua.create_table_from([("__metatable", "fx")])?;
    function(lua, &metatable, "__index", |_, _, (fx, key): (Table, Value)| match key_name(&key).as_str() {
        "time" => Ok(with_running(|running| running.time)),
        "dt" => Err(Fault::script("unknown fx field 'dt'; it is passed in, as in process = function(p, dt)")),
        name => Err(Fault::script(unknown_name(
            "fx field",
            name,
            names_in(&fx).into_iter().chain(["time".to_owned()]),
        ))),
    })?;
    helpers.set("index_fx", metatable.get::<Value>("__index")?)?;
    fx.set_metatable(Some(metatable))?;
    function(lua, &fx, "params", parameters::declare)?;
    function(lua, &fx, "scene", scene::declare)?;
    function(lua, &fx, "object", objects::declare)?;
    function(lua, &fx, "path", assets::path_beside_caller)?;
    events::install(lua, &fx, helpers)?;
    declare::install(lua, &fx, helpers)?;
    emitter::install(lua, helpers)?;
    assets::install(lua, helpers)?;
    lua.globals().set("fx", fx)
}
