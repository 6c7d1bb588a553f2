//! Every render pipeline, each built when it is first needed.

use std::borrow::Cow;
use std::collections::HashMap;

use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendOperation, BlendState, TextureFormat};

use super::frame::{Features, Instance, Surface};
use super::gpu::{Detail, Gpu, SAMPLES};
use crate::assets::{Edge, Filter, Sampling, Swatch};

/// Linear light, premultiplied by coverage.
pub(super) const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// A distance for each of a pixel's four samples.
pub(super) const DISTANCES_FORMAT: TextureFormat = TextureFormat::Rgba32Float;
pub(super) const IMAGE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(super) const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// What may stand in front of a sprite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Obstacles {
    pub solids: bool,
    pub veil: bool,
}

/// Where a finished picture goes. The numbers are also in `finish.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Output {
    Opaque = 0,
    Transparent = 1,
    /// kiss3d's film, to which it will apply a gamma of its own.
    Window = 2,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    /// A wireframe is never painted.
    Mesh {
        surface: Surface,
        painted: bool,
    },
    Quads {
        long: bool,
        features: Features,
        obstacles: Obstacles,
    },
    SolidDistances,
    LayVeil,
    Mipmap,
    BloomExtract,
    BloomShrink,
    BloomSpread,
    Finish {
        output: Output,
        bloom: bool,
    },
}

pub(super) struct Layouts {
    pub scene: wgpu::BindGroupLayout,
    pub obstacles: wgpu::BindGroupLayout,
    pub records: wgpu::BindGroupLayout,
    sampled: wgpu::BindGroupLayout,
    pub samples: wgpu::BindGroupLayout,
}

pub(super) struct Pipelines {
    pub layouts: Layouts,
    /// Stands in for a texture that a pipeline does not read.
    pub blank: wgpu::TextureView,
    sampler: wgpu::Sampler,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    built: HashMap<Program, wgpu::RenderPipeline>,
    host_samples: Option<u32>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let sampler = new_sampler(gpu, Sampling::default());
        let blank = gpu.target([1, 1], LIGHT_FORMAT, Detail::Levels(1));
        Self {
            layouts: Layouts::new(gpu),
            blank,
            sampler,
            samplers: HashMap::new(),
            built: HashMap::new(),
            host_samples: None,
        }
    }

    /// Makes meshes and quads fit a pass of a host's kiss3d scene.
    pub fn host(&mut self, samples: u32) {
        if self.host_samples.replace(samples) != Some(samples) {
            self.built.clear();
        }
    }

    /// Binds a texture for filtered reading.
    pub fn sampled(&self, gpu: &Gpu, view: &wgpu::TextureView) -> wgpu::BindGroup {
        gpu.bind(&self.layouts.sampled, [TextureView(view), Sampler(&self.sampler)])
    }

    /// Binds an image, to be read in its own way. From afar it is always blended, or it would shimmer.
    pub fn sampled_as(&mut self, gpu: &Gpu, view: &wgpu::TextureView, sampling: Sampling) -> wgpu::BindGroup {
        let sampler = self.samplers.entry(sampling).or_insert_with(|| new_sampler(gpu, sampling));
        gpu.bind(&self.layouts.sampled, [TextureView(view), Sampler(sampler)])
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program) -> &wgpu::RenderPipeline {
        let host =
            self.host_samples.filter(|_| matches!(program, Program::Mesh { .. } | Program::Quads { .. }));
        self.built.entry(program).or_insert_with(|| Recipe::of(program, &self.layouts).build(gpu, host))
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

impl Layouts {
    fn new(gpu: &Gpu) -> Self {
        let layout = |slots: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries = &slots.iter().zip(0..).map(entry).collect::<Vec<_>>();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = |filterable, multisampled| BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        Self {
            scene: layout(&[buffer(wgpu::BufferBindingType::Uniform), storage]),
            obstacles: layout(&[texture(false, false); 3]),
            records: layout(&[storage]),
            sampled: layout(&[
                texture(true, false),
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ]),
            samples: layout(&[texture(false, true); 2]),
        }
    }
}

macro_rules! shaders {
    ($($name:literal),+) => { concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),+) };
}

const OVER: BlendState = BlendState::PREMULTIPLIED_ALPHA_BLENDING;

const fn blend(
    src_factor: BlendFactor,
    dst_factor: BlendFactor,
    operation: BlendOperation,
) -> BlendComponent {
    BlendComponent { src_factor, dst_factor, operation }
}

struct Recipe<'a> {
    source: &'static str,
    vertex: &'static str,
    buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    fragment: &'static str,
    groups: Vec<&'a wgpu::BindGroupLayout>,
    targets: Vec<(TextureFormat, Option<BlendState>)>,
    constants: Vec<(&'static str, f64)>,
    /// Set for meshes, which alone have vertex buffers, depth and several samples.
    surface: Option<Surface>,
    /// It draws in kiss3d's pass, which has a depth buffer of its own.
    in_window: bool,
}

impl<'a> Recipe<'a> {
    fn of(program: Program, layouts: &'a Layouts) -> Self {
        use {BlendFactor::*, BlendOperation::*};
        let recipe = |source, fragment, groups: &[&'a _], targets: &[_]| {
            let (groups, targets) = (groups.to_vec(), targets.to_vec());
            Recipe {
                source,
                vertex: "vertex",
                buffers: &[],
                fragment,
                groups,
                targets,
                constants: Vec::new(),
                surface: None,
                in_window: false,
            }
        };
        let filter = |fragment, target| {
            recipe(shaders!("screen", "filters"), fragment, &[&layouts.sampled], &[target])
        };
        let resolve = |fragment, targets: &[_]| {
            recipe(shaders!("depth", "screen", "resolve"), fragment, &[&layouts.samples], targets)
        };
        match program {
            Program::Mesh { surface, painted } => {
                let over_and_dim = BlendState { alpha: blend(Zero, OneMinusSrcAlpha, Add), ..OVER };
                let widen_and_sum = BlendState { color: blend(One, One, Max), alpha: blend(One, One, Add) };
                let veil = [(LIGHT_FORMAT, Some(over_and_dim)), (LIGHT_FORMAT, Some(widen_and_sum))];
                let (fragment, targets) = match surface {
                    Surface::Solid if painted => ("painted_solid", &[(LIGHT_FORMAT, None)][..]),
                    Surface::Translucent if painted => ("painted_translucent", &veil[..]),
                    Surface::Solid => ("solid", &[(LIGHT_FORMAT, None)][..]),
                    Surface::Translucent => ("translucent", &veil[..]),
                    Surface::Wireframe => ("wireframe", &veil[..]),
                };
                let bare = Recipe {
                    surface: Some(surface),
                    buffers: &MESH_BUFFERS[..2],
                    ..recipe(shaders!("depth", "scene", "mesh"), fragment, &[&layouts.scene], targets)
                };
                if !painted {
                    return bare;
                }
                Recipe {
                    source: shaders!("depth", "scene", "mesh", "painted"),
                    vertex: "painted_vertex",
                    buffers: &MESH_BUFFERS,
                    groups: vec![&layouts.scene, &layouts.sampled],
                    constants: vec![("SOLID", f64::from(surface == Surface::Solid))],
                    ..bare
                }
            }
            Program::Quads { long, features: Features { shapes, images, ribbons }, obstacles } => {
                let groups = [&layouts.scene, &layouts.obstacles, &layouts.records, &layouts.sampled];
                let source = shaders!("depth", "scene", "quad", "sprite", "ribbon");
                let names = ["LONG", "SHAPES", "IMAGES", "RIBBONS", "SOLIDS", "VEIL"];
                let values = [long, shapes, images, ribbons, obstacles.solids, obstacles.veil].map(f64::from);
                let constants = names.into_iter().zip(values).collect();
                Recipe { constants, ..recipe(source, "fragment", &groups, &[(LIGHT_FORMAT, Some(OVER))]) }
            }
            Program::SolidDistances => resolve("solid_distances", &[(DISTANCES_FORMAT, None)]),
            Program::LayVeil => {
                resolve("lay_veil", &[(LIGHT_FORMAT, Some(OVER)), (LIGHT_FORMAT, None), (LIGHT_FORMAT, None)])
            }
            Program::Mipmap => filter("mipmap", (IMAGE_FORMAT, None)),
            Program::BloomExtract => filter("extract", (LIGHT_FORMAT, None)),
            Program::BloomShrink => filter("shrink", (LIGHT_FORMAT, None)),
            Program::BloomSpread => {
                let mix = blend(Constant, OneMinusConstant, Add);
                filter("spread", (LIGHT_FORMAT, Some(BlendState { color: mix, alpha: mix })))
            }
            Program::Finish { output, bloom } => {
                let in_window = output == Output::Window;
                let format = if in_window { kiss3d::post_processing::HDR_FORMAT } else { PICTURE_FORMAT };
                let groups = [&layouts.scene, &layouts.sampled, &layouts.sampled];
                let constants = vec![("OUTPUT", f64::from(output as u8)), ("BLOOM", f64::from(bloom))];
                Recipe {
                    constants,
                    in_window,
                    ..recipe(
                        shaders!("depth", "scene", "screen", "finish"),
                        "fragment",
                        &groups,
                        &[(format, None)],
                    )
                }
            }
        }
    }

    fn build(mut self, gpu: &Gpu, host_samples: Option<u32>) -> wgpu::RenderPipeline {
        let mut depth_stencil = self.surface.map(depth_test).or(self.in_window.then(window_depth));
        if host_samples.is_some() {
            self.targets = vec![(kiss3d::post_processing::HDR_FORMAT, Some(OVER))];
            depth_stencil = Some(wgpu::DepthStencilState {
                depth_write_enabled: Some(self.surface == Some(Surface::Solid)),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                ..window_depth()
            });
        }
        let label = Some(self.fragment);
        let source = wgpu::ShaderSource::Wgsl(Cow::Borrowed(self.source));
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let bind_group_layouts = &self.groups.iter().copied().map(Some).collect::<Vec<_>>();
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let target = |&(format, blend)| {
            Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
        };
        let options = wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() };
        let is_wireframe = self.surface == Some(Surface::Wireframe);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: options.clone(),
                buffers: self.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.fragment),
                compilation_options: options,
                targets: &self.targets.iter().map(target).collect::<Vec<_>>(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: if is_wireframe { wgpu::PrimitiveTopology::LineList } else { Default::default() },
                cull_mode: (self.surface == Some(Surface::Translucent)).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil,
            multisample: wgpu::MultisampleState {
                count: host_samples.unwrap_or(self.surface.map_or(1, |_| SAMPLES)),
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn depth_test(surface: Surface) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(surface == Surface::Solid),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

fn window_depth() -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: kiss3d::context::Context::depth_format(),
        depth_compare: Some(wgpu::CompareFunction::Always),
        ..depth_test(Surface::Translucent)
    }
}

/// Vertices, instances and, for a painted mesh, swatches.
static MESH_BUFFERS: [Option<wgpu::VertexBufferLayout>; 3] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: 24,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            2 => Float32x3, 3 => Uint32, 4 => Float32x4, 5 => Float32x3, 6 => Float16x4, 7 => Float16x4, 8 => Float16x2,
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Swatch>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![9 => Float32x4, 10 => Float32x2, 11 => Float32],
    }),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a graphics driver"]
    fn every_pipeline_builds() {
        let gpu = Gpu::open().unwrap();
        let mut pipelines = Pipelines::new(&gpu);
        let quads = (0..64).map(|bits| {
            let [long, shapes, images, ribbons, solids, veil] =
                [1, 2, 4, 8, 16, 32].map(|bit| bits & bit != 0);
            Program::Quads {
                long,
                features: Features { shapes, images, ribbons },
                obstacles: Obstacles { solids, veil },
            }
        });
        let meshes = [
            (Surface::Solid, false),
            (Surface::Solid, true),
            (Surface::Translucent, false),
            (Surface::Translucent, true),
            (Surface::Wireframe, false),
        ]
        .map(|(surface, painted)| Program::Mesh { surface, painted });
        let finishes = [Output::Opaque, Output::Transparent, Output::Window]
            .map(|output| [false, true].map(|bloom| Program::Finish { output, bloom }));
        let bloom = [Program::BloomExtract, Program::BloomShrink, Program::BloomSpread];
        let others = [Program::SolidDistances, Program::LayVeil, Program::Mipmap];
        for program in quads.chain(meshes).chain(finishes.into_iter().flatten()).chain(bloom).chain(others) {
            pipelines.get(&gpu, program);
            gpu.check().unwrap();
        }
    }
}
