//! Bands: ribbons, links, and the trails that are more than plain. A segment's record names two points.

use glam::Vec3;

use super::columns::{halves, unpack_four};
use super::quads::{BAND_MARK, Features, LONG, QuadMaterial, QuadTexture, SHORT};
use super::shown::Shown;
use super::style::align_of;
use crate::assets::{Edge, Texture};
use crate::effect::{Align, Look, Strand};

pub(super) const POINT_WORDS: usize = 10;
/// Within the 128 MiB that any device can bind.
pub(super) const MAX_POINTS: usize = 3_000_000;
pub(super) const TOO_MANY_POINTS: &str =
    "is drawn in part: the ribbons, links and trails of a frame may have 3,000,000 points";

// The flags of a segment, which are also in `band.wgsl`. Its `Align` follows them.
const HAS_NEWER: u32 = 1;
const HAS_OLDER: u32 = 2;
const TEXTURED: u32 = 4;
const SHARP: u32 = 8;
const ALIGN_SHIFT: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub position: Vec3,
    /// The way back to where it was a step ago.
    pub back: Vec3,
    pub width: f32,
    pub color: Vec3,
    pub alpha: f32,
    /// From 0 at the head to 1 at the tail.
    pub along: f32,
    /// The same, in lengths of the texture.
    pub u: f32,
    pub normal: Vec3,
}

/// Packed as `band.wgsl` reads them.
#[derive(Default)]
pub(crate) struct Points(pub Vec<[u32; POINT_WORDS]>);

impl Points {
    pub(super) fn clear(&mut self) {
        self.0.shrink_to(4 * self.0.len());
        self.0.clear();
    }

    #[inline]
    pub fn get(&self, number: usize) -> Point {
        let [x, y, z, u, rest @ ..] = self.0[number];
        let [motion, color, facing] = [0, 2, 4].map(|at| unpack_four([rest[at], rest[at + 1]]));
        Point {
            position: [x, y, z].map(f32::from_bits).into(),
            back: motion.truncate(),
            width: 2.0 * motion.w,
            color: color.truncate(),
            alpha: color.w,
            along: facing.w,
            u: f32::from_bits(u),
            normal: facing.truncate(),
        }
    }

    /// Gives the first one's number. Where there is no room for them all, it warns and adds none.
    pub(super) fn add(
        &mut self,
        shown: &Shown,
        points: impl ExactSizeIterator<Item = Point>,
    ) -> Option<usize> {
        let first = self.0.len();
        if first + points.len() > MAX_POINTS {
            shown.warn(TOO_MANY_POINTS);
            return None;
        }
        self.0.extend(points.map(|Point { position, back, width, color, alpha, along, u, normal }| {
            let [x, y, z] = position.to_array().map(f32::to_bits);
            [
                x,
                y,
                z,
                u.to_bits(),
                halves(back.x, back.y),
                halves(back.z, width / 2.0),
                halves(color.x, color.y),
                halves(color.z, alpha),
                halves(normal.x, normal.y),
                halves(normal.z, along),
            ]
        }));
        Some(first)
    }
}

pub(super) fn material(look: &Look, strand: &Strand) -> QuadMaterial {
    let texture = strand.texture.clone().map(|Texture { image, mut sampling }| {
        sampling.filter = look.filter.unwrap_or(sampling.filter);
        sampling.edges[0] = strand.tile.map_or(sampling.edges[0], |_| Edge::Repeat);
        QuadTexture::Image(Texture { image, sampling }, [1, 1])
    });
    let features = Features::BANDS | Features::TEXTURED_BANDS.only_if(texture.is_some());
    QuadMaterial { texture, features, ..QuadMaterial::of(look) }
}

/// Writes the records of one sort of band.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub flags: u32,
}

impl Band {
    pub fn new(style: u16, strand: &Strand) -> Band {
        let textured = strand.texture.as_ref().map_or(0, |_| TEXTURED);
        Band { flags: u32::from(style) << 16 | (strand.align as u32) << ALIGN_SHIFT | textured }
    }

    pub fn of_links(style: u16) -> Band {
        Band { flags: u32::from(style) << 16 | (Align::Camera as u32) << ALIGN_SHIFT | SHARP }
    }

    /// From the point `newer` to the next. `goes_on` says whether a segment joins each end.
    pub fn segment(self, position: Vec3, newer: usize, goes_on: [bool; 2], row: usize) -> [u32; LONG] {
        let flags = self.flags | (u32::from(goes_on[0]) * HAS_NEWER) | (u32::from(goes_on[1]) * HAS_OLDER);
        Band { flags }.line(position, [newer, newer + 1], 1.0, row)
    }

    pub fn line(self, position: Vec3, [newer, older]: [usize; 2], strength: f32, row: usize) -> [u32; LONG] {
        let ([x, y, z], mark) = (position.to_array().map(f32::to_bits), u32::from(BAND_MARK) << 16);
        [x, y, z, newer as u32, self.flags, older as u32, strength.to_bits(), row as u32, 0, 0, 0, mark]
    }
}

/// A band's record, read back. It names points by their numbers.
pub(crate) struct Segment {
    pub before: Option<usize>,
    pub newer: usize,
    pub older: usize,
    pub after: Option<usize>,
    pub strength: f32,
    pub align: Align,
    pub is_textured: bool,
    pub is_sharp: bool,
}

impl Segment {
    pub(super) fn of(&[.., newer, flags, older, strength, _]: &[u32; SHORT]) -> Segment {
        let (newer, older, has) = (newer as usize, older as usize, |flag: u32| flags & flag != 0);
        Segment {
            before: has(HAS_NEWER).then(|| newer - 1),
            newer,
            older,
            after: has(HAS_OLDER).then(|| older + 1),
            strength: f32::from_bits(strength),
            align: align_of((flags & 0xffff) >> ALIGN_SHIFT),
            is_textured: has(TEXTURED),
            is_sharp: has(SHARP),
        }
    }
}
