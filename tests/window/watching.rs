//! The picture follows saves, the camera and the time bar, and the panels keep to themselves.

use crate::common::running::eventually;
use crate::common::{Folder, Outcome};
use crate::harness::*;

#[test]
#[ignore = "needs a display"]
fn a_save_changes_the_picture_and_a_broken_one_is_shown_over_it() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.folder.write("main.lua", disc("vec3(0, 0, 1)"));
    viewer.sees(CENTRE, [0, 0, 255]);

    viewer.folder.write("main.lua", "fx.emitter {");
    viewer.sees_a_card(FAULT_CARD);
    viewer.sees(CENTRE, [0, 0, 255]);
    viewer.folder.write("main.lua", disc("vec3(0, 1, 0)"));
    viewer.sees(CENTRE, [0, 255, 0]);
    viewer.sees(FAULT_CARD, WHITE);
}

#[test]
#[ignore = "needs a display"]
fn in_replay_mode_an_edit_to_init_changes_a_paused_picture() {
    let script = |color| {
        let emitter = format!(
            "fx.emitter {{ sprite = 'disc', init = {{ color = '{color}' }} }}:emit(1, {{ lifetime = 1e9 }})"
        );
        staged(&emitter).replace("bloom", "reload = 'replay', bloom")
    };
    let viewer = Viewer::open(&script("#f00"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.press("F5");
    viewer.folder.write("main.lua", script("#00f"));
    viewer.sees(CENTRE, [0, 0, 255]);
}

#[test]
#[ignore = "needs a display"]
fn a_particle_is_drawn_on_its_way_from_one_step_to_the_next() {
    // No step finds it near the middle.
    let script = staged(
        "fx.emitter { sprite = 'disc', process = function(p) p.position = -p.position end }
            :emit(1, { position = vec3(4, 0, 0), color = '#f00', lifetime = math.huge, size = 4 })",
    );
    Viewer::open(&script, &["--hz", "1"]).sees(CENTRE, [255, 0, 0]);
}

#[test]
#[ignore = "needs a display"]
fn the_script_hears_the_scene_but_not_the_panels_or_the_shortcuts() {
    let script = staged(
        "fx.emitter {}
        fx.on('key', function(key) print('heard ' .. key) end)
        fx.on('click', function(at) print(('heard %.1f %.1f at %.2f'):format(at.x, at.y, fx.input.mouse.y)) end)",
    );
    let viewer = Viewer::open(&script, &[]);
    viewer.sees(CENTRE, WHITE);
    viewer.sees_a_card(SIDEBAR);
    viewer.click(SIDEBAR);
    viewer.press("End Tab space Left w");
    // 72 pixels are one unit.
    viewer.click((CENTRE.0 + 144, CENTRE.1 - 180));
    for heard in ["tab", "space", "left", "w", "2.0 2.5 at 0.75"] {
        assert_eq!(viewer.running.message("heard"), format!("heard {heard}"));
    }
}

#[test]
#[ignore = "needs a display"]
fn the_pointer_is_on_the_scripts_own_plane_from_the_first_step() {
    let viewer = Viewer::open("not yet Lua", &[]);
    viewer.point_at((CENTRE.0 + 320, CENTRE.1));
    viewer.sees_a_card(FAULT_CARD);
    let script =
        "fx.scene { camera = { position = vec3(100, 0, 19.3), target = vec3(100, 0, 7), height = 9 } }
        fx.emitter {}
        fx.on('step', function()
          if fx.input.mouse.x > 0.6 then print('at', math.round(fx.input.pointer.x), fx.input.pointer.z) end
        end)";
    viewer.folder.write("main.lua", script);
    // The picture is 16 wide.
    for _ in 0..30 {
        assert_eq!(viewer.running.message("at\t"), "at\t104\t7");
    }
}

#[test]
#[ignore = "needs a display"]
fn a_slider_sets_its_parameter() {
    let params = "local params = fx.params { red = { 0, min = 0, max = 1, step = 1 } }";
    let viewer = Viewer::open(&format!("{params} {}", disc("vec3(params.red, 0, 1)")), &[]);
    viewer.sees(CENTRE, [0, 0, 255]);
    viewer.sees_a_card(SIDEBAR);
    viewer.click(FIRST_SLIDER_END);
    viewer.sees(CENTRE, [255, 0, 255]);
}

#[test]
#[ignore = "needs a display"]
fn the_time_bar_goes_back_and_a_step_goes_on() {
    let script = disc("fx.time < 2 and vec3(1, 0, 0) or vec3(0, 0, 1)");
    let viewer = Viewer::open(&script, &[]);
    viewer.sees(CENTRE, [0, 0, 255]);
    viewer.press("F5");
    viewer.click((TRACK_START.0 + 10, TRACK_START.1));
    viewer.sees(CENTRE, [255, 0, 0]);
    // A restart while paused stays at 0, where nothing has been born.
    viewer.press("F4");
    viewer.sees(CENTRE, WHITE);
    viewer.press("F7");
    viewer.sees(CENTRE, [255, 0, 0]);
}

#[test]
#[ignore = "needs a display"]
fn in_a_narrow_window_the_track_has_a_row_of_its_own() {
    let viewer = Viewer::open(&disc("fx.time < 2 and vec3(1, 0, 0) or vec3(0, 0, 1)"), &[]);
    viewer.sees(CENTRE, [0, 0, 255]);
    xdotool(&format!("windowsize --sync {} 420 720", viewer.window)).success();
    let (centre, track_start) = ((210, CENTRE.1), (28, TRACK_START.1 - 31));
    viewer.sees(centre, [0, 0, 255]);
    viewer.sees_a_card((15, track_start.1));
    viewer.press("F5");
    viewer.click(track_start);
    viewer.sees(centre, [255, 0, 0]);
}

#[test]
#[ignore = "needs a display"]
fn a_click_opens_a_particle_and_escape_closes_it() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.click(CENTRE);
    viewer.sees_a_card(INSPECTOR);
    viewer.press("Escape");
    viewer.sees(INSPECTOR, WHITE);
}

#[test]
#[ignore = "needs a display"]
fn home_frames_an_effect_and_a_screenshot_has_no_panels() {
    // With a prewarm, even the first picture has a particle to frame.
    let script = disc("vec3(1, 0, 0)").replace("size = 2", "size = 2, position = vec3(500, 0, 0)");
    let viewer = Viewer::open(&script.replace("bloom", "prewarm = 1, bloom"), &[]);
    viewer.sees(CENTRE, WHITE);
    viewer.folder.write("main-1.png", "taken");
    viewer.press("Home");
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.press("F12");
    let shot =
        eventually("the screenshot", || image::open(viewer.folder.path("main-2.png")).ok()).into_rgb8();
    assert_eq!([CENTRE, SIDEBAR].map(|(x, y)| shot.get_pixel(x, y).0), [[255, 0, 0], WHITE]);
    assert_eq!(viewer.folder.read("main-1.png"), "taken");
}

#[test]
#[ignore = "needs a display"]
fn a_drag_moves_the_scene_with_the_pointer_even_straight_after_a_panel() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.click(SIDEBAR);
    let to = format!("mousemove --window {}", viewer.window);
    xdotool(&format!("{to} 600 500 mousedown 3 {to} 900 400 mouseup 3")).success();
    viewer.sees((CENTRE.0 + 300, CENTRE.1 - 100), [255, 0, 0]);
    // Half a turn, at 0.005 radians a pixel, puts it on the other side.
    xdotool(&format!("{to} 400 500 mousedown 1 {to} 1028 500 mouseup 1")).success();
    viewer.sees((CENTRE.0 - 300, CENTRE.1 - 100), [255, 0, 0]);
}

#[test]
#[ignore = "needs a display"]
fn a_stuck_script_leaves_the_window_responsive() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &["--max-seconds", "1000"]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.folder.write("main.lua", disc("print('stuck') while true do end"));
    viewer.running.message("stuck");
    viewer.press("F2");
    viewer.sees(SIDEBAR, WHITE);
    viewer.folder.write("main.lua", disc("vec3(0, 0, 1)"));
    viewer.sees(CENTRE, [0, 0, 255]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_outlives_being_shrunk_and_hidden() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    let window = &viewer.window;
    xdotool(&format!(
        "windowsize {window} 1 1 sleep 0.5 windowsize {window} 90 40 sleep 0.5 windowunmap {window}"
    ))
    .success();
    viewer.folder.write("main.lua", disc("vec3(0, 0, 1)"));
    xdotool(&format!("sleep 0.5 windowmap --sync {window} windowsize --sync {window} 1280 720")).success();
    viewer.sees(CENTRE, [0, 0, 255]);
}

#[test]
#[ignore = "needs a display"]
fn what_stops_the_viewer_from_starting_is_one_sentence() {
    let folder = Folder::with_script("fx.params { speed = 1 } fx.emitter {}");
    let failure = |flags: &[&str], variables: &[(&str, &str)], status| {
        let mut command = folder.command(&[&["run", "main.lua"], flags].concat());
        command.env_remove("WAYLAND_DISPLAY").envs(variables.iter().copied());
        let message = Outcome::of(command.env("XDG_RUNTIME_DIR", folder.root())).failure(status);
        assert_eq!(message.lines().count(), 1, "{message}");
        message
    };
    assert!(
        failure(&[], &[("VK_ICD_FILENAMES", "none"), ("VK_DRIVER_FILES", "none")], 1)
            .contains("no graphics driver")
    );
    assert!(failure(&[], &[("DISPLAY", "not a display")], 1).contains("cannot open a window"));
    assert!(failure(&[], &[("WAYLAND_DISPLAY", "gone")], 1).contains("unset WAYLAND_DISPLAY"));
    assert!(failure(&["--set", "sped=1"], &[], 2).contains("did you mean 'speed'"));
}

#[test]
#[ignore = "needs a display"]
fn the_wheel_zooms_in_on_the_pointer_even_after_the_camera_is_reset() {
    let viewer = Viewer::open(&disc("vec3(1, 0, 0)"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    // The disc's radius is 72 pixels, and five notches make it 1.0025^200 times that: 118.
    let [left, right] = [(540, 360), (740, 360)];
    viewer.sees(left, WHITE);
    xdotool(&format!(
        "mousemove --window {} 640 360 sleep 0.3 key End sleep 0.3 click --repeat 5 4",
        viewer.window
    ))
    .success();
    viewer.sees(left, [255, 0, 0]);
    viewer.sees(right, [255, 0, 0]);
}

/// Types each of `edits` into a parameter's field, and gives the first value that it changes to.
fn value_after(edits: &[&str]) -> String {
    let script = staged(
        "local params = fx.params { g = 9.80665 } fx.emitter {}
        local last fx.on('step', function() if params.g ~= last then last = params.g print('g is ' .. last) end end)",
    );
    let viewer = Viewer::open(&script, &[]);
    assert!(viewer.running.message("g is").ends_with("9.80665"));
    viewer.point_at(FIRST_SLIDER_END);
    viewer.sees(FIRST_FIELD, FIELD_UNDER_POINTER);
    for keys in edits {
        viewer.click(FIRST_SLIDER_END);
        viewer.sees(FIRST_FIELD, FIELD_IN_USE);
        viewer.press(keys);
        viewer.sees(FIRST_FIELD, FIELD_UNDER_POINTER);
    }
    viewer.running.message("g is").replace("g is ", "")
}

#[test]
#[ignore = "needs a display"]
fn a_number_changes_only_when_one_is_typed_and_entered() {
    assert_eq!(value_after(&["Return", "9 Escape", "3 Return"]), "3");
}

#[test]
#[ignore = "needs a display"]
fn a_number_can_be_copied_and_pasted() {
    assert_eq!(value_after(&["ctrl+a ctrl+c Escape", "ctrl+v 5 Return"]), "9.8075");
}

#[test]
#[ignore = "needs a display"]
fn a_pixel_that_fails_is_shown_and_the_next_save_mends_it() {
    let script = |body: &str| {
        staged(&format!(
            "fx.emitter {{ pixel = function(p, f) {body} end }}:emit(1, {{ lifetime = math.huge, size = 2 }})"
        ))
    };
    let viewer = Viewer::open(&script("return '#f00', 1"), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.folder.write("main.lua", script("print(f.uv)"));
    viewer.sees_a_card(FAULT_CARD);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.folder.write("main.lua", script("local x = f.uv.x while x < 2 do x = x / 2 end return x"));
    viewer.sees(CENTRE, [255, 0, 255]);
    viewer.sees_a_card(FAULT_CARD);
    viewer.folder.write("main.lua", script("return '#00f', 1"));
    viewer.sees(CENTRE, [0, 0, 255]);
    viewer.sees(FAULT_CARD, WHITE);
}

#[test]
#[ignore = "needs a display"]
fn a_canvas_has_every_step_however_slow_the_frames_are() {
    // 120 steps each leave 99% of the light, which comes to 0.299, or 149 in sRGB.
    let viewer = Viewer::open(
        &staged(
            "fx.scene { hz = 120, persist = math.huge }
            fx.emitter { sprite = 'disc' }:emit(1, { lifetime = 1.004, size = 2, color = '#000', alpha = 0.01 })",
        ),
        &["--full-quality"],
    );
    viewer.sees(CENTRE, [149; 3]);
}

#[test]
#[ignore = "needs a display"]
fn the_view_follows_the_scripts_camera_until_a_drag_and_again_after_end() {
    let moves = "fx.on('key', function(key)
        local x = tonumber(key) or 0 fx.camera.position, fx.camera.target = vec3(x, 0, 10), vec3(x, 0, 0) end)";
    let viewer = Viewer::open(&format!("{} {moves}", disc("'#f00'")), &[]);
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.press("2");
    viewer.sees((CENTRE.0 - 144, CENTRE.1), [255, 0, 0]);
    viewer.point_at((900, 200));
    xdotool("sleep 0.3 mousedown 3 sleep 0.3 mousemove_relative 0 144 sleep 0.3 mouseup 3").success();
    viewer.press("0");
    viewer.sees((CENTRE.0 - 144, CENTRE.1 + 144), [255, 0, 0]);
    viewer.press("End");
    viewer.sees(CENTRE, [255, 0, 0]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_shows_what_render_draws() {
    let script = "fx.scene { background = '#0a1430' }
        fx.object { mesh = mesh.cube_sphere(6, 3), color = '#4080c0', pixel = fx.look.rim() }
        fx.object { mesh = mesh.torus(), scale = 12, alpha = 0.5 }
        local still = { lifetime = math.huge, color = vec3(5, 2, 1), shape.sphere { radius = 7 } }
        fx.emitter { bursts = { { count = 9 } }, init = still, light = { radius = 4 }, ribbon = { width = 0.2 } }
        fx.emitter { bursts = { { count = 2 } }, init = still, blend = 'distort' }";
    let viewer = Viewer::open(script, &["--full-quality"]);
    viewer.folder.run(&["render", "main.lua", "--time", "1", "--out", "a.png"]).success();
    let rendered = image::open(viewer.folder.path("a.png")).unwrap().into_rgb8();
    assert!(rendered.pixels().any(|pixel| pixel[0] > 200));
    viewer.press("F2");
    eventually("the same picture", || {
        viewer.picture().iter().zip(rendered.iter()).all(|(a, b)| a.abs_diff(*b) <= 1).then_some(())
    });
}

#[test]
#[ignore = "needs a display"]
fn a_canvas_keeps_its_detail_through_a_smaller_window() {
    let stripes = "fx.scene { persist = math.huge } fx.emitter { pixel = function(p, f) return f.uv.x * 72 // 1 % 2, 1 end }
        :emit(1, { lifetime = 0.2, size = 2, position = vec3(0.001, 0, 0) })";
    let viewer = Viewer::open(&staged(stripes), &[]);
    for [width, height] in [[1280, 720], [128, 72], [1280, 720]] {
        xdotool(&format!("windowsize --sync {} {width} {height} sleep 1", viewer.window)).success();
    }
    // Each stripe is two pixels wide.
    (0..4).for_each(|stripe| viewer.sees((CENTRE.0 + 2 * stripe, CENTRE.1), [255 * (stripe % 2) as u8; 3]));
}

#[test]
#[ignore = "needs a display"]
fn on_the_gpu_a_particle_is_framed_inspected_and_changed_by_a_save() {
    let script = |color: &str| {
        disc(color)
            .replace("size = 2", "size = 2, position = vec3(500, 0, 0)")
            .replace("bloom", "prewarm = 1, bloom")
    };
    let mut viewer = Viewer::open(&script("vec3(1, 0, 0)"), &["--gpu"]);
    viewer.sees(CENTRE, WHITE);
    viewer.press("Home");
    viewer.sees(CENTRE, [255, 0, 0]);
    viewer.click(CENTRE);
    viewer.sees_a_card(INSPECTOR);
    viewer.press("Escape");
    viewer.folder.write("main.lua", script("vec3(0, 0, 1)"));
    viewer.sees(CENTRE, [0, 0, 255]);
    viewer.press("ctrl+q");
    assert_eq!(viewer.running.status(), Some(0));
}
