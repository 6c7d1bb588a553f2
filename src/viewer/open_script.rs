//! The open script: its session, and the latest that is known of it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use crate::effect::Setting;
use crate::error::{Fault, Result};
use crate::live::session::{Command, Session, Status};
use crate::live::{Recipe, Source};
use crate::lock::lock;
use crate::options::{Message, Options};
use crate::viewer::console::Console;
use crate::viewer::feed::{Feed, Snapshot};
use crate::viewer::inspect::Selection;
use crate::viewer::playhead::Playhead;

pub(super) struct OpenScript {
    pub path: PathBuf,
    pub shown: Snapshot,
    pub status: Status,
    pub has_loaded: bool,
    pub reloaded_at: Option<Instant>,
    playhead: Playhead,
    refreshed_at: Instant,
    session: Session,
    feed: Arc<Feed>,
    console: Arc<Mutex<Console>>,
    /// As the command line gave them, for the next script.
    options: Options,
    /// The values set by hand in the scripts that were open before.
    tuned: HashMap<PathBuf, Vec<Setting>>,
    report: fn(&Fault),
}

impl OpenScript {
    pub fn open(mut recipe: Recipe, report: fn(&Fault)) -> Result<Self> {
        let (options, console) = (recipe.options.clone(), Arc::<Mutex<Console>>::default());
        let (lines, on_message) = (console.clone(), options.on_message.clone());
        recipe.options.keep_previous = true;
        recipe.options.on_message = Arc::new(move |message| {
            lock(&lines).push(&message);
            on_message(message);
        });
        let (path, feed) = (recipe.files.main_path().into(), Arc::new(Feed::new(report)));
        let session = Session::start(recipe, feed.clone())?;
        session.send(Command::PlayAgainWhenEnded);
        let (shown, status) = Default::default();
        Ok(Self {
            path,
            shown,
            status,
            has_loaded: false,
            reloaded_at: None,
            playhead: Playhead::default(),
            refreshed_at: Instant::now(),
            session,
            feed,
            console,
            options,
            tuned: HashMap::new(),
            report,
        })
    }

    /// `--set` was for the first script; the other flags hold for all.
    pub fn open_another(&self, source: &Source) -> Result<Self> {
        let (mut recipe, mut tuned) = (Recipe::new(&source.0, self.options.clone(), []), self.tuned.clone());
        if self.has_loaded {
            let settings =
                self.shown.parameters.iter().map(|parameter| parameter.setting(parameter.value.clone()));
            tuned.insert(self.path.clone(), settings.collect());
        }
        tuned
            .get(source.0.main_path())
            .into_iter()
            .flatten()
            .for_each(|setting| recipe.present.set(setting.clone()));
        Ok(Self { tuned, ..Self::open(recipe, self.report)? })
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
        self.has_loaded |= self.feed.update(&mut self.shown, |waiting| match steps {
            Some(steps) => self.playhead.advance(steps, waiting),
            None => self.playhead.skip_to_end(waiting),
        });
        if std::mem::take(&mut self.feed.exchange().has_reloaded) {
            self.reloaded_at = Some(Instant::now());
        }
    }

    /// The seconds from one step to the next, while the effect plays.
    fn step_period(&self) -> Option<f64> {
        let Status { paused, run_fault, seeking, step_seconds, speed, .. } = &self.status;
        let is_playing = self.has_loaded && !paused && run_fault.is_none() && seeking.is_none();
        let work = step_seconds + self.shown.capture_time.as_secs_f64();
        is_playing.then(|| (self.shown.hz * speed).recip().max(work))
    }

    /// How far through the shown step to draw, so that motion is smooth on a display faster than `hz`.
    pub fn fraction(&self) -> f32 {
        self.playhead.fraction()
    }
}
