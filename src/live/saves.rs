//! What a host's effects know of saves: which files to watch, and which are worth loading again.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::assets::Files;
use crate::error::Result;
use crate::live::Watcher;

/// The saves of any number of scripts, each known by a key. One watcher serves them all.
pub(super) struct Saves<Key = ()> {
    attempts: HashMap<Key, Attempts>,
    /// It starts with the first file on disk that there is to watch.
    watcher: Option<Watcher>,
    noticed: Arc<AtomicBool>,
}

/// What is left of one script's reloads that did not take effect.
#[derive(Default)]
struct Attempts {
    /// The files of the last reload, if it failed.
    rejected: Option<Files>,
    /// The files of the last reload, if a save began while it read them.
    overtaken: Option<Files>,
    /// For files in memory, their count of changes at the last look.
    changes_seen: Option<u64>,
}

/// What prompts a reload.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prompt {
    /// The host asked, so the files are taken as they are.
    Host,
    /// [`Saves::saved`] named the script. The files count only if no further save has begun.
    Save,
}

impl<Key> Default for Saves<Key> {
    fn default() -> Self {
        Self { attempts: HashMap::new(), watcher: None, noticed: Arc::default() }
    }
}

impl<Key: Copy + Eq + Hash> Saves<Key> {
    /// Watches the files of these scripts, and gives those for which a save may have finished since the
    /// last call. It reads no file. Each must then be given to [`reload`](Self::reload), or its save is missed.
    pub fn saved<'a>(&mut self, scripts: impl IntoIterator<Item = (Key, &'a Files)>) -> Result<Vec<Key>> {
        let (mut saved, mut on_disk, mut paths) = (Vec::new(), Vec::new(), Vec::new());
        for (key, running) in scripts {
            let Attempts { rejected, overtaken, changes_seen } = self.attempts.entry(key).or_default();
            match running.changes_in_memory() {
                Some(changes) => {
                    saved.extend((changes_seen.replace(changes) != Some(changes)).then_some(key))
                }
                None => {
                    on_disk.push(key);
                    paths.extend(rejected.iter().chain(&*overtaken).chain([running]).flat_map(Files::paths));
                }
            }
        }
        if self.watcher.is_none() && !paths.is_empty() {
            let noticed = self.noticed.clone();
            self.watcher = Some(Watcher::new(move || noticed.store(true, Relaxed))?);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.watch(paths);
        }
        if self.noticed.swap(false, Relaxed) {
            saved.append(&mut on_disk);
        }
        Ok(saved)
    }

    /// Reads a script's files again. If any has changed since the last attempt, gives what `load` makes of
    /// them, for the caller to take on. `load` must change nothing, since its result may be thrown away.
    pub fn reload<T>(
        &mut self,
        key: Key,
        running: &Files,
        prompt: Prompt,
        load: impl FnOnce(&Files) -> Result<T>,
    ) -> Result<Option<T>> {
        let is_watched = prompt == Prompt::Save && running.changes_in_memory().is_none();
        let is_whole = || !is_watched || self.watcher.as_ref().is_some_and(Watcher::is_settled);
        let Attempts { rejected, overtaken, .. } = self.attempts.entry(key).or_default();
        let files = running.read_ahead(rejected.iter().chain(&*overtaken));
        if !is_whole() || rejected.as_ref().is_some_and(|tried| !tried.is_outdated_by(&files)) {
            return Ok(None);
        }
        (*rejected, *overtaken) = (None, None);
        if !running.is_outdated_by(&files) {
            return Ok(None);
        }
        let loaded = load(&files);
        if !files.was_read_ahead() && !is_whole() {
            *overtaken = Some(files);
            return Ok(None);
        }
        loaded.map(Some).inspect_err(|_| *rejected = Some(files))
    }

    /// Notes files that loaded and could not be taken on, so that they are not tried again until they change.
    pub fn reject(&mut self, key: Key, files: Files) {
        self.attempts.entry(key).or_default().rejected = Some(files);
    }

    /// For a script that is unloaded, or replaced by another source.
    pub fn forget(&mut self, key: Key) {
        self.attempts.remove(&key);
    }
}
