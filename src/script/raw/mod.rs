//! What Lua calls for every particle, written against Luau's C API, since a call through `mlua`
//! costs several times as much.
//!
//! - `stack` is a safe face for the API. `running` says on whose behalf Lua is running, `cursor` for
//!   which particle, and `interrupt` stops it in time.
//! - `particle` and `direct` are `p`, and `neighbours` the particles that it finds; `values` reads attributes' values; `natives` are vectors, rotations,
//!   colours, noise and random numbers; `inspect` looks inside closures for the compiler.

mod cursor;
mod direct;
mod inspect;
mod interrupt;
mod natives;
mod neighbours;
mod particle;
mod running;
mod stack;
mod values;

pub(super) use cursor::Cursor;
pub(super) use inspect::{caller, prototype, upvalue_name};
pub(super) use interrupt::{Interrupter, error_handler};
pub(super) use natives::{install_natives, native_of, new_rotation, rotation_of};
pub(super) use neighbours::{Neighbour, Search, look, search_about, to_lua};
pub(super) use particle::particle_functions;
pub(super) use running::{Access, Phase, Running, require_running, with_running};
pub(super) use stack::ROTATION_TAG;
pub(super) use values::{HookTable, Refused, list_of_numbers, read_given, read_hook_table};
