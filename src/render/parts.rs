//! A mesh's buffers on the GPU.

use glam::Vec3;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::pipelines::Pipelines;
use super::textures::Textures;
use crate::assets::Mesh;
use crate::frame::{Surface, edges, own_vertices, painted_vertices};

/// Keeps a part's buffers well under the 256 MiB that WebGPU guarantees.
const PART_TRIANGLES: usize = 1 << 20;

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
