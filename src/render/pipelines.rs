//! The pipelines that need no `pixel`, each built when it is first needed, and the means of binding textures.

use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::{Detail, Gpu};
use super::layouts::Layouts;
use super::programs::{LIGHT_FORMAT, Program};
use super::recipes::build;
use crate::assets::{Edge, Filter, Sampling};

pub(super) struct Pipelines {
    pub layouts: Layouts,
    /// Stands in for a texture that a pipeline does not read.
    pub blank: wgpu::TextureView,
    samplers: FxHashMap<Sampling, wgpu::Sampler>,
    built: FxHashMap<Program, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let (blank, samplers, built) =
            (gpu.target([1, 1], LIGHT_FORMAT, Detail::Levels(1)), FxHashMap::default(), FxHashMap::default());
        Self { layouts: Layouts::new(gpu), blank, samplers, built }
    }

    /// Binds a texture for filtered reading.
    pub fn sampled(&mut self, gpu: &Gpu, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.sampled_as(gpu, view, Sampling::default())
    }

    /// Binds an image, to be read in its own way. From afar it is always blended, or it would shimmer.
    pub fn sampled_as(&mut self, gpu: &Gpu, view: &wgpu::TextureView, sampling: Sampling) -> wgpu::BindGroup {
        let sampler = self.samplers.entry(sampling).or_insert_with(|| new_sampler(gpu, sampling));
        gpu.bind(&self.layouts.sampled, [TextureView(view), Sampler(sampler)])
    }

    /// Binds up to three textures to be loaded from.
    pub fn textures(&self, gpu: &Gpu, views: &[&wgpu::TextureView]) -> wgpu::BindGroup {
        gpu.bind(
            &self.layouts.textures,
            [0, 1, 2].map(|at| TextureView(views.get(at).unwrap_or(&&self.blank))),
        )
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program) -> &wgpu::RenderPipeline {
        self.built.entry(program).or_insert_with(|| build(gpu, &self.layouts, program, None))
    }
}

fn new_sampler(gpu: &Gpu, Sampling { filter, edges }: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = edges.map(|edge| match edge {
        Edge::Clamp => wgpu::AddressMode::ClampToEdge,
        Edge::Repeat => wgpu::AddressMode::Repeat,
        Edge::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if filter == Filter::Nearest {
            wgpu::FilterMode::Nearest
        } else {
            wgpu::FilterMode::Linear
        },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::Blend;
    use crate::frame::{Features, Surface};
    use crate::render::programs::{Obstacles, Output, Stage};

    #[test]
    #[ignore = "needs a graphics driver"]
    fn every_sort_of_pipeline_builds() {
        let gpu = Gpu::open(None).unwrap();
        let (mut pipelines, mut programs) = (Pipelines::new(&gpu), Vec::new());
        let every = Features::ALL.into_iter().fold(Features::default(), |all, (_, one)| all | one);
        for (samples, long) in [(1, false), (4, true)] {
            let (stage, obstacles) =
                (Stage { samples, is_hosted: false }, Obstacles { solids: long, veil: long });
            for blend in [Blend::Alpha, Blend::Multiply, Blend::Distort] {
                let mixes = Features::ALL.into_iter().map(|(_, one)| one).chain([every]);
                programs.extend(mixes.map(|features| Program::Quads {
                    long,
                    features,
                    blend,
                    obstacles,
                    stage,
                }));
            }
            let painted = [
                Surface::Solid,
                Surface::Translucent,
                Surface::Overlay(Blend::Multiply),
                Surface::Overlay(Blend::Distort),
            ];
            programs.extend(painted.map(|surface| Program::mesh(surface, true, obstacles, stage)));
            let bare = [Surface::Solid, Surface::Translucent, Surface::Wireframe];
            programs.extend(bare.map(|surface| Program::mesh(surface, false, obstacles, stage)));
            programs.extend([Program::SolidDistances { samples }, Program::LayVeil { samples }]);
            let outputs =
                [Output::Opaque, Output::Transparent, Output::TransparentLinear, Output::TransparentLight];
            programs.extend(outputs.map(|output| Program::Finish {
                output,
                bloom: long,
                ground: long,
                format: output.format(),
            }));
        }
        programs.extend([
            Program::LaySolids,
            Program::Fade,
            Program::Distort,
            Program::Accumulate,
            Program::Mipmap,
        ]);
        programs.extend([
            Program::BloomExtract,
            Program::BloomShrink,
            Program::BloomSpread,
            Program::Stretch(wgpu::TextureFormat::Bgra8Unorm),
        ]);
        for program in programs {
            pipelines.get(&gpu, program);
            gpu.check().unwrap();
        }
    }
}
