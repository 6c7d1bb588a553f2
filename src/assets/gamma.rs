//! The gamma that a PNG declares for its samples.

use std::io::Cursor;

use crate::math::color::linear_to_srgb;

/// From each 16-bit sample to its byte of sRGB.
pub(super) struct Gamma(Vec<u8>);

impl Gamma {
    /// `None` if the file is to be read as sRGB. The `image` crate's `gamma_value` gives nothing for any file.
    pub fn of_png(bytes: &[u8]) -> Option<Gamma> {
        let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
        let info = reader.info();
        let gamma = f64::from(info.gamma()?.into_value());
        // A profile overrules the gamma. Many programs write about 1 / 2.2 when they mean sRGB.
        let has_profile = info.icc_profile.is_some() || info.coding_independent_code_points.is_some();
        if has_profile || (gamma * 2.2 - 1.0).abs() < 0.05 {
            return None;
        }
        let light = |sample: u16| (f64::from(sample) / 65535.0).powf(gamma.recip()) as f32;
        Some(Gamma(
            (0..=u16::MAX).map(|sample| (linear_to_srgb(light(sample)) * 255.0).round() as u8).collect(),
        ))
    }

    /// Alpha has no gamma.
    pub fn to_srgb(&self, [red, green, blue, alpha]: [u16; 4]) -> [u8; 4] {
        let [red, green, blue] = [red, green, blue].map(|sample| self.0[usize::from(sample)]);
        [red, green, blue, ((u32::from(alpha) + 128) / 257) as u8]
    }
}
