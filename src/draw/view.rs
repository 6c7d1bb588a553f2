//! The host's camera.

use glam::{Affine3A, Vec3A};

/// The host's camera, which sprites face and batches are sorted for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// From the world to the eye, which looks along -z with +y up. It may turn, move and mirror, but not scale.
    pub to_eye: Affine3A,
    /// Otherwise it is orthographic.
    pub is_perspective: bool,
    /// How much of the world one pixel spans; in perspective, at a distance of 1. What is too thin to draw
    /// steadily is widened and dimmed to match. 0 leaves all sizes as they are.
    pub pixel_size: f32,
}

impl View {
    /// With a vertical angle of `fov` radians, over a picture that is `pixels` high.
    pub fn perspective(to_eye: Affine3A, fov: f32, pixels: u32) -> View {
        View { is_perspective: true, ..View::orthographic(to_eye, 2.0 * (fov / 2.0).tan(), pixels) }
    }

    /// With `height` units over a picture that is `pixels` high.
    pub fn orthographic(to_eye: Affine3A, height: f32, pixels: u32) -> View {
        View { to_eye, is_perspective: false, pixel_size: height / pixels.max(1) as f32 }
    }
}

/// A view as seen from the world.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub position: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub back: Vec3A,
    pub is_perspective: bool,
    pixel_size: f32,
}

impl Eye {
    pub fn of(view: &View) -> Eye {
        let axes = view.to_eye.matrix3.transpose();
        Eye {
            position: axes * -view.to_eye.translation,
            right: axes.x_axis,
            up: axes.y_axis,
            back: axes.z_axis,
            is_perspective: view.is_perspective,
            pixel_size: view.pixel_size.max(0.0),
        }
    }

    /// How far in front of the eye a point is.
    #[inline(always)]
    pub fn depth(&self, point: Vec3A) -> f32 {
        (self.position - point).dot(self.back)
    }

    /// The unit direction from a point to the eye.
    #[inline]
    pub fn seen_from(&self, point: Vec3A) -> Vec3A {
        if self.is_perspective { (self.position - point).normalize_or(self.back) } else { self.back }
    }

    /// How much of the world a pixel spans at a point.
    #[inline(always)]
    pub fn pixel_at(&self, point: Vec3A) -> f32 {
        if self.is_perspective { self.pixel_size * self.depth(point) } else { self.pixel_size }
    }
}
