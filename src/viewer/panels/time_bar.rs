//! The card along the bottom: play, step, scrub, loop and speed.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use kiss3d::egui::{Align2, ComboBox, Context, DragValue, Rect, RichText, Ui};

use super::scale::{Scale, clock};
use super::theme::{self, ACCENT, WARNING, at_right, cell, faint, icon};
use super::track::{SHORTEST_LOOP, Track};
use crate::live::session::{Command, Status};
use crate::viewer::actions::Action;
use crate::viewer::open_script::OpenScript;

const SPEEDS: [f64; 7] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
/// A shorter seek would only make the bar flicker.
const LONG_SEEK: Duration = Duration::from_millis(300);
/// A narrower bar has no room for the track between its controls.
const ONE_ROW: f32 = 780.0;
const ROW_HEIGHT: f32 = 26.0;
/// The length of a new loop, which ends at the present time.
const FIRST_LOOP: f64 = 3.0;

#[derive(Default)]
pub struct TimeBar {
    track: Track,
    range: Option<(f64, f64)>,
    seeking_since: Option<Instant>,
}

impl TimeBar {
    pub fn show(
        &mut self,
        context: &Context,
        free: Rect,
        script: &OpenScript,
        is_silent: bool,
        actions: &mut Vec<Action>,
    ) -> Rect {
        let status = &script.status;
        self.seeking_since = status.seeking.map(|_| self.seeking_since.unwrap_or_else(Instant::now));
        theme::card(context, "time bar", (Align2::LEFT_BOTTOM, free.left_bottom()), free.width(), |ui| {
            let is_narrow = free.width() < ONE_ROW;
            if is_narrow {
                ui.horizontal(|ui| {
                    ui.set_height(ROW_HEIGHT);
                    at_right(ui, |ui| self.loop_and_track(ui, script, actions));
                });
            }
            ui.horizontal(|ui| {
                ui.set_height(ROW_HEIGHT);
                ui.spacing_mut().item_spacing.x = 2.0;
                let (glyph, tip) = if status.paused { ("⏵", "Play (F5)") } else { ("⏸", "Pause (F5)") };
                buttons(
                    ui,
                    actions,
                    [
                        ("⟲", "Restart (F4)", Action::Send(Command::Restart)),
                        ("⏮", "One step back (F6)", Action::StepBack),
                        (glyph, tip, Action::TogglePause),
                        ("⏭", "One step on (F7)", Action::Send(Command::Step)),
                    ],
                );
                ui.add_space(8.0);
                cell(ui, 82.0, RichText::new(clock(status.time, 2)).monospace());
                at_right(ui, |ui| {
                    buttons(
                        ui,
                        actions,
                        [
                            ("?", "Keys (F1)", Action::ToggleHelp),
                            ("📷", "Save a screenshot (F12)", Action::Screenshot),
                            ("⛶", "Frame the effect (Home)", Action::FrameEffect),
                        ],
                    );
                    if !script.shown.tracks.is_empty() {
                        let (glyph, tip) =
                            if is_silent { ("🔇", "Play the sound") } else { ("🔊", "Mute the sound") };
                        buttons(ui, actions, [(glyph, tip, Action::ToggleSound)]);
                    }
                    ui.spacing_mut().item_spacing.x = 6.0;
                    ui.add_space(6.0);
                    speed(ui, status.speed, actions);
                    if !is_narrow {
                        self.loop_and_track(ui, script, actions);
                    }
                });
            });
        })
    }

    /// Laid out from right to left.
    fn loop_and_track(&mut self, ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
        let (status, before) = (&script.status, self.range);
        ui.spacing_mut().item_spacing.x = 6.0;
        self.looping(ui, status);
        if theme::was_escaped(ui) {
            self.range = before;
        }
        if self.track.zoom.is_some() && ui.button("Fit").on_hover_text("Show the whole effect").clicked() {
            self.track.zoom = None;
        }
        self.note(ui, status, actions);
        ui.add_space(6.0);
        let music = script.shown.tracks.iter().map(|track| track.sound.duration()).reduce(f64::max);
        let music = music.map(|duration| duration - (status.clock - status.time));
        let fit = Scale::fitting(status, music, self.range.map_or(0.0, |(_, end)| end));
        self.track.show(ui, status, fit, &mut self.range, actions);
        if self.range != before {
            actions.push(Action::Send(Command::Loop(self.range)));
        }
    }

    fn looping(&mut self, ui: &mut Ui, status: &Status) {
        let button = ui.selectable_label(self.range.is_some(), "Loop");
        if button.on_hover_text("Play one range over and over").clicked() {
            let end = (status.length.unwrap_or(status.time.max(FIRST_LOOP)) * 10.0).ceil() / 10.0;
            self.range = self.range.xor(Some(((end - FIRST_LOOP).max(0.0), end)));
        }
        if let Some((start, end)) = &mut self.range {
            ui.add(seconds_field(end, *start + SHORTEST_LOOP..=f32::MAX.into()));
            ui.label(faint("to"));
            ui.add(seconds_field(start, 0.0..=(*end - SHORTEST_LOOP).max(0.0)));
        }
    }

    fn note(&self, ui: &mut Ui, status: &Status, actions: &mut Vec<Action>) {
        let long_seek =
            status.seeking.filter(|_| self.seeking_since.is_some_and(|since| since.elapsed() > LONG_SEEK));
        if let Some((_, progress)) = long_seek {
            if ui.button("Cancel").clicked() {
                actions.push(Action::Send(Command::CancelSeek));
            }
            cell(ui, 84.0, RichText::new(format!("Seeking {:.0}%", progress * 100.0)).color(ACCENT));
        } else if let Some(time) = status.inexact_after {
            let text = format!("Seeking is not exact after {}", clock(time, 0));
            ui.label(RichText::new(text).small().color(WARNING))
                .on_hover_text("The record of input is full. A restart empties it.");
        } else if status.is_replaying && !self.track.is_held() {
            let tip = "Your input is being played back. Press a key or change a parameter to take over.";
            ui.label(faint("recorded input").small()).on_hover_text(tip);
        }
    }
}

fn buttons<const N: usize>(ui: &mut Ui, actions: &mut Vec<Action>, buttons: [(&str, &str, Action); N]) {
    actions.extend(
        buttons.into_iter().filter_map(|(glyph, tip, action)| icon(ui, glyph, tip).then_some(action)),
    );
}

fn speed(ui: &mut Ui, present: f64, actions: &mut Vec<Action>) {
    let menu = ComboBox::from_id_salt("speed").selected_text(format!("{present}×")).width(62.0);
    let shown = menu.show_ui(ui, |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(speed == present, format!("{speed}×")).clicked() {
                actions.push(Action::Send(Command::Speed(speed)));
            }
        }
    });
    shown.response.on_hover_text("Speed");
}

fn seconds_field(value: &mut f64, range: RangeInclusive<f64>) -> DragValue<'_> {
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.02)
        .fixed_decimals(2)
        .suffix(" s")
        .update_while_editing(false)
}
