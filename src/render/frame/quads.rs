//! Sprites and the segments of trails, as records of 32 or 48 bytes that each become a quad.
//!
//! | Word | A sprite | A segment |
//! |---|---|---|
//! | 0 to 2 | position | its newer end |
//! | 3, 4 | the way back to its last position; style | the way to its older end; style |
//! | 5, 6 | colour and alpha | the same |
//! | 7 | width and height | where its ends lie along the trail |
//! | 8, 9 | its rotation, or its velocity's direction | the way to the newer point; the step's share of the trail |
//! | 10, 11 | angle; the step's roll; flipbook cell | the way on to the older point; a mark |
//!
//! A frame in which nothing needs the last four words leaves them out.

use std::ops::{BitOr, Range};
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::columns::{BLOCK, Blocks, half_and_index, halves, low_half, rotation, vector};
use super::{Ranks, is_textured, style};
use crate::assets::Image;
use crate::effect::{Align, Sprite, SpriteSource};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, Values};

const SHORT: usize = 8;
pub(super) const LONG: usize = 12;
/// In the high half of the last word; no flipbook cell has this number.
pub(super) const SEGMENT_MARK: u16 = u16::MAX;
/// Sprites packed by one thread at a time.
const TASK: usize = 512 * BLOCK;

#[derive(Default)]
pub(in crate::render) struct Quads {
    /// Longer than the records while capturing, so that memory is not cleared for each frame.
    words: Vec<u32>,
    count: usize,
    long: bool,
    /// Something is blended by alpha, so order matters, and each record has a rank.
    pub sorted: bool,
    pub ranks: Vec<u32>,
    pub batches: Vec<QuadBatch>,
}

pub(in crate::render) struct QuadBatch {
    pub records: Range<usize>,
    pub texture: Option<Texture>,
    pub features: Features,
}

#[derive(Clone)]
pub(in crate::render) enum Texture {
    Smoke,
    Image(Arc<Image>),
}

/// The parts of the shader that some records need. A software driver runs every part that is
/// compiled in, so each mix gets its own pipeline.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::render) struct Features {
    pub shapes: bool,
    pub images: bool,
    pub ribbons: bool,
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let Self { shapes, images, ribbons } = other;
        Self { shapes: self.shapes | shapes, images: self.images | images, ribbons: self.ribbons | ribbons }
    }
}

pub(super) fn needs_long_records(pool: &Particles) -> bool {
    let is_zero = |id| matches!(pool.components(id), [Values::Same(0.0)]);
    let look = pool.look();
    look.trail.is_some()
        || look.sprite.as_ref().is_some_and(|sprite| {
            let is_flipbook = style::cells(sprite) != (1, 1);
            sprite.align != Align::Camera || is_flipbook || !is_zero(Id::ANGLE) || !is_zero(Id::ROLL)
        })
}

impl Quads {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_long(&self) -> bool {
        self.long
    }

    /// Words in a record.
    pub fn stride(&self) -> usize {
        if self.long { LONG } else { SHORT }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Each record's style and position.
    pub fn places(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let position = |record: &[u32]| Vec3::from([0, 1, 2].map(|word| f32::from_bits(record[word])));
        self.words.chunks_exact(self.stride()).map(move |record| (record[4] as usize >> 16, position(record)))
    }

    pub(super) fn spheres(&self) -> impl Iterator<Item = (usize, Vec3, f32)> {
        let radii = self.words.chunks_exact(self.stride()).map(|record| match record.get(LONG - 1) {
            Some(last) if last >> 16 == u32::from(SEGMENT_MARK) => 0.0,
            _ => low_half(record[7]).abs().max(low_half(record[7] >> 16).abs()) / 2.0,
        });
        self.places().zip(radii).map(|((style, center), radius)| (style, center, radius))
    }

    pub(super) fn begin(&mut self, long: bool, sorted: bool) {
        (self.count, self.long, self.sorted) = (0, long, sorted);
        self.ranks.clear();
        self.batches.clear();
    }

    pub(super) fn end(&mut self) {
        self.words.truncate(self.count * self.stride());
        self.words.shrink_to(4 * self.words.len());
        self.ranks.shrink_to(4 * self.count);
    }

    /// Room for `count` more records.
    pub(super) fn grow(&mut self, count: usize) -> &mut [u32] {
        let words = self.count * self.stride()..(self.count + count) * self.stride();
        self.count += count;
        if self.words.len() < words.end {
            self.words.resize(words.end, 0);
        }
        &mut self.words[words]
    }

    /// Makes a batch of the records since the last one.
    pub(super) fn close_batch(&mut self, texture: Option<Texture>, features: Features) {
        let start = self.batches.last().map_or(0, |batch| batch.records.end);
        if start < self.count {
            self.batches.push(QuadBatch { records: start..self.count, texture, features });
        }
    }

    pub(super) fn add_sprites(&mut self, pool: &Particles, style: u16, dt: f32, ranks: &Ranks) {
        let Some(sprite) = &pool.look().sprite else { return };
        let (long, stride) = (self.long, self.stride());
        let columns = Columns::of(pool);
        let records = self.grow(pool.len());
        let pack = |(task, records): (usize, &mut [u32])| {
            dispatch!(Level::new(), _ => if long {
                columns.pack::<LONG>(task * TASK, style, records);
            } else {
                columns.pack::<SHORT>(task * TASK, style, records);
            });
        };
        if pool.len() > TASK {
            records.par_chunks_mut(TASK * stride).enumerate().for_each(pack);
        } else {
            pack((0, records));
        }
        if long {
            pack_turns(pool, sprite, dt, records.as_chunks_mut().0);
        }
        if self.sorted {
            self.ranks.extend((0..pool.len()).map(|index| ranks.of(pool.id(index))));
        }
        let texture = match &sprite.source {
            SpriteSource::Smoke => Some(Texture::Smoke),
            SpriteSource::Image(image) => Some(Texture::Image(image.clone())),
            _ => None,
        };
        let images = is_textured(&sprite.source);
        self.close_batch(texture, Features { shapes: !images, images, ribbons: false });
    }
}

/// The columns behind a record's first eight words.
struct Columns<'a>([Values<'a>; 13]);

impl<'a> Columns<'a> {
    fn of(pool: &Particles<'a>) -> Self {
        let ([x, y, z], [px, py, pz]) = (pool.positions(), pool.previous_positions());
        let ([r, g, b], [alpha]) = (pool.components(Id::COLOR), pool.components(Id::ALPHA));
        let ([size], [sx, sy, _]) = (pool.components(Id::SIZE), pool.components(Id::SCALE));
        Self([x, y, z, px, py, pz, r, g, b, alpha, size, sx, sy])
    }

    #[inline(always)]
    fn pack<const STRIDE: usize>(&self, first: usize, style: u16, records: &mut [u32]) {
        let mut columns = self.0.map(Blocks::new);
        let mut words = [[0; BLOCK]; SHORT];
        for (block, records) in records.as_chunks_mut::<STRIDE>().0.chunks_mut(BLOCK).enumerate() {
            let start = first + block * BLOCK;
            let [x, y, z, px, py, pz, r, g, b, alpha, size, sx, sy] = columns.each_mut().map(|c| c.at(start));
            for i in 0..BLOCK {
                words[0][i] = x[i].to_bits();
                words[1][i] = y[i].to_bits();
                words[2][i] = z[i].to_bits();
                words[3][i] = halves(px[i] - x[i], py[i] - y[i]);
                words[4][i] = half_and_index(pz[i] - z[i], style);
                words[5][i] = halves(r[i], g[i]);
                words[6][i] = halves(b[i], alpha[i]);
                words[7][i] = halves(size[i] * sx[i], size[i] * sy[i]);
            }
            for (i, record) in (0..BLOCK).zip(records) {
                for word in 0..SHORT {
                    record[word] = words[word][i];
                }
            }
        }
    }
}

/// Fills the last four words.
fn pack_turns(pool: &Particles, sprite: &Sprite, dt: f32, records: &mut [[u32; LONG]]) {
    let (velocities, rotations) = (pool.components(Id::VELOCITY), pool.components(Id::ROTATION));
    let (positions, previous) = (pool.positions(), pool.previous_positions());
    let [[angle], [roll], [frame]] = [Id::ANGLE, Id::ROLL, Id::FRAME].map(|id| pool.components(id));
    let (columns, rows) = style::cells(sprite);
    let cells = i64::from(columns.saturating_mul(rows).min(SEGMENT_MARK.into()));
    for (index, record) in records.iter_mut().enumerate() {
        let axis = match sprite.align {
            Align::Camera => Vec4::ZERO,
            Align::Rotation => rotation(&rotations, index).into(),
            // A particle moved by a target or a hook has a path but no velocity.
            Align::Velocity => (vector(&velocities, index).try_normalize())
                .unwrap_or_else(|| (vector(&positions, index) - vector(&previous, index)).normalize_or_zero())
                .extend(0.0),
        };
        let cell = match sprite.source {
            SpriteSource::Smoke => (pool.id(index) % cells as u64) as u16,
            _ if cells == 1 => 0,
            _ => (frame.get(index).floor() as i64).rem_euclid(cells) as u16,
        };
        let angle = Some(angle.get(index)).filter(|angle| angle.is_finite()).unwrap_or(0.0);
        // A GPU's sine is poor far from zero.
        let angle = if angle.abs() > 8.0 { angle % std::f32::consts::TAU } else { angle };
        let roll_and_cell = half_and_index(roll.get(index) * dt, cell);
        record[SHORT..].copy_from_slice(&[
            halves(axis.x, axis.y),
            halves(axis.z, axis.w),
            angle.to_bits(),
            roll_and_cell,
        ]);
    }
}
