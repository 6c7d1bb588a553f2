//! An effect's pictures as files: one PNG, numbered PNGs, a flipbook sheet, a GIF or an MP4.

mod gif;
mod png;
mod sink;
mod video;

use std::path::PathBuf;

use anyhow::Result;

use self::sink::Sink;
use super::NumberedPath;
use crate::live::Effect;
use crate::render::{Frame, Offscreen};

/// A time that misses a step's end by less than this share of a step is on it.
const ROUNDING: f64 = 1e-6;

/// Where the pictures go.
pub(crate) enum PictureFile {
    /// One PNG, of so many columns and rows of pictures.
    Sheet {
        path: PathBuf,
        cells: [u32; 2],
    },
    Numbered(NumberedPath),
    Gif(PathBuf),
    Mp4(PathBuf),
}

/// Evenly spaced moments: the nth is `start + n / per_second`.
pub(crate) struct Moments {
    pub start: f64,
    pub per_second: f64,
    pub numbers: std::ops::RangeInclusive<u64>,
}

impl Moments {
    pub fn one(time: f64) -> Self {
        Self { start: time, per_second: 1.0, numbers: 0..=0 }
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

/// An export whose file and graphics device are ready.
pub(crate) struct PictureExport {
    moments: Moments,
    offscreen: Offscreen,
    sink: Box<dyn Sink>,
}

impl PictureExport {
    /// Fails now, rather than after a long run, if a folder, ffmpeg or the driver is missing.
    pub fn new(file: PictureFile, moments: Moments, size: [u32; 2], transparent: bool) -> Result<Self> {
        let sink: Box<dyn Sink> = match file {
            PictureFile::Sheet { path, cells } => Box::new(png::Sheet::new(&path, cells, size, transparent)?),
            PictureFile::Numbered(paths) => {
                Box::new(png::Sequence::new(paths, *moments.numbers.start(), transparent)?)
            }
            PictureFile::Gif(path) => Box::new(gif::Gif::new(&path, size, moments.per_second)?),
            PictureFile::Mp4(path) => Box::new(video::Video::new(&path, size, moments.per_second)?),
        };
        Ok(Self { moments, offscreen: Offscreen::new(size, transparent)?, sink })
    }

    /// Runs a freshly loaded effect through the moments. `progress` is told the share that is done.
    pub fn run(mut self, effect: &mut Effect, mut progress: impl FnMut(f64)) -> Result<()> {
        let end = self.moments.time(*self.moments.numbers.end());
        let mut frame = Frame::default();
        frame.capture(&effect.runtime);
        for number in self.moments.numbers.clone() {
            let exact = self.moments.time(number) * effect.hz();
            let steps = (exact - ROUNDING).ceil().max(0.0);
            if effect.steps() < steps as u64 {
                while effect.steps() < steps as u64 {
                    progress(effect.time() / end);
                    effect.step()?;
                }
                frame.capture(&effect.runtime);
            }
            let short = steps - exact;
            let fraction = if short < ROUNDING { 1.0 } else { 1.0 - short };
            self.sink.add(number, self.offscreen.picture(&frame, fraction as f32)?)?;
        }
        self.sink.finish()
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
