//! A steady step allocates nothing for each particle.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ennead::{Effect, Options, Source, Value};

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

#[test]
fn the_sphere_flow_is_small_and_steady() {
    const COUNT: usize = 20_000;
    let mut options = Options::default();
    (options.threads, options.keep_previous) = (Some(1), true);
    let settings = [("count", Value::Number(COUNT as f64)), ("lifetime", Value::Number(0.25))];
    let mut effect = Effect::load_with(Source::builtin("sphere_flow").unwrap(), options, &settings).unwrap();
    (0..40).for_each(|_| effect.step().unwrap());
    let allocated = (0..9).map(|_| {
        let before = ALLOCATED.get();
        effect.step().unwrap();
        ALLOCATED.get() - before
    });
    let mut allocated: Vec<usize> = allocated.collect();
    allocated.sort_unstable();
    // Some 1,300 are born and die in each step, so even a byte for each of those would show.
    assert!(allocated[4] < 1300, "{allocated:?}");
    let bytes: usize = effect.emitters().flat_map(|emitter| emitter.pools()).map(|pool| pool.bytes()).sum();
    assert!(bytes <= 100 * COUNT, "{bytes}");
}
