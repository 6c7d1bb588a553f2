//! The command line keeps its promises: its output, its files and its exit status.

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod export;
mod failures;
mod machine_code;
mod new;
mod osc;
mod sources;
mod watch;

/// Ten births a second, which all outlive any test.
const STEADY: &str = "fx.emitter { name = 'e', rate = 10, init = { lifetime = math.huge } }";

/// Compares 300 GB of text. Luau looks at the time only in loops and calls, and this has neither.
fn uninterruptible() -> String {
    format!("local a = string.rep('a', 1e8) local b, less = a .. 'b' {}", "less = a < b ".repeat(3000))
}
