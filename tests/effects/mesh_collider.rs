//! No particle changes its side of a mesh, and on one it bounces, slides and rests as on any surface.

use ennead::Effect;
use ennead::glam::{DQuat, DVec3};

use crate::harness::*;

const RATES: [f64; 3] = [20.0, 60.0, 240.0];
/// Its top is at the origin.
const FLOOR: &str =
    "collide.mesh { mesh = mesh.cube(), position = vec3(0, -1, 0), scale = vec3(100, 2, 100),";

/// A closed mesh, and a formula that is 1 on its surface and less within.
type Solid = (&'static str, fn(DVec3) -> f64);
const CUBE: Solid = ("mesh.cube()", |at| at.abs().max_element() * 2.0);
const OCTAHEDRON: Solid = ("mesh.octahedron()", |at| at.abs().element_sum() * 2.0);

#[derive(Clone, Copy, Debug)]
struct Placing {
    position: DVec3,
    angle: f64,
    scale: DVec3,
}

const PLAIN: Placing = Placing { position: DVec3::ZERO, angle: 0.0, scale: DVec3::ONE };
const PLACINGS: [Placing; 3] = [
    PLAIN,
    Placing { position: DVec3::new(1.0, 2.0, 3.0), angle: 0.7, scale: DVec3::new(8.0, 0.5, 2.0) },
    Placing { position: DVec3::new(5000.0, -3000.0, 0.0), angle: 2.0, scale: DVec3::splat(3.0) },
];

impl Placing {
    /// Lua for its `at`, `turn` and `scale`, and for the collider's arguments.
    fn declare(self, mesh: &str) -> String {
        let vec3 = |v: DVec3| format!("vec3({}, {}, {})", v.x, v.y, v.z);
        format!(
            "local m, at, turn, scale = {mesh}, {}, quat.axis_angle(vec3(1, 2, 2), {}), {}
             local function collider(a)
               a.mesh, a.position, a.rotation, a.scale = m, at, turn, scale
               return collide.mesh(a)
             end",
            vec3(self.position),
            self.angle,
            vec3(self.scale)
        )
    }

    fn inward(self, point: DVec3) -> DVec3 {
        DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 2.0) / 3.0, -self.angle) * (point - self.position)
            / self.scale
    }
}

#[track_caller]
fn assert_always(effect: &mut Effect, time: f64, count: usize, holds: impl Fn(&Particle, f64) -> bool) {
    while effect.time() < time {
        effect.step().unwrap();
        let all = particles(effect, "e");
        assert_eq!(all.len(), count);
        all.iter().for_each(|p| assert!(holds(p, effect.time()), "at {}: {p:?}", effect.time()));
    }
}

/// Aims particles at the corners, the middles of edges and the faces in turn, at speeds from 1 to 1e9.
const AIM: &str = "local function aim(p)
      local a, b = m:triangle(p.index % m.triangle_count + 1)
      local kind = p.index % 3
      return turn * (scale * (kind == 0 and m:vertex(a) or kind == 1 and (m:vertex(a) + m:vertex(b)) / 2 or m:sample()))
    end
    local function speed(p) return 10 ^ (p.index % 10) end";

#[test]
fn no_particle_leaves_a_closed_mesh_at_any_speed() {
    for setup in setups(&[30.0]) {
        for ((mesh, measure), placing) in
            [CUBE, OCTAHEDRON].into_iter().flat_map(|s| PLACINGS.map(|p| (s, p)))
        {
            for arguments in ["bounce = 1", "bounce = 0", "bounce = 0.7, friction = 0.3, margin = 0.05"] {
                println!("{mesh} {placing:?} {arguments}");
                let mut effect = setup.script(&format!(
                    "{} {AIM} fx.emitter {{ name = 'e', bursts = {{ {{ count = 120 }} }},
                       init = function(p) p.lifetime, p.position, p.velocity = 99, at, aim(p) * speed(p) end,
                       process = {{ force.gravity(10), collider {{ {arguments} }} }} }}",
                    placing.declare(mesh)
                ));
                assert_always(&mut effect, 0.7, 120, |p, _| measure(placing.inward(p.position())) < 1.0);
            }
        }
    }
}

#[test]
fn no_particle_enters_one() {
    for setup in setups(&[30.0]) {
        for ((mesh, measure), placing) in
            [CUBE, OCTAHEDRON].into_iter().flat_map(|s| PLACINGS.map(|p| (s, p)))
        {
            let mut effect = setup.script(&format!(
                "{} {AIM} fx.emitter {{ name = 'e', bursts = {{ {{ count = 120 }} }},
                   init = function(p)
                     local to = aim(p)
                     p.lifetime, p.position, p.velocity = 99, at + to * 2, -to * speed(p)
                   end,
                   process = {{ force.attract {{ position = at, strength = 30 }}, collider {{ bounce = 0 }} }} }}",
                placing.declare(mesh)
            ));
            assert_always(&mut effect, 1.5, 120, |p, _| measure(placing.inward(p.position())) > 1.0);
        }
    }
}

#[test]
fn a_tube_keeps_its_particles_round_its_bends() {
    for setup in setups(&[30.0]) {
        let init = "position = vec3(3.5, 0, 0), shape.sphere { speed = { 1, 500 } }";
        let process = "process = collide.mesh { mesh = mesh.torus(), scale = 10, bounce = 0.95 }";
        assert_always(&mut setup.burst(100, init, process), 2.0, 100, |p, _| {
            let at = p.position();
            (at.x.hypot(at.z) - 3.5).hypot(at.y) < 1.52
        });
    }
}

#[test]
fn particles_come_to_a_lasting_rest_in_a_corner() {
    for setup in setups(&[20.0, 120.0]) {
        // A blunt tip, a sharp one, and the tip of a cone of 32 sides.
        for (mesh, scale, sine) in [
            ("mesh.octahedron()", "vec3(4, 2, 4)", (2.0_f64 / 3.0).sqrt()),
            ("mesh.octahedron()", "vec3(1, 2, 1)", 1.0 / 3.0),
            ("mesh.cone(), rotation = quat.euler(math.pi, 0, 0)", "2", 0.4455),
        ] {
            for margin in [0.0, 0.1] {
                println!("{mesh} {scale} {margin}");
                let process = format!(
                    "process = {{ force.gravity(10), force.drag(2),
                       collide.mesh {{ mesh = {mesh}, scale = {scale}, bounce = 0.3, margin = {margin} }} }}"
                );
                let mut effect = setup.burst(12, "shape.sphere { radius = 0.1, speed = 2 }", &process);
                run_to(&mut effect, 6.0);
                let lowest = DVec3::Y * (margin / sine - 1.0);
                assert_always(&mut effect, if setup.interpret { 7.0 } else { 20.0 }, 12, |p, _| {
                    p.position().distance(lowest) < 2e-3 && p.velocity().length() < 0.02
                });
            }
        }
    }
}

#[test]
fn a_dropped_ball_follows_the_same_arcs_at_any_rate_and_stops_dead() {
    for setup in setups(&[20.0, 60.0, 1000.0]) {
        for margin in [0.0, 0.3] {
            let fields = format!(
                "attributes = {{ last_hit = 0 }}, process = {{ force.gravity(10), {FLOOR} bounce = 0.7,
                   margin = {margin}, spin_drag = 9, on_hit = function(p) p.last_hit = fx.time end }} }}"
            );
            let init = format!("position = vec3(0, 4 + {margin}, 0), spin = vec3(1, 0, 0)");
            let mut effect = setup.burst(1, &init, &fields);
            let (since, launch) = (2.5 - 2.4 * 0.8_f64.sqrt(), 0.49 * 80.0_f64.sqrt());
            let p = first_at(&mut effect, "e", 2.5);
            assert_close(p.position(), [0.0, margin + launch * since - 5.0 * since * since, 0.0], 5e-3);
            // The hops sum to sqrt(0.8) * 1.7 / 0.3 = 5.07 seconds.
            run_to(&mut effect, 6.0);
            assert_always(&mut effect, 6.2, 1, |p, _| {
                (0.0..2e-4).contains(&(p.position().y - margin))
                    && p.velocity().length() < 1e-5
                    && p.number("last_hit") < 5.1
                    && p.vector("spin").x < 1e-3
            });
        }
    }
}

#[test]
fn a_particle_meets_a_mesh_several_times_in_a_step() {
    for setup in setups(&RATES) {
        let fields = "attributes = { hits = 0 },
            process = collide.mesh { mesh = mesh.cube(), bounce = 1, on_hit = function(p) p.hits += 1 end }";
        let p = first_at(&mut setup.burst(1, "velocity = vec3(82.5, 41, 0)", fields), "e", 0.1);
        // Unfolded, it goes 8.25 along x and 4.1 along y, and there is a wall at each odd half.
        assert_eq!(p.number("hits"), 12.0);
        assert_close(p.position(), [0.25, 0.1, 0.0], 3e-3);
        assert_close(p.velocity(), [82.5, 41.0, 0.0], 0.05);
    }
}

#[test]
fn a_slope_holds_a_particle_only_if_friction_exceeds_its_gradient() {
    for setup in setups(&RATES) {
        for (friction, acceleration) in [(0.0, 6.0), (0.5, 2.0), (0.8, 0.0)] {
            let process = format!(
                "process = {{ force.gravity(10), collide.mesh {{ mesh = mesh.polygon(40), scale = 20,
                   rotation = quat.look(vec3(3, 4, 0)), friction = {friction} }} }}"
            );
            let (p, downhill) =
                (first_at(&mut setup.burst(1, "", &process), "e", 1.0), DVec3::new(0.8, -0.6, 0.0));
            assert_close(p.velocity(), downhill * acceleration, 2e-2);
            assert_close(p.position(), downhill * acceleration / 2.0, 0.002 + acceleration / setup.hz);
        }
    }
}

#[test]
fn a_particle_swings_in_a_bowl_as_a_pendulum_does_with_no_impacts() {
    for setup in setups(&[60.0, 240.0]) {
        for (resolution, margin) in [(60, 0.0), (60, 0.5), (150, 0.0)] {
            let fields = format!(
                "attributes = {{ hits = 0 }}, process = {{ force.gravity(10), collide.mesh {{
                   mesh = mesh.cube_sphere({resolution}, 2.5 + {margin}), margin = {margin},
                   on_hit = function(p) p.hits += 1 end }} }}"
            );
            let init = "position = quat.euler(0, 0.3, 0.3) * vec3(0, -2.499, 0)";
            let mut effect = setup.burst(1, init, &fields);
            run_to(&mut effect, 0.1);
            let (start, hits) = (
                DQuat::from_rotation_y(0.3) * DQuat::from_rotation_z(0.3),
                particles(&effect, "e")[0].number("hits"),
            );
            // Half a period is pi * sqrt(2.5 / 10), and 0.6% more for a swing this wide. Long steps damp it.
            let p = first_at(&mut effect, "e", 1.58);
            assert_close(
                p.position(),
                start * DVec3::NEG_Y * DVec3::new(-2.5, 2.5, -2.5),
                0.01 + 3.0 / setup.hz,
            );
            assert_eq!(p.number("hits"), hits);
        }
    }
}

#[test]
fn a_particle_slides_off_a_dome_where_theory_says() {
    for setup in setups(&[240.0]) {
        let process =
            "process = { force.gravity(10), collide.mesh { mesh = mesh.cube_sphere(60, 3), bounce = 0 } }";
        let mut effect =
            setup.burst(1, "position = vec3(0, 3.001, 0), velocity = vec3(0.3, 0, 0.1)", process);
        run_to(&mut effect, 3.0);
        // It leaves at two thirds of the height, with a speed of sqrt(20), and keeps what is level of that.
        let velocity = particles(&effect, "e")[0].velocity();
        assert_near(velocity.x.hypot(velocity.z), 20.0_f64.sqrt() * 2.0 / 3.0, 0.05);
    }
}

#[test]
fn a_margin_is_the_same_in_every_direction_of_a_stretched_mesh() {
    for setup in setups(&[60.0]) {
        let process = "process = { force.gravity(vec3(5, -10, 5)), collide.mesh { mesh = mesh.cube(),
            scale = vec3(10, 1, 3), bounce = 0, margin = function(p) return p.size end } }";
        let mut effect = setup.burst(10, "size = { 0.01, 0.3 }", process);
        run_to(&mut effect, 3.0);
        for p in particles(&effect, "e") {
            let corner = DVec3::new(5.0, -0.5, 1.5);
            assert_close(p.position(), corner - corner.signum() * p.number("size"), 1e-3);
        }
    }
}

#[test]
fn a_fast_ball_cannot_pass_a_gap_that_is_narrower_than_itself() {
    for setup in setups(&[20.0, 240.0]) {
        for (margin, passes) in [(0.15, true), (0.3, false)] {
            let process = format!("process = collide.mesh {{ mesh = mesh.torus(), margin = {margin} }}");
            let init = "position = { vec3(0, 1, 0), vec3(0, 3, 0) }, velocity = vec3(0, -40, 0)";
            let mut effect = setup.burst(100, init, &process);
            run_to(&mut effect, 0.5);
            particles(&effect, "e").iter().for_each(|p| assert_eq!(p.position().y < 0.0, passes, "{p:?}"));
        }
    }
}

#[test]
fn one_born_on_the_surface_leaves_by_the_side_that_it_was_sent_to() {
    for setup in setups(&[60.0]) {
        for (speed, is_outside) in [(1.0, true), (0.0, true), (-1.0, false)] {
            let init = format!("shape.mesh {{ mesh = mesh.octahedron(), speed = {speed} }}");
            let process = "process = { force.gravity(10), collide.mesh { mesh = mesh.octahedron() } }";
            assert_always(&mut setup.burst(100, &init, process), 0.5, 100, |p, _| {
                (OCTAHEDRON.1(p.position()) > 1.0) == is_outside
            });
        }
    }
}

#[test]
fn a_mesh_that_tumbles_and_shrinks_keeps_its_particles() {
    for setup in setups(&[10.0, 60.0]) {
        for ((mesh, measure), far, margin) in
            [(CUBE, 0.0, 0.0), (OCTAHEDRON, 0.0, 0.05), (OCTAHEDRON, 2000.0, 0.0)]
        {
            let process = format!(
                "process = {{ force.gravity(10), collide.mesh {{ mesh = {mesh}, margin = {margin}, friction = 0.2,
                   position = function() return vec3({far} + 5 * math.sin(3 * fx.time), 0, 0) end,
                   rotation = function() return quat.axis_angle(vec3(1, 2, 2), 4 * fx.time) end,
                   scale = function() return vec3(2 + math.cos(5 * fx.time), 1, 2) end }} }}"
            );
            let init = format!("position = vec3({far}, 0, 0), shape.sphere {{ radius = 0.2, speed = 3 }}");
            assert_always(&mut setup.burst(60, &init, &process), 3.0, 60, |p, time| {
                let position = DVec3::X * (far + 5.0 * (3.0 * time).sin());
                let scale = DVec3::new(2.0 + (5.0 * time).cos(), 1.0, 2.0);
                measure(Placing { position, angle: 4.0 * time, scale }.inward(p.position())) < 1.0
            });
        }
    }
}

#[test]
fn a_sheet_that_sweeps_past_strikes_a_particle_as_a_bat_would() {
    for setup in setups(&RATES) {
        let process = "process = collide.mesh { mesh = mesh.polygon(4), bounce = 1,
            position = function() return vec3(0, 0, 2.1 - 4 * fx.time) end }";
        let p = first_at(&mut setup.burst(1, "", process), "e", 1.0);
        assert_close(p.velocity(), [0.0, 0.0, -8.0], 2e-3);
        assert_close(p.position(), [0.0, 0.0, -3.8], 2e-3);
    }
}

#[test]
fn on_hit_may_kill_a_particle_at_the_contact_or_send_it_elsewhere() {
    for setup in setups(&[20.0]) {
        for (action, end) in
            [("p:kill()", [1.0, 0.0, 0.0]), ("p.position = vec3(0, -9, 0)", [0.0, -9.0, 0.0])]
        {
            let fields = format!(
                "process = {FLOOR} on_hit = function(p) p.velocity = vec3(0, 0, 0) {action} end }},
                 complete = function(p) p:restart() end"
            );
            let mut effect = setup.burst(1, "position = vec3(0, 3, 0), velocity = vec3(7, -21, 0)", &fields);
            assert_close(
                first_at(&mut effect, "e", 0.5).position(),
                end,
                0.06 * f64::from(end[1] < 0.0) + 1e-3,
            );
        }
    }
}
