//! A script's parameters.

use mlua::Table;
use rustc_hash::FxHashSet;

use crate::effect::{Parameter, Setting, Value};
use crate::error::{Fault, FaultKind, Result, unknown_name};

#[derive(Default)]
pub struct Parameters {
    pub settings: Vec<Setting>,
    /// Each with the table that shows it.
    pub declared: Vec<(Parameter, Table)>,
    pub given: Option<GivenParameters>,
    /// A setting that fits no parameter is passed over.
    pub is_lenient: bool,
}

/// The argument of an effect that is a function.
pub struct GivenParameters {
    pub table: Table,
    pub values: Vec<(String, Value)>,
    /// The names that the function read, present or not, unless it went through them all.
    pub read: Option<FxHashSet<String>>,
}

impl Parameters {
    pub fn list(&self) -> Vec<Parameter> {
        self.declared.iter().map(|declared| declared.0.clone()).collect()
    }

    /// Whether only running the top level again can change it.
    pub fn is_read_at_load(&self, name: &str) -> bool {
        self.declared.iter().any(|(parameter, _)| parameter.name == name && parameter.read_at_load)
            || self
                .given
                .as_ref()
                .is_some_and(|given| given.read.as_ref().is_none_or(|read| read.contains(name)))
    }

    pub fn find(&mut self, name: &str, kind: FaultKind) -> Result<&mut (Parameter, Table)> {
        match self.declared.iter().position(|declared| declared.0.name == name) {
            Some(at) => Ok(&mut self.declared[at]),
            None => Err(Fault::new(
                kind,
                unknown_name("parameter", name, self.declared.iter().map(|declared| &declared.0.name)),
            )),
        }
    }
}
