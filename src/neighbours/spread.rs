//! The box that holds most of a cloud, and an order in which neighbours are mostly close together.

use super::cloud::Cloud;
use crate::math::vector::Vector;
use crate::particles::{AttributeId, Pool};

const SAMPLES: usize = 512;
pub(super) const ID_SCATTER: u32 = 0x9e37_79b9;
/// One in this many, on each side of each axis, may lie outside the box.
const STRAYS: usize = 50;

pub(super) struct Spread {
    pub low: Vector<f64>,
    pub extent: Vector<f64>,
}

impl Spread {
    pub fn of_cloud(cloud: &Cloud) -> Spread {
        Spread::new(cloud.len, |row| cloud.id[0].word(row), |row| cloud.place(row))
    }

    /// The sample is chosen by id, and so is the same in any order of rows.
    fn new(len: usize, id: impl Fn(usize) -> u32, place: impl Fn(usize) -> Vector<f32>) -> Spread {
        let share = Spread::sampled_share(len);
        Spread::of_sample(
            (0..len).filter(|&row| id(row).wrapping_mul(ID_SCATTER) <= share).map(place).collect(),
        )
    }

    /// Of `len` particles, those are sampled whose id times `ID_SCATTER` is at most this.
    pub fn sampled_share(len: usize) -> u32 {
        u32::MAX / len.div_ceil(SAMPLES).max(1) as u32
    }

    pub fn of_sample(mut sample: Vec<Vector<f32>>) -> Spread {
        sample.retain(|place| place.iter().all(|part| part.is_finite()));
        let mut spread = Spread { low: [0.0; 3], extent: [0.0; 3] };
        for axis in (0..3).filter(|_| !sample.is_empty()).collect::<Vec<_>>() {
            let ranks = [sample.len() / STRAYS, sample.len() - 1 - sample.len() / STRAYS];
            let [low, high] = ranks.map(|rank| {
                f64::from(sample.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis])
            });
            (spread.low[axis], spread.extent[axis]) = (low, high - low);
        }
        spread
    }

    pub fn widest(&self) -> f64 {
        self.extent.into_iter().fold(0.0, f64::max)
    }
}

/// The pool's rows along Morton's curve through its particles.
pub(crate) fn order_by_place(pool: &Pool) -> Vec<u32> {
    const CELLS: f64 = 1024.0;
    let place = |row| pool.numbers(AttributeId::POSITION.slot().columns(), row);
    let spread = Spread::new(pool.len(), |row| pool.id(row) as u32, place);
    // The box is widened by a quarter on each side.
    let scale = CELLS / (1.5 * spread.widest());
    let key = |row: usize| {
        let cells = place(row).into_iter().zip(spread.low).map(|(part, low)| {
            ((f64::from(part) - low) * scale + CELLS / 6.0).clamp(0.0, CELLS - 1.0) as u64
        });
        cells.zip(0..).fold(0, |key, (cell, axis)| key | every_third_bit(cell) << axis) << 32 | row as u64
    };
    let mut keys: Vec<u64> = (0..pool.len()).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}

/// Spreads out ten bits.
fn every_third_bit(bits: u64) -> u64 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
