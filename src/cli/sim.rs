//! `ennead sim`: an effect's state, with no window.

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::failure::usage;
use crate::cli::flags::{self, RunFlags};
use crate::cli::osc::OscFlag;
use crate::cli::{script, watch};
use crate::export::{AtomicFile, NumberedPath, StateFormat};
use crate::live::Effect;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    script: PathBuf,
    /// Seconds to run, counted from the end of the prewarm
    #[arg(long, value_name = "T", value_parser = flags::seconds, allow_negative_numbers = true)]
    #[arg(required_unless_present = "watch")]
    time: Option<f64>,
    /// Give the state every S seconds, as well as at the end
    #[arg(long, value_name = "S", value_parser = flags::positive_seconds, allow_negative_numbers = true)]
    every: Option<f64>,
    /// Leave out the particles
    #[arg(long)]
    summary: bool,
    /// Run in real time and reload on each save; with no --time, give the state each second
    #[arg(long)]
    watch: bool,
    /// Write a .json, .csv or .ply file; with --every, numbered ones such as state_%04d.ply
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    osc: OscFlag,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut output = Output::new(&args)?;
    if args.watch {
        let recipe = args.flags.recipe(&script::find_editable(&args.script)?);
        return watch::run(recipe, args.osc.listen()?, move |effect| output.offer(effect));
    }
    if args.osc.osc.is_some() {
        return Err(usage("--osc needs --watch, which runs in real time"));
    }
    let mut effect = args.flags.load(&args.script)?;
    while !output.offer(&effect)? {
        effect.step()?;
    }
    Ok(())
}

/// Where the state goes, and when.
struct Output {
    format: StateFormat,
    target: Target,
    every: Option<f64>,
    end: Option<f64>,
    written: u64,
    /// How many multiples of `every` the run has reached.
    multiples: f64,
}

enum Target {
    Stdout,
    File(PathBuf),
    Numbered(NumberedPath),
}

impl Output {
    fn new(args: &Args) -> Result<Self> {
        let (format, target) = match &args.out {
            None => (StateFormat::Json, Target::Stdout),
            Some(path) => {
                let unknown = || usage(format!("--out writes .json, .csv or .ply, not {}", path.display()));
                let target = NumberedPath::parse(path).map_or(Target::File(path.clone()), Target::Numbered);
                (StateFormat::of(path).ok_or_else(unknown)?, target)
            }
        };
        let format = match format {
            StateFormat::Json if args.summary => StateFormat::Summary,
            _ if args.summary => return Err(usage("--summary is for JSON: CSV and PLY hold only particles")),
            format => format,
        };
        if args.every.is_some() && matches!(target, Target::File(_)) {
            return Err(usage("with --every, --out needs a place for the number, such as state_%04d.ply"));
        }
        let every = args.every.or(args.time.is_none().then_some(1.0));
        let output = Self { format, target, every, end: args.time, written: 0, multiples: 0.0 };
        // A missing folder is better found before a long run than after it.
        output.next_file()?;
        Ok(output)
    }

    fn next_file(&self) -> Result<Option<AtomicFile>> {
        match &self.target {
            Target::Stdout => Ok(None),
            Target::File(path) => AtomicFile::create(path).map(Some),
            Target::Numbered(paths) => AtomicFile::create(&paths.nth(self.written + 1)).map(Some),
        }
    }

    /// Writes the state if it is due at this step, and returns whether the run is over.
    fn offer(&mut self, effect: &Effect) -> Result<bool> {
        let is_over = self.end.is_some_and(|end| effect.steps() >= effect.steps_in(end));
        if self.reaches_a_multiple(effect) || is_over {
            match self.next_file()? {
                Some(file) => file.finish_with(|file| Ok(self.format.write(effect, file)?))?,
                None => self.format.write(effect, &mut std::io::stdout().lock())?,
            }
            self.written += 1;
        }
        Ok(is_over)
    }

    /// Whether this is the step nearest to a multiple of `every`, or a change of `hz` has passed over it.
    fn reaches_a_multiple(&mut self, effect: &Effect) -> bool {
        let Some(every) = self.every else { return false };
        let (step, period) = (effect.steps() as f64, every * effect.hz());
        let nearest = (step / period).round();
        let reached = nearest - f64::from((nearest * period).round() > step);
        let before = if step == 0.0 { 0.0 } else { self.multiples };
        self.multiples = reached.max(before);
        step > 0.0 && (reached > before || period <= 1.0)
    }
}
