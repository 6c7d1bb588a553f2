//! Words that either side may have made, and that both read. Each gets its copy when it first asks.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Array, Device};
use crate::error::Result;
use crate::lock::lock;

pub(crate) struct Mirrored {
    host: UnsafeCell<Vec<f32>>,
    is_host_stale: AtomicBool,
    device: Mutex<Option<Arc<Array>>>,
}

// SAFETY: `host` is written only by the unsafe methods, whose callers have it to themselves, and under the lock while
// it is stale, when nothing refers to it.
unsafe impl Sync for Mirrored {}

impl Mirrored {
    pub fn on_host(numbers: Vec<f32>) -> Mirrored {
        Mirrored { host: numbers.into(), is_host_stale: false.into(), device: Mutex::default() }
    }

    pub fn on_device(array: Arc<Array>) -> Mirrored {
        Mirrored { host: Vec::new().into(), is_host_stale: true.into(), device: Some(array).into() }
    }

    #[inline]
    pub fn words(&self) -> &[u32] {
        if self.is_host_stale.load(Ordering::Acquire) {
            self.read_back();
        }
        // SAFETY: it is not stale, and so stays as it is while this reference lives.
        bytemuck::cast_slice(unsafe { &*self.host.get() })
    }

    #[cold]
    fn read_back(&self) {
        if let Some(array) = &*lock(&self.device)
            && self.is_host_stale.load(Ordering::Acquire)
        {
            // SAFETY: it is stale, and the lock is held.
            unsafe {
                *self.host.get() = array.read(0..array.len()).into_iter().map(f32::from_bits).collect()
            };
            self.is_host_stale.store(false, Ordering::Release);
        }
    }

    /// The device's copy, if it has the present words.
    pub fn array(&self) -> Option<Arc<Array>> {
        lock(&self.device).clone()
    }

    pub fn array_on(&self, device: &Device) -> Result<Arc<Array>> {
        if let Some(array) = self.array().filter(|array| array.device().is(device)) {
            return Ok(array);
        }
        let array = Arc::new(device.upload(self.words())?);
        Ok(lock(&self.device).insert(array).clone())
    }

    /// Lends the host's copy to be changed.
    ///
    /// # Safety
    /// Nothing else uses it for as long as the reference lives, and nothing still refers to its words.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn open(&self) -> &mut Vec<f32> {
        self.words();
        *lock(&self.device) = None;
        // SAFETY: the caller's promise.
        unsafe { &mut *self.host.get() }
    }

    /// # Safety
    /// Nothing else uses it meanwhile, and nothing still refers to its words.
    pub unsafe fn replace(&self, array: Array) {
        *lock(&self.device) = Some(Arc::new(array));
        self.is_host_stale.store(true, Ordering::Release);
    }
}
