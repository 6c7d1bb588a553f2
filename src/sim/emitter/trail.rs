//! A trail's past positions: a ring of columns after the schema's, so that they move with their
//! particle and can never pass to another. Two more columns have a bit for each sample, which is set
//! if the particle jumped between that sample and the next.

use crate::effect::TrailStyle;
use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool};
use crate::sim::clock::Now;

const MAX_SAMPLES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trail {
    first: u16,
    samples: u64,
    /// Steps from one sample to the next.
    stride: u64,
}

/// Where a trail lies in its pool, for a shader to read.
pub(crate) struct Ring {
    /// As [`Trail::history`] gives it.
    pub history: Vec<(f32, [Column; 3])>,
    /// The columns with the samples' bits, and the place of the newest among those. The older ones lie below it.
    pub cuts: [Column; 2],
    pub newest: usize,
}

impl Trail {
    pub(in crate::sim) fn new(style: &TrailStyle, hz: f64, first_column: usize) -> Trail {
        let steps = (f64::from(style.seconds) * hz).ceil().clamp(1.0, 1e12) as u64;
        let stride = steps.div_ceil(MAX_SAMPLES - 1);
        Trail { first: first_column as u16, samples: steps.div_ceil(stride) + 1, stride }
    }

    /// How far back its samples reach.
    pub(in crate::sim) fn steps(&self) -> u64 {
        (self.samples - 1) * self.stride
    }

    fn sample(&self, at: u64) -> [Column; 3] {
        std::array::from_fn(|axis| Column(self.first + 3 * (at % self.samples) as u16 + axis as u16))
    }

    fn cut_columns(&self) -> [Column; 2] {
        [0, 1].map(|half| Column(self.first + 3 * self.samples as u16 + half))
    }

    /// The column that has a sample's bit, and that bit.
    fn cut_bit(&self, at: u64) -> (Column, u32) {
        let place = at % self.samples;
        (self.cut_columns()[place as usize / 32], 1 << (place % 32))
    }

    pub(in crate::sim) fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        (self.first..=self.cut_columns()[1].0).map(Column)
    }

    pub(in crate::sim) fn samples_alike(&self, other: &Trail) -> bool {
        (self.samples, self.stride) == (other.samples, other.stride)
    }

    /// Gives each particle of `pool` a trail of no length.
    pub(in crate::sim) fn begin(&self, pool: &mut Pool) -> Result<()> {
        pool.widen(usize::from(self.first) + self.columns().count());
        pool.set_all(Column::JUMPED, 0);
        let samples = self.columns().take(3 * self.samples as usize);
        pool.copy_columns(AttributeId::POSITION.slot().value().cycle(), samples)
    }

    pub(super) fn record(&self, pool: &mut Pool, now: Now) -> Result<()> {
        self.cut_after(now.step - 1, pool)?;
        if now.step.is_multiple_of(self.stride) {
            pool.copy_columns(AttributeId::POSITION.slot().value(), self.sample(now.step / self.stride))?;
            let (cuts, bit) = self.cut_bit(now.step / self.stride);
            if pool.uses(cuts) {
                pool.change_bits(cuts, bit, false, None)?;
            }
        }
        Ok(())
    }

    /// Cuts the trails of the particles that have jumped, after the last sample up to `step`.
    pub(in crate::sim) fn cut_after(&self, step: u64, pool: &mut Pool) -> Result<()> {
        if pool.uses(Column::JUMPED) {
            let (cuts, bit) = self.cut_bit(step / self.stride);
            pool.change_bits(cuts, bit, true, Some(Column::JUMPED))?;
            pool.set_all(Column::JUMPED, 0);
        }
        Ok(())
    }

    /// A bit for each sample of the [`history`](Self::history), from the lowest, which is set if the
    /// particle jumped after that sample and before the next.
    pub fn cuts(&self, pool: &Pool, row: usize, step: u64) -> u64 {
        let [low, high] = self.cut_columns().map(|column| u128::from(pool.word(column, row)));
        let ring = low | high << 32;
        if ring == 0 {
            return 0;
        }
        let newest = step / self.stride % self.samples;
        let oldest_first = ((ring | ring << self.samples) >> (newest + 1)) as u64;
        (oldest_first << (u64::from(u64::BITS) - self.samples)).reverse_bits()
    }

    pub fn ring(&self, now: Now) -> Ring {
        Ring {
            history: self.history(now).collect(),
            cuts: self.cut_columns(),
            newest: (now.step / self.stride % self.samples) as usize,
        }
    }

    /// Each sample's age in seconds and its columns, newest first.
    pub fn history(&self, now: Now) -> impl Iterator<Item = (f32, [Column; 3])> {
        (0..self.samples).map(move |back| {
            let steps = now.step % self.stride + back * self.stride;
            ((steps as f64 * now.dt) as f32, self.sample(now.step / self.stride + self.samples - back))
        })
    }
}
