//! A running effect: a main script and the instances that it plays, each a `player` with a world of its own.
//!
//! - `running` has the step and the swap of a reload, with `input` and `poses`.
//! - `instances` are the effects within it, which a host plays through `hosting` and hears of as `events`.
//! - `inspection` lends the `view`s of its particles, and the `report` of its hooks.

mod events;
mod first_births;
mod hosting;
mod input;
mod inspection;
mod instances;
mod player;
mod poses;
mod report;
mod running;
#[cfg(test)]
mod tests;
mod view;

pub use self::events::{Event, InstanceId};
pub(crate) use self::input::Input;
pub(crate) use self::report::{GpuReport, HookReport, Mode};
pub(crate) use self::running::Runtime;
pub use self::view::{Emitter, Particles, Values};
pub(crate) use self::view::{ShownObject, vector_at};
pub(crate) use crate::script::{
    BoundPixel, Command, Cue, Kept, LoadedScript, PixelState, Script, ScriptCosts, Template,
};
pub use crate::sim::Counts;
pub(crate) use crate::sim::NanReport;
