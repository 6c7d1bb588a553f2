//! `ennead render`: an effect's pictures, with no window.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::failure::usage;
use crate::cli::flags::{self, RunFlags};
use crate::cli::{script, watchdog};
use crate::error::unknown_name;
use crate::export::{Laps, Moments, NumberedPath, PictureExport, PictureFile, Shooting, Soundtrack};
use crate::live::{Effect, Recipe};
use crate::lock::lock;
use crate::options::Message;
use crate::render::Output;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const DEFAULT_CELL_SIZE: [u32; 2] = [256, 256];
const DEFAULT_FPS: f64 = 30.0;
const MAX_FPS: f64 = 1000.0;
/// A GIF's delays are whole hundredths of a second, and players slow down those under two.
const MAX_GIF_FPS: f64 = 50.0;
const MAX_SHEET_SIDE: u32 = 16_384;
/// How far from a whole number the frames of a loop may be.
const WHOLE_FRAMES: f64 = 0.11;
const PROGRESS_STEPS: u64 = 10_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    script: PathBuf,
    /// The time of the picture, or of the last one, counted from the end of the prewarm
    #[arg(long, value_name = "T", value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f64,
    /// A .png, .exr, .gif or .mp4 file, or numbered stills such as frame_%04d.png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the pictures up to this time [default: 0]
    #[arg(long, value_name = "T", value_parser = flags::seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// Pictures a second [default: 30]
    #[arg(long, value_name = "N", value_parser = fps, allow_negative_numbers = true, conflicts_with = "sheet")]
    fps: Option<f64>,
    /// Make a flipbook: one PNG of so many columns and rows of pictures
    #[arg(long, value_name = "CxR", value_parser = flags::pair)]
    sheet: Option<[u32; 2]>,
    /// Pixels in a picture, or in a cell of a sheet [default: 1280x720; 256x256 in a sheet]
    #[arg(long, value_name = "WxH", value_parser = flags::size)]
    size: Option<[u32; 2]>,
    /// Leave out the background (PNG and EXR only)
    #[arg(long)]
    transparent: bool,
    /// How a transparent PNG will be blended: by image editors and browsers, or by game engines [default: srgb]
    #[arg(long, value_name = "SPACE", requires = "transparent")]
    alpha: Option<Blending>,
    /// Make the last picture lead into the first: what outlives --time is drawn over the start
    #[arg(long = "loop", conflicts_with = "from")]
    is_loop: bool,
    /// Blur motion over this share of the time between pictures, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    shutter: Option<f64>,
    /// Draw only this emitter or object; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Blending {
    Srgb,
    Linear,
}

pub(super) fn run(args: Args) -> Result<()> {
    let size = args.size.unwrap_or(if args.sheet.is_some() { DEFAULT_CELL_SIZE } else { DEFAULT_SIZE });
    let (file, moments) = args.plan(size).map_err(|error| usage(error.to_string()))?;
    // It shows only on a terminal.
    let bar = ProgressBar::new(PROGRESS_STEPS)
        .with_style(ProgressStyle::with_template("rendering {wide_bar} {percent:>3}%, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);
    let mut recipe = args.flags.recipe(&script::find(&args.script)?);
    let options = &mut recipe.options;
    (options.keep_previous, options.most_blended) = (true, usize::MAX);
    options.lap = args.is_loop.then_some(args.time);
    let (recipe, again) = with_messages(recipe, &bar);
    let monitor = watchdog::guard(&recipe);
    let effect = Effect::start(recipe, &monitor)?;
    let load = |lap| {
        let mut recipe = again.clone();
        recipe.options.lap = Some(lap);
        Effect::start(recipe, &monitor)
    };
    check_names(&args.only, &effect)?;

    let shooting = Shooting {
        adapter: args.flags.adapter.clone(),
        moments,
        size,
        output: args.output(),
        shutter: args.shutter.unwrap_or(0.0),
        only: args.only,
        soundtrack: Soundtrack { tracks: effect.runtime.tracks(), origin: effect.recipe.origin },
    };
    let export = PictureExport::new(file, shooting)?;
    let laps = if args.is_loop { Laps::looping(effect, args.time, &load)? } else { Laps::once(effect) };
    export.run(laps, |share| bar.set_position((share * PROGRESS_STEPS as f64) as u64))
}

/// The recipe for a first run, whose messages go above the bar, and one for later runs, which add only
/// warnings that are new.
fn with_messages(recipe: Recipe, bar: &ProgressBar) -> (Recipe, Recipe) {
    let warned = Arc::new(Mutex::new(HashSet::new()));
    let [first, later] = [true, false].map(|is_first| {
        let (mut recipe, bar, warned) = (recipe.clone(), bar.downgrade(), warned.clone());
        recipe.options.on_message = Arc::new(move |message| {
            let is_new = matches!(&message, Message::Warning(text) if lock(&warned).insert(text.clone()));
            match bar.upgrade() {
                _ if !(is_first || is_new) => {}
                Some(bar) => bar.suspend(|| message.write_to_stderr()),
                None => message.write_to_stderr(),
            }
        });
        recipe
    });
    (first, later)
}

fn check_names(only: &[String], effect: &Effect) -> Result<()> {
    let objects = effect.runtime.objects().into_iter().map(|object| object.name);
    let known: Vec<String> = effect.emitters().map(|emitter| emitter.name().into()).chain(objects).collect();
    match only.iter().find(|name| !known.contains(name)) {
        Some(name) => Err(usage(format!("--only: {}", unknown_name("emitter or object", name, &known)))),
        None => Ok(()),
    }
}

impl Args {
    fn extension(&self) -> String {
        self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn output(&self) -> Output {
        match (self.extension() == "exr", self.transparent) {
            (true, true) => Output::TransparentLight,
            (true, false) => Output::Light,
            (false, true) if self.alpha == Some(Blending::Linear) => Output::TransparentLinear,
            (false, true) => Output::Transparent,
            (false, false) => Output::Opaque,
        }
    }

    /// Every error here is wrong usage.
    fn plan(&self, [width, height]: [u32; 2]) -> Result<(PictureFile, Moments)> {
        let (path, from, fps) = (self.out.clone(), self.from.unwrap_or(0.0), self.fps.unwrap_or(DEFAULT_FPS));
        let extension = self.extension();
        let (is_png, is_still) = (extension == "png", extension == "png" || extension == "exr");
        let numbered = NumberedPath::parse(&path).filter(|_| is_still);
        ensure!(
            is_still || extension == "gif" || extension == "mp4",
            "--out writes .png, .exr, .gif or .mp4, not {}",
            path.display()
        );
        ensure!(
            is_still || !self.transparent,
            "--transparent needs PNG or EXR, since .{extension} has no soft alpha"
        );
        ensure!(
            is_png || self.alpha != Some(Blending::Srgb),
            "--alpha srgb needs PNG, since .exr holds linear light"
        );
        ensure!(self.time > 0.0 || !self.is_loop, "--loop needs a --time above 0");
        let is_one_png = is_png && numbered.is_none();
        if is_still && numbered.is_none() && self.sheet.is_none() {
            ensure!(
                self.from.is_none() && (self.fps.is_none() || self.shutter.is_some()),
                "--from and --fps need more than one picture: a .gif, an .mp4, a --sheet or a name such as frame_%04d.png"
            );
            return Ok((PictureFile::Still(path), Moments::one(self.time, fps)));
        }
        ensure!(from < self.time, "--time must be later than --from, which is {from}");
        if let Some(cells @ [columns, rows]) = self.sheet {
            ensure!(is_one_png, "--sheet writes one .png file");
            let (across, down) = (u64::from(columns) * u64::from(width), u64::from(rows) * u64::from(height));
            ensure!(
                across.max(down) <= MAX_SHEET_SIDE.into(),
                "the sheet would be {across}x{down} pixels, past the limit of {MAX_SHEET_SIDE} on a side; --size is one cell"
            );
            return Ok((
                PictureFile::Sheet { path, cells },
                Moments::spread(from, self.time, (columns * rows).into()),
            ));
        }
        let frames = self.time * fps;
        ensure!(
            !self.is_loop || (frames - frames.round()).abs() < WHOLE_FRAMES,
            "--loop needs a whole number of frames, and {} seconds at {fps} a second are {frames:.2}",
            self.time
        );
        let moments = Moments::frames(from, if self.is_loop { frames.round() / fps } else { self.time }, fps);
        ensure!(
            !moments.numbers.is_empty(),
            "no frame falls between {from} and {} seconds at {fps} a second",
            self.time
        );
        let file = match numbered {
            Some(paths) => PictureFile::Numbered(paths),
            None if extension == "gif" => {
                ensure!(
                    fps <= MAX_GIF_FPS,
                    "a GIF plays at most {MAX_GIF_FPS} frames a second; write an .mp4 for more"
                );
                PictureFile::Gif(path)
            }
            None => {
                ensure!(
                    width % 2 == 0 && height % 2 == 0,
                    "an .mp4 needs an even width and height, not {width}x{height}"
                );
                PictureFile::Mp4(path)
            }
        };
        Ok((file, moments))
    }
}

fn fps(text: &str) -> Result<f64, String> {
    flags::number(text, |fps| (0.01..=MAX_FPS).contains(&fps), &format!("a number from 0.01 to {MAX_FPS}"))
}

fn share(text: &str) -> Result<f64, String> {
    flags::number(text, |share| (0.0..=1.0).contains(&share), "a number from 0 to 1")
}
