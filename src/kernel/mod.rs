//! Programs that run on many particles at once. Nothing here knows of Lua.
//!
//! 1. `ops`, `function`, `gather` and `query` give each operation its meaning for one particle.
//! 2. `program` is the IR: operations and loops over columns and `inputs`, for any back end.
//! 3. `builder` writes it, folding constants and conditions, and fuses programs. `spread` rewrites one for many owners.
//! 4. `backend` is what compiles and runs a program, and `deposits` is part of what it hands back. All that
//!    follows is the first, the tape.
//! 5. `tape` orders a program for the CPU and gives its values registers.
//! 6. `scalars` and `uniforms` work out what all particles share, and `records` lays out their neighbours.
//! 7. `lanes` runs a tape on one batch of `operand`s, and `runner` runs it on a pool, with `threads`.
//! 8. `jit` is the second back end, which turns the arithmetic of a tape into machine code. `compiled` holds both.
//! 9. `wgsl` is the third, which writes a program as a shader: for a `pixel`, or for a pool on a graphics device.

mod backend;
mod builder;
mod compiled;
mod deposits;
mod double;
mod function;
mod gather;
mod inputs;
mod jit;
mod lanes;
mod operand;
mod ops;
mod program;
mod query;
mod records;
mod runner;
mod scalars;
mod spread;
mod symbol;
mod tape;
#[cfg(test)]
mod tests;
mod threads;
mod uniforms;
pub(crate) mod wgsl;

pub(crate) use backend::{Backend, Executable, Job, Outcome, Report, RowNumbers, Rows};
pub(crate) use builder::{Builder, Checkpoint, ClosedLoop};
pub(crate) use deposits::{Deposits, NOWHERE};
pub(crate) use function::Function;
pub(crate) use gather::{Access, Encoding, Gather, Gathered, Handle, Heap, Kind, Payload, Root};
pub(crate) use inputs::{Inputs, Resource};
pub use jit::time_spent_on_machine_code;
pub(crate) use ops::{Binary, Compare, Convert, Integer, Type, Unary};
pub(crate) use program::{Op, Program, Repeat, Var};
pub(crate) use query::Query;
pub(crate) use runner::Runner;
pub(crate) use spread::Spread;
pub(crate) use symbol::Symbol;
pub(crate) use threads::Threads;

#[cfg(test)]
pub(crate) fn tape_listing(program: &Program) -> String {
    format!("{:?}", tape::Tape::new(program).instructions)
}
