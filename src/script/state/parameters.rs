//! A script's parameters.

use mlua::{Function, Table};
use rustc_hash::FxHashSet;

use crate::effect::{Parameter, Setting, Value};
use crate::error::{Fault, FaultKind, Result, unknown_name};

#[derive(Default)]
pub struct Parameters {
    pub settings: Vec<Setting>,
    pub declared: Vec<Declared>,
    pub given: Option<GivenParameters>,
    /// A setting that fits no parameter is passed over.
    pub is_lenient: bool,
}

pub struct Declared {
    pub parameter: Parameter,
    /// The table that shows it.
    pub table: Table,
    /// For a curve: the one function that the script sees, and the function that gives that new keys.
    pub lasting: Option<(Function, Function)>,
}

impl Declared {
    /// Gives a curve's function, which may be kept without harm. Any other value is noted as read.
    pub fn read_while_loading(&mut self) -> Option<Function> {
        self.parameter.read_at_load |= self.lasting.is_none();
        self.lasting.as_ref().map(|(shown, _)| shown.clone())
    }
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
        self.declared.iter().map(|declared| declared.parameter.clone()).collect()
    }

    /// Whether only running the top level again can change it.
    pub fn is_read_at_load(&self, name: &str) -> bool {
        self.declared
            .iter()
            .any(|Declared { parameter, .. }| parameter.name == name && parameter.read_at_load)
            || self
                .given
                .as_ref()
                .is_some_and(|given| given.read.as_ref().is_none_or(|read| read.contains(name)))
    }

    pub fn find(&mut self, name: &str, kind: FaultKind) -> Result<&mut Declared> {
        match self.declared.iter().position(|declared| declared.parameter.name == name) {
            Some(at) => Ok(&mut self.declared[at]),
            None => Err(Fault::new(
                kind,
                unknown_name(
                    "parameter",
                    name,
                    self.declared.iter().map(|declared| &declared.parameter.name),
                ),
            )),
        }
    }
}
