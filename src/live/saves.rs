//! Reloading an [`Effect`] that a host program steps by itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::assets::Files;
use crate::error::Result;
use crate::live::{Effect, Job, Source, Watcher};

#[derive(Default)]
pub(super) struct Saves {
    /// The files of the last reload, if it failed.
    rejected: Option<Files>,
    /// The files of the last reload, if a save began while it read them.
    overtaken: Option<Files>,
    watcher: Option<Watcher>,
    noticed: Arc<AtomicBool>,
}

impl Effect {
    /// Reads the script, its modules and its assets again, and reloads if any has changed since
    /// the last attempt. Returns whether it reloaded. After an error the old script runs on.
    pub fn reload(&mut self) -> Result<bool> {
        self.reload_if_changed(|_| true)
    }

    /// `is_whole` tells whether what has been read so far can be trusted.
    fn reload_if_changed(&mut self, is_whole: impl Fn(&Saves) -> bool) -> Result<bool> {
        let Saves { rejected, overtaken, .. } = &self.saves;
        let files = self.recipe.files.read_ahead(rejected.iter().chain(overtaken));
        if !is_whole(&self.saves) || rejected.as_ref().is_some_and(|tried| !tried.is_outdated_by(&files)) {
            return Ok(false);
        }
        (self.saves.rejected, self.saves.overtaken) = (None, None);
        if !self.recipe.files.is_outdated_by(&files) {
            return Ok(false);
        }
        let loaded = Job::Edit(files.clone()).run(self.recipe.clone(), &self.monitor);
        if !files.was_read_ahead() && !is_whole(&self.saves) {
            self.saves.overtaken = Some(files);
            return Ok(false);
        }
        loaded.and_then(|loaded| self.adopt(loaded)).inspect_err(|_| self.saves.rejected = Some(files))?;
        Ok(true)
    }

    /// As [`reload`](Self::reload), but cheap enough to call every frame: it reads nothing until a
    /// save has finished. The first call starts watching the files.
    pub fn reload_if_saved(&mut self) -> Result<bool> {
        let Saves { rejected, overtaken, watcher, noticed } = &mut self.saves;
        let watcher = match watcher {
            Some(watcher) => watcher,
            None => {
                let noticed = noticed.clone();
                watcher.insert(Watcher::new(move || noticed.store(true, Relaxed))?)
            }
        };
        let known = rejected.iter().chain(&*overtaken).chain([&self.recipe.files]);
        watcher.watch(known.flat_map(Files::paths).collect());
        if !noticed.swap(false, Relaxed) {
            return Ok(false);
        }
        self.reload_if_changed(|saves| saves.watcher.as_ref().is_some_and(Watcher::is_settled))
    }

    /// Reloads from another source, as if it had been saved over the script.
    /// After an error the old script runs on.
    pub fn reload_from(&mut self, source: Source) -> Result<()> {
        self.work(Job::Edit(source.0.afresh()))?;
        self.saves.rejected = None;
        Ok(())
    }
}
