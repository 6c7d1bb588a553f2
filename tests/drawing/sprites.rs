//! Sprites have the shape, place, colour and order that the script asks for, in real pixels.

use std::f64::consts::PI;

use ennead::glam::{DVec2, DVec3};
use image::{Rgba, RgbaImage};

use crate::picture::{PIXELS_PER_UNIT, Picture, assert_light, render, render_in, staged};

/// Renders with `cells.png` at hand: red and green above, blue and clear below.
fn render_with_image(script: &str) -> Picture {
    let folder = staged(script);
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    let image = RgbaImage::from_fn(32, 32, |x, y| Rgba(colors[(x / 16 + y / 16 * 2) as usize]));
    image.save(folder.path("cells.png")).unwrap();
    render_in(&folder, &[])
}

#[test]
#[ignore = "needs a graphics driver"]
fn colours_up_to_one_come_out_as_written() {
    let picture = render(
        r##"stage { background = "#203040" } one({ sprite = "disc" }, { size = 4, color = "#ff8800" })"##,
    );
    assert_eq!(picture.bytes(0.0, 0.0), [0xff, 0x88, 0x00, 255]);
    assert_eq!(picture.bytes(4.0, 4.0), [0x20, 0x30, 0x40, 255]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_disc_has_the_place_and_area_of_its_size_times_its_scale() {
    let picture =
        render(r#"one({ sprite = "disc" }, { position = vec3(1, 2, 0), size = 2, scale = vec3(2, 1, 1) })"#);
    assert!(picture.centroid().abs_diff_eq(DVec2::new(1.0, 2.0), 0.01));
    assert!((picture.total().x / (PI * 2.0 * PIXELS_PER_UNIT.powi(2)) - 1.0).abs() < 0.01);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_built_in_sprites_are_white_distinct_and_inside_their_size() {
    let pictures = ["glow", "disc", "smoke", "spark"]
        .map(|name| render(&format!("one({{ sprite = '{name}' }}, {{ size = 6 }})")));
    for (index, picture) in pictures.iter().enumerate() {
        assert!(picture.total().x > 50.0);
        for (point, light) in picture.points() {
            assert!(
                light.min_element() > light.max_element() - 0.01 && (point.length() < 3.2 || light.x == 0.0)
            );
        }
        assert!(pictures[..index].iter().all(|other| other.distance(picture) > 50));
    }
    assert!(render("one({}, { size = 6 })") == pictures[0], "the default look is the glow");
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_image_is_upright_turns_by_its_angle_and_hides_its_clear_pixels() {
    let upright = render_with_image(r#"one({ sprite = "cells.png" }, { size = 8 })"#);
    assert_light(upright.at(-2.0, 2.0), [1.0, 0.0, 0.0]);
    assert_light(upright.at(2.0, 2.0), [0.0, 1.0, 0.0]);
    assert_light(upright.at(-2.0, -2.0), [0.0, 0.0, 1.0]);
    assert!(upright.points().all(|(point, light)| point.y > -1.0 || light.x == 0.0), "clear white bleeds in");
    let turned = render_with_image(r#"one({ sprite = "cells.png" }, { size = 8, angle = math.pi / 2 })"#);
    assert_light(turned.at(-2.0, 2.0), [0.0, 1.0, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_flipbook_counts_from_the_top_left_wraps_and_does_not_bleed() {
    let picture = render_with_image(
        r#"local e = fx.emitter { sprite = "cells.png", flipbook = { columns = 2, rows = 2 } }
        for i, frame in { 0, 1.9, 6, -4 } do e:emit(1, { position = vec3(2 * i - 5, 0, 0), size = 1.3, frame = frame }) end"#,
    );
    for (x, color) in [(-3.0, DVec3::X), (-1.0, DVec3::Y), (1.0, DVec3::Z), (3.0, DVec3::X)] {
        assert_light(picture.at(x, 0.0), color.into());
        let mut near = picture.points().filter(|(point, _)| (point.x - x).abs() < 1.0);
        assert!(near.all(|(_, light)| light.dot(1.0 - color) == 0.0), "another cell shows at {x}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn alignment_follows_the_velocity_the_rotation_or_the_camera() {
    let streak = |align: &str, values: &str| {
        render(&format!(
            "one({{ sprite = 'disc', align = '{align}' }}, {{ scale = vec3(1, 6, 1), {values} }})"
        ))
    };
    let diagonal = streak("velocity", "velocity = vec3(0.01, 0.01, 0)");
    assert_eq!([diagonal.at(1.8, 1.8).x, diagonal.at(0.0, 2.5).x], [1.0, 0.0]);
    let upright = streak("camera", "rotation = quat.euler(0, 1, 1)");
    assert!(streak("velocity", "").distance(&upright) <= 1, "a still sprite stands upright");
    let tilted = streak("rotation", "rotation = quat.euler(0, math.pi / 3, 0)");
    assert!((tilted.total().x / upright.total().x - 0.5).abs() < 0.02);
}

#[test]
#[ignore = "needs a graphics driver"]
fn alpha_sprites_are_sorted_across_emitters_and_added_light_takes_its_place_among_them() {
    let picture = render_with_image(
        r#"one({ sprite = "disc", blend = "add" }, { position = vec3(0, 0, 3), size = 4, color = vec3(0, 0.25, 0) })
        one({ sprite = "cells.png", flipbook = { columns = 2, rows = 2 } }, { position = vec3(0, 0, 2), size = 4, alpha = 0.5 })
        one({ sprite = "disc" }, { position = vec3(0, 0, 1), size = 4, color = vec3(0, 0, 1), alpha = 0.5 })
        one({ sprite = "disc", blend = "add" }, { size = 4, color = vec3(0, 0.8, 0) })"#,
    );
    assert_light(picture.at(0.0, 0.0), [0.5, 0.25 + 0.8 / 4.0, 0.25]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn sprites_at_one_depth_keep_their_order_while_others_die() {
    // Each death moves the pool's last particle into the hole.
    let folder = staged(
        r#"local e = fx.emitter { sprite = "disc" }
        for i = 1, 600 do e:emit(1, { position = vec3(-4, -4, 0), size = 0.1, lifetime = i / 1000 }) end
        e:emit(1, { size = 3, color = vec3(1, 0, 0) })
        e:emit(1, { size = 3, color = vec3(0, 1, 0) })"#,
    );
    folder
        .run(&["render", "main.lua", "--time", "0.8", "--fps", "10", "--size", "100x100", "--out", "%d.png"])
        .success();
    for frame in 1..=8 {
        assert_light(Picture::open(&folder, &format!("{frame}.png")).at(0.0, 0.0), [0.0, 1.0, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_sprite_smaller_than_a_pixel_gives_steady_light_in_proportion_to_its_area() {
    for look in ["'glow'", "'disc'", "'spark'", "'cells.png', flipbook = { columns = 2, rows = 2 }"] {
        // Nine sprites of half a pixel, each at another place within its pixel, and one of 20 pixels.
        let picture = render_with_image(&format!(
            "local e = fx.emitter {{ sprite = {look}, blend = 'add' }}
            for i = 0, 8 do e:emit(1, {{ position = vec3(i - 4 + i % 3 / 40, 3 + i // 3 / 40, 0), size = 0.05, color = vec3(3, 0, 0) }}) end
            e:emit(1, {{ position = vec3(0, -2, 0), size = 2, color = vec3(1, 0, 0) }})"
        ));
        let around = |x, y, reach| -> f64 {
            picture
                .points()
                .filter(|(point, _)| point.distance(DVec2::new(x, y)) < reach)
                .map(|(_, light)| light.x)
                .sum()
        };
        let expected = around(0.0, -2.0, 2.0) * 3.0 / 1600.0;
        for x in -4..=4 {
            let light = around(f64::from(x), 3.0, 0.45);
            assert!((light / expected - 1.0).abs() < 0.1, "{look}: {light} for {expected}");
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_sprite_fades_into_a_solid_and_a_flat_one_lies_on_it() {
    // The wall comes through the sprite's plane at x = 0, and is in front of it to the right.
    let wall = "one({ mesh = square, lit = false }, { size = 12, color = '#000', rotation = quat.euler(0, -0.5, 0) })";
    let picture = render(&format!("{wall} one({{ sprite = 'disc' }}, {{ size = 8 }})"));
    let row: Vec<f64> = (-35..35).map(|x| picture.at(f64::from(x) / 10.0 + 0.05, 0.0).x).collect();
    assert!(row[0] > 0.5 && row[37..].iter().all(|&light| light == 0.0), "{row:.2?}");
    assert!(row.windows(2).all(|pair| (0.0..0.06).contains(&(pair[0] - pair[1]))), "{row:.2?}");
    let decal =
        "one({ sprite = 'disc', align = 'rotation' }, { size = 4, rotation = quat.euler(0, -0.5, 0) })";
    assert!(render(&format!("{wall} {decal}")).distance(&render(decal)) <= 1);
}

#[test]
#[ignore = "needs a graphics driver"]
fn only_light_above_one_blooms_and_it_keeps_its_hue() {
    let halo = |bloom: f64, level: f64| {
        render(&format!("stage {{ bloom = {bloom} }} one({{ sprite = 'disc' }}, {{ size = 2, color = vec3(1, 0.25, 0) * {level} }})"))
            .at(1.6, 0.0)
    };
    assert_eq!([halo(1.0, 1.0), halo(0.0, 8.0)], [DVec3::ZERO; 2]);
    let glow = halo(1.0, 8.0);
    assert!(glow.x > 0.05 && (glow.y / glow.x - 0.25).abs() < 0.02 && glow.z < 0.001, "{glow}");
    assert!((halo(2.0, 8.0).x / glow.x - 2.0).abs() < 0.1);
}

#[test]
#[ignore = "needs a graphics driver"]
fn zeros_and_nans_spoil_nothing_around_them() {
    let good =
        "stage { bloom = 1, background = '#345' } one({ sprite = 'disc' }, { position = vec3(3, 3, 0) })";
    let bad = r#"
        for _, look in { { align = "velocity" }, { align = "rotation", sprite = "smoke" }, { mesh = mesh.cube() }, { blend = "add" } } do
          look.attributes = { flaw = 0 }
          look.process = function(p)
            if p.flaw == 1 then p.size = 0 end
            if p.flaw == 2 then p.scale = vec3(0, 0, 0) end
            if p.flaw == 3 then p.size = 0 / 0 end
            if p.flaw == 4 then p.alpha = 0 / 0 end
            if p.flaw == 5 then p.position = vec3(0, 0, 1e30) end
            if p.flaw == 6 then p.position, p.size = vec3(0, 0, 10), 0 end
          end
          local e = fx.emitter(look)
          for flaw = 1, 6 do e:emit(1, { flaw = flaw }) end
        end"#;
    assert_eq!(render(&format!("{good} {bad}")).distance(&render(good)), 0);
    let blinding = render(
        "stage { bloom = 1 } fx.emitter { sprite = 'disc', blend = 'add' }:emit(200, { size = 3, color = vec3(1e30, 1e30, 1e30) })",
    );
    assert!(blinding.points().all(|(point, light)| point.length() > 3.0 || light == DVec3::ONE));
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_sprite_is_drawn_when_there_are_more_than_one_buffer_holds() {
    // A buffer holds 2^20. The rest are out of sight, and the marked ones are at the seams.
    let picture = render(
        r#"local e = fx.emitter { sprite = "disc", blend = "add" }
        local function mark(x) e:emit(1, { position = vec3(x, 0, 0), color = vec3(0.5, 0, 0) }) end
        local function hide(count) e:emit(count, { position = vec3(0, 0, 20) }) end
        hide(16383) mark(-4) mark(-2) hide(2 ^ 20 - 16386) mark(0) mark(2) hide(100) mark(4)"#,
    );
    for x in [-4.0, -2.0, 0.0, 2.0, 4.0] {
        assert_light(picture.at(x, 0.0), [0.5, 0.0, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_jump_leaves_no_streak_and_no_frame_half_way() {
    let teleport =
        "process = function(p) if p.position.x > 4 then p:teleport(p.position - vec3(8, 0, 0)) end end";
    for how in ["wrap = vec3(8, 0, 0)", teleport] {
        let folder = staged(&format!(
            "one({{ {how}, sprite = 'disc', trail = {{ seconds = 0.5, width = 0.5 }} }},
              {{ position = vec3(3.05, 0, 0), velocity = vec3(2, 0, 0), size = 0.4 }})"
        ));
        // It jumps in the step from 0.4 to 0.5 seconds.
        for time in ["0.45", "0.5", "0.65"] {
            let picture = render_in(&folder, &["--hz", "10", "--time", time]);
            let light = |from: f64, to: f64| -> f64 {
                picture.points().filter(|(at, _)| (from..to).contains(&at.x)).map(|(_, light)| light.x).sum()
            };
            assert_eq!(light(-3.0, 2.5), 0.0, "{how} at {time}");
            assert!(light(-5.0, -3.0) > 10.0 && light(2.5, 5.0) > 0.1, "{how} at {time}");
        }
    }
}
