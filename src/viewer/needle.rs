//! Where in its sounds an effect is heard, which follows its clock without a click or a waver.

use std::sync::Arc;

use crate::assets::{Track, mix};

pub(super) const RATE: u32 = 48_000;
/// Further from the clock than this, in seconds, it fades out and is put in place.
const MOST_ERROR: f64 = 0.08;
/// Nearer, it runs fast or slow by this share for each second of error, and by no more than seven cents.
const PULL: f64 = 0.25;
const MOST_PULL: f64 = 0.004;
/// The clock moves in steps, so the error is averaged over this many seconds.
const SMOOTHING_SECONDS: f64 = 0.5;
const FADE_SECONDS: f32 = 0.003;

/// What is to be heard.
#[derive(Clone, Default)]
pub(super) struct Cue {
    pub tracks: Arc<[Track]>,
    /// `fx.time`.
    pub time: f64,
    /// 0 for silence.
    pub speed: f64,
}

#[derive(Default)]
pub(super) struct Needle {
    time: f64,
    speed: f64,
    error: f64,
    gain: f32,
}

impl Needle {
    /// `frames` are left and right, from `age` seconds after the cue was given.
    pub fn play(&mut self, cue: &Cue, age: f64, frames: &mut [[f32; 2]]) {
        let (wanted, period) = (cue.time + cue.speed * age, f64::from(RATE).recip());
        if self.gain == 0.0 {
            (self.time, self.error) = (wanted, 0.0);
        }
        let error = (wanted - self.time) / cue.speed.max(1.0);
        let is_heard = cue.speed > 0.0 && error.abs() < MOST_ERROR;
        if is_heard {
            self.error += (error - self.error) * (frames.len() as f64 * period / SMOOTHING_SECONDS).min(1.0);
            self.speed = cue.speed * (1.0 + (self.error * PULL).clamp(-MOST_PULL, MOST_PULL));
        }
        let fade = period as f32 / if is_heard { FADE_SECONDS } else { -FADE_SECONDS };
        for frame in frames {
            self.gain = (self.gain + fade).clamp(0.0, 1.0);
            *frame =
                if self.gain > 0.0 { (mix(&cue.tracks, self.time) * self.gain).into() } else { [0.0; 2] };
            self.time += self.speed * period;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Effect, MemoryFiles, Options, Source};

    const BLOCK: usize = 480;

    /// Ten seconds in which each sample is a tenth of its time.
    fn ramp() -> Arc<[Track]> {
        let samples = (0..80_000).flat_map(|at| ((at * 32_768_u64 / 80_000) as i16).to_le_bytes());
        let header = b"RIFF\x24\x71\x02\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\0\x71\x02\0";
        let files = MemoryFiles::new();
        files.insert("ramp.wav", header.iter().copied().chain(samples).collect::<Vec<_>>());
        files.insert("main.lua", "fx.audio('ramp.wav') fx.emitter {}");
        Effect::load(Source::memory("main.lua", &files), Options::default()).unwrap().runtime.tracks().into()
    }

    #[test]
    fn it_follows_the_clock_through_a_pause_a_seek_and_a_change_of_speed() {
        let (tracks, mut needle, mut last) = (ramp(), Needle::default(), 0.0);
        for (start, speed) in [(1.0, 1.0), (2.0, 0.0), (2.0, 1.0), (7.0, 1.0), (0.5, 2.0), (2.5, 0.25)] {
            for block in 0..100 {
                // The clock moves by sixtieths of a second.
                let exact = start + speed * f64::from(block) / 100.0;
                let (cue, frames) = (
                    Cue { tracks: tracks.clone(), time: (exact * 60.0).floor() / 60.0, speed },
                    &mut [[0.0; 2]; BLOCK],
                );
                needle.play(&cue, 0.0, frames);
                for &[left, _] in &*frames {
                    assert!((left - std::mem::replace(&mut last, left)).abs() < 0.01, "a click at {exact}");
                }
                let heard = f64::from(frames[0][0]) * 10.0;
                let expected = if speed > 0.0 { exact } else { 0.0 };
                assert!(block < 2 || (heard - expected).abs() < 1.0 / 60.0 + 1e-3, "{heard} at {exact}");
            }
        }
    }

    #[test]
    fn a_device_whose_clock_runs_fast_is_held_in_step_without_a_gap() {
        let (tracks, mut needle) = (ramp(), Needle::default());
        let tracks: Arc<[_]> = [Track { loops: true, ..tracks[0].clone() }].into();
        for block in 0..12_000 {
            let cue = Cue { tracks: tracks.clone(), time: f64::from(block) / 100.0 * 0.999, speed: 1.0 };
            assert!((needle.time - cue.time).abs() < 0.005, "{} at {}", needle.time, cue.time);
            needle.play(&cue, 0.0, &mut [[0.0; 2]; BLOCK]);
            assert_eq!(needle.gain, 1.0);
        }
    }
}
