//! The particles' side of a step. It knows scripts only through [`Scripts`] and [`Controls`].
//!
//! - `world` orders the step, `emitter` holds the pools, and `legs` ends and restarts legs.
//! - `schedule` says when births fall, `queue` holds those that were asked for, `births` makes them.
//! - `machine` runs a list of stages on a pool, fusing those that are programs into one pass.
//! - `formulas`, `motion`, `flow` and `spawn` are the built-in stages.
//! - `carry` moves particles over a reload.

mod births;
mod carry;
mod clock;
mod controls;
mod emitter;
mod flow;
pub(crate) mod formulas;
mod initial;
mod legs;
mod lookahead;
mod machine;
mod motion;
mod plan;
mod queue;
mod schedule;
mod scripts;
mod spawn;
mod trail;
mod world;

pub(crate) use clock::{Clock, Now};
pub(crate) use controls::{Controls, Origin};
pub use emitter::Counts;
pub(crate) use emitter::{EmitterState, NanReport};
pub(crate) use flow::FLOW_ARGUMENTS;
pub(crate) use initial::InitialBirths;
pub(crate) use scripts::{Call, Code, EmitSite, Scripts};
pub(crate) use world::World;
