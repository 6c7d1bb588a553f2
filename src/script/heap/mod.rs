//! Reads Luau's objects where they lie, without its API, so that many threads can at once and nothing is
//! copied. `Cargo.toml` holds Luau to the version whose layout this knows, and `tests` compares the two.
//!
//! - `layout` has the structures, and `object` a safe face for them.
//! - `gather` serves programs, and `scan` the compiler.
//! - `bridge` goes between these objects and `mlua`'s values.

mod bridge;
mod gather;
mod layout;
mod object;
mod scan;
#[cfg(test)]
mod tests;

pub(super) use bridge::Bridge;
pub(super) use gather::LuauHeap;
pub(super) use object::{Item, Object};
pub(super) use scan::scan;
