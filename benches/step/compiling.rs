//! The time that writing machine code takes.

use std::process::Command;
use std::time::Instant;

use ennead::{Effect, Source};

use crate::measure::{at_most, options, step};

/// Names the one effect that a process is to measure, since passes are kept for the whole process.
const EFFECT: &str = "ENNEAD_BENCH_EFFECT";

pub fn run() {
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
