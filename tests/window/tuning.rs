//! Values are dragged, undone and saved into the script.

use crate::harness::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const PURPLE: [u8; 3] = [255, 0, 255];
const FIRST_SLIDER_START: (u32, u32) = (148, 133);
const FIRST_RESET: (u32, u32) = (129, 133);
/// For a first parameter: the left and right ends of its keys, and the top and bottom of a plot.
const KEYS: [u32; 4] = [31, 309, 156, 216];
const DIALOG: (u32, u32) = (425, 360);

fn with_slider() -> (Viewer, String) {
    let params = "local params = fx.params {\r\n  red = { 0, min = 0, max = 1, step = 1 }, -- é\r\n}";
    let script = format!("{params} {}", disc("vec3(params.red, 0, 1)"));
    let viewer = Viewer::open(&script, &[]);
    viewer.sees(CENTRE, BLUE);
    viewer.sees_a_card(SIDEBAR);
    viewer.drag(1, FIRST_SLIDER_START, FIRST_SLIDER_END);
    viewer.sees(CENTRE, PURPLE);
    (viewer, script)
}

#[test]
#[ignore = "needs a display"]
fn a_drag_is_undone_redone_reset_and_saved() {
    let (viewer, script) = with_slider();
    for (keys, color) in [("ctrl+z", BLUE), ("ctrl+shift+z", PURPLE), ("ctrl+z", BLUE), ("ctrl+y", PURPLE)] {
        viewer.press(keys);
        viewer.sees(CENTRE, color);
    }
    viewer.click(FIRST_RESET);
    viewer.sees(CENTRE, BLUE);
    viewer.press("ctrl+z");
    viewer.sees(CENTRE, PURPLE);
    viewer.press("ctrl+s");
    viewer.finds_in_script(&script.replace("{ 0, min", "{ 1, min"));
    viewer.sees(CENTRE, PURPLE);
}

#[test]
#[ignore = "needs a display"]
fn a_number_that_is_being_typed_is_saved_too() {
    let (viewer, _) = with_slider();
    viewer.click(FIRST_FIELD);
    viewer.press("ctrl+a 7 ctrl+s");
    viewer.finds_in_script("{ 7, min");
    viewer.click(FIRST_FIELD);
    viewer.press("ctrl+a 8 ctrl+q");
    viewer.sees_a_card(DIALOG);
}

#[test]
#[ignore = "needs a display"]
fn a_value_that_was_tuned_later_is_saved_after_going_back() {
    let (viewer, _) = with_slider();
    viewer.press("F5");
    viewer.click((TRACK_START.0 + 4, TRACK_START.1));
    viewer.sees(CENTRE, BLUE);
    viewer.press("ctrl+s");
    viewer.finds_in_script("{ 1, min");
}

#[test]
#[ignore = "needs a display"]
fn closing_with_changes_asks_first() {
    for (answer, value) in [(None, "{ 1, min"), (Some((580, 404)), "{ 0, min")] {
        let (mut viewer, _) = with_slider();
        viewer.press("ctrl+q");
        viewer.sees_a_card(DIALOG);
        viewer.press("Escape");
        viewer.sees(DIALOG, WHITE);
        viewer.press("ctrl+q");
        viewer.sees_a_card(DIALOG);
        answer.map_or_else(|| viewer.press("Return"), |button| viewer.click(button));
        assert_eq!(viewer.running.status(), Some(0));
        assert!(viewer.folder.read("main.lua").contains(value));
    }
}

#[test]
#[ignore = "needs a display"]
fn what_cannot_be_saved_is_shown_and_keeps_the_window_open() {
    let params = "local params = fx.params { red = { 1 - 1, min = 0, max = 1, step = 1 } }";
    let viewer = Viewer::open(&format!("{params} {}", disc("vec3(params.red, 0, 1)")), &[]);
    viewer.sees(CENTRE, BLUE);
    viewer.click(FIRST_SLIDER_END);
    viewer.sees(CENTRE, PURPLE);
    viewer.press("ctrl+q");
    viewer.sees_a_card(DIALOG);
    viewer.press("Return");
    assert!(
        viewer.running.message("not saved").contains("main.lua:1: the script works out 'red' from `1 - 1`")
    );
    assert_eq!(viewer.running.message("red ="), "red = 1,");
    viewer.sees_a_card(DIALOG);
}

#[test]
#[ignore = "needs a display"]
fn a_curves_keys_are_dragged_added_and_removed() {
    let [left, right, top, bottom] = KEYS;
    let params = "local params = fx.params { red = curve { 0, 1 } }";
    let viewer = Viewer::open(&format!("{params} {}", disc("vec3(params.red(0), 0, params.red(0.5))")), &[]);
    // Half of the light is 188 in sRGB.
    viewer.sees(CENTRE, [0, 0, 188]);
    viewer.drag(1, (left, bottom), (left, top));
    viewer.sees(CENTRE, PURPLE);
    viewer.press("ctrl+s");
    viewer.finds_in_script("curve { 1, 1 }");
    viewer.click((left.midpoint(right), bottom));
    viewer.sees(CENTRE, RED);
    viewer.drag(3, (right, top), (right, top));
    viewer.press("ctrl+s");
    viewer.finds_in_script("curve { { 0, 1 }, { 0.5, 0 } }");
    viewer.sees(CENTRE, RED);
}

#[test]
#[ignore = "needs a display"]
fn a_gradients_key_and_a_ranges_end_are_dragged() {
    let [left, right, top, _] = KEYS;
    let params = "local params = fx.params { tint = curve { '#f00', '#00f' }, span = { range = { 2, 4 }, min = 0, max = 10 } }";
    let viewer = Viewer::open(&format!("{params} {}", disc("params.tint(0.5)")), &[]);
    viewer.sees(CENTRE, [188, 0, 188]);
    viewer.drag(1, (224, 196), (300, 196));
    // It can be taken back from on top of its neighbour.
    viewer.drag(1, (right, top + 16), (left, top + 16));
    viewer.drag(1, (left, top + 16), (left.midpoint(right), top + 16));
    viewer.sees(CENTRE, BLUE);
    viewer.press("ctrl+s");
    viewer.finds_in_script("curve { { 0, '#f00' }, { 0.5, '#00f' } }, span = { range = { 2, 10 },");
}

#[test]
#[ignore = "needs a display"]
fn a_handle_is_dragged_in_the_plane_and_along_an_axis() {
    let params = "local params = fx.params { at = { vec3(0, 0, 0), handle = true } }";
    let viewer = Viewer::open(&format!("{params} {}", disc("'#f00' p.position = params.at")), &[]);
    // Clear of the handle's own marks. 72 pixels are one unit.
    let beside = |(x, y): (u32, u32)| (x + 30, y + 35);
    viewer.sees(beside(CENTRE), RED);
    let moved = (CENTRE.0 + 144, CENTRE.1 - 72);
    viewer.drag(1, CENTRE, moved);
    viewer.sees(beside(moved), RED);
    viewer.drag(1, (moved.0, moved.1 - 64), (moved.0 + 100, moved.1 - 64 + 216));
    viewer.press("ctrl+s");
    viewer.finds_in_script("at = { vec3(2, -2, 0), handle");
    viewer.sees(beside((moved.0, moved.1 + 216)), RED);
    // The right button still moves the camera.
    viewer.drag(3, (moved.0, moved.1 + 216), CENTRE);
    viewer.sees(beside(CENTRE), RED);
    viewer.press("End");
    viewer.sees(beside(CENTRE), WHITE);
}

#[test]
#[ignore = "needs a display"]
fn paused_in_replay_mode_a_slider_changes_the_picture() {
    let params = "local params = fx.params { red = { 0, min = 0, max = 1, step = 1 } }";
    let script = format!("{params} {} fx.scene {{ reload = 'replay' }}", disc("vec3(params.red, 0, 1)"));
    let viewer = Viewer::open(&script, &[]);
    viewer.sees(CENTRE, BLUE);
    viewer.press("F5");
    viewer.click(FIRST_SLIDER_END);
    viewer.sees(CENTRE, PURPLE);
}

#[test]
#[ignore = "needs a display"]
fn emitters_are_muted_and_soloed() {
    let script = "for x, color in { '#f00', '#00f' } do
        fx.emitter { sprite = 'disc' }:emit(1, { lifetime = math.huge, color = color, position = vec3(2 * x - 2, 0, 0) }) end";
    let (viewer, second) = (Viewer::open(&staged(script), &[]), (CENTRE.0 + 144, CENTRE.1));
    viewer.sees(second, BLUE);
    viewer.press("F5");
    viewer.click((70, 108));
    for (switch, colors) in [((50, 152), [WHITE, BLUE]), ((50, 152), [RED, BLUE]), ((31, 152), [RED, WHITE])]
    {
        viewer.click(switch);
        [CENTRE, second].into_iter().zip(colors).for_each(|(place, color)| viewer.sees(place, color));
    }
}

#[test]
#[ignore = "needs a display"]
fn the_track_fits_a_short_effect_zooms_and_marks_a_loop() {
    let script = staged(
        "fx.emitter { sprite = 'disc', process = function(p) p.color = p.age < 0.35 and '#f00' or '#00f' end }:emit(1, { lifetime = 0.7 })
        fx.run(function() fx.wait(0.1) print('lap') end)",
    );
    let (viewer, (x, y)) = (Viewer::open(&script, &[]), TRACK_START);
    (0..2).for_each(|_| drop(viewer.running.message("lap")));
    viewer.press("F5");
    // The track is about 800 pixels long.
    for (along, color) in [(600, BLUE), (200, RED)] {
        viewer.click((x + along, y));
        viewer.sees(CENTRE, color);
    }
    viewer.point_at((x + 600, y));
    xdotool("sleep 0.3 click --repeat 5 4 sleep 1").success();
    viewer.click((x + 200, y));
    viewer.sees(CENTRE, BLUE);
    // A lap of the loop has no step from before its start to show.
    viewer.drag(3, (x + 100, y), (x + 650, y));
    viewer.press("F5");
    for _ in 0..8 {
        std::thread::sleep(std::time::Duration::from_millis(230));
        assert_eq!(viewer.picture().get_pixel(CENTRE.0, CENTRE.1).0, BLUE);
    }
}
