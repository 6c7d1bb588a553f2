//! Compiles a live Lua closure to a kernel program, by running its syntax tree on symbolic values.
//!
//! Calls are inlined. A branch on a per-particle value runs both sides under masks. Whatever the hook
//! reads from outside by a fixed key is recorded as a route from the closure: numbers become inputs,
//! and all else a guard, so one program serves every closure that looks the same. Other keys gather.
//!
//! - `outside` is all that the compiler asks of the Lua host, and `compilation` all that it gives back.
//! - `tactics` starts a trace, and perhaps another.
//! - `tracer` holds the state of one compilation; `value` has its symbolic values, and `choices` merges them.
//! - `storage` holds the hook's own values, and `reads` fetches those from outside.
//! - `statements`, `expressions`, `operators` and `equality` are the language.
//! - `loops` writes a turn; `unroll` repeats it or, with `carry` and `form`, makes a real loop.
//! - `tables`, `own_lists`, `metatables` and `gathers` read and write fields.
//! - `library` dispatches to `basics`, `maths`, `vectors`, `bits`, `text`, `grids`, `images`, `mesh_search` and `spaces`.
//! - `particle` is `p`, `emit` and what hooks return, and `neighbours` the other particles.
//! - `pixel` is `f`, and what a `pixel` returns. `radius` is that of a cube sphere.
//!
//! Anything not understood stops the compilation, and the entry is interpreted. A particle for which Lua
//! would print or raise an error bails out, and the interpreter runs that particle alone.

mod basics;
mod bits;
mod carry;
mod choices;
mod compilation;
mod equality;
mod expressions;
mod form;
mod gathers;
mod grids;
mod images;
mod library;
mod loops;
mod maths;
mod mesh_search;
mod metatables;
mod neighbours;
mod operators;
mod outside;
mod own_lists;
mod particle;
mod pixel;
mod radius;
mod reads;
mod spaces;
mod statements;
mod storage;
mod tables;
mod tactics;
mod text;
mod tracer;
mod unroll;
mod value;
mod vectors;

pub(crate) use compilation::{BailoutCause, Compilation, Context, Hints, Refusal};
pub(crate) use outside::{
    Asset, ClosureSource, MAX_KEYS, Observer, Route, Scan, Seen, Selector, SourceFile, TableKey,
};
pub(crate) use tactics::compile;
pub(crate) use tracer::RAISES;
