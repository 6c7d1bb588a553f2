//! Makes Rust functions callable from Lua, and tells them when they are being called.

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, Value};

use super::{key_name, names_in};
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;
use crate::script::raw::{Phase, with_running};

/// Adds a Rust function to a table.
pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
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
pub fn strict(lua: &Lua, table: &Table, what: String) -> mlua::Result<()> {
    table.set_metatable(Some(strict_metatable(lua, what)?))
}

pub fn strict_metatable(lua: &Lua, what: String) -> mlua::Result<Table> {
    let metatable = lua.create_table()?;
    function(lua, &metatable, "__index", move |_, _, (table, key): (Table, Value)| -> Result<()> {
        Err(Fault::script(unknown_name(&what, &key_name(&key), names_in(&table))))
    })?;
    Ok(metatable)
}

pub fn phase() -> Option<Phase> {
    with_running(|running| running.phase)
}

pub fn require_loading(function: &str) -> Result<()> {
    match phase() {
        Some(Phase::Load) => Ok(()),
        _ => Err(Fault::script(format!(
            "{function} can be called only while the script loads; move it to the top level"
        ))),
    }
}

/// For what changes all of an emitter or a grid, which a pass over particles may be reading.
pub fn forbid_in_pass(method: &str) -> Result<()> {
    match phase() {
        Some(Phase::Hook) => Err(Fault::script(format!(
            "{method} cannot be called inside a hook or an each; call it from a timeline or a handler"
        ))),
        _ => Ok(()),
    }
}

/// For a method whose first argument is not its `owner`.
pub fn needs_colon(owner: &str, method: &str) -> Fault {
    Fault::script(format!("{method} is a method: write {owner}:{method}(...), with a colon"))
}
