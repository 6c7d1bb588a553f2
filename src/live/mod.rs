//! An effect that lives through edits: loading, reloading, seeking and watching for saves.
//!
//! An [`Effect`] is a runtime plus its `Recipe`, which holds all that is needed to make the same
//! run again. Every reload, restart and seek is a `Job` worked from a copy of the recipe, so it can
//! run on any thread and a failure changes nothing.

mod adoption;
mod builtins;
mod effect;
mod history;
mod job;
mod monitor;
mod osc;
mod playback;
mod recipe;
mod reloading;
mod saves;
pub(crate) mod session;
mod source;
mod stage;
mod watch;

pub use builtins::builtin_names;
pub(crate) use builtins::{builtin_assets, builtin_text};
pub use effect::Effect;
pub(crate) use job::Job;
pub(crate) use monitor::Monitor;
pub(crate) use osc::Osc;
pub(crate) use recipe::Recipe;
pub use source::Source;
pub use stage::{EffectId, Play, Stage};
use watch::Watcher;
