//! Colliding with a sphere of 1,000,000 triangles, against one of 1,000.

use std::fmt::Write;
use std::time::Instant;

use ennead::Effect;

use crate::measure::{Setup, at_most, cost, race, ratio, step};

const COUNT: usize = 50_000;
const RADIUS: f64 = 5.0;

/// A sphere as an OBJ file, with `4 * rings * rings` triangles.
fn sphere(rings: usize) -> String {
    let (mut text, sides) = (String::new(), 2 * rings);
    for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let [down, round] = [ring, side].map(|at| std::f64::consts::PI * at as f64 / rings as f64);
        let across = if ring == rings { 0.0 } else { down.sin() };
        let [x, y, z] =
            [across * round.cos(), across * round.sin(), down.cos()].map(|part| (part * RADIUS) as f32);
        writeln!(text, "v {x} {y} {z}").unwrap();
    }
    for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let [a, b] = [side, (side + 1) % sides].map(|side| ring * sides + side + 1);
        writeln!(text, "f {a} {} {b}\nf {b} {} {}", a + sides, a + sides, b + sides).unwrap();
    }
    text
}

/// The particles are inside, and are pulled outward, so that they cover the whole surface.
fn script(model: &str, init: &str, arguments: &str) -> String {
    format!(
        "local params, m = fx.params {{ count = 1 }}, mesh.load({model:?})
         fx.emitter {{
           bursts = {{ {{ count = params.count }} }},
           init = {{ lifetime = math.huge, {init} }},
           process = {{ force.attract {{ strength = -10 }}, collide.mesh {{ mesh = m, {arguments} }} }},
         }}"
    )
}

fn share_near_surface(effect: &Effect) -> f64 {
    let emitter = effect.emitters().next().unwrap();
    let pool = emitter.pools().next().unwrap();
    let position = pool.attribute("position").unwrap();
    let radius = |row| position.iter().map(|part| f64::from(part.get(row)).powi(2)).sum::<f64>().sqrt();
    assert!((0..pool.len()).all(|row| radius(row) < RADIUS), "a particle has left the sphere");
    (0..pool.len()).filter(|&row| radius(row) > RADIUS - 0.1).count() as f64 / pool.len() as f64
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let models = [16, 500].map(|rings| {
        let path = folder.path().join(format!("{rings}.obj"));
        std::fs::write(&path, sphere(rings)).unwrap();
        path.display().to_string()
    });
    let on_surface = "shape.sphere { radius = 4.85, surface = true }";
    let sliding =
        format!("{on_surface}, function(p) p.velocity = p.direction:cross(random.on_sphere()) * 3 end");
    for (what, init, arguments) in [
        ("bouncing", "shape.sphere { radius = 4.8, speed = { 50, 300 } }", "bounce = 1"),
        ("resting", on_surface, "bounce = 0, friction = 1"),
        ("sliding", &sliding, "bounce = 0"),
        ("sliding, with a margin of 0.05", &sliding, "bounce = 0, margin = 0.05"),
    ] {
        let [mut coarse, mut fine] =
            models.each_ref().map(|model| Setup::new(COUNT, 0.5).load(&script(model, init, arguments)));
        let [few, many] = race([&mut || step(&mut coarse), &mut || step(&mut fine)]);
        cost(&format!("{what}, 1,024 triangles"), few);
        cost("  1,000,000 triangles", many);
        ratio("  the share within 0.1 of the surface", share_near_surface(&fine));
        at_most("  the cost of the larger against the smaller", many / few, 3.0);
    }

    let mut effect = Setup::new(1, 0.0).load(&format!(
        "local params, m = fx.params {{ count = 1 }}, mesh.load({:?}) fx.emitter {{}}
         fx.on('step', function() m:closest(vec3(0, 0, 0), 0) end)",
        models[1]
    ));
    let started = Instant::now();
    step(&mut effect);
    ratio("the first search of 1,000,000 triangles, in ms", started.elapsed().as_secs_f64() * 1e3);
}
