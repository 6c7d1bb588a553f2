//! A steady step allocates nothing for each particle.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ennead::{Effect, Source, Value};

use crate::common::patient;

struct Counting;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call is passed on to the system's allocator, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that this thread has asked for so far.
pub fn allocated() -> usize {
    ALLOCATED.get()
}

/// The sphere flow once it is full: the bytes that a typical step allocates, and those of its pools.
fn steady_flow(count: usize) -> (usize, usize) {
    let mut options = patient();
    (options.threads, options.keep_previous) = (Some(1), true);
    let settings = [("count", Value::Number(count as f64)), ("lifetime", Value::Number(0.25))];
    let mut effect = Effect::load_with(Source::builtin("sphere_flow").unwrap(), options, &settings).unwrap();
    (0..40).for_each(|_| effect.step().unwrap());
    let mut allocated: [usize; 9] = std::array::from_fn(|_| {
        let before = ALLOCATED.get();
        effect.step().unwrap();
        ALLOCATED.get() - before
    });
    allocated.sort_unstable();
    (allocated[4], effect.emitters().flat_map(|emitter| emitter.pools()).map(|pool| pool.bytes()).sum())
}

#[test]
fn the_sphere_flow_is_small_and_steady() {
    let ((few, _), (many, pools)) = (steady_flow(2_000), steady_flow(20_000));
    assert_eq!(many, few);
    assert!(pools <= 100 * 20_000, "{pools}");
}
