//! A graphics device that is lost ends the viewer with one clear error, and loses nothing that was tuned.

use std::process::Command;

use crate::common::{Folder, Outcome};
use crate::harness::*;

#[test]
#[ignore = "needs a display"]
fn a_lost_device_ends_the_viewer_with_its_cause_and_the_tuned_values() {
    let script = format!(
        "local params = fx.params {{ red = {{ 0, min = 0, max = 1, step = 1 }} }} {}",
        disc("vec3(params.red, 0, 0)")
    );
    let loader = Outcome::of(Command::new("cc").arg("-print-file-name=libvulkan.so.1")).stdout;
    for (call, flags) in
        [("vkQueueSubmit", &[][..]), ("vkQueueSubmit", &["--gpu"]), ("vkWaitSemaphores", &["--gpu"])]
    {
        let folder = Folder::with_script(&script);
        folder.write("losing.c", include_str!("losing.c"));
        let mut compile = Command::new("cc");
        compile.args("-shared -fPIC losing.c -o libvulkan.so.1 -ldl".split(' ')).current_dir(folder.root());
        Outcome::of(compile.arg(format!("-DLOADER={:?}", loader.trim()))).success();
        let mut viewer = Viewer::open_in(folder, flags, &[("LD_LIBRARY_PATH", "."), ("LOST_AT", call)]);
        viewer.sees(CENTRE, [0, 0, 0]);
        viewer.sees_a_card(SIDEBAR);
        viewer.click(FIRST_SLIDER_END);
        viewer.sees(CENTRE, [255, 0, 0]);
        viewer.folder.write("lose", "");
        assert_eq!(viewer.running.status(), Some(1));
        let printed = Vec::from_iter(viewer.running.stderr.iter()).join("\n");
        assert!(printed.contains("error: the graphics device failed: it was lost"), "{printed}");
        assert!(printed.contains("main.lua were not saved: --set red=1"), "{printed}");
        assert!(!printed.contains("panic") && !printed.contains("Ennead itself"), "{printed}");
    }
}
