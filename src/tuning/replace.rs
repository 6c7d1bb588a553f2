//! Puts new bytes in a script's place, unless someone else has.

use std::fs::{File, Metadata};
use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::export::AtomicFile;

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

fn overwrite(file: &mut File, bytes: &[u8]) -> std::io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// The file at `location`, which messages call `name`, held `loaded` when its script was loaded.
pub(super) fn replace(location: &Path, name: &Path, loaded: &[u8], new: &[u8]) -> Result<()> {
    let name = name.display();
    let is_unedited = || {
        let present = std::fs::read(location).unwrap_or_default();
        ensure!(
            present == loaded || present == new,
            "{name} has changed since it was loaded. Save again once it has reloaded, or put these in by hand"
        );
        Ok(())
    };
    is_unedited()?;
    let metadata = location.metadata()?;
    // A rename would get round the file's own permissions, and so would the superuser.
    let opened =
        File::options().write(true).open(location).ok().filter(|_| !metadata.permissions().readonly());
    let mut file = opened
        .with_context(|| format!("{name} is read-only. Make it writable, or put these in a copy of it"))?;
    if has_other_names(&metadata) {
        // A rename would part it from them.
        return Ok(overwrite(&mut file, new).inspect_err(|_| drop(overwrite(&mut file, loaded)))?);
    }
    drop(file);
    let mut file = AtomicFile::create(location)?;
    file.write_all(new)?;
    file.commit_if(is_unedited)
}
