//! A host that draws a draw list gets the picture that our own renderer gives.

use ennead::glam::camera::rh::view::look_at_affine3a;
use ennead::glam::{Mat4, Vec3, Vec4};
use ennead::{DrawList, Effect, Options, Source, View};
use image::RgbaImage;

use crate::host::{Host, SIDE};
use crate::picture::{BLUE, CLEAR, GREEN, RED, render_in, staged};

/// Between two steps.
const TIME: f64 = 1.0 + 0.4 / 60.0;
const EYE: Vec3 = Vec3::new(4.0, 5.0, 9.0);

/// Each script comes with the share of its light that may be out of place.
#[track_caller]
fn compare(scripts: &[(f64, &str)]) {
    let (host, mut list, mut failures) = (Host::new(), DrawList::default(), Vec::new());
    let to_eye = look_at_affine3a(EYE, Vec3::ZERO, Vec3::Y);
    // A field of view of 2 * atan(0.5), with the near plane at 0.1 and no far one.
    let projection = Mat4::from_cols(Vec4::X * 2.0, Vec4::Y * 2.0, -Vec4::Z - Vec4::W, Vec4::Z * -0.1);
    for &(tolerance, script) in scripts {
        let folder = staged(&format!(
            "stage {{ camera = {{ position = vec3({}, {}, {}), fov = 2 * math.atan(0.5) }} }} {script}",
            EYE.x, EYE.y, EYE.z
        ));
        let quarter =
            |x: u32, y: u32| image::Rgba([[RED, GREEN], [BLUE, CLEAR]][y as usize / 16][x as usize / 16]);
        RgbaImage::from_fn(32, 32, quarter).save(folder.path("image.png")).unwrap();
        let ours = render_in(&folder, &["--time", &TIME.to_string(), "--size", &format!("{SIDE}x{SIDE}")]);

        let mut options = Options::default();
        options.keep_previous = true;
        let mut effect = Effect::load(Source::file(folder.path("main.lua")), options).unwrap();
        effect.advance(TIME + 1.0 / 60.0).unwrap();
        effect.draw(&View::perspective(to_eye, 2.0 * 0.5f32.atan(), SIDE), &mut list);
        let theirs = host.draw(&list, projection * Mat4::from(to_eye));

        let misplaced = ours.misplaced_in(&theirs);
        failures
            .extend((misplaced > tolerance).then(|| format!("{misplaced:.3} is out of place in {script}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn sprites_match_in_every_shape_and_placing() {
    compare(&[
        (0.03, "for i, sprite in { 'glow', 'disc', 'smoke', 'spark' } do
            one({ sprite = sprite }, { size = 4, position = vec3(2.5 * i - 6, 0, 0), angle = i, roll = 20 })
        end"),
        (0.03, "for i, align in { 'camera', 'velocity', 'upright', 'rotation' } do
            one({ sprite = 'image.png', align = align, pivot = vec3(0.2, -0.5, 0), stretch = 0.1 }, {
                position = vec3(2.5 * i - 12, -8, 6), velocity = vec3(6, 7, -6), scale = vec3(1.5, 2, 1),
                rotation = quat.look(vec3(1, 1, 1)), angle = 0.3,
            })
        end"),
        (0.03, "for frame = 0, 2 do
            one({ sprite = 'image.png', flipbook = { columns = 2, rows = 2 }, space = 'local', scale = 2, position = vec3(0, 1, 0) },
                { frame = frame, position = vec3(1.5 * frame - 1.5, 0, 0) })
        end"),
        (0.03, "for _, blend in { 'alpha', 'add', 'multiply' } do
            fx.emitter { rate = 30, sprite = 'disc', blend = blend,
                init = { lifetime = 2, color = { vec3(0, 0, 0), vec3(0.3, 0.3, 0.3) }, alpha = 0.8, shape.box { size = 6, speed = 1 } } }
        end"),
        (0.12, "fx.emitter { rate = 3000, blend = 'add', init = { lifetime = 2, size = { 0.05, 0.3 }, shape.box { size = 7 } } }"),
        (0.05, "fx.emitter { rate = 100, sprite = 'spark', stretch = 0.4, blend = 'add', init = { lifetime = 2, size = 0.3, shape.sphere { speed = 5 } } }"),
    ]);
}

const CIRCLING: &str = "function(p)
    local turn = 4 * p.age + 2.1 * p.id
    p.position = vec3(math.cos(turn), 0.3 * math.sin(2 * turn), math.sin(turn)) * 4
end";

#[test]
#[ignore = "needs a graphics driver"]
fn trails_ribbons_and_links_match() {
    let trail = |trail: &str| {
        format!("one({{ sprite = false, trail = {{ seconds = 0.8, {trail} }}, process = {CIRCLING} }}, {{}})")
    };
    let ribbon = |ribbon: &str| {
        format!("fx.emitter {{ rate = 30, ribbon = {ribbon}, init = {{ lifetime = 2, size = 0.8, color = '#8cf' }}, process = function(p)
            p.position = vec3(8 * p.age - 4, math.sin(5 * p.age), 0) end }}")
    };
    compare(&[
        (0.07, &trail("width = 1")),
        (0.07, &trail("width = { 0.5, 1.2, 0 }, color = { '#f00', '#0ff' }")),
        (0.07, &trail("width = 1.5, texture = 'image.png', tile = 2")),
        (0.07, &trail("width = 1.5, align = 'upright'")),
        (0.07, &ribbon("true")),
        (0.07, &ribbon("{ align = 'rotation', texture = 'image.png' }")),
        (
            0.07,
            "fx.emitter { sprite = false, links = { within = 4, width = 0.08 }, init = { lifetime = 9, shape.box { size = 7, speed = 1 } } }:emit(30)",
        ),
    ]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn meshes_match_and_hide_what_is_behind_them() {
    compare(&[
        (0.03, "one({ mesh = mesh.cube(), texture = 'image.png', lit = false, pivot = vec3(0.2, 0, 0) }, { size = 4, spin = vec3(9, 3, 5) })
            one({ sprite = 'disc', soft = false }, { size = 6, position = vec3(-2, -3, -6), color = '#ff0' })"),
        (0.05, "fx.object { mesh = mesh.sphere(), texture = 'image.png', lit = false, scale = 7, rotation = quat.look(vec3(0, 0, -1)) }"),
        (0.03, "fx.object { mesh = mesh.cube(), lit = false, scale = 4, color = '#888' }
            for i, blend in { 'alpha', 'add', 'multiply' } do
                one({ mesh = square, lit = false, blend = blend }, { size = 2, position = vec3(i - 2, i - 2, 2 + i / 3), color = '#a40', alpha = 0.7 })
            end"),
    ]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_host_can_run_pixels() {
    let pixel = "local image, tints = fx.image('image.png'), { vec3(1, 0.2, 0), vec3(0, 0.5, 1), vec3(0.6, 0.6, 0.6) }
        local function pixel(p, f)
            local stripes = 0.5 + 0.5 * math.sin(f.position.x * 2 + 40 * fx.time)
            local own = tints[p.id % 3 + 1] * stripes * f.normal:dot(f.view) + image:at(f.uv.x, f.uv.y)
            return own * f.color * 0.5, 0.5 + 0.5 * f.alpha
        end ";
    let scripts = [
        "fx.emitter { rate = 9, pixel = pixel, init = { lifetime = 2, size = 2, color = '#fc8', alpha = 0.8, shape.box { size = 6 } } }",
        "fx.emitter { rate = 5, pixel = pixel, blend = 'add', sprite = 'spark', init = { lifetime = 2, size = 3, color = '#888', shape.box { size = 6 } } }",
        "fx.emitter { rate = 5, pixel = pixel, mesh = mesh.cube(), lit = false, init = { lifetime = 2, size = 2, spin = vec3(1, 2, 3), shape.box { size = 6 } } }",
        "fx.emitter { rate = 20, ribbon = { pixel = pixel, align = 'rotation' }, init = { lifetime = 2, size = 2, position = vec3(-4, 0, 0), velocity = vec3(8, 0, 0) } }",
    ]
    .map(|script| pixel.to_owned() + script);
    compare(&scripts.each_ref().map(|script| (0.04, script.as_str())));
}
