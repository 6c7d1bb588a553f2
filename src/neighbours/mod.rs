//! Finding particles by place and by id. Nothing here depends on the order of a pool's rows, so a search
//! gives the same particles in the same order in every mode.
//!
//! - `cloud` is the places and ids that are searched, and `points` builds their indexes on first use.
//! - `cells` is a sorted grid, which lists all that lie within a radius, and a `shortlist` of them
//!   serves several searches. `tree` finds the nearest.
//! - `indexes` builds the same on a graphics device.
//! - `spread` measures a cloud in spite of strays, and `request` is what a program asks to see.

mod cells;
mod cloud;
mod indexes;
mod points;
mod request;
mod shortlist;
mod spread;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use cells::{Found, Listed, Resume};
pub(crate) use cloud::{Copied, Probe};
pub(crate) use indexes::Indexes;
pub(crate) use points::Points;
pub(crate) use request::{Fact, Field, Part, Request, Total};
pub(crate) use shortlist::Shortlist;
pub(crate) use spread::order_by_place;

/// The row that stands for no particle.
pub(crate) const NO_ROW: u32 = u32::MAX;
