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
