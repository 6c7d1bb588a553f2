//! The load that is under way, and what is remembered of earlier ones.

use std::time::{Duration, Instant};

use crate::assets::Files;
use crate::error::Result;
use crate::live::job::Loaded;
use crate::live::{Job, Monitor};

/// After saves have replaced this many loads in a row, the next may finish if it is this quick. A
/// file that another program keeps rewriting would otherwise hold off every load.
const MOST_OVERTAKEN: u32 = 3;
const QUICK_LOAD: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Loading {
    pub wanted_seek: Option<f64>,
    pub current: Option<Load>,
    /// The files of the last save, if it did not load.
    pub rejected: Option<Files>,
    /// How many loads in a row a newer save has replaced.
    pub overtaken: u32,
    pub watched_at: Option<Instant>,
    /// The running script calls `fx.keep`, so a save waits for the end of a step, when that can be copied.
    pub keeps_anything: bool,
    pub is_save_waiting: bool,
}

pub(super) struct Load {
    pub ticket: u64,
    pub job: Job,
    /// The files, if the job reads them anew.
    pub fresh: Option<Files>,
    /// The time that it will replay to, if it replays.
    pub goal: f64,
    pub monitor: Monitor,
    pub began: Instant,
    pub state: LoadState,
}

pub(super) enum LoadState {
    Running,
    /// It has ended, but may have read its files in the middle of a save.
    Unconfirmed(Result<Loaded>),
    /// It has succeeded, and waits for the stepper to give the effect back.
    Ready {
        loaded: Loaded,
        step_cancelled_at: Option<Instant>,
    },
}

impl Load {
    pub fn is_unconfirmed(&self) -> bool {
        matches!(self.state, LoadState::Unconfirmed(_))
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.state, LoadState::Ready { .. })
    }
}

impl Loading {
    pub fn is_busy(&self) -> bool {
        self.current.is_some()
    }

    /// Whether the running effect is about to be replaced by one at a set time.
    pub fn holds_the_clock(&self) -> bool {
        self.current.as_ref().is_some_and(|load| load.is_ready() || load.monitor.progress().is_some())
    }

    pub fn progress(&self) -> Option<(f64, f32)> {
        self.current.as_ref().and_then(|load| Some((load.goal, load.monitor.progress()?)))
    }

    pub fn fresh_files(&self) -> Option<&Files> {
        self.current.as_ref()?.fresh.as_ref()
    }

    pub fn must_finish(&self) -> bool {
        let is_near = |load: &Load| match load.state {
            LoadState::Running => load.began.elapsed() < QUICK_LOAD,
            LoadState::Unconfirmed(_) => false,
            LoadState::Ready { .. } => true,
        };
        self.overtaken >= MOST_OVERTAKEN
            && self.current.as_ref().is_some_and(|load| load.fresh.is_some() && is_near(load))
    }

    pub fn cancel(&mut self) -> Option<Job> {
        let load = self.current.take()?;
        load.monitor.cancel.set(true);
        Some(load.job)
    }
}
