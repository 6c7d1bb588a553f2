//! The scripts that were open before, with the values that were tuned in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::assets::Files;
use crate::effect::{Parameter, Setting};
use crate::tuning::{Saved, save};
use crate::viewer::tuner::Tuner;

#[derive(Clone)]
struct LeftScript {
    files: Files,
    parameters: Vec<Parameter>,
    unsaved: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct LeftScripts(BTreeMap<PathBuf, LeftScript>);

impl LeftScripts {
    pub fn leave(&mut self, files: &Files, tuner: &Tuner) {
        let (parameters, unsaved) = (tuner.parameters.clone(), tuner.unsaved());
        self.0.insert(files.main_path().into(), LeftScript { files: files.clone(), parameters, unsaved });
    }

    /// Once it has loaded again, and has its values back.
    pub fn forget(&mut self, script: &Path) {
        self.0.remove(script);
    }

    pub fn settings(&self, script: &Path) -> impl Iterator<Item = Setting> {
        let parameters = self.0.get(script).into_iter().flat_map(|script| &script.parameters);
        parameters.map(|parameter| parameter.setting(parameter.value.clone()))
    }

    pub fn unsaved(&self) -> impl Iterator<Item = (PathBuf, Vec<String>)> {
        self.0.iter().map(|(path, script)| (path.clone(), script.unsaved.clone()))
    }

    /// All the parameters of each that has unsaved values.
    pub fn unsaved_parameters(&self) -> impl Iterator<Item = (&PathBuf, &Vec<Parameter>)> {
        let unsaved = self.0.iter().filter(|(_, script)| !script.unsaved.is_empty());
        unsaved.map(|(path, script)| (path, &script.parameters))
    }

    /// Saves each that has unsaved values, and adds what came of it to `all`.
    pub fn save(&mut self, all: &mut Saved) {
        for script in self.0.values_mut().filter(|script| !script.unsaved.is_empty()) {
            let saved = save(&script.files, &script.parameters);
            script.unsaved.retain(|_| !saved.refusals.is_empty());
            all.files.extend(saved.files);
            all.refusals.extend(saved.refusals);
        }
    }
}
