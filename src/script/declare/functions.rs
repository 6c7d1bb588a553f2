//! Numbers the functions that entries stand for.

use mlua::{Function, Lua};

use crate::effect::{Place, ScriptId};
use crate::script::host::Host;
use crate::script::raw;

/// Gives a function its id, and finds the line of the script that best stands for it.
pub(super) fn register(lua: &Lua, host: &Host, function: &Function, otherwise: &Place) -> (ScriptId, Place) {
    let own = raw::prototype(lua, function)
        .filter(|code| host.source(&code.chunk).is_some_and(|source| !source.is_built_in()));
    let own = own.map(|code| host.place(&code.chunk, code.line));
    let declarations = &mut host.state().declarations;
    let asked = declarations.places.get(&(function.to_pointer() as usize)).map(|located| located.1.clone());
    declarations.functions.push(function.clone());
    (ScriptId(declarations.functions.len() - 1), own.or(asked).unwrap_or_else(|| otherwise.clone()))
}
