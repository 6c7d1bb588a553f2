//! What a script may use, and the means of holding it to that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::error::{Fault, FaultKind, Result};

pub(crate) const MIB: usize = 1 << 20;

/// Bounds on what a script may use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Live and queued particles of all emitters. Births past it are skipped and counted.
    pub particles: usize,
    /// Lua memory, in MiB.
    pub memory_mib: usize,
    /// Particles, trails, meshes and images, in MiB.
    pub data_mib: usize,
    /// Wall-clock seconds for one load, or one whole step.
    pub seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { particles: 16_000_000, memory_mib: 512, data_mib: 4096, seconds: 10.0 }
    }
}

/// The bytes that particles, trails, meshes and images may take together.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    used: Arc<AtomicUsize>,
    limit: usize,
}

impl Budget {
    pub fn new(mib: usize) -> Self {
        Self { used: Arc::default(), limit: mib.saturating_mul(MIB) }
    }

    pub fn empty_lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    /// Claims `bytes` for `what` ("a mesh of 100 vertices"). Call it before allocating.
    pub fn lease(&self, bytes: usize, what: &str) -> Result<Lease> {
        let mut lease = self.empty_lease();
        lease.resize(bytes, what)?;
        Ok(lease)
    }
}

/// A share of a [`Budget`], returned when dropped.
#[derive(Debug)]
pub(crate) struct Lease {
    budget: Budget,
    bytes: usize,
}

impl Lease {
    pub fn resize(&mut self, bytes: usize, what: &str) -> Result<()> {
        let Budget { used, limit } = &self.budget;
        let total = |used: usize| (used - self.bytes).saturating_add(bytes);
        let fits = |used| Some(total(used)).filter(|&total| total <= *limit || bytes <= self.bytes);
        if let Err(used) = used.fetch_update(Relaxed, Relaxed, fits) {
            let (total, limit) = (total(used).div_ceil(MIB), limit / MIB);
            let message = format!(
                "{what} would bring the effect's data to {total} MiB, past the limit of {limit} MiB (--max-data)"
            );
            return Err(Fault::new(FaultKind::Limit, message));
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Moves the share to another budget, even one that it overfills: the bytes exist already.
    pub fn transfer(&mut self, budget: &Budget) {
        budget.used.fetch_add(self.bytes, Relaxed);
        *self = Lease { budget: budget.clone(), bytes: self.bytes };
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Lets another thread stop a script's load or step, which then fails as `Cancelled`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self, cancelled: bool) {
        self.0.store(cancelled, Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}
