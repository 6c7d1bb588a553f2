//! A curve passes through its keys, and `over_life` multiplies each leg's start by one.

use crate::harness::*;

#[test]
fn a_curve_joins_its_keys_and_is_level_beyond_them() {
    let uneven = "{ { 0.2, 1 }, { 0.4, 5 }, { 0.4, -1 }, { 1, 2 } }";
    for setup in setups(&[60.0]) {
        for (keys, points) in [
            ("{ 0, 4, 2 }", [(-1.0, 0.0), (0.25, 2.0), (0.75, 3.0), (7.0, 2.0)]),
            (uneven, [(0.0, 1.0), (0.3, 3.0), (0.5, -0.5), (1.0, 2.0)]),
            // It is level at both ends and at a peak, so these are smoothsteps.
            ("{ 0, 4, 2, smooth = true }", [(-1.0, 0.0), (0.125, 0.625), (0.75, 3.0), (1.0, 2.0)]),
            // Slopes of 2 and 6 have the harmonic mean 3, and a cubic's middle lies an eighth of its ends' slopes off.
            (
                "{ 0, 1, 4, smooth = true }",
                [(0.25, 0.5 - 1.5 / 8.0), (0.5, 1.0), (0.75, 2.5 + 1.5 / 8.0), (2.0, 4.0)],
            ),
            ("{ 3 }", [(-1.0, 3.0), (0.0, 3.0), (0.5, 3.0), (2.0, 3.0)]),
        ] {
            for (t, expected) in points {
                let mut effect = setup.script(&format!(
                    "local c = curve {keys}
                     fx.emitter {{ name = 'e', process = function(p) p.size = c(p.angle) end }}:emit(1, {{ angle = {t} }})"
                ));
                assert_near(first_at(&mut effect, "e", 0.05).number("size"), expected, 1e-5);
            }
        }
    }
}

#[test]
fn over_life_multiplies_the_start_of_each_leg() {
    let script = "fx.emitter {
        name = 'e',
        attributes = { heat = 10 },
        init = { lifetime = 2, size = 3, color = vec3(2, 4, 6) },
        process = over_life {
          size = curve { 0, 1, 2 },
          color = { '#fff', '#f00' },
          heat = function(t) return t * t end,
        },
        complete = function(p) p:restart() end,
      }:emit(1)";
    for setup in setups(&[20.0, 120.0]) {
        let mut effect = setup.script(script);
        let p = first_at(&mut effect, "e", 0.5);
        assert_near(p.number("size"), 1.5, 1e-4);
        assert_close(p.vector("color"), [2.0, 3.0, 4.5], 1e-4);
        assert_near(p.number("heat"), 10.0 / 16.0, 1e-4);
        // The second leg starts from a size of 6.
        assert_near(first_at(&mut effect, "e", 3.5).number("size"), 9.0, 1e-3);
    }
}
