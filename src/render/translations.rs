//! Every shader of the gallery is within wgpu's default limits, and can be put into Metal's language and into HLSL.
//!
//! The effects run and draw on a device that has just those limits, so wgpu itself refuses what passes one. The options
//! here are those of wgpu's Metal and Direct3D 12 back ends. If `ENNEAD_SHADERS` names a folder, the translations are
//! left there, for Apple's and Microsoft's compilers.

use std::path::Path;
use std::sync::{Arc, Mutex};

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Function, Module, ShaderStage, Statement, TypeInner};
use wgpu::TextureFormat;

use super::gpu::Gpu;
use super::offscreen::Offscreen;
use super::pipelines::Pipelines;
use super::programs::{Obstacles, Output, Program, Stage};
use crate::device::journal::{Entry, JOURNAL};
use crate::draw::{DrawList, View};
use crate::effect::Blend;
use crate::frame::{Features, Frame, Selection, Surface};
use crate::live::{Effect, Source, builtin_names};
use crate::lock::lock;
use crate::options::Options;

/// Those of macOS 11 and 26.
const METAL_VERSIONS: [(u8, u8); 2] = [(2, 3), (4, 0)];
/// FXC's, and the first of DXC's.
const SHADER_MODELS: [hlsl::ShaderModel; 2] = [hlsl::ShaderModel::V5_1, hlsl::ShaderModel::V6_0];
/// wgpu gives Metal's last slots to vertex buffers.
const LAST_METAL_BUFFER: u32 = 30;

/// A pool that is large enough for a shader of its own shape, and to be sorted by digits.
const LARGE_POOL: &str =
    "fx.emitter { bursts = { { count = 40000 } }, init = { size = 0.01, shape.box { speed = 1 } } }";

/// On a few threads. The effects' own would make each other wait.
fn for_each<T>(items: impl Iterator<Item = T> + Send, task: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let work = || std::iter::from_fn(|| lock(&items).next()).for_each(&task);
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
}

/// Runs it on the GPU in long steps, and draws it twice a second.
fn play(source: Source, particles: usize, steps: usize, offscreen: &Mutex<Offscreen>) {
    let mut options =
        Options { gpu: Some(true), hz: Some(12.0), on_message: Arc::new(drop), ..Default::default() };
    (options.keep_previous, options.limits.particles, options.limits.seconds) = (true, particles, 600.0);
    let (mut effect, mut frame) = (Effect::load(source, options).unwrap(), Frame::on_shared_device());
    let (view, mut list) = (View::orthographic(Default::default(), 10.0, 100), DrawList::default());
    for step in 1..=steps {
        effect.step().unwrap();
        if step % 6 == 1 {
            frame.capture(&[&effect.runtime], Selection { fraction: 0.5, ..Selection::STEP });
            let offscreen = &mut *lock(offscreen);
            offscreen.expose(&frame, 0.5, frame.time, 1.0).unwrap();
            offscreen.picture().unwrap();
            effect.draw(&view, &mut list);
            list.pixels().iter().for_each(|pixel| record_for_hosts(pixel.wgsl()));
        }
    }
}

fn record_for_hosts(source: &str) {
    for entry_points in [["quad_vertex", "fragment"], ["mesh_vertex", "solid_fragment"]] {
        Entry { source: source.to_owned(), entry_points: entry_points.into(), ..Default::default() }.record();
    }
}

/// Those that only a window, a host's scene or some flag of `render` would ask for, and the fullest of each sort.
fn other_programs() -> Vec<Program> {
    let mut programs = vec![
        Program::Accumulate,
        Program::Mipmap,
        Program::Stretch(TextureFormat::Bgra8Unorm),
        Program::SolidDistances { samples: 1 },
        Program::LayVeil { samples: 1 },
        Program::LayVeil { samples: 4 },
    ];
    for output in [Output::Transparent, Output::TransparentLinear, Output::Light, Output::TransparentLight] {
        programs.push(Program::Finish { output, bloom: true, ground: true, format: output.format() });
    }
    let features = Features::ALL.into_iter().fold(Features::default(), |all, (_, feature)| all | feature);
    for (samples, is_hosted) in [(1, false), (4, false), (4, true)] {
        let (stage, obstacles) =
            (Stage { samples, is_hosted }, Obstacles { solids: !is_hosted, veil: !is_hosted });
        for blend in [Blend::Alpha, Blend::Multiply, Blend::Distort] {
            programs.push(Program::Quads { long: true, features, blend, obstacles, stage });
        }
        let plain = [Surface::Solid, Surface::Translucent, Surface::Wireframe];
        let painted =
            [plain[0], plain[1], Surface::Overlay(Blend::Multiply), Surface::Overlay(Blend::Distort)];
        programs.extend(plain.map(|surface| Program::mesh(surface, false, obstacles, stage)));
        programs.extend(painted.map(|surface| Program::mesh(surface, true, obstacles, stage)));
    }
    programs
}

fn to_metal(
    module: &Module,
    info: &ModuleInfo,
    entry: &Entry,
    point: (ShaderStage, &str),
    version: (u8, u8),
) -> String {
    let (mut resources, mut counts) = (msl::EntryPointResources::default(), [0; 3]);
    let mut next = |sort: usize| {
        counts[sort] += 1;
        counts[sort] - 1
    };
    for (_, variable) in module.global_variables.iter() {
        let Some(binding) = variable.binding else { continue };
        let mut target = msl::BindTarget::default();
        match module.types[variable.ty].inner {
            TypeInner::Image { .. } => target.texture = Some(next(0)),
            TypeInner::Sampler { .. } => target.sampler = Some(msl::BindSamplerTarget::Resource(next(1))),
            _ => target.buffer = Some(next(2)),
        }
        target.mutable = matches!(variable.space, AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE));
        resources.resources.insert(binding, target);
    }
    resources.sizes_buffer = Some(next(2));
    let checked = BoundsCheckPolicy::Restrict;
    let options = msl::Options {
        lang_version: version,
        per_entry_point_map: [(point.1.to_owned(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: checked,
            buffer: checked,
            image_load: checked,
            ..Default::default()
        },
        ..Default::default()
    };
    let mapping = |(buffer, at): (&wgpu::VertexBufferLayout, u32)| msl::VertexBufferMapping {
        id: LAST_METAL_BUFFER - at,
        stride: buffer.array_stride as u32,
        step_mode: match buffer.step_mode {
            wgpu::VertexStepMode::Vertex => msl::VertexBufferStepMode::ByVertex,
            wgpu::VertexStepMode::Instance => msl::VertexBufferStepMode::ByInstance,
        },
        attributes: Vec::from_iter(buffer.attributes.iter().map(|attribute| msl::AttributeMapping {
            shader_location: attribute.shader_location,
            offset: attribute.offset as u32,
            format: attribute.format,
        })),
    };
    let buffers = if point.0 == ShaderStage::Vertex { entry.buffers } else { &[] };
    let pipeline = msl::PipelineOptions {
        entry_point: Some((point.0, point.1.to_owned())),
        vertex_pulling_transform: true,
        vertex_buffer_mappings: buffers.iter().flatten().zip(0..).map(mapping).collect(),
        ..Default::default()
    };
    let (text, translation) = msl::write_string(module, info, &options, &pipeline).unwrap();
    assert!(matches!(translation.entry_point_names[..], [Ok(_)]), "{:?}", translation.entry_point_names);
    text
}

fn to_hlsl(
    (module, info): (&Module, &ModuleInfo),
    point: (ShaderStage, &str),
    fragment: Option<hlsl::FragmentEntryPoint>,
    shader_model: hlsl::ShaderModel,
) -> String {
    let target = |register| hlsl::BindTarget { register, ..Default::default() };
    let mut options = hlsl::Options {
        shader_model,
        fake_missing_bindings: false,
        special_constants_binding: Some(target(0)),
        ..Default::default()
    };
    for (binding, at) in module.global_variables.iter().filter_map(|(_, variable)| variable.binding).zip(1..)
    {
        options.binding_map.insert(binding, target(at));
        let samplers = hlsl::BindTarget { space: 2, ..target(binding.group) };
        options
            .sampler_buffer_binding_map
            .insert(hlsl::SamplerIndexBufferKey { group: binding.group }, samplers);
    }
    let (mut text, pipeline) =
        (String::new(), hlsl::PipelineOptions { entry_point: Some((point.0, point.1.to_owned())) });
    let names =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, fragment.as_ref()).unwrap();
    assert!(matches!(names.entry_point_names[..], [Ok(_)]), "{:?}", names.entry_point_names);
    text
}

/// Outside a buffer, FXC can store by an index that varies only into an array that is a variable of its own. For a vector,
/// a matrix or an array within a struct it tries to unroll the loops around the store, and fails.
fn fxc_takes_stores(block: &[Statement], module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    let takes_all = |block: &[Statement]| fxc_takes_stores(block, module, function, info);
    let base_of = |&pointer: &naga::Handle<Expression>| match function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
        _ => None,
    };
    let takes_step = |pointer| {
        let Expression::Access { base, .. } = function.expressions[pointer] else { return true };
        match *info[base].ty.inner_with(&module.types) {
            TypeInner::Pointer { space: AddressSpace::Storage { .. }, .. } => true,
            TypeInner::Pointer { base: pointee, .. } => {
                matches!(module.types[pointee].inner, TypeInner::Array { .. }) && base_of(&base).is_none()
            }
            _ => false,
        }
    };
    block.iter().all(|statement| match statement {
        Statement::Store { pointer, .. } => std::iter::successors(Some(*pointer), base_of).all(takes_step),
        Statement::Block(inner) => takes_all(inner),
        Statement::If { accept, reject, .. } => takes_all(accept) && takes_all(reject),
        Statement::Loop { body, continuing, .. } => takes_all(body) && takes_all(continuing),
        Statement::Switch { cases, .. } => cases.iter().all(|case| takes_all(&case.body)),
        _ => true,
    })
}

fn validated(source: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();
    (module, info)
}

/// The names of the functions with a store that FXC would refuse.
fn refused_by_fxc<'a>(module: &'a Module, info: &ModuleInfo) -> Vec<&'a str> {
    let inner = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let outer =
        module.entry_points.iter().enumerate().map(|(at, point)| (&point.function, info.get_entry_point(at)));
    let refused = inner
        .chain(outer)
        .filter(|(function, info)| !fxc_takes_stores(&function.body, module, function, info));
    refused.filter_map(|(function, _)| function.name.as_deref()).collect()
}

/// Each text, with an ending for its file's name.
fn translations(entry: &Entry) -> Vec<(String, String)> {
    assert_eq!(entry.refusal, None);
    let ((whole, info), mut texts) =
        (validated(&entry.source), vec![("wgsl".to_owned(), entry.source.clone())]);
    assert_eq!(refused_by_fxc(&whole, &info), [""; 0]);
    let constants = entry.constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    for &name in &entry.entry_points {
        let stage = whole.entry_points.iter().find(|point| point.name == name).unwrap().stage;
        let (module, info) = process_overrides(&whole, &info, Some((stage, name)), &constants).unwrap();
        for version @ (major, minor) in METAL_VERSIONS {
            texts.push((
                format!("{name}.{major}_{minor}.metal"),
                to_metal(&module, &info, entry, (stage, name), version),
            ));
        }
        for model in SHADER_MODELS {
            let next = entry.entry_points.get(1).filter(|_| stage == ShaderStage::Vertex);
            let fragment = next.map(|name| hlsl::FragmentEntryPoint::new(&whole, name).unwrap());
            texts.push((
                format!("{name}.{}.hlsl", model.to_str()),
                to_hlsl((&module, &info), (stage, name), fragment, model),
            ));
        }
    }
    texts
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_shader_is_within_the_default_limits_and_is_translated_for_metal_and_direct3d() {
    let gpu = Gpu::open(None).unwrap();
    assert_eq!(gpu.device.limits(), wgpu::Limits::default());
    let offscreen = Mutex::new(Offscreen::new([16, 16], Output::Opaque, false, None).unwrap());
    for_each(builtin_names(), |name| play(Source::builtin(name).unwrap(), 10_000, 25, &offscreen));
    play(Source::text("large.lua", LARGE_POOL), 40_000, 2, &offscreen);
    let mut pipelines = Pipelines::new(&gpu);
    other_programs().into_iter().for_each(|program| _ = pipelines.get(&gpu, program));
    gpu.check().unwrap();

    let journal = std::mem::take(&mut *lock(&JOURNAL));
    for part in [
        "fn shell(",
        "fn pack_trail(",
        "fn tally_of(",
        "fn term(",
        "fn walk(",
        "pixel_faults",
        "fn quad_vertex(",
    ] {
        assert!(journal.iter().any(|entry| entry.source.contains(part)), "no shader has {part}");
    }
    println!("{} pipelines", journal.len());
    for_each(journal.iter().enumerate(), |(number, entry)| {
        for (ending, text) in translations(entry) {
            if let Some(folder) = std::env::var_os("ENNEAD_SHADERS") {
                std::fs::write(Path::new(&folder).join(format!("{number}.{ending}")), text).unwrap();
            }
        }
    });
}

#[test]
fn stores_that_fxc_refuses_are_found() {
    let (module, info) = validated(
        "struct Holder { list: array<u32, 4> }
         fn list(i: u32) { var a: array<vec2u, 4>; a[i].x = 1u; }
         fn vector(i: u32) { var v: vec4u; if i > 0u { v[i] = 1u; } }
         fn matrix(i: u32) { var m: mat2x2f; loop { m[i].x = 1.0; break; } }
         fn held(i: u32) { var h: Holder; h.list[i] = 1u; }",
    );
    assert_eq!(refused_by_fxc(&module, &info), ["vector", "matrix", "held"]);
}
