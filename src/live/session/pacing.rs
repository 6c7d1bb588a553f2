//! When steps fall due in real time.

use std::time::{Duration, Instant};

use crate::live::Effect;

/// The most lost time that is made up. An effect that falls further behind runs slow instead.
const BACKLOG: Duration = Duration::from_millis(60);
/// The rest, in seconds of the effect's clock, between an effect's end and its next showing.
const REST: f64 = 0.6;

/// A stretch of the effect's time, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub from: f64,
    pub to: f64,
}

pub(super) struct Playing {
    pub speed: f64,
    /// What is played in a loop.
    pub range: Option<Span>,
    pub single_steps: u64,
    /// A seek that only needs steps.
    pub seek: Option<Span>,
    pub pause_on_nan: bool,
    pub again_when_ended: bool,
    pub wants_show: bool,
    /// Something has changed since the last showing.
    pub has_news: bool,
    pub announce: bool,
    /// When the last step was due, while the clock runs.
    pub last_due: Option<Instant>,
    /// The time at which the effect last ended, unless it has since run past that.
    pub length: Option<f64>,
    ended_at: Option<f64>,
}

impl Default for Playing {
    fn default() -> Self {
        Self {
            speed: 1.0,
            range: None,
            single_steps: 0,
            seek: None,
            pause_on_nan: false,
            again_when_ended: false,
            wants_show: false,
            has_news: false,
            announce: false,
            last_due: None,
            length: None,
            ended_at: None,
        }
    }
}

impl Playing {
    pub fn changed(&mut self, is_new_run: bool) {
        (self.has_news, self.ended_at) = (true, None);
        self.announce |= is_new_run;
    }

    pub fn progress(&self, time: f64) -> Option<(f64, f32)> {
        self.seek.map(|Span { from, to }| (to, ((time - from) / (to - from).max(f64::EPSILON)) as f32))
    }

    pub fn period(&self, effect: &Effect) -> Duration {
        Duration::from_secs_f64(1.0 / (effect.hz() * self.speed))
    }

    /// How many steps are due, or else how long it is until one is.
    pub fn due(&mut self, effect: &Effect) -> Result<u64, Duration> {
        let (now, period) = (Instant::now(), self.period(effect));
        let earliest = now.checked_sub(period + BACKLOG).unwrap_or(now);
        let last_due = *self.last_due.insert(self.last_due.map_or(now, |due| due.max(earliest)));
        match (now - last_due).div_duration_f64(period) as u64 {
            0 => Err((last_due + period).saturating_duration_since(now)),
            steps => Ok(steps),
        }
    }

    /// Call it after each batch of steps.
    pub fn note_progress(&mut self, effect: &Effect, is_seek: bool) {
        // A script that has only objects, or a rate of 0 so far, has not ended: it has not begun.
        let has_ended = effect.has_ended() && effect.emitters().any(|emitter| emitter.counts().born > 0);
        if has_ended && self.ended_at.is_none() && !is_seek {
            self.length = Some(self.length.map_or(effect.time(), |length| length.min(effect.time())));
        }
        self.length.take_if(|length| !has_ended && effect.time() > *length);
        self.ended_at = has_ended.then(|| self.ended_at.unwrap_or(effect.time()));
    }

    pub fn has_rested(&self, effect: &Effect) -> bool {
        self.again_when_ended && self.ended_at.is_some_and(|time| effect.time() >= time + REST)
    }
}
