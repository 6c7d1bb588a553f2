//! How an [`Effect`] takes on a finished job.

use crate::error::Result;
use crate::live::history::Change;
use crate::live::job::{Loaded, Swap};
use crate::live::{Effect, Recipe};
use crate::runtime::Runtime;

impl Effect {
    /// The quick half of a job, done between two steps. After an error nothing has changed.
    pub(crate) fn adopt(&mut self, loaded: Loaded) -> Result<()> {
        let mut next = match loaded {
            Loaded::Script(swap) => {
                self.adopt_script(*swap);
                self.recipe.forget_stale_settings(&self.runtime.parameters());
                return Ok(());
            }
            Loaded::Run(next) => next,
            Loaded::Replay(mut next, setting) => {
                next.recipe.history.follow(&self.recipe.history);
                if let Some(setting) = setting {
                    next.recipe.history.forget_settings(|other| other.name == setting.name);
                }
                next.recipe.forget_stale_settings(&next.runtime.parameters());
                next.replay_due_changes()?;
                next
            }
        };
        next.owed = self.owed;
        next.saves = std::mem::take(&mut self.saves);
        *self = *next;
        Ok(())
    }

    /// Takes on a finished job when there is no effect to adopt it, and so no particles to keep.
    pub(super) fn revive(loaded: Loaded, mut recipe: Recipe) -> Effect {
        match loaded {
            Loaded::Run(effect) | Loaded::Replay(effect, _) => *effect,
            Loaded::Script(swap) => {
                let Swap { script, files, setting, monitor, .. } = *swap;
                recipe.files = files;
                setting.into_iter().for_each(|setting| recipe.present.set(setting));
                let runtime = Runtime::start_at(script, recipe.clock());
                Effect { straight: false, ..Effect::around(runtime, recipe, monitor) }
            }
        }
    }

    fn adopt_script(&mut self, Swap { script, files, setting, clock, monitor }: Swap) {
        self.straight &= setting.is_some() && self.fault.is_none();
        (self.recipe.files, self.monitor, self.fault) = (files, monitor, None);
        if let Some(setting) = setting {
            self.recipe.present.set(setting.clone());
            self.recipe.record(Change::Parameter { setting, reloaded_at: Some(clock) });
        }
        self.swap(script);
    }
}
