//! The supervisor's handling of OSC messages.

use crate::error::shortened;
use crate::live::session::supervisor::{EffectState, Supervisor};
use crate::options::Message;
use crate::runtime::Input;

/// For one address in one step, so that a flood neither slows the effect nor crowds out other addresses.
const MOST_EVENTS: usize = 64;

impl Supervisor {
    pub fn deliver_osc(&mut self) {
        let (Some(remote), EffectState::Idle(effect)) = (&mut self.remote, &mut self.effect) else { return };
        let messages = if self.loading.holds_the_clock() { Default::default() } else { remote.osc.take() };
        if messages.is_empty() {
            return;
        }
        if std::mem::replace(&mut remote.step, effect.steps()) != effect.steps() {
            remote.events.clear();
        }
        // A controller that never rests must not wipe out a recording, nor pile up events for a step that is not coming.
        let is_replaying = effect.recipe.history.has_future();
        let is_live = !(is_replaying || self.status.paused || effect.fault().is_some());
        let parameters = effect.described_parameters();
        for message in messages {
            if let Some(parameter) = parameters.iter().find(|parameter| parameter.name == message.name) {
                match parameter.accept(&message.as_parameter(&parameter.default)) {
                    Ok(value) if is_replaying => {
                        _ = self.tuned.insert(message.name, parameter.setting(value))
                    }
                    Ok(value) => self.waiting_settings.put(message.name, value),
                    Err(fault) if remote.warned.insert(message.name) => {
                        // Anyone may have sent its text, which must not drive the terminal.
                        let cause = shortened(fault.message(), 200).replace(char::is_control, " ");
                        (effect.recipe.options.on_message)(Message::Warning(format!("from OSC: {cause}")));
                    }
                    Err(_) => {}
                }
            } else if is_live && effect.runtime.hears(&message.name) {
                let count = remote.events.entry(message.name.clone()).or_default();
                *count += 1;
                if *count <= MOST_EVENTS {
                    let _ = effect.input(Input::Message { name: message.name, values: message.values });
                }
            }
        }
    }
}
