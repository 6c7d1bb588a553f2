//! `ennead check`: whether scripts load and run, and how each hook does.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::cli::failure::{Reported, report_fault};
use crate::cli::flags::{self, RunFlags};
use crate::error::Result;
use crate::runtime::HookReport;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Scripts' paths, or names of built-in effects
    #[arg(value_name = "SCRIPT", required = true)]
    scripts: Vec<PathBuf>,
    /// Seconds to run each script
    #[arg(long, value_name = "T", default_value_t = 3.0, value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f64,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (mut status, mut reports, mut written) = (0, Vec::new(), Ok(()));
    // `*.lua` takes in the editor's annotations, which are not an effect.
    let is_annotations =
        |path: &PathBuf| args.scripts.len() > 1 && path.to_string_lossy().ends_with(".d.lua");
    for script in args.scripts.iter().filter(|path| !is_annotations(path)) {
        let name = script.display().to_string();
        match check(script, &args) {
            Ok(hooks) if args.json => {
                reports
                    .push(json!({ "script": name, "hooks": hooks.iter().map(to_json).collect::<Vec<_>>() }));
            }
            Ok(hooks) => written = written.and_then(|()| print_table(&name, &hooks)),
            Err(fault) => {
                status = status.max(report_fault(&fault));
                reports.push(json!({ "script": name, "hooks": [], "error": fault.to_string() }));
            }
        }
    }
    if args.json {
        written = writeln!(io::stdout(), "{}", json!(reports));
    }
    // A closed pipe must not hide a broken script.
    if status == 0 { Ok(written?) } else { Err(Reported(status).into()) }
}

fn check(script: &Path, args: &Args) -> Result<Vec<HookReport>> {
    let mut effect = args.flags.load(script)?;
    effect.run_to(args.time)?;
    effect.monitor.timed(|| Ok(effect.runtime.hooks()))
}

fn mode_name(hook: &HookReport) -> String {
    format!("{:?}", hook.mode).to_lowercase()
}

fn to_json(hook: &HookReport) -> serde_json::Value {
    json!({
        "emitter": hook.emitter,
        "kind": hook.kind,
        "hook": hook.hook,
        "mode": mode_name(hook),
        "reason": hook.reason,
        "line": hook.line,
        "file": hook.file,
        "ns_per_particle": hook.ns_per_particle,
    })
}

fn print_table(script: &str, hooks: &[HookReport]) -> io::Result<()> {
    let owner = |hook: &HookReport| match &hook.kind {
        Some(kind) => format!("{}/{kind}", hook.emitter),
        None => hook.emitter.clone(),
    };
    let width = hooks.iter().map(|hook| owner(hook).chars().count()).max().unwrap_or(0).min(40);
    let mut out = io::stdout().lock();
    writeln!(out, "{script}: ok")?;
    for hook in hooks {
        let cost = hook.ns_per_particle.map(|ns| format!("{ns:.1} ns")).unwrap_or_default();
        let (owner, mode, HookReport { hook: name, file, line, .. }) = (owner(hook), mode_name(hook), hook);
        writeln!(out, "  {owner:width$}  {name:8}  {mode:11}  {cost:>10}  {file}:{line}")?;
        if let Some(reason) = &hook.reason {
            writeln!(out, "      {reason}")?;
        }
    }
    Ok(())
}
