//! The part of the time bar that is dragged to seek, scrolled to zoom, and marked for a loop.

use kiss3d::egui::{
    Align2, FontId, Id, PointerButton, Rangef, Rect, Response, Sense, Stroke, Ui, pos2, vec2,
};

use super::scale::Scale;
use super::theme::{ACCENT, CONTROL, FAINT, GOOD, TEXT, WARNING};
use crate::live::session::{Command, Status};
use crate::viewer::actions::Action;

pub const SHORTEST_LOOP: f64 = 0.05;
/// These are in points.
const TICK_SPACING: f32 = 64.0;
const REACH: f32 = 6.0;
const SCROLL_TO_DOUBLE: f32 = 200.0;
const TIP: &str = "Drag to seek, scroll to zoom, and drag with the right button to mark a loop";

#[derive(Default)]
pub struct Track {
    /// The user's scale, once they have zoomed.
    pub zoom: Option<Scale>,
    held: Option<Held>,
    /// The time at the last frame.
    time: f64,
}

/// The ruler is frozen during a drag, or the time under the pointer would run away.
struct Held {
    ruler: Ruler,
    drag: Drag,
}

enum Drag {
    Seek {
        time: f64,
        was_playing: bool,
    },
    /// One end of the loop, whose other stays at this time.
    Loop(f64),
    /// The time that stays under the pointer.
    Pan(f64),
}

#[derive(Clone, Copy)]
struct Ruler {
    scale: Scale,
    width: Rangef,
}

impl Ruler {
    fn share(self, x: f32) -> f64 {
        ((x - self.width.min) / self.width.span()).clamp(0.0, 1.0).into()
    }

    fn time(self, x: f32) -> f64 {
        self.scale.start + self.scale.span * self.share(x)
    }

    fn x(self, time: f64) -> f32 {
        self.width.min
            + self.width.span() * ((time - self.scale.start) / self.scale.span).clamp(0.0, 1.0) as f32
    }
}

impl Track {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// `fit` is the scale until the user zooms.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        fit: Scale,
        range: &mut Option<(f64, f64)>,
        actions: &mut Vec<Action>,
    ) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width().max(40.0), ui.available_height()));
        // An automatic id would change, and end the drag, when a long seek adds its note to the bar.
        let response = ui.interact(rect, Id::new("track"), Sense::click_and_drag()).on_hover_text(TIP);
        self.turn_the_page(status.time);
        let present = Ruler { scale: self.zoom.unwrap_or(fit), width: rect.x_range() };
        let ruler = self.held.as_ref().map_or(present, |held| held.ruler);
        self.follow_pointer(&response, ruler, status, range, &mut |command| {
            actions.push(Action::Send(command))
        });
        if let Some(pointer) = response.hover_pos().filter(|_| self.held.is_none()) {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            let factor = (scroll.y / SCROLL_TO_DOUBLE).exp2() * pinch;
            if factor != 1.0 || scroll.x != 0.0 {
                let zoomed = ruler.scale.zoomed(factor.into(), ruler.share(pointer.x));
                self.zoom = Some(zoomed.shifted(-zoomed.span * f64::from(scroll.x / rect.width())));
            }
        }
        let is_panned = matches!(self.held, Some(Held { drag: Drag::Pan(_), .. }));
        self.draw(ui, &response, if is_panned { present } else { ruler }, status, *range);
    }

    /// A zoomed track keeps the playhead in view, unless the user has left it behind.
    fn turn_the_page(&mut self, time: f64) {
        let earlier = std::mem::replace(&mut self.time, time);
        if let Some(zoom) = self.zoom.as_mut().filter(|_| self.held.is_none()) {
            let [was_in_view, is_in_view] =
                [earlier, time].map(|time| (zoom.start..=zoom.end()).contains(&time));
            if was_in_view && !is_in_view {
                *zoom = zoom.shifted(((time - zoom.start) / zoom.span).floor() * zoom.span);
            }
        }
    }

    fn follow_pointer(
        &mut self,
        response: &Response,
        ruler: Ruler,
        status: &Status,
        range: &mut Option<(f64, f64)>,
        send: &mut dyn FnMut(Command),
    ) {
        let Some(pointer) = response.interact_pointer_pos() else {
            if let Some(Held { drag: Drag::Seek { was_playing: true, .. }, .. }) = self.held.take() {
                send(Command::Play(true));
            }
            return;
        };
        let (now, is_down) =
            (ruler.time(pointer.x), |button| response.ctx.input(|input| input.pointer.button_down(button)));
        let (hundredths, is_near) =
            ((now * 100.0).round() / 100.0, |time| (ruler.x(time) - pointer.x).abs() < REACH);
        let held = self.held.get_or_insert_with(|| {
            let drag = match *range {
                _ if is_down(PointerButton::Secondary) => Drag::Loop(hundredths),
                _ if is_down(PointerButton::Middle) => Drag::Pan(now),
                Some((start, end)) if is_near(end) => Drag::Loop(start),
                Some((start, end)) if is_near(start) => Drag::Loop(end),
                _ => {
                    send(Command::Play(false));
                    Drag::Seek { time: f64::NAN, was_playing: !status.paused }
                }
            };
            Held { ruler, drag }
        });
        match &mut held.drag {
            Drag::Seek { time, .. } if *time != now => {
                *time = now;
                send(Command::Seek(now));
            }
            Drag::Loop(other) if (hundredths - *other).abs() >= SHORTEST_LOOP => {
                *range = Some((hundredths.min(*other), hundredths.max(*other)))
            }
            Drag::Pan(time) => self.zoom = Some(ruler.scale.shifted(*time - now)),
            _ => {}
        }
    }

    fn draw(&self, ui: &Ui, response: &Response, ruler: Ruler, status: &Status, range: Option<(f64, f64)>) {
        let (painter, y, scale) =
            (ui.painter_at(response.rect.expand2(vec2(7.0, 2.0))), response.rect.top() + 9.0, ruler.scale);
        let band = |from, to, half_height: f32, color| {
            let (across, down) = (ruler.x(from)..=ruler.x(to), y - half_height..=y + half_height);
            painter.rect_filled(Rect::from_x_y_ranges(across, down), 2, color);
        };
        if let Some((start, end)) = range {
            band(start, end, 7.0, GOOD.gamma_multiply(0.25));
            for time in [start, end].into_iter().filter(|time| (scale.start..=scale.end()).contains(time)) {
                painter.rect_filled(Rect::from_center_size(pos2(ruler.x(time), y), vec2(3.0, 16.0)), 1, GOOD);
            }
        }
        band(0.0, scale.end(), 2.0, CONTROL);
        band(0.0, status.furthest, 2.0, FAINT.gamma_multiply(0.6));
        let (goal, progress) = status.seeking.unwrap_or((status.time, 1.0));
        let start = if goal > status.time { status.time } else { 0.0 };
        band(0.0, start + (goal - start) * f64::from(progress), 2.0, ACCENT);
        if let Some(time) = status.inexact_after {
            band(time, status.furthest, 2.0, WARNING);
        }
        for (time, label) in scale.ticks((TICK_SPACING / ruler.width.span()).into()) {
            let label = painter.layout_no_wrap(label, FontId::proportional(10.0), FAINT);
            let rect = Align2::LEFT_TOP.anchor_size(pos2(ruler.x(time) + 4.0, y + 6.0), label.size());
            if rect.right() < ruler.width.max {
                painter.vline(ruler.x(time), y + 5.0..=y + 16.0, Stroke::new(1.0, CONTROL));
                painter.galley(rect.min, label, FAINT);
            }
        }
        let head = match self.held {
            Some(Held { drag: Drag::Seek { time, .. }, .. }) => time,
            _ => goal,
        };
        if self.zoom.is_none() || (scale.start..=scale.end()).contains(&head) {
            painter.circle_filled(pos2(ruler.x(head), y), if response.hovered() { 6.5 } else { 5.0 }, TEXT);
        }
    }
}
