//! The flags that every command which runs a script shares.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, RangedU64ValueParser, TypedValueParser};
use glam::Vec2;

use crate::cli::{script, watchdog};
use crate::effect::Value;
use crate::error::Result;
use crate::limits::{HZ, Limits};
use crate::live::{Effect, Recipe, Source};
use crate::options::Options;
use crate::runtime::Input;

const MOST_THREADS: u64 = 1024;
const MAX_SIDE: u32 = 8192;
/// 8K video. Meshes take 120 bytes of graphics memory for each pixel.
const MAX_PIXELS: u32 = 8192 * 4320;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(super) struct RunFlags {
    /// Set a parameter: 1.5, true, 1,2,3, '#ff8800' or one of its choices
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// The seed of every random number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Steps a second, from 1 to 10000 [default: the script's, or 60]
    #[arg(long, value_name = "N", value_parser = hz, allow_negative_numbers = true)]
    hz: Option<f64>,
    /// Where the mouse starts, from 0,0 at the bottom left to 1,1 [default: the centre]
    #[arg(long, value_name = "X,Y", value_parser = mouse, allow_hyphen_values = true)]
    mouse: Option<Vec2>,
    /// Threads for a step; the results are the same at any count [default: every core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_THREADS))]
    threads: Option<usize>,
    /// Interpret every Lua hook rather than compiling it
    #[arg(long)]
    interpret: bool,
    /// Run compiled hooks on the tape rather than as machine code; the results are the same
    #[arg(long)]
    no_jit: bool,
    /// Run each emitter that can on the GPU; --gpu=false overrides a script that asks for that
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    gpu: Option<bool>,
    /// The graphics adapter, by its number or a part of its name in `ennead adapters` [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = super::adapters::parse)]
    pub adapter: Option<String>,

    /// Let the script read no file outside its own folder; for other people's scripts
    #[arg(long, help_heading = "Files")]
    confine: bool,
    /// A further folder that fx.data, or a confined script, may read; may be repeated
    #[arg(long, value_name = "DIR", value_parser = PathBufValueParser::new().try_map(folder), help_heading = "Files")]
    allow: Vec<PathBuf>,

    /// Live and queued particles; births past it are skipped
    #[arg(long, value_name = "N", default_value_t = Limits::default().particles, help_heading = "Limits")]
    max_particles: usize,
    /// Lua memory
    #[arg(long, value_name = "MiB", default_value_t = Limits::default().memory_mib, help_heading = "Limits")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_memory: usize,
    /// Memory for particles, trails, meshes, images and sounds, the GPU's included
    #[arg(long, value_name = "MiB", default_value_t = Limits::default().data_mib, help_heading = "Limits")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_data: usize,
    /// Time for one load, or one whole step
    #[arg(long, value_name = "S", default_value_t = Limits::default().seconds, help_heading = "Limits")]
    #[arg(value_parser = positive_seconds, allow_negative_numbers = true)]
    max_seconds: f64,
}

impl RunFlags {
    pub fn recipe(&self, source: &Source) -> Recipe {
        let limits = Limits {
            particles: self.max_particles,
            memory_mib: self.max_memory,
            data_mib: self.max_data,
            seconds: self.max_seconds,
        };
        let Self { seed, hz, threads, interpret, confine, gpu, .. } = *self;
        let (allow, adapter, jit) = (self.allow.clone(), self.adapter.clone(), !self.no_jit);
        let options = Options {
            seed,
            hz,
            threads,
            interpret,
            jit,
            gpu,
            adapter,
            limits,
            confine,
            allow,
            ..Options::default()
        };
        let settings = self.set.iter().map(|(name, text)| (name.clone(), Value::from(text.as_str())));
        let mut recipe = Recipe::new(&source.0, options, settings);
        if let Some(mouse) = self.mouse {
            recipe.present.note(&Input::Mouse { mouse, pointer: None });
        }
        recipe
    }

    /// Loads a path or a built-in effect, under the watchdog.
    pub fn load(&self, script: &Path) -> Result<Effect> {
        self.load_with(script, |_| {})
    }

    pub fn load_with(&self, script: &Path, adjust: impl FnOnce(&mut Options)) -> Result<Effect> {
        let mut recipe = self.recipe(&script::find(script)?);
        adjust(&mut recipe.options);
        let monitor = watchdog::guard(&recipe);
        Effect::start(recipe, &monitor)
    }
}

pub(super) fn number(text: &str, allowed: impl Fn(f64) -> bool, wanted: &str) -> Result<f64, String> {
    let parsed = text.trim().parse().ok().filter(|&number: &f64| number.is_finite() && allowed(number));
    parsed.ok_or_else(|| format!("expected {wanted}"))
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    number(text, |seconds| seconds >= 0.0, "a number of seconds, 0 or more")
}

pub(super) fn positive_seconds(text: &str) -> Result<f64, String> {
    number(text, |seconds| seconds > 0.0, "a number of seconds above 0")
}

fn hz(text: &str) -> Result<f64, String> {
    number(text, |hz| HZ.contains(&hz), "a number from 1 to 10000")
}

fn mouse(text: &str) -> Result<Vec2, String> {
    let part = |text| number(text, |n| (0.0..=1.0).contains(&n), "two numbers from 0 to 1, such as 0.25,0.5");
    let (x, y) = text.split_once(',').unwrap_or_default();
    Ok(Vec2::new(part(x)? as f32, part(y)? as f32))
}

fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    if path.is_dir() { Ok(path) } else { Err("expected a folder that exists") }
}

fn setting(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected a name and a value, such as speed=1.5".into()),
    }
}

pub(super) fn pair(text: &str) -> Result<[u32; 2], String> {
    let (first, second) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    match [first, second].map(|side| side.trim().parse()) {
        [Ok(first @ 1..=MAX_SIDE), Ok(second @ 1..=MAX_SIDE)] => Ok([first, second]),
        _ => Err(format!("expected two whole numbers from 1 to {MAX_SIDE}, joined by an x")),
    }
}

pub(super) fn size(text: &str) -> Result<[u32; 2], String> {
    let [width, height] = pair(text)?;
    if width * height > MAX_PIXELS {
        return Err(format!("a picture has at most {MAX_PIXELS} pixels, as 8192x4320 does"));
    }
    Ok([width, height])
}
