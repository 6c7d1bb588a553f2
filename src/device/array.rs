//! A device as one effect uses it, and arrays of words in its memory.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::driver::{Buffer, Driver, Pipeline};
use super::pipelines::Pipelines;
use super::traffic;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Lease, MIB};

/// A kernel's text, by its addresses.
pub(super) type Signature = Vec<(u8, usize, usize)>;

/// What all the users of one device have in common.
pub(crate) struct Shared {
    pub(super) driver: Box<dyn Driver>,
    pub(super) kernels: Mutex<FxHashMap<Signature, Pipeline>>,
    pub(super) pipelines: Mutex<Pipelines>,
}

/// Its arrays count against the effect's budget.
#[derive(Clone)]
pub(crate) struct Device {
    pub(super) shared: Arc<Shared>,
    budget: Budget,
}

pub(crate) struct Array {
    pub(super) buffer: Buffer,
    len: usize,
    device: Device,
    lease: Lease,
}

impl Device {
    pub(super) fn new(shared: Arc<Shared>, budget: &Budget) -> Device {
        Device { shared, budget: budget.clone() }
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.shared.driver
    }

    pub fn name(&self) -> &str {
        self.driver().name()
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Whether each can use the other's arrays.
    pub fn is(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Of one array.
    pub fn most_words(&self) -> usize {
        self.driver().most_words()
    }

    /// Fails once the device has. All that was read from it since then is zeros.
    pub fn check(&self) -> Result<()> {
        let failed = |cause| Fault::new(FaultKind::Limit, format!("the graphics device failed: {cause}"));
        self.driver().failure().map(failed).map_or(Ok(()), Err)
    }

    /// Starts on the work so far, which is otherwise held until something is read.
    pub fn submit(&self) {
        self.driver().submit();
    }

    pub fn wait(&self) {
        self.driver().wait();
    }

    /// It holds anything.
    pub fn array(&self, len: usize) -> Result<Array> {
        let refused = |cause: String| {
            self.check()
                .err()
                .unwrap_or_else(|| Fault::new(FaultKind::Limit, format!("{} {cause}", self.name())))
        };
        let [wanted, most] = [len, self.most_words()].map(|words| (4 * words).div_ceil(MIB));
        if len > self.most_words() {
            return Err(refused(format!("takes {most} MiB in one piece, and the effect needs {wanted} MiB")));
        }
        let lease = self.budget.lease(4 * len, "particles and data on the GPU")?;
        let buffer = self.driver().buffer(len.max(1));
        let buffer = buffer.ok_or_else(|| refused(format!("has no memory left for {wanted} MiB more")))?;
        Ok(Array { buffer, len, device: self.clone(), lease })
    }

    pub fn zeros(&self, len: usize) -> Result<Array> {
        let array = self.array(len)?;
        traffic::count(|traffic| traffic.touched += 4 * len as u64);
        self.driver().clear(&array.buffer, len);
        Ok(array)
    }

    pub fn upload(&self, words: &[u32]) -> Result<Array> {
        self.array(words.len()).inspect(|array| array.write(0, words))
    }
}

impl Array {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Counts against that budget from now on, even past its limit.
    pub fn hand_to(&mut self, device: &Device) {
        (self.lease, self.device) = (device.budget.adopt(4 * self.len), device.clone());
    }

    pub fn write(&self, at: usize, words: &[u32]) {
        if !words.is_empty() {
            traffic::count(|traffic| traffic.sent += size_of_val(words) as u64);
            self.device.driver().write(&self.buffer, at, words);
        }
    }

    /// Waits for the device.
    pub fn read(&self, words: Range<usize>) -> Vec<u32> {
        if words.is_empty() {
            return Vec::new();
        }
        traffic::count(|traffic| traffic.read += 4 * words.len() as u64);
        self.device.driver().read(&self.buffer, words)
    }

    /// `source` is another array.
    pub fn copy_from(&self, at: usize, source: &Array, words: Range<usize>) {
        if !words.is_empty() {
            traffic::count(|traffic| traffic.touched += 8 * words.len() as u64);
            self.device.driver().copy(&source.buffer, words, &self.buffer, at);
        }
    }
}
