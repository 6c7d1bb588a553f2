//! Reads `fx.emitter` and `fx.kind` into the plain description of an effect.

mod emitter;
mod hooks;
mod native;

use mlua::{Function, Lua, Table, Value};

pub(super) use self::native::resolve_spawns;
use super::api::{check_limit, function};

/// Calls of the library while the script loads.
const MAX_BEHAVIOURS: usize = 200_000;

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "emitter", emitter::declare_emitter)?;
    function(lua, fx, "kind", emitter::declare_kind)?;
    let flow = lua.create_table()?;
    function(lua, &flow, "sphere", native::sphere_flow)?;
    lua.globals().set("flow", flow)?;
    function(lua, &lua.globals(), "spawn", native::spawn)?;
    function(lua, helpers, "locate", |lua, host, hook: Value| {
        let entries: Vec<Function> = match &hook {
            _ if super::api::require_loading("").is_err() => Vec::new(),
            Value::Table(list) => list.sequence_values().collect::<mlua::Result<_>>()?,
            hook => hook.as_function().into_iter().cloned().collect(),
        };
        for entry in entries {
            let place = host.caller(lua);
            let places = &mut host.state().declarations.places;
            check_limit("behaviours", places.len() + 1, MAX_BEHAVIOURS)?;
            places.insert(entry.to_pointer() as usize, (entry, place));
        }
        Ok(hook)
    })
}
