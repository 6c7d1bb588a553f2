//! Runs an effect with no window, and reads its particles.
//!
//!     cargo run --release --no-default-features --example headless [SCRIPT]

use ennead::{Effect, Fault, Options, Source};

fn main() -> Result<(), Fault> {
    let source = match std::env::args_os().nth(1) {
        Some(path) => Source::file(path),
        None => Source::builtin("sphere_flow")?,
    };
    let mut effect = Effect::load(source, Options::default())?;

    for _ in 0..5 {
        effect.advance(1.0)?;
        for emitter in effect.emitters() {
            let mut highest = f32::NEG_INFINITY;
            for pool in emitter.pools() {
                let [_, heights, _] = pool.positions();
                highest = (0..pool.len()).map(|index| heights.get(index)).fold(highest, f32::max);
            }
            let (time, name, alive) = (effect.time(), emitter.name(), emitter.counts().alive);
            println!("{time} s: {name} has {alive} particles, the highest at y = {highest:.2}");
        }
    }
    Ok(())
}
