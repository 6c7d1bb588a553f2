//! The main card: the script, its figures, its parameters and the viewer's options.

use std::time::Duration;

use kiss3d::egui::{Align2, Context, Rect, RichText, Sense, Ui, vec2};

use super::switcher::Switcher;
use super::theme::{self, ERROR, FAINT, GOOD, WARNING, at_right, faint, grouped, section};
use super::{emitters, gpu, hooks, parameters};
use crate::effect::ReloadMode;
use crate::live::session::Command;
use crate::viewer::actions::Action;
use crate::viewer::open_script::OpenScript;

const WIDTH: f32 = 320.0;
const RELOAD_FLASH: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Sidebar {
    switcher: Switcher,
    mode: Option<ReloadMode>,
    pause_on_nan: bool,
}

impl Sidebar {
    pub fn greet(&mut self, script: &OpenScript) {
        self.switcher.greet(&script.path);
        *self = Self { switcher: std::mem::take(&mut self.switcher), ..Self::default() };
    }

    pub fn show(
        &mut self,
        context: &Context,
        free: Rect,
        script: &OpenScript,
        frame_seconds: f64,
        actions: &mut Vec<Action>,
    ) -> Rect {
        theme::card(context, "sidebar", (Align2::LEFT_TOP, free.left_top()), WIDTH, |ui| {
            ui.horizontal(|ui| {
                self.switcher.show(ui, script, actions);
                at_right(ui, |ui| state(ui, script));
            });
            figures(ui, script, frame_seconds);
            theme::scrolling(ui, free.bottom()).show(ui, |ui| {
                if !script.tuner.parameters.is_empty() {
                    let changed = parameters::summary(&script.tuner);
                    section(ui, "Parameters", changed, true, |ui| {
                        parameters::show(ui, &script.tuner, actions)
                    });
                }
                section(ui, "Emitters", Some(emitters::summary(script)), false, |ui| {
                    emitters::show(ui, script, actions)
                });
                let hooks = &script.shown.hooks;
                section(ui, "Hooks", hooks::summary(hooks), false, |ui| hooks::show(ui, hooks));
                if let Some(report) = &script.shown.gpu {
                    section(ui, "GPU", Some(gpu::summary(report)), false, |ui| gpu::show(ui, report));
                }
                section(ui, "Options", None, false, |ui| self.options(ui, script, actions));
            });
        })
    }

    fn options(&mut self, ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            ui.label("On save");
            for (mode, name, tip) in [
                (ReloadMode::Keep, "keep", "The clock goes on, and live particles stay"),
                (ReloadMode::Restart, "restart", "Begin again at 0"),
                (
                    ReloadMode::Replay,
                    "replay",
                    "Run the new script up to the present time, even while paused",
                ),
            ] {
                let is_chosen = self.mode.or(script.shown.script_mode) == Some(mode);
                if ui.selectable_label(is_chosen, name).on_hover_text(tip).clicked() {
                    // Choosing the script's own mode hands the choice back to the script.
                    self.mode = Some(mode).filter(|mode| Some(*mode) != script.shown.script_mode);
                    actions.push(Action::Send(Command::Mode(self.mode)));
                }
            }
        });
        let tip = "Stop at the first particle with a NaN in any attribute, and show it";
        if ui.checkbox(&mut self.pause_on_nan, "Pause on NaN").on_hover_text(tip).changed() {
            actions.push(Action::Send(Command::PauseOnNan(self.pause_on_nan)));
        }
    }
}

fn state(ui: &mut Ui, script: &OpenScript) {
    let status = &script.status;
    let (word, color) = match () {
        _ if status.load_fault.is_some()
            || status.run_fault.is_some()
            || script.drawing_fault().is_some() =>
        {
            ("error", ERROR)
        }
        _ if status.is_loading && status.seeking.is_none() => ("loading", WARNING),
        _ if script.is_building => ("building", WARNING),
        _ if script.reloaded_at.is_some_and(|at| at.elapsed() < RELOAD_FLASH) => ("reloaded", theme::ACCENT),
        _ if status.paused => ("paused", FAINT),
        _ => ("live", GOOD),
    };
    ui.label(RichText::new(word).small().color(color));
    let (dot, _) = ui.allocate_exact_size(vec2(6.0, 6.0), Sense::hover());
    ui.painter().circle_filled(dot.center(), 3.0, color);
}

fn figures(ui: &mut Ui, script: &OpenScript, frame_seconds: f64) {
    let alive = script.shown.emitters.iter().map(|row| row.counts.alive).sum();
    let figures = [
        (grouped(alive), "particles"),
        (format!("{:.2} ms", script.status.step_seconds * 1e3), "step"),
        (format!("{:.1} ms", frame_seconds * 1e3), "frame"),
    ];
    ui.columns(figures.len(), |columns| {
        for (ui, (figure, name)) in columns.iter_mut().zip(figures) {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.label(RichText::new(figure).size(15.0));
            ui.label(faint(name).small());
        }
    });
}
