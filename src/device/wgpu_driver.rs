//! The driver, on wgpu. Commands are gathered until something is read or written, and buffers are used again.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, mpsc};

use kiss3d::pollster::block_on;
use wgpu::{BufferUsages as Usage, ErrorFilter};

use super::Array;
use super::driver::{Buffer, Driver, Pipeline, UNIFORM_WORDS};
use super::traffic::count_wait;
use crate::error::shortened;
use crate::limits::MIB;
use crate::lock::lock;

/// The uniforms of one submission.
const RING_WORDS: usize = 1 << 17;
/// Reads of up to this many bytes share their buffers.
const SMALL_READ: u64 = 4096;
/// Buffers that nothing uses are kept up to this many bytes more than those in use.
const SPARE_BYTES: u64 = 64 * MIB as u64;
/// Some drivers count a buffer's bytes in a signed 32-bit integer.
const MOST_BYTES: u64 = 1 << 30;

/// A device's first failure. Those after it are only its consequences.
pub(crate) type Failure = Arc<OnceLock<String>>;

/// Keeps effects from submitting work. A window's surface can be resized only while nothing else does.
pub(crate) fn hold_submissions() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

/// Builds a pipeline, or says in one line why wgpu or the driver's compiler would not. The device stays usable.
pub(crate) fn catch_refusal<T>(device: &wgpu::Device, build: impl FnOnce() -> T) -> Result<T, String> {
    let scopes =
        [ErrorFilter::Internal, ErrorFilter::Validation].map(|filter| device.push_error_scope(filter));
    let built = build();
    let errors = Vec::from_iter(scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())));
    let Some(error) = errors.first() else { return Ok(built) };
    Err(shortened(&Vec::from_iter(error.to_string().split_whitespace()).join(" "), 400))
}

pub(super) struct WgpuDriver {
    name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    failure: Failure,
    most_words: usize,
    uniforms: wgpu::Buffer,
    uniform_alignment: usize,
    recording: Mutex<Recording>,
    stock: Arc<Mutex<Stock>>,
    small_reads: Mutex<Vec<wgpu::Buffer>>,
}

#[derive(Default)]
struct Recording {
    /// It must end before the encoder does anything else.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    uniforms: Vec<u32>,
}

#[derive(Default)]
struct Stock {
    /// From the one that has waited longest.
    spare: Vec<wgpu::Buffer>,
    spare_bytes: u64,
    used_bytes: u64,
}

struct Lent {
    buffer: wgpu::Buffer,
    stock: Arc<Mutex<Stock>>,
}

impl Drop for Lent {
    fn drop(&mut self) {
        let stock = &mut *lock(&self.stock);
        stock.used_bytes -= self.buffer.size();
        stock.spare_bytes += self.buffer.size();
        stock.spare.push(self.buffer.clone());
        while stock.spare_bytes > stock.used_bytes + SPARE_BYTES || stock.spare.len() > 512 {
            stock.spare_bytes -= stock.spare.remove(0).size();
        }
    }
}

struct Built {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

fn own(buffer: &Buffer) -> &wgpu::Buffer {
    &buffer.downcast_ref::<Lent>().expect("this driver made it").buffer
}

fn bytes(words: usize) -> u64 {
    4 * words as u64
}

impl Array {
    /// For drawing from. It may be longer than the array, and is another's once that is dropped.
    pub fn wgpu_buffer(&self) -> &wgpu::Buffer {
        own(&self.buffer)
    }
}

fn create(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    let usage = usage | Usage::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Recording {
    fn encoder(&mut self, device: &wgpu::Device) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }
}

impl WgpuDriver {
    pub fn new(name: String, device: &wgpu::Device, queue: &wgpu::Queue, failure: &Failure) -> WgpuDriver {
        let limits = device.limits();
        WgpuDriver {
            name,
            device: device.clone(),
            queue: queue.clone(),
            failure: failure.clone(),
            most_words: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MOST_BYTES)
                as usize
                / 4,
            uniforms: create(device, bytes(RING_WORDS + UNIFORM_WORDS), Usage::UNIFORM),
            uniform_alignment: limits.min_uniform_buffer_offset_alignment as usize / 4,
            recording: Mutex::default(),
            stock: Arc::default(),
            small_reads: Mutex::default(),
        }
    }

    /// Unlike any other error, a want of memory leaves the device as it was.
    fn allocate(&self, size: u64, usage: Usage) -> Option<wgpu::Buffer> {
        let scope = self.device.push_error_scope(ErrorFilter::OutOfMemory);
        let buffer = create(&self.device, size, usage);
        block_on(scope.pop()).is_none().then_some(buffer)
    }

    fn flush(&self, recording: &mut Recording) -> Option<wgpu::SubmissionIndex> {
        recording.pass = None;
        let encoder = recording.encoder.take()?;
        if !recording.uniforms.is_empty() {
            self.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&recording.uniforms));
            recording.uniforms.clear();
        }
        let (commands, _turn) = (encoder.finish(), hold_submissions());
        Some(self.queue.submit([commands]))
    }

    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        if self.failure().is_none() {
            let wait = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
            // wgpu panics if the device is lost meanwhile, or runs out of memory. No mapping would end after that.
            count_wait(|| {
                if std::panic::catch_unwind(std::panic::AssertUnwindSafe(wait)).is_err() {
                    self.failure.get_or_init(|| "it could not be waited for".to_owned());
                }
            });
        }
    }

    fn try_to_read(&self, buffer: &Buffer, words: &Range<usize>) -> Option<Vec<u32>> {
        let size = bytes(words.len());
        let spare = (size <= SMALL_READ).then(|| lock(&self.small_reads).pop()).flatten();
        let copy = spare.or_else(|| self.allocate(size.max(SMALL_READ), Usage::MAP_READ))?;
        let submission = {
            let recording = &mut *lock(&self.recording);
            recording.encoder(&self.device).copy_buffer_to_buffer(
                own(buffer),
                bytes(words.start),
                &copy,
                0,
                size,
            );
            self.flush(recording)
        };
        let (sender, mapped) = mpsc::channel();
        copy.map_async(wgpu::MapMode::Read, ..size, move |result| _ = sender.send(result));
        self.wait_for(submission);
        // Another thread that waits on the device may be the one to finish the mapping.
        self.failure().is_none().then(|| mapped.recv().ok()?.ok())??;
        let read = bytemuck::cast_slice(&copy.get_mapped_range(..size).ok()?).to_vec();
        copy.unmap();
        lock(&self.small_reads).extend((size <= SMALL_READ).then_some(copy));
        Some(read)
    }
}

impl Driver for WgpuDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    fn most_words(&self) -> usize {
        self.most_words
    }

    fn buffer(&self, words: usize) -> Option<Buffer> {
        // Sizes come in eighths of a power of two, so that one which changes a little finds its last buffer.
        let size =
            bytes(words.next_multiple_of((words.next_power_of_two() / 16).max(1024)).min(self.most_words));
        let stock = &mut *lock(&self.stock);
        let buffer =
            match stock.spare.iter().rposition(|spare| (size..=size + size / 4).contains(&spare.size())) {
                Some(at) => {
                    stock.spare_bytes -= stock.spare[at].size();
                    stock.spare.remove(at)
                }
                None => self.allocate(size, Usage::STORAGE | Usage::VERTEX | Usage::COPY_SRC)?,
            };
        stock.used_bytes += buffer.size();
        Some(Arc::new(Lent { buffer, stock: self.stock.clone() }))
    }

    fn clear(&self, buffer: &Buffer, words: usize) {
        lock(&self.recording).encoder(&self.device).clear_buffer(own(buffer), 0, Some(bytes(words)));
    }

    fn write(&self, buffer: &Buffer, at: usize, words: &[u32]) {
        // The queue writes before the next submission, which must therefore hold nothing earlier.
        let recording = &mut *lock(&self.recording);
        self.flush(recording);
        self.queue.write_buffer(own(buffer), bytes(at), bytemuck::cast_slice(words));
    }

    fn copy(&self, from: &Buffer, words: Range<usize>, to: &Buffer, at: usize) {
        let (recording, size) = (&mut *lock(&self.recording), bytes(words.len()));
        recording.encoder(&self.device).copy_buffer_to_buffer(
            own(from),
            bytes(words.start),
            own(to),
            bytes(at),
            size,
        );
    }

    fn read(&self, buffer: &Buffer, words: Range<usize>) -> Vec<u32> {
        self.try_to_read(buffer, &words).unwrap_or_else(|| {
            self.failure.get_or_init(|| "it could not be read from".to_owned());
            vec![0; words.len()]
        })
    }

    fn pipeline(&self, source: &str, written: &[bool]) -> Result<Pipeline, String> {
        let (device, label) = (&self.device, None);
        let storage = written.iter().map(|written| wgpu::BufferBindingType::Storage { read_only: !written });
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries = &Vec::from_iter(
            [wgpu::BufferBindingType::Uniform].into_iter().chain(storage).zip(0..).map(entry),
        );
        let built = catch_refusal(device, || {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let layouts = wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            };
            let module =
                wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&layouts)),
                module: &device.create_shader_module(module),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            Built { pipeline, layout }
        });
        #[cfg(test)]
        super::journal::Entry {
            source: source.to_owned(),
            entry_points: vec!["main"],
            refusal: built.as_ref().err().cloned(),
            ..Default::default()
        }
        .record();
        Ok(Arc::new(built?))
    }

    fn dispatch(&self, pipeline: &Pipeline, uniforms: &[u32], buffers: &[Buffer], [x, y, z]: [u32; 3]) {
        let Built { pipeline, layout } = pipeline.downcast_ref().expect("this driver built it");
        let recording = &mut *lock(&self.recording);
        if recording.uniforms.len() + self.uniform_alignment > RING_WORDS {
            self.flush(recording);
        }
        let start = recording.uniforms.len().next_multiple_of(self.uniform_alignment);
        recording.uniforms.resize(start, 0);
        recording.uniforms.extend_from_slice(uniforms);

        let size = wgpu::BufferSize::new(bytes(UNIFORM_WORDS));
        let given = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.uniforms,
            offset: bytes(start),
            size,
        });
        let resources =
            [given].into_iter().chain(buffers.iter().map(|buffer| own(buffer).as_entire_binding()));
        let entries = &Vec::from_iter(
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }),
        );
        let group =
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

        let mut pass = match recording.pass.take() {
            Some(pass) => pass,
            None => recording.encoder(&self.device).begin_compute_pass(&Default::default()).forget_lifetime(),
        };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(x, y, z);
        recording.pass = Some(pass);
    }

    fn submit(&self) {
        self.flush(&mut lock(&self.recording));
    }

    fn wait(&self) {
        self.submit();
        self.wait_for(None);
    }
}
