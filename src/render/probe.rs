//! The stages of drawing, one at a time, for the benchmarks. No part of the API.

use anyhow::Result;

use super::gpu::Gpu;
use super::painter::{Painter, Shot};
use super::programs::Output;
use super::view::View;
use crate::frame::{Frame, Selection};
use crate::live::Effect;

/// A frame and a graphics device.
pub struct DrawProbe {
    frame: Frame,
    painter: Painter,
}

impl DrawProbe {
    /// Fails if there is no graphics driver.
    pub fn new() -> Result<Self> {
        Self::on(None)
    }

    /// On that adapter, as `Options::adapter` names it.
    pub fn on(adapter: Option<&str>) -> Result<Self> {
        Ok(Self { frame: Frame::on_shared_device(), painter: Painter::new(Gpu::open(adapter)?) })
    }

    /// Its device, which is also that of effects on its adapter.
    pub fn device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.painter.gpu.device, &self.painter.gpu.queue)
    }

    /// Packs the effect's present state, and returns the bytes that its sprites take.
    pub fn capture(&mut self, effect: &Effect) -> usize {
        self.frame.threads = effect.recipe.options.threads;
        self.frame.capture(&[&effect.runtime], Selection::STEP);
        self.frame.quads.bytes()
    }

    /// Sorts the frame if it needs that, and hands it to the driver.
    pub fn upload(&mut self) {
        self.painter.upload(&self.frame, &self.view());
    }

    fn view(&self) -> View {
        View::of_camera(&self.frame.scene.camera, [16, 16])
    }

    /// Draws a tiny picture, and returns how many shaders of `pixel`s have been built so far.
    pub fn draw(&mut self) -> Result<usize> {
        self.expose();
        self.wait().map(|()| self.painter.slots.builds())
    }

    /// Has the device start on that picture.
    pub fn expose(&mut self) {
        self.painter.expose(&self.frame, &Shot::new(&self.frame, self.view(), 1.0, Output::Opaque));
    }

    /// Waits for the device's own part of the upload.
    pub fn wait(&self) -> Result<()> {
        self.painter.gpu.queue.submit([]);
        self.painter.gpu.wait()
    }
}
