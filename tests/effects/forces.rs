//! Forces follow their formulas whatever `hz` is, and a zero vector never makes a NaN.

use ennead::glam::DVec3;

use crate::harness::*;

const RATES: [f64; 3] = [15.0, 60.0, 240.0];

#[test]
fn drag_takes_a_speed_of_ten_to_1_353_in_a_second() {
    for setup in setups(&RATES) {
        let p =
            first_at(&mut setup.burst(1, "velocity = vec3(10, 0, 0)", "process = force.drag(2)"), "e", 1.0);
        assert_close(p.velocity(), [1.353, 0.0, 0.0], 1e-3);
        assert_near(p.position().x, 10.0 / 2.0 * (1.0 - (-2.0_f64).exp()), 1e-3);
    }
}

#[test]
fn a_drag_of_nothing_or_almost_nothing_leaves_newborns_alone() {
    for setup in setups(&[60.0]) {
        for k in ["0", "1e-6"] {
            let mut effect = setup.script(&format!(
                "fx.emitter {{ name = 'e', rate = 100, init = {{ velocity = vec3(10, 0, 0) }}, process = force.drag({k}) }}"
            ));
            run_to(&mut effect, 0.5);
            let all = particles(&effect, "e");
            assert_eq!(all.len(), 50);
            all.iter().for_each(|p| assert_near(p.position().x, 10.0 * p.age, 1e-4));
        }
    }
}

#[test]
fn gravity_keeps_every_birth_on_its_parabola() {
    for setup in setups(&RATES) {
        for (g, pull) in [("10", DVec3::NEG_Y * 10.0), ("vec3(1, 2, 3)", DVec3::new(1.0, 2.0, 3.0))] {
            let mut effect = setup.script(&format!(
                "fx.emitter {{ name = 'e', rate = 7, init = {{ velocity = vec3(0, 5, 0) }}, process = force.gravity({g}) }}"
            ));
            run_to(&mut effect, 1.0);
            let all = particles(&effect, "e");
            assert_eq!(all.len(), 7);
            for p in all {
                assert_close(p.velocity(), DVec3::Y * 5.0 + pull * p.age, 1e-3);
                assert_close(p.position(), DVec3::Y * 5.0 * p.age + pull * p.age * p.age / 2.0, 1e-3);
            }
        }
    }
}

#[test]
fn attraction_and_vortices_push_by_their_strength() {
    for setup in setups(&[30.0, 120.0]) {
        for (force, acceleration) in [
            ("attract { position = vec3(4, 0, 3), strength = 6 }", [0.0, 0.0, 6.0]),
            ("attract { strength = -6 }", [6.0, 0.0, 0.0]),
            ("attract { strength = 6, radius = 16 }", [-4.5, 0.0, 0.0]),
            ("attract { strength = 6, radius = 3 }", [0.0; 3]),
            ("vortex { strength = 2 }", [0.0, 0.0, -2.0]),
            ("vortex { position = vec3(4, 1, 9), axis = vec3(0, 0, 5), strength = 2 }", [2.0, 0.0, 0.0]),
        ] {
            let mut effect = setup.burst(1, "position = vec3(4, 0, 0)", &format!("process = force.{force}"));
            assert_close(
                first_at(&mut effect, "e", 1.0 / setup.hz).velocity() * setup.hz,
                acceleration,
                1e-4,
            );
        }
    }
}

#[test]
fn a_circular_orbit_neither_decays_nor_escapes() {
    for setup in setups(&[30.0, 120.0]) {
        // A speed of v holds a radius of r against a pull of v^2 / r.
        let init = "position = vec3(4, 0, 0), velocity = vec3(0, 0, 4)";
        let mut effect = setup.burst(1, init, "process = force.attract { strength = 4 }");
        assert_near(first_at(&mut effect, "e", 20.0).position().length(), 4.0, 0.1);
    }
}

#[test]
fn turbulence_is_curl_noise_times_its_strength() {
    for setup in setups(&[30.0, 120.0]) {
        let init = "shape.box { size = 9 }, function(p) p.curl = noise.curl(p.position * 0.5) end";
        let fields = "attributes = { curl = vec3(0, 0, 0) },
            process = force.turbulence { strength = 3, frequency = 0.5, speed = 0 }";
        let mut effect = setup.burst(20, init, fields);
        effect.step().unwrap();
        for p in particles(&effect, "e") {
            assert!(p.vector("curl").length() > 0.0);
            assert_close(p.velocity() * setup.hz, p.vector("curl") * 3.0, 1e-3);
        }
    }
}

#[test]
fn zero_vectors_and_sizes_lose_no_particle() {
    for setup in setups(&[60.0]) {
        for hook in [
            "force.attract {}",
            "force.attract { radius = 0 }",
            "force.vortex {}",
            "force.vortex { axis = vec3(0, 0, 0) }",
            "force.turbulence { frequency = 0 }",
            "force.drag(0)",
            "force.drag(1e30)",
            "collide.plane { normal = vec3(0, 0, 0), friction = 1 }",
            "collide.sphere { friction = 1 }",
            "collide.sphere { radius = 0 }",
            "collide.box { friction = 1 }",
            "collide.box { size = 0 }",
            "over_life { scale = curve { 0 } }",
        ] {
            // Each birth falls at the very end of a step, so its first `dt` is 0.
            let mut effect = setup.script(&format!(
                "fx.emitter {{ name = 'e', rate = 60, align = 'velocity', init = {{ scale = 0 }}, process = {hook} }}"
            ));
            run_to(&mut effect, 0.1);
            let all = particles(&effect, "e");
            assert_eq!(all.len(), 6, "{hook}");
            assert!(all.iter().all(|p| p.velocity().is_finite() && p.vector("scale").is_finite()), "{hook}");
        }
    }
}
