//! Meshes, objects and trails are lit, placed and layered rightly, in real pixels.

#![cfg(feature = "viewer")]

mod common;
mod picture;

use ennead::glam::DVec2;
use picture::{PIXELS_PER_UNIT, Picture, assert_light, render, render_in, staged};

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

/// At `time`, a particle with a half-bright added trail, one unit wide, and nothing else to see.
fn trail(seconds: f64, path: &str, flags: &[&str]) -> Picture {
    let script = format!(
        "local function path(t) return {path} end
        one({{ blend = 'add', trail = {{ seconds = {seconds}, width = 1 }}, process = function(p) p.position = path(p.age) end }},
            {{ position = path(0), size = 0, color = vec3(0.5, 0, 0) }})"
    );
    render_in(&staged(&script), flags)
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_lasts_its_seconds_and_tapers_and_fades() {
    let picture = trail(1.0, "vec3(6 * t - 9, 0, 0)", &["--time", "2"]);
    let width = |x: f64| {
        picture.points().filter(|(point, light)| (point.x - x).abs() < 0.05 && light.x > 0.0).count()
    };
    for (x, along) in [(2.95, 0.0), (1.45, 0.25), (0.05, 0.5)] {
        let middle = picture.at(x, 0.05).x;
        assert!((middle / (0.5 * (1.0 - along) * (1.0 - along)) - 1.0).abs() < 0.15, "{middle} at {x}");
        assert!((width(x) as f64 - PIXELS_PER_UNIT * (1.0 - along)).abs() <= 1.5, "{} wide at {x}", width(x));
    }
    assert!(width(-2.45) > 0 && width(-3.25) == 0 && width(3.65) == 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_has_no_gap_or_overlap_at_a_sharp_turn() {
    // At the turn the trail is half a second into its one second.
    for path in [
        "vec3(3 - 8 * math.abs(t - 1.5), 4 * (t - 1.5), 0)",
        "vec3(3 - 8 * math.max(1.5 - t, 0), 8 * math.max(t - 1.5, 0), 0)",
    ] {
        let picture = trail(1.0, path, &["--time", "2", "--size", "400x400"]);
        for (point, light) in
            picture.points().filter(|(point, _)| point.distance(DVec2::new(3.0, 0.0)) < 0.12)
        {
            assert!((0.06..0.15).contains(&light.x), "{path}: {} at {point}", light.x);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn between_steps_a_trail_starts_at_its_particle() {
    let picture = trail(2.0, "vec3(2 * t - 4, 0, 0)", &["--time", "2.5", "--hz", "1"]);
    assert!(picture.at(0.95, 0.05).x > 0.4 && picture.at(1.65, 0.05).x == 0.0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_trail_is_not_joined_to_the_particle_that_had_its_slot() {
    let folder = staged(
        "local e = fx.emitter { capacity = 2, trail = { seconds = 1, width = 0.3 }, init = { size = 0, velocity = vec3(0, 4, 0) } }
        e:emit(1, { position = vec3(-3, -2, 0), lifetime = 0.3 })
        e:emit(1, { position = vec3(3, -2, 0) })
        fx.run(function() fx.wait(0.4) e:emit(1, { position = vec3(4, -2, 0) }) end)",
    );
    let picture = render_in(&folder, &["--time", "0.6"]);
    assert!(picture.at(3.0, -0.1).x > 0.1 && picture.at(4.0, -1.3).x > 0.1);
    assert!(
        picture
            .points()
            .all(|(point, light)| light.x == 0.0 || (point.x - 3.0).abs().min((point.x - 4.0).abs()) < 0.25)
    );
}
