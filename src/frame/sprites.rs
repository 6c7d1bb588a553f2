//! A pool's sprites, packed into records. This is the hot loop of a capture.

use glam::Vec4;

use super::columns::{BLOCK, Blocks, half_and_index, halves, rotation};
use super::quads::{BAND_MARK, FULL, Features, LONG, QuadMaterial, QuadTexture, QuadWriter, SHORT};
use super::ranks::Ranks;
use super::shown::{Motion, Shown};
use super::style;
use crate::assets::{Sampling, Texture};
use crate::effect::{Align, Flipbook, Look, Sprite, SpriteSource};
use crate::kernel::Threads;
use crate::math::simd::{Level, dispatch};
use crate::particles::{AttributeId as Id, Column};
use crate::runtime::{Particles, Values};

/// Sprites packed by one thread at a time.
const TASK: usize = 512 * BLOCK;
/// The most words of a record after the first eight.
const EXTRA: usize = FULL - SHORT;

/// The words that each of its sprites needs.
pub(super) fn stride(pool: &Particles) -> usize {
    let (look, is_zero) = (pool.look(), |id: Id| pool.same(id.slot().first()) == Some(0.0));
    match &look.sprite {
        Some(sprite) if look.pixel.is_some() || sprite.flipbook.blends => FULL,
        Some(sprite) if look.align != Align::Camera || style::cells(sprite) != [1, 1] => LONG,
        Some(_) if !is_zero(Id::ANGLE) || !is_zero(Id::ROLL) => LONG,
        _ => SHORT,
    }
}

pub(super) fn cell_count([columns, rows]: [u32; 2]) -> u32 {
    columns.saturating_mul(rows).min(BAND_MARK.into())
}

pub(super) fn warn_of_lost_cells(shown: &Shown) {
    let cells = shown.pool.look().sprite.as_ref().map_or([1, 1], style::cells);
    if cell_count(cells) < cells[0].saturating_mul(cells[1]) {
        shown.warn("is drawn with only the first 65,534 cells of its flipbook");
    }
}

pub(super) fn material(look: &Look, sprite: &Sprite) -> QuadMaterial {
    let texture = match &sprite.source {
        SpriteSource::Smoke => Some(QuadTexture::Smoke),
        SpriteSource::Image(image, filter) => {
            let sampling = Sampling { filter: look.filter.unwrap_or(*filter), ..Sampling::default() };
            Some(QuadTexture::Image(Texture { image: image.clone(), sampling }, style::cells(sprite)))
        }
        _ => None,
    };
    let features = if texture.is_some() { Features::IMAGES } else { Features::SHAPES }
        | Features::MIXES.only_if(sprite.flipbook.blends)
        | Features::SHADING.only_if(look.shade);
    QuadMaterial { texture, features, ..QuadMaterial::of(look) }
}

pub(super) fn add_pool(
    quads: &mut QuadWriter,
    shown: &Shown,
    pixel: Option<usize>,
    ranks: &Ranks,
    threads: &Threads,
) {
    let (pool, look) = (&shown.pool, shown.pool.look());
    let Some((sprite, style)) = look.sprite.as_ref().and_then(|sprite| Some((sprite, shown.record_style()?)))
    else {
        return;
    };
    let turns = (stride(pool) > SHORT).then(|| Turns::of(pool, sprite, shown.dt));
    let (packer, records) = (Packer { columns: columns(pool), style, turns }, quads.grow(pool.len()));
    match quads.stride() {
        SHORT => packer.pack::<SHORT>(records.as_chunks_mut().0, threads),
        LONG => packer.pack::<LONG>(records.as_chunks_mut().0, threads),
        _ => packer.pack::<FULL>(records.as_chunks_mut().0, threads),
    }
    quads.ranks().into_iter().for_each(|all| ranks.add_all(pool, all));
    quads.close_batch(QuadMaterial { pixel, ..material(look, sprite) });
}

/// The columns behind a record's first eight words.
fn columns<'a>(pool: &Particles<'a>) -> [Values<'a>; 13] {
    let ([x, y, z], [px, py, pz]) = (pool.positions(), pool.previous_positions());
    let ([r, g, b], [alpha]) = (pool.components(Id::COLOR), pool.components(Id::ALPHA));
    let ([size], [sx, sy, _]) = (pool.components(Id::SIZE), pool.components(Id::SCALE));
    [x, y, z, px, py, pz, r, g, b, alpha, size, sx, sy]
}

struct Packer<'a> {
    columns: [Values<'a>; 13],
    style: u16,
    turns: Option<Turns<'a>>,
}

impl Packer<'_> {
    fn pack<const STRIDE: usize>(&self, records: &mut [[u32; STRIDE]], threads: &Threads) {
        threads.for_each(records.chunks_mut(TASK).enumerate(), |(index, records)| {
            dispatch!(Level::widest(), simd => self.pack_from(index * TASK, records));
        });
    }

    #[inline(always)]
    fn pack_from<const STRIDE: usize>(&self, first: usize, records: &mut [[u32; STRIDE]]) {
        let mut columns = self.columns.map(Blocks::new);
        let mut extras = [[0; EXTRA]; BLOCK];
        for (block, records) in records.chunks_mut(BLOCK).enumerate() {
            let start = first + block * BLOCK;
            if let Some(turns) = &self.turns {
                extras
                    .iter_mut()
                    .zip(start..start + records.len())
                    .for_each(|(extra, index)| *extra = turns.words(index));
            }
            let mut blocks = [&[0.0; BLOCK]; 13];
            for (block, column) in blocks.iter_mut().zip(&mut columns) {
                *block = column.at(start);
            }
            pack_block(blocks, self.style, &extras, records);
        }
    }
}

#[inline(always)]
fn pack_block<const STRIDE: usize>(
    [x, y, z, px, py, pz, r, g, b, alpha, size, sx, sy]: [&[f32; BLOCK]; 13],
    style: u16,
    extras: &[[u32; EXTRA]; BLOCK],
    records: &mut [[u32; STRIDE]],
) {
    for i in 0..records.len().min(BLOCK) {
        records[i][..SHORT].copy_from_slice(&[
            x[i].to_bits(),
            y[i].to_bits(),
            z[i].to_bits(),
            halves(px[i] - x[i], py[i] - y[i]),
            half_and_index(pz[i] - z[i], style),
            halves(r[i], g[i]),
            halves(b[i], alpha[i]),
            halves(size[i] * sx[i], size[i] * sy[i]),
        ]);
        records[i][SHORT..].copy_from_slice(&extras[i][..STRIDE - SHORT]);
    }
}

/// The columns behind the rest of a record.
struct Turns<'a> {
    align: Align,
    flipbook: Flipbook,
    cells: i64,
    dt: f32,
    /// For smoke, the low bits of each id, which pick its puff.
    puffs: Option<Values<'a>>,
    motion: Motion<'a>,
    rotations: [Values<'a>; 4],
    angle_roll_frame: [[Values<'a>; 1]; 3],
}

impl<'a> Turns<'a> {
    fn of(pool: &Particles<'a>, sprite: &Sprite, dt: f32) -> Self {
        Self {
            align: pool.look().align,
            flipbook: sprite.flipbook,
            cells: cell_count(style::cells(sprite)).into(),
            dt,
            puffs: matches!(sprite.source, SpriteSource::Smoke).then(|| pool.values(Column::ID[0])),
            motion: Motion::of(pool, dt),
            rotations: pool.components(Id::ROTATION),
            angle_roll_frame: [Id::ANGLE, Id::ROLL, Id::FRAME].map(|id| pool.components(id)),
        }
    }

    fn cell(&self, frame: i64) -> u16 {
        (if self.flipbook.loops { frame.rem_euclid(self.cells) } else { frame.clamp(0, self.cells - 1) })
            as u16
    }

    fn words(&self, index: usize) -> [u32; EXTRA] {
        let [[angle], [roll], [frame]] = &self.angle_roll_frame;
        let axis = match self.align {
            Align::Camera | Align::Upright => Vec4::ZERO,
            Align::Rotation => rotation(&self.rotations, index).into(),
            Align::Velocity | Align::Heading => self.motion.velocity(index).normalize_or_zero().extend(0.0),
        };
        let (frame, whole) = (frame.get(index), frame.get(index).floor());
        let cell = match &self.puffs {
            Some(ids) => self.cell(ids.get(index).to_bits().into()),
            None if self.cells == 1 => 0,
            None => self.cell(whole as i64),
        };
        let next = match self.flipbook.blends {
            true => half_and_index(frame - whole, self.cell((whole as i64).saturating_add(1))),
            false => 0,
        };
        let angle = Some(angle.get(index)).filter(|angle| angle.is_finite()).unwrap_or(0.0);
        // A GPU's sine is poor far from zero.
        let angle = if angle.abs() > 8.0 { angle % std::f32::consts::TAU } else { angle };
        let roll_and_cell = half_and_index(roll.get(index) * self.dt, cell);
        [
            halves(axis.x, axis.y),
            halves(axis.z, axis.w),
            angle.to_bits(),
            roll_and_cell,
            index as u32,
            next,
            0,
            0,
        ]
    }
}
