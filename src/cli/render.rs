//! `ennead render`: an effect's pictures, with no window.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::failure::usage;
use crate::cli::flags::{self, RunFlags};
use crate::export::{Moments, NumberedPath, PictureExport, PictureFile};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const DEFAULT_CELL_SIZE: [u32; 2] = [256, 256];
const DEFAULT_FPS: f64 = 30.0;
const MAX_FPS: f64 = 1000.0;
/// A GIF's delays are whole hundredths of a second, and players slow down those under two.
const MAX_GIF_FPS: f64 = 50.0;
const MAX_SIDE: u32 = 8192;
/// 8K video. Meshes take 120 bytes of graphics memory for each pixel.
const MAX_PIXELS: u32 = 8192 * 4320;
const MAX_SHEET_SIDE: u32 = 16_384;
const PROGRESS_STEPS: u64 = 10_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    script: PathBuf,
    /// The time of the picture, or of the last one, counted from the end of the prewarm
    #[arg(long, value_name = "T", value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f64,
    /// A .png, .gif or .mp4 file, or numbered PNGs such as frame_%04d.png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the pictures up to this time [default: 0]
    #[arg(long, value_name = "T", value_parser = flags::seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// Pictures a second [default: 30]
    #[arg(long, value_name = "N", value_parser = fps, allow_negative_numbers = true, conflicts_with = "sheet")]
    fps: Option<f64>,
    /// Make a flipbook: one PNG of so many columns and rows of pictures
    #[arg(long, value_name = "CxR", value_parser = pair)]
    sheet: Option<[u32; 2]>,
    /// Pixels in a picture, or in a cell of a sheet [default: 1280x720; 256x256 in a sheet]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Leave out the background (PNG only)
    #[arg(long)]
    transparent: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> Result<()> {
    let size = args.size.unwrap_or(if args.sheet.is_some() { DEFAULT_CELL_SIZE } else { DEFAULT_SIZE });
    let (file, moments) = args.plan(size).map_err(|error| usage(error.to_string()))?;
    // It shows only on a terminal.
    let bar = ProgressBar::new(PROGRESS_STEPS)
        .with_style(ProgressStyle::with_template("rendering {wide_bar} {percent:>3}%, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);
    let mut effect = args.flags.load_with(&args.script, |options| {
        let bar = bar.downgrade();
        options.keep_previous = true;
        options.on_message = Arc::new(move |message| match bar.upgrade() {
            Some(bar) => bar.suspend(|| message.write_to_stderr()),
            None => message.write_to_stderr(),
        });
    })?;
    let export = PictureExport::new(file, moments, size, args.transparent)?;
    export.run(&mut effect, |share| bar.set_position((share * PROGRESS_STEPS as f64) as u64))
}

impl Args {
    /// Every error here is wrong usage.
    fn plan(&self, [width, height]: [u32; 2]) -> Result<(PictureFile, Moments)> {
        let (path, from, fps) = (self.out.clone(), self.from.unwrap_or(0.0), self.fps.unwrap_or(DEFAULT_FPS));
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_png = extension == "png";
        let numbered = NumberedPath::parse(&path).filter(|_| is_png);
        ensure!(
            is_png || extension == "gif" || extension == "mp4",
            "--out writes .png, .gif or .mp4, not {}",
            path.display()
        );
        ensure!(is_png || !self.transparent, "--transparent needs PNG, since .{extension} has no soft alpha");
        let is_one_png = is_png && numbered.is_none();
        if is_one_png && self.sheet.is_none() {
            ensure!(
                self.from.is_none() && self.fps.is_none(),
                "--from and --fps need more than one picture: a .gif, an .mp4, a --sheet or a name such as frame_%04d.png"
            );
            return Ok((PictureFile::Sheet { path, cells: [1, 1] }, Moments::one(self.time)));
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
        let moments = Moments::frames(from, self.time, fps);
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
    let fps = text.trim().parse().ok().filter(|fps| (0.01..=MAX_FPS).contains(fps));
    fps.ok_or_else(|| format!("expected a number from 0.01 to {MAX_FPS}"))
}

fn pair(text: &str) -> Result<[u32; 2], String> {
    let (first, second) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    match [first, second].map(|side| side.trim().parse()) {
        [Ok(first @ 1..=MAX_SIDE), Ok(second @ 1..=MAX_SIDE)] => Ok([first, second]),
        _ => Err(format!("expected two whole numbers from 1 to {MAX_SIDE}, joined by an x")),
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let [width, height] = pair(text)?;
    if width * height > MAX_PIXELS {
        return Err(format!("a picture has at most {MAX_PIXELS} pixels, as 8192x4320 does"));
    }
    Ok([width, height])
}
