//! What loads the script again, for an [`Effect`] that a host program steps by itself.

use crate::effect::Value;
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::live::effect::checked_time;
use crate::live::history::Change;
use crate::live::saves::Prompt;
use crate::live::{Effect, Job, Source};
use crate::runtime::Input;

impl Effect {
    /// Reads the script, its modules and its assets again, and reloads if any has changed since
    /// the last attempt. Returns whether it reloaded. After an error the old script runs on.
    pub fn reload(&mut self) -> Result<bool> {
        self.reload_if_changed(Prompt::Host)
    }

    fn reload_if_changed(&mut self, prompt: Prompt) -> Result<bool> {
        let reloaded = self.saves.reload((), &self.recipe.files, prompt, |files| {
            Ok((
                Job::Edit(files.clone()).run(self.recipe.clone(), self.runtime.kept(), &self.monitor)?,
                files.clone(),
            ))
        })?;
        let Some((loaded, files)) = reloaded else { return Ok(false) };
        self.adopt(loaded).inspect_err(|_| self.saves.reject((), files))?;
        Ok(true)
    }

    /// As [`reload`](Self::reload), but cheap enough to call every frame: it reads nothing until a
    /// save has finished. The first call starts watching the files, unless `Options::watch` is off.
    pub fn reload_if_saved(&mut self) -> Result<bool> {
        if !self.recipe.options.watch || self.saves.saved([((), &self.recipe.files)])?.is_empty() {
            return Ok(false);
        }
        self.reload_if_changed(Prompt::Save)
    }

    /// Reloads from another source, as if it had been saved over the script.
    /// After an error the old script runs on.
    pub fn reload_from(&mut self, source: Source) -> Result<()> {
        self.work(Job::Edit(source.0.afresh()))?;
        self.saves.forget(());
        Ok(())
    }

    /// Begins again at time 0, with the present parameters, input and poses.
    pub fn restart(&mut self) -> Result<()> {
        self.work(Job::Start)
    }

    /// Gives the state that a straight run has at `time`, with input, events and parameter changes
    /// replayed as they happened. Going back runs the script again from 0. Steps then go on
    /// replaying the record, until a new input replaces the rest of it.
    ///
    /// Without `Options::history`, it is an error to ask for a time that stepping on does not reach.
    pub fn seek(&mut self, time: f64) -> Result<()> {
        if self.can_step_to(checked_time(time)?) {
            self.run_to(time)
        } else if self.recipe.options.history {
            self.work(Job::Seek(time))
        } else {
            let message = format!(
                "seeking to {time} s would replay the run from 0, and the option `history` is off; restart instead"
            );
            Err(Fault::new(FaultKind::Argument, message))
        }
    }

    /// Sets a parameter for the next step, and reloads the script if its top level read it.
    /// The value outlives reloads, until the script's default changes.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        match self.change_parameter(name, &value.into(), false)? {
            Some(job) => self.work(job),
            None => Ok(()),
        }
    }

    /// Changes a parameter now, or returns the job that will if it needs a reload, or `must_reload`.
    pub(crate) fn change_parameter(
        &mut self,
        name: &str,
        value: &Value,
        must_reload: bool,
    ) -> Result<Option<Job>> {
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
        if must_reload || parameter.read_at_load || self.fault.is_some() {
            return Ok(Some(Job::Set(setting)));
        }
        self.runtime.input(Input::Parameter { name: name.into(), value: setting.value.clone() })?;
        self.recipe.present.set(setting.clone());
        self.recipe.record(Change::Parameter { setting, reloaded_at: None });
        Ok(None)
    }

    pub(super) fn work(&mut self, job: Job) -> Result<()> {
        let kept = job.kept_from(self, self.recipe.chosen_mode);
        let loaded = job.run(self.recipe.clone(), kept, &self.monitor)?;
        self.adopt(loaded)
    }
}
