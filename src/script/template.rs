//! An effect that can be played.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use mlua::Function;

use super::realm::Realm;
use super::state::KindScope;
use crate::assets::Files;
use crate::effect::{Parameter, Value};
use crate::error::{Fault, FaultKind, Result, unknown_name};

/// What an effect is known by from one load to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EffectName {
    Path(PathBuf),
    /// By the script that declared it, and its place among that one's functions.
    Function {
        declarer: u64,
        ordinal: usize,
    },
}

/// What the first run of a file has shown.
pub(super) struct Trial {
    pub parameters: Vec<Parameter>,
    /// It names something by which it could reach `require`.
    pub has_modules: bool,
}

pub(super) enum Body {
    File { files: Arc<Files>, trial: OnceLock<Trial> },
    Function { function: Function, realm: Arc<Realm>, kinds: Arc<KindScope> },
}

pub(crate) struct Template {
    pub name: EffectName,
    pub(super) body: Body,
    /// Its mistakes have been warned of, and its `pixel`s compiled.
    pub(super) is_checked: AtomicBool,
}

impl Template {
    /// Those of a file.
    pub fn parameters(&self) -> Option<&[Parameter]> {
        match &self.body {
            Body::File { trial, .. } => trial.get().map(|trial| &trial.parameters[..]),
            Body::Function { .. } => None,
        }
    }

    /// `value` in the type of the parameter. A function takes any name and any value.
    pub fn accept(&self, name: &str, value: Value, kind: FaultKind) -> Result<Value> {
        let Some(parameters) = self.parameters() else { return Ok(value) };
        let names = parameters.iter().map(|parameter| &parameter.name);
        let parameter = parameters.iter().find(|parameter| parameter.name == name);
        let parameter = parameter.ok_or_else(|| Fault::new(kind, unknown_name("parameter", name, names)))?;
        parameter.accept(&value).map_err(|fault| Fault::new(kind, fault.message()))
    }
}

/// The effects that an instance lies within, from its own outward.
pub(super) struct Lineage {
    pub name: EffectName,
    pub outer: Option<Arc<Lineage>>,
}

impl Lineage {
    pub fn names(&self) -> impl Iterator<Item = &EffectName> {
        std::iter::successors(Some(self), |lineage| lineage.outer.as_deref()).map(|lineage| &lineage.name)
    }
}
