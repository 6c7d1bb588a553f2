//! What loads the script again, for an [`Effect`] that a host program steps by itself.

use std::sync::atomic::Ordering::Relaxed;

use crate::assets::Files;
use crate::effect::Value;
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::live::effect::checked_time;
use crate::live::history::Change;
use crate::live::saves::Saves;
use crate::live::{Effect, Job, Source, Watcher};
use crate::runtime::Input;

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

    /// Begins again at time 0, with the present parameters, input and poses.
    pub fn restart(&mut self) -> Result<()> {
        self.work(Job::Start)
    }

    /// Gives the state that a straight run has at `time`, with input, events and parameter changes
    /// replayed as they happened. Going back runs the script again from 0. Steps then go on
    /// replaying the record, until a new input replaces the rest of it.
    pub fn seek(&mut self, time: f64) -> Result<()> {
        if self.can_step_to(checked_time(time)?) { self.run_to(time) } else { self.work(Job::Seek(time)) }
    }

    /// Sets a parameter for the next step, and reloads the script if its top level read it.
    /// The value outlives reloads, until the script's default changes.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        match self.change_parameter(name, &value.into())? {
            Some(job) => self.work(job),
            None => Ok(()),
        }
    }

    /// Changes a parameter now, or returns the job that will if it needs a reload.
    pub(crate) fn change_parameter(&mut self, name: &str, value: &Value) -> Result<Option<Job>> {
        let parameters = self.described_parameters();
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            let names = parameters.iter().map(|parameter| &parameter.name);
            return Err(Fault::new(FaultKind::Argument, unknown_name("parameter", name, names)));
        };
        let value = parameter.accept(value)?;
        if value == parameter.value {
            return Ok(None);
        }
        let setting = parameter.setting(value);
        // The old value may be what caused the fault, and only a load clears one.
        if parameter.read_at_load || self.fault.is_some() {
            return Ok(Some(Job::Set(setting)));
        }
        self.runtime.input(Input::Parameter { name: name.into(), value: setting.value.clone() })?;
        self.recipe.present.set(setting.clone());
        self.recipe.history.record(self.recipe.time, Change::Parameter { setting, reloaded_at: None });
        Ok(None)
    }

    pub(super) fn work(&mut self, job: Job) -> Result<()> {
        let loaded = job.run(self.recipe.clone(), &self.monitor)?;
        self.adopt(loaded)
    }
}
