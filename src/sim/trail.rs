//! A trail's past positions: a ring of columns after the schema's, so that they move with their
//! particle and can never pass to another.

use super::Now;
use crate::effect::TrailStyle;
use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool};

const MAX_SAMPLES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trail {
    first: u16,
    samples: u64,
    /// Steps from one sample to the next.
    stride: u64,
}

impl Trail {
    pub(super) fn new(style: TrailStyle, hz: f64, first_column: usize) -> Trail {
        let steps = (f64::from(style.seconds) * hz).ceil().clamp(1.0, 1e12) as u64;
        let stride = steps.div_ceil(MAX_SAMPLES - 1);
        Trail { first: first_column as u16, samples: steps.div_ceil(stride) + 1, stride }
    }

    fn sample(&self, at: u64) -> [Column; 3] {
        std::array::from_fn(|axis| Column(self.first + 3 * (at % self.samples) as u16 + axis as u16))
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        (self.first..self.first + 3 * self.samples as u16).map(Column)
    }

    pub(super) fn samples_alike(&self, other: &Trail) -> bool {
        (self.samples, self.stride) == (other.samples, other.stride)
    }

    /// Gives each particle of `pool` a trail of no length.
    pub(super) fn begin(&self, pool: &mut Pool) -> Result<()> {
        pool.widen(usize::from(self.first) + self.columns().count());
        pool.copy_columns(AttributeId::POSITION.slot().value().cycle(), self.columns())
    }

    pub(super) fn record(&self, pool: &mut Pool, now: Now) -> Result<()> {
        if now.step.is_multiple_of(self.stride) {
            pool.copy_columns(AttributeId::POSITION.slot().value(), self.sample(now.step / self.stride))?;
        }
        Ok(())
    }

    /// Each sample's age in seconds and its columns, newest first.
    pub fn history(&self, now: Now) -> impl Iterator<Item = (f32, [Column; 3])> {
        (0..self.samples).map(move |back| {
            let steps = now.step % self.stride + back * self.stride;
            ((steps as f64 * now.dt) as f32, self.sample(now.step / self.stride + self.samples - back))
        })
    }
}
