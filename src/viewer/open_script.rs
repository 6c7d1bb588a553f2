//! The open script: its session, and the latest that is known of it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::error::{Fault, Result};
use crate::live::session::{Command, Session, Status};
use crate::live::{Recipe, Source};
use crate::lock::lock;
use crate::options::{Message, Options};
use crate::shell::Shell;
use crate::tuning::{Saved, save};
use crate::viewer::console::Console;
use crate::viewer::feed::{Feed, Snapshot};
use crate::viewer::flags::set_flags;
use crate::viewer::inspect::Selection;
use crate::viewer::left_scripts::LeftScripts;
use crate::viewer::mixing::Mix;
use crate::viewer::playhead::Playhead;
use crate::viewer::setup::Setup;
use crate::viewer::tuner::{Tuner, Values};

/// Steps that last longer than this are captured anew for each frame, so that sizes and colours glide too.
const SLOW_STEP_SECONDS: f64 = 0.04;
/// How long a fault in drawing is shown after it last happened.
const DRAWING_FAULT_STAYS: Duration = Duration::from_secs(2);

/// For this long after a reload, such a fault may be the old script's.
const DRAWING_FAULT_LAG: Duration = Duration::from_millis(400);

pub(super) struct OpenScript {
    pub path: PathBuf,
    pub shown: Snapshot,
    pub status: Status,
    pub tuner: Tuner,
    pub mix: Mix,
    pub setup: Setup,
    pub has_loaded: bool,
    pub reloaded_at: Option<Instant>,
    /// Whether `shown` was replaced by the last refresh.
    pub is_fresh: bool,
    /// The graphics driver is at work on a `pixel`.
    pub is_building: bool,
    /// The latest failure of a `pixel` since the last reload, and when it last happened.
    drawing_fault: Option<(Fault, Instant)>,
    playhead: Playhead,
    refreshed_at: Instant,
    session: Session,
    feed: Arc<Feed>,
    console: Arc<Mutex<Console>>,
    /// As the command line gave them, for the next script.
    options: Options,
    left: LeftScripts,
}

impl OpenScript {
    pub fn open(mut recipe: Recipe, setup: Setup) -> Result<Self> {
        let (options, console) = (recipe.options.clone(), Arc::<Mutex<Console>>::default());
        let (lines, on_message) = (console.clone(), options.on_message.clone());
        recipe.options.keep_previous = true;
        recipe.options.on_message = Arc::new(move |message| {
            lock(&lines).push(&message);
            on_message(message);
        });
        let (path, feed) = (recipe.files.main_path().into(), Arc::new(Feed::new(setup.report)));
        let flags = recipe.present.settings.iter().filter(|setting| setting.over_default.is_none());
        let tuner = Tuner::new(flags.map(|setting| (setting.name.clone(), setting.value.clone())));
        recipe.options.history &= !setup.is_show;
        let session = Session::start(recipe, feed.clone())?;
        session.send(Command::PlayAgainWhenEnded);
        if setup.is_show {
            session.send(Command::RunUnattended);
        }
        setup.osc.iter().for_each(|osc| session.send(Command::Listen(osc.clone())));
        let (shown, status, mix) = Default::default();
        Ok(Self {
            path,
            shown,
            status,
            tuner,
            mix,
            setup,
            has_loaded: false,
            reloaded_at: None,
            is_fresh: false,
            is_building: false,
            drawing_fault: None,
            playhead: Playhead::default(),
            refreshed_at: Instant::now(),
            session,
            feed,
            console,
            options,
            left: LeftScripts::default(),
        })
    }

    /// `--set` was for the first script; the other flags hold for all.
    pub fn open_another(&self, source: &Source) -> Result<Self> {
        let (mut recipe, mut left) = (Recipe::new(&source.0, self.options.clone(), []), self.left.clone());
        self.shown.files.iter().for_each(|files| left.leave(files, &self.tuner));
        left.settings(source.0.main_path()).for_each(|setting| recipe.present.set(setting));
        Ok(Self { left, ..Self::open(recipe, self.setup.clone())? })
    }

    /// Sends the values that `change` gives.
    pub fn retune(&mut self, change: impl FnOnce(&mut Tuner) -> Values) {
        change(&mut self.tuner).into_iter().for_each(|(name, value)| self.send(Command::Set(name, value)));
    }

    /// Each script, this one or one that was open before, with the parameters whose values closing would lose.
    pub fn unsaved(&self) -> Vec<(PathBuf, Vec<String>)> {
        let all = [(self.path.clone(), self.tuner.unsaved())].into_iter().chain(self.left.unsaved());
        all.filter(|(_, names)| !names.is_empty()).collect()
    }

    /// For when the window goes with no chance to ask.
    pub fn tell_of_unsaved(&self) {
        let own = (!self.tuner.unsaved().is_empty()).then_some((&self.path, &self.tuner.parameters));
        for (path, parameters) in own.into_iter().chain(self.left.unsaved_parameters()) {
            let flags = set_flags(Shell::USUAL, parameters).unwrap_or_default();
            self.say(Message::Warning(format!("values tuned in {} were not saved: {flags}", path.display())));
        }
    }

    pub fn save(&mut self) -> Saved {
        let saved =
            self.shown.files.as_ref().map(|files| save(files, &self.tuner.parameters)).unwrap_or_default();
        if saved.refusals.is_empty() {
            self.tuner.note_saved();
        }
        saved
    }

    /// Saves each script that has unsaved values.
    pub fn save_all(&mut self) -> Saved {
        let mut all = if self.tuner.unsaved().is_empty() { Saved::default() } else { self.save() };
        self.left.save(&mut all);
        all
    }

    pub fn set_mix(&mut self, mix: Mix) {
        self.feed.exchange().mix.clone_from(&mix);
        self.mix = mix;
        self.send(Command::Show { even_if_unchanged: true });
    }

    /// An emitter whose particles a reload has just left as they were.
    pub fn take_left_unchanged(&self) -> Option<String> {
        self.feed.exchange().left_unchanged.take()
    }

    pub fn title(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn send(&self, command: Command) {
        self.session.send(command);
    }

    pub fn select(&self, selection: Selection) {
        self.feed.exchange().selection = selection;
        self.send(Command::Show { even_if_unchanged: true });
    }

    pub fn console(&self) -> MutexGuard<'_, Console> {
        lock(&self.console)
    }

    pub fn say(&self, message: Message) {
        self.console().push(&message);
        (self.options.on_message)(message);
    }

    pub fn refresh(&mut self) {
        let earlier = std::mem::replace(&mut self.status, self.session.status());
        if let (None, Some(nan)) = (earlier.nan, &self.status.nan) {
            self.select(Selection::Particle(nan.emitter.clone(), nan.id));
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.refreshed_at, now);
        let steps = self.step_period().map(|period| elapsed.as_secs_f64() / period);
        self.is_fresh = self.feed.update(&mut self.shown, |waiting| match steps {
            Some(steps) => self.playhead.advance(steps, waiting),
            None => self.playhead.skip_to_end(waiting),
        });
        self.has_loaded |= self.is_fresh;
        self.tuner.heed(&self.shown.parameters, &self.status);
        if self.has_loaded {
            self.left.forget(&self.path);
        }
        if std::mem::take(&mut self.feed.exchange().has_reloaded) {
            (self.reloaded_at, self.drawing_fault) = (Some(Instant::now()), None);
        }
    }

    pub fn ask_for_snapshot(&self) {
        let work = self.seconds_of_work();
        let is_slow = self.step_period().is_some_and(|period| period > SLOW_STEP_SECONDS.max(8.0 * work));
        let slow_motion = is_slow.then(|| (self.shown.step, self.fraction()));
        self.feed.exchange().slow_motion = slow_motion;
        let is_stale =
            self.has_loaded && slow_motion.map_or(1.0, |(_, fraction)| fraction) != self.shown.fraction;
        self.send(Command::Show { even_if_unchanged: is_stale });
    }

    pub fn note_drawing_fault(&mut self, fault: Fault) {
        if self.reloaded_at.is_some_and(|at| at.elapsed() < DRAWING_FAULT_LAG) {
            return;
        }
        let earlier = self.drawing_fault.replace((fault.clone(), Instant::now()));
        if earlier.is_none_or(|(earlier, _)| earlier.to_string() != fault.to_string()) {
            (self.setup.report)(&fault);
        }
    }

    pub fn drawing_fault(&self) -> Option<&Fault> {
        self.drawing_fault
            .as_ref()
            .filter(|(_, at)| at.elapsed() < DRAWING_FAULT_STAYS)
            .map(|(fault, _)| fault)
    }

    pub fn is_playing(&self) -> bool {
        let Status { paused, run_fault, seeking, .. } = &self.status;
        self.has_loaded && !paused && run_fault.is_none() && seeking.is_none()
    }

    /// The seconds from one step to the next, while the effect plays.
    fn step_period(&self) -> Option<f64> {
        self.is_playing().then(|| (self.shown.hz * self.status.speed).recip().max(self.seconds_of_work()))
    }

    /// How long the simulation takes to run a step and capture it.
    fn seconds_of_work(&self) -> f64 {
        self.status.step_seconds + self.shown.capture_time.as_secs_f64()
    }

    /// How far through the shown step to draw, so that motion is smooth on a display faster than `hz`.
    pub fn fraction(&self) -> f32 {
        self.playhead.fraction()
    }
}
