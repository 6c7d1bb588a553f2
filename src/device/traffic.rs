//! What this thread has asked of graphics devices.

use std::cell::Cell;
use std::ops::Sub;
use std::time::{Duration, Instant};

/// Totals for one thread. It is for `check`, the tests and the benchmarks, and no part of the API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuTraffic {
    /// Bytes sent to the device, apart from uniforms.
    pub sent: u64,
    /// Bytes read back from it.
    pub read: u64,
    /// The kernels that it was asked to run.
    pub dispatches: u64,
    /// The time spent in waiting for it.
    pub waited: Duration,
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

pub(super) fn count_wait(wait: impl FnOnce()) {
    let started = Instant::now();
    wait();
    count(|traffic| traffic.waited += started.elapsed());
}

impl Sub for GpuTraffic {
    type Output = GpuTraffic;

    fn sub(self, earlier: GpuTraffic) -> GpuTraffic {
        GpuTraffic {
            sent: self.sent - earlier.sent,
            read: self.read - earlier.read,
            dispatches: self.dispatches - earlier.dispatches,
            waited: self.waited - earlier.waited,
            touched: self.touched - earlier.touched,
        }
    }
}
