//! How a sound's power is spread over frequencies, around one moment.

use std::f64::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::{Track, amplitude};

/// It is the same at every sample rate. A longer one would tell low notes apart, and smear beats.
const WINDOW_SECONDS: f64 = 0.05;

pub(crate) struct Analyser {
    track: Track,
    /// Hann's, scaled so that the powers of all bins come to the mean square.
    window: Vec<f32>,
    transform: Arc<dyn RealToComplex<f32>>,
}

pub(crate) struct Spectrum {
    /// The root mean square.
    pub level: f64,
    pub bins_per_hz: f64,
    /// For each bin, its mean square and that of all above it; and then two zeros. Bin n is from n - 1/2 to n + 1/2.
    /// Summing downward keeps the quiet top of a spectrum from being rounded away.
    pub sums: Vec<f32>,
}

impl Analyser {
    pub fn new(track: Track) -> Analyser {
        let length = (WINDOW_SECONDS * f64::from(track.sound.rate) / 2.0).round() as usize * 2;
        let size = length.next_power_of_two();
        // The squares of Hann's window have a mean of 3/8.
        let scale = (0.375 * (length * size * track.sound.channels) as f64).sqrt().recip();
        let weight = |at| (scale * (0.5 - 0.5 * (TAU * at as f64 / length as f64).cos())) as f32;
        let transform = RealFftPlanner::new().plan_fft_forward(size);
        Analyser { track, window: (0..length).map(weight).collect(), transform }
    }

    pub fn track(&self) -> &Track {
        &self.track
    }

    /// Channels are measured apart, so that none can cancel another.
    pub fn spectrum(&self, time: f64) -> Spectrum {
        let Analyser { track, window, transform } = self;
        let (rate, size) = (f64::from(track.sound.rate), transform.len());
        let first = ((time * rate).round() as i64).saturating_sub(window.len() as i64 / 2);
        let (mut input, mut output) = (transform.make_input_vec(), transform.make_output_vec());
        let mut sums = vec![0.0; output.len() + 2];
        let (samples, channels) = (track.frames(first, window.len()), track.sound.channels);
        for channel in 0..channels {
            for ((input, weight), frame) in input.iter_mut().zip(window).zip(samples.chunks_exact(channels)) {
                *input = weight * amplitude(frame[channel]);
            }
            input[window.len()..].fill(0.0);
            transform.process(&mut input, &mut output).expect("the transform made these buffers");
            sums.iter_mut().zip(&output).for_each(|(power, bin)| *power += 2.0 * bin.norm_sqr());
        }
        // The highest bin has no mirror image. Nor has the lowest, but only half of that lies above 0 Hz.
        sums[size / 2] /= 2.0;
        let (mut total, below_zero) = (0.0, f64::from(sums[0]) / 2.0);
        for power in sums.iter_mut().rev() {
            total += f64::from(*power);
            *power = total as f32;
        }
        Spectrum { level: (total - below_zero).sqrt(), bins_per_hz: size as f64 / rate, sums }
    }
}
