//! Calling machine code.

use super::Code;
use super::assembler::{Arguments, Entry, Source};
use crate::kernel::operand::Operand;
use crate::particles::Block;

/// How far on the columns are asked for.
const BLOCKS_AHEAD: usize = 8;

/// Code, with what it needs for one run over a pool.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Bound<'a> {
    pub code: &'a Code,
    pub sources: &'a [Source],
    /// Its batches are of the full length. For a shorter pool, asking for the columns ahead does not pay.
    pub is_long: bool,
}

impl Bound<'_> {
    /// Runs the function that an `Action::Machine` names.
    ///
    /// # Safety
    /// `entry` is from the code's own instructions, and the sources are those that it found, and still there. `table`
    /// is as the tape needs it for `blocks` blocks, from 1 to `MAX_BATCH_BLOCKS`, but a column has that many if it streams.
    #[inline(always)]
    pub unsafe fn call(self, entry: u32, table: &[Operand], blocks: usize, scratch: &mut Vec<Block>) {
        if scratch.len() < self.code.scratch_blocks {
            scratch.resize(self.code.scratch_blocks, bytemuck::Zeroable::zeroed());
        }
        let arguments = Arguments {
            table: table.as_ptr(),
            scratch: scratch.as_mut_ptr(),
            constants: self.code.constants.as_ptr(),
            sources: self.sources.as_ptr(),
            bytes: blocks * size_of::<Block>(),
            ahead: usize::from(self.is_long) * BLOCKS_AHEAD * size_of::<Block>(),
        };
        // SAFETY: a function starts there, for a target that this processor has. It touches only the operands that
        // its instructions would, and its own scratch and constants; it holds each index within its source or table.
        unsafe {
            std::mem::transmute::<*const u8, Entry>(self.code.pages.start().add(entry as usize))(&arguments)
        }
    }
}
