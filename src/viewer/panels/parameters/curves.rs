//! The editor of a curve or a gradient.

use glam::{DVec3, Vec3};
use kiss3d::egui::{Button, Pos2, Response, RichText, Sense, Ui, Vec2, vec2};

use super::axes::Axes;
use super::numbers::{Bounds, marked_field};
use super::{colors, keys, plots};
use crate::effect::{Curve, CurveKey};
use crate::math::color::nearest_hex;
use crate::viewer::panels::theme::ROW;

/// Between the plot's edge and its keys.
const INSET: f32 = 8.0;
const TIP: &str = "Click to add a key, drag to move one, and right-click to remove one";

#[derive(Clone, Copy, Default)]
struct State {
    selected: Option<usize>,
    held: Option<Held>,
    /// The selected colour as it was last edited, since many pairs have the same product.
    bright: (Vec3, f32),
}

/// The axes are frozen during a drag, or the value under the pointer would run away.
#[derive(Clone, Copy)]
struct Held {
    axes: Axes,
    pressed_at: Pos2,
    /// The way from the pointer to the key that the press took, and that key's time.
    taken: Option<(Vec2, f64)>,
    has_moved: bool,
}

pub fn show(ui: &mut Ui, bounds: Bounds, curve: &mut Curve) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), plots::height(curve)), Sense::click_and_drag());
    let mut state: State = ui.data(|data| data.get_temp(response.id)).unwrap_or_default();
    state.selected.take_if(|index| *index >= curve.keys.len());
    let axes = state.held.map_or_else(|| Axes::fitting(curve, bounds, rect.shrink(INSET)), |held| held.axes);
    state.follow_pointer(&response, axes, bounds, curve);

    let hovered = response.hover_pos().and_then(|point| axes.key_near(curve, point));
    if ui.is_rect_visible(rect) {
        plots::draw(ui, rect, &axes, curve, [state.selected, hovered]);
    }
    if let Some(index) = state.selected {
        ui.horizontal(|ui| state.key_fields(ui, index, [axes.times(), bounds], curve));
    }
    ui.data_mut(|data| data.insert_temp(response.id, state));
    response.on_hover_text(TIP);
}

impl State {
    fn follow_pointer(&mut self, response: &Response, axes: Axes, bounds: Bounds, curve: &mut Curve) {
        let Some(point) = response.interact_pointer_pos() else { return self.held = None };
        let mut held = self.held.unwrap_or_else(|| {
            let taken = self.press(response, point, (axes, bounds), curve);
            Held { axes, pressed_at: point, taken, has_moved: false }
        });
        if !held.has_moved && held.pressed_at.distance(point) > 2.0 {
            held.has_moved = true;
            self.selected =
                self.selected.map(|index| axes.outermost(curve, index, point.x > held.pressed_at.x));
        }
        if let (Some(index), Some((offset, first_time)), true) = (self.selected, held.taken, held.has_moved) {
            let (key, (time, value)) = (curve.keys[index], axes.pointed(point + offset, bounds));
            // A drag that is nearly straight up or down leaves the time alone.
            let time = if (point.x - held.pressed_at.x).abs() < 3.0 { first_time } else { time };
            keys::put(curve, index, time, if curve.is_color { key.value } else { value });
        }
        self.held = Some(held).filter(|_| response.ctx.input(|input| input.pointer.any_down()));
    }

    /// Takes, adds or removes a key.
    fn press(
        &mut self,
        response: &Response,
        point: Pos2,
        (axes, bounds): (Axes, Bounds),
        curve: &mut Curve,
    ) -> Option<(Vec2, f64)> {
        // What is being typed is for the key that is selected now.
        if response.ctx.egui_wants_keyboard_input() {
            response.ctx.memory_mut(|memory| memory.stop_text_input());
            return None;
        }
        let near = axes.key_near(curve, point);
        if !response.ctx.input(|input| input.pointer.primary_down()) {
            near.into_iter().for_each(|index| keys::remove(curve, index));
            self.selected = None;
            return None;
        }
        self.selected = near.or_else(|| {
            let (time, value) = axes.pointed(point, bounds);
            let (base, intensity) = split(curve.at(time).as_vec3());
            keys::add(curve, time, if curve.is_color { (base * intensity).as_dvec3() } else { value })
        });
        self.selected.map(|index| (axes.place(curve.keys[index]) - point, curve.keys[index].time))
    }

    fn key_fields(&mut self, ui: &mut Ui, index: usize, [times, values]: [Bounds; 2], curve: &mut Curve) {
        const TIME_WIDTH: f32 = 70.0;
        let CurveKey { mut time, mut value } = curve.keys[index];
        ui.spacing_mut().item_spacing.x = 3.0;
        marked_field(ui, ("at ", TIME_WIDTH), times, &mut time);
        let width = ui.available_width() - ROW - 3.0;
        if curve.is_color {
            let shown = if self.bright.0 * self.bright.1 == value.as_vec3() {
                self.bright
            } else {
                split(value.as_vec3())
            };
            self.bright = shown;
            colors::bright(ui, width, &mut self.bright.0, &mut self.bright.1);
            value = if self.bright == shown { value } else { (self.bright.0 * self.bright.1).as_dvec3() };
        } else {
            marked_field(ui, ("value ", width), values, &mut value.x);
            value = DVec3::splat(value.x);
        }
        keys::put(curve, index, time, value);
        let remove = Button::new(RichText::new("🗑").small()).min_size(vec2(ROW, ROW));
        if ui.add_enabled(curve.keys.len() > 1, remove).on_hover_text("Remove this key").clicked() {
            keys::remove(curve, index);
            self.selected = None;
        }
    }
}

/// The nearest hex colour, and an intensity of 1 or more with two decimals.
fn split(color: Vec3) -> (Vec3, f32) {
    let intensity = (color.max_element().max(1.0) * 100.0).round() / 100.0;
    (nearest_hex(color / intensity), intensity)
}
