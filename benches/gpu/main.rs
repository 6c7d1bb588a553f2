//! What a step and a frame cost with `--gpu`, on whatever device is there.
//!
//! `cargo bench --bench gpu` runs everything; names after `--` choose among the parts. There, `--adapter=NAME` chooses
//! the device, and `--bandwidth=GB` gives its published gigabytes a second, in place of those of a plain copy.

mod by_hand;
#[path = "../step/report.rs"]
mod report;

use std::time::{Duration, Instant};

use ennead::{DrawProbe, Effect, GpuTraffic, Options, Source, Value, gpu_traffic};

use crate::report::{at_least, at_most, cost, race_for, ratio};

const MILLION: usize = 1_000_000;
/// A position and a velocity are read and written, a lifetime is read, and an alpha is written.
const LEAST_BYTES: f64 = 56.0;
/// Particles that were not born together have a time of birth to be read too.
const LEAST_BYTES_IN_A_STREAM: f64 = 60.0;

fn flag(name: &str) -> Option<String> {
    std::env::args().find_map(|arg| Some(arg.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

fn load(script: &str, count: usize, warm_up: f64) -> Effect {
    let mut options = Options::default();
    (options.gpu, options.adapter, options.history) = (Some(true), flag("--adapter"), false);
    (options.limits.seconds, options.limits.particles, options.limits.data_mib) =
        (600.0, 200 * MILLION, 64 << 10);
    let count = [("count", Value::Number(count as f64))];
    let mut effect =
        Effect::load_with(Source::text("bench.lua", script), options, &count).expect("the script loads");
    (0..(warm_up * 60.0) as usize).for_each(|_| _ = step(&mut effect));
    effect
}

/// Takes a step, and returns how many particles are alive.
fn step(effect: &mut Effect) -> usize {
    effect.step().expect("the script runs");
    assert!(effect.emitters().all(|emitter| emitter.is_on_gpu()));
    effect.emitters().map(|emitter| emitter.counts().alive as usize).sum()
}

/// The same, once the device has done it all.
fn whole_step(effect: &mut Effect, probe: &DrawProbe) -> usize {
    let alive = step(effect);
    probe.wait().expect("the device works");
    alive
}

fn is_software(probe: &DrawProbe) -> bool {
    probe.device().0.adapter_info().device_type == wgpu::DeviceType::Cpu
}

fn swirl_script(births: &str, lifetime: &str) -> String {
    format!(
        "local params = fx.params {{ count = 1 }}
        fx.emitter {{
          {births},
          init = {{ position = {{ vec3(-5, 0, -5), vec3(5, 6, 5) }}, velocity = {{ -vector.one, vector.one }}, lifetime = {lifetime} }},
          process = (function() {} end)(),
        }}",
        include_str!("../step/lua/swirl_hook.lua")
    )
}

fn burst(count: usize) -> Effect {
    load(&swirl_script("bursts = { { count = params.count } }", "{ 1000, 2000 }"), count, 0.1)
}

/// The processor time of this thread.
#[cfg(unix)]
fn busy_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn busy_time() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A frame's milliseconds of this thread's own work, and its traffic. Some drivers spin while they are waited
/// for, and others sleep inside a submission, so it takes the less of two measures that can only be too high.
fn own_work(effect: &mut Effect, probe: &mut DrawProbe) -> (f64, GpuTraffic) {
    let (started, busy, before) = (Instant::now(), busy_time(), gpu_traffic());
    step(effect);
    probe.capture(effect);
    probe.expose();
    let (elapsed, busy, traffic) = (started.elapsed(), busy_time() - busy, gpu_traffic() - before);
    probe.wait().expect("the device works");
    (busy.min(elapsed - traffic.waited).as_secs_f64() * 1e3, traffic)
}

fn frame(probe: &mut DrawProbe) {
    for blend in ["add", "alpha"] {
        let script = format!(
            "local params = fx.params {{ count = 1 }}
            fx.emitter {{
              rate = params.count / 2, blend = '{blend}',
              init = {{ lifetime = {{ 1.5, 2.5 }}, size = 0.08, shape.cone {{ angle = 0.3, speed = {{ 6, 10 }} }} }},
              target = {{ size = 0.02, color = '#2040ff', alpha = 0 }},
              process = {{ force.gravity(9.8), force.drag(0.3) }},
            }}"
        );
        let (mut effects, mut best, mut bytes) =
            ([10_000, MILLION].map(|count| load(&script, count, 3.0)), [f64::MAX; 2], 0);
        let mut dispatches = [0; 2];
        for turn in 0..60 {
            // Each has three frames in a row, so that the other has not just emptied the caches.
            let at = turn / 3 % 2;
            let (time, traffic) = own_work(&mut effects[at], probe);
            (best[at], bytes) = (best[at].min(time), bytes.max(traffic.read + traffic.sent));
            dispatches[at] = traffic.dispatches;
        }
        for (at, count) in ["10,000", "1,000,000"].into_iter().enumerate() {
            ratio(&format!("{blend}, {count}: the CPU's ms, for {} dispatches", dispatches[at]), best[at]);
        }
        at_most("the second against the first", best[1] / best[0], 1.5);
        at_most("bytes of a frame on the bus, without uniforms", bytes as f64, 1000.0);
    }
}

fn swirl(probe: &mut DrawProbe) {
    let (mut burst, mut stream) =
        (burst(MILLION), load(&swirl_script("rate = params.count / 4", "{ 3, 5 }"), MILLION, 5.0));
    let [once, steady, by_hand] = race_for(
        10,
        5,
        [
            &mut || whole_step(&mut burst, probe),
            &mut || whole_step(&mut stream, probe),
            &mut by_hand::swirl(probe.device(), MILLION),
        ],
    );
    cost("Lua", once);
    cost("Lua, in a stream of births and deaths", steady);
    cost("a compute shader by hand", by_hand);
    at_most("Lua against the shader", once / by_hand, 1.5);
    for (name, effect, least) in
        [("", &mut burst, LEAST_BYTES), (" in a stream", &mut stream, LEAST_BYTES_IN_A_STREAM)]
    {
        let before = gpu_traffic();
        let alive = step(effect) as f64;
        at_most(
            &format!("bytes against the least{name}"),
            (gpu_traffic() - before).touched as f64 / alive / least,
            2.0,
        );
    }
}

fn scaling(probe: &mut DrawProbe) {
    let [mut small, mut large] = [MILLION, 10 * MILLION].map(burst);
    let [small, large] =
        race_for(6, 3, [&mut || whole_step(&mut small, probe), &mut || whole_step(&mut large, probe)]);
    cost("1,000,000", small);
    cost("10,000,000", large);
    at_most("10,000,000 against 1,000,000", large / small, 1.5);
}

fn bandwidth(probe: &mut DrawProbe) {
    let mut effect = burst(if is_software(probe) { 4 * MILLION } else { 40 * MILLION });
    let [particle, byte] =
        race_for(4, 3, [&mut || whole_step(&mut effect, probe), &mut by_hand::copy(probe.device())]);
    let most = flag("--bandwidth").map_or(1.0 / byte, |given| given.parse().expect("gigabytes a second"));
    ratio("GB a second of a plain copy", 1.0 / byte);
    ratio("GB a second of the swirl", LEAST_BYTES / particle);
    match LEAST_BYTES / particle / most {
        share if is_software(probe) => ratio("share of the bandwidth; the target is for a real GPU", share),
        share => at_least("share of the bandwidth", share, 0.6),
    }
}

fn flow(probe: &mut DrawProbe) {
    let count = if is_software(probe) { MILLION / 4 } else { 100 * MILLION };
    let mut effect = load(include_str!("../../scripts/sphere_flow.lua"), count, 8.5);
    let [particle] = race_for(6, 5, [&mut || whole_step(&mut effect, probe)]);
    let alive = step(&mut effect);
    cost(&format!("sphere flow, {alive} alive"), particle);
    match 1e9 / (particle * alive as f64) {
        hz if is_software(probe) => ratio("steps a second; the target is for an H100", hz),
        hz => at_least("steps a second, if this is an H100", hz, 60.0),
    }
}

fn main() -> anyhow::Result<()> {
    let mut probe = DrawProbe::on(flag("--adapter").as_deref())?;
    println!("{}", probe.device().0.adapter_info().name);
    let parts: [(_, fn(&mut DrawProbe)); _] =
        [("frame", frame), ("swirl", swirl), ("scaling", scaling), ("bandwidth", bandwidth), ("flow", flow)];
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|arg| !arg.starts_with('-')));
    for (name, run) in
        parts.into_iter().filter(|part| chosen.is_empty() || chosen.iter().any(|own| own == part.0))
    {
        println!("\n{name}");
        run(&mut probe);
    }
    Ok(())
}
