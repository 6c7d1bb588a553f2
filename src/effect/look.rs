//! How a kind of particle is drawn.

use std::sync::Arc;

use crate::assets::{Filter, Image, Mesh};

/// A kind's look, with its emitter's defaults applied. It has a mesh, a sprite or both.
#[derive(Clone)]
pub(crate) struct Look {
    pub mesh: Option<Arc<Mesh>>,
    pub lit: bool,
    pub sprite: Option<Sprite>,
    pub blend: Blend,
    pub trail: Option<TrailStyle>,
}

#[derive(Clone)]
pub(crate) struct Sprite {
    pub source: SpriteSource,
    /// The flipbook's cells; 1 by 1 without one. Frame 0 is the top left cell.
    pub columns: u32,
    pub rows: u32,
    pub align: Align,
}

#[derive(Clone)]
pub(crate) enum SpriteSource {
    Glow,
    Disc,
    Smoke,
    Spark,
    Image(Arc<Image>, Filter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Camera,
    /// The sprite's y lies along the velocity.
    Velocity,
    /// The sprite faces its rotation's +z.
    Rotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blend {
    Alpha,
    Add,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TrailStyle {
    pub seconds: f32,
    /// In world units, at the head.
    pub width: f32,
}
