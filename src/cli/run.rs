//! `ennead run`: the viewer.

use std::path::PathBuf;

use crate::cli::flags::RunFlags;
use crate::cli::script;

#[derive(clap::Parser)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    #[arg(default_value = "sphere_flow")]
    script: PathBuf,
    /// Never lower the resolution, bloom or anti-aliasing when frames are slow
    #[arg(long)]
    full_quality: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    show(args.flags.recipe(&script::find_editable(&args.script)?), args.full_quality)
}

#[cfg(feature = "viewer")]
fn show(recipe: crate::live::Recipe, keeps_full_quality: bool) -> anyhow::Result<()> {
    crate::viewer::run(recipe, keeps_full_quality, |fault| _ = crate::cli::failure::report_fault(fault))
}

#[cfg(not(feature = "viewer"))]
fn show(_: crate::live::Recipe, _: bool) -> anyhow::Result<()> {
    anyhow::bail!(
        "this build has no `viewer` feature; `ennead sim`, `check`, `bench` and `new` work without it"
    )
}
