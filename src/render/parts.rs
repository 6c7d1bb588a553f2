//! A mesh's buffers on the GPU.

use glam::Vec3;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::pipelines::Pipelines;
use super::textures::Textures;
use crate::assets::{Mesh, Swatch};
use crate::frame::Surface;

/// Keeps a part's buffers well under the 256 MiB that WebGPU guarantees.
const PART_TRIANGLES: usize = 1 << 20;
/// The cosine of the widest angle from a face at which a guessed normal is still believed.
const CREASE: f32 = 0.82;

/// Some of a mesh's triangles, or their edges.
pub(super) struct Part {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// A swatch for each vertex, and the texture that they share.
    pub paint: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

pub(super) fn upload(
    gpu: &Gpu,
    pipelines: &mut Pipelines,
    textures: &mut Textures,
    mesh: &Mesh,
    surface: Surface,
    painted: bool,
) -> Vec<Part> {
    if !painted {
        let part = |triangles| {
            let (vertices, triangles) = own_vertices(mesh, triangles);
            Part::new(gpu, &vertices, triangles, surface)
        };
        return mesh.triangles().chunks(PART_TRIANGLES).map(part).collect();
    }
    let texture_of = |face: usize| mesh.paint().and_then(|paint| paint.faces[face].texture);
    let mut faces: Vec<usize> = (0..mesh.triangles().len()).collect();
    faces.sort_by_key(|&face| texture_of(face));
    let groups = faces.chunk_by(|&a, &b| texture_of(a) == texture_of(b));
    let part = |faces: &[usize]| {
        let (vertices, swatches, triangles) = painted_vertices(mesh, faces);
        let texture = match mesh.paint().zip(texture_of(faces[0])) {
            Some((paint, at)) => textures.image(gpu, pipelines, &paint.textures[at as usize], [1, 1]),
            None => textures.white(gpu, pipelines),
        };
        let paint = Some((gpu.filled_buffer(&swatches, BufferUsages::VERTEX), texture.clone()));
        Part { paint, ..Part::new(gpu, &vertices, triangles, surface) }
    };
    groups.flat_map(|group| group.chunks(PART_TRIANGLES)).map(part).collect()
}

impl Part {
    fn new(gpu: &Gpu, vertices: &[[Vec3; 2]], triangles: Vec<[u32; 3]>, surface: Surface) -> Part {
        let indices: Vec<u32> = match surface {
            Surface::Solid => triangles.into_flattened(),
            // With back faces culled, this draws each instance's far side before its near side.
            Surface::Translucent | Surface::Overlay(_) => {
                triangles.iter().map(|&[a, b, c]| [a, c, b]).chain(triangles.clone()).flatten().collect()
            }
            Surface::Wireframe => edges(&triangles).into_flattened(),
        };
        Part {
            vertices: gpu.filled_buffer(vertices, BufferUsages::VERTEX),
            indices: gpu.filled_buffer(&indices, BufferUsages::INDEX),
            paint: None,
        }
    }
}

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
fn own_vertices(mesh: &Mesh, triangles: &[[u32; 3]]) -> (Vec<[Vec3; 2]>, Vec<[u32; 3]>) {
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
fn painted_vertices(mesh: &Mesh, faces: &[usize]) -> (Vec<[Vec3; 2]>, Vec<Swatch>, Vec<[u32; 3]>) {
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
fn edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let all = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<u64> = all.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_iter().map(|edge| [(edge >> 32) as u32, edge as u32]).collect()
}
