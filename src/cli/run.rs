//! `ennead run`: the viewer.

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::flags::{self, RunFlags};
use crate::cli::osc::OscFlag;
use crate::cli::script;
use crate::live::Recipe;

#[derive(clap::Parser)]
pub(super) struct Args {
    /// A script's path, or the name of a built-in effect
    #[arg(default_value = "sphere_flow")]
    script: PathBuf,
    /// Never lower the resolution, bloom or anti-aliasing when frames are slow
    #[arg(long)]
    full_quality: bool,
    /// Run unattended: full screen, with no panels or cursor, and starting again after an error. Ctrl+Q ends it
    #[arg(long)]
    show: bool,
    /// The size of the window; with --show, in place of the full screen [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = flags::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    osc: OscFlag,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) fn run(args: Args) -> Result<()> {
    open(args.flags.recipe(&script::find_editable(&args.script)?), &args)
}

#[cfg(feature = "viewer")]
fn open(recipe: Recipe, args: &Args) -> Result<()> {
    let setup = crate::viewer::Setup {
        keeps_full_quality: args.full_quality,
        is_show: args.show,
        size: args.size,
        osc: args.osc.listen()?,
        report: |fault| _ = crate::cli::failure::report_fault(fault),
    };
    crate::viewer::run(recipe, setup)
}

#[cfg(not(feature = "viewer"))]
fn open(_: Recipe, _: &Args) -> Result<()> {
    anyhow::bail!(
        "this build has no `viewer` feature; `ennead sim`, `check`, `bench` and `new` work without it"
    )
}
