//! Draws a curve with its keys: a plot for numbers, and a bar for colours.

use kiss3d::egui::{Align2, Color32, FontId, Mesh, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::axes::Axes;
use super::colors;
use super::numbers::short;
use crate::effect::{Curve, CurveKey};
use crate::viewer::panels::theme::{ACCENT, CONTROL, EDGE, FAINT, TEXT, WELL};

const PLOT_HEIGHT: f32 = 76.0;
const BAR_HEIGHT: f32 = 18.0;
/// Under the bar.
const MARKS_HEIGHT: f32 = 15.0;

pub fn height(curve: &Curve) -> f32 {
    if curve.is_color { BAR_HEIGHT + MARKS_HEIGHT } else { PLOT_HEIGHT }
}

/// `marked` are the key that is selected, and the one under the pointer.
pub fn draw(ui: &Ui, rect: Rect, axes: &Axes, curve: &Curve, marked: [Option<usize>; 2]) {
    if curve.is_color {
        draw_bar(ui, rect, axes, curve, marked)
    } else {
        draw_plot(ui, rect, axes, curve, marked)
    }
}

/// The curve at each point across the rectangle, and at its keys.
fn samples(rect: Rect, axes: &Axes, curve: &Curve) -> Vec<(f32, CurveKey)> {
    let across = (0..=rect.width() as u16 / 2).map(|half| axes.time_at(rect.left() + 2.0 * f32::from(half)));
    let mut times: Vec<_> =
        across.chain(curve.keys.iter().flat_map(|key| [key.time, key.time + 1e-8])).collect();
    times.sort_by(f64::total_cmp);
    times
        .into_iter()
        .map(|time| CurveKey { time, value: curve.at(time) })
        .map(|key| (axes.place(key).x, key))
        .collect()
}

/// Upright strips, each with its x, its top and its bottom, and the colours there.
fn strips(columns: impl Iterator<Item = (f32, [(f32, Color32); 2])>) -> Mesh {
    let mut mesh = Mesh::default();
    for ((x, ends), first) in columns.zip((0_u32..).step_by(2)) {
        ends.into_iter().for_each(|(y, color)| mesh.colored_vertex(pos2(x, y), color));
        if first > 0 {
            mesh.add_triangle(first - 2, first - 1, first);
            mesh.add_triangle(first - 1, first, first + 1);
        }
    }
    mesh
}

fn draw_plot(ui: &Ui, rect: Rect, axes: &Axes, curve: &Curve, [selected, hovered]: [Option<usize>; 2]) {
    let (painter, grid) = (ui.painter_at(rect), Stroke::new(1.0, CONTROL.gamma_multiply(0.55)));
    painter.rect(rect, 4, WELL, (1.0, EDGE), StrokeKind::Inside);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        painter.vline(axes.rect.lerp_inside(Vec2::splat(share)).x, axes.rect.y_range(), grid);
    }
    for share in [0.0, 0.5, 1.0] {
        painter.hline(axes.rect.x_range(), axes.rect.lerp_inside(Vec2::splat(share)).y, grid);
    }
    let line: Vec<_> = samples(axes.rect, axes, curve).into_iter().map(|(_, key)| axes.place(key)).collect();
    let (floor, fill) = (axes.rect.bottom(), ACCENT.gamma_multiply(0.12));
    painter.add(strips(line.iter().map(|point| (point.x, [(point.y, fill), (floor, fill)]))));
    painter.add(Shape::line(line, (1.5, ACCENT)));
    let font = FontId::proportional(10.0);
    painter.text(axes.rect.left_top() + vec2(5.0, 1.0), Align2::LEFT_TOP, short(axes.high.y), font, FAINT);
    for (index, key) in curve.keys.iter().enumerate() {
        let (radius, is_selected) = (if hovered == Some(index) { 4.5 } else { 3.5 }, selected == Some(index));
        let (fill, edge) = if is_selected { (Color32::WHITE, Color32::WHITE) } else { (WELL, ACCENT) };
        painter.circle(axes.place(*key), radius, fill, (1.5, edge));
    }
}

fn draw_bar(ui: &Ui, rect: Rect, axes: &Axes, curve: &Curve, [selected, hovered]: [Option<usize>; 2]) {
    let (painter, bar) = (ui.painter_at(rect), rect.with_max_y(rect.top() + BAR_HEIGHT));
    let column = |(x, key): (f32, CurveKey)| {
        (x, [bar.top() + 1.0, bar.bottom() - 1.0].map(|y| (y, colors::shown(key.value.as_vec3()))))
    };
    painter.add(strips(samples(bar.shrink(1.0), axes, curve).into_iter().map(column)));
    painter.rect_stroke(bar, 3, (1.5, EDGE), StrokeKind::Inside);
    for (index, key) in curve.keys.iter().enumerate() {
        let tip = pos2(axes.place(*key).x, bar.bottom() - 1.0);
        let outline =
            [(0.0, 0.0), (5.0, 5.0), (5.0, 14.0), (-5.0, 14.0), (-5.0, 5.0)].map(|(x, y)| tip + vec2(x, y));
        let edge = match Some(index) {
            own if own == selected => (2.0, Color32::WHITE),
            own if own == hovered => (1.0, TEXT),
            _ => (1.0, FAINT),
        };
        painter.add(Shape::convex_polygon(outline.into(), colors::shown(key.value.as_vec3()), edge));
    }
}
