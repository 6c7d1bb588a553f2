//! The supervisor's loop, which hears events and acts on them.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crate::live::Recipe;
use crate::live::session::messages::{Command, Event};
use crate::live::session::pacing::Span;
use crate::live::session::recovery::Recovery;
use crate::live::session::remote::Remote;
use crate::live::session::supervisor::{EffectState, Supervisor};
use crate::lock::lock;
use crate::runtime::Input;

/// How often to look at workers that have not reported, for progress and for overruns.
const HEARTBEAT: Duration = Duration::from_millis(40);
/// Input that waits for a stuck effect. Releases that are lost past this are made up for later.
const MOST_WAITING_INPUTS: usize = 256;

impl Supervisor {
    pub fn run(mut self, inbox: &Receiver<Event>) {
        // The watcher's first report begins the first load, so that a save during it is seen as one.
        self.watch_files();
        self.watcher.report_again();
        loop {
            self.deliver_osc();
            self.update_loading();
            self.recover();
            self.deliver_inputs();
            self.restore_tuning();
            let wait = self.update_playing().map_or(HEARTBEAT, |wait| wait.min(HEARTBEAT));
            self.publish();
            for event in inbox.recv_timeout(wait).into_iter().chain(inbox.try_iter()) {
                match event {
                    Event::Command(command) => self.handle_command(command),
                    Event::Saved => self.saved(),
                    Event::Loaded(ticket, result) => self.loaded(ticket, result),
                    Event::Stepped(ticket, result) => self.stepped(ticket, result),
                    Event::Stop => return self.stop(),
                }
            }
        }
    }

    fn handle_command(&mut self, command: Command) {
        match command {
            Command::Input(input) => {
                self.held.note(&input);
                self.waiting_inputs.pop_back_if(|last| {
                    matches!((&*last, &input), (Input::Mouse { .. }, Input::Mouse { .. }))
                });
                if self.waiting_inputs.len() < MOST_WAITING_INPUTS {
                    self.waiting_inputs.push_back(input);
                }
            }
            Command::Set(name, value) => self.waiting_settings.put(name, value),
            Command::Play(play) => self.status.paused = !play,
            Command::TogglePause => self.status.paused ^= true,
            Command::Step => {
                self.status.paused = true;
                self.playing.single_steps += 1;
            }
            Command::Restart => self.restart(),
            Command::Seek(time) => self.loading.wanted_seek = Some(time),
            Command::CancelSeek => self.cancel_seek(),
            Command::DismissCommandFault => self.dismiss_command_fault(),
            Command::Speed(speed) => self.playing.speed = speed,
            Command::Loop(range) => self.playing.range = range.map(|(from, to)| Span { from, to }),
            Command::Mode(mode) => self.chosen_mode = mode,
            Command::PauseOnNan(on) => (self.playing.pause_on_nan, self.status.nan) = (on, None),
            Command::PlayAgainWhenEnded => self.playing.again_when_ended = true,
            Command::RunUnattended => {
                self.recovery =
                    Some(Recovery::new(self.effect.recipe().present.settings.clone(), Instant::now()))
            }
            Command::Listen(osc) => self.remote = Some(Remote::new(osc)),
            Command::Show { even_if_unchanged } => {
                self.playing.wants_show = true;
                self.playing.has_news |= even_if_unchanged;
            }
        }
    }

    fn deliver_inputs(&mut self) {
        let EffectState::Idle(effect) = &mut self.effect else { return };
        if self.loading.holds_the_clock() {
            return;
        }
        // Moving the mouse or the camera must not wipe out a recording, nor must a shortcut; pressing a key takes over.
        let is_key =
            |name: &str| !(name.starts_with("mouse_") || ["control", "shift", "alt"].contains(&name));
        let takes_over = |input: &Input| matches!(input, Input::Button { name, down: true } if is_key(name));
        for input in self.waiting_inputs.drain(..) {
            if takes_over(&input) || !effect.recipe.history.has_future() {
                let _ = effect.input(input);
            }
        }
        if !effect.recipe.history.has_future() {
            let stale =
                |input: &&Input| matches!(input, Input::Button { .. }) && !self.held.inputs.contains(input);
            if let Some(Input::Button { name, .. }) = effect.recipe.present.inputs.iter().find(stale).cloned()
            {
                let _ = effect.set_button(&name, false);
            }
        }
    }

    fn publish(&mut self) {
        let recipe @ Recipe { time, history, .. } = self.effect.recipe();
        (self.status.clock, self.status.length) = (recipe.clock(), self.playing.length);
        (self.status.time, self.status.speed) = (*time, self.playing.speed);
        self.status.furthest = self.status.furthest.max(*time);
        self.status.is_replaying = history.has_future();
        self.status.tuned = self.tuned.values().cloned().collect();
        self.status.inexact_after = history.overflowed_at();
        self.status.is_loading = self.loading.is_busy();
        self.status.seeking = self.loading.progress().or(self.playing.progress(*time));
        lock(&self.published).clone_from(&self.status);
    }

    fn stop(mut self) {
        self.loading.cancel();
        if let EffectState::Stepping { monitor, .. } = &self.effect {
            monitor.cancel.set(true);
        }
    }
}
