//! A picture: from a PNG or JPEG file, or drawn here.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, vec2};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Rgba};

use super::Files;
use super::gamma::Gamma;
use super::id::new_id;
use super::opacity::OpacityTable;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Lease, MIB};
use crate::math::texels::{FIRST_PIXEL, light_of_bytes, unpack};

pub(crate) const MAX_IMAGE_SIDE: u32 = 8192;
/// Room for the largest picture at 16 bits a channel, stored without compression.
pub(super) const MAX_IMAGE_BYTES: usize = 520 * MIB;

/// 8-bit sRGB with straight alpha, from the top row down.
#[derive(Debug)]
pub(crate) struct Image {
    id: u64,
    size: [u32; 2],
    /// Laid out as `math::texels` reads them.
    words: Vec<u32>,
    /// Built on the first sample, since most images are only drawn. Its memory is claimed from the start.
    opacity: OnceLock<OpacityTable>,
    _lease: Lease,
}

/// Whether a picture is turned as its EXIF data says, and shaded as its gamma does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Metadata {
    Applied,
    /// glTF asks for this, and texture coordinates refer to the pixels as they are stored.
    Ignored,
}

impl Image {
    pub fn load(files: &Files, path: &Path, budget: &Budget) -> Result<Image> {
        Image::decode(&files.read(path, MAX_IMAGE_BYTES)?, &path.display(), Metadata::Applied, budget)
    }

    /// The contents tell the format, whatever the name says.
    pub(super) fn decode(
        bytes: &[u8],
        name: &dyn Display,
        metadata: Metadata,
        budget: &Budget,
    ) -> Result<Image> {
        let what = format!("the image {name}");
        let damaged =
            |cause: &dyn Display| Fault::new(FaultKind::File, format!("cannot read {what}: {cause}"));
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(bytes) else {
            return Err(damaged(&"it is not a PNG or JPEG file"));
        };
        let reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut decoder = reader.into_decoder().map_err(|error| damaged(&error))?;
        let (width, height) = decoder.dimensions();
        let lease = reserve([width, height], &what, budget)?;
        if width.min(height) == 0 {
            return Err(damaged(&"it has no pixels"));
        }
        let _while_decoding = budget.lease(decoder.total_bytes() as usize, &what)?;
        let orientation = decoder.orientation().ok().filter(|_| metadata == Metadata::Applied);
        let mut decoded = DynamicImage::from_decoder(decoder).map_err(|error| damaged(&error))?;
        decoded.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
        let gamma = (format == ImageFormat::Png && metadata == Metadata::Applied)
            .then(|| Gamma::of_png(bytes))
            .flatten();
        let mut words: Vec<u32> = light_of_bytes().collect();
        words.reserve_exact(width as usize * height as usize);
        // A row at a time, so that there is never a third copy.
        for y in 0..decoded.height() {
            let row = decoded.crop_imm(0, y, decoded.width(), 1);
            match &gamma {
                Some(gamma) => words.extend(
                    row.into_rgba16().pixels().map(|pixel| u32::from_ne_bytes(gamma.to_srgb(pixel.0))),
                ),
                None => words.extend(row.into_rgba8().pixels().map(|pixel| u32::from_ne_bytes(pixel.0))),
            }
        }
        Ok(Image {
            id: new_id(),
            size: [decoded.width(), decoded.height()],
            words,
            opacity: OnceLock::new(),
            _lease: lease,
        })
    }

    /// White, with an alpha of 0.
    pub(super) fn clear(size: [u32; 2], what: &str, budget: &Budget) -> Result<Image> {
        let lease = reserve(size, what, budget)?;
        let pixels =
            std::iter::repeat_n(u32::from_ne_bytes([255, 255, 255, 0]), (size[0] * size[1]) as usize);
        Ok(Image {
            id: new_id(),
            size,
            words: light_of_bytes().chain(pixels).collect(),
            opacity: OnceLock::new(),
            _lease: lease,
        })
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn bytes(&self) -> usize {
        bytes_for(self.size)
    }

    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn pixels(&self) -> ImageBuffer<Rgba<u8>, &[u8]> {
        ImageBuffer::from_raw(self.size[0], self.size[1], bytemuck::cast_slice(&self.words[FIRST_PIXEL..]))
            .expect("there is a word for each pixel")
    }

    pub(super) fn pixels_mut(&mut self) -> ImageBuffer<Rgba<u8>, &mut [u8]> {
        self.opacity.take();
        ImageBuffer::from_raw(
            self.size[0],
            self.size[1],
            bytemuck::cast_slice_mut(&mut self.words[FIRST_PIXEL..]),
        )
        .expect("there is a word for each pixel")
    }

    fn opacity(&self) -> &OpacityTable {
        self.opacity.get_or_init(|| OpacityTable::new(&self.words[FIRST_PIXEL..]))
    }

    /// The sum of alpha up to the end of each block of sixteen pixels.
    pub(super) fn alpha_sums(&self) -> &[u64] {
        &self.opacity().0
    }

    pub fn is_opaque(&self) -> bool {
        self.coverage() == 1.0
    }

    /// The mean alpha.
    pub fn coverage(&self) -> f64 {
        self.opacity().total() as f64 / (255.0 * f64::from(self.size[0] * self.size[1]))
    }

    /// A point, as likely as the picture is opaque there, and its pixel's linear colour, from four draws
    /// in [0, 1). The picture is one unit high, about the origin. A wholly clear one gives `None`.
    pub fn sample(&self, [coarse, fine, across, down]: [f32; 4]) -> Option<(Vec2, Vec3)> {
        let ([width, height], pixels) = (self.size, &self.words[FIRST_PIXEL..]);
        // One draw has fewer values than a large picture has pixels.
        let at =
            self.opacity().pick(pixels, f64::from(coarse) + f64::from(fine) / f64::from(1 << 24))? as u32;
        let x = ((at % width) as f32 - width as f32 / 2.0) + across;
        let y = (height as f32 / 2.0 - (at / width) as f32) - down;
        let color = unpack::<f32>(pixels[at as usize], &|at| self.words[at as usize]);
        Some((vec2(x, y) / height as f32, Vec3::from_slice(&color)))
    }
}

fn bytes_for([width, height]: [u32; 2]) -> usize {
    let pixels = width as usize * height as usize;
    (FIRST_PIXEL + pixels) * size_of::<u32>() + OpacityTable::bytes_for(pixels)
}

fn reserve([width, height]: [u32; 2], what: &str, budget: &Budget) -> Result<Lease> {
    if width.max(height) > MAX_IMAGE_SIDE {
        let message =
            format!("{what} is {width} by {height} pixels, past the limit of {MAX_IMAGE_SIDE} on a side");
        return Err(Fault::new(FaultKind::Limit, message));
    }
    budget.lease(bytes_for([width, height]), what)
}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};

    use super::*;

    fn load(bytes: &[u8], mib: usize) -> Result<Image> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Flake.PNG");
        std::fs::write(&path, bytes).unwrap();
        Image::load(&Files::on_disk("main.lua"), &path, &Budget::new(mib))
    }

    fn png(width: u32, height: u32, color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(vec![0, 0, 0, 10, 20, 30]);
            encoder.set_trns(vec![255, 40]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        bytes
    }

    #[test]
    fn every_form_of_png_becomes_rgba() {
        let forms: [(ColorType, BitDepth, &[u8], [u8; 4]); 7] = [
            (ColorType::Indexed, BitDepth::Two, &[0x40], [10, 20, 30, 40]),
            (ColorType::Grayscale, BitDepth::One, &[0x80], [255; 4]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[9, 9], [9, 9, 9, 255]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[7, 99], [7, 7, 7, 99]),
            (ColorType::Rgb, BitDepth::Eight, &[1, 2, 3], [1, 2, 3, 255]),
            (ColorType::Rgba, BitDepth::Eight, &[1, 2, 3, 4], [1, 2, 3, 4]),
            (ColorType::Rgba, BitDepth::Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4]),
        ];
        for (color, depth, data, expected) in forms {
            let image = load(&png(1, 1, color, depth, data), 1).unwrap();
            assert_eq!(image.pixels()[(0, 0)].0, expected, "{color:?} {depth:?}");
        }
    }

    /// By the sRGB standard, 0.2 of the light is 124 of 255, and 0.2 ^ 1.8 is 66.
    #[test]
    fn a_pngs_gamma_is_applied_unless_it_stands_for_srgb() {
        let grey = |depth, chunks: &[(&[u8; 4], &[u8])], metadata| {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
            encoder.set_color(ColorType::GrayscaleAlpha);
            encoder.set_depth(depth);
            let mut writer = encoder.write_header().unwrap();
            for (name, data) in chunks {
                writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
            }
            writer.write_image_data(&vec![51; depth as usize / 4]).unwrap();
            writer.finish().unwrap();
            Image::decode(&bytes, &"a.png", metadata, &Budget::new(1)).unwrap().pixels()[(0, 0)].0
        };
        for depth in [BitDepth::Eight, BitDepth::Sixteen] {
            for (gamma, shade) in [(100_000_u32, 124), (55_556, 66), (45_455, 51), (45_000, 51), (0, 51)] {
                let gamma = (b"gAMA", &gamma.to_be_bytes()[..]);
                assert_eq!(grey(depth, &[gamma], Metadata::Applied), [shade, shade, shade, 51]);
                assert_eq!(grey(depth, &[gamma], Metadata::Ignored), [51; 4]);
                assert_eq!(grey(depth, &[gamma, (b"sRGB", &[0])], Metadata::Applied), [51; 4]);
                assert_eq!(grey(depth, &[gamma, (b"cICP", &[1, 13, 0, 1])], Metadata::Applied), [51; 4]);
            }
        }
    }

    #[test]
    fn colour_and_grey_jpegs_load_under_any_name() {
        let colour = DynamicImage::from(image::RgbImage::from_pixel(8, 8, image::Rgb([200, 100, 50])));
        for source in [colour.grayscale(), colour] {
            let mut bytes = Cursor::new(Vec::new());
            source.write_to(&mut bytes, ImageFormat::Jpeg).unwrap();
            let (got, wanted) =
                (load(bytes.get_ref(), 1).unwrap().pixels()[(4, 4)], source.to_rgba8()[(4, 4)]);
            assert!(got.0.iter().zip(wanted.0).all(|(a, b)| a.abs_diff(b) <= 3), "{got:?} for {wanted:?}");
        }
    }

    #[test]
    fn limits_are_checked_before_the_pixels_are_read() {
        let headless = |width, height| {
            let data = vec![0; (width as usize).div_ceil(8) * height as usize];
            let whole = png(width, height, ColorType::Grayscale, BitDepth::One, &data);
            load(&whole[..50], 1).unwrap_err()
        };
        assert!(headless(8193, 1).message().contains("8193 by 1 pixels, past the limit of 8192"));
        assert!(headless(1024, 1024).message().contains("--max-data"));
    }

    #[test]
    fn a_damaged_image_is_a_fault_that_names_it() {
        let whole = png(2, 2, ColorType::Rgb, BitDepth::Eight, &[5; 12]);
        for length in 0..45 {
            let fault = load(&whole[..length], 1).unwrap_err();
            assert!(fault.kind() == FaultKind::File && fault.message().contains("Flake.PNG"), "{fault}");
        }
    }
}
