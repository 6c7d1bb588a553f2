//! The dense columns of a pool that is on a graphics device.

use std::sync::OnceLock;

use crate::error::Result;
use crate::particles::Column;
use crate::particles::slabs::Slabs;

pub(super) struct Resident {
    pub slabs: Slabs,
    /// By place. Some places are free.
    pub columns: Vec<Option<Column>>,
    /// By place, those that have been read since the pool last changed.
    pub copies: Vec<OnceLock<Vec<u32>>>,
}

impl Resident {
    pub fn used(&self) -> impl Iterator<Item = (usize, Column)> {
        self.columns.iter().enumerate().filter_map(|(place, column)| Some((place, (*column)?)))
    }

    pub fn read(&self, place: usize, len: usize) -> Vec<u32> {
        let start = self.slabs.offset(place);
        self.slabs.parts(len).flat_map(|(slab, rows)| slab.read(start..start + rows.len())).collect()
    }

    #[cold]
    pub fn words(&self, place: usize, len: usize) -> &[u32] {
        &self.copies[place].get_or_init(|| self.read(place, len))[..len]
    }

    pub fn fit(&mut self, room: usize, width: usize, len: usize) -> Result<()> {
        let kept = Vec::from_iter(self.used().map(|(place, _)| place));
        self.slabs.fit(room, width.max(self.columns.len()), len, &kept)
    }
}
