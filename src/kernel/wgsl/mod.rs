//! A program as a shader.
//!
//! 1. `lower` rewrites it with only f32, 32-bit integers and fetches. `wide` does that for numbers that
//!    need more bits, and `lookup` for gathers.
//! 2. `writer` spells the result in WGSL, and `shader` holds it.
//! 3. `binding` works out what a shader reads: uniforms, which the CPU's `prelude` gives in f64, and a
//!    `copy` of the tables that its gathers could reach.
//! 4. `pass` runs one over a pool that is on a device. Its wide numbers are `exact`, where `precision` calls for it.

mod binding;
mod copy;
mod exact;
mod lookup;
mod lower;
mod pass;
mod precision;
mod prelude;
mod shader;
mod wide;
mod writer;

pub(crate) use binding::{Binding, Data};
pub(crate) use lower::Unwritable;
pub(crate) use pass::{Cause, Handed, KeptTables, Pass, PassJob, PassRunner, Records};
pub(crate) use shader::Shader;
pub(crate) use writer::MAX_TURNS;
