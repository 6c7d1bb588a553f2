//! Particles in memory: their attributes, and pools that hold one column for each.

mod attribute;

pub use attribute::AttributeType;
pub(crate) use attribute::{Attribute, AttributeId, Column, Schema};
