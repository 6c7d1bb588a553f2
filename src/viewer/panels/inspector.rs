//! The card that shows one particle.

use kiss3d::egui::{Align2, Color32, Context, Label, LayerId, Pos2, Rect, RichText, Stroke, Ui};

use super::theme::{self, ACCENT, ERROR, FAINT, TEXT, at_right, cell, faint, icon};
use crate::viewer::actions::Action;
use crate::viewer::inspect::{Inspected, Selection, State};
use crate::viewer::open_script::OpenScript;

const WIDTH: f32 = 316.0;

pub fn show(
    context: &Context,
    free: Rect,
    script: &OpenScript,
    camera_follows: &mut bool,
    actions: &mut Vec<Action>,
) -> Option<Rect> {
    let particle = script.shown.inspected.as_ref()?;
    // A particle whose position turned NaN is gone, and only the report of it is left.
    let nan =
        script.status.nan.as_ref().filter(|nan| (&nan.emitter, nan.id) == (&particle.emitter, particle.id));
    let reported = nan.filter(|_| particle.state.is_none()).map(Inspected::of_nan);
    let particle = reported.as_ref().unwrap_or(particle);

    Some(theme::card(context, "inspector", (Align2::RIGHT_TOP, free.right_top()), WIDTH, |ui| {
        ui.horizontal(|ui| {
            cell(ui, 240.0, RichText::new(format!("{} #{}", particle.emitter, particle.id)).size(15.0));
            if at_right(ui, |ui| icon(ui, "×", "Let it go (Escape)")) {
                actions.push(Action::Select(Selection::Nothing));
            }
        });
        if nan.is_some() {
            ui.label(RichText::new("The first particle with a NaN").color(ERROR));
        }
        let Some(state) = &particle.state else {
            ui.label(faint("It is not alive at this time. Scrub back to see it again."));
            return;
        };
        if reported.is_none() {
            ui.checkbox(camera_follows, "Camera follows it");
        }
        ui.separator();
        theme::scrolling(ui, free.bottom()).show(ui, |ui| attributes(ui, state));
    }))
}

fn attributes(ui: &mut Ui, state: &State) {
    ui.spacing_mut().interact_size.y = 13.0;
    let mut row = |name: &str, text: String, color: Color32| {
        ui.horizontal(|ui| {
            cell(ui, 66.0, faint(name).small());
            ui.add(Label::new(RichText::new(text).monospace().color(color)).truncate());
        });
    };
    row("kind", format!(" {}", state.kind), TEXT);
    row("age", numbers(&[state.age]), TEXT);
    row("leg", format!(" {}", state.leg), TEXT);
    for reading in &state.attributes {
        let text =
            |value: &[f32]| if reading.is_bool { format!(" {}", value != [0.0]) } else { numbers(value) };
        row(
            &reading.name,
            text(&reading.value),
            if reading.value.iter().any(|n| n.is_nan()) { ERROR } else { TEXT },
        );
        if let Some(target) = &reading.target {
            row("    target", text(target), FAINT);
        }
    }
}

/// Each takes seven characters, so that columns hold still as the values change.
fn numbers(values: &[f32]) -> String {
    let spell = |value: &f32| {
        let digits = match value.abs() {
            size if size < 9.9995 => format!("{size:.3}"),
            size if size < 99.995 => format!("{size:.2}"),
            size if size < 999.95 => format!("{size:.1}"),
            size if size < 99999.5 => format!("{size:.0}"),
            size => format!("{size:.0e}"),
        };
        format!("{}{digits:<6}", if *value < 0.0 { '-' } else { ' ' })
    };
    values.iter().map(spell).collect()
}

/// Rings the followed particle.
pub fn mark(context: &Context, place: Pos2) {
    let painter = context.layer_painter(LayerId::background());
    painter.circle_stroke(place, 13.0, Stroke::new(4.0, Color32::from_black_alpha(150)));
    painter.circle_stroke(place, 13.0, Stroke::new(1.5, ACCENT));
}
