//! What a processor must supply: a way to write each operation of a graph, given its registers.

use std::ops::Range;

use super::graph::Op;
use crate::kernel::operand::Operand;
use crate::particles::Block;

/// Words that the code fetches from.
#[derive(Clone, Copy)]
#[repr(C)]
pub(in crate::kernel) struct Source {
    pub(super) start: *const u32,
    /// It is below 2^31.
    pub(super) last: u32,
}

/// What each function of machine code is called with.
#[repr(C)]
pub(super) struct Arguments {
    pub table: *const Operand,
    pub scratch: *mut Block,
    pub constants: *const Block,
    pub sources: *const Source,
    /// The batch's length, in bytes of one column: one or more whole blocks.
    pub bytes: usize,
    /// How many bytes further on the columns are to be asked for.
    pub ahead: usize,
}

/// The code follows System V on Windows too, where the Rust that calls it saves what more Windows preserves.
/// It calls nothing and leaves the stack alone, so it needs no tables for unwinding.
#[cfg(target_arch = "x86_64")]
pub(super) type Entry = unsafe extern "sysv64" fn(&Arguments);
#[cfg(not(target_arch = "x86_64"))]
pub(super) type Entry = unsafe extern "C" fn(&Arguments);

/// Below 64.
pub(super) type Register = u8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    /// One of [`Arguments::table`].
    Place(u32),
    Scratch,
    Constants,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Memory {
    pub base: Base,
    pub offset: usize,
    /// The words by which it moves on for each lane: of the batch or, in scratch, of the strip.
    pub stride: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Argument {
    Register(Register),
    Memory(Memory),
}

/// A jump forward, whose target is not yet written.
pub(super) struct Jump(pub usize);

pub(super) trait Assembler {
    /// The bytes in a vector register. They divide a block.
    fn width(&self) -> usize;
    /// Those for masks may be the same as the others.
    fn registers(&self, for_mask: bool) -> Range<Register>;
    /// Whether its last argument, unless that is a mask, may be in memory.
    fn reads_memory(&self, op: Op) -> bool;

    /// Gives where the function starts.
    fn begin_function(&mut self) -> usize;
    fn end_function(&mut self);
    /// What lies between these runs for each strip of the batch, of up to so many bytes of one column.
    fn begin_strips(&mut self, bytes: usize);
    fn end_strips(&mut self);
    /// What lies between these runs for each vector of the strip.
    fn begin_loop(&mut self);
    fn end_loop(&mut self);

    /// `result` may be one of `args`. A gather's index is in memory, and is not one of the tape's operands.
    fn compute(&mut self, op: Op, result: Register, args: &[Argument]);
    fn load(&mut self, register: Register, memory: Memory);
    fn store(&mut self, memory: Memory, register: Register);
    /// Asks for what lies [`Arguments::ahead`] in these operands.
    fn prefetch(&mut self, places: &[u32]);

    /// Jumps if `mask` is `taken_where` in no lane.
    fn skip(&mut self, mask: Register, taken_where: bool) -> Jump;
    fn jump(&mut self) -> Jump;
    fn land(&mut self, jump: Jump);

    fn finish(self: Box<Self>) -> Vec<u8>;
}
