//! All the built-in sprites in one image, so that any mix of them is one batch.
//!
//! The formulas are those of `sprite.wgsl` and `trail.wgsl`, for a sprite of many pixels.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec4, vec2};

use crate::frame::{SMOKE_PIXELS, Shape, smoke_density};
use crate::math::color::linear_to_srgb;

pub(super) const SIDE: u32 = 1024;

/// A part of the image: its left, top, width and height in pixels.
#[derive(Clone, Copy)]
pub(super) struct Area([u32; 4]);

pub(super) const SMOKE: Area = Area([0, 0, SMOKE_PIXELS, SMOKE_PIXELS]);
const GLOW: Area = Area([512, 0, 256, 256]);
const STAR: Area = Area([768, 0, 256, 256]);
const STREAK: Area = Area([512, 256, 128, 256]);
/// A soft line from top to bottom, with a round end in its first quarter and in its last.
pub(super) const LINE: Area = Area([768, 256, 128, 256]);
/// It alone reaches its edges, and so it has room round it to spread into as mipmaps blur it.
pub(super) const DISC: Area = Area([512, 640, 256, 256]);

impl Area {
    pub fn of(shape: Shape) -> Option<Area> {
        match shape {
            Shape::Glow => Some(GLOW),
            Shape::Disc => Some(DISC),
            Shape::Star => Some(STAR),
            Shape::Streak => Some(STREAK),
            Shape::Image => None,
        }
    }

    /// The uv of a point in it, where its own top left is (0, 0) and its bottom right (1, 1).
    pub fn at(self, point: Vec2) -> Vec2 {
        let [left, top, width, height] = self.0.map(|pixels| pixels as f32 / SIDE as f32);
        vec2(left, top) + point * vec2(width, height)
    }

    pub fn region(self) -> Vec4 {
        let (from, to) = (self.at(Vec2::ZERO), self.at(Vec2::ONE));
        Vec4::new(from.x, from.y, to.x, to.y)
    }

    /// `alpha` is given points from 0 to 1.
    fn paint(self, pixels: &mut [[u8; 4]], alpha: impl Fn(Vec2) -> f32) {
        let [left, top, width, height] = self.0;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let alpha = alpha((vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32));
            let [light, alpha] = [linear_to_srgb(alpha), alpha].map(|part| (part * 255.0).round() as u8);
            pixels[((top + y) * SIDE + left + x) as usize] = [light, light, light, alpha];
        }
    }
}

/// A sum of three ovals, each with its width, height and weight.
fn lobes(lobes: [[f32; 3]; 3]) -> impl Fn(Vec2) -> f32 {
    move |point| {
        let lobe = |[width, height, weight]: [f32; 3]| {
            weight * (1.0 - ((point * 2.0 - 1.0) / vec2(width, height)).length_squared()).max(0.0).powi(4)
        };
        lobes.map(lobe).iter().sum::<f32>().min(1.0)
    }
}

fn line(point: Vec2) -> f32 {
    let beyond_end = ((point.y * 4.0 - 2.0).abs() - 1.0).max(0.0);
    (1.0 - vec2(point.x * 2.0 - 1.0, beyond_end).length_squared()).max(0.0).powi(2)
}

fn disc(point: Vec2) -> f32 {
    ((0.5 - point.distance(Vec2::splat(0.5))) * DISC.0[2] as f32 + 0.5).clamp(0.0, 1.0)
}

pub(super) fn pixels() -> Arc<[u8]> {
    static PIXELS: LazyLock<Arc<[u8]>> = LazyLock::new(|| {
        let pixels = &mut vec![[0; 4]; (SIDE * SIDE) as usize];
        SMOKE.paint(pixels, smoke_density);
        GLOW.paint(pixels, lobes([[0.42, 0.42, 0.58], [0.7, 0.7, 0.33], [1.0, 1.0, 0.09]]));
        STAR.paint(pixels, lobes([[0.09, 1.0, 0.6], [1.0, 0.09, 0.6], [0.55, 0.55, 0.25]]));
        STREAK.paint(pixels, lobes([[0.28, 1.0, 0.62], [0.6, 0.9, 0.32], [1.0, 1.0, 0.06]]));
        LINE.paint(pixels, line);
        DISC.paint(pixels, disc);
        pixels.as_flattened().into()
    });
    PIXELS.clone()
}
