//! Reads of `p`'s built-in numbers and vectors, which Luau makes without a call frame.
//! `particle::index` gives the same values, and everything else.

use std::ffi::{CString, c_char, c_int, c_void};

use mlua::{Lua, ffi};

use super::stack::PARTICLE_TAG;
use super::{Cursor, with_running};
use crate::particles::{AttributeId, AttributeType, BUILT_IN_NAMES};

type Getter = unsafe extern "C" fn(particle: *mut c_void, result: *mut c_void);

// These are in Luau's `lua.h`, but `mlua` does not declare them.
unsafe extern "C-unwind" {
    fn lua_registeruserdatadirectfieldget(
        state: *mut ffi::lua_State,
        tag: c_int,
        field: *const c_char,
        getter: Getter,
    );
    fn lua_userdatadirectfield_setnumber(result: *mut c_void, number: f64);
    fn lua_userdatadirectfield_setvector(result: *mut c_void, x: f32, y: f32, z: f32);
    fn lua_userdatadirectfield_setnil(result: *mut c_void);
}

/// A getter cannot raise an error, so a `p` left over from a failed hook reads as nil.
///
/// # Safety
/// `result` is what Luau passed to a getter.
#[inline]
unsafe fn give<const N: usize>(result: *mut c_void, read: impl FnOnce(&Cursor<'_>) -> [f32; N]) {
    let value = with_running(|running| running.cursor().map(|cursor| read(cursor))).flatten();
    // SAFETY: these write one value to `result`.
    unsafe {
        match value.as_ref().map(|value| &value[..]) {
            Some(&[number]) => lua_userdatadirectfield_setnumber(result, number.into()),
            Some(&[x, y, z]) => lua_userdatadirectfield_setvector(result, x, y, z),
            _ => lua_userdatadirectfield_setnil(result),
        }
    }
}

unsafe extern "C" fn attribute<const ID: u16>(_: *mut c_void, result: *mut c_void) {
    let slot = const { AttributeId(ID).slot() };
    // SAFETY: Luau is calling this as a getter.
    unsafe {
        match slot.ty {
            AttributeType::Vector => give(result, |cursor| cursor.numbers(slot.columns::<3>())),
            _ => give(result, |cursor| cursor.numbers([slot.first()])),
        }
    }
}

unsafe extern "C" fn timing<const PROGRESS: bool>(_: *mut c_void, result: *mut c_void) {
    // SAFETY: Luau is calling this as a getter.
    unsafe { give(result, |cursor| [if PROGRESS { cursor.progress() } else { cursor.age() }]) }
}

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    macro_rules! getters {
        ($($id:ident)*) => {
            [$((BUILT_IN_NAMES[AttributeId::$id.0 as usize], attribute::<{ AttributeId::$id.0 }> as Getter)),*]
        };
    }
    let attributes =
        getters!(POSITION VELOCITY SPIN DIRECTION SIZE SCALE ANGLE ROLL FRAME COLOR ALPHA LIFETIME);
    for (name, getter) in
        attributes.into_iter().chain([("age", timing::<false> as Getter), ("progress", timing::<true>)])
    {
        let name = CString::new(name).map_err(mlua::Error::external)?;
        // SAFETY: the call is protected, Luau copies the name, and the tag is `p`'s alone.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                lua_registeruserdatadirectfieldget(state, PARTICLE_TAG, name.as_ptr(), getter)
            })?
        };
    }
    Ok(())
}
