//! On whose behalf Lua is running on this thread, and the check that stops it in time.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::{Mutex, Once};
use std::time::Duration;

use mlua::{Function, Lua, ffi};
use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Cursor;
use super::inspect::user_frames;
use super::stack::{Stack, closure};
use crate::error::Fault;
use crate::limits::Deadline;
use crate::lock::lock;
use crate::math::random::Stream;
use crate::sim::{Controls, Scripts, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Load,
    Handler,
    Timeline,
    /// A hook, an `each`, or a function given as an argument to a native loop.
    Hook,
}

/// What the Lua code that is running can reach of the effect.
pub enum Access<'a> {
    /// The script is loading, so there are only its declarations.
    Declarations,
    /// A handler or a timeline, between passes. A restart in `each` runs hooks.
    World(&'a mut World, &'a mut dyn Scripts),
    /// A function given as an argument to a native loop.
    Controls(&'a mut Controls),
    /// A hook or an `each`.
    Particle(Cursor<'a>),
}

/// The context of one call from Rust into Lua. It lends to the Rust functions that Lua then calls.
pub struct Running<'a> {
    pub phase: Phase,
    /// `fx.time`.
    pub time: f64,
    pub deadline: &'a Deadline,
    /// The source of draws that are not a hook's.
    pub random: &'a mut Xoshiro256PlusPlus,
    pub access: Access<'a>,
    /// The last fault that a C function raised.
    pub raised: Option<Fault>,
    /// The chunk and line of the script's own code that was running when an error came, and
    /// the same for the nearest call from another chunk.
    pub failed_at: [Option<(String, u32)>; 2],
}

thread_local! {
    static RUNNING: Cell<*mut Running<'static>> = const { Cell::new(std::ptr::null_mut()) };
}

/// Puts back what was running, even when unwinding.
struct Restore(*mut Running<'static>);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

impl<'a> Running<'a> {
    #[inline]
    pub fn cursor(&mut self) -> Option<&mut Cursor<'a>> {
        if let Access::Particle(cursor) = &mut self.access { Some(cursor) } else { None }
    }

    /// `None` while the script loads.
    pub fn controls(&mut self) -> Option<&mut Controls> {
        match &mut self.access {
            Access::Declarations => None,
            Access::World(world, _) => Some(world.controls_mut()),
            Access::Controls(controls) => Some(controls),
            Access::Particle(cursor) => Some(cursor.controls()),
        }
    }

    /// Makes this what [`with_running`] sees while `work` runs.
    pub fn during<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let _restore = Restore(RUNNING.replace(std::ptr::from_mut(self).cast()));
        work()
    }

    pub fn with_stream<R>(&mut self, draw: impl FnOnce(&mut Stream) -> R) -> R {
        match self.cursor().and_then(Cursor::stream) {
            Some(stream) => draw(stream),
            None => draw(&mut Stream(self.random.next_u32())),
        }
    }
}

/// Gives `None` when no script is running, and to a call nested in another.
#[inline]
pub fn with_running<R>(work: impl FnOnce(&mut Running<'_>) -> R) -> Option<R> {
    let taken = Restore(RUNNING.replace(std::ptr::null_mut()));
    // SAFETY: a pointer is here only while `during` holds its target exclusively, and it is taken
    // out for this call, so the reference is unique. `work` is generic over the lifetime, so it
    // can keep nothing from inside.
    unsafe { taken.0.as_mut() }.map(work)
}

/// The interrupt of each live state. Luau would call it at every call and loop, which slows
/// hooks, so it is unset until a thread sets it, every few milliseconds.
static INTERRUPTS: Mutex<Vec<&'static AtomicPtr<()>>> = Mutex::new(Vec::new());

/// # Safety
/// The reference is not used after the state has closed.
unsafe fn interrupt_of(state: *mut ffi::lua_State) -> &'static AtomicPtr<()> {
    // SAFETY: the field is an aligned pointer, which Luau allows another thread to set.
    unsafe { AtomicPtr::from_ptr((&raw mut (*ffi::lua_callbacks(state)).interrupt).cast()) }
}

unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, collecting: c_int) {
    // An error may not be raised from inside the garbage collector.
    if collecting >= 0 {
        return;
    }
    // SAFETY: Luau calls this on the running state, where raising an error is allowed.
    unsafe {
        match with_running(|running| running.deadline.check()) {
            // The interrupt stays set, so `pcall` cannot outlast the deadline.
            Some(Err(fault)) => Stack::new(state).raise(fault),
            _ => interrupt_of(state).store(std::ptr::null_mut(), Relaxed),
        }
    }
}

/// Holds a state to its deadlines for as long as this lives.
pub struct Interrupter {
    interrupt: &'static AtomicPtr<()>,
    /// Keeps the state open.
    _lua: Lua,
}

impl Interrupter {
    pub fn new(lua: &Lua) -> Interrupter {
        static TICKER: Once = Once::new();
        TICKER.call_once(|| {
            let tick = || loop {
                std::thread::sleep(Duration::from_millis(20));
                crate::limits::tick();
                lock(&INTERRUPTS).iter().for_each(|field| field.store(interrupt as *mut (), Relaxed));
            };
            std::thread::Builder::new()
                .name("ennead-ticker".to_owned())
                .spawn(tick)
                .expect("a thread can be started");
        });
        // SAFETY: the reference is given up in `drop`, while `_lua` still holds the state open.
        let interrupt = unsafe { interrupt_of(lua.state()) };
        lock(&INTERRUPTS).push(interrupt);
        Interrupter { interrupt, _lua: lua.clone() }
    }
}

impl Drop for Interrupter {
    fn drop(&mut self) {
        lock(&INTERRUPTS).retain(|other| !std::ptr::eq(*other, self.interrupt));
    }
}

/// A handler for `xpcall` that notes where the error came. It allocates nothing in Lua, so it
/// works when memory has run out.
pub fn error_handler(lua: &Lua) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn handler(state: *mut ffi::lua_State) -> c_int {
        // SAFETY: Luau is calling this as a C function.
        let mut frames = unsafe { user_frames(state) };
        let place = frames.next();
        let caller = frames.find(|frame| place.as_ref().is_some_and(|place| place.0 != frame.0));
        with_running(|running| running.failed_at = [place, caller]);
        1
    }
    closure(lua, handler, ())
}
