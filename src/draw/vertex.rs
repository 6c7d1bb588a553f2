//! What a host uploads. All of it is in the world, and all colours are linear light.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};

use crate::frame::GpuStyle;

/// The brightest colour that is drawn, as in `tame` of `scene.wgsl`.
const BRIGHTEST: f32 = 1000.0;

/// A corner of a sprite, or of a piece of a trail, a ribbon or a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Where it is.
    pub position: [f32; 3],
    /// (0, 0) is the image's top left.
    pub uv: [f32; 2],
    /// Premultiplied. Added light has an alpha of 0.
    pub color: [f32; 4],
}

/// What a `pixel` needs to know of the [`Vertex`] with the same index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PixelVertex {
    /// Not premultiplied.
    pub color: [f32; 4],
    /// The script's `f.uv`.
    pub uv: [f32; 2],
    /// Its particle's, among the attributes in [`Pixel::words`](super::Pixel::words).
    pub row: u32,
}

/// A sprite as one instance. Its corners are `center + x * right + y * up`, for x and y of -1 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// Its middle.
    pub center: [f32; 3],
    /// From there to the middle of its right edge.
    pub right: [f32; 3],
    /// From there to the middle of its top edge.
    pub up: [f32; 3],
    /// Its part of the image: the u and v of its top left, and those of its bottom right.
    pub region: [f32; 4],
    /// Premultiplied. Added light has an alpha of 0.
    pub color: [f32; 4],
}

/// A corner of a mesh, in the mesh's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshVertex {
    /// Where it is.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// (0, 0) is the image's top left.
    pub uv: [f32; 2],
    /// Premultiplied.
    pub color: [f32; 4],
}

/// A mesh particle, or an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshInstance {
    /// The first three rows of the matrix from the mesh's space to the world.
    pub transform: [[f32; 4]; 3],
    /// Premultiplied. Added light has an alpha of 0.
    pub color: [f32; 4],
    /// 1 if light falls on it, and otherwise 0.
    pub lit: f32,
    /// For a `pixel`: the colour, not premultiplied.
    pub pixel_color: [f32; 4],
    /// For a `pixel`: its particle's row among the attributes in [`Pixel::words`](super::Pixel::words).
    pub row: u32,
}

/// How the colours of one look are limited and premultiplied.
#[derive(Clone, Copy)]
pub(super) struct Tint {
    least: Vec4,
    /// 1 if it hides what is behind it, and 0 if it only adds light.
    covers: f32,
}

impl Tint {
    pub fn of(style: &GpuStyle) -> Tint {
        let least = if style.is_distortion() { -BRIGHTEST } else { 0.0 };
        Tint { least: Vec3A::splat(least).extend(0.0), covers: style.look.covers }
    }

    #[inline(always)]
    pub fn tame(&self, color: Vec4) -> Vec4 {
        let color = color.max(self.least);
        if color.cmple(Vec3A::splat(BRIGHTEST).extend(1.0)).all() {
            return color;
        }
        let light = Vec3A::from_vec4(color);
        (light / (light.max_element() / BRIGHTEST).max(1.0)).extend(color.w.min(1.0))
    }

    #[inline(always)]
    pub fn premultiply(&self, color: Vec4) -> [f32; 4] {
        (color.with_w(self.covers) * color.w).into()
    }
}
