//! Gathers from Luau's heap.

use mlua::ffi;

use super::object::{Item, Object, Table};
use crate::kernel::{Access, Encoding, Gather, Gathered, Heap, Kind, Payload};
use crate::math::color::parse_hex;

/// These bound the time of one gather, since the time limit is checked only between them.
const LONGEST_GAP: usize = 256;
const LONGEST_COLOR: usize = 64;

pub struct LuauHeap;

/// What a program takes an item for.
#[inline(always)]
pub(super) fn kind_of(item: Item<'_>) -> Kind {
    match item {
        Item::Nil => Kind::Nil,
        Item::Bool(true) => Kind::True,
        Item::Bool(false) => Kind::False,
        Item::Number(_) => Kind::Number,
        Item::Vector(_) => Kind::Vector,
        Item::Object(object) => match object.tag() {
            ffi::LUA_TTABLE => Kind::Table,
            ffi::LUA_TSTRING => Kind::Text,
            ffi::LUA_TBUFFER => Kind::Bytes,
            _ if object.rotation().is_some() => Kind::Rotation,
            ffi::LUA_TFUNCTION | ffi::LUA_TUSERDATA => Kind::Opaque,
            _ => Kind::Unreadable,
        },
        Item::Other => Kind::Unreadable,
    }
}

#[inline(always)]
fn found(item: Item<'_>) -> (Kind, Item<'_>) {
    (kind_of(item), item)
}

/// What a table holds under a key.
#[inline(always)]
pub(super) fn field<'a>(table: Table<'a>, item: Item<'a>) -> (Kind, Item<'a>) {
    match item {
        Item::Nil if table.metatable.is_some() => (Kind::Inherited, item),
        _ => found(item),
    }
}

#[inline(always)]
fn decode(bytes: &[u8], offset: f64, encoding: Encoding) -> Option<f64> {
    let bytes = bytes.get(offset as usize..).filter(|_| offset > -1.0)?;
    Some(match encoding {
        Encoding::I8 => i8::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::U8 => u8::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::I16 => i16::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::U16 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::I32 => i32::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::U32 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::F32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
        Encoding::F64 => f64::from_le_bytes(*bytes.first_chunk()?),
    })
}

/// The lanes of one gather.
struct BlockGather<'a> {
    payload: Payload,
    objects: &'a [u64],
    keys: &'a [u64],
    found: &'a mut Gathered,
}

impl<'a> BlockGather<'a> {
    /// # Safety
    /// Each object is none, or alive and unchanged during `'a`.
    #[inline(always)]
    unsafe fn fill(self, read: impl Fn(Object<'a>, u64) -> Option<(Kind, Item<'a>)>) {
        let BlockGather { payload, objects, keys, found: Gathered { kinds, words, components } } = self;
        // Each payload has a loop of its own.
        macro_rules! each_lane {
            (|$lane:ident, $item:ident| $store:expr) => {
                for ($lane, (&object, &key)) in (0..kinds.len()).zip(objects.iter().zip(keys)) {
                    // SAFETY: the caller's promise.
                    let found = unsafe { Object::at(object as usize) }.and_then(|object| read(object, key));
                    let (kind, $item) = found.unwrap_or((Kind::Nil, Item::Nil));
                    kinds[$lane] = kind as u32;
                    $store
                }
            };
        }
        let mut spread = |lane: usize, parts: &[f32]| {
            components.iter_mut().zip(parts).for_each(|(to, &part)| to[lane] = part)
        };
        match payload {
            Payload::Number(_) | Payload::None => {
                each_lane!(|lane, item| words[lane] =
                    if let Item::Number(number) = item { number.to_bits() } else { 0 })
            }
            Payload::Handle => {
                each_lane!(|lane, item| words[lane] =
                    item.object().map_or(0, |object| object.handle().0.get() as u64))
            }
            Payload::Vector => each_lane!(|lane, item| spread(
                lane,
                &if let Item::Vector(parts) = item { parts } else { [0.0; 3] }
            )),
            Payload::Rotation => each_lane!(|lane, item| spread(
                lane,
                &item.object().and_then(Object::rotation).unwrap_or_default()
            )),
        }
    }
}

impl Heap for LuauHeap {
    unsafe fn gather(
        &self,
        Gather { access, payload }: Gather,
        objects: &[u64],
        keys: &[u64],
        into: &mut Gathered,
    ) {
        let (lanes, number) = (BlockGather { payload, objects, keys, found: into }, f64::from_bits);
        let count = |count: usize| found(Item::Number(count as f64));
        // SAFETY: the caller vouches for the objects, and for the keys of `Field`.
        unsafe {
            match access {
                Access::Index => lanes.fill(
                    #[inline(always)]
                    |table, key| table.table().map(|table| field(table, table.by_number(number(key)))),
                ),
                Access::Field => lanes.fill(
                    #[inline(always)]
                    |table, key| {
                        let (table, key) = (table.table()?, Object::at(key as usize)?);
                        Some(field(table, table.by_text(key)))
                    },
                ),
                Access::Metatable => {
                    lanes.fill(|table, _| Some(found(Item::Object(table.table()?.metatable?))))
                }
                Access::Length => lanes.fill(|object, _| {
                    object
                        .table()
                        .map(Table::length)
                        .or_else(|| Some(object.text().or(object.buffer())?.len()))
                        .map(count)
                }),
                Access::NextSlot => lanes.fill(|table, from| {
                    let (table, from) = (table.table()?, number(from) as usize);
                    let is_stop =
                        |&slot: &usize| slot - from == LONGEST_GAP || table.value_in(slot) != Item::Nil;
                    (from..table.slots()).find(is_stop).map(count)
                }),
                Access::KeyInSlot => {
                    lanes.fill(|table, slot| Some(found(table.table()?.key_in(number(slot) as usize))))
                }
                Access::ValueInSlot => {
                    lanes.fill(|table, slot| Some(found(table.table()?.value_in(number(slot) as usize))))
                }
                Access::Decode(encoding) => lanes.fill(|bytes, offset| {
                    Some(found(Item::Number(decode(bytes.buffer()?, number(offset), encoding)?)))
                }),
                Access::Color => lanes.fill(|text, _| {
                    Some(found(Item::Vector(
                        parse_hex(
                            str::from_utf8(text.text().filter(|text| text.len() <= LONGEST_COLOR)?).ok()?,
                        )?
                        .into(),
                    )))
                }),
            }
        }
    }
}
