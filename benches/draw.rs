//! What it costs the CPU to hand a fountain's sprites to the GPU, beside the fountain's own step.
//! Each figure is the best of several frames, and the ratios come from one run.

use std::time::Instant;

use anyhow::Result;
use ennead::{DrawProbe, Effect, Options, Source};

const FRAMES: usize = 40;
const LIFETIME: f64 = 2.0;

fn fountain(count: usize, blend: &str, threads: usize) -> Result<Effect> {
    let script = format!(
        r##"fx.emitter {{
          rate = {count} / {LIFETIME},
          blend = "{blend}",
          init = {{ lifetime = {LIFETIME}, size = 0.08, color = "#7fd4ff", shape.cone {{ angle = 0.3, speed = {{ 6, 10 }} }} }},
          target = {{ size = 0.02, color = "#2040ff", alpha = 0 }},
          process = {{ force.gravity(9.8), force.drag(0.3) }},
        }}"##
    );
    let mut options = Options::default();
    (options.threads, options.keep_previous) = (Some(threads), true);
    let mut effect = Effect::load(Source::text("fountain.lua", &script), options)?;
    effect.advance(1.25 * LIFETIME)?;
    Ok(effect)
}

/// Milliseconds, and bytes for each sprite.
struct Costs {
    step: f64,
    capture: f64,
    upload: f64,
    bytes: usize,
}

fn timed<T>(best: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *best = best.min(start.elapsed().as_secs_f64() * 1e3);
    result
}

fn measure(probe: &mut DrawProbe, count: usize, blend: &str, threads: usize) -> Result<Costs> {
    let mut effect = fountain(count, blend, threads)?;
    let mut costs = Costs { step: f64::MAX, capture: f64::MAX, upload: f64::MAX, bytes: 0 };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    for _ in 0..FRAMES {
        timed(&mut costs.step, || effect.step())?;
        let alive: u64 = effect.emitters().map(|emitter| emitter.counts().alive).sum();
        let (probe, effect, costs) = (&mut *probe, &mut effect, &mut costs);
        pool.install(move || {
            costs.bytes = timed(&mut costs.capture, || probe.capture(effect)) / alive as usize;
            timed(&mut costs.upload, || probe.upload());
            probe.wait()
        })?;
    }
    Ok(costs)
}

/// Milliseconds to load a script that builds the largest cube sphere.
fn planet() -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..5 {
        let source = Source::text("planet.lua", "fx.object { mesh = mesh.cube_sphere(256) }");
        timed(&mut best, || Effect::load(source, Options::default()))?;
    }
    Ok(best)
}

fn main() -> Result<()> {
    println!("loading mesh.cube_sphere(256): {:.1} ms (target: under 100)", planet()?);
    let mut probe = DrawProbe::new()?;
    println!("1,000,000 additive sprites (targets: at most 1 step, and 48 bytes)");
    for threads in [1, 2] {
        let Costs { step, capture, upload, bytes } = measure(&mut probe, 1_000_000, "add", threads)?;
        let ratio = (capture + upload) / step;
        println!(
            "  {threads} thread(s): step {step:.2} ms, capture {capture:.2} + upload {upload:.2} ms = {ratio:.2} steps, {bytes} bytes each"
        );
    }
    println!("alpha sprites on one thread (linear: the same cost for each at every count)");
    for count in [250_000, 1_000_000, 4_000_000] {
        let Costs { capture, upload, .. } = measure(&mut probe, count, "alpha", 1)?;
        let each = upload * 1e6 / count as f64;
        println!("  {count:>9}: capture {capture:.2} ms, sort and upload {upload:.2} ms = {each:.1} ns each");
    }
    Ok(())
}
