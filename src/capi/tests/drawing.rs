//! A draw list reaches C whole, and lasts until the next.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::host::*;
use crate::capi::batches::*;
use crate::capi::effects::ennead_unload;
use crate::capi::instances::*;
use crate::capi::view::*;

fn one_particle(fields: &str) -> String {
    format!(
        "fx.emitter {{ bursts = {{ {{ count = 1 }} }}, init = {{ lifetime = 100, size = 2 }}, {fields} }}\n"
    )
}

#[test]
fn a_sprite_is_where_its_instance_puts_it() {
    let host = Host::new();
    let script = one_particle("position = vec3(1, 0, 0), space = 'local'");
    let instance = host.play(host.load("main.lua", &script));
    ok(ennead_set_position(host.0, instance, 10.0, 20.0, 0.0));
    ok(ennead_set_rotation(host.0, instance, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2));
    ok(ennead_set_scale(host.0, instance, 3.0));
    host.steps(3);
    // A quarter turn takes the emitter's 1 along x to 3 along y.
    let (center, half_size) = (Vec3::new(10.0, 23.0, 0.0), 3.0);

    let list = host.draw(&ennead_default_view());
    let [batch] = slice(list.batches, list.batch_count) else { panic!("one batch") };
    assert_eq!((batch.geometry, batch.first, batch.count), (ENNEAD_GEOMETRY_TRIANGLES, 0, 6));
    assert_eq!(slice(list.indices, list.index_count), [0, 1, 2, 2, 1, 3]);
    assert_eq!((list.vertex_count, list.sprite_count), (4, 0));
    for vertex in slice(list.vertices, list.vertex_count) {
        assert!(
            (center.distance(vertex.position.into()) - half_size * 2_f32.sqrt()).abs() < 1e-3,
            "{vertex:?}"
        );
    }

    let list = host.draw(&ennead_view { sprite_instances: true, ..ennead_default_view() });
    let [sprite] = slice(list.sprites, list.sprite_count) else { panic!("one sprite") };
    assert_eq!(
        (slice(list.batches, list.batch_count)[0].geometry, list.vertex_count),
        (ENNEAD_GEOMETRY_SPRITES, 0)
    );
    assert!(center.abs_diff_eq(sprite.center.into(), 1e-3), "{sprite:?}");
}

#[test]
fn batches_lead_to_their_images_meshes_and_shaders_even_after_an_unload() {
    let (host, mut picture) = (Host::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut picture, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = [255, 0, 0, 255, 0, 0, 255, 255];
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    host.set_file("two.png", picture);
    let script = [
        "mesh = mesh.cube()",
        "order = 1, blend = 'multiply', sprite = fx.image('two.png', { filter = 'nearest' })",
        "order = 2, pixel = function(p, f) return f.uv * p.age, 1 end",
    ];
    let wires = "fx.object { mesh = mesh.quad(), wireframe = true }";
    let effect = host.load("main.lua", &(script.map(one_particle).concat() + wires));
    host.play(effect);
    host.steps(2);
    let list = host.draw(&ennead_default_view());
    ok(ennead_unload(host.0, effect));
    host.steps(1);

    let [cube, wires, image, shaded] = slice(list.batches, list.batch_count) else {
        panic!("{} batches", list.batch_count)
    };
    let mesh = unsafe { &*cube.mesh };
    assert_eq!((cube.geometry, cube.blend, cube.count), (ENNEAD_GEOMETRY_MESHES, ENNEAD_BLEND_SOLID, 1));
    let corners = &slice(mesh.indices, mesh.index_count)[cube.mesh_first..][..cube.mesh_count];
    assert_eq!(corners.len(), 6 * 2 * 3);
    let vertices = slice(mesh.vertices, mesh.vertex_count);
    assert!(corners.iter().all(|at| vertices[*at as usize].position.map(f32::abs) == [0.5; 3]));
    assert_eq!(
        slice(list.mesh_instances, list.mesh_instance_count)[cube.first].transform[0],
        [2.0, 0.0, 0.0, 0.0]
    );
    assert_eq!((wires.geometry, wires.mesh_count % 2, list.mesh_count), (ENNEAD_GEOMETRY_WIREFRAMES, 0, 2));

    let two = unsafe { &*image.image };
    assert_eq!((image.blend, image.filter), (ENNEAD_BLEND_MULTIPLY, ENNEAD_FILTER_NEAREST));
    assert_eq!((image.edges, two.width, two.height), ([ENNEAD_EDGE_CLAMP; 2], 2, 1));
    assert_eq!(slice(two.pixels, 8), pixels);
    assert!(image.mesh.is_null() && image.pixel.is_null());

    let [pixel] = slice(list.pixels, list.pixel_count) else { panic!("one pixel") };
    assert!(std::ptr::eq(shaded.pixel, pixel) && string(pixel.wgsl).contains("fn quad_vertex"));
    assert!(pixel.word_count > 0 && pixel.data_count > 0 && list.pixel_vertex_count == list.vertex_count);

    let (id, next) = (two.id, host.draw(&ennead_default_view()));
    assert_eq!((next.batch_count, next.pixel_count), (0, 0));
    assert!(slice(next.images, next.image_count).iter().all(|image| image.id != id));
}

#[test]
fn a_tiled_trail_repeats_its_image_along_its_length() {
    let host = Host::new();
    let fields = "process = force.gravity(50), trail = { texture = fx.text('x'), tile = 1 }";
    host.play(host.load("main.lua", &one_particle(fields)));
    host.steps(10);
    let list = host.draw(&ennead_default_view());
    let mut edges: Vec<_> = slice(list.batches, list.batch_count).iter().map(|batch| batch.edges).collect();
    edges.sort_unstable();
    edges.dedup();
    assert_eq!(edges, [[ENNEAD_EDGE_CLAMP; 2], [ENNEAD_EDGE_REPEAT, ENNEAD_EDGE_CLAMP]]);
}
