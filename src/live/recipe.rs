//! All that is needed to make a run again: its files, its options and what was done to it.

use std::sync::Arc;

use crate::assets::Files;
use crate::effect::{Parameter, ReloadMode, Setting, Value};
use crate::error::Result;
use crate::live::Monitor;
use crate::live::history::{Change, History, same_control};
use crate::options::Options;
use crate::runtime::{Input, Kept, LoadedScript};

/// What the user or host has set, and which outlives a reload.
#[derive(Clone, Default)]
pub(crate) struct Overrides {
    pub settings: Vec<Setting>,
    /// The mouse, the keys that are down, and emitters' poses.
    pub inputs: Vec<Input>,
}

impl Overrides {
    pub fn set(&mut self, setting: Setting) {
        self.settings.retain(|other| other.name != setting.name);
        if setting.over_default.as_ref() != Some(&setting.value) {
            self.settings.push(setting);
        }
    }

    pub fn note(&mut self, input: &Input) {
        self.inputs.retain(|other| !same_control(input, other));
        match input {
            Input::Mouse { .. } | Input::Button { down: true, .. } => self.inputs.push(input.clone()),
            // A new script's emitter is put in place; it does not travel there.
            Input::Pose { emitter, pose, .. } => {
                self.inputs.push(Input::Pose { emitter: emitter.clone(), pose: *pose, teleport: true });
            }
            _ => {}
        }
    }

    /// Drops the settings that a script with these parameters overrules.
    pub fn reconcile(&mut self, parameters: &[Parameter]) {
        for setting in std::mem::take(&mut self.settings) {
            if !is_overruled(&setting, parameters) {
                self.set(applicable(&setting, parameters).unwrap_or(setting));
            }
        }
    }
}

/// A setting whose parameter is gone waits for it, since a typo or a comment may soon be undone.
fn is_overruled(setting: &Setting, parameters: &[Parameter]) -> bool {
    parameters.iter().any(|parameter| parameter.name == setting.name)
        && applicable(setting, parameters).is_none()
}

/// The setting in its parameter's own type, unless that parameter is gone or has a new default.
pub(super) fn applicable(setting: &Setting, parameters: &[Parameter]) -> Option<Setting> {
    let parameter = parameters.iter().find(|parameter| parameter.name == setting.name)?;
    let same_default = setting.over_default.as_ref().is_none_or(|default| *default == parameter.default);
    let value = parameter.accept(&setting.value).ok().filter(|_| same_default)?;
    Some(parameter.setting(value))
}

/// Cheap to copy: files and history are shared.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub files: Files,
    pub options: Options,
    /// The overrides at time 0, from which `history` leads to the `present` ones.
    pub first: Overrides,
    pub present: Overrides,
    pub history: History,
    pub script_mode: ReloadMode,
    /// The user's choice, which wins over the script's.
    pub chosen_mode: Option<ReloadMode>,
    /// `fx.time` at the end of the prewarm.
    pub origin: f64,
    /// Seconds since `origin`.
    pub time: f64,
}

impl Recipe {
    pub fn new(
        files: &Files,
        options: Options,
        parameters: impl IntoIterator<Item = (String, Value)>,
    ) -> Self {
        let mut overrides = Overrides::default();
        for (name, value) in parameters {
            overrides.set(Setting { name, value, over_default: None });
        }
        Self {
            files: files.afresh(),
            options,
            first: overrides.clone(),
            present: overrides,
            history: History::default(),
            script_mode: ReloadMode::Keep,
            chosen_mode: None,
            origin: 0.0,
            time: 0.0,
        }
    }

    /// Runs the script's top level, which sees `clock` as `fx.time`.
    pub fn load(&self, clock: f64, kept: Arc<Kept>, monitor: &Monitor) -> Result<LoadedScript> {
        let Recipe { files, options, present, .. } = self;
        monitor.timed(|| LoadedScript::new(files, options, (&present.settings, kept), clock, &monitor.cancel))
    }

    /// The same for a run from time 0, which has nothing kept.
    pub fn load_afresh(&self, monitor: &Monitor) -> Result<LoadedScript> {
        self.load(0.0, Arc::default(), monitor)
    }

    pub fn mode(&self) -> ReloadMode {
        self.chosen_mode.unwrap_or(self.script_mode)
    }

    /// `fx.time`.
    pub fn clock(&self) -> f64 {
        self.origin + self.time
    }

    pub fn script_name(&self) -> String {
        self.files.main_path().display().to_string()
    }

    /// A new run that begins with the present overrides.
    pub fn restarted(self) -> Self {
        Self { first: self.present.clone(), history: History::default(), time: 0.0, ..self }
    }

    /// Notes a change that has just happened, if a history is kept.
    pub fn record(&mut self, change: Change) {
        if self.options.history {
            self.history.record(self.time, change);
        }
    }

    /// The same run, back at its beginning. With no history to lead to the present overrides, it begins with them.
    pub fn rewound(mut self) -> Self {
        if !self.options.history {
            return self.restarted();
        }
        self.history.rewind();
        Self { present: self.first.clone(), time: 0.0, ..self }
    }

    /// A value that an edit has overruled must not come back if the edit is undone.
    pub fn forget_stale_settings(&mut self, parameters: &[Parameter]) {
        self.first.reconcile(parameters);
        self.history.forget_settings(|setting| is_overruled(setting, parameters));
    }

    /// Rewrites the past as if the chosen parameters had always had their present values.
    pub fn backdate(&mut self, chosen: impl Fn(&str) -> bool) {
        self.history.forget_settings(|setting| chosen(&setting.name));
        self.first.settings.retain(|setting| !chosen(&setting.name));
        self.first.settings.extend(self.present.settings.iter().filter(|s| chosen(&s.name)).cloned());
    }
}
