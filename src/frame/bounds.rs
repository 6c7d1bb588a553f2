//! Boxes around what is drawn, for framing it.

use glam::{Mat3, Vec3};

use crate::effect::{Object, Pose};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, vector_at};

/// About how many points are looked at. Reading them all would double the cost of a capture.
const SAMPLES: usize = 2048;
/// A fainter particle is taken to be hidden.
const FAINTEST: f32 = 1e-4;
const TRAIL_STRIDE: usize = 4;

/// The lowest and highest corners of two boxes, where there is anything to put one around.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub everything: Option<(Vec3, Vec3)>,
    /// Without the backdrop: objects at rest, particles at rest that never end, such as a sky, and
    /// the width of other particles at rest, such as a wide glow.
    pub action: Option<(Vec3, Vec3)>,
}

impl Bounds {
    pub(super) fn of<'a>(
        pools: impl Iterator<Item = &'a Particles<'a>> + Clone,
        objects: impl Iterator<Item = &'a Object>,
    ) -> Self {
        let mut bounds = Self::default();
        let points: usize =
            pools.clone().map(|pool| pool.len() * (1 + pool.trail().len() / TRAIL_STRIDE)).sum();
        for pool in pools {
            bounds.add_pool(pool, points.div_ceil(SAMPLES).max(1));
        }
        for object in objects {
            let radius = half_widths(&object.pose) * object.mesh.reach();
            bounds.add(&object.pose, Vec3::ZERO, radius, (object.pose != object.previous).then_some(radius));
        }
        bounds.action.take_if(|(low, high)| low == high);
        bounds
    }

    fn add_pool(&mut self, pool: &Particles, stride: usize) {
        let (space, positions, previous, trail) =
            (pool.space(), pool.positions(), pool.previous_positions(), pool.trail());
        let [[sizes], [alphas], [lifetimes]] =
            [Id::SIZE, Id::ALPHA, Id::LIFETIME].map(|id| pool.components(id));
        let (scales, is_still) = (pool.components(Id::SCALE), space == pool.previous_space());
        let reach = half_widths(&space) * pool.look().mesh.as_ref().map_or(0.5, |mesh| mesh.reach());
        for index in (0..pool.len()).step_by(stride).filter(|&index| alphas.get(index) >= FAINTEST) {
            let position = vector_at(&positions, index);
            let radius = reach * sizes.get(index).abs() * vector_at(&scales, index).abs().max_element();
            let in_action = match is_still && position == vector_at(&previous, index) {
                true => lifetimes.get(index).is_finite().then_some(Vec3::ZERO),
                false => Some(radius),
            };
            self.add(&space, position, radius, in_action);
            for (_, past) in trail.iter().step_by(TRAIL_STRIDE) {
                self.add(&space, vector_at(past, index), Vec3::ZERO, in_action.and(Some(Vec3::ZERO)));
            }
        }
    }

    /// `in_action` is as much of `radius` as is not backdrop.
    fn add(&mut self, space: &Pose, center: Vec3, radius: Vec3, in_action: Option<Vec3>) {
        let center = space.position + space.rotation * (space.scale * center);
        for (corners, radius) in [(&mut self.everything, Some(radius)), (&mut self.action, in_action)] {
            if let Some(radius) = radius.filter(|radius| (center + radius).is_finite()) {
                let (low, high) = (center - radius, center + radius);
                *corners = Some(corners.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
            }
        }
    }
}

/// Of the box around a ball of radius 1 in this space.
fn half_widths(space: &Pose) -> Vec3 {
    let axes = Mat3::from_quat(space.rotation) * Mat3::from_diagonal(space.scale);
    [0, 1, 2].map(|axis| axes.row(axis).length()).into()
}
