//! Between sRGB, as people write colours, and the linear light that effects use.

use glam::Vec3;

pub(crate) fn srgb_to_linear(c: f32) -> f32 {
    if c <= 0.04045 { c / 12.92 } else { ((f64::from(c) + 0.055) / 1.055).powf(2.4) as f32 }
}

pub(crate) fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { (1.055 * f64::from(c).powf(1.0 / 2.4) - 0.055) as f32 }
}

/// Reads `#rgb` or `#rrggbb` as a linear colour.
pub(crate) fn parse_hex(text: &str) -> Option<Vec3> {
    let digits = text.trim().strip_prefix('#')?.chars().map(|c| c.to_digit(16));
    let channels = match digits.take(7).collect::<Option<Vec<u32>>>()?[..] {
        [r, g, b] => [r * 17, g * 17, b * 17],
        [r, r2, g, g2, b, b2] => [r * 16 + r2, g * 16 + g2, b * 16 + b2],
        _ => return None,
    };
    Some(channels.map(|c| srgb_to_linear(c as f32 / 255.0)).into())
}

pub(crate) fn to_hex(color: Vec3) -> String {
    let [r, g, b] = color.to_array().map(|c| (linear_to_srgb(c) * 255.0).round() as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}
