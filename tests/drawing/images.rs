//! Images on sprites and meshes: filters, flipbooks and texture coordinates.

use image::{Rgba, RgbaImage};

use crate::picture::*;

#[test]
#[ignore = "needs a graphics driver"]
fn a_checker_at_one_texel_for_each_pixel_is_exact() {
    let level = |x: u32, y: u32| grey(255 * ((x + y) % 2) as u8);
    let folder = staged("stage { background = '#f00' } sheet { sprite = 'checker.png' }");
    RgbaImage::from_fn(8, 8, |x, y| Rgba(level(x, y))).save(folder.path("checker.png")).unwrap();
    let picture = render_in(&folder, &["--size", "8x8"]);
    assert!(picture.0.enumerate_pixels().all(|(x, y, pixel)| pixel.0 == level(x, y)), "{:?}", picture.0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_empty_cell_stays_empty_when_its_sheet_is_drawn_small() {
    let folder = staged(
        "one({ sprite = 'cells.png', flipbook = { columns = 3, rows = 3 } }, { frame = 4, size = 1.6 })",
    );
    let pixel = |x, y| Rgba(if (x / 100, y / 100) == (1, 1) { CLEAR } else { grey(255) });
    RgbaImage::from_fn(300, 300, pixel).save(folder.path("cells.png")).unwrap();
    assert_eq!(render_in(&folder, &[]).total().x, 0.0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_flipbook_wraps_or_holds_and_may_mix_its_cells() {
    for (fields, frame, wanted) in [
        ("", 3.0, [1.0, 0.0, 0.0]),
        ("loop = false", 3.0, [0.0, 0.0, 1.0]),
        ("loop = false", -1.0, [1.0, 0.0, 0.0]),
        ("blend = true", 0.25, [0.75, 0.25, 0.0]),
        ("blend = true", 2.5, [0.5, 0.0, 0.5]),
        ("blend = true, loop = false", 2.5, [0.0, 0.0, 1.0]),
    ] {
        let script = format!(
            "sheet({{ sprite = 'image.png', flipbook = {{ columns = 3, {fields} }} }}, {{ frame = {frame} }})"
        );
        assert_light(render_with(&[&[RED, GREEN, BLUE]], &script).at(4.0, 0.0), wanted);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_texture_is_upright_tinted_and_filtered_as_asked() {
    for look in ["sprite = 'image.png'", "mesh = mesh.quad(), lit = false, texture = 'image.png'"] {
        let render = |filter| {
            let script = format!("sheet({{ {look}, filter = '{filter}' }}, {{ color = vec3(1, 0.5, 1) }})");
            render_with(&[&[RED, GREEN], &[BLUE, CLEAR]], &script)
        };
        let (sharp, smooth) = (render("nearest"), render("linear"));
        for (x, y, wanted) in [
            (-0.15, 0.15, [1.0, 0.0, 0.0]),
            (0.15, 0.15, [0.0, 0.5, 0.0]),
            (-1.0, -1.0, [0.0, 0.0, 1.0]),
            (1.0, -1.0, [0.0; 3]),
        ] {
            assert_light(sharp.at(x, y), wanted);
        }
        assert_light(smooth.at(1.25, 3.0), [0.25, 0.375, 0.0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_ring_has_u_along_its_arc_and_v_outward() {
    let picture = render(
        "sheet { mesh = mesh.ring { inner = 0.4, arc = math.pi }, pixel = function(p, f) return f.uv, 1 end }",
    );
    let radius = 2.55 * std::f64::consts::SQRT_2;
    assert_light(picture.at(2.55, 2.55), [0.25, (radius - 2.0) / 3.0, 0.0]);
    assert_light(picture.at(-2.55, 2.55), [0.75, (radius - 2.0) / 3.0, 0.0]);
    assert_light(picture.at(0.0, 1.8) + picture.at(0.0, -3.0), [0.0; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_mesh_of_your_own_takes_uvs_and_colors() {
    let picture = render(
        "local a, b, c = vec3(-5, -5, 0), vec3(5, -5, 0), vec3(-5, 5, 0)
        local own = mesh.new { vertices = { a, b, c }, triangles = { { 1, 2, 3 } }, colors = { '#000', '#f00', '#0f0' },
          uvs = { vec3(1, 0, 0), vec3(0, 0, 0), vec3(0, 0, 0) } }
        fx.object { mesh = own, lit = false, pixel = function(p, f) return f.color + vec3(0, 0, f.uv.x) end }",
    );
    assert_light(picture.at(-2.95, -1.95), [0.205, 0.305, 0.49]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_built_in_mesh_has_texture_coordinates_that_span_the_picture() {
    for mesh in [
        "cube()",
        "sphere()",
        "cone()",
        "cylinder()",
        "torus()",
        "octahedron()",
        "polygon(6)",
        "cube_sphere(4, 0.5)",
    ] {
        let picture = render(&format!(
            "sheet({{ mesh = mesh.{mesh}, blend = 'add', pixel = function(p, f) return vec3(f.uv.x, f.uv.y, 1) / 4, 1 end }},
              {{ size = 6, rotation = quat.euler(0.5, 0.3, 0) }})"
        ));
        let uvs: Vec<_> =
            picture.points().filter(|(_, light)| light.z > 0.2).map(|(_, light)| light / light.z).collect();
        let [low, high] = [ennead::glam::DVec3::min, ennead::glam::DVec3::max]
            .map(|pick| uvs.iter().copied().reduce(pick).unwrap());
        assert!(
            (high - low).truncate().min_element() > 0.4 && high.max_element() < 1.02,
            "{mesh}: {low} to {high}"
        );
    }
}
