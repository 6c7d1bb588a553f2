//! The files of one load. Each is read once and remembered, so that a seek can load the same
//! script again whatever has been saved since, and a save that changes nothing can be told apart.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::{Fault, FaultKind, Result};
use crate::limits::MIB;
use crate::lock::lock;

pub(crate) const MAX_SCRIPT_BYTES: usize = 4 * MIB;
/// Paths asked for, missing ones too, since each is remembered and watched.
const MAX_PATHS: usize = 10_000;

type Contents = std::result::Result<Arc<Vec<u8>>, (FaultKind, String)>;

#[derive(Clone)]
struct Record {
    limit: usize,
    contents: Contents,
}

/// A main script and the files that it has asked for. Clones share what was read.
#[derive(Clone)]
pub(crate) struct Files {
    main: PathBuf,
    /// The folder of the main script or, if that is a link, of what it leads to.
    folder: PathBuf,
    /// The main script's text, when it is not on disk.
    text: Option<Arc<Vec<u8>>>,
    records: Arc<Mutex<BTreeMap<PathBuf, Record>>>,
}

impl Files {
    pub fn on_disk(main: impl Into<PathBuf>) -> Self {
        let main: PathBuf = main.into();
        let target = main.is_symlink().then(|| main.canonicalize().ok()).flatten();
        let folder = target.as_ref().unwrap_or(&main).parent().unwrap_or(Path::new("")).to_owned();
        Self { main, folder, text: None, records: Arc::default() }
    }

    /// A script held in memory. `name` stands for its path, in errors and for finding other files.
    pub fn in_memory(name: impl Into<PathBuf>, text: &str) -> Self {
        Self { text: Some(Arc::new(text.into())), ..Self::on_disk(name) }
    }

    /// The same main script, with nothing read yet.
    pub fn afresh(&self) -> Self {
        Self { text: self.text.clone(), ..Self::on_disk(&self.main) }
    }

    pub fn main_path(&self) -> &Path {
        &self.main
    }

    /// Where a path written in the script leads: it is relative to the main script's folder.
    pub fn resolve(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.join(relative)
    }

    /// Reads a regular file of at most `limit` bytes. A failure's message names the path.
    pub fn read(&self, path: &Path, limit: usize) -> Result<Arc<Vec<u8>>> {
        let contents = match &self.text {
            Some(text) if path == self.main && text.len() > limit => Err(too_large(path, limit)),
            Some(text) if path == self.main => Ok(text.clone()),
            _ => {
                let known = self.records().get(path).map(|record| record.contents.clone());
                known.unwrap_or_else(|| {
                    if self.records().len() == MAX_PATHS {
                        return Err((FaultKind::Limit, format!("too many files: the limit is {MAX_PATHS}")));
                    }
                    let contents = read_from_disk(path, limit);
                    let record = Record { limit, contents: contents.clone() };
                    self.records().insert(path.to_owned(), record);
                    contents
                })
            }
        };
        contents.map_err(|(kind, message)| Fault::new(kind, message))
    }

    /// Every path asked for so far, missing ones too: creating one may mend the script.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.records().keys().cloned().collect()
    }

    /// Whether any file asked for would now read differently.
    pub fn changed_on_disk(&self) -> bool {
        let records = self.records().clone();
        records.iter().any(|(path, record)| read_from_disk(path, record.limit) != record.contents)
    }

    fn records(&self) -> std::sync::MutexGuard<'_, BTreeMap<PathBuf, Record>> {
        lock(&self.records)
    }
}

fn too_large(path: &Path, limit: usize) -> (FaultKind, String) {
    let message = format!("{} is larger than the limit of {} MiB", path.display(), limit / MIB);
    (FaultKind::Limit, message)
}

fn read_from_disk(path: &Path, limit: usize) -> Contents {
    let unreadable = |error: io::Error| (FaultKind::File, format!("cannot read {}: {error}", path.display()));
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    // Opening a pipe would block, and a device may never end.
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a regular file")));
    }
    if metadata.len() > limit as u64 {
        return Err(too_large(path, limit));
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(unreadable)?;
    file.take(limit as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(Arc::new(bytes))
}
