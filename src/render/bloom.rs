//! The glow around light brighter than 1: it is shrunk by halves, then spread back up.

use super::gpu::{Detail, Gpu, attachment, begin_pass, fill};
use super::pipelines::Pipelines;
use super::programs::{LIGHT_FORMAT, Program};

/// The widest blur is about one part in this many of the picture's height, at any resolution.
const COARSEST_HEIGHT: u32 = 3;
/// Each level's share of the glow, against the next finer level's.
const FALLOFF: f64 = 0.74;

pub(super) struct Bloom {
    /// From half the picture's size down.
    levels: Vec<wgpu::TextureView>,
    falloff: f64,
}

impl Bloom {
    /// A rough one shrinks by quarters, and so takes half the passes.
    pub fn new(gpu: &Gpu, size: [u32; 2], is_rough: bool) -> Self {
        let (factor, falloff) = if is_rough { (4, FALLOFF * FALLOFF) } else { (2, FALLOFF) };
        let sizes = std::iter::successors(Some(size.map(|side| side.div_ceil(2))), |&size| {
            (size[1] >= factor * COARSEST_HEIGHT).then(|| size.map(|side| side.div_ceil(factor)))
        });
        Self {
            levels: sizes.map(|size| gpu.target(size, LIGHT_FORMAT, Detail::Levels(1))).collect(),
            falloff,
        }
    }

    pub fn glow(&self) -> &wgpu::TextureView {
        &self.levels[0]
    }

    pub fn draw(&self, gpu: &Gpu, pipelines: &mut Pipelines, light: &wgpu::TextureView) {
        let mut encoder = gpu.encoder();
        let mut filter = |program, source, target, share: f64| {
            let source = match program {
                Program::BloomExtract => pipelines.textures(gpu, &[source]),
                _ => pipelines.sampled(gpu, source),
            };
            let mut pass = begin_pass(&mut encoder, &[Some(attachment(target, None))], None);
            pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
            fill(&mut pass, pipelines.get(gpu, program), &source, &[]);
        };
        filter(Program::BloomExtract, light, &self.levels[0], 1.0);
        for pair in self.levels.windows(2) {
            filter(Program::BloomShrink, &pair[0], &pair[1], 1.0);
        }
        // The shares add up to 1, so the glow holds the same light however many levels there are.
        let mut coarser = self.falloff;
        for pair in self.levels.windows(2).rev() {
            filter(Program::BloomSpread, &pair[1], &pair[0], coarser / (1.0 + coarser));
            coarser = (1.0 + coarser) * self.falloff;
        }
        gpu.queue.submit([encoder.finish()]);
    }
}
