//! What this thread has asked of graphics devices.

use std::cell::Cell;
use std::ops::Sub;

/// Totals for one thread. It is for `check`, the tests and the benchmarks, and no part of the API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuTraffic {
    /// Bytes sent to the device, apart from uniforms.
    pub sent: u64,
    /// Bytes read back from it.
    pub read: u64,
    /// The times that it was waited for.
    pub waits: u64,
    /// Bytes of its own memory that it was asked to read and write.
    pub touched: u64,
}

thread_local! {
    static TOTALS: Cell<GpuTraffic> = Cell::default();
}

/// The totals so far.
pub fn gpu_traffic() -> GpuTraffic {
    TOTALS.get()
}

pub(super) fn count(change: impl FnOnce(&mut GpuTraffic)) {
    let mut totals = TOTALS.get();
    change(&mut totals);
    TOTALS.set(totals);
}

impl Sub for GpuTraffic {
    type Output = GpuTraffic;

    fn sub(self, earlier: GpuTraffic) -> GpuTraffic {
        GpuTraffic {
            sent: self.sent - earlier.sent,
            read: self.read - earlier.read,
            waits: self.waits - earlier.waits,
            touched: self.touched - earlier.touched,
        }
    }
}
