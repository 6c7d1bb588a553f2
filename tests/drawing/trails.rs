//! Trails follow their particles' paths, in the style that they are given.

use ennead::glam::DVec2;

use crate::picture::*;

/// At `time`, a particle with a half-bright added trail, one unit wide, and nothing else to see.
fn trail(seconds: f64, path: &str, flags: &[&str]) -> Picture {
    let script = format!(
        "local function path(t) return {path} end
        one({{ blend = 'add', trail = {{ seconds = {seconds}, width = 1 }}, process = function(p) p.position = path(p.age) end }},
            {{ position = path(0), size = 0, color = vec3(0.5, 0, 0) }})"
    );
    render_in(&staged(&script), flags)
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_lasts_its_seconds_and_tapers_and_fades() {
    let picture = trail(1.0, "vec3(6 * t - 9, 0, 0)", &["--time", "2"]);
    let width = |x: f64| {
        picture.points().filter(|(point, light)| (point.x - x).abs() < 0.05 && light.x > 0.0).count()
    };
    for (x, along) in [(2.95, 0.0), (1.45, 0.25), (0.05, 0.5)] {
        let middle = picture.at(x, 0.05).x;
        assert!((middle / (0.5 * (1.0 - along) * (1.0 - along)) - 1.0).abs() < 0.15, "{middle} at {x}");
        assert!((width(x) as f64 - PIXELS_PER_UNIT * (1.0 - along)).abs() <= 1.5, "{} wide at {x}", width(x));
    }
    assert!(width(-2.45) > 0 && width(-3.25) == 0 && width(3.65) == 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_has_no_gap_or_overlap_at_a_sharp_turn() {
    // At the turn the trail is half a second into its one second.
    for path in [
        "vec3(3 - 8 * math.abs(t - 1.5), 4 * (t - 1.5), 0)",
        "vec3(3 - 8 * math.max(1.5 - t, 0), 8 * math.max(t - 1.5, 0), 0)",
    ] {
        let picture = trail(1.0, path, &["--time", "2", "--size", "400x400"]);
        for (point, light) in
            picture.points().filter(|(point, _)| point.distance(DVec2::new(3.0, 0.0)) < 0.12)
        {
            assert!((0.06..0.15).contains(&light.x), "{path}: {} at {point}", light.x);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn between_steps_a_trail_starts_at_its_particle() {
    let picture = trail(2.0, "vec3(2 * t - 4, 0, 0)", &["--time", "2.5", "--hz", "1"]);
    assert!(picture.at(0.95, 0.05).x > 0.4 && picture.at(1.65, 0.05).x == 0.0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_is_not_joined_to_the_particle_that_had_its_slot() {
    let folder = staged(
        "local e = fx.emitter { capacity = 2, trail = { seconds = 1, width = 0.3 }, init = { size = 0, velocity = vec3(0, 4, 0) } }
        e:emit(1, { position = vec3(-3, -2, 0), lifetime = 0.3 })
        e:emit(1, { position = vec3(3, -2, 0) })
        fx.run(function() fx.wait(0.4) e:emit(1, { position = vec3(4, -2, 0) }) end)",
    );
    let picture = render_in(&folder, &["--time", "0.6"]);
    assert!(picture.at(3.0, -0.1).x > 0.1 && picture.at(4.0, -1.3).x > 0.1);
    let is_on_a_path = |x: f64| [-3.0, 3.0, 4.0].into_iter().any(|path| (x - path).abs() < 0.25);
    assert!(picture.points().all(|(point, light)| light.x == 0.0 || is_on_a_path(point.x)));
}

/// A particle that has come from x = -4 to 4 in the second that its trail lasts.
fn straight(fields: &str) -> String {
    format!(
        "local e = fx.emitter {{ trail = {{ seconds = 1, {fields} }}, init = {{ size = 0, lifetime = 9 }} }}
        e:emit(1, {{ position = vec3(-4, 0, 0), velocity = vec3(8, 0, 0) }}) fx.scene {{ prewarm = 0.9 }}"
    )
}

#[test]
#[ignore = "needs a graphics driver"]
fn width_and_colour_run_from_head_to_tail() {
    let picture = render(&straight(
        "width = { 1, 5 }, color = { '#f00', '#00f' }, pixel = function(p, f) return f.color, 1 end",
    ));
    for (x, along) in [(2.05, 0.244), (-1.95, 0.744)] {
        let half_width = (1.0 + 4.0 * along) / 2.0;
        assert_light(picture.at(x, 0.05), [1.0 - along, 0.0, along]);
        assert!(
            picture.at(x, half_width - 0.2).length() > 0.5
                && picture.at(x, half_width + 0.25).length() == 0.0
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_texture_lies_once_along_it_or_repeats_with_tile() {
    let look = "width = { 2, 2 }, texture = fx.image('image.png', { filter = 'nearest' })";
    let [once, tiled] =
        ["", ", tile = 2"].map(|tile| render_with(&[&[RED, GREEN]], &straight(&format!("{look}{tile}"))));
    let fade = |x: f64| ((x + 4.0) / 8.0).powi(2);
    assert_light(once.at(2.55, 0.55), [fade(2.55), 0.0, 0.0]);
    assert_light(once.at(-0.45, 0.55), [0.0, fade(-0.45), 0.0]);
    assert_light(tiled.at(2.55, 0.55), [0.0, fade(2.55), 0.0]);
    assert_light(tiled.at(1.55, 0.55), [fade(1.55), 0.0, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_faces_the_camera_its_rotation_or_stands_upright() {
    let from_above = "stage { camera = { position = vec3(0, 10, 0), height = 10 } }";
    for (align, is_seen_from_above) in [("camera", true), ("rotation", false), ("upright", false)] {
        let script =
            straight(&format!("width = {{ 2, 2 }}, align = '{align}', pixel = function() return 1, 1 end"));
        assert_light(render(&script).at(0.0, 0.75), [1.0; 3]);
        assert_light(
            render(&format!("{from_above} {script}")).at(0.0, 0.75),
            [f64::from(is_seen_from_above); 3],
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn on_a_fast_circle_it_is_round_and_passes_through_every_step() {
    // Eight steps to a turn. Straight segments would cut 0.3 inside the circle.
    let folder = staged(
        "one({ trail = { seconds = 1, width = { 0.3, 0.3 }, pixel = function() return 1, 1 end },
          process = function(p) local a = p.age * 15 * math.pi p.position = vec3(math.cos(a), math.sin(a), 0) * 4 end },
          { size = 0, position = vec3(4, 0, 0) })",
    );
    let picture = render_in(&folder, &["--time", "0.1", "--size", "200x200"]);
    for half_steps in 0..=12 {
        let place = DVec2::from_angle(f64::from(half_steps) * std::f64::consts::PI / 8.0) * 4.0;
        assert!(picture.at(place.x, place.y).x > 0.9, "{half_steps}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn under_heavy_drag_it_is_a_teardrop() {
    let folder = staged(
        "one({ trail = { seconds = 0.5, width = 2 }, process = force.drag(12) },
          { size = 0, position = vec3(-2, 0, 0), velocity = vec3(30, 0, 0) })",
    );
    let picture = render_in(&folder, &["--time", "0.5"]);
    let width = |x: f64| (0..100).filter(|&y| picture.at(x, f64::from(y) / 10.0 - 4.95).x > 0.0).count();
    let widths: Vec<usize> = (0..28).map(|x| width(f64::from(x) / 10.0 - 2.05)).collect();
    // It widens toward the head with no shoulder: by no more than a pixel on each side for each pixel along.
    assert!(
        widths[27] >= 17 && widths.windows(2).all(|pair| (pair[0]..=pair[0] + 2).contains(&pair[1])),
        "{widths:?}"
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_drains_after_its_particle_ends() {
    let folder = staged(
        "one({ trail = { seconds = 1, width = { 1, 1 }, pixel = function() return 1, 1 end } },
          { size = 0, lifetime = 1, position = vec3(-4, 0, 0), velocity = vec3(8, 0, 0) })",
    );
    for (time, tail) in [("1", -4.0), ("1.25", -2.0), ("1.75", 2.0)] {
        render_in(&folder, &["--time", time]).assert_extent([tail - 0.5, -0.5, 4.5, 0.5]);
    }
    assert_light(render_in(&folder, &["--time", "2.05"]).total(), [0.0; 3]);
}
