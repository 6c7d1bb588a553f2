//! The times at which pictures are taken.

/// A time that misses a step's end by less than this share of a step is on it.
pub(super) const ROUNDING: f64 = 1e-6;

/// Evenly spaced moments: the nth is `start + n / per_second`.
#[derive(Clone)]
pub(crate) struct Moments {
    pub start: f64,
    pub per_second: f64,
    pub numbers: std::ops::RangeInclusive<u64>,
}

impl Moments {
    pub fn one(time: f64, fps: f64) -> Self {
        Self { start: time, per_second: fps, numbers: 0..=0 }
    }

    /// `count` moments after `from`, the last of them at `to`.
    pub fn spread(from: f64, to: f64, count: u64) -> Self {
        Self { start: from, per_second: count as f64 / (to - from), numbers: 1..=count }
    }

    /// The frames after `from`, up to `to`. They are counted from time 0, so that ranges which meet
    /// have the times and numbers of one whole run.
    pub fn frames(from: f64, to: f64, fps: f64) -> Self {
        let frames_by = |time: f64| (time * fps + ROUNDING).floor() as u64;
        Self { start: 0.0, per_second: fps, numbers: frames_by(from).saturating_add(1)..=frames_by(to) }
    }

    pub fn time(&self, number: u64) -> f64 {
        self.start + number as f64 / self.per_second
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_that_meet_have_each_frame_of_the_whole_once() {
        for (split, fps) in [(0.1, 30.0), (0.7, 10.0), (1.234, 24.0), (1.1, 29.97)] {
            let parts =
                Moments::frames(0.0, split, fps).numbers.chain(Moments::frames(split, 3.0, fps).numbers);
            assert!(parts.eq(1..=(3.0 * fps) as u64), "{split} at {fps}");
        }
        assert_eq!(Moments::frames(0.3, 0.7, 10.0).numbers, 4..=7);
    }
}
