//! `ennead new`: a first script, and completion for it in the user's editor.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cli::failure::usage;
use crate::live::{builtin_assets, builtin_text};
use crate::shell::Shell;

const STARTER: &str = include_str!("templates/starter.lua");

const ANNOTATIONS: &str = concat!(
    include_str!("../script/lua/annotations.lua"),
    include_str!("../script/lua/luau_annotations.lua")
);

/// The Lua language server reads both from the folder that the editor opens. It has no Luau, so the settings take
/// Lua 5.1, and silence it about the operators, numbers and escapes that Luau adds.
const EDITOR_FILES: [(&str, &str); 2] =
    [("ennead.d.lua", ANNOTATIONS), (".luarc.json", include_str!("templates/luarc.json"))];

#[derive(clap::Args)]
pub(super) struct Args {
    /// The script to write, such as sparks.lua; it must not exist yet
    file: PathBuf,
    /// Copy this built-in effect instead of the starter
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(super) fn run(Args { file, from }: Args) -> Result<()> {
    let text = from.as_deref().map_or(Ok(STARTER), builtin_text).map_err(|fault| usage(fault.message()))?;
    if let Some(folder) = file.parent() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    if !write_new(&file, text.as_bytes())? {
        bail!("{} already exists, and is left as it is", file.display());
    }
    let mut report = format!("wrote {}\n", file.display());
    for (name, bytes) in builtin_assets(from.as_deref().unwrap_or_default()) {
        let path = file.with_file_name(name);
        let verb = if write_new(&path, bytes)? { "wrote" } else { "kept" };
        report += &format!("{verb} {}\n", path.display());
    }
    for (name, text) in EDITOR_FILES {
        let path = file.with_file_name(name);
        if write_new(&path, text.as_bytes())? {
            report += &format!("wrote {} (for completion in your editor)\n", path.display());
        }
    }
    let quoted = Shell::USUAL.quote(file.display().to_string())?;
    Ok(writeln!(io::stdout(), "{report}Open it with: ennead run {quoted}")?)
}

/// Returns false, having touched nothing, if something is in the way.
fn write_new(path: &Path, bytes: &[u8]) -> Result<bool> {
    let written = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        Err(error) => Err(error),
        Ok(mut file) => file.write_all(bytes).inspect_err(|_| drop(std::fs::remove_file(path))),
    };
    written.map(|()| true).with_context(|| format!("cannot write {}", path.display()))
}
