//! Makes the music of the `pulse` effect: four bars of kick, clap, hats, bass and an arpeggio, which loop.
//!
//!     cargo run --example pulse_sound | ffmpeg -f f32le -ar 44100 -ac 2 -i - -q:a 2 -y scripts/pulse.ogg

use std::f32::consts::TAU;
use std::io::Write;

const RATE: f32 = 44_100.0;
/// A sixteenth, at 120 beats a minute.
const STEP: f32 = 0.125;
const STEPS: usize = 64;
/// In semitones from the A at 55 Hz: A minor, F, C and G.
const CHORDS: [[i32; 3]; 4] = [[0, 3, 7], [-4, 0, 3], [3, 7, 10], [-2, 2, 5]];

struct Tape(Vec<[f32; 2]>);

impl Tape {
    /// Adds a second of a sound, from -1 at the left to 1 at the right. What passes the end comes in at the start.
    fn add(&mut self, step: usize, side: f32, sound: impl Fn(f32) -> f32) {
        let (start, length) = ((step as f32 * STEP * RATE) as usize, self.0.len());
        for at in 0..RATE as usize {
            let time = at as f32 / RATE;
            let (sample, [left, right]) =
                (sound(time) * (time * 800.0).min(1.0) * (1.0 - time), &mut self.0[(start + at) % length]);
            (*left, *right) = (*left + sample * (1.0 - side), *right + sample * (1.0 + side));
        }
    }
}

fn pitch(semitones: i32) -> f32 {
    55.0 * (semitones as f32 / 12.0).exp2()
}

/// A plucked sawtooth, whose higher partials die sooner.
fn pluck(hz: f32, damping: f32, time: f32) -> f32 {
    let partial = |n: f32| (TAU * hz * n * time).sin() / n * (-time * damping * (1.0 + 0.5 * n)).exp();
    (1..=10).map(|n| partial(n as f32)).sum()
}

/// Sines at odd frequencies from `low` to `high`, which sound as noise.
fn hiss(low: f32, high: f32, time: f32) -> f32 {
    let partial = |n: f32| (TAU * (low + (high - low) * (n * n * 0.618).fract()) * time + n * n).sin();
    (0..64).map(|n| partial(n as f32)).sum::<f32>() / 8.0
}

fn main() -> std::io::Result<()> {
    let mut tape = Tape(vec![[0.0; 2]; (STEPS as f32 * STEP * RATE) as usize]);
    for step in 0..STEPS {
        let chord = CHORDS[step / 16];
        if step % 4 == 0 {
            tape.add(step, 0.0, |t| {
                0.7 * (TAU * (48.0 * t + 3.0 * (1.0 - (-t * 36.0).exp()))).sin() * (-t * 9.0).exp()
            });
        }
        if step % 8 == 4 {
            tape.add(step, 0.0, |t| 0.25 * hiss(900.0, 5000.0, t) * (-t * 18.0).exp());
        }
        let (loudness, decay) = if step % 4 == 2 { (0.11, 22.0) } else { (0.05, 70.0) };
        tape.add(step, 0.3, |t| loudness * hiss(6000.0, 14_000.0, t) * (-t * decay).exp());
        if step % 4 == 2 || step % 16 == 15 {
            tape.add(step, 0.0, |t| 0.22 * pluck(pitch(chord[0] + 12), 6.0, t));
        }
        let rung = [0, 2, 4, 1, 3, 5, 2, 6][step % 8];
        let note = pitch(chord[rung % 3] + 36 + 12 * (rung / 3) as i32);
        for (later, side, loudness) in [(0, 0.0, 0.11), (3, -0.7, 0.04), (6, 0.7, 0.02)] {
            tape.add(step + later, side, |t| loudness * pluck(note, 5.0, t));
        }
    }
    let samples = tape.0.as_flattened().iter().flat_map(|sample| (0.85 * sample.tanh()).to_le_bytes());
    std::io::stdout().write_all(&samples.collect::<Vec<_>>())
}
