//! Where a particle is drawn, and how large: `pivot`, `stretch`, `align`, and frames between steps.

use image::GenericImageView;

use crate::export::export;
use crate::picture::*;

const SQUARES: [&str; 2] = ["sprite = 'image.png'", "mesh = mesh.quad(), lit = false"];

fn white(script: &str) -> Picture {
    render_with(&[&[grey(255)]], script)
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_grows_and_turns_about_its_pivot() {
    for look in SQUARES {
        let turned = |angle| {
            white(&format!(
                "one({{ {look}, pivot = vec3(0, -0.5, 0) }}, {{ scale = vec3(2, 4, 1), angle = {angle} }})"
            ))
        };
        turned("0").assert_extent([-1.0, 0.0, 1.0, 4.0]);
        turned("math.pi / 2").assert_extent([-4.0, -1.0, 0.0, 1.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn stretch_adds_length_along_the_velocity() {
    for look in SQUARES {
        let script = format!(
            "one({{ {look}, stretch = 0.3 }}, {{ size = 2, position = vec3(-1, 0, 0), velocity = vec3(10, 0, 0) }})"
        );
        white(&script).assert_extent([-2.5, -1.0, 2.5, 1.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn heading_points_a_mesh_along_its_velocity() {
    let picture = render(
        "one({ mesh = mesh.cone(), lit = false, align = 'heading' }, { size = 4, position = vec3(0.1, 0, 0), velocity = vec3(-1, 0, 0) })",
    );
    assert!(
        picture.at(1.5, 1.5).x == 1.0 && picture.at(-1.5, 1.5).x == 0.0 && picture.at(-1.5, 0.0).x == 1.0
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_upright_sprite_turns_about_y_alone() {
    // Seen from 60 degrees above, it is half as high.
    white(
        "stage { camera = { position = vec3(3, 5 * math.sqrt(3), 4) * 100, height = 10 } }
        one({ sprite = 'image.png', align = 'upright' }, { size = 8 })",
    )
    .assert_extent([-4.0, -2.0, 4.0, 2.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn sizes_and_colours_blend_between_steps() {
    let folder = staged(
        "fx.emitter { sprite = 'disc', init = { size = 1, lifetime = 2, color = '#f00' }, target = { size = 17, color = '#ff0' } }:emit(1)",
    );
    export(&folder, "--hz 4 --time 1 --sheet 8x1 --size 100x100 --out a.png").success();
    let sheet = Picture::open(&folder, "a.png").0;
    for cell in 0..8 {
        let (picture, time) =
            (Picture(sheet.view(100 * cell, 0, 100, 100).to_image()), f64::from(cell + 1) / 8.0);
        let radius = (1.0 + 8.0 * time) / 2.0;
        picture.assert_extent([-radius, -radius, radius, radius]);
        assert_light(picture.at(0.0, 0.0), [1.0, time / 2.0, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn without_interpolation_a_frame_shows_a_whole_step() {
    for look in ["sprite = 'disc'", "mesh = mesh.quad(), lit = false"] {
        let folder = staged(&format!(
            "one({{ {look}, interpolate = false, process = function(p) p.size = 1 + p.age end }}, {{ velocity = vec3(2, 0, 0) }})"
        ));
        render_in(&folder, &["--hz", "2", "--time", "0.75"]).assert_extent([1.0, -1.0, 3.0, 1.0]);
    }
}
