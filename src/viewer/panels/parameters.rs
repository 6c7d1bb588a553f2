//! A control for each of the script's parameters.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use glam::Vec3;
use kiss3d::egui::{ComboBox, DragValue, RichText, Sense, Slider, SliderClamping, Ui, vec2};

use super::theme::{ACCENT, MOST_ROWS, ROW, TEXT, cell, faint, more, was_escaped};
use crate::effect::{Parameter, Value};
use crate::live::session::Command;
use crate::math::color::{linear_to_srgb, parse_hex, srgb_to_linear, to_hex};
use crate::viewer::actions::Action;
use crate::viewer::open_script::OpenScript;

const NAME_WIDTH: f32 = 114.0;
const NUMBER_WIDTH: f32 = 62.0;
/// How long a control shows a value that the effect has not confirmed, while nothing is loading.
const UNCONFIRMED: Duration = Duration::from_millis(600);
/// A slider whose top is so many times its bottom moves by ratios.
const LOGARITHMIC: f64 = 1000.0;
/// Parameters are the point of the panel, so it takes more of them than of other rows.
const MOST_PARAMETERS: usize = 10 * MOST_ROWS;

#[derive(Default)]
pub struct Parameters {
    /// Values on their way to the effect, so that a control does not spring back meanwhile.
    sent: HashMap<String, (Value, Instant)>,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
        self.sent.retain(|_, (_, at)| script.status.is_loading || at.elapsed() < UNCONFIRMED);
        let parameters = &script.shown.parameters;
        let mut changes = Vec::new();
        for parameter in parameters.iter().take(MOST_PARAMETERS) {
            let shown = self.sent.get(&parameter.name).map_or(&parameter.value, |(value, _)| value);
            let value =
                ui.push_id(&parameter.name, |ui| ui.horizontal(|ui| row(ui, parameter, shown)).inner).inner;
            changes.extend(value.map(|value| (parameter, value)));
        }
        more(ui, parameters.len().saturating_sub(MOST_PARAMETERS - MOST_ROWS));

        let mut by_hand =
            parameters.iter().filter(|parameter| parameter.value != parameter.default).peekable();
        ui.add_enabled_ui(by_hand.peek().is_some(), |ui| {
            ui.horizontal(|ui| {
                let tip = "Copy the values changed by hand, for any ennead command";
                if ui.button(RichText::new("Copy as --set").small()).on_hover_text(tip).clicked() {
                    actions.push(Action::CopyFlags);
                }
                if ui.button(RichText::new("Reset all").small()).clicked() {
                    changes.extend(by_hand.map(|parameter| (parameter, parameter.default.clone())));
                }
            });
        });
        for (parameter, value) in changes {
            self.sent.insert(parameter.name.clone(), (value.clone(), Instant::now()));
            actions.push(Action::Send(Command::Set(parameter.name.clone(), value)));
        }
    }
}

/// Returns the new value, if the user has changed it.
fn row(ui: &mut Ui, parameter: &Parameter, shown: &Value) -> Option<Value> {
    let is_changed = *shown != parameter.default;
    let name =
        cell(ui, NAME_WIDTH, RichText::new(&parameter.name).color(if is_changed { ACCENT } else { TEXT }));
    let name = name.interact(Sense::click()).on_hover_ui(|ui| {
        if !parameter.doc.is_empty() {
            ui.label(&parameter.doc);
        }
        ui.label(faint(format!("Double-click to go back to {}", parameter.default)).small());
    });
    let mut value = shown.clone();
    let was_used = match &mut value {
        Value::Number(number) => number_control(ui, parameter, number),
        Value::Bool(flag) => ui.checkbox(flag, "").changed(),
        Value::Vector(vector) => vector_control(ui, parameter, vector),
        Value::Color(color) => color_control(ui, color),
        Value::Text(text) => choice_control(ui, &parameter.choices, text),
        Value::Rotation(_) => false,
    };
    let value =
        if name.double_clicked() { Some(parameter.default.clone()) } else { was_used.then_some(value) };
    value.filter(|value| value != shown && parameter.accept(value).is_ok())
}

fn number_control(ui: &mut Ui, parameter: &Parameter, number: &mut f64) -> bool {
    let step = parameter.step.filter(|step| *step > 0.0);
    let range = parameter.min.zip(parameter.max).filter(|(min, max)| min < max && (max - min).is_finite());
    let mut is_changed = false;
    if let Some((min, max)) = range {
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let mut slid = *number;
        let slider = Slider::new(&mut slid, min..=max).show_value(false).clamping(SliderClamping::Edits);
        if ui.add(slider.logarithmic(min > 0.0 && max / min >= LOGARITHMIC)).changed() {
            (*number, is_changed) = (snapped(slid, min, step).clamp(min, max), true);
        }
    }
    number_field(ui, ui.available_width(), parameter, number) || is_changed
}

fn number_field(ui: &mut Ui, width: f32, parameter: &Parameter, number: &mut f64) -> bool {
    let (min, max) = (parameter.min.unwrap_or(f64::MIN), parameter.max.unwrap_or(f64::MAX));
    let step = parameter.step.filter(|step| *step > 0.0);
    let usual = match parameter.default {
        Value::Number(default) => default.abs(),
        Value::Vector(default) => default.abs().max_element().into(),
        _ => 0.0,
    };
    // Each point of a drag is a small share of the value, or of the range if that is less.
    let scale = number.abs().max(if usual > 0.0 { usual.min(1.0) } else { 1.0 });
    let speed = (scale / 100.0).min((max - min).abs() / 300.0).max(step.unwrap_or(0.0) / 8.0);
    let mut typed = *number;
    let field =
        DragValue::new(&mut typed).speed(speed).update_while_editing(false).custom_parser(parse_number);
    let field = ui.add_sized(vec2(width, ROW), field.custom_formatter(|number, _| short(number)));
    // Leaving a field hands back its text, which is rounded, even if nothing was typed.
    let is_untouched = !field.dragged() && short(*number).parse() == Ok(typed);
    let is_changed = !was_escaped(ui) && field.changed() && !is_untouched;
    if is_changed {
        // The range and the step bind a drag, but not a value that is typed.
        let dragged = || snapped(typed, parameter.min.unwrap_or(0.0), step).max(min).min(max);
        *number = if field.dragged() { dragged() } else { typed };
    }
    is_changed
}

/// A comma is a decimal one, unless it could as well mark thousands.
fn parse_number(text: &str) -> Option<f64> {
    let text = text.replace(char::is_whitespace, "").replace('−', "-");
    let is_ambiguous = text
        .split_once(',')
        .is_some_and(|(whole, part)| part.len() == 3 && !["", "-", "0", "-0"].contains(&whole));
    text.replace(',', ".").parse().ok().filter(|_| !is_ambiguous)
}

/// The nearest of `origin`, `origin + step` and so on, without the crumbs of binary fractions.
fn snapped(number: f64, origin: f64, step: Option<f64>) -> f64 {
    let exact = step.map_or(number, |step| origin + ((number - origin) / step).round() * step);
    format!("{exact:.11e}").parse().unwrap_or(exact)
}

fn short(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e9 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

fn vector_control(ui: &mut Ui, parameter: &Parameter, vector: &mut Vec3) -> bool {
    ui.spacing_mut().item_spacing.x = 3.0;
    let width = (ui.available_width() - 6.0) / 3.0;
    let mut is_changed = false;
    for component in vector.as_mut() {
        let mut number = f64::from(*component);
        is_changed |= number_field(ui, width, parameter, &mut number);
        *component = number as f32;
    }
    is_changed
}

fn color_control(ui: &mut Ui, color: &mut Vec3) -> bool {
    let mut bytes = color.to_array().map(|channel| (linear_to_srgb(channel) * 255.0).round() as u8);
    let before = bytes;
    ui.color_edit_button_srgb(&mut bytes);
    // A number field that cannot be dragged, so that typing a colour works as typing a number does.
    let mut packed = u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]);
    let field = DragValue::new(&mut packed).speed(0).range(0..=0xff_ffff).update_while_editing(false);
    let field =
        field.custom_formatter(|packed, _| format!("#{:06x}", packed as u32)).custom_parser(parse_packed);
    let is_typed = ui.add_sized(vec2(ui.available_width(), ROW), field).changed();
    if !was_escaped(ui) && is_typed {
        bytes.copy_from_slice(&packed.to_be_bytes()[1..]);
    }
    *color = bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0)).into();
    bytes != before
}

fn parse_packed(text: &str) -> Option<f64> {
    let color = parse_hex(&format!("#{}", text.trim().trim_start_matches('#')))?;
    u32::from_str_radix(&to_hex(color)[1..], 16).ok().map(f64::from)
}

fn choice_control(ui: &mut Ui, choices: &[String], text: &mut String) -> bool {
    let menu = ComboBox::from_id_salt("choices").selected_text(&*text).width(ui.available_width()).truncate();
    let pick = |ui: &mut Ui| {
        let choices = choices.iter().take(MOST_PARAMETERS);
        choices.fold(false, |picked, choice| {
            ui.selectable_value(text, choice.clone(), choice).changed() | picked
        })
    };
    menu.show_ui(ui, pick).inner == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_colours_are_read_as_people_type_them() {
        let numbers = ["0,5", "0,125", " −1.5", "10 000", "1,000"].map(parse_number);
        assert_eq!(numbers, [Some(0.5), Some(0.125), Some(-1.5), Some(1e4), None]);
        let orange = Some(0xff8800.into());
        assert_eq!(
            ["#ff8800", " FF8800", "#f80", "orange"].map(parse_packed),
            [orange, orange, orange, None]
        );
    }

    #[test]
    fn a_dragged_value_lands_exactly_on_a_step() {
        assert_eq!(snapped(0.31, 0.0, Some(0.1)), 0.3);
        assert_eq!(snapped(6.2, 1.0, Some(2.0)), 7.0);
    }
}
