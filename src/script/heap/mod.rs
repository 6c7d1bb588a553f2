//! Reads Luau's objects where they lie, without its API, so that many threads can at once and nothing is
//! copied. `Cargo.toml` holds Luau to the version whose layout this knows, and `tests` compares the two.
//!
//! - `layout` has the structures, and `object` a safe face for them.
//! - `gather` serves programs, and `scan` the compiler.
//! - `bridge` goes between these objects and `mlua`'s values.
//! - `data` alone writes: it makes the tables of a data file.

mod bridge;
mod data;
mod gather;
mod layout;
mod object;
mod scan;
#[cfg(test)]
mod tests;

pub(super) use bridge::Bridge;
pub(super) use data::{pace_collector, size_in_lua, to_lua};
pub(super) use gather::LuauHeap;
pub(super) use object::{Item, Object};
pub(super) use scan::scan;
