//! Files that a host holds in memory, in place of the disk.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::lock::lock;

/// Files by name, for [`Source::memory`](crate::Source::memory). Clones share one set of files, so a
/// host can keep one, change a file and reload.
///
/// Names are paths. `./a/../b.png`, `/b.png` and `b.png` are the same file.
#[derive(Clone, Default)]
pub struct MemoryFiles(Arc<Mutex<Store>>);

#[derive(Default)]
struct Store {
    files: BTreeMap<PathBuf, Arc<Vec<u8>>>,
    changes: u64,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one of that name.
    pub fn insert(&self, name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let (name, bytes) = (plain_name(name.as_ref()), Arc::new(bytes.into()));
        let mut store = lock(&self.0);
        store.files.insert(name, bytes);
        store.changes += 1;
    }

    /// Takes a file away, and returns whether it was there.
    pub fn remove(&self, name: impl AsRef<Path>) -> bool {
        let name = plain_name(name.as_ref());
        let mut store = lock(&self.0);
        store.changes += 1;
        store.files.remove(&name).is_some()
    }

    pub(super) fn get(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        lock(&self.0).files.get(&plain_name(path)).cloned()
    }

    pub(super) fn changes(&self) -> u64 {
        lock(&self.0).changes
    }
}

impl fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(lock(&self.0).files.keys()).finish()
    }
}

/// Whether `path` is in `folder` or below it. Memory has no links, so the names alone decide.
pub(super) fn lies_under(path: &Path, folder: &Path) -> bool {
    plain_name(path).strip_prefix(plain_name(folder)).is_ok_and(|below| !below.starts_with(".."))
}

/// A plain path, with no root.
fn plain_name(path: &Path) -> PathBuf {
    let is_root = |part: &Component<'_>| matches!(part, Component::Prefix(_) | Component::RootDir);
    plain_path(path).components().skip_while(is_root).collect()
}

/// `path` with no `.`, and with `..` only at its start, so that one file reached by two routes has one name.
pub(crate) fn plain_path(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            part => path.push(part),
        }
        path
    })
}
