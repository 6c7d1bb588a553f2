//! `magic_balls`: the half circle and its timing, red's level flight, and a blue that can be dodged.

use std::f64::consts::PI;

use ennead::Effect;
use ennead::glam::DVec3;

use crate::harness::*;

const RATES: [f64; 2] = [20.0, 60.0];
/// Seven waits of 0.3 s, and one of a second.
const RELEASE: f64 = 3.1;

fn place(effect: &Effect, object: &str) -> DVec3 {
    effect.object(object).unwrap().position.into()
}

/// A key press stops the player's circling.
fn stand_still(effect: &mut Effect) {
    effect.set_button("space", true).unwrap();
}

fn balls_at(effect: &mut Effect, time: f64, kind: &str) -> Vec<Particle> {
    run_to(effect, time);
    particles(effect, "balls").into_iter().filter(|ball| ball.kind == kind).collect()
}

#[test]
fn balls_appear_in_turn_and_hang_on_an_upright_half_circle() {
    for setup in setups(&RATES) {
        let mut effect = setup.builtin("magic_balls", &[]);
        for i in 0..7_u8 {
            for moment in [0.05, 0.25] {
                run_to(&mut effect, 0.3 * f64::from(i) + moment);
                assert_eq!(particles(&effect, "balls").len(), usize::from(i) + 1);
            }
        }
        run_to(&mut effect, RELEASE - 0.05);
        let (boss, balls) = (place(&effect, "boss"), particles(&effect, "balls"));
        let right = (balls[0].position() - boss).with_y(0.0).normalize();
        for (ball, i) in balls.iter().zip(0_u8..) {
            let angle = f64::from(i) * PI / 6.0;
            assert_close(ball.position(), boss + (right * angle.cos() + DVec3::Y * angle.sin()) * 12.0, 1e-4);
            assert_eq!((ball.leg, ball.velocity()), (1, DVec3::ZERO));
        }

        run_to(&mut effect, RELEASE + 0.05);
        for ball in particles(&effect, "balls") {
            assert_eq!(ball.leg, 2);
            assert_near(ball.age, 0.05, 1e-4);
            assert_close(
                ball.rotation() * DVec3::Z,
                (place(&effect, "player") - ball.position()).normalize(),
                0.05,
            );
        }
    }
}

#[test]
fn red_waits_then_flies_level_and_ends_after_four_seconds() {
    for setup in setups(&RATES) {
        let mut effect = setup.builtin("magic_balls", &[]);
        stand_still(&mut effect);
        let waiting = balls_at(&mut effect, RELEASE + 0.25, "red");
        let flying = balls_at(&mut effect, RELEASE + 3.95, "red");
        assert!(!waiting.is_empty() && flying.len() == waiting.len());
        for (start, ball) in waiting.iter().zip(flying) {
            let velocity = (place(&effect, "player") - start.position()).normalize().with_y(0.0) * 80.0;
            assert_eq!(start.velocity(), DVec3::ZERO);
            assert_close(ball.velocity(), velocity, 1e-3);
            assert_close(ball.position(), start.position() + velocity * 3.65, 0.02);
        }
        assert!(balls_at(&mut effect, RELEASE + 4.0, "red").is_empty());
    }
}

#[test]
fn out_of_sight_red_stays_and_blue_holds_its_course() {
    for setup in setups(&RATES) {
        let mut effect = setup.builtin("magic_balls", &[("sight", 5.into())]);
        run_to(&mut effect, RELEASE + 0.05);
        let released = particles(&effect, "balls");
        run_to(&mut effect, RELEASE + 1.0);
        for (before, after) in released.iter().zip(particles(&effect, "balls")) {
            assert_eq!(before.rotation(), after.rotation());
            assert_eq!(before.position() == after.position(), before.kind == "red");
        }
    }
}

#[test]
fn blue_gains_speed_stalls_above_forty_and_ends_after_ten_seconds() {
    for setup in setups(&RATES) {
        let mut effect = setup.builtin("magic_balls", &[("turn", 0.into())]);
        let speed_at =
            |effect: &mut Effect, age| balls_at(effect, RELEASE + age, "blue")[0].velocity().length();
        assert_near(speed_at(&mut effect, 0.5), 30.0, 1e-2);
        // It passes 40 at two thirds of a second, to within a step.
        assert_near(speed_at(&mut effect, 1.0), 12.0 + 20.0, 60.0 / setup.hz);
        assert!(balls_at(&mut effect, RELEASE + 9.95, "blue")[0].id <= 7);
        assert!(balls_at(&mut effect, RELEASE + 10.0, "blue").iter().all(|ball| ball.id > 7));
    }
}

/// How near a lone blue ball comes to the player's chest on its first pass.
fn closest_call(setup: Setup, turn: Option<f64>, dodges: bool) -> f64 {
    let mut parameters = vec![("balls", 1.into())];
    parameters.extend(turn.map(|turn| ("turn", turn.into())));
    let mut effect = (0..64)
        .map(|seed| Setup { seed, ..setup }.builtin("magic_balls", &parameters))
        .find_map(|mut effect| (first_at(&mut effect, "balls", 0.05).kind == "blue").then_some(effect))
        .unwrap();
    stand_still(&mut effect);
    let mut closest = f64::INFINITY;
    while effect.time() < 4.2 {
        effect.step().unwrap();
        let chest = place(&effect, "player") + DVec3::Y * 5.0;
        closest = closest.min(particles(&effect, "balls")[0].position().distance(chest));
        effect.set_button("d", dodges && closest < 15.0).unwrap();
    }
    closest
}

#[test]
fn blue_hits_a_player_who_stands_and_misses_one_who_steps_aside() {
    for setup in setups(&[60.0, 120.0]) {
        let (standing, dodging) = (closest_call(setup, None, false), closest_call(setup, None, true));
        assert!(standing < 2.0 && dodging > 6.0, "{standing}, {dodging}");
        assert!(closest_call(setup, Some(80.0), true) < dodging);
    }
}

#[test]
fn the_boss_fires_three_volleys_rests_and_teleports() {
    let mut effect = Setup { hz: 10.0, ..USUAL }.builtin("magic_balls", &[]);
    let (home, volley) = (place(&effect, "boss"), RELEASE + 5.0);
    let again = 3.0 * volley + 7.0;
    for (time, born) in [(volley - 0.1, 7), (volley + 0.1, 8), (again - 0.1, 21), (again + 0.1, 22)] {
        run_to(&mut effect, time);
        assert_eq!(effect.emitter("balls").unwrap().counts().born, born);
        assert_eq!(place(&effect, "boss") == home, time < again);
        assert!((40.0..60.0).contains(&place(&effect, "boss").distance(place(&effect, "player"))));
    }
}

#[test]
fn one_parameter_scales_the_balls_that_are_already_there() {
    let mut effect = USUAL.builtin("magic_balls", &[]);
    let size = first_at(&mut effect, "balls", 0.1).number("size");
    effect.set_parameter("ball_size", 2).unwrap();
    assert_eq!(first_at(&mut effect, "balls", 0.2).number("size"), 2.0 * size);
}
