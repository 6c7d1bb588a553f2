//! The forces between particles, and models written on queries, against theory and experiment.

use std::f64::consts::{PI, TAU};

use ennead::glam::DVec3;

use crate::harness::{Setup, USUAL, assert_close, assert_near, first_at, particles, run_to, setups};

/// Vicsek and others (1995): each takes the mean heading of all that it sees, and then a uniform noise.
#[test]
fn vicseks_order_is_the_mean_of_the_noise() {
    for (noise, seen) in [(1.0, "e:all()"), (2.5, "e:near(p.position, 8)"), (5.0, "e:all()")] {
        let mut effect = USUAL.script(&format!(
            "local e
            e = fx.emitter {{ name = 'e', bursts = {{ {{ count = 600 }} }}, wrap = vec3(10, 10, 0),
              init = {{ lifetime = math.huge, shape.box {{ size = vec3(10, 10, 0) }}, velocity = vec3(1, 0, 0) }},
              process = function(p)
                local sum = vector.zero
                for q in {seen} do sum += q.velocity end
                local angle = math.atan2(sum.y, sum.x) + (math.random() - 0.5) * {noise}
                p.velocity = vec3(math.cos(angle), math.sin(angle), 0)
              end }}"
        ));
        let order = (2..32).map(|step| {
            run_to(&mut effect, f64::from(step) / 60.0);
            particles(&effect, "e").iter().map(|p| p.velocity()).sum::<DVec3>().length() / 600.0
        });
        // The mean of 18,000 cosines has a deviation below 0.005.
        assert_near(order.sum::<f64>() / 30.0, (noise / 2.0_f64).sin() / (noise / 2.0), 0.02);
    }
}

/// Martin and Moyce (1952), as digitised by PySPH: `t * sqrt(2g / a)`, and the front in widths `a`.
const DAM_BREAK: [(f64, f64); 4] = [(0.849, 1.245), (1.602, 1.884), (2.283, 2.689), (2.950, 3.728)];

/// A column `across` particles and one unit wide, twice as high, and `deep` particles deep, in a long tank.
fn dam(across: usize, deep: usize, fluid: &str, hz: f64) -> ennead::Effect {
    Setup { hz, ..USUAL }.script(&format!(
        "local gap = 1 / {across}
        fx.emitter {{ name = 'e', bursts = {{ {{ count = 2 * {across} ^ 2 * {deep} }} }}, attributes = {{ density = 1 }},
          wrap = vec3(0, 0, {deep} > 1 and {deep} * gap or 0),
          init = function(p)
            local i = p.id - 1
            p.lifetime = math.huge
            p.position = vec3(i % {across} + 0.5, i // {across} % (2 * {across}) + 0.5, i // (2 * {across} ^ 2)) * gap
          end,
          process = {{
            force.gravity(9.8),
            force.fluid {{ spacing = gap, flat = {deep} == 1, {fluid} }},
            collide.plane {{ position = vec3(0, gap / 2, 0), bounce = 0, friction = 0 }},
            collide.plane {{ position = vec3(gap / 2, 0, 0), normal = vec3(1, 0, 0), bounce = 0, friction = 0 }},
          }} }}"
    ))
}

#[test]
fn a_dam_breaks_as_in_the_experiment() {
    for (across, deep, hz) in [(20, 1, 600.0), (10, 5, 480.0)] {
        let mut effect = dam(across, deep, "", hz);
        for (time, front) in DAM_BREAK {
            run_to(&mut effect, time / (2.0 * 9.8_f64).sqrt());
            let furthest = particles(&effect, "e").iter().map(|p| p.position().x).fold(0.0, f64::max);
            let reached = furthest + 0.5 / across as f64;
            println!("{across} by {deep}: {reached:.3} for {front}");
            assert_near(reached, front, 0.2 * front);
        }
    }
}

#[test]
fn no_rate_or_stiffness_blows_a_fluid_up() {
    for (hz, fluid) in
        [(30.0, ""), (60.0, "stiffness = 1e6, viscosity = 100"), (240.0, "stiffness = 1e6, cohesion = 1")]
    {
        let mut effect = dam(8, 4, fluid, hz);
        run_to(&mut effect, 1.5);
        let all = particles(&effect, "e");
        let energy: f64 =
            all.iter().map(|p| 9.8 * p.position().y + p.velocity().length_squared() / 2.0).sum();
        // It began with its middle one unit up.
        assert!(all.len() == 512 && energy / 512.0 < 9.8, "{energy} at {hz} Hz");
    }
}

#[test]
fn a_lattice_of_fluid_is_at_rest_density() {
    for setup in setups(&[60.0]) {
        for (flat, depth) in [(true, 1), (false, 5)] {
            let mut effect = setup.burst(
                25 * depth,
                "function(p) p.position = vec3(p.id % 5, p.id // 5 % 5, p.id // 25 % DEPTH) * 0.25 end".replace("DEPTH", &depth.to_string()).as_str(),
                &format!("attributes = {{ density = 0 }}, wrap = vec3(1.25, 1.25, 1.25), process = force.fluid {{ spacing = 0.25, flat = {flat} }}"),
            );
            run_to(&mut effect, 0.05);
            particles(&effect, "e").iter().for_each(|p| assert_near(p.number("density"), 1.0, 1e-4));
        }
    }
}

const PAIR: &str = "function(p) p.position = vec3(p.id == 1 and -1 or 1, 0, 0) end";

/// Two equal masses on a spring swing at `sqrt(2k)`, and their swing dies away as `exp(-damping * t)`.
#[test]
fn a_spring_has_its_period_and_its_damping() {
    for setup in setups(&[4000.0]) {
        let spring = "force.spring { to = function(p) return nil, 3 - p.id, 7 end, length = 1, stiffness = 50, damping = 0.5 }";
        let mut effect = setup.burst(2, PAIR, &format!("process = {spring}"));
        for time in [PI / 20.0, PI / 10.0, TAU / 10.0] {
            let stretch = (-0.5 * time).exp() * ((10.0 * time).cos() + 0.05 * (10.0 * time).sin());
            assert_close(
                first_at(&mut effect, "e", time).position(),
                [-(1.0 + stretch) / 2.0, 0.0, 0.0],
                0.006,
            );
        }
    }
}

#[test]
fn a_chain_hangs_by_hookes_law_and_no_stiffness_blows_it_up() {
    for (hz, stiffness) in [(240.0, 400.0), (30.0, 1e9)] {
        let mut effect = Setup { hz, ..USUAL }.burst(
            4,
            "function(p) p.position = vec3(0, 1 - p.id, 0) end",
            &format!(
                "process = {{ force.drag(4), function(p, dt) p.velocity -= vec3(0, 10 * dt, 0) end,
                  force.spring {{ to = function(p) return p.id - 1, p.id + 1 end, stiffness = {stiffness},
                    length = function(p, q) return math.abs(p.id - q.id) end }},
                  function(p) if p.id == 1 then p.velocity = vector.zero end end }}"
            ),
        );
        run_to(&mut effect, 8.0);
        // The three springs hold three, two and one particle.
        assert_near(
            particles(&effect, "e")[3].position().y,
            -3.0 - 60.0 / stiffness,
            if hz > 30.0 { 0.01 } else { 0.1 },
        );
    }
}

/// The push is `strength * (1 - d / radius)`, so from rest at `d` the pair gains `strength * (radius - d)^2 / (2 radius)`.
#[test]
fn repelling_turns_its_potential_into_speed() {
    for setup in setups(&[600.0]) {
        let mut effect = setup.burst(2, PAIR, "process = force.repel { radius = 4, strength = 8 }");
        assert_close(first_at(&mut effect, "e", 1.5).velocity(), [-2.0, 0.0, 0.0], 0.01);

        let mut effect = setup.script(
            "local rock = fx.emitter { bursts = { { count = 1 } }, init = { lifetime = 9 } }
            fx.emitter { name = 'e', bursts = { { count = 1 } }, init = { lifetime = 9, position = vec3(0, 2, 0) },
              process = force.repel { emitter = rock, radius = 4, strength = 8 } }",
        );
        assert_close(first_at(&mut effect, "e", 1.5).velocity(), [0.0, 8.0_f64.sqrt(), 0.0], 0.01);
    }
}

#[test]
fn each_rule_of_a_flock_does_its_part() {
    for setup in setups(&[600.0]) {
        let after = |rules: &str, speed: f64| {
            let init = format!("{PAIR}, function(p) p.velocity = vec3(0, p.position.x * {speed}, 0) end");
            let fields = format!(
                "process = force.flock {{ radius = 100, alignment = 0, cohesion = 0, separation = 0, {rules} }}"
            );
            first_at(&mut setup.burst(2, &init, &fields), "e", 0.5)
        };
        // Each closes on the other's velocity, so their difference falls at twice the rate.
        assert_close(after("alignment = 1", 1.0).velocity(), [0.0, -(-1.0_f64).exp(), 0.0], 0.005);
        assert_close(after("cohesion = 2", 0.0).position(), [-1.0_f64.cos(), 0.0, 0.0], 0.005);
        assert_close(after("separation = 1", 0.0).velocity(), [-0.5 * 0.98 * 0.98, 0.0, 0.0], 0.005);
        assert_close(after("speed = 3", 1.0).velocity(), [0.0, -3.0 + 2.0 * (-2.0_f64).exp(), 0.0], 0.01);
    }
}
