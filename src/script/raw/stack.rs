//! A safe face for the arguments and results of one call from Lua.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use mlua::{IntoLuaMulti, Lua, Table, Value, ffi};

use super::with_running;
use crate::error::{Fault, Result};
use crate::particles::AttributeType;

/// Tags our kinds of userdata. `mlua` leaves its own untagged.
pub const ROTATION_TAG: c_int = 100;
/// `p` has this while a hook is running, which turns on the fast reads in `direct`.
pub(super) const PARTICLE_TAG: c_int = 101;

/// Plain data that Lua holds as a userdata.
///
/// # Safety
/// No other type has its tag, which is above `PARTICLE_TAG`.
pub unsafe trait Tagged: Copy {
    const TAG: c_int;

    /// Call it once for each state, before any is made.
    fn register(lua: &Lua, metatable: Table) -> mlua::Result<()> {
        // SAFETY: the metatable is on top of the protected call's stack.
        unsafe { lua.exec_raw(metatable, |state| ffi::lua_setuserdatametatable(state, Self::TAG)) }
    }
}

/// A value on the stack. Text borrows from the stack, which keeps it from the collector.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Rotation([f32; 4]),
    Text(&'a [u8]),
    Table,
    Other,
}

impl Item<'_> {
    #[inline(always)]
    pub fn plain(ty: AttributeType, [x, y, z, w]: [f32; 4]) -> Self {
        match ty {
            AttributeType::Number => Item::Number(x.into()),
            AttributeType::Vector => Item::Vector([x, y, z]),
            AttributeType::Rotation => Item::Rotation([x, y, z, w]),
            AttributeType::Bool => Item::Bool(x != 0.0),
        }
    }
}

/// The stack of a C function that Luau has called, or of a protected call.
///
/// Every `unsafe` block below rests on that: the state is live and belongs to this thread, errors
/// that the API raises are caught by a caller, and Luau makes room for what is pushed. Only
/// [`each_pair`](Self::each_pair) takes values off, and it needs `&mut`, so no lent string is lost.
///
/// A place counts from 1, or is an [`upvalue`]. `'call` keeps one call's stack from being swapped for another's.
pub(super) struct Stack<'call>(*mut ffi::lua_State, PhantomData<*mut &'call ()>);

/// Luau gives nil for a place past the top, but does not check one that counts down from it.
#[inline(always)]
fn checked(at: c_int) -> c_int {
    assert!(at > 0 || at <= upvalue(1));
    at
}

impl Stack<'_> {
    /// # Safety
    /// `state` is as the type describes, and nothing else takes values off it, for as long as the `Stack` is used.
    pub unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Stack(state, PhantomData)
    }

    /// Runs `read` with `args` as the whole stack.
    pub fn with<R>(
        lua: &Lua,
        args: impl IntoLuaMulti,
        read: impl FnOnce(&mut Stack) -> Result<R>,
    ) -> Result<R> {
        let mut result = None;
        // SAFETY: `exec_raw` makes a protected call, whose stack holds `args`.
        unsafe { lua.exec_raw::<()>(args, |state| result = Some(read(&mut Stack::new(state))))? };
        result.unwrap_or_else(|| Err(Fault::script("Lua did not make the call")))
    }

    /// The one value that `push` pushes.
    pub fn make(lua: &Lua, push: impl FnOnce(&Stack) -> c_int) -> Result<Value> {
        // SAFETY: `exec_raw` makes a protected call.
        Ok(unsafe { lua.exec_raw((), |state| _ = push(&Stack::new(state)))? })
    }

    pub fn len(&self) -> c_int {
        // SAFETY: see the type.
        unsafe { ffi::lua_gettop(self.0) }
    }

    #[inline(always)]
    pub fn get(&self, at: c_int) -> Item<'_> {
        let (state, at) = (self.0, checked(at));
        // SAFETY: see the type. Each pointer is read as the type that Luau has just reported, and
        // only `push` makes userdata with that tag.
        unsafe {
            match ffi::lua_type(state, at) {
                ffi::LUA_TNUMBER => Item::Number(ffi::lua_tonumber(state, at)),
                ffi::LUA_TVECTOR => Item::Vector(ffi::lua_tovector(state, at).cast::<[f32; 3]>().read()),
                ffi::LUA_TNIL | ffi::LUA_TNONE => Item::Nil,
                ffi::LUA_TBOOLEAN => Item::Bool(ffi::lua_toboolean(state, at) != 0),
                ffi::LUA_TTABLE => Item::Table,
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, at, &mut length);
                    Item::Text(std::slice::from_raw_parts(start.cast(), length))
                }
                _ => ffi::lua_touserdatatagged(state, at, ROTATION_TAG)
                    .cast::<[f32; 4]>()
                    .as_ref()
                    .map_or(Item::Other, |q| Item::Rotation(*q)),
            }
        }
    }

    /// The number that `lua_Callbacks::useratom` gave a string; negative for any other value.
    #[inline]
    pub fn atom(&self, at: c_int) -> c_int {
        let mut atom = -1;
        // SAFETY: see the type.
        unsafe { ffi::lua_tostringatom(self.0, checked(at), &mut atom) };
        atom
    }

    /// In a `__namecall`, the name of the method.
    pub fn method_name(&self) -> &[u8] {
        // SAFETY: see the type. The name is null or a C string, which the calling function keeps alive.
        unsafe {
            ffi::lua_namecallatom(self.0, std::ptr::null_mut())
                .as_ref()
                .map_or(&[], |name| CStr::from_ptr(name).to_bytes())
        }
    }

    /// Gives the userdata at `at`, which is `p`, its tag or none.
    pub fn retag(&self, at: c_int, tag: c_int) {
        assert!(tag == PARTICLE_TAG || tag == 0);
        // SAFETY: see the type, and the check. No tag of ours has a destructor.
        unsafe {
            if ffi::lua_type(self.0, checked(at)) == ffi::LUA_TUSERDATA {
                ffi::lua_setuserdatatag(self.0, at, tag);
            }
        }
    }

    pub fn has_tag(&self, at: c_int, tag: c_int) -> bool {
        // SAFETY: see the type.
        unsafe { ffi::lua_userdatatag(self.0, checked(at)) == tag }
    }

    #[inline]
    pub fn tagged<T: Tagged>(&self, at: c_int) -> Option<T> {
        // SAFETY: see the type. Only `push_tagged` makes userdata with that tag.
        unsafe { ffi::lua_touserdatatagged(self.0, checked(at), T::TAG).cast::<T>().as_ref().copied() }
    }

    /// Replaces what a userdata of that type holds.
    #[inline]
    pub fn set_tagged<T: Tagged>(&self, at: c_int, value: T) {
        // SAFETY: as in `tagged`, which lends nothing.
        if let Some(held) =
            unsafe { ffi::lua_touserdatatagged(self.0, checked(at), T::TAG).cast::<T>().as_mut() }
        {
            *held = value;
        }
    }

    #[inline]
    pub fn push_tagged<T: Tagged>(&self, value: T) -> c_int {
        const { assert!(align_of::<T>() <= 8) };
        // SAFETY: see the type. A new userdata has the size asked for, and is aligned to 8.
        unsafe {
            ffi::lua_newuserdatataggedwithmetatable(self.0, size_of::<T>(), T::TAG).cast::<T>().write(value)
        };
        1
    }

    pub fn raw_equal(&self, a: c_int, b: c_int) -> bool {
        // SAFETY: see the type.
        unsafe { ffi::lua_rawequal(self.0, checked(a), checked(b)) != 0 }
    }

    /// A value in words, for an error.
    pub fn describe(&self, at: c_int) -> String {
        match self.get(at) {
            Item::Nil => "nil".to_owned(),
            Item::Bool(flag) => flag.to_string(),
            Item::Number(number) => format!("the number {number}"),
            Item::Vector(_) => "a vec3".to_owned(),
            Item::Rotation(_) => "a quat".to_owned(),
            Item::Text(_) => format!("the string \"{}\"", self.name(at)),
            // SAFETY: see the type; the name is a C string that Lua keeps.
            _ => format!("a {}", unsafe { CStr::from_ptr(ffi::luaL_typename(self.0, at)) }.to_string_lossy()),
        }
    }

    pub fn is_function(&self, at: c_int) -> bool {
        // SAFETY: see the type.
        unsafe { ffi::lua_type(self.0, checked(at)) == ffi::LUA_TFUNCTION }
    }

    /// A key in words, for an error.
    pub fn name(&self, at: c_int) -> String {
        match self.get(at) {
            Item::Text(text) => String::from_utf8_lossy(&text[..text.len().min(80)]).into_owned(),
            Item::Number(number) => number.to_string(),
            _ => self.describe(at),
        }
    }

    /// Pushes a value, and returns 1 for the count of results.
    #[inline(always)]
    pub fn push(&self, item: Item<'_>) -> c_int {
        let state = self.0;
        // SAFETY: see the type. A new userdata has the size asked for, and is aligned to 8.
        unsafe {
            match item {
                Item::Number(number) => ffi::lua_pushnumber(state, number),
                Item::Vector([x, y, z]) => ffi::lua_pushvector(state, x, y, z),
                Item::Bool(flag) => ffi::lua_pushboolean(state, flag.into()),
                Item::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
                Item::Rotation(q) => ffi::lua_newuserdatataggedwithmetatable(state, 16, ROTATION_TAG)
                    .cast::<[f32; 4]>()
                    .write(q),
                Item::Nil | Item::Table | Item::Other => ffi::lua_pushnil(state),
            }
        }
        1
    }

    pub fn push_copy(&self, at: c_int) -> c_int {
        // SAFETY: see the type.
        unsafe { ffi::lua_pushvalue(self.0, checked(at)) };
        1
    }

    /// Pushes the raw value that the table at `table` has for the key at `key`. Says whether it has one.
    pub fn push_field(&self, table: c_int, key: c_int) -> bool {
        assert!(matches!(self.get(table), Item::Table));
        self.push_copy(key);
        // SAFETY: see the type, and the assertion. It replaces only the copy, which was never lent.
        unsafe { ffi::lua_rawget(self.0, table) != ffi::LUA_TNIL }
    }

    /// Calls `visit` with the places of each key and value of the table at `at`.
    pub fn each_pair(
        &mut self,
        at: c_int,
        mut visit: impl FnMut(&mut Self, c_int, c_int) -> Result<()>,
    ) -> Result<()> {
        assert!(matches!(self.get(at), Item::Table));
        let (top, mut cursor) = (self.len(), 0);
        loop {
            // SAFETY: see the type, and the assertion. `visit` can take off only what it has pushed.
            cursor = unsafe { ffi::lua_rawiter(self.0, at, cursor) };
            if cursor < 0 {
                return Ok(());
            }
            visit(self, top + 1, top + 2)?;
            // SAFETY: see the type. `self` is borrowed exclusively, so nothing above `top` is lent.
            unsafe { ffi::lua_settop(self.0, top) };
        }
    }

    /// Raises the fault as an ordinary Lua error, remembering it so that its kind survives.
    #[cold]
    pub fn raise(&self, fault: Fault) -> ! {
        // SAFETY: see the type. Luau unwinds with a C++ exception, which runs our destructors.
        unsafe {
            self.push(Item::Text(fault.message().as_bytes()));
            with_running(|running| running.raised = Some(fault));
            ffi::lua_error(self.0)
        }
    }
}

/// Makes a C function from a function of a [`Stack`] that returns how many results it pushed.
macro_rules! c_function {
    ($body:expr) => {{
        unsafe extern "C-unwind" fn entry(state: *mut mlua::ffi::lua_State) -> std::ffi::c_int {
            // SAFETY: Luau is calling this as a C function.
            let stack = &mut unsafe { $crate::script::raw::stack::Stack::new(state) };
            $body(&mut *stack).unwrap_or_else(|fault| stack.raise(fault))
        }
        entry as mlua::ffi::lua_CFunction
    }};
}
pub(super) use c_function;

/// A closure of a function from [`c_function`], which finds `upvalues` at [`upvalue`].
pub(super) fn closure(
    lua: &Lua,
    function: ffi::lua_CFunction,
    upvalues: impl IntoLuaMulti,
) -> mlua::Result<mlua::Function> {
    // SAFETY: the protected call's stack holds just the upvalues, and `function` keeps to `Stack`.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, function, ffi::lua_gettop(state))) }
}

/// The place of a closure's upvalue, from 1.
pub(super) fn upvalue(number: c_int) -> c_int {
    ffi::lua_upvalueindex(number)
}
