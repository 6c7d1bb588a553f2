//! `planet`'s mesh has the right counts and winding and no seams, and its currents clear the ground.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ennead::glam::DVec3;
use ennead::{Effect, Message, Source};

use crate::harness::*;

/// Appended to the script, where its local `planet` is in scope.
const PRINT_MESH: &str = "
    local m = planet.mesh
    for i = 1, m.vertex_count do
      local v, n = m:vertex(i), m:normal(i)
      print(v.x, v.y, v.z, n.x, n.y, n.z)
    end
    for i = 1, m.triangle_count do print(m:triangle(i)) end";

struct Planet {
    effect: Effect,
    vertices: Vec<DVec3>,
    normals: Vec<DVec3>,
    triangles: Vec<[usize; 3]>,
}

fn planet(resolution: usize, terrain: f64) -> Planet {
    let printed = Arc::new(Mutex::new(Vec::<Vec<f64>>::new()));
    let (mut options, lines) = (Setup { hz: 10.0, ..USUAL }.options(), printed.clone());
    options.on_message = Arc::new(move |message| {
        if let Message::Print(line) = message {
            lines.lock().unwrap().push(line.split('\t').map(|number| number.parse().unwrap()).collect());
        }
    });
    let source = Source::text("planet.lua", &[include_str!("../../scripts/planet.lua"), PRINT_MESH].concat());
    let parameters =
        [("resolution", (resolution as f64).into()), ("terrain", terrain.into()), ("winds", 50.into())];
    let effect = Effect::load_with(source, options, &parameters).unwrap();
    let lines = printed.lock().unwrap();
    let with = |count| lines.iter().filter(move |line| line.len() == count);
    Planet {
        effect,
        vertices: with(6).map(|line| DVec3::from_slice(line)).collect(),
        normals: with(6).map(|line| DVec3::from_slice(&line[3..])).collect(),
        triangles: with(3).map(|line| [0, 1, 2].map(|corner| line[corner] as usize - 1)).collect(),
    }
}

#[test]
fn the_faces_are_grids_on_a_cube_blown_up_to_the_unit_sphere() {
    for r in [2, 10] {
        let Planet { vertices, triangles, .. } = planet(r, 0.0);
        assert_eq!((vertices.len(), triangles.len()), (6 * r * r, 12 * (r - 1) * (r - 1)));
        let ups = [DVec3::Y, DVec3::NEG_Y, DVec3::NEG_X, DVec3::X, DVec3::Z, DVec3::NEG_Z];
        for (face, up) in vertices.chunks(r * r).zip(ups) {
            let a = DVec3::new(up.y, up.z, up.x);
            let across = |cell: usize| 2.0 * cell as f64 / (r - 1) as f64 - 1.0;
            for (i, &vertex) in face.iter().enumerate() {
                assert_close(
                    vertex,
                    (up + a * across(i % r) + up.cross(a) * across(i / r)).normalize(),
                    1e-6,
                );
            }
        }
        assert_eq!(triangles[..2], [[0, r + 1, r], [0, 1, r + 1]]);
    }
}

#[test]
fn triangles_face_outward_and_normals_agree_across_the_edges() {
    for terrain in [0.0, 0.1] {
        let Planet { vertices, normals, triangles, .. } = planet(10, terrain);
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| vertices[corner])) {
            assert!((b - a).cross(c - a).dot(a) > 0.0);
        }
        let mut at_place = HashMap::new();
        for (vertex, &normal) in vertices.iter().zip(&normals) {
            let first = at_place.entry((vertex * 1e4).round().as_ivec3()).or_insert(normal);
            assert_close(normal, *first, 1e-5);
        }
        // A cube's surface of 10 by 10 by 10 points.
        assert_eq!(at_place.len(), 1000 - 512);
        let relief = vertices.iter().map(|vertex| (vertex.length() - 1.0).abs()).fold(0.0, f64::max);
        assert!((terrain / 2.0..2.0 * terrain + 1e-6).contains(&relief), "{relief}");
    }
}

#[test]
fn the_currents_run_above_the_highest_ground() {
    for terrain in [0.0, 0.2] {
        let Planet { mut effect, vertices, .. } = planet(16, terrain);
        effect.advance(1.0).unwrap();
        let scale = f64::from(effect.object("planet").unwrap().scale.x);
        let peak = scale * vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
        let shown: Vec<_> =
            particles(&effect, "currents").into_iter().filter(|p| p.number("alpha") > 0.0).collect();
        assert!(shown.len() > 20 && shown.iter().all(|p| p.position().length() > peak));
    }
}
