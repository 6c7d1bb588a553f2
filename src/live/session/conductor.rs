//! The session's state, and the loop that hears events and acts on them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::effect::{ReloadMode, Setting, Value};
use crate::error::{Fault, Result};
use crate::live::job::Loaded;
use crate::live::recipe::Controls;
use crate::live::session::loading::Loading;
use crate::live::session::playing::Playing;
use crate::live::session::workers::{Outcome, Stepper};
use crate::live::session::{Command, Observer, Status};
use crate::live::{Effect, Monitor, Recipe, Watcher};
use crate::lock::lock;
use crate::runtime::Input;

/// How often to look at workers that have not reported, for progress and for overruns.
const HEARTBEAT: Duration = Duration::from_millis(40);
/// Input that waits for a stuck effect. Releases that are lost past this are made up for later.
const MOST_WAITING_INPUTS: usize = 256;

pub(super) enum Event {
    Command(Command),
    Saved,
    Loaded(u64, Result<Loaded>),
    Stepped(u64, Result<Outcome>),
    Stop,
}

/// Where the effect is.
pub(super) enum Slot {
    /// No script has loaded yet, or the last one was left behind.
    Empty(Box<Recipe>),
    Here(Box<Effect>),
    /// With the stepper, and this is what it was like when it left.
    Lent {
        ticket: u64,
        recipe: Box<Recipe>,
        monitor: Monitor,
    },
}

impl Slot {
    pub fn recipe(&self) -> &Recipe {
        match self {
            Slot::Empty(recipe) | Slot::Lent { recipe, .. } => recipe,
            Slot::Here(effect) => &effect.recipe,
        }
    }
}

pub(super) struct Conductor {
    pub slot: Slot,
    pub loading: Loading,
    pub playing: Playing,
    pub status: Status,
    pub chosen_mode: Option<ReloadMode>,
    pub waiting_inputs: VecDeque<Input>,
    pub waiting_settings: VecDeque<(String, Value)>,
    /// The latest values set by hand, while a seek has put them in the future.
    pub tuned: BTreeMap<String, Setting>,
    /// The keys that the user really holds, whatever a recording says.
    pub held: Controls,
    pub observer: Arc<dyn Observer>,
    pub stepper: Stepper,
    pub watcher: Watcher,
    pub events: Sender<Event>,
    published: Arc<Mutex<Status>>,
    tickets: u64,
}

impl Conductor {
    pub fn new(
        recipe: Recipe,
        observer: Arc<dyn Observer>,
        events: Sender<Event>,
        published: Arc<Mutex<Status>>,
    ) -> Result<Self> {
        let saves = events.clone();
        Ok(Self {
            chosen_mode: recipe.chosen_mode,
            slot: Slot::Empty(Box::new(recipe)),
            loading: Loading::default(),
            playing: Playing::default(),
            status: Status::default(),
            waiting_inputs: VecDeque::new(),
            waiting_settings: VecDeque::new(),
            tuned: BTreeMap::new(),
            held: Controls::default(),
            stepper: Stepper::new(observer.clone(), events.clone())?,
            watcher: Watcher::new(move || drop(saves.send(Event::Saved)))?,
            observer,
            events,
            published,
            tickets: 0,
        })
    }

    pub fn run(mut self, inbox: &Receiver<Event>) {
        // The watcher's first report begins the first load, so that a save during it is seen as one.
        self.watch_files();
        self.watcher.report_again();
        loop {
            self.tend_loading();
            self.deliver_inputs();
            self.restore_tuning();
            let wait = self.tend_playing().map_or(HEARTBEAT, |wait| wait.min(HEARTBEAT));
            self.publish();
            for event in inbox.recv_timeout(wait).into_iter().chain(inbox.try_iter()) {
                match event {
                    Event::Command(command) => self.obey(command),
                    Event::Saved => self.saved(),
                    Event::Loaded(ticket, result) => self.loaded(ticket, result),
                    Event::Stepped(ticket, result) => self.stepped(ticket, result),
                    Event::Stop => return self.stop(),
                }
            }
        }
    }

    pub fn next_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Input(input) => {
                self.held.note(&input);
                self.waiting_inputs.pop_back_if(|last| {
                    matches!((&*last, &input), (Input::Mouse { .. }, Input::Mouse { .. }))
                });
                if self.waiting_inputs.len() < MOST_WAITING_INPUTS {
                    self.waiting_inputs.push_back(input);
                }
            }
            Command::Set(name, value) => {
                self.waiting_settings.retain(|(other, _)| *other != name);
                self.waiting_settings.push_back((name, value));
            }
            Command::Play(play) => self.status.paused = !play,
            Command::TogglePause => self.status.paused ^= true,
            Command::Step => {
                self.status.paused = true;
                self.playing.single_steps += 1;
            }
            Command::Restart => self.restart(),
            Command::Seek(time) => self.loading.wanted_seek = Some(time),
            Command::CancelSeek => self.cancel_seek(),
            Command::ForgetRefusal => self.forget_refusal(),
            Command::Speed(speed) => self.playing.speed = speed,
            Command::Loop(range) => self.playing.range = range,
            Command::Mode(mode) => self.chosen_mode = mode,
            Command::PauseOnNan(on) => (self.playing.pause_on_nan, self.status.nan) = (on, None),
            Command::PlayAgainWhenEnded => self.playing.again_when_ended = true,
            Command::Show { even_if_unchanged } => {
                self.playing.wants_show = true;
                self.playing.has_news |= even_if_unchanged;
            }
        }
    }

    fn deliver_inputs(&mut self) {
        let Slot::Here(effect) = &mut self.slot else { return };
        if self.loading.holds_the_clock() {
            return;
        }
        // Moving the mouse or the camera must not wipe out a recording; pressing a key takes over.
        let takes_over = |input: &Input| matches!(input, Input::Button { name, down: true } if !name.starts_with("mouse_"));
        for input in self.waiting_inputs.drain(..) {
            if takes_over(&input) || !effect.recipe.history.has_future() {
                let _ = effect.input(input);
            }
        }
        if !effect.recipe.history.has_future() {
            let stale =
                |input: &&Input| matches!(input, Input::Button { .. }) && !self.held.inputs.contains(input);
            if let Some(Input::Button { name, .. }) = effect.recipe.present.inputs.iter().find(stale).cloned()
            {
                let _ = effect.set_button(&name, false);
            }
        }
    }

    pub fn report_run_fault(&mut self, fault: Fault) {
        if self.status.run_fault.as_ref() != Some(&fault) {
            self.observer.failed(&fault);
            self.status.run_fault = Some(fault);
        }
    }

    fn publish(&mut self) {
        let Recipe { time, history, .. } = self.slot.recipe();
        (self.status.time, self.status.speed) = (*time, self.playing.speed);
        self.status.furthest = self.status.furthest.max(*time);
        self.status.is_replaying = history.has_future();
        self.status.inexact_after = history.overflowed_at();
        self.status.is_loading = self.loading.is_busy();
        self.status.seeking = self.loading.progress().or(self.playing.progress(*time));
        lock(&self.published).clone_from(&self.status);
    }

    fn stop(mut self) {
        self.loading.cancel();
        if let Slot::Lent { monitor, .. } = &self.slot {
            monitor.cancel.set(true);
        }
    }
}
