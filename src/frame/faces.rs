//! A mesh's faces as a GPU wants them, with a vertex split wherever they disagree about it.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::assets::{Mesh, Swatch};

/// The cosine of the widest angle from a face at which a guessed normal is still believed.
const CREASE: f32 = 0.82;

/// Each corner's position and normal, with sharp edges made sharp, and whether other faces can share it.
fn corners(mesh: &Mesh, triangle: [u32; 3]) -> [([Vec3; 2], bool); 3] {
    let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
    let face = mesh.has_guessed_normals().then(|| (b - a).cross(c - a)).and_then(Vec3::try_normalize);
    triangle.map(|index| {
        let (position, normal) = (mesh.vertices()[index as usize], mesh.normals()[index as usize]);
        match face {
            Some(face) if face.dot(normal) < CREASE => ([position, face], false),
            _ => ([position, normal], true),
        }
    })
}

/// The vertices that `triangles` use, numbered afresh.
pub(crate) fn own_vertices(mesh: &Mesh, triangles: &[[u32; 3]]) -> (Vec<[Vec3; 2]>, Vec<[u32; 3]>) {
    let mut vertices = Vec::new();
    let mut add = |vertex| {
        vertices.push(vertex);
        vertices.len() as u32 - 1
    };
    let mut numbers = vec![None; mesh.vertices().len()];
    let triangles = triangles.iter().map(|&triangle| {
        let corners = corners(mesh, triangle);
        [0, 1, 2].map(|at| match corners[at] {
            (vertex, true) => *numbers[triangle[at] as usize].get_or_insert_with(|| add(vertex)),
            (vertex, false) => add(vertex),
        })
    });
    let triangles = triangles.collect();
    (vertices, triangles)
}

/// As [`own_vertices`], but a vertex is split where the paint has a seam.
pub(crate) fn painted_vertices(mesh: &Mesh, faces: &[usize]) -> (Vec<[Vec3; 2]>, Vec<Swatch>, Vec<[u32; 3]>) {
    let (mut vertices, mut swatches, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    let mut add = |vertex, swatch: Swatch| {
        vertices.push(vertex);
        swatches.push(swatch);
        vertices.len() as u32 - 1
    };
    let swatches_of = mesh.swatches();
    let triangles = faces.iter().map(|&face| {
        let (triangle, painted) = (mesh.triangles()[face], swatches_of(face));
        let corners = corners(mesh, triangle);
        [0, 1, 2].map(|at| match corners[at] {
            (vertex, true) => {
                let key = (triangle[at], bytemuck::cast::<Swatch, [u32; 7]>(painted[at]));
                *numbers.entry(key).or_insert_with(|| add(vertex, painted[at]))
            }
            (vertex, false) => add(vertex, painted[at]),
        })
    });
    let triangles = triangles.collect();
    (vertices, swatches, triangles)
}

/// Each edge once, or shared edges would be drawn stronger than borders.
pub(crate) fn edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let all = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<u64> = all.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_iter().map(|edge| [(edge >> 32) as u32, edge as u32]).collect()
}
