//! The watched files as they were last seen, and the folders in which their saves show.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Tells a file or folder from another that has taken its name.
type Identity = (u64, Option<SystemTime>);

fn identity(metadata: &Metadata) -> Identity {
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let number = 0;
    (number, metadata.created().ok())
}

#[derive(Clone, PartialEq)]
struct Stamp {
    identity: Identity,
    length: u64,
    modified: Option<SystemTime>,
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp { identity: identity(&metadata), length: metadata.len(), modified: metadata.modified().ok() })
}

/// Files as they were at one moment. A missing file has no stamp.
#[derive(Clone, Default)]
pub(super) struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

impl Stamps {
    pub fn cover(&self, paths: &[PathBuf]) -> bool {
        paths.iter().all(|path| self.0.contains_key(path))
    }

    pub fn are_out_of_date(&self) -> bool {
        self.0.iter().any(|(path, old)| stamp(path) != *old)
    }

    /// Whether a file has vanished or become empty, as one does in the middle of a save.
    pub fn look_cut_short_since(&self, earlier: &Self) -> bool {
        self.0.iter().any(|(path, new)| {
            earlier.0.get(path) != Some(new) && new.as_ref().is_none_or(|new| new.length == 0)
        })
    }
}

#[derive(Default)]
pub(super) struct Targets {
    pub stamps: Stamps,
    /// The paths that events will name: each file, each link on the way to it, or else the first
    /// missing folder.
    entries: BTreeSet<PathBuf>,
    pub folders: BTreeMap<PathBuf, Identity>,
}

impl Targets {
    /// Files that were watched already keep their old stamps, so that a save in progress is not
    /// taken for their normal state.
    pub fn for_paths(&self, paths: Vec<PathBuf>) -> Self {
        let mut targets = Self::default();
        for path in paths {
            targets.follow(&path);
            let stamp = self.stamps.0.get(&path).cloned().unwrap_or_else(|| stamp(&path));
            targets.stamps.0.insert(path, stamp);
        }
        targets
    }

    pub fn renewed(&self) -> Self {
        Self::default().for_paths(self.stamps.0.keys().cloned().collect())
    }

    fn follow(&mut self, path: &Path) {
        let Ok(mut path) = std::path::absolute(path) else { return };
        for _ in 0..MOST_LINKS {
            let nearest = path.ancestors().find_map(|entry| {
                let folder = entry.parent()?.canonicalize().ok()?;
                let metadata = folder.metadata().ok().filter(Metadata::is_dir)?;
                Some((folder.join(entry.file_name()?), folder, identity(&metadata)))
            });
            let Some((entry, folder, identity)) = nearest else { return };
            let next = entry.read_link().map(|target| folder.join(target));
            self.entries.insert(entry);
            self.folders.insert(folder, identity);
            let Ok(next) = next else { return };
            path = next;
        }
    }

    pub fn concern(&self, path: &Path) -> bool {
        self.entries.contains(path) || self.folders.contains_key(path)
    }
}
