//! Does what the panels and the shortcuts ask of the viewer.

use std::path::PathBuf;

use anyhow::{Context, Result};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::export::AtomicFile;
use crate::live::session::Command;
use crate::options::Message;
use crate::shell::Shell;
use crate::tuning::{Refusal, Saved};
use crate::viewer::Viewer;
use crate::viewer::actions::Action;
use crate::viewer::flags::set_flags;
use crate::viewer::inspect::Selection;
use crate::viewer::panels::Dialog;
use crate::viewer::tuner::Tuner;

/// How long a field takes to lose the keyboard and hand over its number.
const FRAMES_TO_ENTER: u8 = 4;

impl Viewer {
    pub(super) fn perform(&mut self, action: Action) -> Result<()> {
        let script = &mut self.script;
        match action {
            Action::Send(command) => script.send(command),
            Action::Open(source) => {
                *script = script.open_another(&source)?;
                self.greet_script();
            }
            Action::Select(Selection::Under(..)) if script.shown.hears_clicks && !script.status.paused => {}
            Action::Select(selection) => script.select(selection),
            Action::TogglePause => script.send(Command::TogglePause),
            Action::StepBack => {
                let time = script.status.seeking.map_or(script.status.time, |(goal, _)| goal);
                script.send(Command::Play(false));
                script.send(Command::Seek((time - script.shown.hz.recip()).max(0.0)));
            }
            Action::FrameEffect => {
                let lens = self.orbit.lens(&self.window);
                self.orbit
                    .frame(script.shown.frame.bounds(), &lens, self.panels.covered)
                    .context("There is nothing to frame")?;
            }
            Action::TurnCamera(drag) => self.orbit.turn(drag),
            Action::ShiftCamera(offset) => self.orbit.shift(offset),
            Action::ZoomCamera(scrolled, point) => self.orbit.zoom(scrolled, point),
            Action::ResetCamera => self.orbit.reset(),
            Action::Screenshot => self.save_screenshot()?,
            Action::Tune(values) => script.retune(|tuner| tuner.tune(values)),
            Action::Undo => script.retune(Tuner::undo),
            Action::Redo => script.retune(Tuner::redo),
            Action::Save | Action::Close if self.overlay.context().egui_wants_keyboard_input() => {
                self.overlay.context().memory_mut(|memory| memory.stop_text_input());
                self.deferred = Some((action, FRAMES_TO_ENTER));
            }
            Action::Save => {
                let saved = script.save();
                self.tell_of(saved);
            }
            Action::CopyFlags => self.copy_flags()?,
            Action::CopyValues(lines) => {
                self.overlay
                    .clipboard
                    .copy(lines)
                    .context("The values are in the console, but could not be copied")?;
                self.panels.announce("Copied the values".into());
            }
            Action::Mix(mix) => script.set_mix(mix),
            Action::ToggleSound => self.panels.is_silent ^= true,
            Action::Close if !(script.setup.is_show || script.unsaved().is_empty()) => {
                self.panels.dialog = Some(Dialog::Closing)
            }
            Action::Close | Action::CloseAnyway => self.is_closed = true,
            Action::SaveAndClose => {
                let saved = script.save_all();
                self.is_closed = saved.refusals.is_empty();
                self.tell_of(saved);
            }
            Action::TogglePanels => self.panels.is_hidden ^= true,
            Action::ToggleHelp => self.panels.shows_help ^= true,
            Action::ToggleFullScreen => {
                self.window.canvas().set_fullscreen(!self.window.canvas().is_fullscreen())
            }
            Action::Dismiss if self.panels.dialog.is_some() => self.panels.dialog = None,
            Action::Dismiss if self.panels.shows_help => self.panels.shows_help = false,
            Action::Dismiss if script.status.seeking.is_some() => script.send(Command::CancelSeek),
            Action::Dismiss => {
                script.send(Command::DismissCommandFault);
                script.select(Selection::Nothing);
            }
        }
        Ok(())
    }

    fn tell_of(&mut self, Saved { files, refusals }: Saved) {
        let written = |(file, count): &(String, usize)| {
            format!("{count} {} to {file}", if *count == 1 { "value" } else { "values" })
        };
        match files.iter().map(written).collect::<Vec<_>>().join(" and ") {
            written if !written.is_empty() => self.panels.announce(format!("Saved {written}")),
            _ if refusals.is_empty() => self.panels.announce("No value has been changed".into()),
            _ => {}
        }
        // They outlast the window there.
        for Refusal { cause, values } in &refusals {
            self.script.say(Message::Warning(format!("not saved: {cause}:\n{values}")));
        }
        self.panels.dialog = (!refusals.is_empty()).then_some(Dialog::NotSaved(refusals));
    }

    fn save_screenshot(&mut self) -> Result<()> {
        let script = &self.script;
        let picture = self.renderer.screenshot(&self.window, Self::sight(script, &self.orbit))?;
        let mut names = (1..u32::MAX).map(|number| PathBuf::from(format!("{}-{number}.png", script.title())));
        let path = names.find(|path| path.symlink_metadata().is_err()).context("Every name is taken")?;
        AtomicFile::create(&path)?.finish_with(|file| {
            let color = image::ExtendedColorType::Rgba8;
            Ok(PngEncoder::new(file).write_image(&picture, picture.width(), picture.height(), color)?)
        })?;
        self.panels.announce(format!("Saved {}", path.display()));
        Ok(())
    }

    fn copy_flags(&mut self) -> Result<()> {
        let flags = set_flags(Shell::USUAL, &self.script.tuner.parameters)?;
        // They are printed too, in case the clipboard is out of reach.
        self.script.say(Message::Print(flags.clone()));
        self.overlay
            .clipboard
            .copy(flags)
            .context("The flags are in the console, but could not be copied")?;
        self.panels.announce("Copied the --set flags".into());
        Ok(())
    }
}
