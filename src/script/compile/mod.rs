//! Compiles hooks.

use std::sync::Arc;

use mlua::{Function, Lua, Table};

use super::host::Host;
use crate::effect::{Place, ScriptId};
use crate::kernel::Inputs;
use crate::sim::Code;

pub(crate) struct Refusal {
    pub reason: String,
    pub place: Option<Place>,
}

pub(super) struct Builtins;

impl Builtins {
    pub fn new(_: &Lua, _: &[Table; 2], _: &Table, _: &Table) -> mlua::Result<Self> {
        Ok(Builtins)
    }
}

pub(super) struct Compiler;

impl Compiler {
    pub fn new(_: &Lua, _: &Arc<Host>, _: Builtins, _: &[Function]) -> Self {
        Compiler
    }
    pub fn compiled(&mut self, _: ScriptId, _: u64) -> Option<(&Arc<Code>, &Inputs)> {
        None
    }
    pub fn refusal(&mut self, _: ScriptId, _: u64) -> Option<Refusal> {
        Some(Refusal { reason: "it is a Lua function".to_owned(), place: None })
    }
    pub fn refused(&mut self, _: ScriptId, _: u32, _: u64) {}
}
