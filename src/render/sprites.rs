//! Uploads and draws a frame's sprites and trails.

use std::ops::Range;
use std::sync::Arc;

use super::chunked::{ChunkedBuffer, split};
use super::frame::{Features, GpuStyle, Quads};
use super::gpu::Gpu;
use super::pipelines::{Obstacles, Pipelines, Program};
use super::sort::{ANY_MATERIAL, Sorter};
use super::staging::StagingPool;
use super::textures::Textures;

/// Quads in one call: as many as 16-bit indices reach. Instancing is slow for so few vertices.
const QUADS_PER_DRAW: u32 = 16_384;

struct Draw {
    records: Range<usize>,
    features: Features,
    image: Option<wgpu::BindGroup>,
}

pub(super) struct Sprites {
    records: ChunkedBuffer,
    staging: Arc<StagingPool>,
    long: bool,
    indices: wgpu::Buffer,
    textures: Textures,
    sorter: Sorter,
    sorted_words: Vec<u32>,
    draws: Vec<Draw>,
}

impl Sprites {
    pub fn new(gpu: &Gpu) -> Self {
        let indices =
            (0..QUADS_PER_DRAW).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| (4 * quad + corner) as u16));
        Self {
            records: ChunkedBuffer::new(wgpu::BufferUsages::STORAGE),
            staging: Arc::default(),
            long: false,
            indices: gpu.filled_buffer(&indices.collect::<Vec<_>>(), wgpu::BufferUsages::INDEX),
            textures: Textures::default(),
            sorter: Sorter::default(),
            sorted_words: Vec::new(),
            draws: Vec::new(),
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, quads: &Quads, styles: &[GpuStyle]) {
        self.textures.forget_dropped();
        self.long = quads.layout.long;
        self.draws.clear();
        for batch in &quads.layout.batches {
            let image =
                batch.texture.as_ref().map(|texture| self.textures.get(gpu, pipelines, texture).clone());
            match self.draws.last_mut() {
                Some(last) if last.features == batch.features && last.image == image => {
                    last.records.end = batch.records.end;
                }
                _ => {
                    self.draws.push(Draw { records: batch.records.clone(), features: batch.features, image })
                }
            }
        }
        let stride = quads.layout.stride();
        if quads.layout.sorted {
            self.staging.stock(gpu, 0);
            self.sort(quads, styles);
            return self.records.write(gpu, &self.sorted_words, stride);
        }
        (self.sorter, self.sorted_words) = Default::default();
        quads.staging.get_or_init(|| self.staging.clone());
        match &quads.loan {
            Some(loan) => self.records.copy(gpu, loan.source(), quads.bytes(), stride),
            None => {
                self.records.write(gpu, quads.words(), stride);
                self.staging.stock(gpu, quads.reserved);
            }
        }
    }

    /// Added light is sorted too, so that smoke dims the fire behind it and not the fire in front.
    fn sort(&mut self, quads: &Quads, styles: &[GpuStyle]) {
        self.sorter.sort(styles, quads.places(), &quads.layout.ranks);
        let batches = std::mem::take(&mut self.draws);
        let features = batches.iter().fold(Features::default(), |all, batch| all | batch.features);
        // A material is the first batch with the same image.
        let material = |batch: &Draw| {
            batches.iter().position(|other| other.image.is_some() && other.image == batch.image)
        };
        let materials = batches
            .iter()
            .map(|batch| (batch.records.end, material(batch).map_or(ANY_MATERIAL, |m| m as u32)));
        self.draws.extend(self.sorter.runs(&materials.collect::<Vec<_>>()).into_iter().map(|run| {
            let image = batches.get(run.material as usize).and_then(|batch| batch.image.clone());
            Draw { records: run.items, features: Features { images: image.is_some(), ..features }, image }
        }));
        self.sorted_words.resize(quads.words().len(), 0);
        self.sorted_words.shrink_to(4 * quads.words().len());
        if quads.layout.long {
            gather::<12>(quads.words(), &self.sorter, &mut self.sorted_words);
        } else {
            gather::<8>(quads.words(), &self.sorter, &mut self.sorted_words);
        }
    }

    /// The pass has the scene and the obstacles bound.
    pub fn draw(
        &self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        pass: &mut wgpu::RenderPass,
        obstacles: Obstacles,
    ) {
        let bind = |piece: &wgpu::Buffer| gpu.bind(&pipelines.layouts.records, [piece.as_entire_binding()]);
        let pieces: Vec<_> = self.records.pieces().iter().map(bind).collect();
        let no_image = pipelines.sampled(gpu, &pipelines.blank);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        for Draw { records, features, image } in &self.draws {
            pass.set_pipeline(
                pipelines.get(gpu, Program::Quads { long: self.long, features: *features, obstacles }),
            );
            pass.set_bind_group(3, image.as_ref().unwrap_or(&no_image), &[]);
            for (piece, records) in split(records.clone()) {
                pass.set_bind_group(2, &pieces[piece], &[]);
                for first in records.clone().step_by(QUADS_PER_DRAW as usize) {
                    // The instance carries the first record.
                    pass.draw_indexed(0..6 * (records.end - first).min(QUADS_PER_DRAW), 0, first..first + 1);
                }
            }
        }
    }
}

impl Drop for Sprites {
    fn drop(&mut self) {
        self.staging.close();
    }
}

fn gather<const STRIDE: usize>(words: &[u32], sorter: &Sorter, sorted: &mut [u32]) {
    let records = words.as_chunks::<STRIDE>().0;
    for (slot, index) in sorted.as_chunks_mut().0.iter_mut().zip(sorter.order()) {
        *slot = records[index];
    }
}
