//! The card that shows what the script prints. It appears with the first line.

use kiss3d::egui::{Align2, Context, Label, Rect, RichText, TextStyle};

use super::theme::{self, FAINT, TEXT, WARNING, at_right};
use crate::viewer::open_script::OpenScript;

const WIDEST: f32 = 560.0;
/// With less room, its lines are left to standard error.
const NARROWEST: f32 = 130.0;
const VISIBLE_LINES: f32 = 6.0;

pub fn show(context: &Context, free: Rect, script: &OpenScript) -> Option<Rect> {
    let mut console = script.console();
    let is_wanted = !console.lines.is_empty() && free.width() >= NARROWEST;
    is_wanted.then(|| {
        theme::card(
            context,
            "console",
            (Align2::RIGHT_BOTTOM, free.right_bottom()),
            free.width().min(WIDEST),
            |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.horizontal(|ui| {
                    ui.label(RichText::new("CONSOLE").small().color(FAINT).extra_letter_spacing(1.0));
                    if at_right(ui, |ui| theme::icon(ui, "×", "Clear")) {
                        console.lines.clear();
                    }
                });
                let height = ui.text_style_height(&TextStyle::Monospace);
                let lines = theme::within(VISIBLE_LINES * (height + 2.0)).stick_to_bottom(true);
                lines.show_rows(ui, height, console.lines.len(), |ui, rows| {
                    for line in console.lines.iter().take(rows.end).skip(rows.start) {
                        let repeats =
                            if line.count > 1 { format!("({}×) ", line.count) } else { String::new() };
                        let text = RichText::new(repeats + &line.text).monospace();
                        ui.add(
                            Label::new(text.color(if line.is_warning { WARNING } else { TEXT })).truncate(),
                        );
                    }
                });
            },
        )
    })
}
