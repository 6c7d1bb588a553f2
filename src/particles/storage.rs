//! The memory of one column.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use crate::math::cache::list_in_huge_pages;
pub(crate) use crate::math::cache::prefetch;

pub(crate) const LANES: usize = 16;
const BLOCKS_IN_A_PAGE: usize = 64;

/// One cache line of a column. Columns are padded to whole blocks, so vector loops have no tail.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [u32; LANES]);

#[derive(Default)]
pub(super) struct Storage {
    blocks: Vec<Block>,
    /// Large allocations all start at one offset in a page, so a batch of each would compete for
    /// the same few sets of the cache. Each column starts this many blocks in instead.
    skew: usize,
}

impl Storage {
    /// Room for `rows`, a whole number of blocks, as the pool's `ordinal`th column.
    pub fn new(rows: usize, ordinal: usize) -> Storage {
        let skew = if rows / LANES < 4 * BLOCKS_IN_A_PAGE { 0 } else { ordinal * 17 % BLOCKS_IN_A_PAGE };
        let mut blocks = list_in_huge_pages(skew + rows / LANES);
        blocks.resize(skew + rows / LANES, Block::zeroed());
        Storage { blocks, skew }
    }

    pub fn resize(&mut self, rows: usize, ordinal: usize) {
        let old = std::mem::replace(self, Storage::new(rows, ordinal));
        let kept = old.len().min(self.len());
        self[..kept].copy_from_slice(&old[..kept]);
    }
}

impl Deref for Storage {
    type Target = [Block];

    #[inline]
    fn deref(&self) -> &[Block] {
        &self.blocks[self.skew..]
    }
}

impl DerefMut for Storage {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Block] {
        &mut self.blocks[self.skew..]
    }
}

/// Asks for the first few cache lines of `items`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(items: &[T]) {
    let start = items.as_ptr().cast::<Block>();
    // They may begin anywhere in a line.
    let span = start.addr() % size_of::<Block>() + size_of_val(items);
    let lines = if items.is_empty() { 0 } else { span.div_ceil(size_of::<Block>()) };
    (0..lines.min(16)).for_each(|line| prefetch(start.wrapping_add(line)));
}
