//! How a kind of particle, or an object, is drawn.

use std::sync::Arc;

use glam::Vec3;

use crate::assets::{Filter, Image, Mesh, Texture};

/// A kind's look, with its emitter's defaults applied.
#[derive(Clone)]
pub(crate) struct Look {
    pub mesh: Option<Arc<Mesh>>,
    pub lit: bool,
    pub texture: Option<Texture>,
    pub sprite: Option<Sprite>,
    /// In place of each image's own.
    pub filter: Option<Filter>,
    pub align: Align,
    pub blend: Blend,
    pub pixel: Option<PixelId>,
    pub pivot: Vec3,
    pub stretch: f32,
    /// The depth over which it fades into a solid; `None` leaves that to its size.
    pub soft: Option<f32>,
    pub order: i8,
    pub shade: bool,
    pub light: Option<Lamp>,
    pub interpolate: bool,
    pub trail: Option<TrailStyle>,
    /// Kinds that have the same one of these two are joined to each other.
    pub ribbon: Option<Arc<RibbonStyle>>,
    pub links: Option<Arc<LinkStyle>>,
}

impl Look {
    /// Each of its `pixel`s, and what that colours.
    pub fn pixels(&self) -> impl Iterator<Item = (Part, PixelId)> {
        let parts = [
            (Part::Sprite, self.pixel.filter(|_| self.sprite.is_some())),
            (Part::Mesh, self.pixel.filter(|_| self.mesh.is_some())),
            (Part::Trail, self.trail.as_ref().and_then(|trail| trail.strand.pixel)),
            (Part::Ribbon, self.ribbon.as_ref().and_then(|ribbon| ribbon.strand.pixel)),
        ];
        parts.into_iter().filter_map(|(part, pixel)| Some((part, pixel?)))
    }
}

/// The light that each particle gives.
#[derive(Clone, Copy)]
pub(crate) struct Lamp {
    pub radius: f32,
    pub strength: f32,
}

/// One of the things that a look draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Sprite,
    Mesh,
    Trail,
    Ribbon,
}

/// Stands for the list of functions that the script gave as a `pixel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PixelId(pub usize);

/// Whose particles a `pixel` reads as `p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PixelOwner {
    Kind { emitter: usize, kind: usize },
    Object(usize),
}

#[derive(Clone)]
pub(crate) struct Sprite {
    pub source: SpriteSource,
    pub flipbook: Flipbook,
}

#[derive(Clone)]
pub(crate) enum SpriteSource {
    Glow,
    Disc,
    Smoke,
    Spark,
    Image(Arc<Image>, Filter),
}

/// Frame 0 is the top left cell.
#[derive(Clone, Copy)]
pub(crate) struct Flipbook {
    pub columns: u32,
    pub rows: u32,
    pub blends: bool,
    pub loops: bool,
}

impl Flipbook {
    pub const ONE_CELL: Flipbook = Flipbook { columns: 1, rows: 1, blends: false, loops: true };
}

/// The numbers are also in `scene.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Camera = 0,
    /// A sprite's y lies along the velocity.
    Velocity = 1,
    /// It faces its rotation's +z.
    Rotation = 2,
    /// It turns about the world's y alone.
    Upright = 3,
    /// As `Velocity`, and for a mesh too.
    Heading = 4,
}

/// The numbers are also in `scene.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Blend {
    #[default]
    Alpha = 0,
    Add = 1,
    Multiply = 2,
    Distort = 3,
}

/// Values at even steps from head to tail.
#[derive(Clone)]
pub(crate) struct Profile<T>(pub Vec<T>);

impl<T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>> Profile<T> {
    pub fn at(&self, along: f32) -> T {
        let last = self.0.len() - 1;
        let place = along.clamp(0.0, 1.0) * last as f32;
        let (before, share) = (place as usize, place.fract());
        self.0[before] * (1.0 - share) + self.0[(before + 1).min(last)] * share
    }
}

#[derive(Clone)]
pub(crate) enum Width {
    Number(f32),
    Curve(Profile<f32>),
}

/// What trails and ribbons have in common.
#[derive(Clone)]
pub(crate) struct Strand {
    pub width: Width,
    /// In place of the particle's.
    pub color: Option<Profile<Vec3>>,
    pub texture: Option<Texture>,
    /// The length after which the texture repeats.
    pub tile: Option<f32>,
    pub align: Align,
    pub pixel: Option<PixelId>,
}

#[derive(Clone)]
pub(crate) struct TrailStyle {
    pub seconds: f32,
    pub strand: Arc<Strand>,
}

pub(crate) struct RibbonStyle {
    /// The name of an attribute.
    pub by: Option<String>,
    pub strand: Strand,
}

pub(crate) struct LinkStyle {
    pub within: f32,
    pub width: f32,
}
