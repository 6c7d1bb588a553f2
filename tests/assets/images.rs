//! `fx.image`, `image:at`, `image:sample` and `shape.image`.

use ennead::Options;
use ennead::glam::{Vec3, vec3};
use image::ImageEncoder;

use crate::common::Folder;
use crate::harness::*;

#[test]
fn at_counts_from_the_bottom_left_and_blends_in_linear_light() {
    let folder = folder_with("a.png", quarters());
    folder.write("grey.png", png(1, &[[128, 128, 128, 51]]));
    passes(
        &folder,
        "local a = fx.image('a.png')
        assert(a.width == 2 and a.height == 2 and a.filter == 'linear' and not a.wrap and typeof(a) == 'image')
        near(a:at(0, 0), vec3(0, 0, 1)) near(a:at(0.25, 0.75), vec3(1, 0, 0)) near(a:at(9, 9), vec3(0, 1, 0))
        near(a:at(0.5, 0.75), vec3(0.5, 0.5, 0)) near(a:at(0.375, 1), vec3(0.75, 0.25, 0))
        near(a:at(0.5, 0.5), vec3(0.5, 0.5, 0.5))
        local tiled = fx.image(a, { wrap = true })
        near(tiled:at(0, 0.75), vec3(0.5, 0.5, 0)) near(tiled:at(-0.75, 3.25), vec3(0, 0, 1))
        local blocks = fx.image('a.png', { filter = 'nearest' })
        near(blocks:at(0.49, 0.51), vec3(1, 0, 0)) near(blocks:at(1, 0), vec3(1, 1, 1))
        near(fx.image(blocks, { wrap = true }):at(-1e-9, 1), vec3(1, 1, 1))
        local grey, alpha = fx.image('grey.png'):at(0.3, 0.9)
        near(grey, vector.one * ((128 / 255 + 0.055) / 1.055) ^ 2.4) near(alpha, 0.2)",
    );
}

#[test]
fn the_colour_of_a_clear_pixel_does_not_bleed() {
    passes(
        &folder_with("a.png", png(2, &[RED, [0, 255, 0, 0]])),
        "local a = fx.image('a.png')
        for _, u in { 0.3, 0.5, 0.7499999 } do
          local color, alpha = a:at(u, 0.5)
          near(color, vec3(1, 0, 0)) near(alpha, 1.5 - 2 * u)
        end
        local hidden, alpha = a:at(1, 0.5)
        near(hidden, vec3(0, 1, 0)) assert(alpha == 0 and a.coverage == 0.5)",
    );
}

#[test]
fn at_is_the_same_compiled_for_any_coordinates() {
    let noise = |at: u32| {
        at.wrapping_mul(0x9e37_79b9).to_be_bytes().map(|byte| if at.is_multiple_of(3) { 0 } else { byte })
    };
    let folder = folder_with("a.png", png(7, &(0..7 * 131).map(noise).collect::<Vec<_>>()));
    for options in ["", "wrap = true", "filter = 'nearest'", "filter = 'nearest', wrap = true"] {
        let dots = dots(
            &folder,
            &format!(
                "local a, odd = fx.image('a.png', {{ {options} }}), {{ 0 / 0, 1 / 0, -1 / 0, 1e30, 1e300, 0, 1, -1e-9 }}"
            ),
            3000,
            "init = function(p)
               local point = random.in_sphere() * 3
               p.color, p.alpha = a:at(odd[p.id % 50] or point.x, odd[p.id % 51] or point.y)
               p.position = a:at(0.3, 0.6)
             end",
        );
        assert!(dots.iter().all(|dot| dot.color.is_finite() && (0.0..=1.0).contains(&dot.alpha)));
        assert!(dots.iter().any(|dot| dot.alpha > 0.5));
    }
}

#[test]
fn every_pixel_can_be_reached_in_a_picture_with_more_than_an_f32_can_count() {
    let (width, height) = (8191, 2100);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::One);
    // Every other column is white, from the first.
    encoder.write_header().unwrap().write_image_data(&vec![0xaa; 1024 * height as usize]).unwrap();
    passes(
        &folder_with("a.png", bytes),
        "local a = fx.image('a.png', { filter = 'nearest' })
        for x = 0, 8190, 7 do near(a:at((x + 0.5) / 8191, 0.001).x, 1 - x % 2) end",
    );
}

#[test]
fn a_photograph_stands_upright_whatever_its_exif_orientation() {
    let stored = image::RgbImage::from_fn(32, 16, |x, y| image::Rgb([255 * u8::from(x < 16 && y < 8), 0, 0]));
    // Where EXIF 2.3 says that the first stored pixel is shown.
    let corners = [(0, 1), (1, 1), (1, 0), (0, 0), (0, 1), (1, 1), (1, 0), (0, 0)];
    for (orientation, (u, v)) in (1u8..).zip(corners) {
        let exif =
            [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]].concat();
        let mut bytes = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 100);
        encoder.set_exif_metadata(exif).unwrap();
        encoder.write_image(&stored, 32, 16, image::ExtendedColorType::Rgb8).unwrap();
        let width = if orientation <= 4 { 32 } else { 16 };
        passes(
            &folder_with("a.jpg", bytes),
            &format!(
                "local a = fx.image('a.jpg') assert(a.width == {width} and a.height == 48 - {width})
                near(a:at({u}, {v}).x, 1, 0.1) near(a:at(1 - {u}, {v}).x + a:at({u}, 1 - {v}).x, 0, 0.1)"
            ),
        );
    }
}

#[test]
fn particles_are_as_dense_as_the_picture_is_opaque_and_take_its_colours() {
    let folder = folder_with("a.png", png(4, &[RED, [9, 9, 9, 0], [0, 255, 0, 51], [128, 128, 128, 204]]));
    let dots = dots(&folder, "", 6000, "init = shape.image { image = 'a.png', size = 2 }");
    assert!(dots.iter().all(|dot| dot.position.abs().cmple(vec3(4.0, 1.0, 0.0)).all() && dot.alpha == 1.0));
    for (left, share) in [(-4.0, 0.5), (-2.0, 0.0), (0.0, 0.1), (2.0, 0.4)] {
        assert_share(&dots, share, |dot| (left..left + 2.0).contains(&dot.position.x));
    }
    assert_share(&dots, 0.125, |dot| dot.position.x < -3.0 && dot.position.y > 0.0);
    assert_colors(&dots, |at| {
        [Vec3::X, Vec3::NAN, Vec3::Y, Vec3::splat(HALF_GREY)][(at.x / 2.0 + 2.0) as usize]
    });
}

#[test]
fn a_picture_that_is_nearly_all_clear_loses_no_particle() {
    let mut pixels = vec![[0; 4]; 1000 * 500];
    (pixels[0], pixels[1000 * 500 - 1]) = ([255, 0, 0, 1], [0, 0, 255, 3]);
    let dots = dots(
        &folder_with("a.png", png(1000, &pixels)),
        "",
        2000,
        "init = shape.image { image = fx.image('a.png'), size = 500 }",
    );
    assert!(
        dots.iter().all(|dot| (dot.position.abs() - vec3(499.5, 249.5, 0.0)).abs().max_element() < 0.501)
    );
    assert_share(&dots, 0.25, |dot| dot.position.x < 0.0 && dot.position.y > 0.0);
    assert_colors(&dots, |at| if at.x < 0.0 { Vec3::X } else { Vec3::Z });
}

#[test]
fn the_shape_turns_with_its_emitter_and_can_leave_colours_alone() {
    let dots = dots(
        &folder_with("a.png", quarters()),
        "",
        50,
        "rotation = quat.euler(0, math.pi / 2, 0), process = function(p) p.position = vector.zero end,
         init = { { color = vec3(0.1, 0.2, 0.3) }, shape.image { image = 'a.png', color = false, speed = 2 } }",
    );
    assert!(dots.iter().all(|dot| dot.velocity.abs_diff_eq(Vec3::X * 2.0, 1e-5)));
    assert_colors(&dots, |_| vec3(0.1, 0.2, 0.3));
}

#[test]
fn compiled_hooks_follow_images_that_are_listed_or_replaced() {
    let folder = folder_with("red.png", png(1, &[RED]));
    folder.write("blue.png", png(2, &[BLUE; 6]));
    let top = "local list = { fx.image('red.png'), fx.image('blue.png', { filter = 'nearest' }) }
        local present = list[1] fx.run(function() fx.wait(0.03) present = list[2] end)";
    let listed =
        dots(&folder, top, 400, "init = shape.image { image = function() return list[math.random(2)] end }");
    assert_share(&listed, 0.5, |dot| dot.color == Vec3::X);
    assert_colors(&dots(&folder, top, 9, "process = function(p) p.color = present:at(0, 0) end"), |_| {
        Vec3::Z
    });
    let aimed = "init = { lifetime = 0.05 }, complete = function(p) p:restart() end,
        target = function() return { color = select(2, list[2]:sample()) } end";
    assert_colors(&dots(&folder, top, 9, aimed), |_| Vec3::Z);
}

#[test]
fn saving_an_image_changes_what_hooks_read() {
    let folder = folder_with("a.png", png(1, &[RED]));
    let script = "local a = fx.image('a.png')
        fx.emitter { name = 'e', process = function(p) p.color = a:at(0, 0) end }:emit(1)";
    let mut effect = try_run(&folder, script, Options::default()).unwrap().0;
    folder.write("a.png", png(2, &[GREEN; 2]));
    assert!(effect.reload().unwrap());
    effect.step().unwrap();
    assert_eq!(dots_of(&effect)[0].color, Vec3::Y);
}

#[test]
fn mistakes_are_named_at_their_line() {
    let folder = folder_with("a.png", quarters());
    folder.write("clear.png", png(1, &[[0; 4]]));
    for (script, wanted) in [
        ("fx.image()", "what fx.image is given must be an image, or its path as a string, not nil"),
        ("fx.image('gone.png')", "cannot read"),
        ("fx.image('a.png', { filter = 'neerest' })", "unknown filter 'neerest'; did you mean 'nearest'?"),
        ("fx.image('a.png', { wrap = 1 })", "wrap must be true or false"),
        ("fx.image('a.png'):at(vector.one)", "u must be a number"),
        ("fx.image('a.png').at(0, 0)", "what comes before the colon must be an image"),
        ("fx.image('a.png').width = 3", "an image is read-only"),
        ("shape.image { image = mesh.cube() }", "shape.image's image must be an image"),
        (
            "shape.mesh { mesh = fx.image('a.png') }",
            "shape.mesh's mesh must be a mesh, such as mesh.torus(), not an image",
        ),
        ("shape.image { image = 'clear.png' }", "shape.image's image is wholly clear"),
        ("fx.emitter { sprite = 3 }", "sprite must be a string or an image"),
    ] {
        fails(&folder, &format!("\n{script}"), &format!("main.lua:2: {wanted}"));
    }
    for interpret in [false, true] {
        let mut options = Options::default();
        options.interpret = interpret;
        let script = "local a = fx.image('clear.png') fx.emitter { rate = 99,\ninit = function(p) p.position = a:sample() end }";
        fails_with(&folder, script, options, "main.lua:2: the image is wholly clear");
    }
}

#[test]
fn confine_holds_images_and_fonts() {
    let outside = folder_with("a.png", quarters());
    for call in ["fx.image(PATH)", "fx.text('a', { font = PATH })"] {
        let mut options = Options::default();
        options.confine = true;
        let script = call.replace("PATH", &format!("{:?}", outside.path("a.png")));
        fails_with(&Folder::empty(), &script, options, "--confine");
    }
}
