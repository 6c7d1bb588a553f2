//! The sound that goes with a run of pictures.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::moments::Moments;
use crate::assets::{Track, mix};
use crate::export::AtomicFile;
use crate::export::atomic::cannot_write;

pub(crate) struct Soundtrack {
    pub tracks: Vec<Track>,
    /// `fx.time` at the end of the prewarm.
    pub origin: f64,
}

pub(super) struct Recording {
    /// Little-endian f32s, left and right by turns. It is never committed, and so goes as any unfinished file does.
    pub file: AtomicFile,
    pub rate: u32,
}

impl Soundtrack {
    /// It starts at the moment of the first picture, and lasts as long as they are all shown. `None` if nothing is heard.
    pub(super) fn record(&self, moments: &Moments, beside: &Path) -> Result<Option<Recording>> {
        let heard = self.tracks.iter().filter(|track| track.volume > 0.0);
        let Some(rate) = heard.map(|track| track.sound.rate).max() else { return Ok(None) };
        let [start, end] = [*moments.numbers.start(), moments.numbers.end() + 1]
            .map(|number| ((self.origin + moments.time(number)) * f64::from(rate)).round() as u64);
        let mut file = AtomicFile::create(beside)?;
        let written = (start..end).try_for_each(|frame| {
            let sides = mix(&self.tracks, frame as f64 / f64::from(rate)).to_array();
            file.write_all(sides.map(f32::to_le_bytes).as_flattened())
        });
        written.and_then(|()| file.flush()).with_context(|| cannot_write(beside))?;
        Ok(Some(Recording { file, rate }))
    }
}
