//! The graphics device, and its failures as errors rather than panics.

use anyhow::{Context, Result, anyhow, bail};

use super::programs::{FINE_FORMAT, LIGHT_FORMAT};
use crate::device::adapters::{self, Failure, Opened, WANTED_FEATURES};
use crate::device::{Array, Device};
use crate::frame::{Frame, Resident};

/// The device on that adapter. It fails, in one sentence, if nothing can be drawn on this machine.
pub(crate) fn open_device(adapter: Option<&str>) -> Result<Opened> {
    adapters::open(adapter)
        .map_err(|cause| anyhow!("{cause}; `ennead check`, `sim`, `bench` and `new` work without one"))
}

#[derive(Clone)]
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Failure,
    /// The same device, as effects compute on it, unless it is a host's.
    pub computing: Option<Device>,
}

impl Gpu {
    pub fn open(adapter: Option<&str>) -> Result<Gpu> {
        open_device(adapter).map(Gpu::new)
    }

    pub fn new(opened: Opened) -> Gpu {
        let computing = Some(opened.for_effect(&Default::default()));
        Gpu { device: opened.device, queue: opened.queue, failure: opened.failure, computing }
    }

    /// A host's device, whose error handlers stay the host's.
    pub fn borrowed(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
        Gpu { device, queue, failure: Failure::default(), computing: None }
    }

    /// The device's first failure. Those after it are only its consequences.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(cause) => bail!("the graphics device failed: {cause}"),
            None => Ok(()),
        }
    }

    pub fn wait(&self) -> Result<()> {
        let wait = || self.device.poll(wgpu::PollType::wait_indefinitely());
        // wgpu panics if the device is lost meanwhile, once it has told us so.
        let waited = std::panic::catch_unwind(std::panic::AssertUnwindSafe(wait));
        self.check()?;
        Ok(waited.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(drop)?)
    }

    /// Submits commands that end by filling `buffer`, and waits to `read` it.
    pub fn read_back<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.queue.submit([encoder.finish()]);
        self.check()?;
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.wait()?;
        // Another thread that waits on the device may be the one to finish the mapping.
        mapped.recv()?.context("cannot read back from the graphics device")?;
        Ok(read(&buffer.get_mapped_range(..)?))
    }

    /// What light is summed in.
    pub fn film_format(&self) -> wgpu::TextureFormat {
        if self.device.features().contains(WANTED_FEATURES) { FINE_FORMAT } else { LIGHT_FORMAT }
    }

    /// In bytes.
    pub fn largest_binding(&self) -> usize {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize & !3
    }

    /// Replaces the buffer if it is too small for `bytes`, or far too large. Returns whether it did.
    pub fn fit(&self, buffer: &mut wgpu::Buffer, bytes: usize) -> bool {
        let is_unfit = !(bytes..=8 * bytes.max(1 << 14)).contains(&(buffer.size() as usize));
        if is_unfit {
            *buffer = self.buffer(
                bytes.next_power_of_two().clamp(16, self.largest_binding().max(bytes)),
                buffer.usage(),
            );
        }
        is_unfit
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: usize, words: &[u32]) {
        if !words.is_empty() {
            self.queue.write_buffer(buffer, offset as u64, bytemuck::cast_slice(words));
        }
    }

    /// Has `buffer` hold those words, and then those of each array.
    pub fn fill<'a>(
        &self,
        buffer: &mut wgpu::Buffer,
        words: &[u32],
        arrays: impl Iterator<Item = &'a Array> + Clone,
    ) {
        self.fit(buffer, 4 * (words.len() + arrays.clone().map(Array::len).sum::<usize>()));
        self.write(buffer, 0, words);
        arrays.fold(words.len(), |start, array| {
            self.copy(array, buffer, 4 * start);
            start + array.len()
        });
    }

    /// By way of the CPU, if the array is another device's.
    pub fn copy(&self, array: &Array, buffer: &wgpu::Buffer, offset: usize) {
        if !self.computing.as_ref().is_some_and(|device| device.is(array.device())) {
            return self.write(buffer, offset, &array.read(0..array.len()));
        }
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(array.wgpu_buffer(), 0, buffer, offset as u64, 4 * array.len() as u64);
        self.queue.submit([encoder.finish()]);
    }

    /// The part of a frame that is on this device. One that has failed has taken its own part along.
    pub fn resident<'a>(&self, frame: &'a Frame) -> Option<&'a Resident> {
        frame.resident.device()?.is(self.computing.as_ref()?).then_some(&frame.resident)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// A buffer that the queue can write to.
    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: bytes as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// Unlike `create_buffer_init`, this does not panic when the device is out of memory.
    pub fn filled_buffer<T: bytemuck::Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(items), usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// A texture that can be drawn to, read by shaders and, with one sample, copied.
    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        detail: Detail,
    ) -> wgpu::Texture {
        use wgpu::TextureUsages as Usage;
        let (sample_count, mip_level_count, copies) = match detail {
            Detail::Multisampled => (SAMPLES, 1, Usage::empty()),
            Detail::Levels(levels) if format.is_depth_stencil_format() => (1, levels, Usage::empty()),
            Detail::Levels(levels) => (1, levels, Usage::COPY_SRC | Usage::COPY_DST),
        };
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | copies,
            view_formats: &[],
        })
    }

    pub fn target(&self, size: [u32; 2], format: wgpu::TextureFormat, detail: Detail) -> wgpu::TextureView {
        self.texture(size, format, detail).create_view(&Default::default())
    }

    /// Binds `resources` to a layout's slots, in order.
    pub fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries = resources
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

/// Samples for each pixel of a mesh. Every device supports four.
pub(super) const SAMPLES: u32 = 4;

#[derive(Clone, Copy)]
pub(super) enum Detail {
    Multisampled,
    /// One sample, and so many mip levels.
    Levels(u32),
}

/// Draws into `view`, over a colour or else over what it holds.
pub(super) fn attachment(
    view: &wgpu::TextureView,
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[Option<wgpu::RenderPassColorAttachment>],
    depth: Option<wgpu::RenderPassDepthStencilAttachment>,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: colors,
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}

/// Runs a fragment shader over the whole of the pass's target.
pub(super) fn fill(
    pass: &mut wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    inputs: &wgpu::BindGroup,
    offsets: &[u32],
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, inputs, offsets);
    pass.draw(0..3, 0..1);
}
