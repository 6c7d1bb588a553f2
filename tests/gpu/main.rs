//! Effects on the GPU. Each is held to a formula or to the CPU, and checked to have really run there.
//!
//! What single hooks mean there is tested by running all of `tests/compiler` again.

#![cfg(feature = "viewer")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../picture/mod.rs"]
mod picture;

mod commands;
mod faults;
mod harness;
mod living;
mod pictures;
mod reaching;
mod stepping;
mod venues;
