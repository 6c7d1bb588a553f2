//! The stages of drawing, one at a time, for `benches/draw.rs`. No part of the API.

use anyhow::Result;

use super::frame::Frame;
use super::gpu::Gpu;
use super::painter::Painter;
use super::view::View;
use crate::live::Effect;

/// A frame and a graphics device.
pub struct DrawProbe {
    frame: Frame,
    painter: Painter,
}

impl DrawProbe {
    /// Fails if there is no graphics driver.
    pub fn new() -> Result<Self> {
        Ok(Self { frame: Frame::default(), painter: Painter::new(Gpu::open()?) })
    }

    /// Packs the effect's present state, and returns the bytes that its sprites take.
    pub fn capture(&mut self, effect: &Effect) -> usize {
        self.frame.capture(&effect.runtime);
        self.frame.quads.bytes()
    }

    /// Sorts the frame if it needs that, and hands it to the driver.
    pub fn upload(&mut self) {
        self.painter.upload(&self.frame, &View::of_scene(&self.frame.scene.camera, [1, 1]));
    }

    /// Waits for the device's own part of the upload.
    pub fn wait(&self) -> Result<()> {
        self.painter.gpu.queue.submit([]);
        self.painter.gpu.wait()
    }
}
