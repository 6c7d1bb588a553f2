//! `ennead render` bakes for other programs: loops, motion blur, alpha, layers and linear light.

use image::GenericImageView;

use crate::common::Folder;
use crate::export::{MOVER, export};
use crate::picture::*;

#[test]
#[ignore = "needs a graphics driver"]
fn a_loop_draws_what_outlives_it_over_its_start() {
    // One is born half way through each lap, and lives through three more.
    let folder = staged(
        "local e = fx.emitter { sprite = 'disc', blend = 'add', init = { lifetime = 2.9, color = 0.5 * vector.one } }
        fx.run(function()
          fx.wait(0.5)
          while true do print('born') e:emit(1, { position = vec3(-4, 0, 0), velocity = vec3(3, 0, 0) }) fx.wait(1) end
        end)",
    );
    let outcome = export(&folder, "--time 1 --loop --fps 4 --size 100x100 --out %d.png").success();
    assert_eq!(outcome.stderr, "born\n");
    for (name, places) in
        [("4.png", [-2.5, 0.5, 3.5]), ("1.png", [-1.75, 1.25, 4.25]), ("3.png", [-3.25, -0.25, 2.75])]
    {
        let picture = Picture::open(&folder, name);
        places.into_iter().for_each(|x| assert_light(picture.at(x, 0.0), [0.5; 3]));
        let discs = picture.total().x / (0.5 * std::f64::consts::PI * 25.0);
        assert!((discs - 3.0).abs() < 0.1, "{name}: {discs}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_steady_rate_is_as_steady_across_the_seam_with_persist_too() {
    // Ten are alive at any time. With `persist`, each step keeps a tenth of the last.
    for (persist, light) in [("0", 0.5), ("0.1", 0.5 / 0.9)] {
        let folder = staged(&format!(
            "stage {{ hz = 20, persist = {persist}, prewarm = 3 }}
            fx.emitter {{ rate = 20, sprite = 'disc', blend = 'add', init = {{ lifetime = 0.49, size = 9, alpha = 0.05 }} }}"
        ));
        export(&folder, "--time 0.2 --loop --fps 20 --size 10x10 --out %d.png").success();
        (1..=4).for_each(|frame| {
            assert_light(Picture::open(&folder, &format!("{frame}.png")).at(0.0, 0.0), [light; 3])
        });
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn what_never_ends_cannot_loop() {
    for (script, words) in [
        (
            "fx.emitter { rate = 1 }\nfx.emitter { name = 'stars', rate = 9, init = { lifetime = 99 } }",
            "main.lua:2: emitter 'stars' still has particles after 16 laps",
        ),
        ("fx.emitter { rate = 1 } fx.scene { persist = math.huge }", "`persist` is longer"),
    ] {
        let folder = Folder::with_script(script);
        let message = export(&folder, "--time 1 --loop --out a.gif").failure(1);
        assert!(message.contains(words), "{message}");
        assert_eq!(folder.names(), ["main.lua"]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_shutter_spreads_light_evenly_over_the_path() {
    // In the half second up to the picture, a square 2 wide goes from x = -4 to 4.
    let folder = staged(
        "one({ mesh = square, lit = false }, { size = 2, position = vec3(-12, 0, 0), velocity = vec3(16, 0, 0) })",
    );
    let picture = render_in(&folder, &["--time", "1", "--fps", "1", "--shutter", "0.5"]);
    for (x, share) in [(-2.0, 0.25), (0.0, 0.25), (2.5, 0.25), (4.0, 0.125), (-4.0, 0.125)] {
        assert_light(picture.at(x, 0.0), [share; 3]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_bake_with_linear_alpha_draws_as_its_source_did() {
    for (alpha, level) in [(0.05, 63), (0.2, 124), (0.5, 188)] {
        let folder = staged(&format!("sheet({{ sprite = 'disc' }}, {{ alpha = {alpha} }})"));
        let baked = render_in(&folder, &["--transparent", "--alpha", "linear"]);
        let again = render_with(&[&[baked.bytes(0.0, 0.0)]], "sheet { sprite = 'image.png' }");
        assert!(again.bytes(0.0, 0.0)[0].abs_diff(level) <= 1, "{alpha}: {:?}", again.bytes(0.0, 0.0));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn bloom_leaves_the_edges_of_a_transparent_cell_clear() {
    let folder = staged("stage { bloom = 2 } one({ sprite = 'disc' }, { size = 3, color = vec3(20, 8, 2) })");
    export(&folder, "--time 1 --sheet 2x1 --size 64x64 --transparent --out a.png").success();
    let sheet = Picture::open(&folder, "a.png").0;
    let is_edge = |x: u32, y: u32| [0, 63].contains(&(x % 64)) || [0, 63].contains(&y);
    assert!(sheet.enumerate_pixels().all(|(x, y, pixel)| !is_edge(x, y) || pixel[3] == 0));
    assert!(sheet[(14, 32)][3] > 20);
}

#[test]
#[ignore = "needs a graphics driver"]
fn only_draws_just_the_names_given() {
    let folder = staged(
        "for name, color in { red = '#f00', green = '#0f0' } do sheet({ name = name, sprite = 'disc', blend = 'add', soft = false }, { color = color }) end
        fx.object { name = 'blue', mesh = square, position = vec3(0, 0, -1), color = '#00f', lit = false }",
    );
    assert_light(render_in(&folder, &["--only", "green"]).at(0.0, 0.0), [0.0, 1.0, 0.0]);
    assert_light(render_in(&folder, &["--only", "red", "--only", "blue"]).at(0.0, 0.0), [1.0, 0.0, 1.0]);
    assert!(export(&folder, "--time 1 --only gren --out a.png").failure(2).contains("did you mean 'green'"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_exr_holds_linear_light_with_premultiplied_alpha() {
    let folder = staged(&format!(
        "stage {{ background = vec3(0, 0, 0.5) }} {MOVER}
        one({{ sprite = 'disc' }}, {{ position = vec3(0, 3, 0), size = 2, color = vec3(8, 2, 0), alpha = 0.25 }})
        one({{ sprite = 'disc', blend = 'add' }}, {{ position = vec3(0, -3, 0), size = 2, color = vec3(0, 3, 0) }})"
    ));
    export(&folder, "--time 0.1 --size 100x100 --transparent --out a_%04d.exr").success();
    export(&folder, "--time 0.1 --size 100x100 --out b.exr").success();
    let [clear, opaque] = ["a_0003.exr", "b.exr"].map(|name| image::open(folder.path(name)).unwrap());
    assert_eq!(opaque.dimensions(), (100, 100));
    let [clear, opaque] = [clear, opaque].map(|picture| picture.into_rgba32f());
    assert_eq!(
        [(50, 20), (50, 80), (90, 50)].map(|at| clear[at].0),
        [[2.0, 0.5, 0.0, 0.25], [0.0, 3.0, 0.0, 0.0], [0.0; 4]]
    );
    assert_eq!(opaque[(50, 20)].0, [2.0, 0.5, 0.375, 1.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_repeating_burst_does_not_blink_at_the_seam() {
    let folder = staged(
        "fx.emitter { sprite = 'disc', blend = 'add', bursts = { { count = 1, every = 0.1 } }, init = { lifetime = 0.2, size = 9, alpha = 0.25 } }",
    );
    export(&folder, "--time 0.4 --loop --fps 10 --size 10x10 --out %d.png").success();
    (1..=4).for_each(|frame| {
        assert_light(Picture::open(&folder, &format!("{frame}.png")).at(0.0, 0.0), [0.5; 3])
    });
}

#[test]
#[ignore = "needs a graphics driver"]
fn local_particles_of_earlier_laps_move_with_their_emitter() {
    let folder = staged(
        "local e = fx.emitter { space = 'local', rate = 40, sprite = 'disc', init = { position = vec3(3, 0, 0) } }
        fx.on('step', function() e.rotation = quat.euler(0, 0, 2 * math.pi * fx.time) end)",
    );
    export(&folder, "--time 1 --loop --fps 4 --size 100x100 --out %d.png").success();
    Picture::open(&folder, "1.png").assert_extent([-0.5, 2.5, 0.5, 3.5]);
}
