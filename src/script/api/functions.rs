//! The functions that a script lists as hooks and as `pixel`s.

use mlua::{Function, Lua};

use crate::effect::{Place, ScriptId};
use crate::error::{Fault, Result};
use crate::script::host::Host;
use crate::script::raw;

/// The line of the script that best stands for a function.
pub(super) fn place_of(lua: &Lua, host: &Host, function: &Function, otherwise: &Place) -> Place {
    let own = raw::prototype(lua, function)
        .filter(|code| host.source(&code.chunk).is_some_and(|source| !source.is_built_in()));
    let own = own.map(|code| host.place(&code.chunk, code.line));
    let places = &host.state().declarations.places;
    let asked = places.get(&(function.to_pointer() as usize)).map(|located| located.1.clone());
    own.or(asked).unwrap_or_else(|| otherwise.clone())
}

/// Gives an entry's function its id and its line.
pub fn register(lua: &Lua, host: &Host, function: &Function, otherwise: &Place) -> (ScriptId, Place) {
    let place = place_of(lua, host, function, otherwise);
    let functions = &mut host.state().declarations.functions;
    functions.push(function.clone());
    (ScriptId(functions.len() - 1), place)
}

/// Fails for one of the library's functions that make hooks.
pub fn refuse_maker(host: &Host, function: &Function) -> Result<()> {
    match host.maker(function.to_pointer() as usize) {
        Some(maker) => Err(Fault::script(format!("{maker} makes a hook, so call it: {maker}(...)"))),
        None => Ok(()),
    }
}
