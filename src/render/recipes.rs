//! How each render pipeline is built. Any thread may build one.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, TextureFormat};

use super::gpu::Gpu;
use super::layouts::Layouts;
use super::programs::{DEPTH_FORMAT, FINE_FORMAT, IMAGE_FORMAT, LIGHT_FORMAT, Obstacles, Program, Stage};
use crate::assets::Swatch;
use crate::effect::Blend;
use crate::frame::{Features, Instance, Surface};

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

const fn sum(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendState {
    let both = blend(src_factor, dst_factor, BlendOperation::Add);
    BlendState { color: both, alpha: both }
}

type Target = (TextureFormat, Option<BlendState>);

struct Recipe<'a> {
    source: String,
    vertex: &'static str,
    buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    fragment: &'static str,
    groups: Vec<&'a wgpu::BindGroupLayout>,
    targets: Vec<Target>,
    constants: Vec<(&'static str, f64)>,
    primitive: wgpu::PrimitiveState,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
}

/// `pixel` is the source that defines a script's `run_pixel`.
pub(super) fn build(
    gpu: &Gpu,
    layouts: &Layouts,
    program: Program,
    pixel: Option<&str>,
) -> wgpu::RenderPipeline {
    let mut recipe = Recipe::of(program, layouts, gpu.film_format());
    if let Program::Mesh { .. } | Program::Quads { .. } = program {
        recipe.source.extend(pixel.map_or([shaders!("no_pixel"), ""], |pixel| [shaders!("pixel"), pixel]));
    }
    recipe.build(gpu)
}

/// Where something that lies on the film, or changes it, is drawn.
fn blended_target(blend: Blend, film: TextureFormat) -> Target {
    use BlendFactor::*;
    match blend {
        Blend::Alpha | Blend::Add => (film, Some(OVER)),
        Blend::Multiply => (film, Some(BlendState { color: sum(Dst, Zero).color, ..OVER })),
        Blend::Distort => (LIGHT_FORMAT, Some(sum(One, One))),
    }
}

impl<'a> Recipe<'a> {
    fn new(
        source: &str,
        fragment: &'static str,
        groups: &[&'a wgpu::BindGroupLayout],
        targets: &[Target],
    ) -> Self {
        Recipe {
            source: source.to_owned(),
            vertex: "vertex",
            buffers: &[],
            fragment,
            groups: groups.to_vec(),
            targets: targets.to_vec(),
            constants: Vec::new(),
            primitive: wgpu::PrimitiveState::default(),
            depth: None,
            samples: 1,
        }
    }

    fn of(program: Program, layouts: &'a Layouts, film: TextureFormat) -> Self {
        use BlendFactor::*;
        let filter = |fragment, target| {
            Recipe::new(shaders!("screen", "filters"), fragment, &[&layouts.sampled], &[target])
        };
        let over_film = |fragment, blend| {
            Recipe::new(
                shaders!("scene", "screen", "film"),
                fragment,
                &[&layouts.scene, &layouts.textures],
                &[(film, blend)],
            )
        };
        let resolve = |fragment, samples: u32, targets: &[Target]| {
            let texture = if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };
            let source = format!(
                "alias Samples = {texture}<f32>;\nconst SAMPLES = {samples};\n{}",
                shaders!("scene", "screen", "resolve")
            );
            Recipe::new(&source, fragment, &[&layouts.scene, layouts.of_samples(samples)], targets)
        };
        match program {
            Program::Mesh { surface, painted, obstacles, stage } => {
                Recipe::mesh(layouts, film, surface, painted, stage).among(obstacles)
            }
            Program::Quads { long, features, blend, obstacles, stage } => {
                let groups = [&layouts.scene, &layouts.textures, &layouts.records, &layouts.sampled];
                let source = shaders!(
                    "scene",
                    "light",
                    "obstacles",
                    "../../frame/pixel_input",
                    "fragment",
                    "quad",
                    "sprite",
                    "trail",
                    "band"
                );
                let mut recipe = Recipe::new(source, "fragment", &groups, &[blended_target(blend, film)]);
                recipe
                    .constants
                    .extend(Features::ALL.map(|(name, feature)| (name, f64::from(features.has(feature)))));
                recipe.constants.extend([("LONG", f64::from(long)), ("BLEND", blended_number(blend))]);
                recipe.on(stage, blend, false).among(obstacles)
            }
            Program::SolidDistances { samples } => {
                resolve("solid_distances", samples, &[(FINE_FORMAT, None)])
            }
            Program::LayVeil { samples } => resolve(
                "lay_veil",
                samples,
                &[(film, Some(OVER)), (LIGHT_FORMAT, None), (LIGHT_FORMAT, None)],
            ),
            Program::LaySolids => over_film("copy", Some(OVER)),
            Program::Fade => over_film("fade", None),
            Program::Distort => over_film("distort", None),
            Program::Accumulate => over_film("copy", Some(sum(Constant, One))),
            Program::Mipmap => filter("mipmap", (IMAGE_FORMAT, None)),
            Program::BloomExtract => {
                Recipe { groups: vec![&layouts.textures], ..filter("extract", (LIGHT_FORMAT, None)) }
            }
            Program::BloomShrink => filter("shrink", (LIGHT_FORMAT, None)),
            Program::BloomSpread => filter("spread", (LIGHT_FORMAT, Some(sum(Constant, OneMinusConstant)))),
            Program::Finish { output, bloom, ground, format } => {
                let groups = [&layouts.scene, &layouts.textures, &layouts.sampled];
                Recipe {
                    constants: vec![
                        ("OUTPUT", f64::from(output as u8)),
                        ("BLOOM", bloom.into()),
                        ("GROUND", ground.into()),
                    ],
                    ..Recipe::new(
                        shaders!("scene", "screen", "finish"),
                        "fragment",
                        &groups,
                        &[(format, None)],
                    )
                }
            }
            Program::Stretch(format) => filter("stretch", (format, None)),
        }
    }

    fn mesh(
        layouts: &'a Layouts,
        film: TextureFormat,
        surface: Surface,
        painted: bool,
        stage: Stage,
    ) -> Self {
        use {BlendFactor::*, BlendOperation::*};
        let over_and_dim = BlendState { alpha: blend(Zero, OneMinusSrcAlpha, Add), ..OVER };
        let widen_and_sum = BlendState { color: blend(One, One, Max), alpha: blend(One, One, Add) };
        let veil = vec![(LIGHT_FORMAT, Some(over_and_dim)), (LIGHT_FORMAT, Some(widen_and_sum))];
        let own_blend = if let Surface::Overlay(blend) = surface { blend } else { Blend::Alpha };
        let (fragment, targets) = match surface {
            Surface::Solid => (if painted { "painted_solid" } else { "solid" }, vec![(LIGHT_FORMAT, None)]),
            Surface::Translucent => (if painted { "painted_translucent" } else { "translucent" }, veil),
            Surface::Wireframe => ("wireframe", veil),
            Surface::Overlay(blend) => ("painted_overlay", vec![blended_target(blend, film)]),
        };
        let source = shaders!("scene", "light", "obstacles", "../../frame/pixel_input", "fragment", "mesh");
        let mut recipe = Recipe::new(source, fragment, &[&layouts.scene, &layouts.textures], &targets);
        recipe.buffers = &MESH_BUFFERS[..2];
        recipe.constants.push(("BLEND", blended_number(own_blend)));
        if painted {
            (recipe.vertex, recipe.buffers) = ("painted_vertex", &MESH_BUFFERS);
            recipe.source.push_str(shaders!("painted"));
            recipe.groups.push(&layouts.sampled);
            recipe.constants.push(("SOLID", f64::from(surface == Surface::Solid)));
        }
        match surface {
            Surface::Solid => {}
            Surface::Wireframe => recipe.primitive.topology = wgpu::PrimitiveTopology::LineList,
            _ => recipe.primitive.cull_mode = Some(wgpu::Face::Back),
        }
        if own_blend == Blend::Alpha {
            (recipe.samples, recipe.depth) = (stage.samples, Some(own_depth(surface == Surface::Solid)));
        }
        recipe.on(stage, own_blend, surface == Surface::Solid)
    }

    fn among(mut self, Obstacles { solids, veil }: Obstacles) -> Self {
        self.constants.extend([("SOLIDS", f64::from(solids)), ("VEIL", f64::from(veil))]);
        self
    }

    /// Fits it to a host's pass, if that is the stage.
    fn on(mut self, stage: Stage, blend: Blend, writes_depth: bool) -> Self {
        if stage.is_hosted {
            (self.samples, self.targets) =
                (stage.samples, vec![blended_target(blend, kiss3d::post_processing::HDR_FORMAT)]);
            self.depth = Some(wgpu::DepthStencilState {
                format: kiss3d::context::Context::depth_format(),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                ..own_depth(writes_depth)
            });
        }
        self
    }

    fn build(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        #[cfg(test)]
        crate::device::journal::Entry {
            source: self.source.clone(),
            entry_points: vec![self.vertex, self.fragment],
            constants: self.constants.clone(),
            buffers: self.buffers,
            refusal: None,
        }
        .record();
        let label = Some(self.fragment);
        let source = wgpu::ShaderSource::Wgsl(self.source.into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let bind_group_layouts = &self.groups.iter().copied().map(Some).collect::<Vec<_>>();
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let target = |&(format, blend)| {
            Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
        };
        let options = wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() };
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
            primitive: self.primitive,
            depth_stencil: self.depth,
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// `BLEND` in `obstacles.wgsl`.
fn blended_number(blend: Blend) -> f64 {
    f64::from(if blend == Blend::Add { Blend::Alpha } else { blend } as u8)
}

fn own_depth(writes: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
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
            2 => Float32x3, 3 => Uint32x2, 4 => Float32x4, 5 => Float32x3, 6 => Float16x4, 7 => Float16x4, 8 => Float16x2,
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Swatch>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![9 => Float32x4, 10 => Float32x2, 11 => Float32],
    }),
];
