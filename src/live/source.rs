//! Where a script comes from.

use std::path::PathBuf;

use crate::assets::Files;
use crate::error::Result;
use crate::live::builtin_text;

/// A script to load: a file, a string or a built-in effect.
#[derive(Clone)]
pub struct Source(pub(crate) Files);

impl Source {
    /// The script at `path`, which is not read until it is loaded.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Files::on_disk(path))
    }

    /// A script held in a string. `name` stands for its path: errors cite it, and modules and
    /// assets are looked for beside it.
    pub fn text(name: impl Into<PathBuf>, text: &str) -> Self {
        Self(Files::in_memory(name, text))
    }

    /// One of the effects that [`builtin_names`](crate::builtin_names) lists.
    pub fn builtin(name: &str) -> Result<Self> {
        Ok(Self::text(format!("{name}.lua"), builtin_text(name)?))
    }
}
