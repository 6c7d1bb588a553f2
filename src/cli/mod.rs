//! The `ennead` command: one file for each subcommand.

mod adapters;
mod bench;
mod check;
mod failure;
mod flags;
mod new;
mod osc;
#[cfg(feature = "viewer")]
mod render;
mod run;
mod script;
mod sim;
mod timing;
mod watch;
mod watchdog;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::live::builtin_names;

/// A live-coding particle runtime. Write an effect in Lua, save it, and watch it change.
#[derive(Parser)]
#[command(name = "ennead", version, after_help = after_help())]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open an effect in the viewer, and reload it on each save
    Run(run::Args),
    /// Write a starter script, with completion for your editor
    New(new::Args),
    /// Load and run scripts, and tell how each hook runs
    Check(check::Args),
    /// Run an effect with no window, and print or save its state
    Sim(sim::Args),
    /// Save a picture, an animation or a flipbook, with no window
    #[cfg(feature = "viewer")]
    Render(render::Args),
    /// Time an effect's steps
    Bench(bench::Args),
    /// List the graphics adapters, from the one that is used by default
    #[cfg(feature = "viewer")]
    Adapters,
}

fn after_help() -> String {
    let names = builtin_names().collect::<Vec<_>>().join(", ");
    format!("With no command, the viewer opens on sphere_flow.\n\nBuilt-in effects: {names}")
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // The shells of Windows leave `*.lua` for the program to expand.
    #[cfg(windows)]
    let cli = Cli::parse_from(wild::args_os());
    #[cfg(not(windows))]
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => run::run(run::Args::parse_from(["run"])),
        // A window belongs to the main thread, and its scripts to others.
        Some(Command::Run(args)) => run::run(args),
        Some(Command::New(args)) => new::run(args),
        Some(Command::Check(args)) => with_a_deep_stack(|| check::run(args)),
        Some(Command::Sim(args)) => with_a_deep_stack(|| sim::run(args)),
        #[cfg(feature = "viewer")]
        Some(Command::Render(args)) => with_a_deep_stack(|| render::run(args)),
        Some(Command::Bench(args)) => with_a_deep_stack(|| bench::run(args)),
        #[cfg(feature = "viewer")]
        Some(Command::Adapters) => adapters::run(),
    };
    ExitCode::from(outcome.map_or_else(|error| failure::report(&error), |()| 0))
}

/// The main thread has 8 MiB elsewhere, but only 1 on Windows, which the deepest scripts all but fill.
fn with_a_deep_stack(command: impl FnOnce() -> anyhow::Result<()> + Send) -> anyhow::Result<()> {
    if !cfg!(windows) {
        return command();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, command)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
