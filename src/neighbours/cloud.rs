//! What is searched, and what for.

use std::sync::Arc;

use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::math::offset::Periods;
use crate::math::vector::Vector;

/// A copy of a column: a word for each particle, or one that all share.
pub(crate) struct Copied {
    words: Vec<u32>,
    _lease: Option<Lease>,
}

impl Copied {
    pub fn same(word: u32) -> Arc<Copied> {
        Arc::new(Copied { words: vec![word], _lease: None })
    }

    /// `fill` adds at most `len` words.
    pub fn new(len: usize, budget: &Budget, fill: impl FnOnce(&mut Vec<u32>)) -> Result<Arc<Copied>> {
        let lease = budget.lease(4 * len, "the copy of the particles that queries read")?;
        let mut words = Vec::with_capacity(len);
        fill(&mut words);
        Ok(Arc::new(Copied { words, _lease: Some(lease) }))
    }

    #[inline(always)]
    pub fn word(&self, row: usize) -> u32 {
        self.words.get(row).or(self.words.last()).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> f32 {
        f32::from_bits(self.word(row))
    }
}

impl AsRef<[u32]> for Copied {
    fn as_ref(&self) -> &[u32] {
        &self.words
    }
}

/// Where to search. A centre or a radius that is NaN finds nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    pub centre: Vector<f32>,
    pub radius: f32,
    /// The id of a particle to pass over, or 0.
    pub except: u64,
}

impl Probe {
    #[inline(always)]
    pub(super) fn can_find(&self) -> bool {
        self.radius >= 0.0 && self.centre.iter().all(|part| part.is_finite())
    }
}

/// The particles themselves. Every place is finite.
pub(super) struct Cloud {
    pub len: usize,
    pub periods: Periods,
    pub place: [Arc<Copied>; 3],
    pub id: [Arc<Copied>; 2],
}

impl Cloud {
    #[inline(always)]
    pub fn place(&self, row: usize) -> Vector<f32> {
        [self.place[0].number(row), self.place[1].number(row), self.place[2].number(row)]
    }

    #[inline(always)]
    pub fn id(&self, row: usize) -> u64 {
        u64::from(self.id[0].word(row)) | u64::from(self.id[1].word(row)) << 32
    }
}
