//! The cards that wait for an answer: closing with unsaved values, and values that could not be saved.

use kiss3d::egui::{Color32, Context, Frame, Id, Key, Label, Modal, RichText, Shadow, Ui};

use super::theme::{self, GAP, at_right, faint, main_button};
use crate::error::shortened;
use crate::tuning::Refusal;
use crate::viewer::actions::Action;
use crate::viewer::open_script::OpenScript;

const WIDTH: f32 = 420.0;
/// What the heading and the buttons take of the window's height.
const MARGINS: f32 = 130.0;

pub enum Dialog {
    Closing,
    NotSaved(Vec<Refusal>),
}

impl Dialog {
    pub fn show(&self, context: &Context, script: &OpenScript, actions: &mut Vec<Action>) {
        let window = context.content_rect();
        let frame =
            Frame::window(&context.global_style()).corner_radius(8).inner_margin(16).shadow(Shadow::NONE);
        Modal::new(Id::new("dialog")).frame(frame).backdrop_color(Color32::from_black_alpha(110)).show(
            context,
            |ui| {
                ui.set_width(WIDTH.min(window.width() - 6.0 * GAP).max(GAP));
                let body = theme::within((window.height() - MARGINS).max(theme::ROW));
                match self {
                    Dialog::Closing => {
                        ui.heading("Save the tuned values?");
                        body.show(ui, |ui| unsaved(ui, script));
                        buttons(
                            ui,
                            actions,
                            [
                                ("Save and close", Action::SaveAndClose),
                                ("Cancel", Action::Dismiss),
                                ("Close without saving", Action::CloseAnyway),
                            ],
                        );
                    }
                    Dialog::NotSaved(refusals) => {
                        ui.heading("These values were not saved");
                        body.show(ui, |ui| refusals.iter().for_each(|refusal| explain(ui, refusal)));
                        let lines: Vec<_> = refusals.iter().map(|refusal| refusal.values.as_str()).collect();
                        buttons(
                            ui,
                            actions,
                            [
                                ("Copy the values", Action::CopyValues(lines.join("\n"))),
                                ("Back", Action::Dismiss),
                            ],
                        );
                    }
                }
            },
        );
    }
}

fn unsaved(ui: &mut Ui, script: &OpenScript) {
    for (path, names) in script.unsaved() {
        ui.add_space(4.0);
        ui.label(path.display().to_string());
        ui.label(faint(shortened(&names.join(", "), 300)));
    }
}

fn explain(ui: &mut Ui, Refusal { cause, values }: &Refusal) {
    ui.add_space(4.0);
    ui.label(format!("{cause}:"));
    theme::well(ui, |ui| {
        ui.add(Label::new(RichText::new(shortened(values, 4000)).monospace()).selectable(true));
    });
}

/// From the right. The first is the usual answer, which Enter gives.
fn buttons<const COUNT: usize>(ui: &mut Ui, actions: &mut Vec<Action>, buttons: [(&str, Action); COUNT]) {
    ui.add_space(GAP);
    ui.spacing_mut().button_padding = [10.0, 5.0].into();
    ui.horizontal(|ui| {
        at_right(ui, |ui| {
            for (at, (text, action)) in buttons.into_iter().enumerate() {
                let is_chosen = match at {
                    0 => {
                        ui.add(main_button(text)).clicked() || ui.input(|input| input.key_pressed(Key::Enter))
                    }
                    _ => ui.button(text).clicked(),
                };
                actions.extend(is_chosen.then_some(action));
            }
        })
    });
}
