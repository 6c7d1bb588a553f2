//! Controls for numbers, vectors and ranges.

use glam::Vec3;
use kiss3d::egui::{
    DragValue, Label, Rect, Response, Sense, Slider, SliderClamping, StrokeKind, Ui, pos2, vec2,
};

use crate::effect::{Parameter, Value};
use crate::viewer::panels::theme::{CHOSEN, CONTROL, ROW, TEXT, faint, was_escaped};

const NUMBER_WIDTH: f32 = 62.0;
/// A slider whose top is so many times its bottom moves by ratios.
const LOGARITHMIC: f64 = 1000.0;

/// What binds a drag. A value that is typed is free.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    /// The size of the default.
    pub usual: f64,
}

impl Bounds {
    pub fn of(parameter: &Parameter) -> Self {
        let usual = match parameter.default {
            Value::Number(default) => default.abs(),
            Value::Vector(default) => default.abs().max_element().into(),
            Value::Range(low, high) => low.abs().max(high.abs()),
            _ => 0.0,
        };
        Self { min: parameter.min, max: parameter.max, step: parameter.step, usual }
    }

    /// The ends of a slider.
    fn ends(self) -> Option<(f64, f64)> {
        self.min.zip(self.max).filter(|(min, max)| min < max && (max - min).is_finite())
    }

    fn bind(self, number: f64) -> f64 {
        snapped(number, self.min.unwrap_or(0.0), self.step)
            .max(self.min.unwrap_or(f64::MIN))
            .min(self.max.unwrap_or(f64::MAX))
    }

    /// A number that was pointed at, with no more digits than a point on the screen can tell.
    pub fn pointed(self, number: f64, per_point: f64) -> f64 {
        let digit = Some(10_f64.powf(per_point.log10().floor())).filter(|digit| digit.is_normal());
        self.bind(snapped(number, 0.0, digit))
    }
}

pub fn number(ui: &mut Ui, bounds: Bounds, number: &mut f64) {
    if let Some((min, max)) = bounds.ends() {
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let mut slid = *number;
        let slider = Slider::new(&mut slid, min..=max).show_value(false).clamping(SliderClamping::Edits);
        if ui.add(slider.logarithmic(min > 0.0 && max / min >= LOGARITHMIC)).changed() {
            *number = bounds.bind(slid);
        }
    }
    marked_field(ui, ("", ui.available_width()), bounds, number);
}

/// A number to drag or to type, after a prefix, and so wide.
pub fn marked_field(ui: &mut Ui, (prefix, width): (&str, f32), bounds: Bounds, number: &mut f64) -> Response {
    let span = bounds.max.unwrap_or(f64::MAX) - bounds.min.unwrap_or(f64::MIN);
    // Each point of a drag is a small share of the value, or of the range if that is less.
    let scale = number.abs().max(if bounds.usual > 0.0 { bounds.usual.min(1.0) } else { 1.0 });
    let speed = (scale / 100.0).min(span.abs() / 300.0).max(bounds.step.unwrap_or(0.0) / 8.0);
    let mut typed = *number;
    let field =
        DragValue::new(&mut typed).speed(speed).update_while_editing(false).custom_parser(parse_number);
    let field = if prefix.is_empty() { field } else { field.prefix(prefix) };
    ui.spacing_mut().button_padding.x = 2.0;
    let field = ui.add_sized(vec2(width, ROW), field.custom_formatter(|number, _| short(number)));
    // Leaving a field hands back its text, which is rounded, even if nothing was typed.
    let is_untouched = !field.dragged() && short(*number).parse() == Ok(typed);
    if !was_escaped(ui) && field.changed() && !is_untouched {
        *number = if field.dragged() { bounds.bind(typed) } else { typed };
    }
    field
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
    format!("{exact:.11e}").parse().unwrap_or(exact) + 0.0
}

pub fn short(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e9 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub fn vector(ui: &mut Ui, bounds: Bounds, vector: &mut Vec3) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let width = (ui.available_width() - 6.0) / 3.0;
    for component in vector.as_mut() {
        let mut number = f64::from(*component);
        marked_field(ui, ("", width), bounds, &mut number);
        *component = number as f32;
    }
}

/// An end that passes the other takes it along.
pub fn range(ui: &mut Ui, bounds: Bounds, low: &mut f64, high: &mut f64) {
    const FIELD_WIDTH: f32 = 42.0;
    let before = (*low, *high);
    ui.spacing_mut().item_spacing.x = 3.0;
    let between = if bounds.ends().is_some() { ui.available_width() - 2.0 * FIELD_WIDTH - 6.0 } else { 18.0 };
    let width = (ui.available_width() - between - 6.0) / 2.0;
    marked_field(ui, ("", width), bounds, low);
    match bounds.ends() {
        Some(ends) => two_grips(ui, between, (bounds, ends), [low, high]),
        None => _ = ui.add_sized([between, ROW], Label::new(faint("to"))),
    }
    marked_field(ui, ("", width), bounds, high);
    match before {
        (was_low, was_high) if was_low > was_high => {}
        (was_low, _) if *low != was_low => *high = high.max(*low),
        _ => *low = low.min(*high),
    }
}

fn two_grips(ui: &mut Ui, width: f32, (bounds, (min, max)): (Bounds, (f64, f64)), mut ends: [&mut f64; 2]) {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::click_and_drag());
    let (rail, y) = (rect.x_range().shrink(5.0), rect.center().y);
    let per_point = (max - min) / f64::from(rail.span());
    if let Some(pointer) = response.interact_pointer_pos() {
        let number = bounds.pointed(min + f64::from(pointer.x - rail.min) * per_point, per_point);
        let nearer = usize::from(number > ends[0].midpoint(*ends[1]));
        *ends[ui.data_mut(|data| *data.get_temp_mut_or(response.id, nearer))] = number;
    } else {
        ui.data_mut(|data| data.remove::<usize>(response.id));
    }
    let places = ends.each_mut().map(|end| rail.clamp(rail.min + ((**end - min) / per_point) as f32));
    let painter = ui.painter();
    painter.rect_filled(Rect::from_x_y_ranges(rail, y - 2.0..=y + 2.0), 2, CONTROL);
    painter.rect_filled(Rect::from_two_pos(pos2(places[0], y - 2.0), pos2(places[1], y + 2.0)), 0, CHOSEN);
    for x in places {
        let grip = Rect::from_center_size(pos2(x, y), vec2(7.0, 16.0));
        painter.rect(grip, 4, ui.style().interact(&response).bg_fill, (1.0, TEXT), StrokeKind::Inside);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_type_them() {
        let numbers = ["0,5", "0,125", " −1.5", "10 000", "1,000"].map(parse_number);
        assert_eq!(numbers, [Some(0.5), Some(0.125), Some(-1.5), Some(1e4), None]);
    }

    #[test]
    fn a_dragged_value_lands_exactly_on_a_step() {
        assert_eq!(snapped(0.31, 0.0, Some(0.1)), 0.3);
        assert_eq!(snapped(6.2, 1.0, Some(2.0)), 7.0);
        let bounds = Bounds { min: None, max: Some(2.0), step: None, usual: 1.0 };
        assert_eq!([0.3172, 2.5].map(|number| bounds.pointed(number, 0.016)), [0.32, 2.0]);
    }
}
