//! The session's state.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use crate::effect::{ReloadMode, Setting, Value};
use crate::error::{Fault, Result};
use crate::live::recipe::Overrides;
use crate::live::session::load::Loading;
use crate::live::session::messages::{Event, Observer, Status};
use crate::live::session::pacing::Playing;
use crate::live::session::recovery::Recovery;
use crate::live::session::remote::Remote;
use crate::live::session::workers::Stepper;
use crate::live::{Effect, Monitor, Recipe, Watcher};
use crate::runtime::Input;

/// Where the effect is.
pub(super) enum EffectState {
    /// No script has loaded yet, or the last one was left behind.
    Absent(Box<Recipe>),
    Idle(Box<Effect>),
    /// With the stepper, and this is what it was like when it left.
    Stepping {
        ticket: u64,
        recipe: Box<Recipe>,
        monitor: Monitor,
    },
}

impl EffectState {
    pub fn recipe(&self) -> &Recipe {
        match self {
            EffectState::Absent(recipe) | EffectState::Stepping { recipe, .. } => recipe,
            EffectState::Idle(effect) => &effect.recipe,
        }
    }
}

/// Values for parameters, by name, in the order that they came.
#[derive(Default)]
pub(super) struct WaitingSettings(pub VecDeque<(String, Value)>);

impl WaitingSettings {
    /// It takes the turn of any that waits for that parameter, so that a stream of values holds up no other.
    pub fn put(&mut self, name: String, value: Value) {
        match self.0.iter_mut().rfind(|(other, _)| *other == name) {
            Some(waiting) => waiting.1 = value,
            None => self.0.push_back((name, value)),
        }
    }
}

pub(super) struct Supervisor {
    pub effect: EffectState,
    pub loading: Loading,
    pub playing: Playing,
    pub status: Status,
    pub chosen_mode: Option<ReloadMode>,
    pub waiting_inputs: VecDeque<Input>,
    pub waiting_settings: WaitingSettings,
    /// The latest values set by hand, while a seek has put them in the future.
    pub tuned: BTreeMap<String, Setting>,
    /// The keys that the user really holds, whatever a recording says.
    pub held: Overrides,
    pub remote: Option<Remote>,
    pub recovery: Option<Recovery>,
    pub observer: Arc<dyn Observer>,
    pub stepper: Stepper,
    pub watcher: Watcher,
    pub events: Sender<Event>,
    pub published: Arc<Mutex<Status>>,
    tickets: u64,
}

impl Supervisor {
    pub fn new(
        recipe: Recipe,
        observer: Arc<dyn Observer>,
        events: Sender<Event>,
        published: Arc<Mutex<Status>>,
    ) -> Result<Self> {
        let saves = events.clone();
        Ok(Self {
            chosen_mode: recipe.chosen_mode,
            effect: EffectState::Absent(Box::new(recipe)),
            loading: Loading::default(),
            playing: Playing::default(),
            status: Status::default(),
            waiting_inputs: VecDeque::new(),
            waiting_settings: WaitingSettings::default(),
            remote: None,
            recovery: None,
            tuned: BTreeMap::new(),
            held: Overrides::default(),
            stepper: Stepper::new(observer.clone(), events.clone())?,
            watcher: Watcher::new(move || drop(saves.send(Event::Saved)))?,
            observer,
            events,
            published,
            tickets: 0,
        })
    }

    pub fn next_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    pub fn report_run_fault(&mut self, fault: Fault) {
        if self.status.run_fault.as_ref() != Some(&fault) {
            self.observer.failed(&fault);
            self.status.run_fault = Some(fault);
        }
    }
}
