//! The graphics adapters of this machine, and the one device that the process opens on each.

use std::sync::{Arc, LazyLock, Mutex};

use kiss3d::pollster::block_on;
use wgpu::DeviceType;

use super::Device;
use super::array::Shared;
use super::wgpu_driver::WgpuDriver;
pub(crate) use super::wgpu_driver::{Failure, catch_refusal, hold_submissions};
use crate::limits::Budget;
use crate::lock::lock;

const NO_DRIVER: &str = "no graphics driver for Vulkan, Metal or Direct3D 12 was found (on Debian, install \
    mesa-vulkan-drivers)";

/// Half floats lose the faintest of many additions, and some drivers always round them down.
pub(crate) const WANTED_FEATURES: wgpu::Features = wgpu::Features::FLOAT32_BLENDABLE;

type Adapters = (wgpu::Instance, Vec<wgpu::Adapter>);

static ADAPTERS: LazyLock<Adapters> = LazyLock::new(instance_and_adapters);

/// The likeliest to be the fastest comes first. OpenGL is left out: it cannot read the multisampled depth that soft
/// sprites need.
fn instance_and_adapters() -> Adapters {
    let (backends, descriptor) =
        (wgpu::Backends::PRIMARY, wgpu::InstanceDescriptor::new_without_display_handle());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor });
    let mut adapters = block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| rank_and_sort(adapter.get_info().device_type).0);
    (instance, adapters)
}

fn rank_and_sort(sort: DeviceType) -> (u8, &'static str) {
    match sort {
        DeviceType::DiscreteGpu => (0, "discrete"),
        DeviceType::IntegratedGpu => (1, "integrated"),
        DeviceType::VirtualGpu => (2, "virtual"),
        DeviceType::Other => (3, "unknown"),
        DeviceType::Cpu => (4, "software"),
    }
}

/// A line for each, from the default.
pub(crate) fn describe() -> Result<Vec<String>, String> {
    let line = |(adapter, number): (&wgpu::Adapter, usize)| {
        let info = adapter.get_info();
        format!("{number}  {} ({}, {:?})", info.name, rank_and_sort(info.device_type).1, info.backend)
    };
    let lines = Vec::from_iter(ADAPTERS.1.iter().zip(1..).map(line));
    if lines.is_empty() { Err(NO_DRIVER.to_owned()) } else { Ok(lines) }
}

/// The place of the adapter with that number, or of the first with that in its line.
pub(crate) fn find(wanted: Option<&str>) -> Result<usize, String> {
    let (lines, Some(wanted)) = (describe()?, wanted) else { return Ok(0) };
    let found = match wanted.parse::<usize>() {
        Ok(number) if number < 100 => number.checked_sub(1).filter(|&at| at < lines.len()),
        _ => lines.iter().position(|line| line.to_lowercase().contains(&wanted.to_lowercase())),
    };
    found.ok_or_else(|| format!("there is no adapter '{wanted}'; there is: {}", lines.join("; ")))
}

/// A device, which simulation and drawing share so that particles need not leave it.
#[derive(Clone)]
pub(crate) struct Opened {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub failure: Failure,
    shared: Arc<Shared>,
}

/// One that has failed is replaced.
pub(crate) fn open(wanted: Option<&str>) -> Result<Opened, String> {
    static OPENED: Mutex<Vec<(usize, Opened)>> = Mutex::new(Vec::new());
    let (place, mut all) = (find(wanted)?, lock(&OPENED));
    all.retain(|(_, opened)| opened.failure.get().is_none());
    if let Some((_, opened)) = all.iter().find(|(other, _)| *other == place) {
        return Ok(opened.clone());
    }
    Opened::new(&ADAPTERS, place).inspect(|opened| all.push((place, opened.clone())))
}

/// One that nothing else uses.
#[cfg(test)]
pub(crate) fn open_apart() -> Opened {
    Opened::new(&instance_and_adapters(), 0).unwrap()
}

impl Opened {
    fn new((instance, adapters): &Adapters, place: usize) -> Result<Opened, String> {
        let adapter = &adapters[place];
        let wanted = wgpu::DeviceDescriptor {
            // Unit tests ask for no more than any device has, and wgpu holds them to that.
            required_limits: if cfg!(test) { wgpu::Limits::default() } else { adapter.limits() },
            required_features: adapter.features() & WANTED_FEATURES,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&wanted))
            .map_err(|error| format!("the graphics driver would not start: {error}"))?;
        let failure = watch(&device);
        let driver = Box::new(WgpuDriver::new(adapter.get_info().name, &device, &queue, &failure));
        let shared = Arc::new(Shared { driver, kernels: Mutex::default(), pipelines: Mutex::default() });
        Ok(Opened { instance: instance.clone(), adapter: adapter.clone(), device, queue, failure, shared })
    }

    /// Has this thread's windows draw with it. The last of them to close takes it along.
    pub fn lend_to_kiss3d(&self, surface_format: wgpu::TextureFormat) {
        let Opened { instance, adapter, device, queue, .. } = self.clone();
        kiss3d::context::Context::init(instance, device, queue, adapter, surface_format);
    }

    pub fn for_effect(&self, budget: &Budget) -> Device {
        Device::new(self.shared.clone(), budget)
    }
}

/// Takes over the device's error handlers; wgpu's own would panic.
fn watch(device: &wgpu::Device) -> Failure {
    let failure = Failure::default();
    let first = failure.clone();
    device.on_uncaptured_error(Arc::new(move |error| {
        first.get_or_init(|| match error {
            wgpu::Error::OutOfMemory { .. } => "it ran out of memory".to_owned(),
            other => other.to_string(),
        });
    }));
    let first = failure.clone();
    device.set_device_lost_callback(move |_, why| {
        first.get_or_init(|| {
            if why.is_empty() { "it was lost".to_owned() } else { format!("it was lost ({why})") }
        });
    });
    failure
}
