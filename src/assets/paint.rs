//! The colours and textures of a model's surface.

use glam::{Vec2, Vec3, Vec4};

use super::texture::Texture;
use crate::error::Result;
use crate::limits::{Budget, Lease};

/// What a material's alpha does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opacity {
    Solid,
    /// There is a hole where alpha is below this.
    Cutout(f32),
    Blend,
}

#[derive(Clone, Copy)]
pub(super) struct Material {
    /// Linear, with alpha.
    pub color: Vec4,
    /// Its place in [`Paint::textures`].
    pub texture: Option<u32>,
    pub opacity: Opacity,
}

impl Material {
    pub const PLAIN: Material = Material { color: Vec4::ONE, texture: None, opacity: Opacity::Solid };
}

/// The paint at a corner of a face. It is also `Swatch` in `painted.wgsl`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Swatch {
    /// The vertex's colour times its material's.
    pub color: [f32; 4],
    /// From the bottom left.
    pub uv: Vec2,
    /// There is a hole where alpha is below it. If it is negative, alpha blends instead.
    pub cutoff: f32,
}

impl Swatch {
    /// A cutoff that makes no hole, and says that u wraps, since a face may lie across the seam.
    pub const GOES_ROUND: f32 = 1e-20;

    pub(super) fn white(uv: Vec2) -> Swatch {
        Swatch { color: [1.0; 4], uv, cutoff: 0.0 }
    }

    pub(super) fn of_globe(uv: Vec2) -> Swatch {
        Swatch { cutoff: Swatch::GOES_ROUND, ..Swatch::white(uv) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PaintedFace {
    pub swatches: [u32; 3],
    pub texture: Option<u32>,
}

/// Swatches are numbered apart from vertices, so that a seam in the paint is none in the shape.
#[derive(Debug)]
pub(crate) struct Paint {
    pub swatches: Vec<Swatch>,
    /// One for each of the mesh's triangles.
    pub faces: Vec<PaintedFace>,
    pub textures: Vec<Texture>,
    /// Whether some of it is translucent.
    pub blends: bool,
    /// What the file asked for and did not get, for the script to be warned of.
    pub doubts: Vec<String>,
    /// Each image holds its own lease.
    pub(super) image_bytes: usize,
    lease: Lease,
}

impl Paint {
    pub(super) fn new(budget: &Budget) -> Paint {
        Paint {
            swatches: Vec::new(),
            faces: Vec::new(),
            textures: Vec::new(),
            blends: false,
            doubts: Vec::new(),
            image_bytes: 0,
            lease: budget.empty_lease(),
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_for(self.swatches.len(), self.faces.len()) + self.image_bytes
    }

    /// Claims room for this many more.
    pub(super) fn reserve(&mut self, swatches: usize, faces: usize) -> Result<()> {
        self.lease
            .resize(bytes_for(self.swatches.len() + swatches, self.faces.len() + faces), "its materials")
    }

    /// Gives the new swatch's number.
    pub(super) fn add_swatch(&mut self, material: &Material, color: Vec4, uv: Vec2) -> u32 {
        let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
        let mut color = (material.color * color).map(finite).max(Vec4::ZERO);
        color.w = if material.opacity == Opacity::Solid { 1.0 } else { color.w.min(1.0) };
        self.blends |= material.opacity == Opacity::Blend;
        let cutoff = match material.opacity {
            Opacity::Solid => 0.0,
            Opacity::Cutout(cutoff) => cutoff.max(0.0),
            Opacity::Blend => -1.0,
        };
        self.swatches.push(Swatch { color: color.into(), uv: uv.map(finite), cutoff });
        self.swatches.len() as u32 - 1
    }

    /// The linear colour within a triangle, where its second and third corners have these shares.
    pub(super) fn color(&self, triangle: usize, s: f32, t: f32) -> Vec3 {
        let PaintedFace { swatches, texture } = self.faces[triangle];
        let corners = swatches.map(|at| self.swatches[at as usize]);
        let mix = |[a, b, c]: [Vec3; 3]| a + (b - a) * s + (c - a) * t;
        let color = mix(corners.map(|corner| Vec3::from_slice(&corner.color)));
        let uv = mix(corners.map(|corner| corner.uv.extend(0.0))).truncate();
        texture.map_or(color, |texture| color * self.textures[texture as usize].at(uv).truncate())
    }
}

fn bytes_for(swatches: usize, faces: usize) -> usize {
    swatches * size_of::<Swatch>() + faces * size_of::<PaintedFace>()
}
