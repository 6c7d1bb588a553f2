//! A script's parameters.

use mlua::Table;

use crate::effect::{Parameter, Setting};
use crate::error::{Fault, FaultKind, Result, unknown_name};

#[derive(Default)]
pub struct Parameters {
    pub settings: Vec<Setting>,
    /// Each with the table that shows it.
    pub declared: Vec<(Parameter, Table)>,
}

impl Parameters {
    pub fn list(&self) -> Vec<Parameter> {
        self.declared.iter().map(|declared| declared.0.clone()).collect()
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
