//! An effect in a host's kiss3d scene hides, and is hidden by, the host's own meshes.

use ennead::glam::Vec3;
use ennead::kiss3d::pollster::block_on;
use ennead::kiss3d::post_processing::Tonemap;
use ennead::kiss3d::prelude::{Color, OrbitCamera3d, SceneNode3d, Window};
use ennead::kiss3d::window::{CanvasSetup, NumSamples};
use ennead::{Effect, Layer, Options, Play, Source, Stage};

use crate::common::running::eventually;
use crate::draw_lists::limited_to;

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

/// The light at the middle of a host's window that shows only the script, once it passes `is_ready`.
fn light_when(
    window: &mut Window,
    layer: &mut Layer,
    effect: &Effect,
    is_ready: impl Fn(Vec3) -> bool,
) -> Vec3 {
    let mut camera = OrbitCamera3d::new(Vec3::Z * 10.0, Vec3::ZERO);
    eventually("the picture", || {
        layer.update(effect);
        block_on(window.render(
            Some(&mut SceneNode3d::empty()),
            None,
            Some(&mut camera),
            None,
            Some(layer),
            None,
        ));
        let bytes = window.snap_image().get_pixel(32, 32).0;
        Some(Vec3::from(bytes.map(|byte| (f32::from(byte) / 255.0).powf(2.2))))
            .filter(|light| is_ready(*light))
    })
}

fn grey_window() -> Window {
    let mut window = block_on(Window::new_headless_with_setup(64, 64, CanvasSetup::default()));
    window.set_shadows_enabled(false);
    window.set_tonemap(Tonemap::None);
    window.set_background_color(Color::new(0.5, 0.5, 0.5, 1.0));
    window
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_draws_pixels_ribbons_links_and_light_but_no_distortion() {
    let (mut window, mut layer) = (grey_window(), Layer::default());
    let half_red = "function() return '#f00', 0.5 end";
    for (look, wanted) in [
        (format!("pixel = {half_red}"), [0.875, 0.125, 0.125]),
        (format!("mesh = mesh.quad(), pixel = {half_red}"), [0.875, 0.125, 0.125]),
        (format!("ribbon = {{ pixel = {half_red} }}"), [0.75, 0.25, 0.25]),
        ("sprite = false, links = { within = 4, width = 1 }".into(), [0.75; 3]),
        ("sprite = 'disc', shade = true".into(), [0.0, 0.25, 0.0]),
        (format!("blend = 'multiply', pixel = {half_red}"), [0.5, 0.125, 0.125]),
        ("sprite = 'disc', blend = 'distort'".into(), [0.5; 3]),
    ] {
        let mut effect = crate::load(&format!(
            "fx.scene {{ ambient = vec3(0, 0.25, 0), sun = {{ color = 0 }} }} local e = fx.emitter {{ {look} }}
            for x = -1, 1, 2 do e:emit(1, {{ size = 5, position = vec3(x, 0, 0) }}) end"
        ));
        effect.step().unwrap();
        println!("{look}");
        light_when(&mut window, &mut layer, &effect, |light| light.abs_diff_eq(wanted.into(), 0.015));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn after_an_edit_the_old_pixel_draws_until_the_new_one_is_built() {
    let (mut window, mut layer) = (grey_window(), Layer::default());
    let script = |color: &str| {
        format!(
            "fx.emitter {{ name = 'e', pixel = function(p, f) return {color}, 1 end }}:emit(1, {{ size = 5, lifetime = 9 }})"
        )
    };
    let mut effect = crate::load(&script("vec3(p.size / 5, 0, 0)"));
    effect.step().unwrap();
    light_when(&mut window, &mut layer, &effect, |light| light == Vec3::X);
    crate::reload(&mut effect, &script("vec3(0, 2 + noise.simplex(f.uv) * p.alpha, 0)"));
    assert_eq!(light_when(&mut window, &mut layer, &effect, |_| true), Vec3::X);
    assert_eq!(light_when(&mut window, &mut layer, &effect, |light| light != Vec3::X), Vec3::Y);
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_draws_each_instance_of_a_stage_where_it_was_played() {
    let (mut window, mut layer) = (grey_window(), Layer::default());
    let mut stage = Stage::new(Options::default()).unwrap();
    let script =
        "fx.emitter { sprite = 'disc' }:emit(1, { size = 2, color = fx.params { tint = '#fff' }.tint })";
    let dot = stage.load(Source::text("dot.lua", script)).unwrap();
    for (x, tint) in [(-2.0, "#f00"), (2.0, "#00f")] {
        let mut play = Play::at(Vec3::X * x);
        play.parameters.push(("tint".into(), tint.into()));
        stage.play(dot, &play).unwrap();
    }
    stage.step().unwrap();
    layer.update_stage(&stage);
    let mut camera = OrbitCamera3d::new(Vec3::Z * 10.0, Vec3::ZERO);
    block_on(window.render(None, None, Some(&mut camera), None, Some(&mut layer), None));
    // The picture is 8.3 units wide there.
    let picture = window.snap_image();
    assert_eq!(
        [16, 48].map(|x| picture.get_pixel(x, 32).0.map(|byte| byte > 200)),
        [[true, false, false], [false, false, true]]
    );
}

/// The frame takes 3.4 MiB, and to sort and draw it takes 8 more.
#[test]
#[ignore = "needs a graphics driver"]
fn a_frame_that_does_not_fit_is_a_warning() {
    let (mut window, mut layer) = (grey_window(), Layer::default());
    for data_mib in [4, 10] {
        let (effect, warnings) =
            limited_to(data_mib, "fx.emitter {}:emit(100000, { color = '#f00', size = 0.1 })");
        for _ in 0..2 {
            let light = light_when(&mut window, &mut layer, &effect, |_| true);
            assert!(light.abs_diff_eq(Vec3::splat(0.5), 0.015), "{light}");
        }
        let words = format!("past the limit of {data_mib} MiB");
        assert!(warnings.lock().unwrap().iter().any(|warning| warning.contains(&words)), "{warnings:?}");
    }
}
