//! Programs that run on many particles at once. Nothing here knows of Lua.
//!
//! 1. `ops` and `function` give each operation its meaning for one particle.
//! 2. `program` is the IR: straight-line code over columns, for any back end.
//! 3. `builder` writes it, folding constants and conditions, and fuses programs.
//! 4. `tape` orders a program for the CPU and gives its values registers.
//! 5. `uniforms` works out what all particles share.
//! 6. `lanes` runs a tape on one batch, and `runner` runs it on a pool.

mod builder;
mod function;
mod lanes;
mod ops;
mod program;
mod runner;
mod symbol;
mod tape;
#[cfg(test)]
mod tests;
mod uniforms;

pub(crate) use builder::Builder;
pub(crate) use function::Function;
pub(crate) use ops::{Binary, Compare, Convert, Integer, Type, Unary};
pub(crate) use program::{Inputs, Op, Program, Resource, Var};
pub(crate) use runner::Runner;
pub(crate) use tape::Tape;
