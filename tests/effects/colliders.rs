//! Particles bounce alike at any `hz`, and never tunnel, sink, jitter or stick.

use ennead::glam::DVec3;

use crate::harness::*;

const RATES: [f64; 3] = [20.0, 60.0, 240.0];

/// Each has its top at the origin. A box reaches 0.0001 further.
const FLOORS: [&str; 3] = [
    "collide.plane {",
    "collide.box { size = vec3(100, 0, 100),",
    "collide.sphere { position = vec3(0, -2, 0), radius = 2,",
];

#[test]
fn a_dropped_ball_follows_the_same_arcs_at_any_rate() {
    for setup in setups(&RATES) {
        for floor in FLOORS {
            let process = format!("process = {{ force.gravity(10), {floor} bounce = 0.7 }} }}");
            let mut effect = setup.burst(1, "position = vec3(0, 4, 0)", &process);
            // It lands at t = sqrt(0.8) and leaves at 0.7 of its speed; that hop takes 1.4 times as long.
            let (landing, speed) = (0.8_f64.sqrt(), 80.0_f64.sqrt());
            for (time, since, launch) in
                [(1.5, 1.5 - landing, 0.7 * speed), (2.5, 2.5 - 2.4 * landing, 0.49 * speed)]
            {
                let p = first_at(&mut effect, "e", time);
                assert_close(p.position(), [0.0, launch * since - 5.0 * since * since, 0.0], 5e-3);
                assert_close(p.velocity(), [0.0, launch - 10.0 * since, 0.0], 2e-2);
            }
        }
    }
}

#[test]
fn a_ball_never_sinks_and_comes_to_a_dead_stop() {
    let by_hand = "function(p, dt) p.velocity = p.velocity - vec3(0, 10 * dt, 0) end";
    for setup in setups(&[20.0, 120.0]) {
        for (floor, gravity) in
            FLOORS.iter().flat_map(|floor| [(floor, "force.gravity(10)"), (floor, by_hand)])
        {
            let process = format!("process = {{ {gravity}, {floor} bounce = 0.6 }} }}");
            let mut effect = setup.burst(1, "position = vec3(0, 1, 0)", &process);
            while effect.time() < 3.5 {
                effect.step().unwrap();
                let p = &particles(&effect, "e")[0];
                assert!(p.position().y > -1e-6, "{process}: {p:?}");
                // The hops sum to sqrt(0.2) * 1.6 / 0.4 = 1.8 seconds.
                if effect.time() > 3.0 {
                    assert!(p.position().y < 2e-4 && p.velocity().length() < 1e-5, "{process}: {p:?}");
                }
            }
        }
    }
}

#[test]
fn the_fastest_particle_bounces_off_the_thinnest_collider() {
    for setup in setups(&RATES) {
        for (collider, face) in [
            ("plane { normal = vec3(-1, 0, 0) }", 0.0),
            ("box { size = vec3(0, 1, 1) }", 0.0),
            ("sphere { radius = 0.01 }", -0.01),
        ] {
            let init = "position = vec3(-7, 0, 0), velocity = vec3(1000, 0, 0)";
            let p = first_at(&mut setup.burst(1, init, &format!("process = collide.{collider}")), "e", 0.1);
            assert_close(p.velocity(), [-500.0, 0.0, 0.0], 0.1);
            assert_near(p.position().x, face - 500.0 * (0.1 - (7.0 + face) / 1000.0), 0.02);
        }
    }
}

#[test]
fn a_near_miss_is_a_miss() {
    for setup in setups(&RATES) {
        for collider in ["sphere { radius = 1 }", "box { size = 1.4 }"] {
            // The path passes 1.06 from the centre, and 0.07 from the box's edge.
            let init = "position = vec3(-5, 6.5, 0), velocity = vec3(100, -100, 0)";
            let p = first_at(&mut setup.burst(1, init, &format!("process = collide.{collider}")), "e", 0.1);
            assert_close(p.position(), [5.0, -3.5, 0.0], 1e-3);
        }
    }
}

#[test]
fn every_face_of_a_box_reflects() {
    for setup in setups(&[20.0, 240.0]) {
        for out in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let vec3 = format!("vec3({}, {}, {})", out.x, out.y, out.z);
            let init = format!("position = vec3(1, 1, 1) + {vec3} * 5, velocity = {vec3} * -9");
            let process =
                "process = collide.box { position = vec3(1, 1, 1), size = vec3(2, 4, 6), bounce = 1 }";
            let half = out.abs().dot(DVec3::new(1.0, 2.0, 3.0));
            let p = first_at(&mut setup.burst(1, &init, process), "e", 1.0);
            assert_close(p.position(), DVec3::ONE + out * (4.0 + 2.0 * half), 2e-3);
        }
    }
}

#[test]
fn sliding_is_free_without_friction_and_slows_evenly_with_it() {
    for setup in setups(&RATES) {
        for floor in &FLOORS[..2] {
            for (friction, time, speed) in [(0.0, 2.0, 6.0), (0.2, 2.0, 2.0), (0.5, 2.0, 0.0)] {
                let process = format!("process = {{ force.gravity(10), {floor} friction = {friction} }} }}");
                let p = first_at(&mut setup.burst(1, "velocity = vec3(6, 0, 0)", &process), "e", time);
                assert_close(p.velocity(), [speed, 0.0, 0.0], 1e-2);
            }
        }
    }
}

#[test]
fn a_slope_holds_a_particle_only_if_friction_exceeds_its_gradient() {
    for setup in setups(&RATES) {
        for (friction, acceleration) in [(0.0, 6.0), (0.5, 2.0), (0.8, 0.0)] {
            let slope = format!("collide.plane {{ normal = vec3(3, 4, 0), friction = {friction} }}");
            let mut effect = setup.burst(1, "", &format!("process = {{ force.gravity(10), {slope} }}"));
            let (p, downhill) = (first_at(&mut effect, "e", 1.0), DVec3::new(0.8, -0.6, 0.0));
            assert_close(p.velocity(), downhill * acceleration, 2e-2);
            assert_close(p.position(), downhill * acceleration / 2.0, 0.002 + acceleration / setup.hz);
        }
    }
}

#[test]
fn a_particle_slides_off_a_ball_and_over_a_boxs_edge() {
    for setup in setups(&RATES) {
        for collider in ["sphere { bounce = 0 }", "box { size = 2, bounce = 0 }"] {
            let init = "position = vec3(0, 1, 0), velocity = vec3(1, 0, 0)";
            let mut effect =
                setup.burst(1, init, &format!("process = {{ force.gravity(10), collide.{collider} }}"));
            for step in 1..=(2.0 * setup.hz) as u32 {
                assert!(first_at(&mut effect, "e", f64::from(step) / setup.hz).position().length() > 0.9999);
            }
            assert!(particles(&effect, "e")[0].position().y < -2.0, "{collider}");
        }
    }
}

#[test]
fn a_particle_slides_over_the_seams_between_boxes_in_any_order() {
    for setup in setups(&RATES) {
        for order in [[0, 1, 2], [2, 1, 0]] {
            let boxes =
                order.map(|at| format!("collide.box {{ position = vec3({}, -1, 0), size = 2 }}", 2 * at));
            let process = format!("process = {{ force.gravity(10), {} }}", boxes.join(", "));
            let init = "position = { vec3(-0.9, 0, 0), vec3(0, 0, 0) }, velocity = vec3(2, 0, 0)";
            let mut effect = setup.burst(300, init, &process);
            run_to(&mut effect, 2.0);
            for p in particles(&effect, "e") {
                assert_close(p.velocity(), [2.0, 0.0, 0.0], 1e-3);
                assert_near(p.position().y, 1e-4, 1e-5);
            }
        }
    }
}

#[test]
fn a_particle_born_inside_is_put_on_the_nearest_surface() {
    for setup in setups(&[60.0]) {
        for floor in [
            "plane {}",
            "box { position = vec3(0, -2, 0), size = 4 }",
            "sphere { position = vec3(0, -1, 0) }",
        ] {
            let mut effect =
                setup.burst(1, "position = vec3(0, -0.5, 0)", &format!("process = collide.{floor}"));
            let p = first_at(&mut effect, "e", 0.1);
            assert_close(p.position(), DVec3::ZERO, 2e-4);
            assert_close(p.velocity(), DVec3::ZERO, 0.0);
        }
    }
}

#[test]
fn on_hit_runs_once_at_the_contact_and_not_while_resting() {
    let fields = "attributes = { hits = 0, at = vec3(0, 0, 0), push = vec3(0, 0, 0) },
        process = { force.gravity(10), collide.plane { bounce = 0, on_hit = function(p, normal, speed)
          p.hits, p.at, p.push = p.hits + 1, p.position, normal * speed
        end } }";
    for setup in setups(&RATES) {
        let p = first_at(
            &mut setup.burst(1, "position = vec3(0, 4, 0), velocity = vec3(1, 0, 0)", fields),
            "e",
            2.0,
        );
        assert_eq!(p.number("hits"), 1.0);
        assert_close(p.vector("at"), [0.8_f64.sqrt(), 0.0, 0.0], 1e-3);
        assert_close(p.vector("push"), [0.0, 80.0_f64.sqrt(), 0.0], 1e-2);
        assert_close(p.position(), [2.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_particle_that_on_hit_kills_or_stops_stays_at_the_contact() {
    for setup in setups(&RATES) {
        for action in ["p:kill()", "p.velocity = vec3(0, 0, 0)"] {
            let fields = format!(
                "process = collide.plane {{ on_hit = function(p) {action} end }},
                 complete = function(p) p.velocity = vec3(0, 0, 0); p:restart() end"
            );
            let mut effect = setup.burst(1, "position = vec3(0, 3, 0), velocity = vec3(7, -21, 0)", &fields);
            assert_close(first_at(&mut effect, "e", 0.5).position(), [1.0, 0.0, 0.0], 1e-4);
        }
    }
}
