//! Pictures as images in memory, with no window or display.

use anyhow::{Result, ensure};
use image::{DynamicImage, ImageBuffer};

use super::gpu::{Detail, Gpu};
use super::painter::{Exposure, Painter, Shot};
use super::programs::{FINE_FORMAT, Output};
use super::view::View;
use crate::frame::Frame;

/// Draws frames as the script's own camera sees them.
pub(crate) struct Offscreen {
    painter: Painter,
    size: [u32; 2],
    output: Output,
    /// Its pictures are the transparent cells of a sheet, which must be clear at their edges.
    are_cells: bool,
    exposure: Option<Exposure>,
    /// The share of the next picture that has been exposed.
    filled: f64,
}

impl Offscreen {
    pub fn new(size: [u32; 2], output: Output, is_sheet: bool, adapter: Option<&str>) -> Result<Offscreen> {
        let gpu = Gpu::open(adapter)?;
        let most = gpu.device.limits().max_texture_dimension_2d;
        ensure!(size[0].max(size[1]) <= most, "this graphics device draws at most {most} pixels on a side");
        let are_cells = is_sheet && output.is_transparent();
        Ok(Offscreen { painter: Painter::new(gpu), size, output, are_cells, exposure: None, filled: 0.0 })
    }

    /// Draws the frame at `fraction` of the way through its step, as that `share` of the next picture.
    /// A share of 0 leaves only what persists, which fades by `time`.
    pub fn expose(&mut self, frame: &Frame, fraction: f32, time: f64, share: f64) -> Result<()> {
        frame.fault().cloned().map_or(Ok(()), Err)?;
        let view = View::of_camera(&frame.camera(fraction), self.size);
        let shot = Shot { time, is_cell: self.are_cells, ..Shot::new(frame, view, fraction, self.output) };
        let exposure = self.painter.expose(frame, &shot);
        if share > 0.0 {
            self.exposure = Some(if share < 1.0 {
                self.painter.accumulate(exposure, share, self.filled == 0.0)
            } else {
                exposure
            });
            self.filled += share;
        }
        self.painter.check_faults()?;
        // Exposures that nothing waits for would pile up.
        if share < 1.0 { self.painter.gpu.wait() } else { Ok(()) }
    }

    /// The picture that has been exposed since the last.
    pub fn picture(&mut self) -> Result<DynamicImage> {
        self.filled = 0.0;
        develop(&mut self.painter, self.exposure.take().expect("something has been exposed"), self.size)
    }
}

/// Finishes a picture and waits for its pixels.
pub(super) fn develop(
    painter: &mut Painter,
    exposure: Exposure,
    [width, height]: [u32; 2],
) -> Result<DynamicImage> {
    let format = exposure.output.format();
    let (picture, mut encoder) =
        (painter.gpu.texture([width, height], format, Detail::Levels(1)), painter.gpu.encoder());
    painter.finish(exposure, &picture.create_view(&Default::default()));

    let own_bytes = width * format.block_copy_size(None).unwrap_or(4);
    let row_bytes = own_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = painter.gpu.buffer(row_bytes as usize * height as usize, wgpu::BufferUsages::MAP_READ);
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        picture.size(),
    );
    painter.gpu.read_back(encoder, &buffer, |bytes| {
        let rows: Vec<&[u8]> =
            bytes.chunks(row_bytes as usize).map(|row| &row[..own_bytes as usize]).collect();
        match format {
            FINE_FORMAT => image_of::<f32>([width, height], &rows).into(),
            _ => image_of::<u8>([width, height], &rows).into(),
        }
    })
}

fn image_of<T: bytemuck::Pod>(
    [width, height]: [u32; 2],
    rows: &[&[u8]],
) -> ImageBuffer<image::Rgba<T>, Vec<T>>
where
    image::Rgba<T>: image::Pixel<Subpixel = T>,
{
    let mut image = ImageBuffer::new(width, height);
    for (row, bytes) in image.chunks_exact_mut(4 * width as usize).zip(rows) {
        bytemuck::cast_slice_mut(row).copy_from_slice(bytes);
    }
    image
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Selection;
    use crate::live::{Effect, Source};

    impl Offscreen {
        pub(in crate::render) fn still(&mut self, frame: &Frame) -> image::RgbaImage {
            self.expose(frame, 1.0, frame.time, 1.0).and_then(|()| self.picture()).unwrap().into_rgba8()
        }
    }

    #[test]
    #[ignore = "needs a graphics driver"]
    fn frames_packed_into_lent_memory_draw_as_fresh_ones_do() {
        let script = "fx.emitter { rate = 60000, blend = 'add', init = { alpha = 0.01, size = 0.2 } }
            :emit(40000, { velocity = vec3(30, 0, 0), alpha = 0.001 })";
        let mut effect = Effect::load(Source::text("main.lua", script), Default::default()).unwrap();
        let [mut lending, mut plain] =
            [(); 2].map(|()| Offscreen::new([64, 64], Output::Opaque, false, None).unwrap());
        let mut frames: [Frame; 2] = Default::default();
        let mut loans = 0;
        for round in 0..14 {
            effect.step().unwrap();
            let (frame, mut fresh) = (&mut frames[round % 2], Frame::default());
            frame.capture(&[&effect.runtime], Selection::STEP);
            fresh.capture(&[&effect.runtime], Selection::STEP);
            // A viewer skips some frames.
            if round % 5 != 4 {
                loans += usize::from(frame.quads.loan.is_some());
                assert!(lending.still(frame) == plain.still(&fresh), "round {round}");
            }
        }
        assert!(loans >= 6, "{loans}");
        drop(lending);
        frames[0].capture(&[&effect.runtime], Selection::STEP);
        assert!(frames[0].quads.loan.is_none(), "a device that has gone lends nothing");
    }
}
