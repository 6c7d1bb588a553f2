//! The particles' side of a step. It knows scripts only through [`Scripts`] and [`Controls`].
//!
//! - `world` has the emitters, and `emitter` their pools. `order` takes them through a step, and
//!   `rollback` takes back the births of one that fails.
//! - `advance` takes live particles through the step, and `legs` ends and restarts those that are `due`.
//! - `schedule` says when births fall, `queue` holds those that were asked for, `children` queues
//!   those of `spawn`, `merge` puts them in order, `staging` lays them out as rows, and `births` makes them.
//!   `travel` has an emitter's velocity, which they may inherit.
//! - `plan` lists a kind's stages, and `sequence` takes a pool through them. For each pass, `bind`
//!   finds the inputs and the `key`, `link` fuses the programs, `machine` runs them, and `profile`
//!   shares out the time.
//! - `newborns`, `choice`, `motion`, `flow`, `spawn`, `restart`, `jumps` and `subnormals` are the
//!   programs of the built-in stages, made of `formulas`.
//! - Worlds share a `workshop`, and small emitters share pools as `crowds`. `seating` says which do, and `owners`
//!   has what differs among them.
//! - `grids` are the fields that particles read and add to.
//! - `snapshot` is what queries see of an emitter, and `readings` its fields by name. `sight` keeps
//!   snapshots current, from the emitters that `others` lends, and `lockstep` takes an emitter's own.
//! - `trail`, `draining` and `earlier` keep the past that only drawing reads.
//! - All this holds for pools on a graphics device too. `venue` says which emitters run there, and `device_pass` runs
//!   their passes. What those ask for stays there as a `batch`, by way of `broods` for `spawn`, as does `snapshot_there`.
//! - `nan` and `loss` find the hook that lost a position, and `carry` moves particles over a reload.

mod advance;
mod batch;
mod bind;
mod births;
mod broods;
mod carry;
mod children;
mod choice;
mod clock;
mod context;
mod controls;
mod crowds;
mod device_pass;
mod draining;
mod due;
mod earlier;
mod emitter;
mod entry;
mod flow;
pub(crate) mod formulas;
pub(crate) mod grids;
mod initial;
pub(crate) mod jumps;
mod key;
mod legs;
mod link;
mod linked;
mod lockstep;
mod lookahead;
mod loss;
mod machine;
mod merge;
mod motion;
mod nan;
mod nan_report;
mod newborns;
mod order;
mod original;
mod others;
mod owners;
mod plan;
mod profile;
mod queue;
pub(crate) mod readings;
mod restart;
mod rollback;
mod schedule;
mod scripts;
mod seating;
mod sequence;
mod sight;
mod snapshot;
mod snapshot_there;
mod spawn;
mod staging;
mod step;
mod subnormals;
mod trail;
mod travel;
mod venue;
mod workshop;
mod world;

pub(crate) use clock::{Clock, Now};
pub(crate) use controls::{Controls, Origin};
pub(crate) use crowds::{Attendance, Crowds};
pub(crate) use earlier::earlier_columns;
pub use emitter::Counts;
pub(crate) use emitter::EmitterState;
pub(crate) use flow::FLOW_ARGUMENTS;
pub(crate) use initial::InitialBirths;
pub(crate) use nan_report::NanReport;
pub(crate) use scripts::{Call, Code, EmitSite, Scripts};
pub(crate) use snapshot::{FindOriginal, Snapshot};
pub(crate) use trail::Ring;
pub(crate) use venue::Obstacle;
pub(crate) use workshop::Workshop;
pub(crate) use world::World;
