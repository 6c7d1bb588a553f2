//! The layouts of all bind groups.

use wgpu::{BindingType, BufferBindingType, ShaderStages};

use super::gpu::Gpu;

#[derive(Clone)]
pub(super) struct Layouts {
    /// The scene and its styles; then a `pixel`'s words, data, columns and faults.
    pub scene: wgpu::BindGroupLayout,
    /// Three textures that are loaded from, not sampled.
    pub textures: wgpu::BindGroupLayout,
    /// The same, with several samples for each pixel.
    pub multisampled: wgpu::BindGroupLayout,
    /// Quads' records, and bands' points.
    pub records: wgpu::BindGroupLayout,
    pub sampled: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |slots: &[BindingType]| {
            let entry = |(&ty, binding)| {
                let is_written = matches!(
                    ty,
                    BindingType::Buffer { ty: BufferBindingType::Storage { read_only: false }, .. }
                );
                let visibility =
                    if is_written { ShaderStages::FRAGMENT } else { ShaderStages::VERTEX_FRAGMENT };
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
            };
            let entries = &slots.iter().zip(0..).map(entry).collect::<Vec<_>>();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let buffer =
            |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let [read, written] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }, false));
        let [uniform, movable] = [false, true].map(|moves| buffer(BufferBindingType::Uniform, moves));
        let texture = |filterable, multisampled| BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        Self {
            scene: layout(&[uniform, read, movable, read, read, written]),
            textures: layout(&[texture(false, false); 3]),
            multisampled: layout(&[texture(false, true); 3]),
            records: layout(&[read; 2]),
            sampled: layout(&[
                texture(true, false),
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ]),
        }
    }

    /// For textures with so many samples.
    pub fn of_samples(&self, samples: u32) -> &wgpu::BindGroupLayout {
        if samples > 1 { &self.multisampled } else { &self.textures }
    }
}
