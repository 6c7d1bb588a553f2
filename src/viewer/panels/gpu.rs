//! Which emitters run on the graphics device, and what keeps the others on the CPU.

use kiss3d::egui::{RichText, Ui};

use super::theme::{GOOD, MOST_ROWS, WARNING, at_right, faint, more};
use crate::runtime::GpuReport;

pub fn summary(report: &GpuReport) -> RichText {
    match report.emitters.iter().filter(|(_, obstacle)| obstacle.is_some()).count() {
        0 => faint("every emitter"),
        count => RichText::new(format!("{count} on the CPU")).color(WARNING),
    }
}

pub fn show(ui: &mut Ui, report: &GpuReport) {
    ui.spacing_mut().interact_size.y = 14.0;
    ui.label(faint(&report.adapter).small());
    let mut shown = Vec::from_iter(&report.emitters);
    shown.sort_by_key(|(_, obstacle)| obstacle.is_none());
    for (name, obstacle) in shown.into_iter().take(MOST_ROWS) {
        let (venue, color) = if obstacle.is_some() { ("CPU", WARNING) } else { ("GPU", GOOD) };
        ui.horizontal(|ui| {
            ui.label(name);
            at_right(ui, |ui| ui.label(RichText::new(venue).small().color(color)));
        });
        if let Some(obstacle) = obstacle {
            let reason = faint(format!("line {}: {}", obstacle.place.line, obstacle.reason)).small();
            ui.indent("reason", |ui| ui.label(reason).on_hover_text(&*obstacle.place.file));
        }
    }
    more(ui, report.emitters.len());
}
