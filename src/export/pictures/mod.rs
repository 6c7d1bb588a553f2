//! An effect's pictures as files: PNG or OpenEXR stills, a flipbook sheet, a GIF or an MP4.

mod gif;
mod laps;
mod moments;
mod sink;
mod soundtrack;
mod stills;
mod video;

use std::path::PathBuf;

use anyhow::Result;

pub(crate) use self::laps::Laps;
pub(crate) use self::moments::Moments;
use self::moments::ROUNDING;
use self::sink::Sink;
pub(crate) use self::soundtrack::Soundtrack;
use super::NumberedPath;
use crate::frame::{Frame, Selection};
use crate::render::{Offscreen, Output};

/// The moments that are summed while the shutter is open.
const SHUTTER_SAMPLES: u32 = 16;

/// Where the pictures go.
pub(crate) enum PictureFile {
    Still(PathBuf),
    /// One PNG, of so many columns and rows of pictures.
    Sheet {
        path: PathBuf,
        cells: [u32; 2],
    },
    Numbered(NumberedPath),
    Gif(PathBuf),
    Mp4(PathBuf),
}

/// What the pictures show.
pub(crate) struct Shooting {
    pub moments: Moments,
    pub size: [u32; 2],
    pub output: Output,
    /// The share of the time between pictures for which the shutter is open, up to each one's moment.
    pub shutter: f64,
    /// The names of emitters and objects, or none for all.
    pub only: Vec<String>,
    pub soundtrack: Soundtrack,
    pub adapter: Option<String>,
}

/// An export whose file and graphics device are ready.
pub(crate) struct PictureExport {
    shooting: Shooting,
    offscreen: Offscreen,
    sink: Box<dyn Sink>,
    frame: Frame,
    /// The last step that was drawn, and how far through it was captured.
    drawn: Option<(u64, f32)>,
}

impl PictureExport {
    /// Fails now, rather than after a long run, if a folder, ffmpeg or the driver is missing.
    pub fn new(file: PictureFile, shooting: Shooting) -> Result<Self> {
        let Shooting { ref moments, size, output, .. } = shooting;
        let (transparent, is_sheet) = (output.is_transparent(), matches!(file, PictureFile::Sheet { .. }));
        let sink: Box<dyn Sink> = match file {
            PictureFile::Still(path) => Box::new(stills::Still::new(&path, transparent)?),
            PictureFile::Sheet { path, cells } => {
                Box::new(stills::Sheet::new(&path, cells, size, transparent)?)
            }
            PictureFile::Numbered(paths) => {
                Box::new(stills::Sequence::new(paths, *moments.numbers.start(), transparent)?)
            }
            PictureFile::Gif(path) => Box::new(gif::Gif::new(&path, size, moments.per_second)?),
            PictureFile::Mp4(path) => Box::new(video::Video::new(
                &path,
                size,
                moments.per_second,
                shooting.soundtrack.record(moments, &path)?,
            )?),
        };
        let offscreen = Offscreen::new(size, output, is_sheet, shooting.adapter.as_deref())?;
        Ok(Self { shooting, offscreen, sink, frame: Frame::on_shared_device(), drawn: None })
    }

    /// Runs through the moments. `progress` is told the share that is done.
    pub fn run(mut self, mut laps: Laps, mut progress: impl FnMut(f64)) -> Result<()> {
        self.frame.threads = laps.threads();
        let Shooting { moments, shutter, .. } = &self.shooting;
        let (moments, open_for) = (moments.clone(), shutter / moments.per_second);
        let samples = if open_for > 0.0 { SHUTTER_SAMPLES } else { 1 };
        let last_step = laps.lead as f64 + moments.time(*moments.numbers.end()) * laps.hz();
        for number in moments.numbers.clone() {
            for sample in 0..samples {
                let time =
                    moments.time(number) - open_for * (1.0 - (f64::from(sample) + 0.5) / f64::from(samples));
                let exact = (laps.lead as f64 + time * laps.hz()).max(0.0);
                let steps = (exact - ROUNDING).ceil().max(0.0);
                while laps.steps < steps as u64 {
                    progress(laps.steps as f64 / last_step);
                    if laps.steps > 0
                        && laps.persists()
                        && self.drawn.is_none_or(|(step, _)| step != laps.steps)
                    {
                        self.expose(&laps, 1.0, 0.0)?;
                    }
                    laps.step()?;
                }
                let fraction = if steps - exact < ROUNDING { 1.0 } else { 1.0 - (steps - exact) };
                self.expose(&laps, fraction as f32, f64::from(samples).recip())?;
            }
            self.sink.add(number, self.offscreen.picture()?)?;
        }
        self.sink.finish()
    }

    fn expose(&mut self, laps: &Laps, fraction: f32, share: f64) -> Result<()> {
        if self.drawn.replace((laps.steps, fraction)) != self.drawn {
            self.frame
                .capture(&laps.runtimes(), Selection { fraction, only: &self.shooting.only, except: &[] });
        }
        self.offscreen.expose(&self.frame, fraction, laps.steps as f64 / laps.hz(), share)
    }
}
