//! The slow half of a reload, restart or seek, which does not touch the running effect.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::assets::Files;
use crate::effect::{ReloadMode, Setting};
use crate::error::Result;
use crate::live::{Effect, Monitor, Recipe};
use crate::runtime::{Kept, LoadedScript};

#[derive(Clone)]
pub(crate) enum Job {
    /// Begins at time 0, with the present overrides.
    Start,
    /// Loads edited files, in the reload mode.
    Edit(Files),
    /// Loads the same files with a parameter changed, in the reload mode.
    Set(Setting),
    /// Runs from 0 to this time.
    Seek(f64),
}

/// A finished job, for [`Effect::adopt`].
pub(crate) enum Loaded {
    /// A script to swap in under the living particles.
    Script(Box<Swap>),
    /// A run that replaces the present one.
    Run(Box<Effect>),
    /// A run of the new script up to the time when the job began.
    Replay(Box<Effect>, Option<Setting>),
}

pub(crate) struct Swap {
    pub script: LoadedScript,
    pub files: Files,
    pub setting: Option<Setting>,
    /// The `fx.time` that its top level saw.
    pub clock: f64,
    pub monitor: Monitor,
}

impl Job {
    /// What the job can use of the effect's `fx.keep`. Unless the user has chosen the mode, the new script may ask
    /// for `keep`, whatever the old one did.
    pub fn kept_from(&self, effect: &Effect, chosen_mode: Option<ReloadMode>) -> Kept {
        match (self, chosen_mode) {
            (Job::Edit(_) | Job::Set(_), None | Some(ReloadMode::Keep)) => effect.runtime.kept(),
            _ => Kept::default(),
        }
    }

    pub fn run(self, mut recipe: Recipe, kept: Kept, monitor: &Monitor) -> Result<Loaded> {
        match self {
            Job::Start => Ok(Loaded::Run(Box::new(Effect::start(recipe, monitor)?))),
            Job::Seek(time) => seek(recipe, time, monitor),
            Job::Edit(files) => reload(Recipe { files, ..recipe }, None, kept.into(), monitor),
            Job::Set(setting) => {
                recipe.present.set(setting.clone());
                reload(recipe, Some(setting), kept.into(), monitor)
            }
        }
    }
}

fn reload(recipe: Recipe, setting: Option<Setting>, kept: Arc<Kept>, monitor: &Monitor) -> Result<Loaded> {
    let load_for = |mode| {
        let mut recipe = recipe.clone();
        let recipe = match mode {
            ReloadMode::Keep => {
                return recipe.load(recipe.clock(), kept.clone(), monitor).map(|script| (script, recipe));
            }
            ReloadMode::Restart => recipe.restarted(),
            ReloadMode::Replay => {
                recipe.backdate(|name| setting.as_ref().is_some_and(|setting| setting.name == name));
                recipe.rewound()
            }
        };
        recipe.load_afresh(monitor).map(|script| (script, recipe))
    };
    // The new script names the mode, but the mode decides what its top level sees.
    let (mut script, mut planned) = load_for(recipe.mode())?;
    let mode = recipe.chosen_mode.unwrap_or(script.description.scene.reload);
    if mode != recipe.mode() {
        (script, planned) = load_for(mode)?;
    }
    Ok(match mode {
        ReloadMode::Keep => {
            let (clock, files, monitor) = (planned.clock(), planned.files, monitor.clone());
            Loaded::Script(Box::new(Swap { script, files, setting, clock, monitor }))
        }
        ReloadMode::Restart => Loaded::Run(Box::new(Effect::begin(script, planned, monitor)?)),
        ReloadMode::Replay => {
            monitor.set_progress(0.0);
            let mut effect = Effect::begin(script, planned, monitor)?;
            effect.run_to(recipe.time)?;
            effect.runtime.forget_events();
            Loaded::Replay(Box::new(effect), setting)
        }
    })
}

fn seek(recipe: Recipe, time: f64, monitor: &Monitor) -> Result<Loaded> {
    // What the script printed on the way has been shown once already.
    let options = recipe.options.clone();
    let audible = Arc::new(AtomicBool::new(false));
    let mut recipe = recipe.rewound();
    let (gate, on_message) = (audible.clone(), options.on_message.clone());
    recipe.options.on_message = Arc::new(move |message| {
        if gate.load(Relaxed) {
            on_message(message);
        }
    });

    monitor.set_progress(0.0);
    let mut effect = Effect::begin(recipe.load_afresh(monitor)?, recipe, monitor)?;
    effect.run_to(time)?;
    effect.runtime.forget_events();
    audible.store(true, Relaxed);
    effect.recipe.options = options;
    Ok(Loaded::Run(Box::new(effect)))
}
