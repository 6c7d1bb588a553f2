//! Memory that the GPU can copy from, lent to frames so that a capture packs straight into it.
//! With a million sprites, one more pass over memory would cost half as much again.
//!
//! A buffer goes round: mapped in the pool, filled by a capture, unmapped and copied by an upload,
//! and mapped again once its frame is captured anew.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use super::gpu::Gpu;
use crate::frame::{Lender, Loan};
use crate::lock::lock;

/// Less is not worth lending, and more may be past a device's limit for a buffer.
const LENT_BYTES: std::ops::RangeInclusive<usize> = 1 << 20..=1 << 28;
const MOST_READY: usize = 2;

/// One device's mapped buffers.
pub(super) struct StagingPool {
    own: Weak<StagingPool>,
    ready: Mutex<Vec<wgpu::Buffer>>,
    /// Whether the device is about to go. A capture holds this lock for as long as it writes.
    closed: Mutex<bool>,
}

fn suits(buffer: &wgpu::Buffer, bytes: usize) -> bool {
    LENT_BYTES.contains(&bytes) && (bytes..=4 * bytes).contains(&(buffer.size() as usize))
}

impl StagingPool {
    pub fn new() -> Arc<Self> {
        Arc::new_cyclic(|own| StagingPool {
            own: own.clone(),
            ready: Mutex::default(),
            closed: Mutex::default(),
        })
    }

    /// Has a buffer ready for the next frame of this size.
    pub fn stock(&self, gpu: &Gpu, bytes: usize) {
        lock(&self.ready).retain(|buffer| suits(buffer, bytes));
        if LENT_BYTES.contains(&bytes) && lock(&self.ready).is_empty() {
            self.put(gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: (bytes + bytes / 4).next_multiple_of(1 << 16).min(*LENT_BYTES.end()) as u64,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            }));
        }
    }

    /// Waits for any capture to finish, and lends no more.
    pub fn close(&self) {
        *lock(&self.closed) = true;
    }

    fn take_back(&self, Filled { buffer, is_mapped }: Filled) {
        if is_mapped.into_inner() {
            return self.put(buffer);
        }
        let staging = self.own.clone();
        buffer.clone().map_async(wgpu::MapMode::Write, .., move |mapped| {
            if let (Ok(()), Some(staging)) = (mapped, staging.upgrade()) {
                staging.put(buffer);
            }
        });
    }

    fn put(&self, buffer: wgpu::Buffer) {
        let mut ready = lock(&self.ready);
        if ready.len() < MOST_READY {
            ready.push(buffer);
        }
    }
}

impl Lender for StagingPool {
    fn lend(&self, last: Option<Loan>, words: usize, fill: &mut dyn FnMut(&mut [u32])) -> Option<Loan> {
        let closed = lock(&self.closed);
        if *closed {
            return None;
        }
        if let Some(last) = last.and_then(|last| last.downcast().ok()) {
            self.take_back(*last);
        }
        let buffer = lock(&self.ready).pop().filter(|buffer| suits(buffer, 4 * words))?;
        let mut view = buffer.get_mapped_range_mut(..4 * words as u64).ok()?;
        let start = view.slice(..).as_raw_element_ptr().cast::<u32>();
        // SAFETY: the view gives sole use of `4 * words` bytes, which wgpu has initialised and aligned
        // to 8, and it outlives the slice. The device stays alive while `closed` is held. wgpu hands
        // out no reference because such memory may be write-combining, where atomics fail and
        // reads are slow; `fill` only makes plain stores.
        fill(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), words) });
        drop(view);
        Some(Box::new(Filled { buffer, is_mapped: AtomicBool::new(true) }))
    }
}

/// A buffer that holds a frame's records.
pub(super) struct Filled {
    buffer: wgpu::Buffer,
    is_mapped: AtomicBool,
}

impl Filled {
    /// The buffer, ready to be copied from.
    pub fn source(&self) -> &wgpu::Buffer {
        if self.is_mapped.swap(false, Relaxed) {
            self.buffer.unmap();
        }
        &self.buffer
    }
}
