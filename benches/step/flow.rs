//! The sphere flow at a million particles: native, in plain scalar Rust, and wholly in Lua.

use crate::measure::{Setup, at_least, at_most, cost, race, step};
use crate::scalar_flow::ScalarFlow;

const COUNT: usize = 1_000_000;
pub const NATIVE: &str = include_str!("../../scripts/sphere_flow.lua");

pub fn run() {
    let setup = Setup::new(COUNT, 8.5);
    let (mut native, mut shared) = (setup.load(NATIVE), Setup { threads: 2, ..setup }.load(NATIVE));
    // The same script, with its `flow.sphere` replaced.
    let mut in_lua = setup.load(&format!("{}\n{NATIVE}", include_str!("lua/flow.lua")));
    let mut interpreted_init = Setup { interpret: true, ..setup }.load(NATIVE);
    let mut scalar = ScalarFlow::new(COUNT);
    let [scalar, one, two, lua, slow_init] = race([
        &mut || scalar.step(),
        &mut || step(&mut native),
        &mut || step(&mut shared),
        &mut || step(&mut in_lua),
        &mut || step(&mut interpreted_init),
    ]);
    cost("scalar Rust", scalar);
    cost("flow.sphere, one thread", one);
    cost("flow.sphere, two threads", two);
    cost("wholly in Lua, one thread", lua);
    cost("flow.sphere with init interpreted", slow_init);
    at_least("times faster than scalar Rust", scalar / one, 12.0);
    at_least("two threads against one", one / two, 1.6);
    at_most("Lua against flow.sphere", lua / one, 1.1);
    crate::measure::ratio("share of the step that an interpreted init adds", 1.0 - one / slow_init);
    let bytes: usize = native.emitters().flat_map(|emitter| emitter.pools()).map(|pool| pool.bytes()).sum();
    at_most("bytes for each particle", bytes as f64 / step(&mut native) as f64, 100.0);
}
