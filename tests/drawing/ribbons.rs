//! Ribbons and links join the right particles.

use crate::picture::*;

const SOLID: &str = "pixel = function(p, f) return f.color, 1 end";

#[test]
#[ignore = "needs a graphics driver"]
fn a_ribbon_joins_in_order_of_id_and_is_as_wide_as_each_size() {
    let picture = render(&format!(
        "local e = fx.emitter {{ ribbon = {{ {SOLID} }}, init = {{ lifetime = 9 }} }}
        e:emit(1, {{ position = vec3(-3, 3, 0), size = 1, color = '#f00' }})
        e:emit(1, {{ position = vec3(0, 0, 0), lifetime = 0.01 }})
        e:emit(1, {{ position = vec3(3, 3, 0), size = 1, color = '#00f' }})
        e:emit(1, {{ position = vec3(3, -3, 0), size = 3, color = '#00f' }})"
    ));
    assert_light(picture.at(0.05, 3.05), [0.492, 0.0, 0.508]);
    assert_light(picture.at(3.85, 0.05), [0.0, 0.0, 1.0]);
    for (x, y) in [(0.0, 0.0), (0.0, 3.65), (4.25, 0.05)] {
        assert_light(picture.at(x, y), [0.0; 3]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn by_makes_a_ribbon_for_each_value_across_kinds_and_uv_runs_from_the_youngest() {
    let picture = render(
        "local e = fx.emitter { attributes = { row = 0 }, kinds = { fx.kind { name = 'a' }, fx.kind { name = 'b' } },
          ribbon = { by = 'row', width = 2, pixel = function(p, f) return vec3(f.uv.x, f.uv.y, p.row / 4), 1 end } }
        for x = -4, 4, 4 do
          for row = 1, 2 do e:emit(1, { row = row, kind = x == 0 and 'a' or 'b', position = vec3(x, 6 * row - 9, 0) }) end
        end",
    );
    assert_light(picture.at(2.05, -2.45), [0.244, 0.225, 0.25]);
    assert_light(picture.at(-1.95, 2.55), [0.744, 0.725, 0.5]);
    assert_light(picture.at(0.0, 0.0), [0.0; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn links_join_each_near_pair_once_and_fade_with_distance() {
    let picture = render(
        "local e = fx.emitter { blend = 'add', links = { within = 5, width = 0.4 }, init = { size = 0 } }
        for _, place in { vec3(-2, -2, 0), vec3(2, -2, 0), vec3(-2, 1.5, 0) } do e:emit(1, { position = place }) end",
    );
    assert_light(picture.at(0.0, -1.85), [1.0 - 4.0 / 5.0; 3]);
    assert_light(picture.at(-1.85, 0.0), [1.0 - 3.5 / 5.0; 3]);
    // The third pair is 5.3 apart.
    assert_light(picture.at(0.0, -0.25), [0.0; 3]);
    assert_light(picture.at(0.0, -1.75), [0.0; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn in_one_plane_sprites_lie_over_the_bands_that_join_them() {
    for look in ["ribbon = { color = '#000' }", "links = { within = 4, width = 1 }"] {
        let picture = render(&format!(
            "local e = fx.emitter {{ {look}, sprite = 'disc', pixel = function() return '#0f0' end, init = {{ size = 2 }} }}
            for x = -3, 3, 3 do e:emit(1, {{ position = vec3(x, 0, 0) }}) end"
        ));
        [-2.5, -0.5, 0.5, 2.5].into_iter().for_each(|x| assert_light(picture.at(x, 0.0), [0.0, 1.0, 0.0]));
    }
}
