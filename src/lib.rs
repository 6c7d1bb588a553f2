//! A live-coding particle runtime that compiles plain Lua hooks to vector code.
//!
#![cfg_attr(any(feature = "viewer", not(doctest)), doc = include_str!("../docs/embedding.md"))]
#![warn(missing_docs)]
// Looks, trails and the transport controls are read only by what draws them.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

mod assets;
#[cfg(any(feature = "capi", test))]
mod capi;
#[doc(hidden)]
pub mod cli;
mod compile;
mod device;
pub mod draw;
mod effect;
mod error;
mod export;
mod frame;
mod kernel;
mod library;
mod limits;
mod live;
mod lock;
mod math;
mod neighbours;
mod options;
mod particles;
#[cfg(feature = "viewer")]
mod render;
mod runtime;
mod script;
#[cfg(test)]
#[path = "../tests/common/seeds.rs"]
mod seeds;
mod shell;
mod sim;
mod syntax;
mod tuning;
#[cfg(feature = "viewer")]
mod viewer;

pub use assets::MemoryFiles;
#[doc(hidden)]
pub use device::{GpuTraffic, gpu_traffic};
pub use draw::{DrawList, View};
pub use effect::{Curve, Pose, Value};
pub use error::{Fault, FaultKind};
pub use glam;
#[doc(hidden)]
pub use kernel::time_spent_on_machine_code;
#[cfg(feature = "viewer")]
pub use kiss3d;
pub use limits::Limits;
pub use live::{Effect, EffectId, Play, Source, Stage, builtin_names};
pub use options::{Message, Options};
pub use particles::AttributeType;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use render::DrawProbe;
#[cfg(feature = "viewer")]
pub use render::Layer;
pub use runtime::{Counts, Emitter, Event, InstanceId, Particles, Values};
