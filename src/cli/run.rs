//! `ennead run`: the viewer.

use std::path::PathBuf;

use crate::cli::flags::RunFlags;
use crate::cli::script;

#[derive(clap::Parser)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    #[arg(default_value = "sphere_flow")]
    script: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    show(args.flags.recipe(&script::find_editable(&args.script)?))
}

#[cfg(feature = "viewer")]
fn show(recipe: crate::live::Recipe) -> anyhow::Result<()> {
    crate::viewer::run(recipe, |fault| _ = crate::cli::failure::report_fault(fault))
}

#[cfg(not(feature = "viewer"))]
fn show(_: crate::live::Recipe) -> anyhow::Result<()> {
    anyhow::bail!(
        "this build has no `viewer` feature; `ennead sim`, `check`, `bench` and `new` work without it"
    )
}
