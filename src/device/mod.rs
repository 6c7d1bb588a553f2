//! Computing on a graphics device. Nothing here knows of particles, and only `adapters` and `wgpu_driver` use wgpu.
//!
//! - `driver` is what a device must offer. `wgpu_driver` offers it, on one of the `adapters`.
//! - `array` is its memory, and `kernel` runs a few lines of WGSL for each item of one. `pipelines` keeps what it builds.
//! - `scan`, `runs`, `list` and `sort` count, select and order items. No result depends on the order in which the device
//!   takes its work, and no thread waits for another, so runs repeat and any device will do.
//! - `arena` is the one buffer that a pass fetches from, and `mirrored` is data that both sides read.
//! - `traffic` counts what it all costs.

#[cfg(feature = "viewer")]
pub(crate) mod adapters;
mod arena;
mod array;
mod driver;
#[cfg(all(test, feature = "viewer"))]
pub(crate) mod journal;
mod kernel;
mod list;
mod mirrored;
mod pipelines;
mod runs;
mod scan;
mod sort;
#[cfg(all(test, feature = "viewer"))]
mod tests;
mod traffic;
#[cfg(feature = "viewer")]
mod wgpu_driver;

pub(crate) use arena::{Arena, Contents, Tenant};
pub(crate) use array::{Array, Device};
pub(crate) use driver::Pipeline;
pub(crate) use kernel::Kernel;
pub(crate) use list::{List, Marks};
pub(crate) use mirrored::Mirrored;
pub(crate) use runs::Runs;
pub(crate) use sort::SortKey;
pub use traffic::{GpuTraffic, gpu_traffic};

use crate::limits::Budget;

/// f64 arithmetic in integers, for any shader that needs it.
pub(crate) const WIDE_ARITHMETIC: &str = include_str!("wide.wgsl");

impl Device {
    /// The adapter of that name or number, or else the fastest.
    pub fn open(adapter: Option<&str>, budget: &Budget) -> Result<Device, String> {
        #[cfg(feature = "viewer")]
        return adapters::open(adapter).map(|opened| opened.for_effect(budget));
        #[cfg(not(feature = "viewer"))]
        {
            let _ = (adapter, budget);
            Err("this build has no graphics (the `viewer` feature is off)".to_owned())
        }
    }
}
