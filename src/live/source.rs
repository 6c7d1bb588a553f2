//! Where a script comes from.

use std::path::PathBuf;

use crate::assets::{Files, MemoryFiles};
use crate::error::Result;
use crate::live::{builtin_assets, builtin_text};

/// A script to load: a file on disk or in memory, a string or a built-in effect.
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

    /// The script called `name` in `files`. Its modules, assets and effects come from there too, and
    /// the disk is never touched. To an effect that watches, a change to `files` is a save.
    ///
    /// ```
    /// use ennead::{Effect, MemoryFiles, Options, Source};
    ///
    /// let files = MemoryFiles::new();
    /// files.insert("fx/sparks.lua", "fx.emitter { rate = require('rate') }");
    /// files.insert("fx/rate.lua", "return 10");
    /// let mut effect = Effect::load(Source::memory("fx/sparks.lua", &files), Options::default())?;
    /// files.insert("fx/rate.lua", "return 20");
    /// assert!(effect.reload()?);
    /// # Ok::<(), ennead::Fault>(())
    /// ```
    pub fn memory(name: impl Into<PathBuf>, files: &MemoryFiles) -> Self {
        Self(Files::from_memory(name, files))
    }

    /// One of the effects that [`builtin_names`](crate::builtin_names) lists.
    pub fn builtin(name: &str) -> Result<Self> {
        let script = Files::in_memory(format!("{name}.lua"), builtin_text(name)?);
        Ok(Self(
            builtin_assets(name)
                .fold(script, |files, (file, bytes)| files.holding(files.resolve(file), bytes)),
        ))
    }

    /// In a checkout of Ennead, a built-in effect is its file in `scripts/`, so that saves show.
    pub(crate) fn editable_builtin(name: &str) -> Result<Self> {
        let builtin = Self::builtin(name)?;
        let (here, program) =
            (std::env::current_dir().unwrap_or_default(), std::env::current_exe().unwrap_or_default());
        let checkout = here
            .ancestors()
            .chain(program.ancestors())
            .find(|folder| folder.join("src/live/builtins.rs").is_file());
        let file = checkout
            .map(|folder| folder.join("scripts").join(builtin.0.main_path()))
            .filter(|file| file.is_file());
        Ok(file.map_or(builtin, |file| Self::file(file.strip_prefix(&here).unwrap_or(&file))))
    }
}
