//! MP4, by piping raw pictures to ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::DynamicImage;

use super::sink::Sink;
use super::soundtrack::Recording;
use crate::export::AtomicFile;
use crate::export::atomic::cannot_write;

const OTHERWISE: &str = "or write a .gif or numbered PNGs instead";

/// Left to choose, an ffmpeg that lacks it would write smeared MPEG-4.
const ENCODER: &str = "libx264";

/// What browsers and editors play, with its colours declared so that they need not guess. From ffmpeg 7.1, the
/// tags that `setparams` gives the frames overrule the flags.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,\
    setparams=color_primaries=bt709:color_trc=iec61966-2-1 -pix_fmt yuv420p -crf 17 \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4 -y";

const SOUND_ENCODING: &str = "-c:a aac -b:a 256k -ar 48000";

pub(super) struct Video {
    // Declared first, so that ffmpeg has stopped before its file is removed.
    ffmpeg: Ffmpeg,
    file: AtomicFile,
    path: PathBuf,
    _sound: Option<Recording>,
}

struct Ffmpeg {
    child: Child,
    /// Its standard error. A pipe that nobody read could fill up and stall it.
    log: File,
}

/// The prefix keeps ffmpeg from reading a path with a colon as an address.
fn as_file(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// ffmpeg itself would complain only at the first picture, which may be a long way off.
fn check_ffmpeg() -> Result<()> {
    let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).output().map_err(|error| {
        match error.kind() {
            io::ErrorKind::NotFound => {
                anyhow!("writing .mp4 needs ffmpeg, which is not on the PATH; install it, {OTHERWISE}")
            }
            _ => anyhow!("cannot start ffmpeg: {error}"),
        }
    })?;
    ensure!(listed.status.success(), "ffmpeg does not run ({}): {}", listed.status, reason(&listed.stderr));
    ensure!(
        String::from_utf8_lossy(&listed.stdout).split_whitespace().any(|word| word == ENCODER),
        "writing .mp4 needs the encoder {ENCODER}, which this ffmpeg lacks; install a GPL build of it, {OTHERWISE}"
    );
    Ok(())
}

fn reason(log: &[u8]) -> String {
    String::from_utf8_lossy(log).lines().next().unwrap_or("it gave no reason").to_owned()
}

impl Video {
    pub fn new(path: &Path, [width, height]: [u32; 2], fps: f64, sound: Option<Recording>) -> Result<Self> {
        let file = AtomicFile::create(path)?;
        check_ffmpeg()?;
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let input = format!(
            "-loglevel error -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i pipe:0"
        );
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' '));
        if let Some(Recording { file, rate }) = &sound {
            command
                .args(format!("-f f32le -ar {rate} -ac 2 -i").split(' '))
                .arg(as_file(file.temporary_path()));
            command.args(SOUND_ENCODING.split(' '));
        }
        command.args(["-c:v", ENCODER]).args(ENCODING.split_whitespace()).arg(as_file(file.temporary_path()));
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn();
        let child = child.context("cannot start ffmpeg")?;
        Ok(Self { ffmpeg: Ffmpeg { child, log }, file, path: path.into(), _sound: sound })
    }
}

impl Sink for Video {
    fn add(&mut self, _: u64, picture: DynamicImage) -> Result<()> {
        if self.ffmpeg.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(picture.as_bytes()).is_ok()) {
            return Ok(());
        }
        let cause = self.ffmpeg.wait().err().unwrap_or_else(|| anyhow!("ffmpeg stopped early"));
        Err(cause.context(cannot_write(&self.path)))
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.ffmpeg.wait().with_context(|| cannot_write(&self.path))?;
        self.file.commit()
    }
}

impl Ffmpeg {
    /// Ends its input, and waits for it to finish.
    fn wait(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        bail!("ffmpeg failed ({status}): {}", reason(&log))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
