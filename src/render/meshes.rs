//! Uploads and draws a frame's meshes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::Vec3;
use wgpu::BufferUsages;

use super::chunked::{ChunkedBuffer, split};
use super::frame::{Frame, GpuStyle, Instance, MeshBatch, Surface};
use super::gpu::Gpu;
use super::pipelines::{Pipelines, Program};
use super::sort::Sorter;
use crate::assets::Mesh;

/// Keeps a part's buffers well under the 256 MiB that WebGPU guarantees.
const PART_TRIANGLES: usize = 1 << 20;
/// The cosine of the widest angle from a face at which a guessed normal is still believed.
const CREASE: f32 = 0.82;
const INSTANCE_WORDS: usize = size_of::<Instance>() / 4;

/// Some of a mesh's triangles, or their edges.
struct Part {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

type Parts = Arc<[Part]>;

struct Draw {
    parts: Parts,
    surface: Surface,
    instances: Range<usize>,
}

/// Instances, and the calls that draw them.
pub(super) struct Layer {
    instances: ChunkedBuffer,
    draws: Vec<Draw>,
}

pub(super) struct Meshes {
    /// By address. The weak pointer keeps that address from being given to another mesh.
    uploaded: HashMap<(usize, Surface), (Weak<Mesh>, Parts)>,
    pub solid: Layer,
    pub blended: Layer,
    sorter: Sorter,
    sorted: Vec<Instance>,
}

impl Meshes {
    pub fn new() -> Self {
        let layer = || Layer { instances: ChunkedBuffer::new(BufferUsages::VERTEX), draws: Vec::new() };
        Self {
            uploaded: HashMap::new(),
            solid: layer(),
            blended: layer(),
            sorter: Sorter::default(),
            sorted: Vec::new(),
        }
    }

    pub fn upload_solid(&mut self, gpu: &Gpu, frame: &Frame) {
        self.uploaded.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        let list = &frame.meshes.solid;
        self.solid.draws =
            list.batches.iter().map(|batch| self.plan(gpu, batch, batch.instances.clone())).collect();
        self.solid.instances.write(gpu, bytemuck::cast_slice(&list.instances), INSTANCE_WORDS);
    }

    pub fn upload_blended(&mut self, gpu: &Gpu, frame: &Frame, styles: &[GpuStyle]) {
        let list = &frame.meshes.blended;
        self.sorter.sort(
            styles,
            list.instances.iter().map(|one| (one.style as usize, one.position)),
            &frame.meshes.ranks,
        );
        // A material is the first batch with the same mesh and surface.
        let mut firsts = HashMap::new();
        let materials = list.batches.iter().zip(0..).map(|(batch, index)| {
            (batch.instances.end, *firsts.entry((Arc::as_ptr(&batch.mesh), batch.surface)).or_insert(index))
        });
        let runs = self.sorter.runs(&materials.collect::<Vec<_>>()).into_iter();
        let draws =
            runs.filter_map(|run| Some(self.plan(gpu, list.batches.get(run.material as usize)?, run.items)));
        self.blended.draws = draws.collect();
        self.sorted.clear();
        self.sorted.shrink_to(4 * list.instances.len());
        self.sorted.extend(self.sorter.order().map(|index| list.instances[index]));
        self.blended.instances.write(gpu, bytemuck::cast_slice(&self.sorted), INSTANCE_WORDS);
    }

    fn plan(
        &mut self,
        gpu: &Gpu,
        MeshBatch { mesh, surface, .. }: &MeshBatch,
        instances: Range<usize>,
    ) -> Draw {
        let (_, parts) = self.uploaded.entry((Arc::as_ptr(mesh).addr(), *surface)).or_insert_with(|| {
            let parts = mesh
                .triangles()
                .chunks(PART_TRIANGLES)
                .map(|triangles| Part::new(gpu, mesh, triangles, *surface));
            (Arc::downgrade(mesh), parts.collect())
        });
        Draw { parts: parts.clone(), surface: *surface, instances }
    }
}

impl Layer {
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// The pass has the scene bound.
    pub fn draw(&self, gpu: &Gpu, pipelines: &mut Pipelines, pass: &mut wgpu::RenderPass) {
        for Draw { parts, surface, instances } in &self.draws {
            pass.set_pipeline(pipelines.get(gpu, Program::Mesh(*surface)));
            for Part { vertices, indices } in parts.iter() {
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                for (piece, instances) in split(instances.clone()) {
                    pass.set_vertex_buffer(1, self.instances.pieces()[piece].slice(..));
                    pass.draw_indexed(0..indices.size() as u32 / 4, 0, instances);
                }
            }
        }
    }
}

impl Part {
    fn new(gpu: &Gpu, mesh: &Mesh, triangles: &[[u32; 3]], surface: Surface) -> Part {
        let (vertices, triangles) = own_vertices(mesh, triangles);
        let indices: Vec<u32> = match surface {
            Surface::Solid => triangles.into_flattened(),
            // With back faces culled, this draws each instance's far side before its near side.
            Surface::Translucent => {
                triangles.iter().map(|&[a, b, c]| [a, c, b]).chain(triangles.clone()).flatten().collect()
            }
            Surface::Wireframe => edges(&triangles).into_flattened(),
        };
        Part {
            vertices: gpu.filled_buffer(&vertices, BufferUsages::VERTEX),
            indices: gpu.filled_buffer(&indices, BufferUsages::INDEX),
        }
    }
}

/// The positions and normals that `triangles` use, numbered afresh, with sharp edges made sharp.
fn own_vertices(mesh: &Mesh, triangles: &[[u32; 3]]) -> (Vec<[Vec3; 2]>, Vec<[u32; 3]>) {
    let mut vertices = Vec::new();
    let mut add = |vertex| {
        vertices.push(vertex);
        vertices.len() as u32 - 1
    };
    let mut numbers = vec![None; mesh.vertices().len()];
    let triangles = triangles.iter().map(|triangle| {
        let point = |corner: usize| mesh.vertices()[triangle[corner] as usize];
        let face = mesh.has_guessed_normals().then(|| (point(1) - point(0)).cross(point(2) - point(0)));
        let face = face.and_then(Vec3::try_normalize);
        triangle.map(|index| {
            let (position, normal) = (mesh.vertices()[index as usize], mesh.normals()[index as usize]);
            match face {
                Some(face) if face.dot(normal) < CREASE => add([position, face]),
                _ => *numbers[index as usize].get_or_insert_with(|| add([position, normal])),
            }
        })
    });
    let triangles = triangles.collect();
    (vertices, triangles)
}

/// Each edge once, or shared edges would be drawn stronger than borders.
fn edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let all = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<u64> = all.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_iter().map(|edge| [(edge >> 32) as u32, edge as u32]).collect()
}
