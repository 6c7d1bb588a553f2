//! Meshes and objects are lit, placed and layered rightly, in real pixels.

use ennead::glam::DVec2;

use crate::picture::{PIXELS_PER_UNIT, assert_light, render, render_in, staged};

#[test]
#[ignore = "needs a graphics driver"]
fn a_stretched_and_turned_mesh_is_lit_as_the_same_shape_modelled() {
    let scaled = render(
        "one({ mesh = mesh.octahedron() }, { scale = vec3(9, 3, -5), rotation = quat.euler(0.4, 0.5, 0.6) })",
    );
    let modelled = render(
        "local source, vertices, triangles = mesh.octahedron(), {}, {}
        for i = 1, source.vertex_count do vertices[i] = quat.euler(0.4, 0.5, 0.6) * (source:vertex(i) * vec3(9, 3, -5)) end
        for i = 1, source.triangle_count do triangles[i] = { source:triangle(i) } end
        one({ mesh = mesh.new { vertices = vertices, triangles = triangles } }, {})",
    );
    let differing =
        scaled.points().zip(modelled.points()).filter(|(a, b)| !a.1.abs_diff_eq(b.1, 0.01)).count();
    assert!(scaled.total().x > 300.0 && differing < 5, "{differing} pixels differ");
    let shades =
        scaled.points().map(|(_, light)| (light.x * 5.0) as u8).collect::<std::collections::BTreeSet<_>>();
    assert!(shades.len() >= 3, "the faces are not shaded");
}

#[test]
#[ignore = "needs a graphics driver"]
fn both_sides_are_lit_alike_and_a_flattened_mesh_is_lit_as_a_flat_one() {
    let front = render("one({ mesh = square }, { size = 4 })");
    assert!(front.at(0.0, 0.0).x > 0.4);
    assert!(
        render("one({ mesh = square }, { size = 4, rotation = quat.euler(0, math.pi, 0) })").distance(&front)
            <= 1
    );
    assert!(render("one({ mesh = mesh.cube() }, { scale = vec3(4, 4, 0) })").distance(&front) <= 1);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_local_emitter_moves_turns_and_scales_its_meshes_and_sprites() {
    for (look, area) in
        [("mesh = square, lit = false", 1.0), ("sprite = 'disc'", std::f64::consts::FRAC_PI_4)]
    {
        let picture = render(&format!(
            "one({{ {look}, space = 'local', position = vec3(1, 0, 0), rotation = quat.euler(0, 0, math.pi / 2), scale = 2 }},
                 {{ position = vec3(1, 0, 0) }})"
        ));
        assert!(picture.centroid().abs_diff_eq(DVec2::new(1.0, 2.0), 0.02), "{look}");
        assert!((picture.total().x / (area * (2.0 * PIXELS_PER_UNIT).powi(2)) - 1.0).abs() < 0.02, "{look}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn between_steps_everything_is_drawn_part_of_the_way() {
    let scripts = [
        "one({ sprite = 'disc' }, { velocity = vec3(4, 0, 0) })",
        "one({ mesh = square, lit = false }, { velocity = vec3(4, 0, 0), spin = vec3(0, 0, 1), roll = 0.5, size = 2 })",
        "one({ sprite = 'spark' }, { roll = 1, size = 5 })",
        "local o = fx.object { mesh = square } fx.on('step', function() o.position = vec3(4 * fx.time, 0, 0) end)",
        "local e = one({ space = 'local' }, { size = 2 }) fx.on('step', function() e.position = vec3(4 * fx.time, 0, 0) end)",
    ];
    for script in scripts {
        let [coarse, fine] =
            ["2", "8"].map(|hz| render_in(&staged(script), &["--time", "0.625", "--hz", hz]));
        let error: f64 = coarse.points().zip(fine.points()).map(|(a, b)| (a.1.x - b.1.x).abs()).sum();
        assert!(error < 0.02 * fine.total().x, "{script}: {error} of {}", fine.total().x);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_translucent_mesh_dims_the_sprites_behind_it_and_not_those_in_front() {
    // The pane is tilted, so that the sprite in front of it is farther away than its middle.
    let picture = render(
        "one({ mesh = square, lit = false }, { size = 12, color = vec3(0, 0, 1), alpha = 0.75, rotation = quat.euler(0, 0.9, 0) })
        local e = fx.emitter { sprite = 'disc' }
        e:emit(1, { position = vec3(2.2, 0, -1), color = vec3(1, 0, 0) })
        e:emit(1, { position = vec3(-1.8, 0, 1), color = vec3(1, 0, 0) })",
    );
    assert_light(picture.at(2.0, 0.0), [1.0, 0.0, 0.0]);
    assert_light(picture.at(-2.0, 0.0), [0.25, 0.0, 0.75]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn translucent_meshes_are_sorted_and_a_sprite_between_two_is_dimmed_by_the_nearer() {
    let picture = render(
        "one({ mesh = square, lit = false }, { position = vec3(0, 0, 2), size = 6, color = vec3(0, 1, 0), alpha = 0.2 })
        one({ mesh = mesh.polygon(8), lit = false }, { position = vec3(0, 0, -2), size = 12, color = vec3(0, 0, 1), alpha = 0.9 })
        one({ sprite = 'disc', blend = 'add' }, { color = vec3(1, 0, 0) })",
    );
    assert_light(picture.at(2.0, 0.0), [0.0, 0.2, 0.72]);
    assert_light(picture.at(0.0, 0.0), [0.8, 0.2, 0.72]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn one_kind_can_have_a_mesh_and_a_sprite() {
    let picture = render("one({ mesh = mesh.cube_sphere(8, 0.2), sprite = 'disc' }, { size = 6 })");
    assert!((0.2..0.95).contains(&picture.at(0.0, 0.0).x), "the lit ball shows in the middle");
    assert_light(picture.at(2.5, 0.0), [1.0; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_object_can_be_solid_hidden_or_a_wireframe() {
    let object =
        |fields| render(&format!("fx.object {{ mesh = square, scale = 6.1, color = '#f00', {fields} }}"));
    let solid = object("").at(-1.0, 1.0);
    assert!(solid.x > 0.4 && solid.y < 0.05, "{solid}");
    assert_eq!(object("visible = false").total().x, 0.0);
    let wires = object("wireframe = true");
    assert_eq!(wires.at(-1.0, 1.0).x, 0.0);
    // Four sides and a diagonal, a pixel wide.
    let length = (4.0 + 2f64.sqrt()) * 6.1 * PIXELS_PER_UNIT;
    assert!((wires.total().x / length - 1.0).abs() < 0.15, "{} for {length}", wires.total().x);
}
