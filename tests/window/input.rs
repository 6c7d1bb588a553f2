//! What the system does to a window: taking its keyboard, and resizing it.

use crate::harness::*;

#[test]
#[ignore = "needs a display"]
fn the_systems_key_lets_go_of_the_scripts_keys() {
    let viewer = Viewer::open(&disc("if fx.input.down('w') then '#f00' else '#00f'"), &[]);
    viewer.sees(CENTRE, [0, 0, 255]);
    xdotool("keydown w").success();
    viewer.sees(CENTRE, [255, 0, 0]);
    xdotool("keydown Super_L").success();
    viewer.sees(CENTRE, [0, 0, 255]);
    xdotool("keyup w keyup Super_L").success();
}

#[test]
#[ignore = "needs a display"]
fn the_window_is_resized_while_the_gpu_steps() {
    let busy = "fx.emitter { rate = 2e4, init = { lifetime = { 0.1, 0.2 }, alpha = 0, size = 0 } }";
    let viewer = Viewer::open(&format!("{busy} {}", disc("'#f00'")), &["--gpu", "--hz", "2000"]);
    viewer.sees(CENTRE, [255, 0, 0]);
    for width in (900..1100).step_by(20) {
        xdotool(&format!("windowsize --sync {} {width} 600", viewer.window)).success();
        // The disc's radius is a tenth of the height.
        viewer.sees((width / 2 + 55, 300), [255, 0, 0]);
    }
}
