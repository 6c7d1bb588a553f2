//! On whose behalf Lua is running on this thread, and what it can reach.

use std::cell::Cell;

use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Cursor;
use crate::effect::Hook;
use crate::error::{Fault, Result};
use crate::limits::Deadline;
use crate::math::random::Stream;
use crate::sim::{Controls, FindOriginal, Scripts, Simulator, Snapshot, World};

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
    World(&'a mut World, &'a mut Simulator, &'a mut dyn Scripts),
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

    /// Whether it runs for the simulation, as all that is in [`Phase::Hook`] does but an `each`.
    pub fn is_in_hook(&mut self) -> bool {
        self.phase == Phase::Hook && self.cursor().is_none_or(|cursor| cursor.call.hook != Hook::Each)
    }

    /// `None` while the script loads.
    pub fn controls(&mut self) -> Option<&mut Controls> {
        match &mut self.access {
            Access::Declarations => None,
            Access::World(world, ..) => Some(world.controls_mut()),
            Access::Controls(controls) => Some(controls),
            Access::Particle(cursor) => Some(cursor.controls()),
        }
    }

    /// Lends an emitter's snapshot. While the script loads there are no particles, and this gives `None`.
    #[inline]
    pub(super) fn look<R>(
        &mut self,
        emitter: usize,
        look: impl FnOnce(&mut Snapshot, FindOriginal<'_, '_>) -> Result<R>,
    ) -> Result<Option<R>> {
        match &mut self.access {
            Access::Declarations => Ok(None),
            Access::World(world, simulator, _) => world.look(emitter, simulator, look).map(Some),
            Access::Particle(Cursor { call, .. }) => {
                call.controls.snapshots.look(emitter, call.others, look).map(Some)
            }
            Access::Controls(_) => Err(Fault::script(
                "an argument of spawn or flow.sphere cannot look at particles; set a local in a handler, and return that",
            )),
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

#[inline]
pub fn require_running<R>(work: impl FnOnce(&mut Running<'_>) -> R) -> Result<R> {
    with_running(work).ok_or_else(|| Fault::script("no effect is running"))
}
