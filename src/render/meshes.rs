//! Uploads and draws a frame's meshes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use wgpu::BufferUsages;

use super::chunked::{ChunkedBuffer, split};
use super::drawing::Drawing;
use super::gpu::Gpu;
use super::parts::{self, Part};
use super::pipelines::Pipelines;
use super::programs::Program;
use super::textures::Textures;
use crate::assets::Mesh;
use crate::error::Result;
use crate::frame::{
    Arrangement, Draw, Frame, GpuStyle, INSTANCE_WORDS, Instance, MeshMaterial, Surface, sort_meshes,
};
use crate::kernel::Threads;

/// So many of one mesh are likely to be small in the picture.
const CROWD: usize = 12;

type Parts = Arc<[Part]>;
/// A mesh's address, its surface, and whether it is painted and coarse.
type Key = (usize, Surface, [bool; 2]);

pub(super) struct MeshDraw {
    parts: Parts,
    surface: Surface,
    texture: Option<wgpu::BindGroup>,
    pixel: Option<usize>,
    pub order: i8,
    instances: Range<usize>,
}

/// Instances, and the calls that draw them.
pub(super) struct MeshList {
    instances: ChunkedBuffer,
    pub draws: Vec<MeshDraw>,
}

/// Meshes on the GPU, for as long as the effect keeps them.
#[derive(Default)]
pub(super) struct MeshStore {
    /// The weak pointer keeps the address from being given to another.
    uploaded: HashMap<Key, (Weak<Mesh>, Parts)>,
    pub textures: Textures,
    pub is_rough: bool,
}

impl MeshStore {
    pub fn forget_dropped(&mut self) {
        self.uploaded.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        self.textures.forget_dropped();
    }

    pub fn plan(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        material: &MeshMaterial,
        instances: Range<usize>,
    ) -> MeshDraw {
        let &MeshMaterial { ref mesh, surface, pixel, order, .. } = material;
        let painted = match surface {
            Surface::Wireframe => false,
            Surface::Overlay(_) => true,
            _ => mesh.paint().is_some() || material.texture.is_some() || pixel.is_some(),
        };
        let is_coarse = self.is_rough && instances.len() >= CROWD;
        let (_, parts) = self
            .uploaded
            .entry((Arc::as_ptr(mesh).addr(), surface, [painted, is_coarse]))
            .or_insert_with(|| {
                let coarse = is_coarse.then(|| mesh.coarse()).flatten();
                let parts = parts::upload(
                    gpu,
                    pipelines,
                    &mut self.textures,
                    coarse.as_ref().unwrap_or(mesh),
                    surface,
                    painted,
                );
                (Arc::downgrade(mesh), parts.into())
            });
        let texture = material
            .texture
            .as_ref()
            .map(|texture| self.textures.image(gpu, pipelines, texture, [1, 1]).clone());
        MeshDraw { parts: parts.clone(), surface, texture, pixel, order, instances }
    }
}

impl MeshList {
    pub fn new() -> Self {
        MeshList { instances: ChunkedBuffer::new(BufferUsages::VERTEX), draws: Vec::new() }
    }

    pub fn write(&mut self, gpu: &Gpu, instances: &[Instance]) {
        self.instances.write(gpu, bytemuck::cast_slice(instances), INSTANCE_WORDS);
    }

    pub fn upload_solid(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        store: &mut MeshStore,
        frame: &Frame,
    ) {
        let list = &frame.meshes.solid;
        self.draws = list
            .batches
            .iter()
            .map(|batch| store.plan(gpu, pipelines, &batch.material, batch.instances.clone()))
            .collect();
        self.write(gpu, &list.instances);
        let resident = self.instances.add(gpu.resident(frame).map_or(&[], |resident| &resident.solid));
        self.draws.extend(
            resident.into_iter().map(|Draw { items, material }| store.plan(gpu, pipelines, &material, items)),
        );
    }

    pub fn upload_blended(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        store: &mut MeshStore,
        frame: &Frame,
        styles: &[GpuStyle],
        threads: &Threads,
    ) -> Result<()> {
        self.draws.clear();
        let draws = match gpu.resident(frame).and_then(|resident| resident.blended.first()) {
            Some(piece) => {
                let sorted = sort_meshes(frame, styles, piece.array.device())?;
                self.instances.hold(sorted.pieces);
                sorted.draws
            }
            None => {
                let mut sorted = Vec::new();
                let draws = Arrangement::default().meshes(&frame.meshes, styles, &mut sorted, threads);
                self.write(gpu, &sorted);
                draws
            }
        };
        self.draws.extend(
            draws.into_iter().map(|Draw { items, material }| store.plan(gpu, pipelines, &material, items)),
        );
        Ok(())
    }

    /// The pass has the obstacles bound.
    pub fn draw(&self, drawing: &mut Drawing, pass: &mut wgpu::RenderPass, draws: &[MeshDraw]) {
        for MeshDraw { parts, surface, texture, pixel, instances, .. } in draws {
            let painted = parts.iter().any(|part| part.paint.is_some());
            if !drawing.begin(
                pass,
                Program::mesh(*surface, painted, drawing.obstacles, drawing.stage),
                *pixel,
            ) {
                continue;
            }
            for Part { vertices, indices, paint } in parts.iter() {
                if let Some((swatches, own_texture)) = paint {
                    pass.set_vertex_buffer(2, swatches.slice(..));
                    pass.set_bind_group(2, texture.as_ref().unwrap_or(own_texture), &[]);
                }
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                for (piece, instances) in split(instances.clone()) {
                    pass.set_vertex_buffer(
                        1,
                        self.instances.piece(piece).expect("a draw lies within the list"),
                    );
                    pass.draw_indexed(0..indices.size() as u32 / 4, 0, instances);
                }
            }
        }
    }
}
