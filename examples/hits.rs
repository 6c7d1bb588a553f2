//! A game that sends 200 `hit` events a second to one effect, which makes the sparks for them all.
//!
//!     cargo run --release --no-default-features --example hits

use std::time::{Duration, Instant};

use ennead::glam::Vec3;
use ennead::{Effect, Fault, Options, Source};

const HITS_A_SECOND: f64 = 200.0;
const SECONDS: f64 = 3.0;

const SCRIPT: &str = r##"
local sparks = fx.emitter {
  name = "sparks",
  blend = "add",
  init = { lifetime = { 0.3, 0.6 }, size = 0.05, color = "#ffb060", shape.sphere { radius = 0.05, speed = { 2, 6 } } },
  target = { alpha = 0 },
  process = { force.gravity(9.8), force.drag(2) },
}

fx.on("hit", function(hit)
  sparks:emit(hit.damage, { position = hit.position })
end)
"##;

fn main() -> Result<(), Fault> {
    let mut effect = Effect::load(Source::text("hits.lua", SCRIPT), Options::default())?;
    let (mut hits, mut last_frame) = (0, Instant::now());

    while effect.time() < SECONDS {
        // The rest of the game's frame.
        std::thread::sleep(Duration::from_millis(7));

        while f64::from(hits) < effect.time() * HITS_A_SECOND {
            let angle = hits as f32 * 0.1;
            let position = Vec3::new(angle.cos(), 0.0, angle.sin()) * 5.0;
            effect.send("hit", &[("position", position.into()), ("damage", (10 + hits % 20).into())])?;
            hits += 1;
        }
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
        effect.advance(elapsed.as_secs_f64())?;
    }

    for emitter in effect.emitters() {
        let counts = emitter.counts();
        println!("{hits} hits made {} sparks, of which {} are alive", counts.born, counts.alive);
    }
    Ok(())
}
