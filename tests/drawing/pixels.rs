//! A `pixel` gets the right `p` and `f`, and its result is what is drawn.

use crate::export::export;
use crate::picture::*;

fn shade(top: &str, body: &str) -> Picture {
    render(&format!("{top}\nsheet {{ pixel = function(p, f) {body} end }}"))
}

#[test]
#[ignore = "needs a graphics driver"]
fn uv_runs_from_the_bottom_left_on_sprites_meshes_and_objects() {
    let pixel = "pixel = function(p, f) return f.uv, 1 end";
    for script in [
        format!("sheet {{ {pixel} }}"),
        format!("sheet {{ mesh = mesh.quad(), {pixel} }}"),
        format!("sheet {{ mesh = mesh.quad(), blend = 'add', {pixel} }}"),
        format!("fx.object {{ mesh = mesh.quad(), scale = 10, {pixel} }}"),
    ] {
        let picture = render(&script);
        assert_light(picture.at(-3.95, 2.05), [0.105, 0.705, 0.0]);
        assert_light(picture.at(4.05, -4.95), [0.905, 0.005, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn uv_step_is_the_size_of_a_pixel_however_it_is_turned() {
    let pixel = "pixel = function(p, f) return f.uv_step * 10, 1 end";
    for look in ["sprite = 'disc'", "mesh = mesh.quad()"] {
        let picture =
            render(&format!("one({{ {look}, {pixel} }}, {{ scale = vec3(5, 2, 1), angle = 0.7 }})"));
        assert_light(picture.at(0.0, 0.0), [0.2, 0.5, 0.0]);
    }
    let ribbon = format!(
        "local e = fx.emitter {{ ribbon = {{ {pixel} }} }} for x = -2, 2, 4 do e:emit(1, {{ size = 2, position = vec3(x, 0, 0) }}) end"
    );
    assert_light(render(&ribbon).at(0.0, 0.0), [0.25, 0.5, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn position_normal_and_view_are_in_the_world() {
    // From +x, the picture's right is the world's -z.
    let stage = "stage { camera = { position = vec3(10, 0, 0), fov = 2 * math.atan(0.5) } }";
    let distance = (100.0f64 + 3.05 * 3.05 + 2.05 * 2.05).sqrt();
    for (value, wanted) in [
        ("f.position / 5", [0.0, 0.41, 0.61]),
        ("f.normal", [1.0, 0.0, 0.0]),
        ("f.view * vec3(1, -1, -1)", [10.0, 2.05, 3.05].map(|part| part / distance)),
    ] {
        let pixel = format!("pixel = function(p, f) return {value}, 1 end");
        assert_light(render(&format!("{stage} sheet {{ {pixel} }}")).at(-3.05, 2.05), wanted);
        let cube = format!("{stage} fx.object {{ position = vec3(-5, 0, 0), scale = 10, {pixel} }}");
        assert_light(render(&cube).at(-3.05, 2.05), wanted);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn one_that_returns_what_it_is_given_changes_nothing() {
    let scene = |pixel: &str| {
        render_with(&[&[RED, CLEAR], &[BLUE, grey(128)]], &format!(
            "one({{ sprite = 'image.png', {pixel} }}, {{ size = 4, position = vec3(-2, 2, 0), alpha = 0.5, color = '#fc8' }})
            one({{ mesh = mesh.sphere(), {pixel} }}, {{ size = 4, position = vec3(2, -2, 0), color = '#48f' }})
            one({{ mesh = mesh.cube(), {pixel} }}, {{ size = 2, position = vec3(-2, -2, 0), alpha = 0.5 }})
            one({{ sprite = 'smoke', shade = true, {pixel} }}, {{ size = 4, position = vec3(2, 2, 0) }})"
        ))
    };
    for same in ["function(p, f) return f.color, f.alpha end", "function() end"] {
        assert!(scene("").distance(&scene(&format!("pixel = {same}"))) <= 3, "{same}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_list_hands_each_result_on() {
    let picture = render(
        "sheet { pixel = { function() return '#f00', 1 end, false,
          { function(p, f) return f.color + vec3(0, 0.5, 0) end }, function(p, f) return nil, f.alpha * f.color.y end } }",
    );
    assert_light(picture.at(4.0, 4.0), [0.5, 0.25, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn each_particle_has_its_own_attributes_even_when_sorted() {
    for look in ["sprite = 'disc'", "mesh = mesh.quad()", "mesh = mesh.quad(), blend = 'add'"] {
        let picture = render(&format!(
            "stage {{ camera = {{ position = vec3(0, 0, 10), height = 10 }} }}
            local e = fx.emitter {{ {look}, attributes = {{ heat = 0, hot = false }},
              kinds = {{ fx.kind {{ name = 'a' }}, fx.kind {{ name = 'b' }} }},
              pixel = function(p) return vec3(p.heat, p.id / 10, p.hot and p.kind == 'b' and p.progress or 0), 1 end }}
            for i = 1, 4 do
              e:emit(1, {{ kind = i % 2 + 1, heat = i / 5, hot = i > 1, lifetime = 0.2, position = vec3(2 * i - 5, 0, -i) }})
            end"
        ));
        for (i, blue) in [(1.0, 0.0), (2.0, 0.0), (3.0, 0.5), (4.0, 0.0)] {
            assert_light(picture.at(2.0 * i - 5.0, 0.0), [i / 5.0, i / 10.0, blue]);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_draw_is_the_same_over_a_particle_and_in_time_but_differs_between_particles() {
    let folder = staged(
        "fx.emitter { bursts = { { count = 100 } }, pixel = function() return vec3(math.random(), math.random(), 0), 1 end,
          init = function(p) p.position = vec3(p.id % 10 - 4.5, p.id // 10 % 10 - 4.5, 0) end }",
    );
    let picture = render_in(&folder, &[]);
    assert!(picture == render_in(&folder, &["--time", "0.5"]));
    assert!(
        picture
            .points()
            .all(|(point, light)| light == picture.at(point.x.floor() + 0.5, point.y.floor() + 0.5))
    );
    // The mean of 100 even draws has a deviation of 0.029.
    let mean = picture.total() / 1e4;
    assert!((mean.x - 0.5).abs() < 0.1 && (mean.y - 0.5).abs() < 0.1 && mean.x != mean.y, "{mean}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn it_reads_the_latest_of_parameters_time_variables_lists_grids_and_images() {
    let top = "local params, level, list = fx.params { gain = 0.25 }, 0, { 0.1, 0.2 }
        local grid, image = fx.grid { cells = { 2, 2 }, size = vec3(20, 20, 0), value = 0.2 }, fx.image('image.png')
        fx.run(function() fx.wait(0.05) level, list[2] = 0.6, 0.9 grid:add(vec3(5, 5, 0), 0.4) end)";
    for (value, wanted) in [
        ("vec3(params.gain, fx.time, level)", [0.25, 0.1, 0.6]),
        (
            "vec3(list[f.uv.x * 2 // 1 + 1], grid:at(f.position), fx.camera.position.z / 20)",
            [0.9, 0.2 + 0.4 * 0.755 * 0.755, 0.5],
        ),
        ("(image:at(f.uv.x, f.uv.y))", [0.0, 1.0, 0.0]),
    ] {
        let folder = staged(&format!("{top} sheet {{ pixel = function(p, f) return {value}, 1 end }}"));
        image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([RED, GREEN][x as usize]))
            .save(folder.path("image.png"))
            .unwrap();
        export(&folder, "--time 0.1 --fps 60 --size 100x100 --out %d.png").success();
        assert_light(Picture::open(&folder, "6.png").at(2.55, 2.55), wanted);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn between_steps_it_has_the_frames_own_time_and_age() {
    let folder = staged("sheet { pixel = function(p) return vec3(fx.time, p.age, 0), 1 end }");
    assert_light(render_in(&folder, &["--hz", "2", "--time", "0.7"]).at(0.0, 0.0), [0.7, 0.7, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_late_clock_keeps_its_precision() {
    let folder = staged("sheet { pixel = function() return fx.time * 100 % 1, 1 end }");
    assert_light(render_in(&folder, &["--hz", "1", "--time", "100000.0025"]).at(0.0, 0.0), [0.25; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn loops_run_to_their_end() {
    // The escape time of z² + c, which is 5 at c = 0.495 + 0.005i and endless at -0.495.
    let picture = shade(
        "",
        "local c, z, n = f.position / 10, vec3(0, 0, 0), 0
        while n < 1000 and z:length() < 2 do z, n = vec3(z.x * z.x - z.y * z.y, 2 * z.x * z.y, 0) + c, n + 1 end
        return vec3(math.min(n / 10, 1), n / 2000, 0), 1",
    );
    assert_light(picture.at(4.95, 0.05), [0.5, 0.0025, 0.0]);
    assert_light(picture.at(-4.95, 0.05), [1.0, 0.5, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_nan_is_black_and_does_not_spread() {
    let picture = shade("stage { bloom = 1 }", "return vec3(math.sqrt(f.position.x) * 0 + 0.5, 0.25, 0), 1");
    assert_light(picture.at(-0.05, 0.0), [0.0, 0.25, 0.0]);
    assert_light(picture.at(0.05, 0.0), [0.5, 0.25, 0.0]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn one_that_fails_as_it_runs_names_its_line() {
    for (body, words) in [
        ("local x = f.uv.x\nwhile x < 2 do x = x * 0.5 end return x", "more than 4000 turns"),
        (
            "local x = 0\nfor i = 1, 70 + f.uv.x do for j = 1, 70 + f.uv.y do x = math.sin(x + j) end end return x",
            "more than 4000 turns",
        ),
        ("local at = f.uv.x * 9 // 1\nreturn list[at] * 2", "this pixel failed"),
        ("local x = f.uv.x\nif x > 0.5 then error('too far') end", "this pixel failed"),
    ] {
        let folder = crate::common::Folder::with_script(&format!(
            "local list = {{ 1, 2 }} fx.emitter {{ rate = 60, pixel = function(p, f) {body} end }}"
        ));
        let message = export(&folder, "--time 0.1 --size 100x100 --out a.png").failure(1);
        assert!(message.contains("main.lua:2:") && message.contains(words), "{body}: {message}");
        assert_eq!(folder.names(), ["main.lua"]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_mesh_is_solid_only_where_its_pixel_is_opaque() {
    let picture = render(
        "fx.object { mesh = mesh.quad(), scale = 10, pixel = function(p, f) return '#f00', f.uv.x * 3 // 1 / 2 end }
        fx.object { position = vec3(0, 0, -2), scale = vec3(20, 20, 1), color = '#00f', lit = false }",
    );
    for (x, red) in [(-4.0, 0.0), (0.0, 0.5), (4.0, 1.0)] {
        assert_light(picture.at(x, 0.0), [red, 0.0, 1.0 - red]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_small_sprite_keeps_its_light_wherever_it_falls() {
    for (sprite, size) in
        [("glow", 0.15), ("glow", 0.35), ("glow", 0.6), ("disc", 0.15), ("disc", 0.4), ("spark", 0.6)]
    {
        let light = |pixel: &str, x: f64| {
            let script = format!(
                "one({{ sprite = '{sprite}', {pixel} }}, {{ size = {size}, position = vec3({x}, {x}, 0) }})"
            );
            render(&script).total().x
        };
        let plain = light("", 0.0);
        for x in [0.0, 0.025, 0.05] {
            let ratio = light("pixel = function() end", x) / plain;
            assert!((0.85..1.15).contains(&ratio), "{sprite} of {size} at {x}: {ratio}");
        }
    }
}
