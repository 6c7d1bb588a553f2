//! How translucent things meet: `blend`, `order` and `soft`.

use crate::picture::*;

const SHEETS: [&str; 2] = ["sprite = 'disc'", "mesh = mesh.quad(), lit = false"];

#[test]
#[ignore = "needs a graphics driver"]
fn added_light_never_dims_what_is_behind() {
    let disc = "sheet({ sprite = 'disc', blend = 'add' }, { color = '#00f' })";
    let wall = "fx.object { position = vec3(0, 0, -9), scale = vec3(40, 40, 1), lit = false }";
    for behind in ["stage { background = '#fff' }", wall] {
        assert_eq!(render(&format!("{behind} {disc}")).bytes(0.0, 0.0), [255; 4]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn thousands_of_faint_discs_add_up() {
    let script =
        "fx.emitter { sprite = 'disc', blend = 'add', init = { size = 5, alpha = 0.8 / 2000 } }:emit(2000)";
    assert_light(render(script).at(0.0, 0.0), [0.8; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn multiply_tints_by_its_alpha() {
    for look in SHEETS {
        let picture = render(&format!(
            "stage {{ background = vec3(0.8, 0.8, 0.4) }} sheet({{ {look}, blend = 'multiply' }}, {{ color = vec3(1, 0, 0.5), alpha = 0.5 }})"
        ));
        assert_light(picture.at(0.0, 0.0), [0.8, 0.4, 0.3]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn distort_shifts_what_is_behind_it_and_not_what_is_in_front() {
    for look in SHEETS {
        let shifted = |z: i32| {
            render(&format!(
                "stage {{ camera = {{ position = vec3(0, 0, 10), height = 10 }} }}
                sheet({{ {look}, blend = 'distort' }}, {{ color = vec3(0.4, -0.2, 0), alpha = 0.5 }})
                one({{ sprite = 'disc' }}, {{ size = 2, position = vec3(0, 0, {z}) }})"
            ))
        };
        shifted(-1).assert_extent([1.0, -2.0, 3.0, 0.0]);
        shifted(1).assert_extent([-1.0, -1.0, 1.0, 1.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn order_overrides_depth_among_translucent_things_but_not_solids() {
    for (near, far) in SHEETS.into_iter().flat_map(|near| SHEETS.map(|far| (near, far))) {
        let picture = render(&format!(
            "sheet({{ {near}, soft = false }}, {{ color = '#f00', alpha = 0.5, position = vec3(0, 0, 1) }})
            sheet({{ {far}, soft = false, order = 1 }}, {{ color = '#0f0', alpha = 0.5, position = vec3(0, 0, -1) }})
            fx.object {{ mesh = square, position = vec3(2, 0, 0), color = '#00f', lit = false }}"
        ));
        assert_light(picture.at(0.0, 0.0), [0.25, 0.5, 0.0]);
        assert_light(picture.at(2.0, 0.0), [0.5, 0.0, 0.5]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn soft_is_the_distance_of_the_fade() {
    for look in SHEETS {
        // A smooth step is 5/32 at a quarter.
        for (soft, share) in [("4", 5.0 / 32.0), ("2", 0.5), ("false", 1.0)] {
            let picture = render(&format!(
                "fx.object {{ mesh = square, position = vec3(0, 0, -1), scale = 20, color = '#000', lit = false }}
                sheet {{ {look}, blend = 'add', soft = {soft} }}"
            ));
            assert_light(picture.at(0.0, 0.0), [share; 3]);
        }
    }
}
