//! Between objects in place and `mlua`'s values, by way of a table with one slot.

use mlua::{Lua, Table, Value, ffi};

use super::layout::{self, Contents, TaggedValue};
use super::object::{Item, Object};

#[derive(Clone)]
pub struct Bridge(Table);

impl Bridge {
    pub fn new(lua: &Lua) -> mlua::Result<Bridge> {
        lua.create_sequence_from([false]).map(Bridge)
    }

    fn slot(&self) -> *mut TaggedValue {
        // SAFETY: `to_pointer` gives a table's own address, and the table is alive.
        unsafe { (*self.0.to_pointer().cast::<layout::Table>()).array }
    }

    /// # Safety
    /// No Lua code runs during `'a`, and something keeps the value alive until then.
    pub unsafe fn item<'a>(&self, value: &Value) -> Item<'a> {
        if self.0.raw_set(1, value).is_err() {
            return Item::Other;
        }
        // SAFETY: the table was made with one slot and never grows. The caller vouches for what it holds.
        // Clearing the tag lets go of the value, and needs no barrier.
        unsafe {
            let item = Item::read(&*self.slot(), (*self.slot()).tag);
            (*self.slot()).tag = ffi::LUA_TNIL;
            item
        }
    }

    pub fn value(&self, object: Object<'_>) -> Option<Value> {
        let contents = Contents { object: std::ptr::with_exposed_provenance(object.handle().0.get()) };
        // SAFETY: as in `item`. The object is alive, and is in the slot only until `mlua` has a reference of
        // its own, so the collector need not hear of the write.
        unsafe {
            ((*self.slot()).contents, (*self.slot()).tag) = (contents, object.tag());
            let value = self.0.raw_get(1);
            (*self.slot()).tag = ffi::LUA_TNIL;
            value.ok()
        }
    }

    /// A table that keeps the objects alive, and so their addresses from being used for others. `None` if
    /// Lua's memory is used up.
    pub fn keep<'a>(&self, lua: &Lua, objects: impl IntoIterator<Item = Object<'a>>) -> Option<Table> {
        let kept = lua.create_table().ok()?;
        objects.into_iter().try_for_each(|object| kept.raw_push(self.value(object)?).ok())?;
        Some(kept)
    }
}
