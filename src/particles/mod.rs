//! Particles in memory: their attributes, and pools that hold one column for each.

mod attribute;
mod fragment;
mod members;
mod pool;
mod rows;
mod slabs;
mod spare;
mod storage;

pub use attribute::AttributeType;
pub(crate) use attribute::{Attribute, AttributeId, BUILT_IN_NAMES, Column, Schema, Slot};
pub(crate) use fragment::{FRAGMENT_ALPHA, FRAGMENT_COLOR, FRAGMENT_FIELDS};
pub(crate) use members::{MEMBERS, Member};
pub(crate) use pool::{Pool, Words};
pub(crate) use rows::{RowSet, Test};
pub(crate) use spare::SparePools;
pub(crate) use storage::{Block, LANES, prefetch, prefetch_all};
