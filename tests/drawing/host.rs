//! A host's renderer, which knows only what the manual says of draw lists.

use ennead::DrawList;
use ennead::draw::{
    self, Batch, Blend, Edge, Filter, Geometry, MeshInstance, MeshVertex, PixelVertex, Vertex,
};
use ennead::glam::Mat4;
use ennead::kiss3d::pollster::block_on;
use image::RgbaImage;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BufferUsages, TextureFormat, TextureUsages, VertexStepMode, vertex_attr_array};

use crate::picture::{Picture, linear};

pub const SIDE: u32 = 256;
const SAMPLES: u32 = 4;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// For batches with no `pixel`, with the same entry points as one.
const PLAIN: &str = "
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
@group(0) @binding(3) var image: texture_2d<f32>;
@group(0) @binding(4) var image_sampler: sampler;
struct Point { @builtin(position) clip: vec4f, @location(0) uv: vec2f, @location(1) color: vec4f }

@vertex fn quad_vertex(@location(0) at: vec4f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Point {
    return Point(to_clip * at, uv, color);
}
@vertex fn mesh_vertex(
    @location(0) at: vec4f, @location(2) uv: vec2f, @location(3) own: vec4f,
    @location(4) x: vec4f, @location(5) y: vec4f, @location(6) z: vec4f, @location(7) color: vec4f,
) -> Point {
    return Point(to_clip * vec4f(at * mat3x4f(x, y, z), 1.0), uv, own * color);
}
@fragment fn fragment(point: Point) -> @location(0) vec4f {
    return textureSample(image, image_sampler, point.uv) * point.color;
}
@fragment fn solid_fragment(point: Point) -> @location(0) vec4f {
    let color = textureSample(image, image_sampler, point.uv) * point.color;
    if color.a < CUTOFF { discard; }
    return color / color.a;
}";

const fn layout<T>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

static QUAD_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    layout::<Vertex>(
        VertexStepMode::Vertex,
        &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4],
    ),
    layout::<PixelVertex>(
        VertexStepMode::Vertex,
        &vertex_attr_array![3 => Float32x4, 4 => Float32x2, 5 => Uint32],
    ),
];
static MESH_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    layout::<MeshVertex>(
        VertexStepMode::Vertex,
        &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4],
    ),
    layout::<MeshInstance>(
        VertexStepMode::Instance,
        &vertex_attr_array![
            4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32, 9 => Float32x4, 10 => Uint32
        ],
    ),
];

pub struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Host {
    pub fn new() -> Host {
        let backends = wgpu::Backends::PRIMARY;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
        Host { device, queue }
    }

    /// On black.
    pub fn draw(&self, list: &DrawList, to_clip: Mat4) -> Picture {
        let targets = [(COLOR, SAMPLES), (DEPTH, SAMPLES), (COLOR, 1)].map(|(format, sample_count)| {
            let copies = if sample_count == 1 { TextureUsages::COPY_SRC } else { TextureUsages::empty() };
            let usage = TextureUsages::RENDER_ATTACHMENT | copies;
            self.device.create_texture(&wgpu::TextureDescriptor {
                sample_count,
                ..describe([SIDE; 2], format, usage)
            })
        });
        let [samples, depth, resolved] =
            &targets.each_ref().map(|target| target.create_view(&Default::default()));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: samples,
                depth_slice: None,
                resolve_target: Some(resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let images: Vec<_> = list.images().iter().map(|image| self.upload(image)).collect();
        for batch in list.batches() {
            self.prepare(&mut pass, list, batch, &images[batch.texture.image], to_clip);
            self.call(&mut pass, list, batch);
        }
        drop(pass);
        self.read(encoder, &targets[2])
    }

    fn buffer<T: bytemuck::Pod>(&self, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    fn upload(&self, image: &draw::Image) -> wgpu::TextureView {
        let [width, height] = image.size();
        let first = RgbaImage::from_raw(width, height, image.pixels().to_vec());
        let levels: Vec<_> = std::iter::successors(first, halved).map(RgbaImage::into_raw).collect();
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: levels.len() as u32,
            ..describe(image.size(), COLOR, TextureUsages::TEXTURE_BINDING)
        };
        let texture = self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            TextureDataOrder::MipMajor,
            &levels.concat(),
        );
        texture.create_view(&Default::default())
    }

    fn pipeline(&self, list: &DrawList, batch: &Batch) -> wgpu::RenderPipeline {
        use wgpu::BlendFactor::{Dst, One, OneMinusSrcAlpha};
        let over = |src_factor| {
            let color =
                wgpu::BlendComponent { src_factor, dst_factor: OneMinusSrcAlpha, ..Default::default() };
            Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER })
        };
        let (fragment, blend, cutoff) = match batch.blend {
            Blend::Solid { cutoff } => ("solid_fragment", None, cutoff),
            Blend::Alpha => ("fragment", over(One), 0.0),
            Blend::Multiply => ("fragment", over(Dst), 0.0),
            Blend::Distort => panic!("no test distorts"),
        };
        let (vertex, buffers, topology) = match batch.geometry {
            Geometry::Meshes { is_wireframe: true, .. } => {
                ("mesh_vertex", &MESH_BUFFERS[..], wgpu::PrimitiveTopology::LineList)
            }
            Geometry::Meshes { .. } => ("mesh_vertex", &MESH_BUFFERS[..], Default::default()),
            _ => ("quad_vertex", &QUAD_BUFFERS[..=batch.pixel.is_some().into()], Default::default()),
        };
        let source = match batch.pixel {
            Some(pixel) => list.pixels()[pixel].wgsl().into(),
            None => format!("const CUTOFF = {cutoff:?};{PLAIN}").into(),
        };
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source),
        });
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.bindings())],
            immediate_size: 0,
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(blend.is_none()),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    fn bindings(&self) -> wgpu::BindGroupLayout {
        let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: Default::default(),
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        };
        let types = [buffer(wgpu::BufferBindingType::Uniform), storage, storage, texture, sampler];
        let entries = &types.into_iter().zip(0..).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    fn prepare(
        &self,
        pass: &mut wgpu::RenderPass,
        list: &DrawList,
        batch: &Batch,
        image: &wgpu::TextureView,
        to_clip: Mat4,
    ) {
        let [address_mode_u, address_mode_v] = batch.texture.edges.map(|edge| match edge {
            Edge::Clamp => wgpu::AddressMode::ClampToEdge,
            Edge::Repeat => wgpu::AddressMode::Repeat,
            Edge::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let is_linear = batch.texture.filter == Filter::Linear;
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: if is_linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let pixel = batch.pixel.map(|pixel| &list.pixels()[pixel]);
        let words = pixel.map_or([&[0][..]; 2], |pixel| [pixel.words(), pixel.data()]);
        let [words, data] = words.map(|words| self.buffer(words, BufferUsages::STORAGE));
        let to_clip = self.buffer(&[to_clip], BufferUsages::UNIFORM);
        let buffers = [&to_clip, &words, &data].map(wgpu::Buffer::as_entire_binding).into_iter();
        let resources = buffers
            .chain([wgpu::BindingResource::TextureView(image), wgpu::BindingResource::Sampler(&sampler)]);
        let entries = &resources
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect::<Vec<_>>();
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.bindings(),
            entries,
        });
        pass.set_pipeline(&self.pipeline(list, batch));
        pass.set_bind_group(0, &group, &[]);
    }

    fn call(&self, pass: &mut wgpu::RenderPass, list: &DrawList, batch: &Batch) {
        let (buffers, all, indices, instances): ([&[u8]; 2], _, _, _) = match batch.geometry.clone() {
            Geometry::Triangles(indices) => (
                [bytemuck::cast_slice(list.vertices()), bytemuck::cast_slice(list.pixel_vertices())],
                list.indices(),
                indices,
                0..1,
            ),
            Geometry::Meshes { mesh, indices, instances, .. } => {
                let mesh = &list.meshes()[mesh];
                (
                    [bytemuck::cast_slice(mesh.vertices()), bytemuck::cast_slice(list.mesh_instances())],
                    mesh.indices(),
                    indices,
                    instances,
                )
            }
            Geometry::Sprites(_) => panic!("this list did not ask for instances"),
        };
        for (bytes, slot) in buffers.into_iter().zip(0..).filter(|(bytes, _)| !bytes.is_empty()) {
            pass.set_vertex_buffer(slot, self.buffer(bytes, BufferUsages::VERTEX).slice(..));
        }
        pass.set_index_buffer(self.buffer(all, BufferUsages::INDEX).slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(
            indices.start as u32..indices.end as u32,
            0,
            instances.start as u32..instances.end as u32,
        );
    }

    fn read(&self, mut encoder: wgpu::CommandEncoder, texture: &wgpu::Texture) -> Picture {
        let buffer =
            &self.buffer(&[0u32; (SIDE * SIDE) as usize], BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIDE), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        Picture(RgbaImage::from_raw(SIDE, SIDE, buffer.get_mapped_range(..).unwrap().to_vec()).unwrap())
    }
}

fn describe(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// The next mipmap, averaged in linear light.
fn halved(image: &RgbaImage) -> Option<RgbaImage> {
    let encode = |c: f64| if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let mean = |x: u32, y: u32| {
        let four = [0, 1, 2, 3].map(|at| image[(2 * x + at % 2, 2 * y + at / 2)].0);
        let mean = four
            .map(|bytes| linear(bytes).extend(f64::from(bytes[3]) / 255.0) / 4.0)
            .into_iter()
            .sum::<ennead::glam::DVec4>();
        image::Rgba(
            [encode(mean.x), encode(mean.y), encode(mean.z), mean.w].map(|part| (part * 255.0).round() as u8),
        )
    };
    (image.width().min(image.height()) > 1)
        .then(|| RgbaImage::from_fn(image.width() / 2, image.height() / 2, mean))
}
