//! The sun, the ambient light and particles' lights fall on shaded sprites and lit meshes.

use crate::picture::*;

const FLAT: &str = "camera = { position = vec3(0, 0, 10), height = 10 }";

#[test]
#[ignore = "needs a graphics driver"]
fn ambient_light_is_even_and_falls_only_on_what_is_shaded() {
    for (look, wanted) in [
        ("mesh = mesh.sphere()", [0.25, 0.25, 0.0]),
        ("sprite = 'disc', shade = true", [0.25, 0.25, 0.0]),
        ("sprite = 'disc'", [1.0, 0.5, 0.5]),
        ("mesh = mesh.sphere(), lit = false, shade = true", [1.0, 0.5, 0.5]),
    ] {
        let picture = render(&format!(
            "stage {{ {FLAT}, ambient = vec3(0.25, 0.5, 0), sun = {{ color = 0 }} }} sheet({{ {look} }}, {{ color = vec3(1, 0.5, 0.5) }})"
        ));
        assert_light(picture.at(0.0, 0.0), wanted);
        assert_light(picture.at(-3.0, 3.0), wanted);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_sun_shades_a_sprite_as_a_ball_however_it_is_turned() {
    for angle in [0, 2] {
        let picture = render(&format!(
            "stage {{ {FLAT}, ambient = 0 }} sheet({{ sprite = 'disc', shade = true }}, {{ angle = {angle} }})
            fx.on('step', function() fx.scene {{ sun = {{ direction = vec3(0, 7, 0), color = '#f00' }} }} end)"
        ));
        // The light reaches a little past the ball's equator.
        for y in [4.05, 1.05, -2.95] {
            assert_light(picture.at(0.05, y), [(0.88 * y / 5.0 + 0.12f64).max(0.0), 0.0, 0.0]);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_particles_light_falls_off_to_its_radius_even_when_the_particle_is_left_out() {
    let folder = staged(&format!(
        "stage {{ {FLAT}, ambient = 0, sun = {{ color = 0 }} }} fx.object {{ name = 'wall', mesh = square, scale = 10 }}
        one({{ light = {{ radius = 4, strength = 2 }} }}, {{ position = vec3(0.05, 0.05, 2), color = vec3(1, 0.5, 0), alpha = 0.5 }})"
    ));
    let picture = render_in(&folder, &["--only", "wall"]);
    for x in [0.0, 1.5, 3.6] {
        let square: f64 = x * x + 4.0;
        let light = (1.0 - square / 16.0).max(0.0).powi(2) * 2.0 / square.sqrt();
        assert_light(picture.at(x + 0.05, 0.05), [light, light / 2.0, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn of_too_many_lights_the_strongest_shine_with_a_warning() {
    let folder = staged(
        "stage { ambient = 0, sun = { color = 0 } } fx.object { mesh = square, scale = 10 }
        local e = fx.emitter { light = { radius = 1000 }, init = { size = 0, position = vec3(0, 0, 5) } }
        e:emit(5000, { color = vec3(0, 0.001, 0) }) e:emit(256, { color = vec3(0.5 / 256, 0, 0) })",
    );
    let outcome = crate::export::export(&folder, "--time 0.1 --size 100x100 --out a.png").success();
    assert_eq!(outcome.stderr.matches("strongest 256").count(), 1, "{}", outcome.stderr);
    assert_light(Picture::open(&folder, "a.png").at(0.0, 0.0), [0.5, 0.0, 0.0]);
}
