//! An effect inside your own kiss3d scene: a flame that circles a pillar, and passes behind it.
//!
//!     cargo run --release --example kiss3d_scene

use std::time::Instant;

use ennead::glam::Vec3;
use ennead::kiss3d::prelude::{Color, Light, OrbitCamera3d, SceneNode3d, Window};
use ennead::{Effect, Fault, Layer, Options, Pose, Source};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/torch.lua");

fn main() -> Result<(), Fault> {
    ennead::kiss3d::pollster::block_on(run())
}

async fn run() -> Result<(), Fault> {
    let mut options = Options::default();
    options.keep_previous = true;
    let mut effect = Effect::load(Source::file(SCRIPT), options)?;

    let mut window = Window::new("Ennead in a kiss3d scene").await;
    window.set_bloom_enabled(true);
    let mut camera = OrbitCamera3d::new(Vec3::new(0.0, 3.5, 8.0), Vec3::Y);
    let mut scene = SceneNode3d::empty();
    let stone = Color::new(0.5, 0.5, 0.55, 1.0);
    scene.add_cube(8.0, 0.1, 8.0).set_color(stone);
    scene.add_cube(1.0, 3.0, 1.0).set_color(stone).set_position(Vec3::Y * 1.5);
    let mut lamp = scene.add_light(Light::point(12.0));
    let mut layer = Layer::default();

    let torch_at = |time: f64| {
        let (sine, cosine) = (time * 1.5).sin_cos();
        Pose { position: Vec3::new(2.0 * sine as f32, 1.0, 2.0 * cosine as f32), ..Pose::default() }
    };
    effect.teleport("flame", torch_at(0.0))?;

    let mut last_frame = Instant::now();
    while window.render(Some(&mut scene), None, Some(&mut camera), None, Some(&mut layer), None).await {
        // A long stall, such as a dragged window, is skipped rather than caught up.
        let seconds = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f64().min(0.1);
        let torch = torch_at(effect.time() + seconds);
        lamp.set_position(torch.position);

        // A broken save leaves the last good script running, and a fault in a step pauses it.
        if let Err(fault) = effect.reload_if_saved() {
            eprintln!("{fault}");
        }
        if effect.fault().is_none() {
            effect.set_pose("flame", torch)?;
            if let Err(fault) = effect.advance(seconds) {
                eprintln!("{fault}");
            }
        }
        layer.update(&effect);
    }
    Ok(())
}
