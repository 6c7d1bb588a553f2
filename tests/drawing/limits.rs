//! Within the limits a picture is whole, and past them there is an error.

use crate::picture::{Picture, assert_light, render, render_in, staged};

#[test]
#[ignore = "needs a graphics driver"]
fn under_any_data_limit_all_is_drawn_or_the_command_fails() {
    let folder = staged("fx.emitter { init = { size = 0.1, shape.box { size = 8 } } }:emit(100000)");
    for side in ["--gpu=false", "--gpu"] {
        let (whole, mut endings) = (render_in(&folder, &[side]), Vec::new());
        for limit in ["6", "8", "11", "32"] {
            let flags =
                ["--time", "0.1", "--size", "100x100", "--out", "limited.png", side, "--max-data", limit];
            let stderr = folder.run(&[&["render", "main.lua"], &flags[..]].concat()).stderr;
            if folder.path("limited.png").exists() {
                assert!(
                    stderr.is_empty() && Picture::open(&folder, "limited.png") == whole,
                    "{side} {limit}: {stderr}"
                );
                std::fs::remove_file(folder.path("limited.png")).unwrap();
            } else {
                assert!(
                    stderr.contains("main.lua:") && stderr.contains("--max-data"),
                    "{side} {limit}: {stderr}"
                );
            }
            endings.push(stderr);
        }
        assert!(endings[2].contains("nothing is drawn") && endings[3].is_empty(), "{side}: {endings:?}");
    }
}

/// Each loop takes two turns, which add 1 / 80. Mesa's time to build them once doubled with each.
#[test]
#[ignore = "needs a graphics driver"]
fn a_pixel_may_have_forty_loops_in_a_row() {
    let loops = "i = f.uv.x / 2 while i < 2 do i += 1 sum += 1 / 160 end\n".repeat(40);
    let picture =
        render(&format!("sheet {{ pixel = function(p, f) local sum, i = 0, 0\n{loops} return sum, 1 end }}"));
    assert_light(picture.at(0.0, 0.0), [0.5; 3]);
}
