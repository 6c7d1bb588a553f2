//! Sounds: their samples, their spectrum at a moment, and the mix that is heard.

mod decode;
mod mix;
mod spectrum;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use self::mix::mix;
pub(crate) use self::spectrum::{Analyser, Spectrum};
use crate::limits::Lease;

pub(crate) struct Sound {
    /// Frames a second.
    pub rate: u32,
    channels: usize,
    /// Frame by frame. Sixteen bits keep an hour of stereo under 700 MB.
    samples: Vec<i16>,
    _lease: Lease,
}

/// A sound on an effect's clock. It begins when `fx.time` is 0.
#[derive(Clone)]
pub(crate) struct Track {
    pub sound: Arc<Sound>,
    pub loops: bool,
    /// It changes what is heard, and not what is measured.
    pub volume: f32,
}

impl Sound {
    fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.samples[..])
    }
}

impl Track {
    /// Where a frame begins among the samples, unless it is silent.
    #[inline]
    fn start(&self, frame: i64) -> Option<usize> {
        let Sound { channels, samples, .. } = &*self.sound;
        let start = usize::try_from(frame).ok()?.checked_mul(*channels)?;
        if start < samples.len() { Some(start) } else { self.loops.then(|| start % samples.len()) }
    }

    /// A sample for each channel, or none where there is silence.
    #[inline]
    fn frame(&self, number: i64) -> &[i16] {
        self.start(number).map_or(&[], |start| &self.sound.samples[start..][..self.sound.channels])
    }

    /// The samples of so many frames, with zeros for silence.
    fn frames(&self, first: i64, count: usize) -> Cow<'_, [i16]> {
        let Sound { channels, samples, .. } = &*self.sound;
        let padded = |at| {
            self.frame(first.saturating_add(at)).iter().copied().chain(std::iter::repeat(0)).take(*channels)
        };
        match self.start(first).and_then(|start| samples[start..].get(..count * channels)) {
            Some(within) => within.into(),
            None => (0..count as i64).flat_map(padded).collect(),
        }
    }
}

/// From -1 to 1.
#[inline]
fn amplitude(sample: i16) -> f32 {
    f32::from(sample) / 32768.0
}
