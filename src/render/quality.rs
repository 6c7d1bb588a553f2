//! Trades the window's picture for speed while frames are slow.

use std::time::Duration;

/// Frames are judged by the median of at least so many, over at least so long.
const FEWEST_FRAMES: usize = 3;
const SHORTEST_SPELL: Duration = Duration::from_millis(600);
/// Frames that are longer than this lower the quality.
const SLOW: Duration = Duration::from_millis(48);
/// After this long with frames quicker than `QUICK`, the next better level is tried. Each failure doubles it.
const FIRST_REST: Duration = Duration::from_secs(2);
const QUICK: Duration = Duration::from_millis(40);
/// A level that leaves frames longer than this share of what they were is not worth its loss.
const LEAST_GAIN: f64 = 0.93;

/// The share of the window's width and height that is drawn, at each level.
const SCALES: [f32; 6] = [1.0, 1.0, 0.7, 0.5, 0.35, 0.25];

/// How well a picture is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Quality(usize);

impl Quality {
    /// Every lower level has no anti-aliasing, rough bloom, and fewer faces on crowds of round shapes.
    pub fn is_full(self) -> bool {
        self.0 == 0
    }

    pub fn at_full_size(self) -> Quality {
        Quality(self.0.min(1))
    }

    pub fn scale(self) -> f32 {
        SCALES[self.0]
    }
}

#[derive(Default)]
pub(crate) struct Governor {
    pub quality: Quality,
    recent: Vec<Duration>,
    /// The level that it has just come down from, and the time of a frame there.
    tried_from: Option<(Quality, Duration)>,
    /// Going lower gained nothing at this time for a frame.
    futile_at: Option<Duration>,
    quick_for: Duration,
    failures: u32,
    has_just_risen: bool,
}

impl Governor {
    pub fn note_frame(&mut self, time: Duration) {
        self.recent.push(time);
        let spell: Duration = self.recent.iter().sum();
        if self.recent.len() < FEWEST_FRAMES || spell < SHORTEST_SPELL {
            return;
        }
        // The median passes over the frame that builds a shader, or a film of a new size.
        self.recent.sort();
        let typical = self.recent[self.recent.len() / 2];
        self.recent.clear();
        self.quick_for = if typical < QUICK { self.quick_for + spell } else { Duration::ZERO };
        let (Quality(level), has_just_risen) = (self.quality, std::mem::take(&mut self.has_just_risen));
        let is_lowest = level + 1 == SCALES.len();
        match self.tried_from.take() {
            // Without meshes, the first level changes little.
            Some((earlier, before)) if typical > before.mul_f64(LEAST_GAIN) && level > 1 => {
                (self.quality, self.futile_at) = (earlier, Some(before));
            }
            _ if typical > self.futile_at.map_or(SLOW, |futile| SLOW.max(futile.mul_f64(1.5)))
                && !is_lowest =>
            {
                (self.tried_from, self.futile_at) = (Some((self.quality, typical)), None);
                self.quality = Quality(level + 1);
                self.failures += u32::from(has_just_risen);
            }
            _ if level > 0 && self.quick_for > FIRST_REST * 2u32.pow(self.failures.min(6)) => {
                (self.quality, self.quick_for, self.has_just_risen) =
                    (Quality(level - 1), Duration::ZERO, true);
                self.futile_at = None;
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scale after each of so many frames, which take `fixed + by_area * scale²` milliseconds.
    fn scales(governor: &mut Governor, frames: usize, fixed: f32, by_area: f32) -> Vec<f32> {
        let frame = |_| {
            governor.note_frame(Duration::from_secs_f32(
                (fixed + by_area * governor.quality.scale().powi(2)) / 1e3,
            ));
            governor.quality.scale()
        };
        (0..frames).map(frame).collect()
    }

    #[test]
    fn it_goes_down_until_frames_are_quick_enough_and_back_up_when_they_allow() {
        let mut governor = Governor::default();
        // 0.5 gives 70 ms, and 0.35 gives 44.5.
        assert_eq!(scales(&mut governor, 1000, 20.0, 200.0)[30..], [0.35; 970]);
        scales(&mut governor, 2000, 10.0, 5.0);
        assert!(governor.quality.is_full());
    }

    #[test]
    fn it_keeps_the_resolution_when_that_is_not_what_is_slow() {
        assert_eq!(scales(&mut Governor::default(), 100, 200.0, 1.0)[20..], [1.0; 80]);
    }

    #[test]
    fn a_level_that_proves_too_slow_is_tried_ever_more_rarely() {
        // 0.5 gives 60 ms, and 0.35 gives 34.5. These frames take about five minutes.
        let scales = scales(&mut Governor::default(), 8000, 10.0, 200.0);
        let rises = scales.windows(2).filter(|pair| pair[1] > pair[0]).count();
        assert!((5..=8).contains(&rises), "{rises}");
    }

    #[test]
    fn one_slow_frame_changes_nothing() {
        let mut governor = Governor::default();
        for frame in 0..100 {
            governor.note_frame(Duration::from_millis(if frame % 10 == 0 { 900 } else { 33 }));
            assert!(governor.quality.is_full());
        }
    }
}
