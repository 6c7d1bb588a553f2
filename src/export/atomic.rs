//! Files that appear whole or not at all.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempPath;

use crate::lock::lock;

/// The shell's status for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;
/// Windows renames no file that another program has open, as virus scanners and indexers do for a moment.
const RENAME_PATIENCE: Duration = Duration::from_millis(if cfg!(windows) { 1000 } else { 0 });

/// Temporary files that an abrupt exit must remove, since no destructor will run.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    lock(&UNFINISHED)
}

/// Ends the process from any thread.
pub(crate) fn exit_discarding_unfinished(status: i32) -> ! {
    // The lock is held to the end, so that no other thread begins a new file.
    let paths = unfinished();
    for path in paths.iter() {
        let _ = std::fs::remove_file(path);
    }
    std::process::exit(status)
}

fn discard_unfinished_on_signals() {
    // SAFETY: ignoring a signal installs no code, and has no other requirement.
    #[cfg(unix)]
    let ignore_hangups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let is_under_nohup = ignore_hangups() == libc::SIG_IGN;
    // Without the handler the worst that can happen is a stray hidden file.
    let _ = ctrlc::set_handler(|| exit_discarding_unfinished(INTERRUPTED));
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hangups();
    }
}

/// A file written under a temporary name beside its destination, which it replaces on `commit`.
/// Dropping it, Ctrl-C and SIGTERM remove it and leave the destination as it was.
pub(crate) struct AtomicFile {
    destination: PathBuf,
    writer: BufWriter<std::fs::File>,
    temporary: TempPath,
    _listed: Listed,
}

struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(discard_unfinished_on_signals);
        Self::beside(path).with_context(|| cannot_write(path))
    }

    fn beside(path: &Path) -> Result<Self> {
        // Writing to a link replaces what it points to, not the link.
        let destination = match path.read_link() {
            Ok(target) => path.canonicalize().unwrap_or_else(|_| path.with_file_name(target)),
            Err(_) => path.into(),
        };
        let folder = destination.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let existing = destination.metadata().ok();
        ensure!(existing.as_ref().is_none_or(|file| file.is_file()), "it is not a regular file");
        // A rename would get round the file's own permissions.
        ensure!(existing.as_ref().is_none_or(|file| !file.permissions().readonly()), "it is read-only");

        let mut suffix = OsString::from(".");
        suffix.push(path.extension().unwrap_or("tmp".as_ref()));
        let mut listed = unfinished();
        let (file, temporary) = (tempfile::Builder::new().prefix(".ennead-").suffix(&suffix))
            .make_in(folder, |path| std::fs::File::create_new(path))?
            .into_parts();
        if let Some(existing) = existing {
            // Only some users may give a file away.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(existing.uid()), None);
                let _ = fchown(&file, None, Some(existing.gid()));
            }
            file.set_permissions(existing.permissions())?;
        }
        listed.push(temporary.to_path_buf());
        let _listed = Listed(temporary.to_path_buf());
        Ok(Self { destination, writer: BufWriter::with_capacity(1 << 16, file), temporary, _listed })
    }

    /// The temporary name, for another program to write to. It has the destination's extension.
    pub fn temporary_path(&self) -> &Path {
        &self.temporary
    }

    /// Writes the contents with `write`, then commits.
    pub fn finish_with(mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        write(&mut self).with_context(|| cannot_write(&self.destination))?;
        self.commit()
    }

    /// If the destination cannot be replaced, the finished file stays beside it, and the error names it.
    pub fn commit(self) -> Result<()> {
        let mut finished = self.close()?;
        finished.temporary.disable_cleanup(true);
        finished.rename().map_err(|error| {
            let (destination, kept) = (cannot_write(&finished.destination), finished.temporary.display());
            anyhow!(
                "{destination}: {error}. Another program may have it open. The new file is kept as {kept}"
            )
        })
    }

    /// For contents that the caller still has: nothing is left after an error. `check` is the last thing done
    /// before the destination is replaced.
    pub fn commit_if(self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let finished = self.close()?;
        check()?;
        finished.rename().with_context(|| cannot_write(&finished.destination))
    }

    fn close(self) -> Result<Finished> {
        let Self { destination, writer, temporary, _listed } = self;
        let sync = || writer.into_inner()?.sync_all();
        sync().with_context(|| cannot_write(&destination))?;
        Ok(Finished { destination, temporary, _listed })
    }
}

struct Finished {
    destination: PathBuf,
    temporary: TempPath,
    _listed: Listed,
}

impl Finished {
    fn rename(&self) -> io::Result<()> {
        let began = Instant::now();
        loop {
            // Unlike `TempPath::persist`, this gets past those readers on Windows that allow it.
            match std::fs::rename(&self.temporary, &self.destination) {
                Err(_) if began.elapsed() < RENAME_PATIENCE => std::thread::sleep(RENAME_PATIENCE / 100),
                outcome => return outcome,
            }
        }
    }
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file whose destination has become a folder, which no system replaces.
    fn blocked(folder: &Path) -> AtomicFile {
        let mut file = AtomicFile::create(&folder.join("film.mp4")).unwrap();
        file.write_all(b"an hour's work").unwrap();
        std::fs::create_dir_all(folder.join("film.mp4/inside")).unwrap();
        file
    }

    #[test]
    fn a_finished_file_outlives_a_failed_rename_unless_its_maker_still_has_it() {
        let folder = tempfile::tempdir().unwrap();
        blocked(folder.path()).commit_if(|| Ok(())).unwrap_err();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);

        let folder = tempfile::tempdir().unwrap();
        let message = blocked(folder.path()).commit().unwrap_err().to_string();
        assert_eq!(std::fs::read(message.split_once("kept as ").unwrap().1).unwrap(), b"an hour's work");
    }
}
