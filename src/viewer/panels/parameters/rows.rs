//! The list of parameters, and the buttons under it.

use kiss3d::egui::{Button, ComboBox, RichText, Sense, Ui};

use super::numbers::{self, Bounds};
use super::{colors, curves};
use crate::effect::{Parameter, Value};
use crate::error::shortened;
use crate::viewer::actions::{Action, COMMAND_KEY};
use crate::viewer::panels::theme::{ACCENT, MOST_ROWS, ROW, TEXT, at_right, cell, faint, main_button, more};
use crate::viewer::tuner::Tuner;

const NAME_WIDTH: f32 = 98.0;
const RESET_WIDTH: f32 = 16.0;
/// Parameters are the point of the panel, so it takes more of them than of other rows.
const MOST_PARAMETERS: usize = 10 * MOST_ROWS;

fn changed(tuner: &Tuner) -> impl Iterator<Item = &Parameter> {
    tuner.parameters.iter().filter(|parameter| parameter.is_changed())
}

pub fn summary(tuner: &Tuner) -> Option<RichText> {
    Some(changed(tuner).count())
        .filter(|count| *count > 0)
        .map(|count| RichText::new(format!("{count} changed")).color(ACCENT))
}

pub fn show(ui: &mut Ui, tuner: &Tuner, actions: &mut Vec<Action>) {
    for parameter in tuner.parameters.iter().take(MOST_PARAMETERS) {
        let value = ui.push_id(&parameter.name, |ui| row(ui, parameter)).inner;
        if value != parameter.value {
            actions.push(Action::Tune(vec![(parameter.name.clone(), value)]));
        }
    }
    more(ui, tuner.parameters.len().saturating_sub(MOST_PARAMETERS - MOST_ROWS));
    ui.add_space(2.0);
    ui.horizontal(|ui| buttons(ui, tuner, actions));
}

fn buttons(ui: &mut Ui, tuner: &Tuner, actions: &mut Vec<Action>) {
    let (has_changes, small) = (changed(tuner).next().is_some(), |text| RichText::new(text).small());
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 5.0);
    let mut offer = |ui: &mut Ui, button: Button<'_>, is_enabled, tip: &str, action: &dyn Fn() -> Action| {
        actions.extend(ui.add_enabled(is_enabled, button).on_hover_text(tip).clicked().then(action));
    };
    let save =
        if has_changes { main_button(small("Save to script")) } else { Button::new(small("Save to script")) };
    offer(
        ui,
        save,
        has_changes,
        &format!("Write the changed values into fx.params ({COMMAND_KEY}+S)"),
        &|| Action::Save,
    );
    let tip = "Copy the changed values, for any ennead command";
    offer(ui, Button::new(small("Copy --set")), has_changes, tip, &|| Action::CopyFlags);
    let reset = || {
        Action::Tune(
            changed(tuner).map(|parameter| (parameter.name.clone(), parameter.default.clone())).collect(),
        )
    };
    offer(ui, Button::new(small("Reset all")), has_changes, "Go back to the script's values", &reset);
    at_right(ui, |ui| {
        offer(ui, Button::new(small("⮫")), tuner.can_redo(), &format!("Redo ({COMMAND_KEY}+Y)"), &|| {
            Action::Redo
        });
        offer(ui, Button::new(small("⮪")), tuner.can_undo(), &format!("Undo ({COMMAND_KEY}+Z)"), &|| {
            Action::Undo
        });
    });
}

/// Gives the value as the user leaves it.
fn row(ui: &mut Ui, parameter: &Parameter) -> Value {
    let (mut value, bounds) = (parameter.value.clone(), Bounds::of(parameter));
    let line = ui.horizontal(|ui| {
        let is_reset = name(ui, parameter);
        match &mut value {
            Value::Number(number) => numbers::number(ui, bounds, number),
            Value::Bool(flag) => _ = ui.checkbox(flag, ""),
            Value::Vector(vector) => numbers::vector(ui, bounds, vector),
            Value::Range(low, high) => numbers::range(ui, bounds, low, high),
            Value::Color(color) => colors::color(ui, ui.available_width(), color),
            Value::Bright(base, intensity) => colors::bright(ui, ui.available_width(), base, intensity),
            Value::Text(text) => choice(ui, &parameter.choices, text),
            Value::Curve(curve) => {
                _ = at_right(ui, |ui| ui.checkbox(&mut curve.is_smooth, faint("smooth").small()))
            }
            Value::Rotation(_) => {}
        }
        is_reset
    });
    if let Value::Curve(curve) = &mut value {
        curves::show(ui, bounds, curve);
    }
    if line.inner { parameter.default.clone() } else { value }
}

/// Returns whether the user asked for the default.
fn name(ui: &mut Ui, parameter: &Parameter) -> bool {
    let (is_changed, spacing) =
        (parameter.is_changed(), std::mem::take(&mut ui.spacing_mut().item_spacing.x));
    let name =
        cell(ui, NAME_WIDTH, RichText::new(&parameter.name).color(if is_changed { ACCENT } else { TEXT }));
    let name = name.interact(Sense::click());
    let name = if parameter.doc.is_empty() { name } else { name.on_hover_text(&parameter.doc) };
    ui.spacing_mut().item_spacing.x = spacing;
    // It always has its place, so that the controls after it keep their ids through a drag.
    let reset = ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 0.0;
        if !is_changed {
            ui.set_invisible();
        }
        ui.add_sized(
            [RESET_WIDTH, ROW],
            Button::new(RichText::new("↺").color(ACCENT)).frame_when_inactive(false),
        )
    });
    let tip =
        |ui: &mut Ui| _ = ui.label(format!("Go back to {}", shortened(&parameter.default.to_string(), 60)));
    reset.inner.on_hover_ui(tip).clicked() || name.double_clicked()
}

fn choice(ui: &mut Ui, choices: &[String], text: &mut String) {
    let menu = ComboBox::from_id_salt("choices").selected_text(&*text).width(ui.available_width()).truncate();
    menu.show_ui(ui, |ui| {
        choices.iter().for_each(|choice| _ = ui.selectable_value(text, choice.clone(), choice))
    });
}
