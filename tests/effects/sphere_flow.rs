//! `sphere_flow` against a plain f64 port of its formula.

use ennead::glam::{DQuat, DVec3, Vec3};

use crate::harness::*;

/// Unity's `Mathf.PerlinNoise`: Ken Perlin's noise of 2002 on the plane z = 0, rescaled.
fn perlin(x: f64, y: f64) -> f64 {
    let table: Vec<usize> = include_str!("perlin_permutation.txt")
        .split_whitespace()
        .map(|entry| entry.parse().unwrap())
        .collect();
    let (x, y) = (x.abs(), y.abs());
    let corner = |right: usize, up: usize| {
        let hash = table[table[(table[(x as usize + right) % 256] + y as usize + up) % 256]] % 16;
        let (dx, dy) = (x.fract() - right as f64, y.fract() - up as f64);
        [dx + dy, dy - dx, dx - dy, -dx - dy, dx, -dx, dx, -dx, dy, -dy, dy, -dy, dx + dy, -dy, dy - dx, -dy]
            [hash]
    };
    let mix = |a: f64, b: f64, t: f64| a + (b - a) * t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let row = |up| mix(corner(0, up), corner(1, up), x.fract());
    (mix(row(0), row(1), y.fract()) + 0.69) / 1.483
}

/// One step with the default parameters.
fn flow(position: DVec3, time: f64, dt: f64) -> DVec3 {
    let (q, t) = (position * 0.6, time * 0.8);
    let noise = |a, b| 2.0 * perlin(a, b) - 1.0;
    let push = 2.0
        * DVec3::new(
            noise(q.y + t, q.z + 0.3 * t),
            noise(q.z + 0.2 * t, q.x + t),
            noise(q.x + 0.4 * t, q.y + 0.1 * t),
        );
    5.0 * (position + push.reject_from(position) * 1.5 * dt).normalize()
}

#[test]
fn particles_rise_in_a_line_and_then_step_as_the_formula_says() {
    for setup in setups(&[20.0, 60.0]) {
        let mut effect = setup.builtin("sphere_flow", &[]);
        run_to(&mut effect, 3.0);
        let before = particles(&effect, "flow");
        effect.step().unwrap();
        assert_eq!(before.len(), 112);
        for (old, new) in before.iter().zip(particles(&effect, "flow")) {
            if new.age < 1.2 - 1e-4 {
                assert_close(new.position(), new.vector("direction") * 5.0 * new.age / 1.2, 1e-4);
            } else if new.age > 1.2 + 1e-4 {
                assert_close(new.position(), flow(old.position(), effect.time(), 1.0 / setup.hz), 2e-5);
            }
        }
    }
}

#[test]
fn the_radius_holds_over_a_long_run() {
    let parameters = [("count", 2000.into()), ("lifetime", 10_000.into()), ("radius", 7.into())];
    let mut effect = Setup { hz: 20.0, ..USUAL }.builtin("sphere_flow", &parameters);
    run_to(&mut effect, 302.0);
    let all = particles(&effect, "flow");
    assert_eq!(all.len(), 60);
    all.iter().for_each(|p| assert_near(p.position().length(), 7.0, 1e-5));
}

#[test]
fn births_are_even_in_kind_direction_rotation_and_spin() {
    for setup in setups(&[10.0]) {
        let mut effect = setup.builtin("sphere_flow", &[("count", 24_000.into())]);
        run_to(&mut effect, 1.0);
        let all = particles(&effect, "flow");
        assert_eq!(all.len(), 3000);
        for kind in ["cube", "sphere", "cone", "torus", "octahedron"] {
            assert_share(&all, 0.2, |p| p.kind == kind);
        }
        for axis in 0..3 {
            assert_share(&all, 0.25, |p| p.vector("direction")[axis] > 0.5);
            assert_share(&all, 0.25, |p| (p.rotation() * DVec3::Z)[axis] > 0.5);
            assert_share(&all, 0.25, |p| p.vector("spin")[axis] > 10.0_f64.to_radians());
        }
        assert!(all.iter().all(|p| p.vector("spin").abs().max_element() <= 20.001_f64.to_radians()));
    }
}

#[test]
fn five_pools_of_sixty_skip_about_one_birth_in_eleven() {
    for hz in [10.0, 30.0] {
        let mut effect = Setup { hz, ..USUAL }.builtin("sphere_flow", &[]);
        run_to(&mut effect, 120.0);
        let emitter = effect.emitter("flow").unwrap();
        assert_eq!(emitter.counts().born + emitter.counts().skipped, 300 * 120 / 8);
        assert!(emitter.pools().all(|pool| pool.len() <= 60));
        // Erlang's loss formula gives 0.096 for 60 places under a load of 60; regular births lose a little less.
        assert_near(emitter.counts().skipped as f64 / 4500.0, 1.0 / 11.0, 0.025);
    }
}

#[test]
fn odd_values_are_mended() {
    let parameters = [
        ("birth_duration", 0.into()),
        ("radius", (-3).into()),
        ("min_spin", Vec3::splat(90.0).into()),
        ("max_spin", Vec3::ZERO.into()),
    ];
    for setup in setups(&[60.0]) {
        let mut effect = setup.builtin("sphere_flow", &parameters);
        let p = first_at(&mut effect, "flow", 0.1);
        assert_near(p.position().length(), 0.1 * p.age / 0.1, 1e-5);
        assert_close(p.vector("spin"), DVec3::splat(90.0_f64.to_radians()), 1e-5);
    }
    let mut slow =
        Setup { hz: 5.0, ..USUAL }.builtin("sphere_flow", &[("count", 50.into()), ("lifetime", 1e6.into())]);
    run_to(&mut slow, 30.0);
    assert_eq!(particles(&slow, "flow").len(), 3);
}

#[test]
fn a_lifetime_of_zero_gives_particles_that_end_at_once() {
    let mut effect = USUAL.builtin("sphere_flow", &[("lifetime", 0.into())]);
    run_to(&mut effect, 0.1);
    let counts = effect.emitter("flow").unwrap().counts();
    assert!(counts.born > 0 && counts.alive == 0, "{counts:?}");
}

#[test]
fn rotation_and_spin_can_be_turned_off() {
    for setup in setups(&[60.0]) {
        let mut effect =
            setup.builtin("sphere_flow", &[("random_rotation", false.into()), ("spinning", false.into())]);
        assert_eq!(first_at(&mut effect, "flow", 0.5).rotation(), DQuat::IDENTITY);
    }
}

#[test]
fn a_particle_takes_at_most_a_hundred_bytes() {
    let mut effect = Setup { hz: 2.0, ..USUAL }.builtin("sphere_flow", &[("count", 20_000.into())]);
    run_to(&mut effect, 10.0);
    let bytes: usize = effect.emitter("flow").unwrap().pools().map(|pool| pool.bytes()).sum();
    assert!(bytes <= 100 * 20_000, "{bytes}");
}
