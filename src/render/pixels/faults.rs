//! Reads back where a frame's `pixel`s gave up, without waiting for the device.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use wgpu::BufferUsages;

use super::slots::Slots;
use crate::error::Fault;
use crate::render::gpu::Gpu;

/// A frame's faults are not read while the device is this many behind.
const MOST_IN_FLIGHT: usize = 4;

/// What each tag means, for each of a frame's materials.
type Meanings = Vec<Option<Arc<[Fault]>>>;

struct Reading {
    buffer: wgpu::Buffer,
    meanings: Meanings,
    is_mapped: Arc<AtomicBool>,
}

pub(in crate::render) struct Faults {
    /// A word for each material of the frame that is being drawn.
    pub buffer: wgpu::Buffer,
    meanings: Option<Meanings>,
    in_flight: VecDeque<Reading>,
    /// One that has been read, and not yet taken.
    pub found: Option<Fault>,
}

impl Faults {
    pub fn new(gpu: &Gpu) -> Self {
        Faults {
            buffer: gpu.buffer(4, BufferUsages::STORAGE),
            meanings: None,
            in_flight: VecDeque::new(),
            found: None,
        }
    }

    /// Call it before each frame is drawn, once the last has been submitted.
    pub fn begin_frame(&mut self, gpu: &Gpu, slots: &Slots) {
        self.end_frame(gpu);
        self.collect();
        if slots.active.iter().flatten().any(|active| active.bound.binding.shader.may_give_up) {
            self.buffer = gpu.buffer(4 * slots.active.len(), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            self.meanings = Some(
                slots
                    .active
                    .iter()
                    .map(|active| {
                        Some(active.as_ref().filter(|active| !active.is_outdated)?.bound.faults.clone())
                    })
                    .collect(),
            );
        }
    }

    /// Starts reading those of the frame that was last submitted. Returns whether any frame is being read.
    pub fn end_frame(&mut self, gpu: &Gpu) -> bool {
        if let Some(meanings) = self.meanings.take().filter(|_| self.in_flight.len() < MOST_IN_FLIGHT) {
            let (buffer, mut encoder) =
                (gpu.buffer(self.buffer.size() as usize, BufferUsages::MAP_READ), gpu.encoder());
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &buffer, 0, None);
            gpu.queue.submit([encoder.finish()]);
            let is_mapped = Arc::<AtomicBool>::default();
            let flag = is_mapped.clone();
            buffer.map_async(wgpu::MapMode::Read, .., move |_| flag.store(true, SeqCst));
            self.in_flight.push_back(Reading { buffer, meanings, is_mapped });
        }
        !self.in_flight.is_empty()
    }

    /// Looks at the readings that have arrived.
    pub fn collect(&mut self) {
        while let Some(Reading { buffer, meanings, .. }) =
            self.in_flight.pop_front_if(|first| first.is_mapped.load(SeqCst))
        {
            let Ok(words) = buffer.get_mapped_range(..) else { continue };
            let mut codes = bytemuck::cast_slice::<u8, u32>(&words).iter().zip(meanings);
            let fault =
                codes.find_map(|(&code, meanings)| meanings?.get(code.checked_sub(1)? as usize).cloned());
            self.found = self.found.take().or(fault);
        }
    }
}
