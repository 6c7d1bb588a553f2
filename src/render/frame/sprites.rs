//! A pool's sprites, packed into records. This is the hot loop of a capture.

use crate::math::simd::{Level, dispatch};
use glam::Vec4;
use rayon::prelude::*;

use super::columns::{BLOCK, Blocks, half_and_index, halves, rotation};
use super::quads::{Features, LONG, QuadWriter, SEGMENT_MARK, SHORT, Texture};
use super::ranks::Ranks;
use super::style;
use crate::effect::{Align, Sprite, SpriteSource};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, Values, vector_at};

/// Sprites packed by one thread at a time.
const TASK: usize = 512 * BLOCK;

pub(super) fn need_long_records(pool: &Particles) -> bool {
    let is_zero = |id| matches!(pool.components(id), [Values::Same(0.0)]);
    pool.look().sprite.as_ref().is_some_and(|sprite| {
        let is_flipbook = style::cells(sprite) != (1, 1);
        sprite.align != Align::Camera || is_flipbook || !is_zero(Id::ANGLE) || !is_zero(Id::ROLL)
    })
}

pub(super) fn add_pool(quads: &mut QuadWriter, pool: &Particles, style: u16, dt: f32, ranks: &Ranks) {
    let Some(sprite) = &pool.look().sprite else { return };
    let texture = match &sprite.source {
        SpriteSource::Smoke => Some(Texture::Smoke),
        SpriteSource::Image(image, filter) => Some(Texture::Image(image.clone(), *filter)),
        _ => None,
    };
    // A pool is tied to its thread, but its columns are not.
    let puffs =
        matches!(texture, Some(Texture::Smoke)).then(|| (0..pool.len()).map(|i| pool.id(i) as u8).collect());
    let turns = need_long_records(pool).then(|| Turns::of(pool, sprite, puffs, dt));
    let packer = Packer { columns: columns(pool), style, turns };
    let records = quads.grow(pool.len());
    if quads.is_long() {
        packer.pack::<LONG>(records.as_chunks_mut().0);
    } else {
        packer.pack::<SHORT>(records.as_chunks_mut().0);
    }
    quads.rank((0..pool.len()).map(|index| ranks.of(pool.id(index))));
    let images = texture.is_some();
    quads.close_batch(texture, Features { shapes: !images, images, ribbons: false });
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
    fn pack<const STRIDE: usize>(&self, records: &mut [[u32; STRIDE]]) {
        let task =
            |(index, records)| dispatch!(Level::widest(), simd => self.pack_from(index * TASK, records));
        if records.len() > TASK {
            records.par_chunks_mut(TASK).enumerate().for_each(task);
        } else {
            task((0, records));
        }
    }

    #[inline(always)]
    fn pack_from<const STRIDE: usize>(&self, first: usize, records: &mut [[u32; STRIDE]]) {
        let mut columns = self.columns.map(Blocks::new);
        let mut extras = [[0; LONG - SHORT]; BLOCK];
        for (block, records) in records.chunks_mut(BLOCK).enumerate() {
            let start = first + block * BLOCK;
            if let Some(turns) = &self.turns {
                extras
                    .iter_mut()
                    .zip(start..start + records.len())
                    .for_each(|(extra, index)| *extra = turns.words(index));
            }
            pack_block(columns.each_mut().map(|column| column.at(start)), self.style, &extras, records);
        }
    }
}

#[inline(always)]
fn pack_block<const STRIDE: usize>(
    [x, y, z, px, py, pz, r, g, b, alpha, size, sx, sy]: [&[f32; BLOCK]; 13],
    style: u16,
    extras: &[[u32; LONG - SHORT]; BLOCK],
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

/// The columns behind a record's last four words.
struct Turns<'a> {
    align: Align,
    cells: i64,
    dt: f32,
    /// For smoke, the low bits of each id, which pick its puff.
    puffs: Option<Vec<u8>>,
    motion: [[Values<'a>; 3]; 3],
    rotations: [Values<'a>; 4],
    angle_roll_frame: [[Values<'a>; 1]; 3],
}

impl<'a> Turns<'a> {
    fn of(pool: &Particles<'a>, sprite: &Sprite, puffs: Option<Vec<u8>>, dt: f32) -> Self {
        let (columns, rows) = style::cells(sprite);
        Self {
            align: sprite.align,
            cells: columns.saturating_mul(rows).min(SEGMENT_MARK.into()).into(),
            dt,
            puffs,
            motion: [pool.components(Id::VELOCITY), pool.positions(), pool.previous_positions()],
            rotations: pool.components(Id::ROTATION),
            angle_roll_frame: [Id::ANGLE, Id::ROLL, Id::FRAME].map(|id| pool.components(id)),
        }
    }

    fn words(&self, index: usize) -> [u32; LONG - SHORT] {
        let [velocities, positions, previous] = &self.motion;
        let [[angle], [roll], [frame]] = &self.angle_roll_frame;
        let axis = match self.align {
            Align::Camera => Vec4::ZERO,
            Align::Rotation => rotation(&self.rotations, index).into(),
            // A particle moved by a target or a hook has a path but no velocity.
            Align::Velocity => (vector_at(velocities, index).try_normalize())
                .unwrap_or_else(|| {
                    (vector_at(positions, index) - vector_at(previous, index)).normalize_or_zero()
                })
                .extend(0.0),
        };
        let cell = match &self.puffs {
            Some(puffs) => i64::from(puffs[index]) % self.cells,
            None if self.cells == 1 => 0,
            None => (frame.get(index).floor() as i64).rem_euclid(self.cells),
        };
        let angle = Some(angle.get(index)).filter(|angle| angle.is_finite()).unwrap_or(0.0);
        // A GPU's sine is poor far from zero.
        let angle = if angle.abs() > 8.0 { angle % std::f32::consts::TAU } else { angle };
        let roll_and_cell = half_and_index(roll.get(index) * self.dt, cell as u16);
        [halves(axis.x, axis.y), halves(axis.z, axis.w), angle.to_bits(), roll_and_cell]
    }
}
