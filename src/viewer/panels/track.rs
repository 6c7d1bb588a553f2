//! The part of the time bar that is dragged to seek.

use kiss3d::egui::{Align2, FontId, Id, Rangef, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::theme::{ACCENT, CONTROL, FAINT, GOOD, TEXT, WARNING};
use crate::live::session::{Command, Status};
use crate::viewer::actions::Action;

/// Round lengths of time, in seconds, for the track and its ticks.
const ROUND: [f64; 15] =
    [1., 2., 5., 10., 20., 30., 60., 120., 300., 600., 1200., 1800., 3600., 7200., 21600.];
const SHORTEST_SPAN: f64 = 10.0;
const TICK_SPACING: f32 = 64.0;

#[derive(Default)]
pub struct Track {
    held: Option<Held>,
}

/// The scale is frozen during a drag, or the time under the pointer would run away.
struct Held {
    span: f64,
    width: Rangef,
    time: f64,
    was_playing: bool,
}

fn round_up(seconds: f64) -> f64 {
    let longest = ROUND[ROUND.len() - 1];
    ROUND.into_iter().find(|round| *round >= seconds).unwrap_or((seconds / longest).ceil() * longest)
}

/// "7.25 s", "2:07.25" or "1:02:07".
pub fn clock(seconds: f64, decimals: usize) -> String {
    let (minutes, rest) = ((seconds / 60.0) as u64, seconds % 60.0);
    match minutes {
        0 => format!("{rest:.decimals$} s"),
        1..60 => {
            format!("{minutes}:{rest:0width$.decimals$}", width = 2 + decimals + usize::from(decimals > 0))
        }
        _ => format!("{}:{:02}:{:02}", minutes / 60, minutes % 60, rest as u64),
    }
}

impl Track {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        range: Option<(f64, f64)>,
        actions: &mut Vec<Action>,
    ) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width().max(40.0), ui.available_height()));
        // An automatic id would change, and end the drag, when a long seek adds its note to the bar.
        let response = ui.interact(rect, Id::new("track"), Sense::click_and_drag());
        let needed = status.furthest.max(range.map_or(0.0, |(_, end)| end)).max(SHORTEST_SPAN);
        let (span, width) =
            self.held.as_ref().map_or((round_up(needed), rect.x_range()), |held| (held.span, held.width));
        let mut send = |command| actions.push(Action::Send(command));

        if let Some(pointer) = response.interact_pointer_pos() {
            let time = span * f64::from(((pointer.x - width.min) / width.span()).clamp(0.0, 1.0));
            let held = self.held.get_or_insert_with(|| {
                send(Command::Play(false));
                Held { span, width, time: f64::NAN, was_playing: !status.paused }
            });
            if std::mem::replace(&mut held.time, time) != time {
                send(Command::Seek(time));
            }
        } else if let Some(held) = self.held.take() {
            send(Command::Play(held.was_playing));
        }

        let painter = ui.painter_at(rect.expand2(vec2(7.0, 2.0)));
        let (x_of, y) =
            (|time: f64| width.min + width.span() * (time / span).min(1.0) as f32, rect.top() + 9.0);
        let band = |from, to, half_height: f32, color| {
            painter.rect_filled(
                Rect::from_x_y_ranges(x_of(from)..=x_of(to), y - half_height..=y + half_height),
                2,
                color,
            );
        };
        if let Some((start, end)) = range {
            band(start, end, 6.0, GOOD.gamma_multiply(0.3));
        }
        band(0.0, span, 2.0, CONTROL);
        band(0.0, status.furthest, 2.0, FAINT.gamma_multiply(0.6));
        let (goal, progress) = status.seeking.unwrap_or((status.time, 1.0));
        let start = if goal > status.time { status.time } else { 0.0 };
        band(0.0, start + (goal - start) * f64::from(progress), 2.0, ACCENT);
        if let Some(time) = status.inexact_after {
            band(time, status.furthest, 2.0, WARNING);
        }

        let tick = round_up(span * f64::from(TICK_SPACING / width.span()));
        for time in (0..(span / tick).ceil() as u32).map(|number| f64::from(number) * tick) {
            painter.vline(x_of(time), y + 5.0..=y + 15.0, Stroke::new(1.0, CONTROL));
            painter.text(
                pos2(x_of(time) + 4.0, y + 5.0),
                Align2::LEFT_TOP,
                clock(time, 0),
                FontId::proportional(10.0),
                FAINT,
            );
        }
        let head = self.held.as_ref().map_or(goal, |held| held.time);
        painter.circle_filled(pos2(x_of(head), y), if response.hovered() { 6.5 } else { 5.0 }, TEXT);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_read_as_a_clock_does() {
        assert_eq!(
            [7.25, 127.25, 3727.0].map(|time| super::clock(time, 2)),
            ["7.25 s", "2:07.25", "1:02:07"]
        );
    }
}
