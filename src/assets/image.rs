//! A sprite's picture, from a PNG or JPEG file.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::Files;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Lease, MIB};

const MAX_SIDE: u32 = 8192;
/// Room for the largest picture at 16 bits a channel, stored without compression.
const MAX_FILE_BYTES: usize = 520 * MIB;

/// 8-bit sRGB with straight alpha, from the top row down.
#[derive(Debug)]
pub(crate) struct Image {
    pixels: RgbaImage,
    _lease: Lease,
}

impl Image {
    /// The file's contents tell its format, whatever its name says.
    pub fn load(files: &Files, path: &Path, budget: &Budget) -> Result<Image> {
        let name = path.display();
        let damaged = |cause: &dyn Display| {
            Fault::new(FaultKind::File, format!("cannot read the image {name}: {cause}"))
        };
        let bytes = files.read(path, MAX_FILE_BYTES)?;
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(&bytes) else {
            return Err(damaged(&"it is not a PNG or JPEG file"));
        };
        let reader = ImageReader::with_format(Cursor::new(bytes.as_slice()), format);
        let mut decoder = reader.into_decoder().map_err(|error| damaged(&error))?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_SIDE {
            let message = format!(
                "the image {name} is {width} by {height} pixels, past the limit of {MAX_SIDE} on a side"
            );
            return Err(Fault::new(FaultKind::Limit, message));
        }
        if width.min(height) == 0 {
            return Err(damaged(&"it has no pixels"));
        }
        let what = format!("the image {name}");
        let lease = budget.lease(4 * width as usize * height as usize, &what)?;
        let _while_decoding = budget.lease(decoder.total_bytes() as usize, &what)?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut decoded = DynamicImage::from_decoder(decoder).map_err(|error| damaged(&error))?;
        decoded.apply_orientation(orientation);
        Ok(Image { pixels: decoded.into_rgba8(), _lease: lease })
    }

    #[cfg_attr(not(feature = "viewer"), allow(dead_code))]
    pub fn pixels(&self) -> &RgbaImage {
        &self.pixels
    }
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
