//! `ennead bench`: what a whole step costs.

use std::io::Write;
use std::path::PathBuf;

use crate::cli::flags::{self, RunFlags};
use crate::cli::timing::Timing;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    script: PathBuf,
    /// Seconds to run before the timing starts
    #[arg(long, value_name = "T", default_value_t = 3.0, value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f64,
    /// Print the medians as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut effect = args.flags.load(&args.script)?;
    effect.run_to(args.time)?;

    let mut timing = Timing::default();
    timing.take_steps(&mut effect)?;
    let (alive, nanoseconds) = (timing.median_alive(), timing.median().as_nanos() as f64);
    let (step_ms, ns_per_particle) = (nanoseconds / 1e6, (alive > 0).then(|| nanoseconds / alive as f64));

    let line = if args.json {
        serde_json::json!({ "alive": alive, "step_ms": step_ms, "ns_per_particle": ns_per_particle })
            .to_string()
    } else {
        let each = ns_per_particle.map(|ns| format!(", {ns:.2} ns a particle")).unwrap_or_default();
        format!("{alive} alive, {step_ms:.3} ms a step{each} (medians of {} steps)", timing.steps())
    };
    Ok(writeln!(std::io::stdout(), "{line}")?)
}
