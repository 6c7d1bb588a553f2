//! `ennead check`: whether scripts load and run, and how each hook does.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;

use crate::cli::failure::{Reported, report_fault};
use crate::cli::flags::{self, RunFlags};
use crate::cli::timing::Timing;
use crate::device::{GpuTraffic, gpu_traffic};
use crate::error::Result;
use crate::live::Effect;
use crate::runtime::{GpuReport, HookReport, Mode, ScriptCosts};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Scripts' paths, or names of built-in effects
    #[arg(value_name = "SCRIPT", required = true)]
    scripts: Vec<PathBuf>,
    /// Seconds to run each script before its steps are timed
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
            Ok(report) if args.json => reports.push(report.to_json(&name)),
            Ok(report) => written = written.and_then(|()| report.print_table(&name)),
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

fn check(script: &Path, args: &Args) -> Result<Report> {
    let is_muted = Arc::new(AtomicBool::new(false));
    let mut effect = args.flags.load_with(script, |options| {
        let (is_muted, on_message) = (is_muted.clone(), options.on_message.clone());
        options.on_message = Arc::new(move |message| {
            if !is_muted.load(Relaxed) {
                on_message(message);
            }
        });
    })?;
    effect.runtime.start_profiling();
    effect.run_to(args.time)?;
    effect.runtime.check()?;
    let hooks = |effect: &mut Effect| effect.monitor.timed(|| Ok(effect.runtime.hooks()));
    let (before, scripts_before) = (hooks(&mut effect)?, effect.runtime.script_costs());

    // What the script prints or gets wrong after the time that was asked for is not part of the check.
    is_muted.store(true, Relaxed);
    let (mut timing, traffic_before) = (Timing::default(), gpu_traffic());
    let is_cut_short = args.time > 0.0 && timing.take_steps(&mut effect).is_err();
    let while_timed = |(before, after): (HookReport, HookReport)| HookReport {
        ns_per_particle: after.ns_per_particle,
        spent: after.spent - before.spent,
        ..before
    };
    Ok(Report {
        hooks: before.into_iter().zip(hooks(&mut effect)?).map(while_timed).collect(),
        scripts: effect.runtime.script_costs() - scripts_before,
        gpu: effect.runtime.gpu_report(),
        traffic: gpu_traffic() - traffic_before,
        timing,
        why_no_machine_code: effect.runtime.why_no_machine_code(),
        failed_at: is_cut_short.then(|| effect.time()),
    })
}

/// Its costs are those of the steps that were timed.
struct Report {
    hooks: Vec<HookReport>,
    scripts: ScriptCosts,
    gpu: Option<GpuReport>,
    traffic: GpuTraffic,
    timing: Timing,
    why_no_machine_code: Option<&'static str>,
    /// When a fault ended the timing.
    failed_at: Option<f64>,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Report {
    /// A pixel's cost is the GPU's.
    fn ms_in(&self, hook: &HookReport) -> Option<f64> {
        self.ms_per_step(hook.spent).filter(|_| !matches!(hook.mode, Mode::Shader))
    }

    fn ms_per_step(&self, spent: Duration) -> Option<f64> {
        (self.timing.steps() > 0).then(|| milliseconds(spent) / self.timing.steps() as f64)
    }

    fn to_json(&self, script: &str) -> serde_json::Value {
        let hook = |hook: &HookReport| {
            json!({
                "emitter": hook.emitter,
                "kind": hook.kind,
                "hook": hook.hook,
                "mode": hook.mode.name(),
                "reason": hook.reason,
                "line": hook.line,
                "file": hook.file,
                "ns_per_particle": hook.ns_per_particle,
                "backend": hook.backend(self.why_no_machine_code.is_none()),
                "step_ms": self.ms_in(hook),
            })
        };
        let timing = Some(&self.timing).filter(|timing| timing.steps() > 0);
        json!({
            "script": script,
            "hooks": self.hooks.iter().map(hook).collect::<Vec<_>>(),
            "scripts": {
                "handlers_ms": self.ms_per_step(self.scripts.handlers),
                "timelines_ms": self.ms_per_step(self.scripts.timelines),
                "each_ms": self.ms_per_step(self.scripts.each),
            },
            "gpu": self.gpu.as_ref().map(|gpu| self.gpu_to_json(gpu)),
            "why_no_machine_code": self.why_no_machine_code,
            "alive": timing.map(Timing::median_alive),
            "step_ms": timing.map(|timing| milliseconds(timing.median())),
        })
    }

    /// The bytes that a step reads back from the device, and those that it sends.
    fn bytes_per_step(&self) -> Option<[u64; 2]> {
        let steps = self.timing.steps() as u64;
        (steps > 0).then(|| [self.traffic.read, self.traffic.sent].map(|bytes| bytes / steps))
    }

    fn gpu_to_json(&self, gpu: &GpuReport) -> serde_json::Value {
        let emitters = gpu.emitters.iter().map(|(name, obstacle)| {
            let (reason, place) =
                obstacle.as_ref().map(|obstacle| (&obstacle.reason, &obstacle.place)).unzip();
            json!({
                "emitter": name,
                "runs_on": if obstacle.is_some() { "cpu" } else { "gpu" },
                "reason": reason,
                "file": place.map(|place| &*place.file),
                "line": place.map(|place| place.line),
            })
        });
        let [read, sent] = [0, 1].map(|way| self.bytes_per_step().map(|bytes| bytes[way]));
        json!({ "adapter": gpu.adapter, "emitters": Vec::from_iter(emitters), "bytes_read": read, "bytes_sent": sent })
    }

    fn print_gpu(&self, gpu: &GpuReport, out: &mut impl Write) -> io::Result<()> {
        let there = gpu.emitters.iter().filter(|(_, obstacle)| obstacle.is_none()).count();
        writeln!(out, "  {there} of {} emitters run on {}.", gpu.emitters.len(), gpu.adapter)?;
        for (name, obstacle) in
            gpu.emitters.iter().filter_map(|(name, obstacle)| Some((name, obstacle.as_ref()?)))
        {
            writeln!(out, "      '{name}' runs on the CPU: {obstacle}")?;
        }
        self.bytes_per_step().map_or(Ok(()), |[read, sent]| {
            writeln!(out, "  A step reads back {read} bytes from the GPU, and sends it {sent}.")
        })
    }

    fn print_table(&self, script: &str) -> io::Result<()> {
        let owner = |hook: &HookReport| match &hook.kind {
            Some(kind) => format!("{}/{kind}", hook.emitter),
            None => hook.emitter.clone(),
        };
        let width = self.hooks.iter().map(|hook| owner(hook).chars().count()).max().unwrap_or(0).clamp(9, 40);
        let row = |[owner, hook, mode, each, step, place]: [&str; 6]| {
            format!("  {owner:width$}  {hook:8}  {mode:11}  {each:>12}  {step:>10}  {place}")
                .trim_end()
                .to_owned()
        };
        let in_ms = |ms: Option<f64>| ms.map(|ms| format!("{ms:.3} ms")).unwrap_or_default();
        let mut out = io::stdout().lock();
        writeln!(out, "{script}: ok")?;
        writeln!(out, "{}", row(["emitter", "hook", "mode", "per particle", "per step", "line"]))?;
        for hook in &self.hooks {
            let each = hook.ns_per_particle.map(|ns| format!("{ns:.1} ns")).unwrap_or_default();
            let place = format!("{}:{}", hook.file, hook.line);
            writeln!(
                out,
                "{}",
                row([&owner(hook), hook.hook, hook.mode.name(), &each, &in_ms(self.ms_in(hook)), &place])
            )?;
            if let Some(reason) = &hook.reason {
                writeln!(out, "      {reason}")?;
            }
        }
        let ScriptCosts { handlers, timelines, each } = self.scripts;
        let listed = self.hooks.iter().map(|hook| hook.spent).sum::<Duration>() + handlers + timelines + each;
        let rest = self.timing.sum().saturating_sub(listed);
        for (name, spent) in
            [("handlers", handlers), ("timelines", timelines), ("each", each), ("the rest", rest)]
        {
            // It would show as 0.000 ms.
            if self.ms_per_step(spent).is_some_and(|ms| ms >= 0.0005) {
                writeln!(out, "{}", row([name, "", "", "", &in_ms(self.ms_per_step(spent)), ""]))?;
            }
        }
        if let Some(why) = self.why_no_machine_code {
            writeln!(out, "  Compiled hooks run on the tape: {why}.")?;
        }
        self.gpu.iter().try_for_each(|gpu| self.print_gpu(gpu, &mut out))?;
        self.print_total(&mut out)
    }

    fn print_total(&self, out: &mut impl Write) -> io::Result<()> {
        let timing = &self.timing;
        if timing.steps() > 0 {
            let [median, slowest] = [timing.median(), timing.slowest()].map(milliseconds);
            let (alive, steps) = (timing.median_alive(), timing.steps());
            writeln!(
                out,
                "  total {median:.3} ms a step, with {alive} alive (medians of {steps} steps; the slowest took {slowest:.3} ms)"
            )?;
        }
        match self.failed_at {
            Some(time) => {
                writeln!(out, "  The timing stopped at a fault after {time:.2} s; a longer --time shows it.")
            }
            None if timing.is_growing() => {
                writeln!(out, "  The effect is still growing; a longer --time shows its full cost.")
            }
            None => Ok(()),
        }
    }
}
