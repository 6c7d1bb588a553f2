//! Loading and stepping the effects that are timed.

use std::process::Command;
use std::sync::LazyLock;

use ennead::{Effect, Options, Source, Value};

use crate::math::simd::Level;
pub use crate::report::{at_least, at_most, cost, race_for, ratio};

pub const DT: f32 = 1.0 / 60.0;
const TURNS: usize = 30;
const STEPS_IN_A_TURN: usize = 5;

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|arg| arg == flag)
}

/// The vector instructions for baselines, which are those that Ennead gets.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> =
        LazyLock::new(|| if has_flag("--avx2") { Level::widest_up_to_avx2() } else { Level::widest() });
    *LEVEL
}

pub fn options() -> Options {
    let mut options = Options::default();
    (options.jit, options.limits.seconds) = (!has_flag("--no-jit"), 600.0);
    options.on_message = std::sync::Arc::new(drop);
    if has_flag("--avx2") {
        options.hold_to_avx2();
    }
    options
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub count: usize,
    pub threads: usize,
    pub interpret: bool,
    pub jit: bool,
    /// Seconds to run before timing, so that births and deaths are steady.
    pub warm_up: f64,
}

impl Setup {
    pub fn new(count: usize, warm_up: f64) -> Setup {
        Setup { count, threads: 1, interpret: false, jit: true, warm_up }
    }

    pub fn load(&self, script: &str) -> Effect {
        let mut options = options();
        (options.threads, options.interpret) = (Some(self.threads), self.interpret);
        options.jit &= self.jit;
        let count = [("count", Value::Number(self.count as f64))];
        let mut effect =
            Effect::load_with(Source::text("bench.lua", script), options, &count).expect("the script loads");
        (0..(self.warm_up * 60.0) as usize).for_each(|_| _ = step(&mut effect));
        effect
    }
}

/// Takes a step, and returns how many particles are alive.
pub fn step(effect: &mut Effect) -> usize {
    effect.step().expect("the script runs");
    effect.emitters().map(|emitter| emitter.counts().alive as usize).sum()
}

/// [`race_for`], with the usual turns.
pub fn race<const N: usize>(rivals: [&mut dyn FnMut() -> usize; N]) -> [f64; N] {
    race_for(TURNS, STEPS_IN_A_TURN, rivals)
}

/// Runs another program that prints its own best time last, or says that it is missing.
pub fn peer(package: &str, command: &mut Command) -> Option<f64> {
    let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/step")).output().ok();
    let time = output
        .and_then(|output| String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.parse().ok());
    if time.is_none() {
        println!("  {package} is missing or did not run, so nothing is compared with it");
    }
    time
}
