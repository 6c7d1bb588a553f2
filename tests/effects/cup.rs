//! `cup` picks a polygon by the mouse, throws it onto a parabola, and may bring it home.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_8, TAU};

use ennead::glam::{DVec3, Vec2, Vec3};
use ennead::{Effect, Value};

use crate::harness::*;

const START: DVec3 = DVec3::new(1.5, 2.0, 0.0);

/// One birth every 0.1 s, at `START`, and a linear journey of 4 s.
fn held(setup: Setup, mouse_x: f32, more: &[(&str, Value)]) -> Effect {
    let mut effect =
        setup.builtin("cup", &[&[("rate", 10.into()), ("easing", "linear".into())], more].concat());
    effect.set_mouse(Vec2::new(mouse_x, 0.7), Some(Vec3::new(1.5, 2.0, 0.0))).unwrap();
    effect
}

/// Three times as far on the other side, above a vertex at 30% of a 45 degree view from 16 units.
fn landing(start: DVec3) -> DVec3 {
    let x = -3.0 * start.x;
    DVec3::new(x, -0.2 * 32.0 * FRAC_PI_8.tan() + 0.14 * x * x, 0.0)
}

#[test]
fn the_mouse_picks_the_polygon_from_left_to_right() {
    let kinds = ["triangle", "square", "hexagon", "octagon", "dodecagon", "hexadecagon", "circle"];
    for setup in setups(&[60.0]) {
        for (place, kind) in (0_u8..).zip(kinds) {
            // From the very left edge to the very right.
            assert_eq!(first_at(&mut held(setup, f32::from(place) / 6.0, &[]), "cup", 0.1).kind, kind);
        }
    }
}

#[test]
fn with_no_mouse_every_kind_settles_on_both_sides_of_the_parabola() {
    for setup in setups(&[20.0, 60.0]) {
        let mut effect = setup.builtin("cup", &[("rate", 40.into()), ("lifetime", 8.into())]);
        run_to(&mut effect, 8.0);
        let mut all = particles(&effect, "cup");
        // By three quarters of the way, the elastic swing is down to 2^-7.5 of the throw.
        all.retain(|p| p.age > 6.0);
        all.iter().for_each(|p| assert_close(p.position(), landing(p.vector("home")), 0.07));
        assert_eq!(all.iter().map(|p| &p.kind).collect::<BTreeSet<_>>().len(), 7);
        assert!(all.iter().any(|p| p.position().x < -5.0) && all.iter().any(|p| p.position().x > 5.0));
    }
}

#[test]
fn a_polygon_travels_turns_shrinks_fades_and_ends() {
    for setup in setups(&[20.0, 60.0]) {
        let mut effect = held(setup, 0.6, &[]);
        let born = first_at(&mut effect, "cup", 0.1);
        assert_close(born.position(), START, 1e-5);
        let scale = born.vector("scale");
        assert!(scale.x != scale.y && [scale.x, scale.y].iter().all(|side| (1.0..=3.0).contains(side)));

        let late = first_at(&mut effect, "cup", 3.1);
        assert_close(late.position(), START.lerp(landing(START), 0.75), 1e-4);
        assert_close(late.vector("scale"), (scale / 2.0).with_z(1.0), 1e-4);
        assert_near(late.number("alpha"), 0.25, 1e-4);
        assert!((0.0..=0.75 * TAU).contains(&(late.number("angle") - born.number("angle"))));
        assert_eq!(first_at(&mut effect, "cup", 4.1).id, 2);
    }
}

#[test]
fn a_polygon_can_swirl_there_and_go_home() {
    for setup in setups(&[20.0, 60.0]) {
        let mut effect = held(setup, 0.6, &[("swirl", 2.into()), ("go_home", true.into())]);
        let halfway = START.midpoint(landing(START));
        assert_near(first_at(&mut effect, "cup", 2.1).position().distance(halfway), 2.0, 1e-3);
        assert_close(first_at(&mut effect, "cup", 4.1).position(), landing(START), 1e-3);

        effect.set_parameter("swirl", 0).unwrap();
        let returning = first_at(&mut effect, "cup", 7.1);
        assert_eq!((returning.id, returning.leg), (1, 2));
        assert_close(returning.position(), landing(START).lerp(START, 0.75), 1e-3);
        assert_near(returning.number("alpha"), 0.25, 1e-4);
        assert_eq!(first_at(&mut effect, "cup", 8.1).id, 2);
    }
}
