//! Opening a window and keeping it up, with a sentence in place of each of kiss3d's and wgpu's panics.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};
use kiss3d::window::{CanvasSetup, NumSamples, Window};

use crate::device::adapters::{Failure, Opened, hold_submissions};
use crate::render::open_device;

const USUAL_SIZE: [u32; 2] = [1280, 720];
const WITHOUT: &str = "`ennead render`, `sim`, `check`, `bench` and `new` work without one";

/// With the device on that adapter, which the effect shares.
pub(super) fn open(size: Option<[u32; 2]>, adapter: Option<&str>) -> Result<(Window, Opened)> {
    let [width, height] = size.unwrap_or(USUAL_SIZE);
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_built_in = cfg!(any(windows, target_os = "macos"));
    ensure!(
        is_built_in || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set),
        "there is no display to open a window on (DISPLAY and WAYLAND_DISPLAY are not set); {WITHOUT}"
    );
    let device = open_device(adapter)?;

    // kiss3d has no constructor that returns an error. No script runs yet, so no other panic can be silenced.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(AssertUnwindSafe(|| {
        let setup = CanvasSetup { samples: NumSamples::One, ..CanvasSetup::default() };
        // Every surface has this format, and the one that kiss3d chooses is known only once there is a window.
        device.lend_to_kiss3d(wgpu::TextureFormat::Bgra8Unorm);
        let window = kiss3d::pollster::block_on(Window::new_with_setup("Ennead", width, height, setup));
        device.lend_to_kiss3d(window.canvas().surface_format());
        (window, device)
    }));
    panic::set_hook(hook);
    opened.map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = match text.unwrap_or_default() {
            // winit tries Wayland alone if it is named, and tmux often keeps an old name.
            text if text.contains("event loop") && ["WAYLAND_DISPLAY", "DISPLAY"].iter().all(is_set) => {
                "Wayland does not answer, or its libraries are missing; unset WAYLAND_DISPLAY to use X11"
            }
            text if text.contains("event loop") => {
                "the display does not answer, or its libraries are missing"
            }
            text => text.split([':', '\n']).next().unwrap_or(text),
        };
        anyhow!("cannot open a window on this display ({cause}); {WITHOUT}")
    })
}

/// Once a device has failed, wgpu and egui panic at many uses of it, and only that failure is worth telling.
pub(super) fn silence_panics_after(failure: Failure) {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if failure.get().is_none() {
            hook(panic);
        }
    }));
}

/// kiss3d resizes the surface here, which fails if the effect submits work just then. It cannot be held back
/// throughout, since on Windows and macOS this lasts for as long as the user drags the window or has its menu open.
pub(super) fn poll_events(window: &mut Window) {
    let scope = kiss3d::context::Context::get().device.push_error_scope(wgpu::ErrorFilter::Validation);
    window.canvas_mut().poll_events();
    if kiss3d::pollster::block_on(scope.pop()).is_some() {
        let (_held, (width, height)) = (hold_submissions(), window.canvas().size());
        // It passes over the size that it believes the surface to have.
        window.canvas_mut().resize(if width > 1 { 1 } else { 2 }, height);
        window.canvas_mut().resize(width, height);
    }
}
