//! Values that decay become zero rather than staying subnormal, by one rule in every mode.

use crate::{modes, numbers, run};

#[test]
fn a_velocity_under_drag_stops_before_its_square_is_subnormal() {
    let script = "fx.emitter {
        name = 'e', bursts = { { count = 20 } }, process = force.drag(6),
        init = { lifetime = math.huge, function(p) p.velocity = vec3(p.id, -1, 0) end },
    }";
    for options in modes() {
        let mut effect = run(script, &options, 0.0);
        for step in 1..=1200 {
            effect.step().unwrap();
            let velocities = numbers(&effect, "e", "velocity");
            assert!(velocities.iter().all(|&v| v == 0.0 || (v * v).is_normal()), "step {step}");
            // It passes 2^-48 in step 333, and the next flush comes before step 352.
            let expected = if step < 352 { -(-0.1 * f64::from(step)).exp() } else { 0.0 };
            assert!((f64::from(velocities[1]) - expected).abs() <= -expected * 1e-4, "step {step}");
        }
    }
}

#[test]
fn a_custom_attribute_has_more_room_and_keeps_its_sign() {
    let script = "fx.emitter {
        name = 'e', bursts = { { count = 2 } }, attributes = { heat = 0 },
        init = { lifetime = math.huge, function(p) p.heat = p.id * 2 - 3 end },
        process = function(p) p.heat *= 0.5 end,
    }";
    for options in modes() {
        let mut effect = run(script, &options, 2.0);
        let size = 0.5_f32.powi(120);
        assert_eq!(numbers(&effect, "e", "heat"), [-size, size]);
        effect.advance(8.0 / 60.0).unwrap();
        let bits: Vec<u32> = numbers(&effect, "e", "heat").into_iter().map(f32::to_bits).collect();
        assert_eq!(bits, [(-0.0_f32).to_bits(), 0]);
    }
}

#[test]
fn the_rule_is_the_same_whether_or_not_particles_differ() {
    for (size, heat, kept) in [("2 ^ -48", "2 ^ -112", true), ("2 ^ -49", "2 ^ -113", false)] {
        for factor in ["1", "1 + p.id / 8"] {
            let script = format!(
                "fx.emitter {{
                   name = 'e', bursts = {{ {{ count = 3 }} }}, attributes = {{ heat = 0 }},
                   init = function(p) p.size, p.heat = {size} * ({factor}), {heat} * ({factor}) end,
                 }}"
            );
            for options in modes() {
                let effect = run(&script, &options, 0.6);
                for name in ["size", "heat"] {
                    let found: Vec<bool> = numbers(&effect, "e", name).iter().map(|&x| x > 0.0).collect();
                    assert_eq!(found, [kept; 3], "{script}");
                }
            }
        }
    }
}
