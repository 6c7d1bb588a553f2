//! Where a value of a batch lies, for the tape's loops and for machine code.

use crate::particles::Block;

pub(super) const MAX_BATCH_BLOCKS: usize = 32;

/// A value in memory. A uniform is one block, which a `stride` of 0 reads again and again.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Operand {
    pub start: *mut Block,
    pub stride: usize,
}
