//! The leading fields of Luau's objects, as its `lobject.h` lays them out.

use std::ffi::{c_int, c_void};

/// Not public in Luau's API: the tag of a closure's reference to a variable that it shares.
pub(super) const UPVALUE_TAG: c_int = 16;

#[repr(C)]
pub(super) struct Header {
    pub tag: u8,
    _collector: [u8; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) union Contents {
    pub object: *const Header,
    pub number: f64,
    pub boolean: c_int,
    pub xy: [f32; 2],
}

/// A value, of which only the parts that its tag calls for are set.
#[repr(C)]
pub(super) struct TaggedValue {
    pub contents: Contents,
    pub z: std::mem::MaybeUninit<f32>,
    pub tag: c_int,
}

/// An entry of a table's hash part.
#[repr(C)]
pub(super) struct Node {
    pub value: TaggedValue,
    /// The low four bits of its `tag` are the tag. The rest is the distance to the next node of its chain.
    pub key: TaggedValue,
}

#[repr(C)]
pub(super) struct Table {
    _header: Header,
    _absent_metamethods: u8,
    pub is_read_only: u8,
    _is_safe_environment: u8,
    pub log_nodes: u8,
    _node_mask: u8,
    pub array_size: c_int,
    /// If negative, minus the length that was last found.
    pub boundary: c_int,
    pub metatable: *const Header,
    pub array: *mut TaggedValue,
    pub nodes: *const Node,
}

#[repr(C)]
pub(super) struct Text {
    _header: Header,
    _atom: i16,
    _next: *const c_void,
    pub hash: u32,
    pub len: u32,
    pub bytes: [u8; 0],
}

#[repr(C, align(8))]
pub(super) struct Data([u8; 0]);

#[repr(C)]
pub(super) struct Buffer {
    _header: Header,
    pub len: u32,
    pub bytes: Data,
}

#[repr(C)]
pub(super) struct Userdata {
    _header: Header,
    pub tag: u8,
    _len: c_int,
    _metatable: *const c_void,
    pub data: Data,
}

#[repr(C)]
pub(super) struct Closure {
    _header: Header,
    pub is_c: u8,
    pub upvalue_count: u8,
    _sizes: [u8; 2],
    _collector: *const c_void,
    pub globals: *const Header,
    /// This and what follows are there only if it is written in Lua.
    pub prototype: *const c_void,
    pub upvalues: [TaggedValue; 0],
}

#[repr(C)]
pub(super) struct Upvalue {
    _header: Header,
    _open: u8,
    pub value: *const TaggedValue,
}
