//! What it costs the CPU to hand sprites, ribbons and links to the GPU, and to take an edit to a `pixel`.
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

fn measure(probe: &mut DrawProbe, mut effect: Effect, threads: usize) -> Result<Costs> {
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

/// A square of particles one unit apart has one ribbon segment for each, or two links.
fn strands(probe: &mut DrawProbe) -> Result<()> {
    println!("alpha ribbons and links on one thread (linear: the same cost for each segment at every count)");
    for (look, segments_each) in [("ribbon = { by = 'row' }", 1.0), ("links = { within = 1.2 }", 2.0)] {
        let mut usual = None;
        for count in [10_000, 100_000, 1_000_000] {
            let script = format!(
                "local side = math.ceil(math.sqrt({count}))
                fx.emitter {{ {look}, sprite = false, attributes = {{ row = 0 }}, init = function(p)
                  p.row, p.lifetime = p.id % side, 99
                  p.position = vec3(p.id // side, 0, -p.row)
                end }}:emit({count})"
            );
            let Costs { capture, upload, .. } =
                measure(probe, Effect::load(Source::text("a.lua", &script), Options::default())?, 1)?;
            let each = (capture + upload) * 1e6 / (segments_each * f64::from(count));
            let ratio = each / *usual.get_or_insert(each);
            println!("  {look:24} {count:>9} particles: {each:.0} ns a segment, {ratio:.2} times the first");
        }
    }
    Ok(())
}

/// Each edit changes a shader's structure, so that Ennead has not met it. Mesa may have, in an earlier run.
fn pixel_edits(probe: &mut DrawProbe) -> Result<()> {
    let script = |edit: usize| {
        let script = format!(
            "local params, heat = fx.params {{ glow = 4 }}, curve {{ '#200000', '#ff6000', '#ffffff' }}
            fx.emitter {{ name = 'flames', rate = 1000, pixel = {{
              function(p, f)
                local n = noise.simplex(f.uv * 4 - vec3(0, p.age, 0)) + noise.simplex4(f.position, fx.time) / 2
                {}
                return heat(n * (1 - p.progress)) * params.glow, f.alpha * math.smoothstep(p.progress, p.progress + 0.1, n)
              end,
              fx.look.dissolve(),
            }} }}",
            "n = n * n + f.uv.x ".repeat(edit)
        );
        Source::text("flames.lua", &script)
    };
    let mut effect = Effect::load(script(0), Options::default())?;
    effect.advance(1.0)?;
    let (mut ours, mut drivers) = (Vec::new(), Vec::new());
    for edit in 1..=11 {
        let (mut own, mut driver) = (f64::MAX, f64::MAX);
        timed(&mut own, || {
            effect.reload_from(script(edit)).and_then(|()| effect.step()).map(|()| probe.capture(&effect))
        })?;
        timed(&mut driver, || probe.draw())?;
        ours.push(own);
        drivers.push(driver);
    }
    let [own, driver] = [ours, drivers].map(|mut times| *times.select_nth_unstable_by(5, f64::total_cmp).1);
    println!(
        "an edit to a pixel, as the median of 11: {own:.1} ms to load, step and write the shader (target: under 50)"
    );
    println!("  and {driver:.1} ms for wgpu and the driver to build it and draw");
    let built = probe.draw()?;
    for glow in 0..100 {
        effect.set_parameter("glow", f64::from(glow))?;
        effect.step()?;
        probe.capture(&effect);
        probe.draw()?;
    }
    println!("100 moves of a slider built {} shaders (target: none)", probe.draw()? - built);
    Ok(())
}

fn main() -> Result<()> {
    println!("loading mesh.cube_sphere(256): {:.1} ms (target: under 100)", planet()?);
    let mut probe = DrawProbe::new()?;
    println!("1,000,000 additive sprites (targets: at most 1 step, and 48 bytes)");
    for threads in [1, 2] {
        let Costs { step, capture, upload, bytes } =
            measure(&mut probe, fountain(1_000_000, "add", threads)?, threads)?;
        let ratio = (capture + upload) / step;
        println!(
            "  {threads} thread(s): step {step:.2} ms, capture {capture:.2} + upload {upload:.2} ms = {ratio:.2} steps, {bytes} bytes each"
        );
    }
    println!("alpha sprites on one thread (linear: the same cost for each at every count)");
    for count in [250_000, 1_000_000, 4_000_000] {
        let Costs { capture, upload, .. } = measure(&mut probe, fountain(count, "alpha", 1)?, 1)?;
        let each = upload * 1e6 / count as f64;
        println!("  {count:>9}: capture {capture:.2} ms, sort and upload {upload:.2} ms = {each:.1} ns each");
    }
    strands(&mut probe)?;
    pixel_edits(&mut probe)
}
