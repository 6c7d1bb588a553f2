//! An effect in a host's kiss3d scene hides, and is hidden by, the host's own meshes.

use ennead::Layer;
use ennead::glam::Vec3;
use ennead::kiss3d::pollster::block_on;
use ennead::kiss3d::prelude::{Color, OrbitCamera3d, SceneNode3d, Window};
use ennead::kiss3d::window::{CanvasSetup, NumSamples};

#[test]
#[ignore = "needs a graphics driver"]
fn a_wall_hides_only_what_is_behind_it() {
    let mut window = block_on(Window::new_headless_with_setup(64, 64, CanvasSetup::default()));
    window.set_shadows_enabled(false);
    let (mut scene, mut camera) = (SceneNode3d::empty(), OrbitCamera3d::new(Vec3::Z * 10.0, Vec3::ZERO));
    scene.add_cube(4.0, 4.0, 0.1).set_color(Color::new(0.0, 0.0, 0.0, 1.0));
    let mut layer = Layer::default();

    for samples in [NumSamples::One, NumSamples::Four] {
        window.set_samples(samples);
        for look in [
            "sprite = 'disc'",
            "mesh = mesh.cube(), lit = false",
            "mesh = mesh.cube(), lit = false, blend = 'add'",
        ] {
            let green_at = |z| {
                let mut effect = crate::load(&format!(
                    "fx.emitter {{ {look} }}:emit(1, {{ position = vec3(0, 0, {z}), color = '#0f0' }})"
                ));
                effect.step().unwrap();
                layer.update(&effect);
                block_on(window.render(
                    Some(&mut scene),
                    None,
                    Some(&mut camera),
                    None,
                    Some(&mut layer),
                    None,
                ));
                window.snap_image().get_pixel(32, 32)[1]
            };
            let [in_front, behind] = [1, -1].map(green_at);
            assert!(in_front > 180 && behind < 60, "{look}: {in_front} in front, {behind} behind");
        }
    }
}
