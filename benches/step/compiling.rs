//! What compiling adds to a load.

use std::process::Command;
use std::time::Instant;

use ennead::{Effect, Source};

use crate::measure::{at_most, options, step};

/// Names the one effect that a process is to measure, since passes are kept for the whole process.
const EFFECT: &str = "ENNEAD_BENCH_EFFECT";

pub fn run() {
    let added = ennead::builtin_names().map(|name| (reload_ms(name, false) - reload_ms(name, true), name));
    let (added, name) = added.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are built-in effects");
    at_most(&format!("most ms added to a reload ({name})"), added, 20.0);

    let in_a_process = |name: &str| -> f64 {
        let mut command = Command::new(std::env::current_exe().expect("its own path"));
        let output = command.args(std::env::args().skip(1)).env(EFFECT, name).output().expect("it runs");
        String::from_utf8_lossy(&output.stdout).trim().parse().expect("a time")
    };
    let best = |name| ((0..3).map(|_| in_a_process(name)).fold(f64::INFINITY, f64::min), name);
    let mut times: Vec<_> = ennead::builtin_names().map(best).collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (which, (ms, name)) in [("median", times[times.len() / 2]), ("most", times[times.len() - 1])] {
        at_most(&format!("{which} ms to write an effect's machine code ({name})"), ms, 5.0);
    }
}

/// If this process is to measure one effect, prints the time for all the code that its first seconds need.
pub fn serve() -> bool {
    let Ok(name) = std::env::var(EFFECT) else { return false };
    let mut effect =
        Effect::load(Source::builtin(&name).expect("a built-in effect"), options()).expect("it loads");
    let began = Instant::now();
    // The largest effects have met all their hooks long before.
    while effect.time() < 6.0 && began.elapsed().as_secs_f64() < 0.5 {
        step(&mut effect);
    }
    println!("{}", ennead::time_spent_on_machine_code().as_secs_f64() * 1e3);
    true
}

/// The time to load a script and run all its hooks once.
fn reload_ms(name: &str, interpret: bool) -> f64 {
    let mut options = options();
    options.interpret = interpret;
    let time = |_| {
        let started = Instant::now();
        let mut effect =
            Effect::load(Source::text(name, &quiet(name)), options.clone()).expect("the script loads");
        (0..3).for_each(|_| _ = step(&mut effect));
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..7).map(time).fold(f64::INFINITY, f64::min)
}

/// A built-in effect in which each emitter has a few short-lived particles, so that every
/// hook is compiled and linked but the particles themselves cost nothing.
fn quiet(name: &str) -> String {
    let script = std::fs::read_to_string(format!("{}/scripts/{name}.lua", env!("CARGO_MANIFEST_DIR")))
        .expect("the script");
    format!("{}\n{script}", include_str!("lua/quiet.lua"))
}
