//! A collider that moves, turns or grows pushes what it meets, and passes its velocity on.
//! Any collider may have a margin and a drag on spin.

use ennead::glam::{DQuat, DVec3};
use ennead::{Effect, Source};

use crate::common::Folder;
use crate::harness::*;

const RATES: [f64; 3] = [10.0, 60.0, 240.0];
const SWEEP: &str = "position = function() return vec3(4 * fx.time - 2, 0, 0) end";

/// Each has its top at the origin.
const FLOORS: [&str; 3] = [
    "collide.plane {",
    "collide.box { size = vec3(100, 0, 100),",
    "collide.sphere { position = vec3(0, -2, 0), radius = 2,",
];

#[test]
fn a_wall_that_sweeps_past_strikes_a_particle_as_a_bat_would() {
    for setup in setups(&RATES) {
        for (collider, front) in [
            ("box { size = vec3(0.1, 4, 4),", 0.05),
            ("box { size = vec3(4, 0, 4), rotation = quat.euler(0, 0, math.pi / 2),", 0.0),
            ("sphere { radius = 0.05,", 0.05),
            ("plane { normal = vec3(1, 0, 0),", 0.0),
        ] {
            for bounce in [0.0, 0.5, 1.0] {
                let process = format!("process = collide.{collider} bounce = {bounce}, {SWEEP} }}");
                let p = first_at(&mut setup.burst(1, "", &process), "e", 1.0);
                let speed = 4.0 * (1.0 + bounce);
                assert_close(p.velocity(), [speed, 0.0, 0.0], 2e-3);
                assert_close(p.position(), [speed * (2.0 + front) / 4.0, 0.0, 0.0], 2e-3);
            }
        }
    }
}

#[test]
fn a_collider_is_followed_whatever_moves_it() {
    for setup in setups(&[20.0]) {
        for (mover, x) in [
            ("fx.on('step', function() x = 4 * fx.time - 2 end)", "x"),
            ("fx.run(function() while true do fx.wait(0.1) x += 0.4 end end)", "x"),
            (
                "local o = fx.object {} fx.on('step', function() o.scale = 1 + fx.time end)",
                "o.scale.x * 4 - 6",
            ),
            ("", "params.x"),
        ] {
            let mut effect = setup.script(&format!(
                "local x, params = -2, fx.params {{ x = -2 }} {mover}
                 fx.emitter {{ name = 'e', process = collide.box {{
                   position = function() return vec3({x}, 0, 0) end, size = vec3(0, 4, 4), bounce = 0,
                 }} }}:emit(1, {{ lifetime = 9 }})"
            ));
            for step in 1..=20 {
                effect.set_parameter("x", f64::from(step) * 0.2 - 2.0).unwrap();
                effect.step().unwrap();
            }
            assert!(particles(&effect, "e")[0].position().x >= 2.0, "{mover}");
        }
    }
}

#[test]
fn a_collider_that_grows_drives_particles_outward() {
    for setup in setups(&RATES) {
        for collider in [
            "sphere { radius = function() return 3 * fx.time end,",
            "box { size = function() return 6 * fx.time end,",
        ] {
            let process = format!("process = collide.{collider} bounce = 1 }}");
            let p = first_at(&mut setup.burst(1, "position = vec3(0, 0, -1)", &process), "e", 1.0);
            assert_close(p.velocity(), [0.0, 0.0, -6.0], 1e-2);
            assert_close(p.position(), [0.0, 0.0, -5.0], 1e-2);
        }
    }
}

#[test]
fn a_paddle_that_turns_gives_the_speed_of_the_part_that_strikes() {
    for setup in setups(&RATES) {
        for collider in [
            "box { size = vec3(8, 0, 1), rotation = function() return quat.euler(0, 0, fx.time - 0.45) end,",
            "plane { normal = function() return quat.euler(0, 0, fx.time - 0.45) * vec3(0, 1, 0) end,",
        ] {
            let process = format!("process = collide.{collider} bounce = 1 }}");
            let p = first_at(&mut setup.burst(1, "position = vec3(3, 0, 0)", &process), "e", 0.6);
            // The contact is found as the paddle stands at the step's end.
            assert_close(p.velocity(), [0.0, 6.0, 0.0], 1e-2 + 6.0 / setup.hz);
        }
    }
}

#[test]
fn friction_carries_a_particle_round_a_turntable() {
    for setup in setups(&[60.0, 240.0]) {
        let process = "process = { force.gravity(10), collide.box { size = vec3(8, 0, 8), friction = 5,
            rotation = function() return quat.euler(0, fx.time, 0) end } }";
        let init = "position = vec3(2, 0, 0), velocity = vec3(0, 0, -2)";
        let p = first_at(&mut setup.burst(1, init, process), "e", 3.0);
        assert_close(p.position(), DQuat::from_rotation_y(3.0) * DVec3::X * 2.0, 2e-3);
    }
}

/// A cube two units across, about `at()` and turned by `turn()`, made of these walls.
fn tank(walls: &str, pose: &str) -> String {
    format!(
        "{pose}
         local process = {{ force.gravity(10) }}
         for _, out in ipairs {{ vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) }} do
           for _, out in ipairs {{ out, -out }} do
             local function position() return at() + turn() * out end
             table.insert(process, {walls})
           end
         end
         fx.emitter {{ name = 'e', rate = 20, bursts = {{ {{ count = 40 }} }}, process = process,
           init = {{ lifetime = 99, function(p) p.position = at() end, shape.sphere {{ radius = 0.3, speed = 2 }} }} }}"
    )
}

const PLANES: &str = "collide.plane { position = position, normal = function() return turn() * -out end }";
const BOXES: &str = "collide.box { position = position, rotation = turn, friction = 0.2,
    size = (vec3(1, 1, 1) - out * out) * 6 }";

const THIN_BOXES: &str = "collide.box { position = function() return position() + turn() * out * 0.02 end,
    rotation = turn, size = (vec3(1, 1, 1) - out * out) * 2.08 + out * out * 0.04 }";

#[track_caller]
fn assert_in_tank(effect: &Effect) {
    let time = effect.time();
    let (at, turn) = (DVec3::X * (2.0 * time).sin(), DQuat::from_rotation_z(1.5 * time));
    let all = particles(effect, "e");
    assert!(all.len() >= 40);
    for p in all {
        assert!((turn.inverse() * (p.position() - at)).abs().max_element() < 1.0 + 1e-5, "{time}: {p:?}");
    }
}

#[test]
fn a_tank_that_is_shaken_and_rolled_over_keeps_its_particles() {
    let pose = "local function at() return vec3(math.sin(2 * fx.time), 0, 0) end
        local function turn() return quat.euler(0, 0, 1.5 * fx.time) end";
    for setup in setups(&[15.0, 120.0]) {
        for walls in [PLANES, BOXES, THIN_BOXES] {
            let mut effect = setup.script(&tank(walls, pose));
            while effect.time() < 3.0 {
                effect.step().unwrap();
                assert_in_tank(&effect);
            }
        }
    }
}

#[test]
fn a_reload_spills_nothing_from_a_tank_that_a_handler_moves() {
    let pose = "local place, angle = vec3(0, 0, 0), 0
        fx.on('step', function() place, angle = vec3(math.sin(2 * fx.time), 0, 0), 1.5 * fx.time end)
        local function at() return place end
        local function turn() return quat.euler(0, 0, angle) end";
    for setup in setups(&[30.0]) {
        let folder = Folder::with_script(&tank(BOXES, pose));
        let mut effect = Effect::load(Source::file(folder.path("main.lua")), setup.options()).unwrap();
        for save in 1..=6 {
            run_to(&mut effect, 0.4 * f64::from(save));
            assert_in_tank(&effect);
            for again in 0..1 + save % 2 {
                folder.write("main.lua", format!("{} -- {save} {again}", tank(BOXES, pose)));
                effect.reload().unwrap();
            }
        }
    }
}

#[test]
fn a_pose_that_differs_among_particles_is_not_taken_for_movement() {
    for setup in setups(&[60.0]) {
        let process = "process = collide.plane { bounce = 1,
            position = function() return vec3(0, -0.01 * math.random(), 0) end }";
        let mut effect = setup.burst(50, "position = vec3(0, 1, 0), velocity = vec3(0, -2, 0)", process);
        run_to(&mut effect, 1.0);
        particles(&effect, "e").iter().for_each(|p| assert_close(p.velocity(), [0.0, 2.0, 0.0], 1e-2));
    }
}

#[test]
fn a_turned_box_is_a_slope() {
    for setup in setups(&RATES) {
        let process = "process = { force.gravity(10), collide.box { size = vec3(100, 0, 100), friction = 0.5,
            rotation = quat.euler(0, 0, -math.atan(3 / 4)) } }";
        let p = first_at(&mut setup.burst(1, "", process), "e", 1.0);
        assert_close(p.velocity(), DVec3::new(0.8, -0.6, 0.0) * 2.0, 2e-2);
    }
}

#[test]
fn each_particle_bounces_and_rests_at_its_own_margin() {
    for setup in setups(&[20.0, 120.0]) {
        for floor in FLOORS {
            let process = format!(
                "process = {{ force.gravity(10), {floor} margin = function(p) return p.size / 2 end }} }}"
            );
            let mut effect = setup.burst(5, "size = { 0.1, 1 }, position = vec3(0, 2, 0)", &process);
            run_to(&mut effect, 0.7);
            for p in particles(&effect, "e") {
                let landing = ((2.0 - p.number("size") / 2.0) / 5.0).sqrt();
                assert_near(p.velocity().y, 5.0 * landing - 10.0 * (0.7 - landing), 1e-2);
            }
            run_to(&mut effect, 3.0);
            for p in particles(&effect, "e") {
                assert_close(p.position(), [0.0, p.number("size") / 2.0, 0.0], 3e-4);
            }
        }
    }
}

#[test]
fn a_margin_rounds_a_boxs_edges() {
    for setup in setups(&RATES) {
        let process = "process = collide.box { size = 2, margin = 0.5, bounce = 1 }";
        let fly = |init: &str| first_at(&mut setup.burst(1, init, process), "e", 1.0).velocity();
        // This passes 0.57 from the edge, through where a square corner would be.
        assert_close(fly("position = vec3(-2, 4.8, 0), velocity = vec3(8, -8, 0)"), [8.0, -8.0, 0.0], 0.0);
        // This meets the edge where its normal is (3, 4) / 5.
        assert_close(fly("position = vec3(1.3, 4, 0), velocity = vec3(0, -5, 0)"), [4.8, 1.4, 0.0], 1e-2);
    }
}

#[test]
fn spin_dies_away_only_in_contact() {
    for setup in setups(&RATES) {
        for floor in FLOORS {
            let process = format!("process = {{ force.gravity(10), {floor} spin_drag = 2 }} }}");
            for (height, kept) in [(0.0, (-2.0_f64).exp()), (9.0, 1.0)] {
                let init = format!("position = vec3(0, {height}, 0), spin = vec3(1, 2, 3), roll = 4");
                let p = first_at(&mut setup.burst(1, &init, &process), "e", 1.0);
                assert_close(p.vector("spin"), DVec3::new(1.0, 2.0, 3.0) * kept, 1e-4);
                assert_near(p.number("roll"), 4.0 * kept, 1e-4);
            }
        }
    }
}
