//! Particles in memory: their attributes, and pools that hold one column for each.

mod attribute;
mod pool;

pub use attribute::AttributeType;
pub(crate) use attribute::{Attribute, AttributeId, BUILT_IN_NAMES, Column, Schema, Slot};
pub(crate) use pool::{Block, LANES, Pool, Words};
