//! A safe face for Luau's objects, for as long as no Lua runs.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

use mlua::ffi;

use super::layout::{self, Header, Node, TaggedValue, UPVALUE_TAG};
use crate::kernel::Handle;
use crate::script::raw::ROTATION_TAG;

/// A value, as it was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Object(Object<'a>),
    /// A light userdata, or an integer.
    Other,
}

/// An object that is alive during `'a`, in which no Lua code runs and nothing changes it.
///
/// Every `unsafe` block below rests on that, and on a check of the object's tag before it is read as one
/// of `layout`'s structures. All that a live object refers to is alive as well, apart from the keys of
/// entries that are nil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object<'a>(NonNull<Header>, PhantomData<&'a ()>);

/// An object that is a table.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    array: &'a [TaggedValue],
    nodes: &'a [Node],
    boundary: c_int,
    pub metatable: Option<Object<'a>>,
}

impl<'a> Item<'a> {
    /// # Safety
    /// The slot is part of an [`Object`], and holds a value with that tag.
    #[inline(always)]
    pub(super) unsafe fn read(slot: &'a TaggedValue, tag: c_int) -> Item<'a> {
        // SAFETY: each tag sets the parts that are read for it, and those from strings on are objects.
        unsafe {
            match tag {
                ffi::LUA_TNUMBER => Item::Number(slot.contents.number),
                ffi::LUA_TVECTOR => {
                    Item::Vector([slot.contents.xy[0], slot.contents.xy[1], slot.z.assume_init()])
                }
                ffi::LUA_TNIL => Item::Nil,
                ffi::LUA_TBOOLEAN => Item::Bool(slot.contents.boolean != 0),
                ffi::LUA_TSTRING.. => Object::new(slot.contents.object).map_or(Item::Other, Item::Object),
                _ => Item::Other,
            }
        }
    }

    #[inline(always)]
    pub fn object(self) -> Option<Object<'a>> {
        if let Item::Object(object) = self { Some(object) } else { None }
    }
}

/// The value in a table's or a closure's slot.
#[inline(always)]
fn value(slot: &TaggedValue) -> Item<'_> {
    // SAFETY: slots are lent only from objects, and the tag is this one's own.
    unsafe { Item::read(slot, slot.tag) }
}

impl<'a> Object<'a> {
    /// # Safety
    /// The pointer is null, or as the type describes.
    #[inline(always)]
    unsafe fn new(pointer: *const Header) -> Option<Object<'a>> {
        NonNull::new(pointer.cast_mut()).map(|pointer| Object(pointer, PhantomData))
    }

    /// # Safety
    /// The address is zero, or that of an object as the type describes.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Option<Object<'a>> {
        // SAFETY: the caller's promise.
        unsafe { Object::new(std::ptr::with_exposed_provenance(address)) }
    }

    #[inline(always)]
    pub fn handle(self) -> Handle {
        Handle(self.0.expose_provenance())
    }

    /// One of Luau's type tags.
    #[inline(always)]
    pub fn tag(self) -> c_int {
        // SAFETY: see the type.
        unsafe { self.0.as_ref() }.tag.into()
    }

    #[inline(always)]
    fn cast<T>(self, tag: c_int) -> Option<*const T> {
        (self.tag() == tag).then_some(self.0.as_ptr().cast_const().cast())
    }

    #[inline(always)]
    pub fn table(self) -> Option<Table<'a>> {
        // SAFETY: see the type. An array is null only if it is empty, and there is always a node.
        unsafe {
            let table = &*self.cast::<layout::Table>(ffi::LUA_TTABLE)?;
            let array = NonNull::new(table.array).unwrap_or(NonNull::dangling());
            Some(Table {
                array: std::slice::from_raw_parts(array.as_ptr(), table.array_size as usize),
                nodes: std::slice::from_raw_parts(table.nodes, 1 << table.log_nodes),
                boundary: table.boundary,
                metatable: Object::new(table.metatable),
            })
        }
    }

    #[inline(always)]
    pub fn text(self) -> Option<&'a [u8]> {
        let text = self.cast::<layout::Text>(ffi::LUA_TSTRING)?;
        // SAFETY: see the type. The bytes follow the structure.
        Some(unsafe { std::slice::from_raw_parts((&raw const (*text).bytes).cast(), (*text).len as usize) })
    }

    #[inline(always)]
    pub fn buffer(self) -> Option<&'a [u8]> {
        let buffer = self.cast::<layout::Buffer>(ffi::LUA_TBUFFER)?;
        // SAFETY: see the type. The bytes follow the structure.
        Some(unsafe {
            std::slice::from_raw_parts((&raw const (*buffer).bytes).cast(), (*buffer).len as usize)
        })
    }

    #[inline(always)]
    pub fn rotation(self) -> Option<[f32; 4]> {
        let data = self.cast::<layout::Userdata>(ffi::LUA_TUSERDATA)?;
        // SAFETY: see the type. Userdata with that tag is made with four f32s.
        unsafe {
            (c_int::from((*data).tag) == ROTATION_TAG)
                .then(|| (&raw const (*data).data).cast::<[f32; 4]>().read())
        }
    }

    #[inline]
    fn lua_closure(self) -> Option<*const layout::Closure> {
        // SAFETY: see the type.
        self.cast::<layout::Closure>(ffi::LUA_TFUNCTION).filter(|&closure| unsafe { (*closure).is_c } == 0)
    }

    /// What the closures of one function in a Lua source have in common.
    #[inline]
    pub fn prototype(self) -> Option<NonZeroUsize> {
        // SAFETY: see the type.
        NonZeroUsize::new(unsafe { (*self.lua_closure()?).prototype }.addr())
    }

    #[inline]
    pub fn globals(self) -> Option<Object<'a>> {
        // SAFETY: see the type.
        unsafe { Object::new((*self.lua_closure()?).globals) }
    }

    #[inline]
    fn upvalue_slot(self, index: usize) -> Option<&'a TaggedValue> {
        let closure = self.lua_closure()?;
        // SAFETY: see the type. That many slots follow the structure.
        unsafe {
            let first = (&raw const (*closure).upvalues).cast::<TaggedValue>();
            std::slice::from_raw_parts(first, (*closure).upvalue_count.into()).get(index)
        }
    }

    /// A Lua closure's captured variable, from 0.
    #[inline]
    pub fn upvalue(self, index: usize) -> Option<Item<'a>> {
        let slot = self.upvalue_slot(index)?;
        // SAFETY: see the type. A shared slot points to its value.
        unsafe {
            let shared =
                (slot.tag == UPVALUE_TAG).then(|| &*(*slot.contents.object.cast::<layout::Upvalue>()).value);
            Some(value(shared.unwrap_or(slot)))
        }
    }

    /// Whether that variable is assigned anywhere. Luau gives a closure a copy of any other.
    #[inline]
    pub fn shares_upvalue(self, index: usize) -> bool {
        self.upvalue_slot(index).is_none_or(|slot| slot.tag == UPVALUE_TAG)
    }

    /// Whether it is a table that scripts cannot change.
    #[inline]
    pub fn is_frozen(self) -> bool {
        // SAFETY: see the type.
        self.cast::<layout::Table>(ffi::LUA_TTABLE).is_some_and(|table| unsafe { (*table).is_read_only } != 0)
    }
}

/// Where Luau starts to look for a number.
#[inline]
fn hash_of(number: f64) -> u32 {
    let mix = |word: u32, other: u32, shift: u32| (word ^ other >> shift).wrapping_mul(0x5bd1_e995);
    let (low, high) = (number.to_bits() as u32, (number.abs().to_bits() >> 32) as u32);
    let low = mix(low, high, 18);
    let high = mix(high, low, 22);
    mix(high, mix(low, high, 17), 19)
}

impl<'a> Table<'a> {
    /// Follows the chain that starts at `hash` to a key with that tag, for which `is_key` holds.
    #[inline(always)]
    fn find(self, hash: u32, tag: c_int, is_key: impl Fn(layout::Contents) -> bool) -> Item<'a> {
        let mut at = hash as usize & (self.nodes.len() - 1);
        loop {
            let node = &self.nodes[at];
            if node.key.tag & 15 == tag && is_key(node.key.contents) {
                return value(&node.value);
            } else if node.key.tag >> 4 == 0 {
                return Item::Nil;
            }
            at = at.wrapping_add_signed((node.key.tag >> 4) as isize);
        }
    }

    #[inline(always)]
    pub fn by_number(self, key: f64) -> Item<'a> {
        let index = key as i32;
        match self.array.get((index as usize).wrapping_sub(1)) {
            Some(slot) if f64::from(index) == key => value(slot),
            // SAFETY: the key's tag says that it is a number.
            _ => self.find(hash_of(key), ffi::LUA_TNUMBER, |own| unsafe { own.number } == key),
        }
    }

    /// Nil unless the key is a string.
    #[inline(always)]
    pub fn by_text(self, key: Object<'_>) -> Item<'a> {
        let Some(text) = key.cast::<layout::Text>(ffi::LUA_TSTRING) else { return Item::Nil };
        // SAFETY: see `Object`; and the key's tag says that it is a pointer, which is only compared.
        unsafe { self.find((*text).hash, ffi::LUA_TSTRING, |own| own.object == text.cast()) }
    }

    pub fn by_bool(self, key: bool) -> Item<'a> {
        // SAFETY: the key's tag says that it is a boolean.
        self.find(key.into(), ffi::LUA_TBOOLEAN, |own| (unsafe { own.boolean } != 0) == key)
    }

    /// Slots are numbered through the array, then the hash part, which is the order of `pairs`.
    pub fn slots(self) -> usize {
        self.array.len() + self.nodes.len()
    }

    #[inline(always)]
    pub fn value_in(self, slot: usize) -> Item<'a> {
        let node = || self.nodes.get(slot - self.array.len()).map(|node| &node.value);
        self.array.get(slot).or_else(node).map_or(Item::Nil, value)
    }

    #[inline(always)]
    pub fn key_in(self, slot: usize) -> Item<'a> {
        match slot.checked_sub(self.array.len()) {
            _ if self.value_in(slot) == Item::Nil => Item::Nil,
            None => Item::Number(slot as f64 + 1.0),
            // SAFETY: the entry is not nil, so its key is alive.
            Some(at) => unsafe { Item::read(&self.nodes[at].key, self.nodes[at].key.tag & 15) },
        }
    }

    /// The slots that hold a value.
    pub fn filled(self) -> impl Iterator<Item = usize> + 'a {
        (0..self.slots()).filter(move |&slot| self.value_in(slot) != Item::Nil)
    }

    /// What `#` gives. With holes that depends on Luau's way of searching, which this follows.
    pub fn length(self) -> usize {
        let (size, is_set) = (self.array.len(), |at: usize| self.array[at].tag != ffi::LUA_TNIL);
        let last = if self.boundary < 0 { self.boundary.unsigned_abs() as usize } else { size };
        // Tables without a hash part share a node whose key is nil.
        let has_hash_part = || self.nodes.len() > 1 || self.nodes[0].key.tag & 15 != ffi::LUA_TNIL;
        if size == 0 || (is_set(size - 1) && !has_hash_part()) {
            return size;
        }
        let nearby = || [last, if is_set(last - 1) { last + 1 } else { last - 1 }];
        let is_border =
            |&length: &usize| (1..size).contains(&length) && is_set(length - 1) && !is_set(length);
        if let Some(length) = (last < size).then(nearby).into_iter().flatten().find(is_border) {
            return length;
        } else if is_set(size - 1) {
            return size;
        }
        let (mut base, mut rest) = (0, size);
        while rest > 1 {
            base += if is_set(base + rest / 2) { rest / 2 } else { 0 };
            rest -= rest / 2;
        }
        base + usize::from(is_set(base))
    }
}
