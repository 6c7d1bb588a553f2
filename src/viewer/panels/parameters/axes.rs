//! Between a curve's keys and places in its editor.

use glam::{DVec2, DVec3, dvec2};
use kiss3d::egui::{Pos2, Rect, vec2};

use super::numbers::Bounds;
use crate::effect::{Curve, CurveKey};

/// How near to a key a press takes it.
const REACH: f32 = 9.0;

/// Time and value at the bottom left and the top right of a rectangle.
#[derive(Clone, Copy)]
pub struct Axes {
    pub rect: Rect,
    low: DVec2,
    pub high: DVec2,
    is_color: bool,
}

impl Axes {
    pub fn fitting(curve: &Curve, bounds: Bounds, rect: Rect) -> Self {
        let points = curve.keys.iter().map(|key| dvec2(key.time, key.value.x));
        let low = points.clone().fold(dvec2(0.0, bounds.min.unwrap_or(0.0)), DVec2::min);
        let mut high = points.fold(dvec2(1.0, bounds.max.unwrap_or(low.y.min(0.0))), DVec2::max);
        if bounds.max.is_none() || high.y <= low.y {
            // A round top, so that the plot does not change its scale with every drag.
            let digit = 10_f64.powf((high.y - low.y).log10().floor());
            high.y = if digit.is_normal() { (high.y / digit - 1e-9).ceil() * digit } else { low.y + 1.0 };
        }
        Self { rect, low, high, is_color: curve.is_color }
    }

    pub fn place(&self, CurveKey { time, value }: CurveKey) -> Pos2 {
        let share = ((dvec2(time, value.x) - self.low) / (self.high - self.low)).as_vec2();
        self.rect.lerp_inside(vec2(share.x, if self.is_color { 1.0 } else { 1.0 - share.y }))
    }

    pub fn time_at(&self, x: f32) -> f64 {
        self.low.x + f64::from((x - self.rect.left()) / self.rect.width()) * (self.high.x - self.low.x)
    }

    pub fn times(&self) -> Bounds {
        Bounds { min: None, max: None, step: None, usual: self.high.x }
    }

    /// The time under a point, and the value that it stands for in a plot.
    pub fn pointed(&self, point: Pos2, bounds: Bounds) -> (f64, DVec3) {
        let per_point = (self.high - self.low) / dvec2(self.rect.width().into(), self.rect.height().into());
        let time = self.times().pointed(self.time_at(point.x), per_point.x).max(self.low.x).min(self.high.x);
        let value =
            bounds.pointed(self.low.y + f64::from(self.rect.bottom() - point.y) * per_point.y, per_point.y);
        // A curve that has no value below 0 seldom wants one by a slip of the hand.
        (time, DVec3::splat(if self.low.y == 0.0 { value.max(0.0) } else { value }))
    }

    pub fn key_near(&self, curve: &Curve, point: Pos2) -> Option<usize> {
        let distance = |key: &CurveKey| match self.place(*key) - point {
            offset if self.is_color => offset.x.abs(),
            offset => offset.length(),
        };
        let near = curve.keys.iter().map(distance).enumerate().filter(|(_, distance)| *distance < REACH);
        let (index, _) = near.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(self.outermost(curve, index, point.x > self.place(curve.keys[index]).x))
    }

    /// Of the keys in the same place as this, the last or the first. No other can move that way.
    pub fn outermost(&self, curve: &Curve, index: usize, is_last: bool) -> usize {
        let is_with =
            |other: &usize| self.place(curve.keys[*other]).distance(self.place(curve.keys[index])) < 0.5;
        let found = if is_last {
            (index..curve.keys.len()).take_while(is_with).last()
        } else {
            (0..=index).rev().take_while(is_with).last()
        };
        found.unwrap_or(index)
    }
}
