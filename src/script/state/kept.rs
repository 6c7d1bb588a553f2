//! What `fx.keep` holds, and the copy of it that passes to the next load.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::Table;
use rustc_hash::FxHashMap;

use crate::effect::Place;

/// A value outside any Lua state. Numbers are held by their bits, so that NaN is the same as itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Plain {
    Nil,
    Bool(bool),
    Number(u64),
    Vector([u32; 3]),
    Rotation([u32; 4]),
    Text(Box<[u8]>),
    /// A table or a buffer, by the address that it had.
    Object(usize),
}

pub enum Contents {
    Table(Vec<(Plain, Plain)>),
    Buffer(Vec<u8>),
}

/// All that a script had kept at one moment.
#[derive(Default)]
pub(crate) struct Kept {
    pub(in crate::script) roots: BTreeMap<String, Plain>,
    pub(in crate::script) objects: FxHashMap<usize, Contents>,
}

#[derive(Default)]
pub struct Keeping {
    /// Each value by its name, with where it was asked for.
    pub values: BTreeMap<String, (mlua::Value, Place)>,
    /// What the last load had kept when this one began.
    pub offered: Arc<Kept>,
    /// The tables and buffers that have been made from that, by their old addresses.
    pub made: Option<Table>,
}
