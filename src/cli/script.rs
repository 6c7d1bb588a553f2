//! What a `SCRIPT` argument names.

use std::path::Path;

use crate::error::{Fault, FaultKind, Result};
use crate::live::Source;

/// A file if there is one, or else a built-in effect.
pub(super) fn find(script: &Path) -> Result<Source> {
    let is_bare = script.extension().is_none() && script.parent() == Some(Path::new(""));
    match script.to_str() {
        Some(name) if is_bare && !script.is_file() => Source::builtin(name).map_err(|unknown| {
            let hint = match script.with_extension("lua") {
                file if file.is_file() => format!("; did you mean '{}'?", file.display()),
                _ => format!(", and it is an {}", unknown.message()),
            };
            Fault::new(FaultKind::File, format!("there is no file '{name}'{hint}"))
        }),
        _ => Ok(Source::file(script)),
    }
}
