//! What it costs the CPU to capture 1,000,000 sprites, sort them if need be, and hand them to the GPU.
//!
//! This file also builds at every release. Given the path of such a build, it takes turns with it:
//! `cargo bench --bench handover -- PATH`.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use ennead::{DrawProbe, Effect, Options, Source};

const FRAMES: usize = 30;
const TURNS: usize = 3;
const THREADS: usize = 2;
const COUNT: usize = 1_000_000;
const BLENDS: [&str; 2] = ["alpha", "add"];

fn fountain(blend: &str) -> Result<Effect> {
    let script = format!(
        r##"fx.emitter {{
          rate = {COUNT} / 2,
          blend = "{blend}",
          init = {{ lifetime = 2, size = 0.08, color = "#7fd4ff", shape.cone {{ angle = 0.3, speed = {{ 6, 10 }} }} }},
          target = {{ size = 0.02, color = "#2040ff", alpha = 0 }},
          process = {{ force.gravity(9.8), force.drag(0.3) }},
        }}"##
    );
    let mut options = Options::default();
    (options.threads, options.keep_previous) = (Some(THREADS), true);
    let mut effect = Effect::load(Source::text("fountain.lua", &script), options)?;
    effect.advance(2.5)?;
    Ok(effect)
}

/// The best frame's milliseconds, and the bytes for each sprite.
fn measure(blend: &str) -> Result<[f64; 2]> {
    let (mut probe, mut effect) = (DrawProbe::new()?, fountain(blend)?);
    let (mut best, mut bytes) = (f64::MAX, 0.0);
    for _ in 0..FRAMES {
        effect.step()?;
        let alive: u64 = effect.emitters().map(|emitter| emitter.counts().alive).sum();
        let start = Instant::now();
        bytes = probe.capture(&effect) as f64 / alive as f64;
        probe.upload();
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
        probe.wait()?;
    }
    Ok([best, bytes])
}

fn ask(build: &str, blend: &str) -> Result<[f64; 2]> {
    let output = Command::new(build).arg(blend).output().with_context(|| format!("cannot run {build}"))?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(THREADS).build_global()?;
    let argument = std::env::args().skip(1).find(|argument| argument != "--bench");
    if let Some(blend) = argument.as_deref().filter(|argument| BLENDS.contains(argument)) {
        println!("{:?}", measure(blend)?);
        return Ok(());
    }
    let own = std::env::current_exe()?.display().to_string();
    let builds: Vec<String> = [own].into_iter().chain(argument).collect();
    for blend in BLENDS {
        let mut best = vec![[f64::MAX; 2]; builds.len()];
        for (build, at) in builds.iter().zip(0..).cycle().take(TURNS * builds.len()) {
            let [time, bytes] = ask(build, blend)?;
            best[at] = [time.min(best[at][0]), bytes];
        }
        let [time, bytes] = best[0];
        println!("{blend}: {time:.2} ms, {bytes} bytes each");
        if let Some([other, bytes]) = best.get(1) {
            println!(
                "  the other build: {other:.2} ms, {bytes} bytes each; the ratio is {:.2}",
                time / other
            );
        }
    }
    Ok(())
}
