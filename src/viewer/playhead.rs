//! The moment that the window draws, which moves steadily although steps arrive unevenly.
//!
//! A step's snapshot comes late by however long the step and its capture took. The playhead runs at
//! the effect's speed, and a snapshot that comes before it is needed waits. One that comes too late
//! holds the playhead up, which leaves it far enough behind for the next to be in time.

/// How much faster it runs while a snapshot waits, so that one slow step leaves no lasting delay.
const CATCH_UP: f64 = 1.03;

#[derive(Default)]
pub(super) struct Playhead {
    step: u64,
    fraction: f64,
}

impl Playhead {
    /// Moves on by `steps`, and returns whether the snapshot of the step `waiting` is to be shown now.
    pub fn advance(&mut self, steps: f64, waiting: Option<u64>) -> bool {
        let is_next = waiting == Some(self.step + 1);
        let reached = self.fraction + steps;
        if is_next && reached < 1.0 {
            self.fraction = (self.fraction + steps * CATCH_UP).min(1.0);
            return false;
        }
        let step = waiting.unwrap_or(self.step);
        let passed = step.checked_sub(self.step).map_or(reached, |passed| passed as f64);
        *self = Self { step, fraction: (reached - passed).clamp(0.0, 1.0) };
        waiting.is_some()
    }

    /// Goes to the end of the newest step, as when paused. Returns whether that is a waiting one.
    pub fn skip_to_end(&mut self, waiting: Option<u64>) -> bool {
        *self = Self { step: waiting.unwrap_or(self.step), fraction: 1.0 };
        waiting.is_some()
    }

    /// How far through the shown step it is, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.fraction as f32
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Where it is at each frame, in steps, when step n arrives at time n + `delay(n)`.
    fn watch(frames_per_step: f64, steps: usize, mut delay: impl FnMut(usize) -> f64) -> Vec<f64> {
        let arrivals: Vec<_> = (0..=steps).map(|step| step as f64 + delay(step)).collect();
        let mut playhead = Playhead::default();
        let place_at = |frame| {
            let newest = arrivals.iter().rposition(|&time| time <= frame as f64 / frames_per_step);
            let waiting = newest.map(|step| step as u64).filter(|&step| step > playhead.step);
            playhead.advance(frames_per_step.recip(), waiting);
            playhead.step as f64 - 1.0 + playhead.fraction
        };
        (0..(steps as f64 * frames_per_step) as usize).map(place_at).collect()
    }

    #[test]
    fn motion_is_even_though_steps_come_late_and_unevenly() {
        let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        for display in [75.0, 120.0, 144.0, 240.0] {
            let frames_per_step = display / 60.0;
            let places = watch(frames_per_step, 300, |_| random.random_range(0.4..0.9));
            let speeds: Vec<_> =
                places[20..].windows(2).map(|at| (at[1] - at[0]) * frames_per_step).collect();
            let error = speeds.iter().map(|speed| (speed - 1.0).abs()).sum::<f64>() / speeds.len() as f64;
            // It is held up by no more than it has caught up.
            assert!(error < 2.0 * (CATCH_UP - 1.0), "{display} Hz: {error}");
            assert!(speeds.iter().all(|speed| *speed >= 0.0), "{display} Hz: it went back");
        }
    }

    #[test]
    fn one_slow_step_leaves_no_lasting_delay() {
        let places = watch(4.0, 100, |step| if step == 10 { 0.95 } else { 0.0 });
        // Step n, arriving at time n, is drawn from n - 1, and a frame is a quarter of a step.
        let behind = (places.len() - 1) as f64 / 4.0 - places.last().unwrap();
        assert!((0.75..=1.25).contains(&behind), "{behind}");
    }

    #[test]
    fn only_the_next_step_of_a_playing_effect_waits() {
        for (waiting, is_shown, fraction) in [(5, true, 0.5), (6, false, 0.5), (7, true, 0.0), (0, true, 0.0)]
        {
            let mut playhead = Playhead { step: 5, fraction: 0.5 };
            assert_eq!((playhead.advance(0.0, Some(waiting)), playhead.fraction()), (is_shown, fraction));
        }
        let mut playhead = Playhead { step: 5, fraction: 0.5 };
        assert_eq!((playhead.skip_to_end(Some(6)), playhead.fraction()), (true, 1.0));
    }
}
