//! The files of one load. Each is read once and remembered, so that a seek can load the same
//! script again whatever has been saved since, and a save that changes nothing can be told apart.

use std::any::Any;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::decoded::{Decoded, Ingredient, Key};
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
    /// The working folder by name, which still leads somewhere after a checkout has replaced it.
    root: PathBuf,
    main: PathBuf,
    /// The folder of the main script or, if that is a link, of what it leads to.
    folder: PathBuf,
    /// The main script's text, when it is not on disk.
    text: Option<Arc<Vec<u8>>>,
    records: Arc<Mutex<BTreeMap<PathBuf, Record>>>,
    /// Read before the load began, in case it asks for them.
    ahead: Arc<BTreeMap<PathBuf, Record>>,
    /// Shared with earlier and later loads of the script.
    decoded: Arc<Mutex<Decoded>>,
    /// While an asset is being decoded, the files that it reads.
    ingredients: Option<Arc<Mutex<Vec<Ingredient>>>>,
}

impl Files {
    pub fn on_disk(main: impl Into<PathBuf>) -> Self {
        let (root, main) = (std::env::current_dir().unwrap_or_default(), main.into());
        let folder = folder_of(&root, &main);
        Self {
            root,
            main,
            folder,
            text: None,
            records: Arc::default(),
            ahead: Arc::default(),
            decoded: Arc::default(),
            ingredients: None,
        }
    }

    /// A script held in memory. `name` stands for its path, in errors and for finding other files.
    pub fn in_memory(name: impl Into<PathBuf>, text: &str) -> Self {
        Self { text: Some(Arc::new(text.into())), ..Self::on_disk(name) }
    }

    /// The same main script, with nothing read yet.
    pub fn afresh(&self) -> Self {
        lock(&self.decoded).forget_unused();
        let folder = folder_of(&self.root, &self.main);
        Self { folder, records: Arc::default(), ahead: Arc::default(), ..self.clone() }
    }

    /// As [`afresh`](Self::afresh), but what this load and `others` asked for is read now, so that
    /// no save during the next load can show it half written.
    pub fn read_ahead<'a>(&'a self, others: impl IntoIterator<Item = &'a Files>) -> Self {
        let mut ahead = BTreeMap::new();
        others.into_iter().chain([self]).for_each(|files| ahead.extend(files.records().clone()));
        for (path, record) in &mut ahead {
            record.contents = read_from_disk(&self.root, path, record.limit);
        }
        Self { ahead: Arc::new(ahead), ..self.afresh() }
    }

    /// Whether it has asked for nothing but what was read ahead.
    pub fn was_read_ahead(&self) -> bool {
        self.records().iter().all(|(path, record)| self.read_earlier(path, record.limit).is_some())
    }

    fn read_earlier(&self, path: &Path, limit: usize) -> Option<Contents> {
        self.ahead.get(path).filter(|record| record.limit == limit).map(|record| record.contents.clone())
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
                    let contents = self
                        .read_earlier(path, limit)
                        .unwrap_or_else(|| read_from_disk(&self.root, path, limit));
                    let record = Record { limit, contents: contents.clone() };
                    self.records().insert(path.to_owned(), record);
                    contents
                })
            }
        };
        let bytes = contents.map_err(|(kind, message)| Fault::new(kind, message))?;
        if let Some(ingredients) = &self.ingredients {
            lock(ingredients).push(Ingredient {
                path: path.to_owned(),
                limit,
                bytes: Arc::downgrade(&bytes),
            });
        }
        Ok(bytes)
    }

    /// What `decode` makes of a file, and whether an earlier load had made it from the same bytes.
    pub fn decode<T: Any + Send + Sync>(
        &self,
        key: &Key,
        decode: impl FnOnce(&Files) -> Result<T>,
    ) -> Result<(Arc<T>, bool)> {
        let ingredients = Arc::default();
        let noting = Files { ingredients: Some(Arc::clone(&ingredients)), ..self.clone() };
        let is_unchanged = |Ingredient { path, limit, bytes }: &Ingredient| {
            noting.read(path, *limit).is_ok_and(|now| bytes.upgrade() == Some(now))
        };
        let earlier = lock(&self.decoded).get(key);
        let (asset, is_reused) = match earlier {
            Some((asset, ingredients)) if ingredients.iter().all(is_unchanged) => (asset, true),
            _ => {
                lock(&ingredients).clear();
                (Arc::new(decode(&noting)?), false)
            }
        };
        lock(&self.decoded).insert(key.clone(), &asset, std::mem::take(&mut lock(&ingredients)));
        Ok((asset, is_reused))
    }

    /// The main script and every path asked for so far, missing ones too: creating one may mend it.
    pub fn paths(&self) -> Vec<PathBuf> {
        let (main, records) = (self.text.is_none().then_some(&self.main), self.records());
        let others = records.keys().filter(|path| Some(*path) != main);
        main.into_iter().chain(others).map(|path| self.root.join(path)).collect()
    }

    /// Whether any file asked for was different when `later` read it ahead.
    pub fn is_outdated_by(&self, later: &Files) -> bool {
        let differs = |(path, record): (&PathBuf, &Record)| {
            later.read_earlier(path, record.limit).is_some_and(|contents| contents != record.contents)
        };
        later.folder != self.folder || self.records().iter().any(differs)
    }

    fn records(&self) -> std::sync::MutexGuard<'_, BTreeMap<PathBuf, Record>> {
        lock(&self.records)
    }
}

fn folder_of(root: &Path, main: &Path) -> PathBuf {
    let link = Some(root.join(main)).filter(|path| path.is_symlink());
    let target = link.and_then(|link| link.canonicalize().ok());
    target.as_deref().unwrap_or(main).parent().unwrap_or(Path::new("")).to_owned()
}

fn too_large(path: &Path, limit: usize) -> (FaultKind, String) {
    let message = format!("{} is larger than the limit of {} MiB", path.display(), limit / MIB);
    (FaultKind::Limit, message)
}

fn read_from_disk(root: &Path, path: &Path, limit: usize) -> Contents {
    let unreadable = |error: io::Error| (FaultKind::File, format!("cannot read {}: {error}", path.display()));
    let metadata = std::fs::metadata(root.join(path)).map_err(unreadable)?;
    // Opening a pipe would block, and a device may never end.
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a regular file")));
    }
    if metadata.len() > limit as u64 {
        return Err(too_large(path, limit));
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(root.join(path)).map_err(unreadable)?;
    file.take(limit as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(Arc::new(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asset_is_decoded_again_only_if_a_file_that_it_read_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let load = |files: &Files| {
            let part = |files: &Files, name| files.read(&files.resolve(name), 100);
            let join = |files: &Files| Ok([&part(files, "model")?[..], &part(files, "buffer")?[..]].concat());
            files.decode(&(files.resolve("model"), false), join).unwrap()
        };
        write("model", "a");
        write("buffer", "b");
        let mut files = Files::on_disk(folder.path().join("main.lua"));
        let mut held = load(&files);
        for (buffer, is_reused) in [("b", true), ("b", true), ("c", false), ("c", true)] {
            write("buffer", buffer);
            let next = files.afresh();
            let loaded = load(&next);
            assert_eq!((Arc::ptr_eq(&loaded.0, &held.0), loaded.1), (is_reused, is_reused));
            assert_eq!(*loaded.0, format!("a{buffer}").into_bytes());
            assert_eq!(next.paths().len(), 3, "both are still watched, with the script");
            (files, held) = (next, loaded);
        }
    }
}
