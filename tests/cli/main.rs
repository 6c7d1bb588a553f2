//! The command line keeps its promises: its output, its files and its exit status.

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod export;
mod failures;
mod new;
mod watch;

/// Ten births a second, which all outlive any test.
const STEADY: &str = "fx.emitter { name = 'e', rate = 10, init = { lifetime = math.huge } }";

/// A search of 10^14 comparisons, in one call that never returns to Lua.
const UNINTERRUPTIBLE: &str = "string.find(string.rep('a', 2e7), string.rep('a', 1e7) .. 'b', 1, true)";
