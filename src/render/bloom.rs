//! The glow around light brighter than 1: it is shrunk by halves, then spread back up.

use super::gpu::{Detail, Gpu, attachment, begin_pass, fill};
use super::pipelines::{LIGHT_FORMAT, Pipelines, Program};

/// The widest blur is about one part in this many of the picture's height, at any resolution.
const COARSEST_HEIGHT: u32 = 3;
/// Each level's share of the glow, against the next finer level's.
const FALLOFF: f64 = 0.74;

pub(super) struct Bloom {
    /// From half the picture's size down.
    levels: Vec<wgpu::TextureView>,
}

impl Bloom {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let halve = |size: [u32; 2]| size.map(|side| side.div_ceil(2));
        let sizes = std::iter::successors(Some(halve(size)), |&size| {
            (size[1] >= 2 * COARSEST_HEIGHT).then(|| halve(size))
        });
        Self { levels: sizes.map(|size| gpu.target(size, LIGHT_FORMAT, Detail::Levels(1))).collect() }
    }

    pub fn glow(&self) -> &wgpu::TextureView {
        &self.levels[0]
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        encoder: &mut wgpu::CommandEncoder,
        light: &wgpu::TextureView,
    ) {
        let mut filter = |program, source, target, share: f64| {
            let source = pipelines.sampled(gpu, source);
            let mut pass = begin_pass(encoder, &[Some(attachment(target, None))], None);
            pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
            fill(&mut pass, pipelines.get(gpu, program), &source);
        };
        filter(Program::BloomExtract, light, &self.levels[0], 1.0);
        for pair in self.levels.windows(2) {
            filter(Program::BloomShrink, &pair[0], &pair[1], 1.0);
        }
        // The shares add up to 1, so the glow holds the same light however many levels there are.
        let mut coarser = FALLOFF;
        for pair in self.levels.windows(2).rev() {
            filter(Program::BloomSpread, &pair[1], &pair[0], coarser / (1.0 + coarser));
            coarser = (1.0 + coarser) * FALLOFF;
        }
    }
}
