//! One draw call.

use std::ops::Range;

use crate::assets::{Edge, Filter};
use crate::effect;

/// What one call draws, and how. Both sides of every triangle are drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// What to draw.
    pub geometry: Geometry,
    /// How it goes onto the picture.
    pub blend: Blend,
    /// Multiply it by the geometry's colours.
    pub texture: Texture,
    /// The index in [`DrawList::pixels`](super::DrawList::pixels) of the script's `pixel`, if it has one.
    pub pixel: Option<usize>,
}

/// A part of one of a [`DrawList`](super::DrawList)'s arrays. A host must draw every kind, so a new one would come only
/// when asked for, as `Sprites` does.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// Some of the list's `indices`. Each six make a quad of the next four `vertices`.
    Triangles(Range<usize>),
    /// Some of its `sprites`. Only a list [`with_sprite_instances`](super::DrawList::with_sprite_instances)
    /// has these.
    Sprites(Range<usize>),
    /// Copies of a mesh, or of the part of it that has one texture.
    #[non_exhaustive]
    Meshes {
        /// Its index in the list's `meshes`.
        mesh: usize,
        /// Some of the mesh's own indices.
        indices: Range<usize>,
        /// Some of the list's `mesh_instances`.
        instances: Range<usize>,
        /// The indices are pairs, for lines.
        is_wireframe: bool,
    },
}

/// How a premultiplied colour goes onto the picture. All but `Solid` test depth and do not write it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    /// It replaces what is there, and writes depth. Only meshes are solid.
    Solid {
        /// There is a hole wherever alpha is below this.
        cutoff: f32,
    },
    /// `source + target * (1 - source.a)`. The script's `"add"` is this with an alpha of 0.
    Alpha,
    /// `source * target + target * (1 - source.a)`.
    Multiply,
    /// Red and green shift what is behind, in shares of the picture's height. A host may pass over it.
    Distort,
}

impl Blend {
    pub(super) fn translucent(blend: effect::Blend) -> Blend {
        match blend {
            effect::Blend::Alpha | effect::Blend::Add => Blend::Alpha,
            effect::Blend::Multiply => Blend::Multiply,
            effect::Blend::Distort => Blend::Distort,
        }
    }
}

/// An image, and how to sample it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// Its index in [`DrawList::images`](super::DrawList::images).
    pub image: usize,
    /// Between its pixels, as it grows. Use mipmaps as it shrinks.
    pub filter: Filter,
    /// In u, and in v.
    pub edges: [Edge; 2],
}
