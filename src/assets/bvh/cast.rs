//! The first triangle that a segment meets.
//!
//! The test is that of Woop, Benthin and Wald ("Watertight Ray/Triangle Intersection", 2013). Seen along the
//! segment, two triangles work out the same number for the edge that they share, so nothing slips between.

use glam::{DVec3, Vec3, Vec4};

use super::{Boxes, Bvh, Hit, Points, ROUNDING, Search, spread};

/// Scales that are negative are made positive by mirroring the question, and then the answer.
pub(crate) struct Cast {
    scale: Vec3,
    mirror: Vec3,
    from: Vec3,
    path: DVec3,
    /// `from`, moved each way so that boxes seem a little larger.
    origins: [Points; 2],
    inverse: Points,
    limit: f32,
    /// The share of the path, the point and a normal of any length.
    best: Option<(f64, DVec3, DVec3)>,
}

impl Cast {
    /// `None` if the segment has no length, or anything is not finite.
    #[inline(always)]
    pub fn new(bvh: &Bvh, from: Vec3, to: Vec3, scale: Vec3) -> Option<Cast> {
        if from == to || !(from.is_finite() && to.is_finite() && scale.is_finite()) {
            return None;
        }
        let (mirror, scale) = (Vec3::ONE.copysign(scale), scale.abs());
        let (from, to) = (from * mirror, to * mirror);
        // The least padding times the largest inverse is over 1, for a path that runs along a box's face.
        let padding = from.abs() * ROUNDING + bvh.reach * scale * ROUNDING + 1e-25;
        let inverse = (0.5 / (to * 0.5 - from * 0.5)).clamp(Vec3::splat(-1e30), Vec3::splat(1e30));
        Some(Cast {
            scale,
            mirror,
            from,
            path: to.as_dvec3() - from.as_dvec3(),
            origins: [spread(from + padding), spread(from - padding)],
            inverse: spread(inverse),
            limit: 1.0,
            best: None,
        })
    }
}

impl Search for Cast {
    /// The share of the path at which it enters each.
    #[inline(always)]
    fn rank_boxes(&self, boxes: &Boxes) -> Vec4 {
        let (mut enters, mut leaves) = (Vec4::ZERO, Vec4::ONE);
        for axis in 0..3 {
            let low = (boxes.low[axis] * self.scale[axis] - self.origins[0][axis]) * self.inverse[axis];
            let high = (boxes.high[axis] * self.scale[axis] - self.origins[1][axis]) * self.inverse[axis];
            (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
        }
        Vec4::select(enters.cmpgt(leaves), Vec4::INFINITY, enters)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.limit
    }

    #[inline(always)]
    fn try_triangle(&mut self, corners: [DVec3; 3]) {
        let corners = corners.map(|corner| corner * self.scale.as_dvec3());
        let along = self.path.abs().max_position();
        let turned = |v: DVec3| match along {
            0 => DVec3::new(v.y, v.z, v.x),
            1 => DVec3::new(v.z, v.x, v.y),
            _ => v,
        };
        let path = turned(self.path);
        let shear = path.truncate() / path.z;
        let offsets = corners.map(|corner| turned(corner - self.from.as_dvec3()));
        let [a, b, c] = offsets.map(|offset| offset.truncate() - shear * offset.z);
        let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        if weights.min_element() < 0.0 && weights.max_element() > 0.0 || weights == DVec3::ZERO {
            return;
        }
        let weights = weights / weights.element_sum();
        let depths = DVec3::from(offsets.map(|offset| offset.z)) / path.z;
        // With this slack, no surface lies between a segment and the one that goes on from its end.
        let (share, slack) = (weights.dot(depths), 1e-14 * depths.abs().max_element());
        if (-slack..=1.0 + slack).contains(&share) && self.best.is_none_or(|best| share < best.0) {
            let [a, b, c] = corners;
            let point = a + (b - a) * weights.y + (c - a) * weights.z;
            self.best = Some((share, point, (b - a).cross(c - a)));
            self.limit = share.max(0.0) as f32;
        }
    }

    #[inline(always)]
    fn answer(&self) -> Option<Hit> {
        let (_, point, normal) = self.best?;
        let normal = normal.try_normalize().unwrap_or_else(|| -self.path.normalize());
        Some(Hit {
            point: point.as_vec3() * self.mirror,
            normal: normal.as_vec3() * self.mirror,
            distance: point.distance(self.from.as_dvec3()) as f32,
        })
    }
}
