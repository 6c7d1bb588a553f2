//! What a `SCRIPT` argument names.

use std::path::Path;

use crate::assets::MAX_SCRIPT_BYTES;
use crate::error::{Fault, FaultKind, Result};
use crate::live::Source;

/// A file if there is one, or else a built-in effect.
pub(super) fn find(script: &Path) -> Result<Source> {
    let is_bare = script.extension().is_none() && script.parent() == Some(Path::new(""));
    match script.to_str() {
        Some(name) if is_bare && !script.is_file() => Source::builtin(name).map_err(|unknown| {
            let hint = match script.with_extension("lua") {
                file if file.is_file() => format!("; did you mean '{}'?", file.display()),
                _ => format!(" ({})", unknown.message()),
            };
            Fault::new(FaultKind::File, format!("there is no file '{name}'{hint}"))
        }),
        _ => Ok(Source::file(script)),
    }
}

/// As [`find`], for commands that follow saves. They outlast a broken script, but a path that leads
/// nowhere is a slip to report at once.
pub(super) fn find_editable(script: &Path) -> Result<Source> {
    let source = find(script)?;
    if !script.is_file() {
        source.0.read(source.0.main_path(), MAX_SCRIPT_BYTES)?;
        if let Some(name) = script.to_str() {
            return Source::editable_builtin(name);
        }
    }
    Ok(source)
}
