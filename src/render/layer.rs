//! An effect drawn inside a host program's own kiss3d scene.

use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;

use super::frame::Frame;
use super::gpu::Gpu;
use super::painter::Painter;
use super::view::View;
use crate::live::Effect;

/// Draws an effect in your own kiss3d scene: pass it to `Window::render` as the renderer.
///
/// Your meshes and the effect hide each other by depth. The camera, which must be a perspective
/// one, the background, bloom and tone mapping are the window's, not the script's.
/// Declare it after the window, so that it is dropped first.
#[derive(Default)]
pub struct Layer {
    frame: Frame,
    fraction: f32,
    painter: Option<Painter>,
}

impl Layer {
    /// Takes the effect's present state, to be drawn until the next call. With
    /// [`Options::keep_previous`](crate::Options), motion is smooth between steps.
    pub fn update(&mut self, effect: &Effect) {
        self.frame.capture(&effect.runtime);
        self.fraction = if effect.recipe.options.keep_previous { effect.fraction() } else { 1.0 };
    }
}

impl Renderer3d for Layer {
    fn render(
        &mut self,
        _: usize,
        camera: &mut dyn Camera3d,
        pass: &mut wgpu::RenderPass<'_>,
        context: &RenderContext,
    ) {
        let painter = self.painter.get_or_insert_with(|| {
            let host = Context::get();
            Painter::new(Gpu::borrowed((*host.device).clone(), (*host.queue).clone()))
        });
        let view = View::of_kiss3d(camera, [context.viewport_width.max(1), context.viewport_height.max(1)]);
        let (_, projection) = camera.view_transform_pair(0);
        let depth = [projection.z_axis.z, projection.w_axis.z];
        painter.draw_hosted(&self.frame, &view, self.fraction, context.sample_count, depth, pass);
    }
}
