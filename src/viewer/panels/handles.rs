//! The points that are dragged in the scene: by the middle in the view's plane, or by an arm along its axis.

use glam::{Vec2, Vec3};
use kiss3d::egui::{
    self, Align, Align2, Area, Color32, Context, FontId, Id, LayerId, Order, Painter, Pos2, Sense, Shape,
};

use super::parameters::Bounds;
use super::theme::{MOST_ROWS, TEXT};
use crate::effect::{Parameter, Value};
use crate::viewer::actions::Action;
use crate::viewer::camera::Lens;

/// These are in points.
const ARM: f32 = 64.0;
const GRIP: f32 = 22.0;
/// An arm that looks shorter points too nearly at the eye to be dragged.
const SHORTEST_ARM: f32 = 16.0;
const COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 104, 112), Color32::from_rgb(132, 220, 110), Color32::from_rgb(104, 164, 255)];
const OUTLINE: Color32 = Color32::from_black_alpha(150);

#[derive(Default)]
pub struct Handles {
    held: Option<Held>,
}

struct Held {
    grip: Id,
    /// Where the point was, and the pointer.
    from: Vec3,
    pressed_at: Vec2,
}

/// A place to take hold of a point, with the axis that it then keeps to.
struct Grip {
    id: Id,
    place: Vec2,
    axis: Option<usize>,
}

fn position(point: Vec2) -> Pos2 {
    point.to_array().into()
}

/// The arms, and then the middle. There are none for a point behind the eye.
fn grips(name: &str, point: Vec3, lens: &Lens, held: Option<Id>) -> Vec<Grip> {
    let Some((middle, points_per_unit)) = lens.project(point) else { return Vec::new() };
    let grip = |place, axis| Grip { id: Id::new(("handle", name, axis)), place, axis };
    let arm = |axis: usize| {
        let (tip, _) = lens.project(point + Vec3::AXES[axis] * ARM / points_per_unit)?;
        Some(grip(tip, Some(axis))).filter(|arm| tip.distance(middle) > SHORTEST_ARM || held == Some(arm.id))
    };
    (0..3).filter_map(arm).chain([grip(middle, None)]).collect()
}

impl Held {
    fn dragged_to(&self, pointer: Vec2, axis: Option<usize>, lens: &Lens, bounds: Bounds) -> Option<Vec3> {
        let depth = lens.depth(self.from);
        let offset = match axis.map(|axis| Vec3::AXES[axis]) {
            Some(axis) => {
                axis * (lens.along(pointer, self.from, axis)?
                    - lens.along(self.pressed_at, self.from, axis)?)
            }
            None => lens.unproject(pointer, depth) - lens.unproject(self.pressed_at, depth),
        };
        let per_point = lens.project(self.from)?.1.recip();
        let moved = |axis: usize| match offset[axis] {
            offset if offset.abs() < per_point / 2.0 => self.from[axis],
            offset => bounds.pointed((self.from[axis] + offset).into(), per_point.into()) as f32,
        };
        Some(Vec3::from_array([0, 1, 2].map(moved)))
    }
}

impl Handles {
    pub fn show(
        &mut self,
        context: &Context,
        parameters: &[Parameter],
        lens: &Lens,
        actions: &mut Vec<Action>,
    ) {
        let (painter, earlier) = (context.layer_painter(LayerId::background()), self.held.take());
        for parameter in parameters.iter().filter(|parameter| parameter.is_handle).take(MOST_ROWS) {
            let Value::Vector(point) = parameter.value else { continue };
            let grips = grips(&parameter.name, point, lens, earlier.as_ref().map(|held| held.grip));
            for grip in &grips {
                let own = earlier.as_ref().filter(|held| held.grip == grip.id);
                let response = sense(context, grip);
                let is_taken = own.is_some() || context.input(|input| input.pointer.primary_down());
                if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_taken) {
                    let pointer = Vec2::new(pointer.x, pointer.y);
                    let (from, pressed_at) =
                        own.map_or((point, pointer), |held| (held.from, held.pressed_at));
                    let held = self.held.insert(Held { grip: grip.id, from, pressed_at });
                    let moved = held.dragged_to(pointer, grip.axis, lens, Bounds::of(parameter));
                    actions.extend(
                        moved.map(|moved| Action::Tune(vec![(parameter.name.clone(), moved.into())])),
                    );
                }
                let is_lit = own.is_some() || response.hovered();
                draw(&painter, grip, grips[grips.len() - 1].place, is_lit);
            }
            if let Some(middle) = grips.last() {
                // The name goes where the arms are not.
                let away = -grips
                    .iter()
                    .map(|grip| (grip.place - middle.place).normalize_or_zero())
                    .sum::<Vec2>()
                    .signum();
                let sides = away.to_array().map(|side| if side > 0.0 { Align::Min } else { Align::Max });
                for (shift, color) in [(1.0, Color32::BLACK), (0.0, TEXT)] {
                    let corner = position(middle.place + away * 7.0 + shift);
                    painter.text(corner, Align2(sides), &parameter.name, FontId::proportional(11.5), color);
                }
            }
        }
    }
}

/// Each grip is an area of its own under the cards, so that a left press on it is not the scene's.
fn sense(context: &Context, grip: &Grip) -> egui::Response {
    let area = Area::new(grip.id)
        .order(Order::Background)
        .fixed_pos(position(grip.place - GRIP / 2.0))
        .constrain(false)
        .fade_in(false);
    area.show(context, |ui| ui.allocate_response([GRIP; 2].into(), Sense::click_and_drag())).inner
}

fn draw(painter: &Painter, grip: &Grip, middle: Vec2, is_lit: bool) {
    let Some(axis) = grip.axis else {
        let radius = if is_lit { 7.0 } else { 5.5 };
        painter.circle_stroke(position(middle), radius, (4.0, OUTLINE));
        painter.circle_stroke(position(middle), radius, (2.0, Color32::WHITE));
        return;
    };
    let (way, size) = ((grip.place - middle).normalize_or_zero(), if is_lit { 7.0 } else { 5.0 });
    let shaft = [middle + way * 8.0, grip.place].map(position);
    painter.line_segment(shaft, (3.5, OUTLINE));
    painter.line_segment(shaft, (1.5, COLORS[axis]));
    let head =
        [way * 1.4, way.perp() - way, -way.perp() - way].map(|corner| position(grip.place + corner * size));
    painter.add(Shape::convex_polygon(head.into(), COLORS[axis], (1.0, OUTLINE)));
}
