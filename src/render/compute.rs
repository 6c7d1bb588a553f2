//! Runs the WGSL back end's passes on a device, for the suite that holds every back end to the interpreter.

use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::lock::lock;
use crate::options::Options;

struct Computer {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    pipelines: Mutex<FxHashMap<String, wgpu::ComputePipeline>>,
}

static COMPUTER: LazyLock<Result<Computer, String>> =
    LazyLock::new(|| Gpu::open().map(Computer::new).map_err(|error| error.to_string()));

impl Options {
    /// Runs each pass that can be a shader as one, slowly. It is for tests, and no part of the API.
    #[doc(hidden)]
    pub fn run_passes_as_shaders(&mut self) {
        self.compute = Some(Arc::new(|source, buffers, rows| {
            COMPUTER.as_ref()?.run(source, buffers, rows).map_err(|error| error.to_string())
        }));
    }
}

impl Computer {
    fn new(gpu: Gpu) -> Self {
        let entries = &[0, 1, 2].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: binding < 2 },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        Computer { gpu, layout, pipelines: Mutex::default() }
    }

    fn build(&self, source: &str) -> wgpu::ComputePipeline {
        let (device, label) = (&self.gpu.device, None);
        let layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn run(&self, source: &str, words: [&[u32]; 3], rows: usize) -> anyhow::Result<Vec<u32>> {
        let (gpu, known) = (&self.gpu, lock(&self.pipelines).get(source).cloned());
        let pipeline = known.unwrap_or_else(|| self.build(source));
        lock(&self.pipelines).insert(source.to_owned(), pipeline.clone());
        let buffers =
            words.map(|words| gpu.filled_buffer(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        let (mut encoder, results) =
            (gpu.encoder(), gpu.buffer(size_of_val(words[2]), BufferUsages::MAP_READ));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind(&self.layout, buffers.each_ref().map(wgpu::Buffer::as_entire_binding)),
            &[],
        );
        pass.dispatch_workgroups(rows.div_ceil(64) as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&buffers[2], 0, &results, 0, None);
        gpu.read_back(encoder, &results, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }
}
