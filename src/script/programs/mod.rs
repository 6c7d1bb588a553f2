//! Keeps each hook's program current.
//!
//! - `reading` follows routes through Lua's state, and `builtins` names the functions that it meets.
//! - `observer` shows that state to the compiler. What it read becomes the guards of a `variant`.
//! - `binding` ties one closure to a variant, and `cache` has the bindings of a script. A `watch` spares
//!   reading again those that stay the same.
//! - `pixels` does the same for `pixel`s, which `shaders` joins. `radius` runs a cube sphere's, once.
//! - `compiler` holds the variants and shaders that scripts share.

mod binding;
mod builtins;
mod cache;
mod compiler;
mod observer;
mod pixels;
mod radius;
mod reading;
mod shaders;
mod variant;
mod watch;

pub(super) use builtins::Builtins;
pub(super) use cache::Programs;
pub(super) use compiler::Compiler;
pub(crate) use pixels::{BoundPixel, PixelState};
pub(super) use pixels::{Pixels, Surroundings};
pub(super) use radius::compiled_radii;
pub(super) use watch::Watch;
