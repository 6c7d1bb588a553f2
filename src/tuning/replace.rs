//! Puts new bytes in a script's place, unless someone else has.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::export::AtomicFile;

fn count_of_names(file: &File) -> std::io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?));
    #[cfg(windows)]
    return Ok(winapi_util::file::information(file)?.number_of_links());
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
    if count_of_names(&file)? > 1 {
        // A rename would part it from its other hard links.
        return Ok(overwrite(&mut file, new).inspect_err(|_| drop(overwrite(&mut file, loaded)))?);
    }
    drop(file);
    let mut file = AtomicFile::create(location)?;
    file.write_all(new)?;
    file.commit_if(is_unedited)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::replace;

    #[test]
    fn a_hard_link_sees_the_save_on_every_system() {
        let folder = tempfile::tempdir().unwrap();
        let [script, link] = ["main.lua", "link.lua"].map(|name| folder.path().join(name));
        fs::write(&script, "x = 1000").unwrap();
        fs::hard_link(&script, &link).unwrap();
        replace(&script, &script, b"x = 1000", b"x = 5").unwrap();
        assert_eq!(fs::read(link).unwrap(), b"x = 5");
    }
}
