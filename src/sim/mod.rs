//! The particles' side of a step. It knows scripts only through [`Scripts`] and [`Controls`].
//!
//! Each of these uses only those before it. All of it holds for pools on a graphics device too.
//!
//! 1. `clock` gives the time, and `formulas` are the pieces of program that stages and hooks share.
//! 2. `grids` are the fields that particles read and add to, and `snapshots` what they see of each other.
//! 3. `controls` are what a script may change, and `scripts` what is asked of it.
//! 4. `stages` are the built-in rules of a step, as programs.
//! 5. `births` says when particles are born, and lays them out as rows.
//! 6. `passes` fuses stages and hooks, and runs them on a pool.
//! 7. `emitter` takes one emitter through a step, and `crowds` many small ones at once.
//! 8. `world` takes all those of a script through it, in order.

mod births;
mod clock;
mod controls;
mod crowds;
mod emitter;
pub(crate) mod formulas;
pub(crate) mod grids;
mod passes;
mod scripts;
mod snapshots;
mod stages;
mod world;

pub(crate) use clock::{Clock, Now};
pub(crate) use controls::initial::InitialBirths;
pub(crate) use controls::state::{Controls, Origin};
pub(crate) use crowds::{Crowds, LentMembers};
pub(crate) use emitter::earlier::earlier_columns;
pub(crate) use emitter::nan_report::NanReport;
pub use emitter::state::Counts;
pub(crate) use emitter::state::EmitterState;
pub(crate) use emitter::trail::Ring;
pub(crate) use passes::affinity::Obstacle;
pub(crate) use scripts::{Call, Code, EmitSite, Scripts};
pub(crate) use snapshots::readings;
pub(crate) use snapshots::snapshot::{FindOriginal, Snapshot};
pub(crate) use stages::flow::FLOW_ARGUMENTS;
pub(crate) use stages::jumps;
pub(crate) use world::simulator::Simulator;
pub(crate) use world::state::World;
