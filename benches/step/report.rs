//! Timing and reporting. Other work on the machine only ever adds time, so rivals take turns and
//! each keeps its best.

use std::time::Instant;

/// For each rival, which takes one step and counts its particles: its best time for one particle, in ns.
pub fn race_for<const N: usize>(
    turns: usize,
    steps: usize,
    mut rivals: [&mut dyn FnMut() -> usize; N],
) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..turns {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            let time = |_| {
                let started = Instant::now();
                let particles = rival();
                started.elapsed().as_nanos() as f64 / particles as f64
            };
            let mut times: Vec<f64> = (0..steps).map(time).collect();
            times.sort_by(f64::total_cmp);
            *best = best.min(times[steps / 2]);
        }
    }
    best
}

pub fn cost(what: &str, ns: f64) {
    println!("  {what:<58}{ns:>9.2} ns");
}

pub fn ratio(what: &str, ratio: f64) {
    println!("  {what:<58}{ratio:>9.2}");
}

fn judged(what: &str, value: f64, met: bool, target: String) {
    println!("  {what:<58}{value:>9.2}     {target}: {}", if met { "met" } else { "MISSED" });
}

pub fn at_least(what: &str, value: f64, target: f64) {
    judged(what, value, value >= target, format!("at least {target}"));
}

pub fn at_most(what: &str, value: f64, target: f64) {
    judged(what, value, value <= target, format!("at most {target}"));
}
