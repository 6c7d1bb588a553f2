//! `snow` falls at one speed through a patch of a sphere, and fades in ten steps.

use crate::harness::*;

#[test]
fn a_flake_falls_every_tenth_of_a_second_at_one_speed() {
    for setup in setups(&[20.0, 60.0, 240.0]) {
        let mut effect = setup.builtin("snow", &[]);
        run_to(&mut effect, 3.05);
        let (all, source) = (particles(&effect, "snow"), effect.emitter("snow").unwrap().pose().position);
        assert_eq!(all.iter().map(|p| p.id).collect::<Vec<_>>(), (11..=30).collect::<Vec<_>>());
        for p in all {
            assert_near(p.velocity().length(), 0.0618 * 60.0, 1e-4);
            assert_near(p.position().distance(source.into()), 0.0618 * 60.0 * p.age, 1e-3);
        }
    }
}

#[test]
fn a_flake_keeps_its_rotation_and_loses_a_tenth_of_its_alpha_ten_times() {
    for setup in setups(&[20.0, 60.0, 240.0]) {
        let mut effect = setup.builtin("snow", &[]);
        let born = first_at(&mut effect, "snow", 0.1);
        for tenth in (0..10).map(f64::from) {
            // The first and last steps of that tenth.
            for age in [0.2 * tenth, 0.2 * (tenth + 1.0) - 1.0 / setup.hz] {
                let p = first_at(&mut effect, "snow", 0.1 + age);
                assert_eq!((p.id, p.rotation()), (1, born.rotation()));
                assert_near(p.number("alpha"), 1.0 - tenth / 10.0, 1e-5);
            }
        }
        assert_eq!(first_at(&mut effect, "snow", 2.1).id, 2);
    }
}

#[test]
fn directions_fill_a_downward_patch_whose_spread_is_held_to_one() {
    for setup in setups(&[10.0]) {
        for (asked, spread) in [(0.5, 0.5), (3.0, 1.0_f64)] {
            let mut effect = setup.builtin("snow", &[("interval", 0.001.into()), ("spread", asked.into())]);
            run_to(&mut effect, 1.5);
            let ways: Vec<_> = particles(&effect, "snow").iter().map(|p| p.velocity() / 3.708).collect();
            let reach = |x: f64| (1.0 - x * x).sqrt().min(spread);
            assert!(
                ways.iter()
                    .all(|way| way.y < 1e-5 && way.x.abs() <= spread && way.z.abs() <= reach(way.x) + 1e-4)
            );
            assert_share(&ways, 0.25, |way| way.x > spread / 2.0);
            assert_share(&ways, 0.25, |way| way.z > reach(way.x) / 2.0);
        }
    }
}
