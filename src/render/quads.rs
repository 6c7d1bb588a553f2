//! Uploads and draws a frame's quads, and the meshes that are sorted among them.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::chunked::{ChunkedBuffer, split};
use super::drawing::Drawing;
use super::gpu::Gpu;
use super::meshes::{MeshList, MeshStore};
use super::pipelines::Pipelines;
use super::programs::Program;
use super::staging::{Filled, StagingPool};
use crate::device::List;
use crate::effect::Blend;
use crate::error::Result;
use crate::frame::{
    Arrangement, Draw, Features, Frame, GpuStyle, Lender, Loan, QuadMaterial, SHORT, sort_quads,
};
use crate::kernel::Threads;

/// Quads in one call: as many as 16-bit indices reach. Instancing is slow for so few vertices.
const QUADS_PER_DRAW: u32 = 16_384;

pub(super) struct QuadDraw {
    pub records: Range<usize>,
    pub blend: Blend,
    pub order: i8,
    features: Features,
    image: Option<wgpu::BindGroup>,
    pixel: Option<usize>,
    /// Its place among the draws of `overlays`, if its records stand for meshes.
    overlay: Option<usize>,
}

pub(super) struct QuadList {
    records: ChunkedBuffer,
    points: wgpu::Buffer,
    /// Each piece of `records`, with the points.
    bound: Vec<wgpu::BindGroup>,
    staging: Arc<StagingPool>,
    /// The memory that the last sorted records were written to.
    sorted: Option<Loan>,
    long: bool,
    indices: wgpu::Buffer,
    no_image: wgpu::BindGroup,
    arrangement: Arrangement,
    overlays: MeshList,
    pub draws: Vec<QuadDraw>,
}

impl QuadList {
    pub fn new(gpu: &Gpu, pipelines: &mut Pipelines) -> Self {
        let indices =
            (0..QUADS_PER_DRAW).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| (4 * quad + corner) as u16));
        Self {
            records: ChunkedBuffer::new(BufferUsages::STORAGE),
            points: gpu.buffer(8, BufferUsages::STORAGE),
            bound: Vec::new(),
            staging: StagingPool::new(),
            sorted: None,
            long: false,
            indices: gpu.filled_buffer(&indices.collect::<Vec<_>>(), BufferUsages::INDEX),
            no_image: pipelines.sampled(gpu, &pipelines.blank.clone()),
            arrangement: Arrangement::default(),
            overlays: MeshList::new(),
            draws: Vec::new(),
        }
    }

    /// Gives back the memory of the records, and of their order.
    pub fn clear(&mut self) {
        self.records.hold(Vec::new());
        (self.bound, self.sorted, self.arrangement, self.draws) = Default::default();
        self.overlays = MeshList::new();
    }

    pub fn upload_points(&mut self, gpu: &Gpu, frame: &Frame) {
        let (own, resident) =
            (frame.points.0.as_flattened(), gpu.resident(frame).map_or(&[][..], |resident| &resident.points));
        gpu.fill(&mut self.points, own, resident.iter());
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        store: &mut MeshStore,
        frame: &Frame,
        styles: &[GpuStyle],
        threads: &Threads,
    ) -> Result<()> {
        self.long = frame.quads.layout.stride > SHORT;
        self.draws.clear();
        self.overlays.draws.clear();
        let mut instances = Vec::new();
        let (draws, order) = self.arrange(gpu, frame, styles, threads)?;
        for Draw { items, material } in draws {
            let overlay = material.mesh.map(|batch| {
                let (list, first) = (&frame.meshes.overlaid, instances.len());
                let records = order.as_ref().map_or_else(
                    || self.arrangement.order()[items.clone()].to_vec(),
                    |order| order.array().read(items.clone()),
                );
                instances.extend(
                    records.into_iter().map(|record| list.instances[frame.quads.instance(record as usize)]),
                );
                self.overlays.draws.push(store.plan(
                    gpu,
                    pipelines,
                    &list.batches[batch].material,
                    first..instances.len(),
                ));
                self.overlays.draws.len() - 1
            });
            let image =
                material.texture.as_ref().map(|texture| store.textures.get(gpu, pipelines, texture).clone());
            let (blend, order, features, pixel) =
                (material.blend, material.order, material.features, material.pixel);
            self.draws.push(QuadDraw { records: items, blend, order, features, image, pixel, overlay });
        }
        self.overlays.write(gpu, &instances);
        let bind = |piece: wgpu::BufferSlice| {
            let piece = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: piece.buffer(),
                offset: piece.offset(),
                size: None,
            });
            gpu.bind(&pipelines.layouts.records, [piece, self.points.as_entire_binding()])
        };
        self.bound = (0..).map_while(|at| self.records.piece(at)).map(bind).collect();
        Ok(())
    }

    /// Has `records` hold the frame's, and gives their draws, with their order if the device has sorted them.
    fn arrange(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        styles: &[GpuStyle],
        threads: &Threads,
    ) -> Result<(Vec<Draw<QuadMaterial>>, Option<List>)> {
        let pieces = gpu.resident(frame).map_or(&[][..], |resident| &resident.quads);
        if let Some(device) =
            pieces.first().filter(|_| frame.quads.layout.sorted).map(|piece| piece.array.device())
        {
            self.records.hold(Vec::new());
            let sorted = sort_quads(frame, styles, device)?;
            self.records.hold(sorted.pieces);
            return Ok((sorted.draws, Some(sorted.order)));
        }
        let mut draws = self.arrangement.quads(&frame.quads, styles, threads);
        self.upload_records(gpu, frame, threads);
        draws.extend(self.records.add(pieces));
        draws.sort_by_key(|draw| draw.material.order);
        Ok((draws, None))
    }

    fn upload_records(&mut self, gpu: &Gpu, Frame { quads, .. }: &Frame, threads: &Threads) {
        let (stride, bytes, last) = (quads.layout.stride.max(SHORT), quads.bytes(), self.sorted.take());
        let loan = if quads.layout.sorted {
            self.sorted = self
                .staging
                .lend(last, bytes / 4, &mut |sorted| self.arrangement.copy_quads(quads, sorted, threads));
            &self.sorted
        } else {
            quads.lender.get_or_init(|| self.staging.clone());
            &quads.loan
        };
        if let Some(filled) = loan.as_ref().and_then(|loan| loan.downcast_ref::<Filled>()) {
            self.records.copy(gpu, filled.source(), bytes, stride);
        } else if quads.layout.sorted {
            let mut sorted = vec![0; bytes / 4];
            self.arrangement.copy_quads(quads, &mut sorted, threads);
            self.records.write(gpu, &sorted, stride);
            self.staging.stock(gpu, bytes);
        } else {
            self.records.write(gpu, quads.words(), stride);
            self.staging.stock(gpu, quads.reserved);
        }
    }

    /// The pass has the obstacles bound.
    pub fn draw<'a>(
        &self,
        drawing: &mut Drawing,
        pass: &mut wgpu::RenderPass,
        draws: impl Iterator<Item = &'a QuadDraw>,
    ) {
        for &QuadDraw { ref records, blend, features, ref image, pixel, overlay, .. } in draws {
            let program = Program::Quads {
                long: self.long || pixel.is_some(),
                features,
                blend,
                obstacles: drawing.obstacles,
                stage: drawing.stage,
            };
            if let Some(overlay) = overlay {
                self.overlays.draw(drawing, pass, &self.overlays.draws[overlay..=overlay]);
            } else if drawing.begin(pass, program, pixel) {
                pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.set_bind_group(3, image.as_ref().unwrap_or(&self.no_image), &[]);
                for (piece, records) in split(records.clone()) {
                    pass.set_bind_group(2, &self.bound[piece], &[]);
                    for first in records.clone().step_by(QUADS_PER_DRAW as usize) {
                        // The instance carries the first record.
                        pass.draw_indexed(
                            0..6 * (records.end - first).min(QUADS_PER_DRAW),
                            0,
                            first..first + 1,
                        );
                    }
                }
            }
        }
    }
}

impl Drop for QuadList {
    fn drop(&mut self) {
        self.staging.close();
    }
}
