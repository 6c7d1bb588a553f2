//! The supervisor's care of an effect that nobody watches.

use std::time::Instant;

use crate::live::session::supervisor::{EffectState, Supervisor};
use crate::options::Message;

impl Supervisor {
    pub fn recover(&mut self) {
        let Some(recovery) = self.recovery.as_mut().filter(|_| !self.loading.is_busy()) else { return };
        let has_failed = match &self.effect {
            EffectState::Absent(_) => self.status.load_fault.is_some() || self.status.run_fault.is_some(),
            EffectState::Idle(effect) => {
                let cannot_play_again = !self.playing.again_when_ended && effect.has_ended();
                effect.fault().is_some() || effect.runtime.instance_fault().is_some() || cannot_play_again
            }
            EffectState::Stepping { .. } if self.status.run_fault.is_some() => true,
            EffectState::Stepping { .. } => return,
        };
        if !has_failed {
            return recovery.call_off();
        }
        let (now, recipe) = (Instant::now(), self.effect.recipe());
        if let Some(wait) = recovery.note_failure(now) {
            let (script, time, wait) = (recipe.script_name(), recipe.time, wait.as_secs());
            let message = format!("{script} failed after {time:.1} s, and starts again in {wait} s");
            (recipe.options.on_message)(Message::Warning(message));
        } else if recovery.take_due(now) {
            let mut recipe = recipe.clone();
            // A value that was sent since may be the cause.
            if recovery.has_failed_again() {
                recipe.present.settings.clone_from(&recovery.first_settings);
            }
            self.playing.again_when_ended = true;
            self.start_again(recipe);
        }
    }
}
