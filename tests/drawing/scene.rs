//! The script's camera, and pictures that persist.

use crate::export::export;
use crate::picture::*;

const DISC: &str = "one({ sprite = 'disc' }, { size = 2, position = vec3(2, 0, 0) })";

#[test]
#[ignore = "needs a graphics driver"]
fn each_field_of_the_camera_can_be_set_as_the_effect_runs() {
    for (change, extent) in [
        (
            "c.position, c.target = c.position + vec3(3, 0, 0), c.target + vec3(3, 0, 0)",
            [-2.0, -1.0, 0.0, 1.0],
        ),
        ("c.up = vec3(1, 0, 0)", [-1.0, 1.0, 1.0, 3.0]),
        ("c.fov = 2 * math.atan(1)", [0.5, -0.5, 1.5, 0.5]),
        ("c.height, c.position = 20, vec3(0, 0, 3)", [0.5, -0.5, 1.5, 0.5]),
        ("c.height = 3 c.height = nil", [1.0, -1.0, 3.0, 1.0]),
    ] {
        render(&format!("{DISC} fx.run(function() fx.wait(0.05) local c = fx.camera {change} end)"))
            .assert_extent(extent);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn frames_between_steps_blend_the_camera_unless_it_cuts() {
    for (cut, left) in [("", -1.0), ("fx.camera:cut()", -3.0)] {
        let folder = staged(&format!(
            "{DISC} fx.run(function() fx.wait(1.9) fx.camera.position, fx.camera.target = vec3(4, 0, 10), vec3(4, 0, 0) {cut} end)"
        ));
        render_in(&folder, &["--hz", "2", "--time", "1.75"]).assert_extent([left, -1.0, left + 2.0, 1.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_background_can_change_as_the_effect_runs() {
    let picture = render(&format!(
        "{DISC} fx.on('step', function() fx.scene {{ background = vec3(fx.time, 0, 1) }} end)"
    ));
    assert_light(picture.at(-4.0, 4.0), [0.1, 0.0, 1.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn earlier_steps_fade_to_a_hundredth_in_the_seconds_of_persist() {
    for look in ["sprite = 'disc'", "mesh = mesh.quad(), lit = false"] {
        let folder = staged(&format!(
            "stage {{ hz = 4, persist = 2, background = '#00f' }}
            one({{ {look} }}, {{ color = '#f00', position = vec3(-6, 0, 0), velocity = vec3(8, 0, 0) }})"
        ));
        let picture = render_in(&folder, &["--time", "1.25"]);
        for steps_ago in 0..5 {
            let left = 0.01f64.powf(f64::from(steps_ago) / 8.0);
            assert_light(picture.at(4.0 - 2.0 * f64::from(steps_ago), 0.0), [left, 0.0, 1.0 - left]);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_canvas_has_each_step_once_whatever_frames_are_saved() {
    let folder =
        staged("stage { persist = math.huge } sheet({ sprite = 'disc', blend = 'add' }, { alpha = 0.01 })");
    for (flags, last) in [("--fps 2", "2.png"), ("--fps 200", "200.png"), ("--from 0.9", "30.png")] {
        export(&folder, &format!("--time 1 --size 10x10 --out %d.png {flags}")).success();
        assert_light(Picture::open(&folder, last).at(0.0, 0.0), [0.6; 3]);
    }
}
