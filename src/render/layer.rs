//! An effect drawn inside a host program's own kiss3d scene.

use std::time::Duration;

use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;

use super::gpu::Gpu;
use super::painter::{Painter, Shot};
use super::pixels::Patience;
use super::programs::Output;
use super::view::View;
use crate::frame::{Frame, Selection};
use crate::live::{Effect, Stage};
use crate::options::Options;
use crate::runtime::Runtime;

/// How long a frame waits for the first shader of a `pixel`.
const FIRST_SHADER: Duration = Duration::from_secs(2);

/// Draws an effect in your own kiss3d scene: pass it to `Window::render` as the renderer.
///
/// Your meshes and the effect hide each other by depth. The camera, the background, bloom and
/// tone mapping are the window's, not the script's. `soft` and `persist` do nothing, and what has
/// `blend = "distort"` is not drawn. A `pixel` that fails is a [warning](crate::Message), and so is
/// a frame that does not fit in [`Limits::data_mib`](crate::Limits).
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
        self.capture(&effect.runtime, &effect.recipe.options, effect.fraction());
    }

    /// The same for all the instances of a stage.
    pub fn update_stage(&mut self, stage: &Stage) {
        self.capture(&stage.runtime, &stage.options, stage.fraction());
    }

    fn capture(&mut self, runtime: &Runtime, options: &Options, fraction: f32) {
        self.fraction = if options.keep_previous { fraction } else { 1.0 };
        self.frame.threads = options.threads;
        self.frame.capture(&[runtime], Selection { fraction: self.fraction, ..Selection::STEP });
        let faults = self
            .frame
            .fault()
            .cloned()
            .into_iter()
            .chain(self.painter.as_mut().and_then(Painter::take_fault));
        faults.for_each(|fault| runtime.warn(fault));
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
        let shot = Shot {
            patience: Patience::Brief(FIRST_SHADER),
            ..Shot::new(&self.frame, view, self.fraction, Output::Opaque)
        };
        painter.draw_hosted(&self.frame, &shot, context.sample_count, pass);
    }
}
