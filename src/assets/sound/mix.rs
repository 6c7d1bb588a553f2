//! What is heard of an effect's sounds.

use glam::Vec2;

use super::{Track, amplitude};

impl Track {
    /// Mono goes to both sides, and so does every channel after the first two.
    fn stereo(&self, frame: i64) -> Vec2 {
        match *self.frame(frame) {
            [] => Vec2::ZERO,
            [mono] => Vec2::splat(amplitude(mono)),
            [left, right, ref others @ ..] => {
                Vec2::new(amplitude(left), amplitude(right))
                    + others.iter().map(|&s| amplitude(s) / 2.0).sum::<f32>()
            }
        }
    }

    /// Between samples it follows a Catmull-Rom spline.
    fn heard_at(&self, time: f64) -> Vec2 {
        let place = time * f64::from(self.sound.rate);
        let (frame, t) = (place.floor() as i64, (place - place.floor()) as f32);
        let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| self.stereo(frame.saturating_add(offset)));
        let curved = c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a));
        (b + 0.5 * t * curved) * self.volume
    }
}

/// Left and right, when `fx.time` is `time`.
pub(crate) fn mix(tracks: &[Track], time: f64) -> Vec2 {
    tracks.iter().map(|track| track.heard_at(time)).sum::<Vec2>().clamp(Vec2::NEG_ONE, Vec2::ONE)
}
