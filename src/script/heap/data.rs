//! Makes read-only tables of a data file's values. Each record is a copy of one template, with its numbers
//! written in place: setting them through the API would take longer than reading the file.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use mlua::{Lua, Value, ffi};

use super::layout::{self, Node, TaggedValue};
use super::object::{Item, Object};
use crate::assets::{Cell, Contents, Records};
use crate::error::Result;
use crate::limits::Deadline;

/// Tables between looks at the time.
const CHECK_EVERY: usize = 1024;

/// About what the records take of Lua's memory, apart from their text.
pub fn size_in_lua(records: &Records) -> usize {
    let fields = match records.are_lists {
        true => records.names.len() * size_of::<TaggedValue>(),
        false => used_fields(records).next_power_of_two() * size_of::<Node>(),
    };
    // A table has one more pointer than `layout` shows, and a block of fields has one before it.
    records.count * (size_of::<TaggedValue>() + size_of::<layout::Table>() + 2 * size_of::<usize>() + fields)
}

fn used_fields(records: &Records) -> usize {
    records.is_used.iter().filter(|&&is_used| is_used).count()
}

pub fn to_lua(lua: &Lua, contents: &Contents, deadline: &Deadline) -> Result<Value> {
    let mut outcome = Ok(());
    // Nothing that is made here is garbage.
    lua.gc_stop();
    // SAFETY: `exec_raw` makes a protected call with an empty stack, as `Maker` requires.
    let value = unsafe {
        lua.exec_raw::<Value>((), |state| {
            let mut maker = Maker { state, deadline, tables: 0 };
            outcome = match contents {
                Contents::Records(records) => maker.push_records(records),
                Contents::Tree(cells) => maker.push_tree(&mut cells.iter()),
            };
        })
    };
    lua.gc_restart();
    outcome?;
    Ok(value?)
}

/// Works on the stack of a protected call, which catches the error of an allocation that fails. Every
/// `unsafe` block below rests on that, and on room having been made for what is pushed.
struct Maker<'a> {
    state: *mut ffi::lua_State,
    deadline: &'a Deadline,
    tables: usize,
}

impl Maker<'_> {
    #[inline(always)]
    fn count_table(&mut self) -> Result<()> {
        self.tables += 1;
        if self.tables.is_multiple_of(CHECK_EVERY) { self.deadline.check() } else { Ok(()) }
    }

    /// Pushes a value, or an empty table with room for what follows.
    fn push(&self, cell: Cell) {
        let state = self.state;
        // SAFETY: see the type. Luau refuses a size that is too large.
        unsafe {
            match cell {
                Cell::Nil => ffi::lua_pushnil(state),
                Cell::Flag(flag) => ffi::lua_pushboolean(state, flag.into()),
                Cell::Number(number) => ffi::lua_pushnumber(state, number),
                Cell::Vector([x, y, z]) => ffi::lua_pushvector(state, x, y, z),
                Cell::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
                Cell::List(length) => ffi::lua_createtable(state, length as c_int, 0),
                Cell::Object(length) => ffi::lua_createtable(state, 0, length as c_int),
            }
        }
    }

    /// The reader has bounded the depth.
    fn push_tree<'c>(&mut self, cells: &mut impl Iterator<Item = Cell<'c>>) -> Result<()> {
        let (state, cell) = (self.state, cells.next().unwrap_or(Cell::Nil));
        // SAFETY: see the type. Each call of this leaves one value, so the table is where it is sought.
        unsafe {
            ffi::luaL_checkstack(state, 1, std::ptr::null());
            self.push(cell);
            let (Cell::List(length) | Cell::Object(length)) = cell else { return Ok(()) };
            for index in 1..=length as c_int {
                self.count_table()?;
                self.push_tree(cells)?;
                if matches!(cell, Cell::List(_)) {
                    ffi::lua_rawseti_(state, -2, index);
                } else {
                    self.push_tree(cells)?;
                    ffi::lua_rawset(state, -3);
                }
            }
            ffi::lua_setreadonly(state, -1, 1);
        }
        Ok(())
    }

    /// Pushes the key of each field, then a table that has them. Gives the slot of each in that table.
    fn push_template(&self, records: &Records) -> Vec<Option<usize>> {
        let (state, width) = (self.state, records.names.len());
        let mut slots = vec![None; width];
        // SAFETY: see the type. The stack was empty, so a key's place is its field's, from 1. The template is
        // alive on the stack, and no Lua runs while it is read.
        unsafe {
            ffi::luaL_checkstack(state, width as c_int + 8, std::ptr::null());
            for (name, place) in records.names.iter().zip(1..) {
                self.push(if records.are_lists { Cell::Number(place.into()) } else { Cell::Text(name) });
            }
            let fields = used_fields(records) as u32;
            self.push(if records.are_lists { Cell::List(width as u32) } else { Cell::Object(fields) });
            for field in (0..width).filter(|&field| records.is_used[field]) {
                ffi::lua_pushvalue(state, field as c_int + 1);
                self.push(Cell::Number(field as f64));
                ffi::lua_rawset(state, -3);
            }
            let template = Object::at(ffi::lua_topointer(state, -1).expose_provenance());
            let template = template.and_then(Object::table).expect("the template is a table");
            for slot in template.filled() {
                if let Item::Number(field) = template.value_in(slot) {
                    slots[field as usize] = Some(slot);
                }
            }
        }
        slots
    }

    fn push_records(&mut self, records: &Records) -> Result<()> {
        let (state, slots) = (self.state, self.push_template(records));
        let template = slots.len() as c_int + 1;
        self.push(Cell::List(records.count as u32));
        let mut index = 0;
        for part in &records.parts {
            let mut cells = part.iter();
            while cells.len() > 0 {
                self.count_table()?;
                index += 1;
                // SAFETY: see the type. A copy has its template's slots, and keeps them, since it gains no key.
                unsafe {
                    ffi::lua_clonetable(state, template);
                    let record = ffi::lua_topointer(state, -1).cast::<layout::Table>();
                    for ((slot, key), cell) in slots.iter().zip(1..).zip(&mut cells) {
                        if slot.is_some_and(|slot| !write(record, slot, cell)) {
                            ffi::lua_pushvalue(state, key);
                            self.push(cell);
                            ffi::lua_rawset(state, -3);
                        }
                    }
                    ffi::lua_setreadonly(state, -1, 1);
                    ffi::lua_rawseti_(state, -2, index);
                }
            }
        }
        // SAFETY: see the type. The list is on top, and is left alone on the stack.
        unsafe {
            ffi::lua_setreadonly(state, -1, 1);
            ffi::lua_replace(state, 1);
            ffi::lua_settop(state, 1);
        }
        Ok(())
    }
}

/// Writes a value in place, unless it is an object, of which the collector must hear. Says whether it did.
///
/// # Safety
/// The table is alive, has that slot, and is not being read.
#[inline(always)]
unsafe fn write(table: *const layout::Table, slot: usize, cell: Cell) -> bool {
    let (contents, z, tag) = match cell {
        Cell::Number(number) => (layout::Contents { number }, 0.0, ffi::LUA_TNUMBER),
        Cell::Vector([x, y, z]) => (layout::Contents { xy: [x, y] }, z, ffi::LUA_TVECTOR),
        Cell::Nil => (layout::Contents { number: 0.0 }, 0.0, ffi::LUA_TNIL),
        _ => return false,
    };
    // SAFETY: the caller's promise. Slots are numbered through the array, then the hash part.
    unsafe {
        let value = match slot.checked_sub((*table).array_size as usize) {
            None => (*table).array.add(slot),
            Some(node) => &raw mut (*(*table).nodes.cast_mut().add(node)).value,
        };
        value.write(TaggedValue { contents, z: MaybeUninit::new(z), tag });
    }
    true
}

/// Luau lets garbage grow as large as what is alive, and does not collect when it meets the limit. So once
/// data fills much of the memory, the collector is set to finish within the room that is left.
pub fn pace_collector(lua: &Lua, limit: usize) -> Result<()> {
    const USUAL: f64 = 200.0;
    let used = lua.used_memory() as f64;
    let room = (limit as f64 / used - 1.0).max(0.01);
    // In percent: the heap at which a cycle begins, and the work done for each byte that is allocated.
    let (goal, speed) = ((100.0 + 40.0 * room).min(USUAL), (400.0 / room).max(USUAL));
    // SAFETY: these only set numbers in a live state.
    Ok(unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_gc(state, ffi::LUA_GCSETGOAL, goal as c_int);
            ffi::lua_gc(state, ffi::LUA_GCSETSTEPMUL, speed as c_int);
        })
    }?)
}
