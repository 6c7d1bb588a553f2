//! The point of a mesh that is nearest to another.

use glam::{DVec3, Vec3, Vec4};

use super::{Boxes, Bvh, Hit, Leaf, Points, ROUNDING, Search, spread};

/// Squares of distances that differ by less than this share are the same.
const TIE: f64 = 1e-9;

/// Scales that are negative are made positive by mirroring the question, and then the answer.
pub(crate) struct Closest {
    scale: Vec3,
    mirror: Vec3,
    point: Vec3,
    /// `scale` and `point`, spread.
    scales: Points,
    points: Points,
    padding: f32,
    /// The square of the distance to beat, and that with room for rounding.
    square: f64,
    limit: f32,
    /// The point, a normal of any length, and the square of the height over the triangle's plane.
    best: Option<(DVec3, DVec3, f64)>,
}

#[inline(always)]
fn dot(a: Points, b: Points) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The point from `a` to `b` that is nearest to the origin.
#[inline(always)]
fn nearest_between(a: DVec3, b: DVec3) -> DVec3 {
    let edge = b - a;
    a + edge * (-a.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

impl Closest {
    /// `None` if nothing could be `within` that distance, or the point or the scale is not finite.
    #[inline(always)]
    pub fn new(bvh: &Bvh, point: Vec3, within: f32, scale: Vec3) -> Option<Closest> {
        let (mirror, scale) = (Vec3::ONE.copysign(scale), scale.abs());
        let padding = (point.abs() * ROUNDING + bvh.reach * scale * ROUNDING).element_sum();
        (within >= 0.0 && point.is_finite() && scale.is_finite()).then_some(Closest {
            scale,
            mirror,
            point: point * mirror,
            scales: spread(scale),
            points: spread(point * mirror),
            padding,
            square: f64::from(within) * f64::from(within),
            limit: (within + padding) * (within + padding),
            best: None,
        })
    }
}

impl Search for Closest {
    /// The square of the distance to each.
    #[inline(always)]
    fn rank_boxes(&self, boxes: &Boxes) -> Vec4 {
        let gaps = [0, 1, 2].map(|axis| {
            let (scale, point) = (self.scales[axis], self.points[axis]);
            (boxes.low[axis] * scale - point).max(point - boxes.high[axis] * scale).max(Vec4::ZERO)
        });
        dot(gaps, gaps)
    }

    /// No part of a triangle is nearer than its first corner along the line to its centre. For one that is
    /// small and far, that says much more than its box does.
    #[inline(always)]
    fn rank_triangles(&self, leaf: &Leaf) -> Vec4 {
        let offsets =
            |at: usize| [0, 1, 2].map(|axis| leaf[at][axis] * self.scales[axis] - self.points[axis]);
        let [a, b, c] = [offsets(0), offsets(1), offsets(2)];
        let toward = [0, 1, 2].map(|axis| a[axis] + b[axis] + c[axis]);
        let least = dot(a, toward).min(dot(b, toward)).min(dot(c, toward)).max(Vec4::ZERO);
        let by_corners = least / (dot(toward, toward) + 1e-30) * least;
        let by_box = self.rank_boxes(&Boxes::around(leaf));
        Vec4::select(by_corners.cmpgt(by_box) & by_corners.cmplt(Vec4::INFINITY), by_corners, by_box)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.limit
    }

    #[inline(always)]
    fn try_triangle(&mut self, corners: [DVec3; 3]) {
        let [a, b, c] = corners.map(|corner| corner * self.scale.as_dvec3() - self.point.as_dvec3());
        let normal = (b - a).cross(c - a);
        let (area, height) = (normal.length_squared(), a.dot(normal));
        // Rounding decides the normal of a sliver, which is no more than its edges.
        let has_face = area > 1e-20 * (b - a).length_squared() * (c - a).length_squared();
        if has_face && height * height > self.square * (1.0 + TIE) * area {
            return;
        }
        let foot = if has_face { normal * (height / area) } else { DVec3::ZERO };
        let mut nearest = None::<DVec3>;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if !has_face || from.cross(to - from).dot(normal) < 0.0 {
                let on_edge = nearest_between(from, to);
                if nearest.is_none_or(|other| on_edge.length_squared() < other.length_squared()) {
                    nearest = Some(on_edge);
                }
            }
        }
        let nearest = nearest.unwrap_or(foot);
        let (square, facing) = (nearest.length_squared(), foot.length_squared());
        // Of the triangles that share an edge or a corner, the one that faces the point most tells its side best.
        let is_better = match self.best {
            Some((.., other)) if square >= self.square * (1.0 - TIE) => {
                square <= self.square * (1.0 + TIE) && has_face && facing >= other
            }
            _ => square <= self.square,
        };
        if is_better {
            let reach = square.sqrt() as f32 + self.padding;
            (self.square, self.limit, self.best) = (square, reach * reach, Some((nearest, normal, facing)));
        }
    }

    #[inline(always)]
    fn answer(&self) -> Option<Hit> {
        let (offset, normal, _) = self.best?;
        let normal = normal.try_normalize().unwrap_or_else(|| (-offset).normalize_or(DVec3::Y));
        Some(Hit {
            point: (self.point.as_dvec3() + offset).as_vec3() * self.mirror,
            normal: normal.as_vec3() * self.mirror,
            distance: self.square.sqrt() as f32,
        })
    }
}
