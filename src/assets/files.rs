//! The files of one load. Each is read once and remembered, so that a seek can load the same
//! script again whatever has been saved since, and a save that changes nothing can be told apart.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::decoded::{AssetKey, Decoded, Ingredient};
use super::memory::MemoryFiles;
use super::policy::{NamedBy, ReadPolicy};
use super::request::{Contents, ReadError, Request, Stamped};
use crate::error::Result;
use crate::limits::MIB;
use crate::lock::lock;

pub(crate) const MAX_SCRIPT_BYTES: usize = 4 * MIB;
/// Paths asked for, missing ones too, since each is remembered and watched.
const MAX_PATHS: usize = 10_000;
/// Once the files that are remembered take so much, no more are read.
const MAX_MIB_OF_ALL: usize = 4096;

#[derive(Clone)]
struct Record {
    /// The rules under which it was read, and is read ahead for the next load.
    policy: Arc<ReadPolicy>,
    contents: Contents,
    stamped: Stamped,
}

/// A main script and the files that it has asked for. Clones share what was read.
#[derive(Clone)]
pub(crate) struct Files {
    /// The working folder by name, which still leads somewhere after a checkout has replaced it.
    root: PathBuf,
    main: PathBuf,
    /// The folder of the main script or, if that is a link, of what it leads to.
    folder: PathBuf,
    /// The script that is played within the main one, when these are its files.
    part: Option<Arc<Path>>,
    /// The files that are not on disk: a main script that was given as text, and what is built in with it.
    held: Arc<BTreeMap<PathBuf, Arc<Vec<u8>>>>,
    /// Where every file is read from, in place of the disk.
    memory: Option<MemoryFiles>,
    policy: Arc<ReadPolicy>,
    records: Arc<Mutex<BTreeMap<Request, Record>>>,
    /// The size of the files in those.
    recorded_bytes: Arc<AtomicUsize>,
    /// Read before the load began, in case it asks for them.
    ahead: Arc<BTreeMap<Request, Record>>,
    /// Shared with earlier and later loads of the script.
    decoded: Arc<Mutex<Decoded>>,
    /// While an asset is being decoded, the files that it reads.
    ingredients: Option<Arc<Mutex<Vec<Ingredient>>>>,
}

impl Files {
    pub fn on_disk(main: impl Into<PathBuf>) -> Self {
        let (root, main) = (std::env::current_dir().unwrap_or_default(), main.into());
        Self::new(folder_of(&root, &main), root, main)
    }

    /// A script that finds itself and every other file in `memory`.
    pub fn from_memory(main: impl Into<PathBuf>, memory: &MemoryFiles) -> Self {
        let main = main.into();
        let folder = main.parent().unwrap_or(Path::new("")).to_owned();
        Self { memory: Some(memory.clone()), ..Self::new(folder, "/".into(), main) }
    }

    fn new(folder: PathBuf, root: PathBuf, main: PathBuf) -> Self {
        Self {
            root,
            main,
            folder,
            part: None,
            held: Arc::default(),
            memory: None,
            policy: Arc::default(),
            records: Arc::default(),
            recorded_bytes: Arc::default(),
            ahead: Arc::default(),
            decoded: Arc::default(),
            ingredients: None,
        }
    }

    /// A script held in memory. `name` stands for its path, in errors and for finding other files.
    pub fn in_memory(name: impl Into<PathBuf>, text: &str) -> Self {
        let files = Self::on_disk(name);
        files.holding(files.main.clone(), text.as_bytes())
    }

    /// The same files, with one more that is never looked for on disk.
    pub fn holding(&self, path: PathBuf, bytes: &[u8]) -> Self {
        let mut files = self.clone();
        Arc::make_mut(&mut files.held).insert(path, Arc::new(bytes.into()));
        files
    }

    /// Where a file that was read is on disk, if it is.
    pub fn location(&self, path: &Path) -> Option<PathBuf> {
        (self.memory.is_none() && !self.held.contains_key(path)).then(|| self.root.join(path))
    }

    /// The same files, for a load that reads them under these rules.
    pub fn with_policy(&self, policy: ReadPolicy) -> Self {
        Self { policy: Arc::new(policy), ..self.clone() }
    }

    /// The same main script, with nothing read yet.
    pub fn afresh(&self) -> Self {
        lock(&self.decoded).forget_unused();
        let folder =
            if self.memory.is_some() { self.folder.clone() } else { folder_of(&self.root, &self.main) };
        Self {
            folder,
            records: Arc::default(),
            recorded_bytes: Arc::default(),
            ahead: Arc::default(),
            ..self.clone()
        }
    }

    /// As [`afresh`](Self::afresh), but what this load and `others` asked for is read now, so that
    /// no save during the next load can show it half written.
    pub fn read_ahead<'a>(&'a self, others: impl IntoIterator<Item = &'a Files>) -> Self {
        let mut ahead = BTreeMap::new();
        others.into_iter().chain([self]).for_each(|files| ahead.extend(files.records().clone()));
        let next = self.afresh();
        for (request, record) in &mut ahead {
            record.contents = next.read_now(request, &record.policy, &mut record.stamped);
        }
        Self { ahead: Arc::new(ahead), ..next }
    }

    /// Whether it has asked for nothing but what was read ahead.
    pub fn was_read_ahead(&self) -> bool {
        self.records().keys().all(|request| self.ahead.contains_key(request))
    }

    /// The same files for a script that this one plays. Paths start from its folder, and what may be read stays the same.
    pub fn for_part(&self, path: &Path) -> Self {
        Self { part: Some(path.into()), ..self.clone() }
    }

    pub fn main_path(&self) -> &Path {
        self.part.as_deref().unwrap_or(&self.main)
    }

    fn base(&self) -> &Path {
        self.part.as_deref().and_then(Path::parent).unwrap_or(&self.folder)
    }

    /// Where a path written in the script leads: it is relative to the script's folder.
    pub fn resolve(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.base().join(relative)
    }

    /// The path that [`resolve`](Self::resolve) takes to `name` beside the file `module`.
    pub fn beside(&self, module: &Path, name: &str) -> PathBuf {
        let folder: PathBuf = self.base().components().filter(|part| *part != Component::CurDir).collect();
        let parent = module.parent().unwrap_or(Path::new(""));
        match parent.strip_prefix(folder) {
            _ if module == self.main_path() => name.into(),
            Ok(below) => below.join(name),
            Err(_) => self.root.join(parent).join(name),
        }
    }

    /// Reads a regular file of at most `limit` bytes. A failure's message names the path.
    pub fn read(&self, path: &Path, limit: usize) -> Result<Arc<Vec<u8>>> {
        Ok(self.fetch(&Request { path: path.to_owned(), limit, named_by: NamedBy::Script })?)
    }

    /// As [`read`](Self::read), for `fx.data`.
    pub fn read_data(&self, path: &Path, limit: usize) -> Result<Arc<Vec<u8>>> {
        Ok(self.fetch(&Request { path: path.to_owned(), limit, named_by: NamedBy::Data })?)
    }

    /// As [`read`](Self::read), for `fx.audio`.
    pub fn read_sound(&self, path: &Path, limit: usize) -> Result<Arc<Vec<u8>>> {
        Ok(self.fetch(&Request { path: path.to_owned(), limit, named_by: NamedBy::Sound })?)
    }

    /// As [`read`](Self::read), for a file that the model at `model` refers to as `name`.
    pub fn read_for_model(&self, model: &Path, name: &str, limit: usize) -> Result<Arc<Vec<u8>>> {
        let folder = model.parent().unwrap_or(Path::new("")).to_owned();
        Ok(self.fetch(&Request { path: folder.join(name), limit, named_by: NamedBy::Model { folder } })?)
    }

    /// The first of `paths` that can be read. If none can, it is an error that any was forbidden.
    pub fn first_readable<'a>(&self, paths: &'a [PathBuf], limit: usize) -> Result<Option<&'a PathBuf>> {
        let mut forbidden = None;
        for path in paths {
            match self.fetch(&Request { path: path.clone(), limit, named_by: NamedBy::Script }) {
                Ok(_) => return Ok(Some(path)),
                Err(ReadError::Unreadable(_)) => {}
                Err(error @ ReadError::Forbidden(_)) => _ = forbidden.get_or_insert(error),
                Err(error @ ReadError::PastLimit(_)) => return Err(error.into()),
            }
        }
        forbidden.map_or(Ok(None), |error| Err(error.into()))
    }

    fn fetch(&self, request: &Request) -> Contents {
        let bytes = match self.held.get(&request.path) {
            Some(text) if text.len() > request.limit => return Err(request.too_large()),
            Some(text) => text.clone(),
            None => self.read_once(request)?,
        };
        if let Some(ingredients) = &self.ingredients {
            lock(ingredients).push(Ingredient { request: request.clone(), bytes: Arc::downgrade(&bytes) });
        }
        Ok(bytes)
    }

    fn read_once(&self, request: &Request) -> Contents {
        if let Some(record) = self.records().get(request) {
            return record.contents.clone();
        }
        if self.records().len() == MAX_PATHS {
            return Err(ReadError::PastLimit(format!("too many files: the limit is {MAX_PATHS}")));
        }
        if self.recorded_bytes.load(Relaxed) / MIB >= MAX_MIB_OF_ALL {
            let cause = format!("the files before it have reached the limit of {MAX_MIB_OF_ALL} MiB in all");
            return Err(ReadError::PastLimit(format!("cannot read {}: {cause}", request.path.display())));
        }
        let ahead = self.ahead.get(request);
        let mut stamped = ahead.and_then(|record| record.stamped.clone());
        let contents = match ahead {
            Some(record) => record.contents.clone(),
            None => self.read_now(request, &self.policy, &mut stamped),
        };
        self.recorded_bytes.fetch_add(contents.as_ref().map_or(0, |bytes| bytes.len()), Relaxed);
        let record = Record { policy: self.policy.clone(), contents: contents.clone(), stamped };
        self.records().insert(request.clone(), record);
        contents
    }

    fn read_now(&self, request: &Request, policy: &ReadPolicy, known: &mut Stamped) -> Contents {
        match &self.memory {
            Some(memory) => request.read_memory(policy, memory, &self.folder),
            None => request.read_disk(policy, &self.root, &self.folder, known),
        }
    }

    /// What `decode` makes of a file, and whether an earlier load had made it from the same bytes.
    pub fn decode<T: Any + Send + Sync>(
        &self,
        (path, flags): &(PathBuf, impl Into<u8> + Copy),
        decode: impl FnOnce(&Files) -> Result<T>,
    ) -> Result<(Arc<T>, bool)> {
        let key: &AssetKey = &(path.clone(), (*flags).into());
        let ingredients = Arc::default();
        let noting = Files { ingredients: Some(Arc::clone(&ingredients)), ..self.clone() };
        let is_unchanged = |Ingredient { request, bytes }: &Ingredient| {
            noting.fetch(request).is_ok_and(|now| bytes.upgrade() == Some(now))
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

    /// The main script and every path asked for on disk so far, missing ones too: creating one may mend it.
    pub fn paths(&self) -> Vec<PathBuf> {
        if self.memory.is_some() {
            return Vec::new();
        }
        let (main, records) =
            (Some(&self.main).filter(|main| !self.held.contains_key(*main)), self.records());
        let others = records.keys().map(|request| &request.path).filter(|path| Some(*path) != main);
        main.into_iter().chain(others).map(|path| self.root.join(path)).collect()
    }

    /// For files in memory, a count that grows whenever the host changes one.
    pub fn changes_in_memory(&self) -> Option<u64> {
        self.memory.as_ref().map(MemoryFiles::changes)
    }

    /// Whether any file asked for was different when `later` read it ahead.
    pub fn is_outdated_by(&self, later: &Files) -> bool {
        let differs = |(request, record): (&Request, &Record)| {
            later.ahead.get(request).is_some_and(|ahead| ahead.contents != record.contents)
        };
        later.folder != self.folder || self.records().iter().any(differs)
    }

    fn records(&self) -> std::sync::MutexGuard<'_, BTreeMap<Request, Record>> {
        lock(&self.records)
    }
}

fn folder_of(root: &Path, main: &Path) -> PathBuf {
    let link = Some(root.join(main)).filter(|path| path.is_symlink());
    let target = link.and_then(|link| link.canonicalize().ok());
    target.as_deref().unwrap_or(main).parent().unwrap_or(Path::new("")).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_a_load_are_limited_together() {
        let memory = MemoryFiles::new();
        memory.insert("font", vec![0; 64 * MIB]);
        let files = Files::from_memory("main.lua", &memory);
        let read = |files: &Files, at| files.read(Path::new(&format!("{at}/../font")), 64 * MIB).map(drop);
        assert!((0..64).chain(0..64).all(|at| read(&files, at).is_ok()));
        assert!(read(&files, 64).unwrap_err().message().contains("4096 MiB in all"));
        read(&files.afresh(), 64).unwrap();
    }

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
