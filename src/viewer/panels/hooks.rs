//! How each hook entry runs, what it costs and, if it is interpreted, why.

use kiss3d::egui::{RichText, Ui};

use super::theme::{ACCENT, GOOD, MOST_ROWS, WARNING, at_right, cell, faint, more};
use crate::runtime::{HookReport, Mode};

pub fn summary(hooks: &[HookReport]) -> Option<RichText> {
    match hooks.iter().filter(|hook| hook.mode == Mode::Interpreted).count() {
        0 => (!hooks.is_empty()).then(|| faint("none interpreted")),
        count => Some(RichText::new(format!("{count} interpreted")).color(WARNING)),
    }
}

pub fn show(ui: &mut Ui, hooks: &[HookReport]) {
    ui.spacing_mut().interact_size.y = 14.0;
    let mut shown: Vec<_> = hooks.iter().collect();
    if shown.len() > MOST_ROWS {
        // If not all fit, show those that the user can do something about.
        shown.sort_by_key(|hook| hook.mode != Mode::Interpreted);
    }
    let mut owner = None;
    for hook in shown.into_iter().take(MOST_ROWS) {
        if owner.replace((&hook.emitter, &hook.kind)) != Some((&hook.emitter, &hook.kind)) {
            ui.label(
                hook.kind.as_ref().map_or(hook.emitter.clone(), |kind| format!("{} / {kind}", hook.emitter)),
            );
        }
        let color = match hook.mode {
            Mode::Native => ACCENT,
            Mode::Compiled | Mode::Shader => GOOD,
            Mode::Interpreted => WARNING,
        };
        ui.horizontal(|ui| {
            ui.add_space(10.0);
            cell(ui, 58.0, RichText::new(hook.hook).small());
            cell(ui, 52.0, faint(format!("line {}", hook.line)).small()).on_hover_text(&hook.file);
            cell(ui, 70.0, RichText::new(hook.mode.name()).small().color(color));
            if let Some(cost) = hook.ns_per_particle {
                at_right(ui, |ui| ui.label(faint(format!("{cost:.1} ns")).small()))
                    .on_hover_text("For each particle");
            }
        });
        if let Some(reason) = &hook.reason {
            ui.indent("reason", |ui| ui.label(faint(reason).small()));
        }
    }
    more(ui, hooks.len());
}
