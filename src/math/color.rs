//! Between sRGB, as people write colours, and the linear light that effects use.

use std::sync::LazyLock;

use glam::Vec3;

use super::elementary::{exp2, log2};
use super::number::{Mask, Number, Wide};

#[inline(always)]
pub(crate) fn srgb_to_linear<N: Number>(c: N) -> N {
    let curved = exp2(log2((c + 0.055) / 1.055) * N::Wide::constant(2.4));
    c.at_most(0.04045).select(c / 12.92, curved)
}

pub(crate) fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { (1.055 * f64::from(c).powf(1.0 / 2.4) - 0.055) as f32 }
}

/// Reads `#rgb` or `#rrggbb` as a linear colour.
pub(crate) fn parse_hex(text: &str) -> Option<Vec3> {
    // Compiled hooks may read one for each particle.
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|c| srgb_to_linear(c as f32 / 255.0)));
    let [r, r2, g, g2, b, b2] = match *text.trim().as_bytes() {
        [b'#', r, g, b] => [r, r, g, g, b, b],
        [b'#', r, r2, g, g2, b, b2] => [r, r2, g, g2, b, b2],
        _ => return None,
    };
    let channel = |high: u8, low: u8| {
        Some(LINEAR[(char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as usize])
    };
    Some(Vec3::new(channel(r, r2)?, channel(g, g2)?, channel(b, b2)?))
}

pub(crate) fn from_srgb_bytes(bytes: [u8; 3]) -> Vec3 {
    bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0)).into()
}

pub(crate) fn to_srgb_bytes(color: Vec3) -> [u8; 3] {
    color.to_array().map(|c| (linear_to_srgb(c) * 255.0).round() as u8)
}

pub(crate) fn to_hex(color: Vec3) -> String {
    let [r, g, b] = to_srgb_bytes(color);
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The nearest colour that has a hex form.
pub(crate) fn nearest_hex(color: Vec3) -> Vec3 {
    from_srgb_bytes(to_srgb_bytes(color))
}

/// Its hex form, if that reads back as the very same colour.
pub(crate) fn exact_hex(color: Vec3) -> Option<String> {
    (nearest_hex(color) == color).then(|| to_hex(color))
}

/// Reads a hex colour, or three linear numbers between commas.
pub(crate) fn parse_color(text: &str) -> Option<Vec3> {
    parse_hex(text).or_else(|| {
        let parts: Vec<f32> =
            text.split(',').take(4).map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
        <[f32; 3]>::try_from(parts).ok().map(Vec3::from)
    })
}

/// What [`parse_color`] reads back as the same.
pub(crate) fn written_color(color: Vec3) -> String {
    exact_hex(color).unwrap_or_else(|| format!("{},{},{}", color.x, color.y, color.z))
}

/// Hue wraps; saturation and value are from 0 to 1. The result is sRGB.
#[inline(always)]
pub(crate) fn hsv_to_srgb<N: Number>(hue: N, saturation: N, value: N) -> [N; 3] {
    let channel = |shift: f32| {
        let sector = hue + shift - (hue + shift).floor();
        let pure = ((sector * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        value * (saturation * pure.taken_from(1.0)).taken_from(1.0)
    };
    [channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0)]
}
