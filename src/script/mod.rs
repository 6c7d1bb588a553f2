//! Everything that knows of Lua. A script's top level becomes a plain description of emitters;
//! its functions stay here, behind [`Scripts`](crate::sim::Scripts).
//!
//! - The runtime holds a [`Script`], which is in `loaded`. `loading` makes one, and `stepping` runs it.
//! - `source` reads a file; `sandbox` fills a new `lua_state`; `calls` calls into it.
//! - `errors` and `hints` word what goes wrong there, and `warnings` what runs but looks mistaken.
//! - `host` and `state` are what the Rust functions that Lua calls share; `read` reads their arguments.
//! - Scripts in one Lua state share an `engine`, and those with the same globals a `realm`.
//! - `top_level` runs a script, and `parts` the instances that it plays of a `template`.
//! - `declare` reads emitters and kinds, and `api` and `terrain` are the rest of what scripts call.
//! - `hooks` runs functions for particles, through `programs` or the interpreter in `raw`.
//! - `pixels` makes shaders of those that run for each pixel.
//! - `heap` reads Luau's objects in place, for those programs.
//! - `following` keeps the last poses of colliders that move.
//! - `needs` finds the history that each emitter keeps, and `costs` is the time spent outside hooks.
//! - `lull` tells that an instance's script has nothing to do.

mod api;
mod calls;
mod costs;
mod declare;
mod engine;
mod errors;
mod following;
mod heap;
mod hints;
mod hooks;
mod host;
mod loaded;
mod loading;
mod lua_state;
mod lull;
mod needs;
mod parts;
mod pixels;
mod programs;
mod raw;
mod read;
mod realm;
mod sandbox;
mod shelf;
mod source;
mod state;
mod stepping;
mod template;
mod terrain;
mod top_level;
mod warnings;

pub(crate) use self::api::{button_names, require_event_name};
pub(crate) use self::costs::ScriptCosts;
pub(crate) use self::host::Cue;
pub(crate) use self::loaded::Script;
pub(crate) use self::loading::{LoadedScript, NewInstance};
pub(crate) use self::lull::Lull;
pub(crate) use self::pixels::pixel_uses;
pub(crate) use self::programs::{BoundPixel, PixelState};
pub(crate) use self::state::{Command, Kept, Order, Remote};
pub(crate) use self::template::{EffectName, Template};
