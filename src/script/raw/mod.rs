//! What Lua calls for every particle, written against Luau's C API, since a call through `mlua`
//! costs several times as much. All of the script layer's `unsafe` is in this folder.
//!
//! - `stack` is a safe face for the API, and `running` says on whose behalf Lua is running.
//! - `particle` and `direct` are `p`; `values` reads attributes' values; `natives` are vectors, rotations,
//!   colours, noise and random numbers; `inspect` looks inside closures for the compiler.

mod direct;
mod inspect;
mod natives;
mod particle;
mod running;
mod stack;
mod values;

pub(super) use inspect::{Prototype, caller, prototype, upvalue};
pub(super) use natives::{install_natives, native_of, new_rotation, rotation_of};
pub(super) use particle::{Cursor, READ_ONLY, particle_functions};
pub(super) use running::{Access, Interrupter, Phase, Running, error_handler, with_running};
pub(super) use values::{read_given, read_value};
