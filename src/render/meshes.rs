//! Uploads and draws a frame's meshes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use wgpu::BufferUsages;

use super::chunked::{ChunkedBuffer, split};
use super::frame::{Frame, GpuStyle, Instance, MeshBatch, Surface};
use super::gpu::Gpu;
use super::parts::{self, Part};
use super::pipelines::{Pipelines, Program};
use super::sort::Sorter;
use super::textures::Textures;
use crate::assets::Mesh;

const INSTANCE_WORDS: usize = size_of::<Instance>() / 4;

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
    textures: Textures,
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
            textures: Textures::default(),
            solid: layer(),
            blended: layer(),
            sorter: Sorter::default(),
            sorted: Vec::new(),
        }
    }

    pub fn upload_solid(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, frame: &Frame) {
        self.uploaded.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        self.textures.forget_dropped();
        let list = &frame.meshes.solid;
        self.solid.draws = list
            .batches
            .iter()
            .map(|batch| self.plan(gpu, pipelines, batch, batch.instances.clone()))
            .collect();
        self.solid.instances.write(gpu, bytemuck::cast_slice(&list.instances), INSTANCE_WORDS);
    }

    pub fn upload_blended(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        frame: &Frame,
        styles: &[GpuStyle],
    ) {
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
        let draws = runs.filter_map(|run| {
            Some(self.plan(gpu, pipelines, list.batches.get(run.material as usize)?, run.items))
        });
        self.blended.draws = draws.collect();
        self.sorted.clear();
        self.sorted.shrink_to(4 * list.instances.len());
        self.sorted.extend(self.sorter.order().map(|index| list.instances[index]));
        self.blended.instances.write(gpu, bytemuck::cast_slice(&self.sorted), INSTANCE_WORDS);
    }

    fn plan(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        MeshBatch { mesh, surface, .. }: &MeshBatch,
        instances: Range<usize>,
    ) -> Draw {
        let (_, parts) = self.uploaded.entry((Arc::as_ptr(mesh).addr(), *surface)).or_insert_with(|| {
            (Arc::downgrade(mesh), parts::upload(gpu, pipelines, &mut self.textures, mesh, *surface).into())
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
            let painted = parts.iter().any(|part| part.paint.is_some());
            pass.set_pipeline(pipelines.get(gpu, Program::Mesh { surface: *surface, painted }));
            for Part { vertices, indices, paint } in parts.iter() {
                if let Some((swatches, texture)) = paint {
                    pass.set_vertex_buffer(2, swatches.slice(..));
                    pass.set_bind_group(1, texture, &[]);
                }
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
