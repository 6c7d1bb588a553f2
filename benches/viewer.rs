//! The viewer's frames a second on its default effect, as Mesa's overlay layer counts them.
//!
//!     xvfb-run -a -s '-screen 0 1280x720x24' cargo bench --bench viewer -- [PATH]
//!
//! Given the path of another `ennead`, it takes turns with that.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

const TURNS: usize = 3;
const SECONDS: u64 = 14;
/// The layer writes a line each second, of which these last ones count.
const SETTLED: usize = 6;

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

fn rate(command: &[&str]) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("frames.csv");
    let settings = format!("no_display,fps_sampling_period=1000,output_file={}", log.display());
    let mut viewer = Command::new(command[0])
        .args(&command[1..])
        .envs([("VK_INSTANCE_LAYERS", "VK_LAYER_MESA_overlay"), ("VK_LAYER_MESA_OVERLAY_CONFIG", &settings)])
        .current_dir(folder.path())
        .stderr(Stdio::null())
        .spawn()?;
    std::thread::sleep(Duration::from_secs(SECONDS));
    viewer.kill()?;
    viewer.wait()?;
    let missing = "no frame was counted; this needs a display and Mesa's Vulkan layers";
    let mut lines = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(log).context(missing)?;
    let column = lines.headers()?.iter().position(|name| name == "fps").context(missing)?;
    let rates: Vec<f64> = lines.records().filter_map(|line| line.ok()?[column].parse().ok()).collect();
    median(rates.into_iter().rev().take(SETTLED).collect()).context(missing)
}

fn main() -> Result<()> {
    let (own, other) =
        (env!("CARGO_BIN_EXE_ennead"), std::env::args().skip(1).find(|word| word != "--bench"));
    let mut commands = vec![vec![own, "run"], vec![own, "run", "--full-quality"]];
    commands.extend(other.as_deref().map(|other| vec![other, "run"]));
    let mut rates = vec![Vec::new(); commands.len()];
    for _ in 0..TURNS {
        for (command, rates) in commands.iter().zip(&mut rates) {
            rates.push(rate(command)?);
        }
    }
    let rates: Vec<f64> = rates.into_iter().filter_map(median).collect();
    for (command, rate) in commands.iter().zip(&rates) {
        println!(
            "{}: {rate:.1} frames a second, {:.2} times the last",
            command.join(" "),
            rate / rates[rates.len() - 1]
        );
    }
    Ok(())
}
