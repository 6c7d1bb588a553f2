//! Compiles a live Lua closure to a kernel program, by running its syntax tree on symbolic values.
//!
//! Calls are inlined and loops unrolled. A branch on a per-particle value runs both sides under
//! masks. Whatever the hook reads from outside is recorded as a route from the closure: numbers
//! become inputs, and all else a guard, so one program serves every closure that looks the same.
//!
//! - `outside` reads Lua's state along those routes, and `cache` keeps programs current.
//! - `tracer` holds the state of one compilation, and `value` its symbolic values.
//! - `statements`, `expressions`, `operators` and `tables` are the language; `library` and `maths`
//!   are its functions; `particle` is `p`, `emit` and what hooks return.
//!
//! Anything not understood stops the compilation, and the entry is interpreted. Where Lua would
//! raise an error for some particles, the program refuses their batch and the interpreter raises it.

mod cache;
mod expressions;
mod library;
mod maths;
mod operators;
mod outside;
mod particle;
mod statements;
mod tables;
mod tracer;
mod value;

pub(super) use cache::Compiler;
pub(super) use outside::Builtins;

use crate::effect::Place;

/// Why an entry is interpreted.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub reason: String,
    pub place: Option<Place>,
}
