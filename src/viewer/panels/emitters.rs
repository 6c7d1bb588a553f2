//! The list of emitters: their counts, and which are in the picture.

use kiss3d::egui::{Button, Color32, RichText, Ui, vec2};

use super::theme::{CHOSEN, FAINT, MOST_ROWS, TEXT, WARNING, cell, faint, grouped, more};
use crate::viewer::actions::Action;
use crate::viewer::feed::EmitterRow;
use crate::viewer::mixing::Mix;
use crate::viewer::open_script::OpenScript;

const WIDTHS: [f32; 4] = [66.0, 54.0, 62.0, 46.0];
const SWITCH: f32 = 16.0;
const MUTED: Color32 = Color32::from_rgb(150, 84, 48);

/// For the section's heading, since a closed section must not hide that something is left out.
pub fn summary(script: &OpenScript) -> RichText {
    match &script.mix {
        mix if mix.is_whole() => faint(script.shown.emitters.len().to_string()),
        Mix { soloed, muted } if soloed.is_empty() => {
            RichText::new(format!("{} muted", muted.len())).color(WARNING)
        }
        Mix { soloed, .. } => RichText::new(format!("{} solo", soloed.len())).color(WARNING),
    }
}

pub fn show(ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
    let (rows, mut mix) = (&script.shown.emitters, script.mix.clone());
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.x) = (SWITCH, 3.0);
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    ui.horizontal(|ui| {
        ui.add_space(2.0 * (SWITCH + 3.0) + 3.0);
        cells(ui, ["", "alive", "born", "skipped"].map(String::from), FAINT);
    });
    for EmitterRow { name, instances, counts } in rows.iter().take(MOST_ROWS) {
        ui.horizontal(|ui| {
            switch(ui, ("S", "Solo: draw only this"), CHOSEN, &mut mix.soloed, name);
            switch(ui, ("M", "Mute: leave this out of the picture"), MUTED, &mut mix.muted, name);
            ui.add_space(3.0);
            let label = if *instances > 0 { format!("{instances} × {name}") } else { name.clone() };
            let color = if script.mix.selection(1.0).has(name) { TEXT } else { FAINT };
            cells(ui, [label, grouped(counts.alive), grouped(counts.born), grouped(counts.skipped)], color);
        });
        if counts.removed > 0 {
            let text = format!("{} removed: their positions were not finite", grouped(counts.removed));
            ui.label(RichText::new(text).small().color(WARNING));
        }
    }
    more(ui, rows.len());
    // A name may have left the list, with an edit or with its instances.
    ui.spacing_mut().button_padding = vec2(7.0, 2.0);
    if !mix.is_whole() && ui.button(RichText::new("Show all").small()).clicked() {
        mix = Mix::default();
    }
    actions.extend((mix != script.mix).then_some(Action::Mix(mix)));
}

fn cells(ui: &mut Ui, texts: [String; 4], color: Color32) {
    for (text, width) in texts.into_iter().zip(WIDTHS) {
        cell(ui, width, RichText::new(text).small().color(color));
    }
}

fn switch(ui: &mut Ui, (letter, tip): (&str, &str), lit: Color32, names: &mut Vec<String>, name: &String) {
    let is_on = names.contains(name);
    let button =
        Button::new(RichText::new(letter).size(10.0).color(if is_on { Color32::WHITE } else { FAINT }));
    let button = if is_on { button.fill(lit) } else { button };
    if ui.add_sized([SWITCH; 2], button).on_hover_text(tip).clicked() {
        names.retain(|other| other != name);
        names.extend((!is_on).then(|| name.clone()));
    }
}
