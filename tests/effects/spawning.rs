//! Smoke behind a fast particle is a line, not a row of clumps.

use crate::harness::*;

#[test]
fn children_are_evenly_spread_in_place_and_age() {
    for setup in setups(&[10.0, 30.0, 240.0]) {
        for pace in ["rate = 1000", "per_distance = 10"] {
            for values in ["{ size = 2 }", "function(parent) return { size = parent.size * 2 } end"] {
                let mut effect = setup.script(&format!(
                    "local smoke = fx.emitter {{ name = 'smoke' }}
                     fx.emitter {{ process = spawn {{ emitter = smoke, {pace}, values = {values} }} }}
                       :emit(1, {{ velocity = vec3(100, 0, 0) }})"
                ));
                run_to(&mut effect, 0.3);
                let smoke = particles(&effect, "smoke");
                // The last falls at the very end, which a distance measured in f32 may not quite reach.
                assert!((299..=300).contains(&smoke.len()), "{pace}: {}", smoke.len());
                for (puff, n) in smoke.iter().zip(1..) {
                    assert_close(puff.position(), [0.1 * f64::from(n), 0.0, 0.0], 2e-3);
                    assert_near(puff.age, 0.3 - 0.001 * f64::from(n), 1e-4);
                    assert_eq!(puff.number("size"), 2.0);
                }
            }
        }
    }
}

#[test]
fn a_spawn_takes_no_memory_until_it_has_a_pace() {
    let bytes = |process: &str| {
        let mut effect = USUAL.burst(1000, "velocity = { -vector.one, vector.one }", process);
        run_to(&mut effect, 0.1);
        effect.emitter("e").unwrap().pools().map(|pool| pool.bytes()).sum::<usize>()
    };
    assert_eq!(bytes("process = spawn { emitter = 'e', rate = 0 }"), bytes(""));
    assert!(bytes("process = spawn { emitter = 'e', per_distance = 0.01 }") > bytes(""));
}

#[test]
fn children_are_counted_exactly_past_the_precision_of_f32() {
    let script = "local smoke = fx.emitter { name = 'smoke' }
                  fx.emitter { process = spawn { emitter = smoke, rate = 64 * (2 ^ 30 + 1) } }:emit(1)";
    let mut options = Setup { hz: 64.0, ..USUAL }.options();
    (options.limits.particles, options.on_message) = (10, std::sync::Arc::new(drop));
    let mut effect = ennead::Effect::load(ennead::Source::text("main.lua", script), options).unwrap();
    effect.step().unwrap();
    let counts = effect.emitter("smoke").unwrap().counts();
    assert_eq!(counts.born + counts.skipped, (1 << 30) + 1);
}
