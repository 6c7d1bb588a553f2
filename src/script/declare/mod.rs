//! Reads `fx.emitter` and `fx.kind` into the plain description of an effect.

mod emitter;
mod hooks;
mod look;
mod native;

use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::native::{Arguments, resolve_spawns};
use super::api::{check_limit, function};
use crate::effect::{EmitterSpec, Place};
use crate::particles::Schema;

/// Calls of the library while the script loads.
const MAX_BEHAVIOURS: usize = 200_000;

#[derive(Default)]
pub(super) struct Declarations {
    pub emitters: Vec<EmitterSpec>,
    /// What entries' `ScriptId`s stand for.
    pub functions: Vec<Function>,
    pub arguments: Vec<Arguments>,
    /// By the address of the handle, which each keeps alive.
    kinds: FxHashMap<usize, emitter::KindDeclaration>,
    /// Running totals, held to limits so that declarations cannot exhaust memory.
    pools: usize,
    parts: usize,
    names: FxHashSet<String>,
    schemas: FxHashMap<String, Arc<Schema>>,
    /// Where the script asked the library for each hook, by the hook's address.
    places: FxHashMap<usize, (Function, Place)>,
    /// The names of the functions that make hooks, by address, since one is easily listed uncalled.
    pub makers: FxHashMap<usize, (Function, String)>,
    spawns: Vec<native::PendingSpawn>,
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "emitter", emitter::declare_emitter)?;
    function(lua, fx, "kind", emitter::declare_kind)?;
    let flow = lua.create_table()?;
    function(lua, &flow, "sphere", native::sphere_flow)?;
    lua.globals().set("flow", flow)?;
    function(lua, &lua.globals(), "spawn", native::spawn)?;
    function(lua, helpers, "locate", |lua, host, hook: Value| {
        if let (Value::Function(hook), Ok(())) = (&hook, super::api::require_loading("")) {
            let place = host.caller(lua);
            let places = &mut host.state().declarations.places;
            check_limit("behaviours", places.len() + 1, MAX_BEHAVIOURS)?;
            places.insert(hook.to_pointer() as usize, (hook.clone(), place));
        }
        Ok(hook)
    })
}
