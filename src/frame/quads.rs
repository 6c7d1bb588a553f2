//! Records of 32, 48 or 64 bytes that each become a quad.
//!
//! | Word | A sprite | A segment of a plain trail | A segment of a band |
//! |---|---|---|---|
//! | 0 to 2 | position | its newer end | where it is sorted |
//! | 3, 4 | the way back to its last position; style | the way to its older end; style | its newer point; flags; style |
//! | 5, 6 | colour and alpha | the same | its older point; its strength |
//! | 7 | width and height | where its ends lie along the trail | its particle's row |
//! | 8, 9 | its rotation, or its velocity's direction | the way to the newer point; the step's share of the trail | |
//! | 10, 11 | angle; the step's roll; flipbook cell | the way on to the older point; a mark | a mark |
//! | 12, 13 | its row; the next cell's share, and that cell | | |
//!
//! A frame leaves out the last eight or four words if nothing in it needs them. A mesh that is sorted among
//! the quads has a record too, with only its position, the number of its instance, and its style.

use std::any::Any;
use std::ops::{BitOr, Range};
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::assets::Texture;
use crate::effect::{Blend, Look};
use crate::math::cache::list_in_huge_pages;

/// The words of the shortest record.
pub(crate) const SHORT: usize = 8;
pub(super) const LONG: usize = 12;
pub(super) const FULL: usize = 16;
/// In the high half of word 11; no flipbook cell has these numbers.
pub(super) const TRAIL_MARK: u16 = u16::MAX;
pub(super) const BAND_MARK: u16 = u16::MAX - 1;

/// Memory that a [`Lender`] gave, and the records in it.
pub(crate) type Loan = Box<dyn Any + Send + Sync>;

/// Has memory that a GPU can copy from, so that a capture can pack straight into it.
pub(crate) trait Lender: Send + Sync {
    /// Takes back the last loan, and runs `fill` on at least `words` of memory, if it has them.
    fn lend(&self, last: Option<Loan>, words: usize, fill: &mut dyn FnMut(&mut [u32])) -> Option<Loan>;
}

/// Sorted records are fetched at random, which is quicker if none lies across two of these.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; FULL]);

#[derive(Default)]
pub(crate) struct Quads {
    /// The records, unless they are in `loan`. It is not cleared between frames, and may be longer.
    memory: Vec<CacheLine>,
    pub loan: Option<Loan>,
    /// Set by the first painter to draw the frame.
    pub lender: OnceLock<Arc<dyn Lender>>,
    /// The bytes that the capture set aside, not knowing how many segments trails would need.
    pub reserved: usize,
    pub layout: Layout,
}

/// All about the records but their words.
#[derive(Default)]
pub(crate) struct Layout {
    pub count: usize,
    /// Words in a record.
    pub stride: usize,
    /// Something does more than add light, so order matters, and each record has a rank.
    pub sorted: bool,
    pub ranks: Vec<u32>,
    pub batches: Vec<QuadBatch>,
}

pub(crate) struct QuadBatch {
    pub records: Range<usize>,
    pub material: QuadMaterial,
}

/// What records must share to be drawn in one call.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct QuadMaterial {
    pub texture: Option<QuadTexture>,
    pub features: Features,
    /// `Alpha` stands for `Add` too, which its style tells apart.
    pub blend: Blend,
    pub order: i8,
    /// Its place among the frame's pixels.
    pub pixel: Option<usize>,
    /// The records stand for instances of this batch of meshes.
    pub mesh: Option<usize>,
}

impl QuadMaterial {
    pub(super) fn of(look: &Look) -> Self {
        let blend = if look.blend == Blend::Add { Blend::Alpha } else { look.blend };
        QuadMaterial { blend, order: look.order, ..Self::default() }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum QuadTexture {
    Smoke,
    /// With the columns and rows of its cells.
    Image(Texture, [u32; 2]),
}

/// The parts of the shader that some records need. A software driver runs every part that is
/// compiled in, so each mix gets its own pipeline.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features(u8);

impl Features {
    pub const SHAPES: Self = Self(1);
    pub const IMAGES: Self = Self(2);
    /// Flipbooks that mix their cells.
    pub const MIXES: Self = Self(4);
    pub const SHADING: Self = Self(8);
    pub const TRAILS: Self = Self(16);
    pub const BANDS: Self = Self(32);
    pub const TEXTURED_BANDS: Self = Self(64);

    /// By their names in `quad.wgsl`.
    pub const ALL: [(&str, Self); 7] = [
        ("SHAPES", Self::SHAPES),
        ("IMAGES", Self::IMAGES),
        ("MIXES", Self::MIXES),
        ("SHADING", Self::SHADING),
        ("TRAILS", Self::TRAILS),
        ("BANDS", Self::BANDS),
        ("TEXTURED_BANDS", Self::TEXTURED_BANDS),
    ];

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::default() }
    }

    /// Those that need no texture.
    pub(super) fn untextured(self) -> Self {
        Self(self.0 & !(Self::IMAGES | Self::MIXES | Self::TEXTURED_BANDS).0)
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a frame's records will need, at the most.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    records: usize,
    stride: usize,
    sorted: bool,
}

impl Room {
    /// Of the records and their ranks.
    pub fn bytes(self) -> usize {
        4 * self.records * (self.stride + usize::from(self.sorted))
    }

    /// The same, with none of the records that were added since `earlier`.
    pub fn with_records_of(self, earlier: Room) -> Room {
        Room { records: earlier.records, ..self }
    }

    pub fn add(&mut self, blend: Blend, stride: usize, records: usize) {
        if records > 0 {
            *self = Room {
                records: self.records + records,
                stride: self.stride.max(stride),
                sorted: self.sorted || blend != Blend::Add,
            };
        }
    }
}

impl Quads {
    pub fn bytes(&self) -> usize {
        4 * self.layout.count * self.layout.stride
    }

    /// The records, when there is no loan. A sorted frame never has one.
    pub fn words(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.memory)[..self.bytes() / 4]
    }

    /// A record's style and position.
    #[inline(always)]
    pub(super) fn place(record: &[u32]) -> (usize, Vec3) {
        (record[4] as usize >> 16, Vec3::from([0, 1, 2].map(|word| f32::from_bits(record[word]))))
    }

    /// The instance that a mesh's record stands for.
    pub fn instance(&self, record: usize) -> usize {
        self.words()[record * self.layout.stride + 3] as usize
    }

    /// Finds room, and has `write` write the records.
    pub(super) fn fill(&mut self, room: Room, write: &mut dyn FnMut(&mut QuadWriter)) {
        let layout = &mut self.layout;
        (layout.count, layout.stride, layout.sorted) = (0, room.stride.max(SHORT), room.sorted);
        layout.batches.clear();
        layout.ranks.clear();
        layout.ranks.shrink_to(4 * room.records);
        let words = room.records * layout.stride;
        self.reserved = 4 * words;
        let last = self.loan.take();
        if let Some(lender) = self.lender.get().filter(|_| !layout.sorted) {
            self.loan = lender.lend(last, words, &mut |free| write(&mut QuadWriter { free, layout }));
        }
        if self.loan.is_some() {
            self.memory = Vec::new();
        } else {
            let lines = words.div_ceil(FULL);
            if !(lines..=4 * lines).contains(&self.memory.capacity()) {
                self.memory = list_in_huge_pages(lines + lines / 2);
            }
            self.memory.resize(lines.max(self.memory.len()), CacheLine::default());
            write(&mut QuadWriter { free: bytemuck::cast_slice_mut(&mut self.memory), layout });
        }
    }
}

/// Appends records. They may be in the GPU's memory, which is quick only to write, and in order.
pub(super) struct QuadWriter<'a> {
    free: &'a mut [u32],
    layout: &'a mut Layout,
}

impl<'a> QuadWriter<'a> {
    pub fn stride(&self) -> usize {
        self.layout.stride
    }

    /// Room for `count` more records.
    #[inline]
    pub fn grow(&mut self, count: usize) -> &'a mut [u32] {
        self.layout.count += count;
        let (records, rest) = std::mem::take(&mut self.free).split_at_mut(count * self.layout.stride);
        self.free = rest;
        records
    }

    /// Adds one record. Its rank is not worked out unless it is needed.
    #[inline]
    pub fn push(&mut self, record: [u32; LONG], rank: impl FnOnce() -> u32) {
        self.grow(1)[..LONG].copy_from_slice(&record);
        if let Some(ranks) = self.ranks() {
            ranks.push(rank());
        }
    }

    /// The ranks so far, if the frame needs them.
    #[inline]
    pub fn ranks(&mut self) -> Option<&mut Vec<u32>> {
        self.layout.sorted.then_some(&mut self.layout.ranks)
    }

    /// Makes a batch of the records since the last one.
    pub fn close_batch(&mut self, material: QuadMaterial) {
        let Layout { count, batches, .. } = self.layout;
        match batches.last_mut() {
            Some(last) if last.material == material => last.records.end = *count,
            last => {
                let records = last.map_or(0, |batch| batch.records.end)..*count;
                batches.extend((!records.is_empty()).then_some(QuadBatch { records, material }));
            }
        }
    }
}
