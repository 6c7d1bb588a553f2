//! Looks inside closures and the call stack.

use std::ffi::{CStr, c_int};

use mlua::{Function, Lua, ffi};

use crate::script::source::BUILT_IN;

/// The code behind a Lua closure.
pub struct Prototype {
    pub chunk: String,
    /// Its place among its chunk's functions, in the order that they end.
    pub index: usize,
    pub line: u32,
    pub parameters: usize,
    pub variadic: bool,
    pub upvalues: usize,
}

/// # Safety
/// `state` is live, and a negative `level` is the place of a function on its stack.
unsafe fn info(
    state: *mut ffi::lua_State,
    level: c_int,
    what: &CStr,
) -> Option<(ffi::lua_Debug, Option<String>)> {
    // SAFETY: `lua_Debug` is plain data; with "s", its `what` and `source` are C strings that Lua keeps.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        if ffi::lua_getinfo(state, level, what.as_ptr(), &mut info) == 0 {
            return None;
        }
        let chunk = (CStr::from_ptr(info.what) != c"C")
            .then(|| CStr::from_ptr(info.source).to_string_lossy()[1..].to_owned());
        Some((info, chunk))
    }
}

/// The chunk and line of each call that is in the script's own code, innermost first.
///
/// # Safety
/// `state` is live for as long as the result is used.
pub(super) unsafe fn user_frames(state: *mut ffi::lua_State) -> impl Iterator<Item = (String, u32)> {
    // SAFETY: the levels are not negative.
    let frames = (0..).map_while(move |level| unsafe { info(state, level, c"sl") });
    frames
        .filter_map(|(info, chunk)| Some((chunk?, info.currentline as u32)))
        .filter(|(chunk, _)| !chunk.starts_with(BUILT_IN))
}

/// Where the script called the Rust function that is running.
pub fn caller(lua: &Lua) -> Option<(String, u32)> {
    // SAFETY: the state is live, and this neither changes its stack nor raises an error.
    lua.exec_raw_lua(|raw| unsafe { user_frames(raw.state()) }.next())
}

/// `None` for a function that is not written in Lua.
pub fn prototype(lua: &Lua, function: &Function) -> Option<Prototype> {
    // SAFETY: there is room for the function, which is on top until it is popped. Nothing here raises an error.
    let (info, chunk) = lua.exec_raw_lua(|raw| unsafe {
        (ffi::lua_checkstack(raw.state(), 1) != 0).then(|| raw.push(function))?.ok()?;
        let found = info(raw.state(), -1, c"spau");
        ffi::lua_pop(raw.state(), 1);
        found
    })?;
    Some(Prototype {
        chunk: chunk?,
        index: info.bytecodeid as usize,
        line: info.linedefined as u32,
        parameters: info.nparams.into(),
        variadic: info.isvararg != 0,
        upvalues: info.nupvals.into(),
    })
}

/// The name of a closure's captured variable, from 0.
pub fn upvalue_name(lua: &Lua, function: &Function, index: usize) -> Option<String> {
    let mut name = None;
    // SAFETY: the function is alone on the protected call's stack. A name that is not null is a C
    // string that Lua keeps.
    unsafe {
        lua.exec_raw::<()>(function, |state| {
            let found = ffi::lua_getupvalue(state, 1, index as c_int + 1);
            name = found.as_ref().map(|found| CStr::from_ptr(found).to_string_lossy().into_owned());
        })
    }
    .ok()?;
    name
}
