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
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::assets::{Filter, Image};
use crate::effect::Blend;
use crate::render::staging::{Loan, StagingPool};
use crate::runtime::Particles;

pub(super) const SHORT: usize = 8;
pub(super) const LONG: usize = 12;
/// In the high half of the last word; no flipbook cell has this number.
pub(super) const SEGMENT_MARK: u16 = u16::MAX;

#[derive(Default)]
pub(in crate::render) struct Quads {
    /// The records, unless they are in `loan`. It is not cleared between frames, and may be longer.
    memory: Vec<u32>,
    pub loan: Option<Loan>,
    /// Set by the first painter to draw the frame.
    pub staging: OnceLock<Arc<StagingPool>>,
    /// The bytes that the capture set aside, not knowing how many segments trails would need.
    pub reserved: usize,
    pub layout: Layout,
}

/// All about the records but their words.
#[derive(Default)]
pub(in crate::render) struct Layout {
    pub count: usize,
    pub long: bool,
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
    Image(Arc<Image>, Filter),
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

impl Layout {
    /// Words in a record.
    pub fn stride(&self) -> usize {
        if self.long { LONG } else { SHORT }
    }
}

impl Quads {
    pub fn bytes(&self) -> usize {
        4 * self.layout.count * self.layout.stride()
    }

    /// The records, when there is no loan. A sorted frame never has one.
    pub fn words(&self) -> &[u32] {
        &self.memory[..self.bytes() / 4]
    }

    /// Each record's style and position.
    pub fn places(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let position = |record: &[u32]| Vec3::from([0, 1, 2].map(|word| f32::from_bits(record[word])));
        self.words()
            .chunks_exact(self.layout.stride())
            .map(move |record| (record[4] as usize >> 16, position(record)))
    }

    /// Finds room for the `records` of `pools`, which may all be `long`, and has `write` write them.
    pub(super) fn fill(
        &mut self,
        pools: &[Particles],
        records: impl Fn(&Particles) -> usize,
        long: bool,
        mut write: impl FnMut(&mut QuadWriter),
    ) {
        let layout = &mut self.layout;
        layout.count = 0;
        layout.long = long;
        layout.sorted = pools.iter().any(|pool| pool.look().blend == Blend::Alpha && records(pool) > 0);
        let most: usize = pools.iter().map(records).sum();
        layout.batches.clear();
        layout.ranks.clear();
        layout.ranks.shrink_to(4 * most);
        let words = most * layout.stride();
        self.reserved = 4 * words;
        let last = self.loan.take();
        if let Some(staging) = self.staging.get().filter(|_| !layout.sorted) {
            self.loan = staging.lend(last, words, |free| write(&mut QuadWriter { free, layout }));
        }
        if self.loan.is_some() {
            self.memory = Vec::new();
        } else {
            self.memory.resize(words, 0);
            self.memory.shrink_to(4 * words);
            write(&mut QuadWriter { free: &mut self.memory, layout });
        }
    }
}

/// Appends records. They may be in the GPU's memory, which is quick only to write, and in order.
pub(super) struct QuadWriter<'a> {
    free: &'a mut [u32],
    layout: &'a mut Layout,
}

impl<'a> QuadWriter<'a> {
    pub fn is_long(&self) -> bool {
        self.layout.long
    }

    /// Room for `count` more records.
    pub fn grow(&mut self, count: usize) -> &'a mut [u32] {
        self.layout.count += count;
        let (records, rest) = std::mem::take(&mut self.free).split_at_mut(count * self.layout.stride());
        self.free = rest;
        records
    }

    /// Gives the latest records their ranks, which are not worked out unless they are needed.
    pub fn rank(&mut self, ranks: impl Iterator<Item = u32>) {
        if self.layout.sorted {
            self.layout.ranks.extend(ranks);
        }
    }

    /// Makes a batch of the records since the last one.
    pub fn close_batch(&mut self, texture: Option<Texture>, features: Features) {
        let Layout { count, batches, .. } = self.layout;
        let start = batches.last().map_or(0, |batch| batch.records.end);
        if start < *count {
            batches.push(QuadBatch { records: start..*count, texture, features });
        }
    }
}
