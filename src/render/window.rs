//! Pictures in a kiss3d window.

use anyhow::Result;
use image::RgbaImage;
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::post_processing::Tonemap;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::{MaterialManager2d, RenderContext};
use kiss3d::window::{NumSamples, Window};

use super::frame::Frame;
use super::gpu::Gpu;
use super::offscreen::develop;
use super::painter::Painter;
use super::pipelines::Output;
use super::view::View;

/// Draws frames in one window. Drop it before the window, which takes the device with it.
pub(crate) struct Renderer {
    painter: Painter,
}

impl Renderer {
    /// Call it right after opening the window. It turns off kiss3d's own sampling, shadows and
    /// tone mapping, which our passes replace.
    pub fn new(window: &mut Window) -> Renderer {
        // Without this, dropping a window that never drew a frame aborts the process.
        MaterialManager2d::get_global_manager(|_| ());
        window.set_samples(NumSamples::One);
        window.set_shadows_enabled(false);
        window.set_shadow_atlas_layers(1);
        window.set_shadow_resolution(16);
        window.set_tonemap(Tonemap::None);
        let context = Context::get();
        Renderer { painter: Painter::new(Gpu::new((*context.device).clone(), (*context.queue).clone())) }
    }

    /// Takes the place of `Window::render`: handles the camera's events, draws `frame` at `fraction`
    /// (0 to 1) of the way through its step with the window's UI over it, and tells whether the
    /// window is still open. An error means that the device has failed for good.
    pub fn draw(
        &mut self,
        window: &mut Window,
        frame: &Frame,
        camera: &mut dyn Camera3d,
        fraction: f32,
    ) -> Result<bool> {
        let mut pass = WindowPass { painter: &mut self.painter, frame, fraction, drawn: false };
        let open =
            kiss3d::pollster::block_on(window.render(None, None, Some(camera), None, Some(&mut pass), None));
        if !pass.drawn {
            // A minimised window has no surface to wait for, and its loop would spin.
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
        self.painter.gpu.check()?;
        Ok(open)
    }

    /// What `draw` shows, without the UI.
    pub fn screenshot(
        &mut self,
        window: &Window,
        frame: &Frame,
        camera: &dyn Camera3d,
        fraction: f32,
    ) -> Result<RgbaImage> {
        let view = View::of_kiss3d(camera, [window.width().max(1), window.height().max(1)]);
        develop(&mut self.painter, frame, &view, fraction, Output::Opaque)
    }
}

struct WindowPass<'a> {
    painter: &'a mut Painter,
    frame: &'a Frame,
    fraction: f32,
    drawn: bool,
}

impl Renderer3d for WindowPass<'_> {
    fn render(
        &mut self,
        _: usize,
        camera: &mut dyn Camera3d,
        pass: &mut wgpu::RenderPass<'_>,
        context: &RenderContext,
    ) {
        let view = View::of_kiss3d(camera, [context.viewport_width.max(1), context.viewport_height.max(1)]);
        // kiss3d submits `pass` later, so the passes submitted here come before it.
        let exposure = self.painter.expose(self.frame, &view, self.fraction, Output::Window);
        self.painter.finish(exposure, pass);
        self.drawn = true;
    }
}
