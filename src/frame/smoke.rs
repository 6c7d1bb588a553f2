//! The built-in smoke sprite: a sheet of different puffs, made from noise.

use glam::{IVec2, Vec2, ivec2, vec2};

use super::style::PUFFS_ACROSS;

/// The side of the sheet as an image.
pub(crate) const SMOKE_PIXELS: u32 = PUFFS_ACROSS * 128;

/// The alpha at a point of the sheet, from (0, 0) at its top left to (1, 1).
pub(crate) fn smoke_density(point: Vec2) -> f32 {
    let point = point * PUFFS_ACROSS as f32;
    density(point.fract() * 2.0 - 1.0, point.floor() * 17.3 + 5.7)
}

/// A puff's alpha at a point from -1 to 1. `seed` is its own corner of the noise.
fn density(point: Vec2, seed: Vec2) -> f32 {
    let inside = 1.0 - point.length_squared();
    if inside <= 0.0 {
        return 0.0;
    }
    let swirl = vec2(noise(point * 1.6 + seed + 3.1), noise(point * 1.6 - seed)) - 0.5;
    let warped = point + swirl * 0.45;
    let billows = clouds(warped * 2.1 + seed);
    // The noise eats into the rim more than the middle, which leaves a ragged outline.
    let thickness = (0.35 + inside * 0.65 + (billows - 0.55) * 1.7).max(0.0);
    1.0 - (-2.0 * (thickness * inside).powi(2) * inside).exp()
}

fn clouds(point: Vec2) -> f32 {
    let turn_and_double = vec2(1.6, 1.2);
    let octaves =
        std::iter::successors(Some((point, 0.5)), |&(p, w)| Some((turn_and_double.rotate(p), w * 0.52)));
    octaves.take(5).map(|(point, weight)| noise(point) * weight).sum()
}

/// Value noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let (cell, within) = (point.floor().as_ivec2(), (point - point.floor()).map(smooth));
    let row = |y| {
        let (left, right) = (corner(cell + ivec2(0, y)), corner(cell + ivec2(1, y)));
        left + (right - left) * within.x
    };
    row(0) * (1.0 - within.y) + row(1) * within.y
}

fn corner(cell: IVec2) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

fn smooth(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}
