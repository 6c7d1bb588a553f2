//! The check that stops Lua in time, and the note of where it stopped.

use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use mlua::{Function, Lua, ffi};

use super::inspect::user_frames;
use super::stack::{Stack, closure};
use super::with_running;
use crate::limits::Heartbeat;
use crate::lock::lock;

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

/// The thread that sets the interrupts. All states share one, which ends with the last of them.
struct Ticker {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Ticker {
    fn shared() -> Arc<Ticker> {
        static TICKER: Mutex<Weak<Ticker>> = Mutex::new(Weak::new());
        let mut shared = lock(&TICKER);
        let ticker = shared.upgrade().unwrap_or_else(|| Arc::new(Ticker::start()));
        *shared = Arc::downgrade(&ticker);
        ticker
    }

    fn start() -> Ticker {
        let (stop, stopped) = channel();
        let tick = move || {
            let heartbeat = Heartbeat::new();
            while stopped.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
                heartbeat.tick();
                lock(&INTERRUPTS).iter().for_each(|field| field.store(interrupt as *mut (), Relaxed));
            }
        };
        let thread = std::thread::Builder::new().name("ennead-ticker".to_owned()).spawn(tick);
        Ticker { stop, thread: Some(thread.expect("a thread can be started")) }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Holds a state to its deadlines for as long as this lives.
pub struct Interrupter {
    interrupt: &'static AtomicPtr<()>,
    /// Keeps the state open.
    _lua: Lua,
    _ticker: Arc<Ticker>,
}

impl Interrupter {
    pub fn new(lua: &Lua) -> Interrupter {
        let ticker = Ticker::shared();
        // SAFETY: the reference is given up in `drop`, while `_lua` still holds the state open.
        let interrupt = unsafe { interrupt_of(lua.state()) };
        lock(&INTERRUPTS).push(interrupt);
        Interrupter { interrupt, _lua: lua.clone(), _ticker: ticker }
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
        // The library may have caught the time limit's error, only to meet it again in code of its own.
        if place.is_some() {
            with_running(|running| running.failed_at = [place, caller]);
        }
        1
    }
    closure(lua, handler, ())
}
