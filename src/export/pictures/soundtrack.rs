//! The sound that goes with a run of pictures.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::moments::Moments;
use crate::assets::{Track, mix};

pub(crate) struct Soundtrack {
    pub tracks: Vec<Track>,
    /// `fx.time` at the end of the prewarm.
    pub origin: f64,
}

/// A file of little-endian f32s, left and right by turns.
pub(super) struct Recording {
    pub path: TempPath,
    pub rate: u32,
}

impl Soundtrack {
    /// It starts at the moment of the first picture, and lasts as long as they are all shown. `None` if nothing is heard.
    pub(super) fn record(&self, moments: &Moments) -> Result<Option<Recording>> {
        let heard = self.tracks.iter().filter(|track| track.volume > 0.0);
        let Some(rate) = heard.map(|track| track.sound.rate).max() else { return Ok(None) };
        let [start, end] = [*moments.numbers.start(), moments.numbers.end() + 1]
            .map(|number| ((self.origin + moments.time(number)) * f64::from(rate)).round() as u64);
        let write = || {
            let (file, path) = NamedTempFile::new()?.into_parts();
            let mut file = BufWriter::new(file);
            for frame in start..end {
                let sides = mix(&self.tracks, frame as f64 / f64::from(rate)).to_array();
                file.write_all(sides.map(f32::to_le_bytes).as_flattened())?;
            }
            file.flush().map(|()| path)
        };
        Ok(Some(Recording { path: write().context("cannot write the sound to a temporary file")?, rate }))
    }
}
