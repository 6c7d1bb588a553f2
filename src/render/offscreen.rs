//! Pictures as images in memory, with no window or display.

use anyhow::{Context, Result, ensure};
use image::RgbaImage;

use super::frame::Frame;
use super::gpu::{Detail, Gpu, attachment, begin_pass};
use super::painter::Painter;
use super::pipelines::{Output, PICTURE_FORMAT};
use super::view::View;

/// Draws frames as the script's own camera sees them.
pub(crate) struct Offscreen {
    painter: Painter,
    size: [u32; 2],
    output: Output,
}

impl Offscreen {
    /// A `transparent` picture has no background, and straight alpha.
    pub fn new(size: [u32; 2], transparent: bool) -> Result<Offscreen> {
        let gpu = Gpu::open()?;
        let most = gpu.device.limits().max_texture_dimension_2d;
        ensure!(size[0].max(size[1]) <= most, "this graphics device draws at most {most} pixels on a side");
        let output = if transparent { Output::Transparent } else { Output::Opaque };
        Ok(Offscreen { painter: Painter::new(gpu), size, output })
    }

    /// The frame at `fraction` of the way through its step.
    pub fn picture(&mut self, frame: &Frame, fraction: f32) -> Result<RgbaImage> {
        develop(
            &mut self.painter,
            frame,
            &View::of_scene(&frame.scene.camera, self.size),
            fraction,
            self.output,
        )
    }
}

/// Draws a picture and waits for its pixels.
pub(super) fn develop(
    painter: &mut Painter,
    frame: &Frame,
    view: &View,
    fraction: f32,
    output: Output,
) -> Result<RgbaImage> {
    let exposure = painter.expose(frame, view, fraction, output);
    let picture = painter.gpu.texture(view.size, PICTURE_FORMAT, Detail::Levels(1));
    let mut encoder = painter.gpu.encoder();
    let target = picture.create_view(&Default::default());
    painter.finish(exposure, &mut begin_pass(&mut encoder, &[Some(attachment(&target, None))], None));

    let gpu = &painter.gpu;
    let [width, height] = view.size;
    let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.buffer(row_bytes as usize * height as usize, wgpu::BufferUsages::MAP_READ);
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        picture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    gpu.check()?;
    // A failure to map shows below, when the range is asked for.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait()?;
    let rows =
        buffer.get_mapped_range(..).context("cannot read the picture back from the graphics device")?;
    let mut image = RgbaImage::new(width, height);
    for (row, padded) in image.chunks_exact_mut(4 * width as usize).zip(rows.chunks(row_bytes as usize)) {
        row.copy_from_slice(&padded[..row.len()]);
    }
    Ok(image)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::{Effect, Source};

    #[test]
    #[ignore = "needs a graphics driver"]
    fn frames_packed_into_lent_memory_draw_as_fresh_ones_do() {
        let script = "fx.emitter { rate = 60000, blend = 'add', init = { alpha = 0.01, size = 0.2 } }
            :emit(40000, { velocity = vec3(30, 0, 0), alpha = 0.001 })";
        let mut effect = Effect::load(Source::text("main.lua", script), Default::default()).unwrap();
        let [mut lending, mut plain] = [(); 2].map(|()| Offscreen::new([64, 64], false).unwrap());
        let mut frames: [Frame; 2] = Default::default();
        let mut loans = 0;
        for round in 0..14 {
            effect.step().unwrap();
            let (frame, mut fresh) = (&mut frames[round % 2], Frame::default());
            frame.capture(&effect.runtime);
            fresh.capture(&effect.runtime);
            // A viewer skips some frames.
            if round % 5 != 4 {
                loans += usize::from(frame.quads.loan.is_some());
                assert!(
                    lending.picture(frame, 1.0).unwrap() == plain.picture(&fresh, 1.0).unwrap(),
                    "round {round}"
                );
            }
        }
        assert!(loans >= 6, "{loans}");
        drop(lending);
        frames[0].capture(&effect.runtime);
        assert!(frames[0].quads.loan.is_none(), "a device that has gone lends nothing");
    }
}
