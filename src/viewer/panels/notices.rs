//! What comes and goes over the scene: faults, announcements, lowered quality and the list of keys.

use std::time::{Duration, Instant};

use kiss3d::egui::{Align2, Context, Id, Label, LayerId, Order, Rect, RichText, Ui};

use super::theme::{self, ACCENT, ERROR, GAP, WARNING, cell, faint};
use crate::error::{Fault, shortened};
use crate::render::Quality;
use crate::viewer::actions::{COMMANDS, SHORTCUTS};
use crate::viewer::open_script::OpenScript;

const WIDEST_FAULT: f32 = 640.0;
/// With less room than these between the other cards, a notice is shown on top of them.
const NARROWEST_FAULT: f32 = 300.0;
const NARROWEST_NOTE: f32 = 160.0;
/// An announcement stays this long, and longer for each letter.
const ANNOUNCEMENT: Duration = Duration::from_secs(2);
const READING: Duration = Duration::from_millis(45);

/// A script can raise an error of any length.
fn clipped(message: &str) -> String {
    shortened(&message.trim().lines().take(8).collect::<Vec<_>>().join("\n"), 600)
}

/// Raises the card of that name, and gives the room that it has.
fn room_on_top(context: &Context, name: &str, free: Rect, narrowest: f32) -> Rect {
    context.move_to_top(LayerId::new(Order::Middle, Id::new(name)));
    if free.width() < narrowest { free.with_min_x(context.content_rect().left() + GAP) } else { free }
}

pub fn faults(context: &Context, free: Rect, script: &OpenScript) {
    let status = &script.status;
    let after_load = match (script.has_loaded, &status.run_fault) {
        (true, None) if status.is_command_fault => "Nothing has changed. Escape closes this.",
        (true, None) if status.paused => "The last good version stays.",
        (true, None) => "The last good version is still running.",
        _ => "Save the script to try again.",
    };
    let shown = status.load_fault.as_ref().map(|fault| (fault, after_load));
    let shown = shown.or(status.run_fault.as_ref().map(|fault| (fault, "Paused until the next good save.")));
    let shown = shown.or(script.drawing_fault().map(|fault| (fault, "The effect runs on.")));
    let Some((fault, consequence)) = shown else { return };
    let free = room_on_top(context, "fault", free, NARROWEST_FAULT);
    theme::card(
        context,
        "fault",
        (Align2::CENTER_TOP, free.center_top()),
        free.width().min(WIDEST_FAULT),
        |ui| {
            describe(ui, fault);
            ui.label(faint(consequence).small());
        },
    );
}

fn describe(ui: &mut Ui, fault: &Fault) {
    let line = fault.line().map(|line| format!(", line {line}")).unwrap_or_default();
    ui.label(RichText::new(format!("{}{line}", fault.file().unwrap_or("Error"))).color(ERROR));
    ui.label(RichText::new(clipped(fault.message())).size(15.0));
    if let (Some(line), Some(source)) = (fault.line(), fault.source_line()) {
        theme::well(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(format!("{line}  ")).monospace().color(ERROR));
                ui.label(RichText::new(source.trim()).monospace());
            });
        });
    }
}

/// Returns whether there is one.
pub fn announcement(context: &Context, free: Rect, announcement: Option<&(Instant, String)>) -> bool {
    let is_recent =
        |(at, text): &&(Instant, String)| at.elapsed() < ANNOUNCEMENT + READING * text.len().min(200) as u32;
    let Some((_, text)) = announcement.filter(is_recent) else { return false };
    let free = room_on_top(context, "announcement", free, NARROWEST_NOTE);
    theme::card(
        context,
        "announcement",
        (Align2::RIGHT_BOTTOM, free.right_bottom()),
        free.width().min(300.0),
        |ui| {
            ui.label(text);
        },
    );
    true
}

pub fn lowered_quality(context: &Context, free: Rect, quality: Quality) {
    if quality.is_full() || free.width() < NARROWEST_NOTE {
        return;
    }
    let text = match quality.scale() {
        1.0 => "Frames are slow: the picture is rough".into(),
        scale => format!("Frames are slow: rough, at {:.0}% resolution", 100.0 * scale),
    };
    let tip = "Anti-aliasing is off, bloom is rough, and round shapes have fewer faces. Screenshots and \
        `ennead render` are at full quality, and --full-quality keeps the window so.";
    theme::card(
        context,
        "quality",
        (Align2::RIGHT_BOTTOM, free.right_bottom()),
        free.width().min(280.0),
        |ui| {
            ui.label(RichText::new(text).small().color(WARNING)).on_hover_text(tip);
        },
    );
}

pub fn help(context: &Context) {
    let mouse = [("Drag", "Orbit"), ("Right drag", "Pan"), ("Wheel", "Zoom"), ("Click", "Follow a particle")];
    let keys = SHORTCUTS.iter().map(|shortcut| (format!("{:?}", shortcut.key), shortcut.meaning));
    let keys =
        keys.chain(COMMANDS.map(|(modifier, letter, meaning)| (format!("{modifier}+{letter}"), meaning)));
    let window = room_on_top(context, "help", context.content_rect().shrink(GAP), 0.0);
    theme::card(context, "help", (Align2::CENTER_CENTER, window.center()), window.width().min(360.0), |ui| {
        theme::within(window.height() - 2.0 * GAP).show(ui, |ui| {
            for (name, meaning) in mouse.into_iter().map(|(name, meaning)| (name.into(), meaning)).chain(keys)
            {
                ui.horizontal(|ui| {
                    cell(ui, 84.0, RichText::new(name).color(ACCENT));
                    ui.add(Label::new(meaning).wrap());
                });
            }
            ui.separator();
            ui.label(faint("Letters, digits, arrows and the space bar go to the script.").small());
        });
    });
}
