//! A box around what is drawn, for framing it.

use glam::{Mat3, Vec3};

use crate::effect::{Object, Pose};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, vector_at};

/// About how many points are looked at. Reading them all would double the cost of a capture.
const SAMPLES: usize = 2048;
/// A fainter particle is taken to be hidden.
const FAINTEST: f32 = 1e-4;
const TRAIL_STRIDE: usize = 4;

/// The lowest and highest corners.
pub(super) fn bounds(pools: &[Particles], objects: &[Object]) -> Option<(Vec3, Vec3)> {
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let mut add = |space: &Pose, center: Vec3, radius: Vec3| {
        let center = space.position + space.rotation * (space.scale * center);
        if (center + radius).is_finite() {
            (low, high) = (low.min(center - radius), high.max(center + radius));
        }
    };
    let points: usize = pools.iter().map(|pool| pool.len() * (1 + pool.trail().len() / TRAIL_STRIDE)).sum();
    for pool in pools {
        let (space, positions, trail) = (pool.space(), pool.positions(), pool.trail());
        let ([sizes], scales) = (pool.components(Id::SIZE), pool.components(Id::SCALE));
        let reach = half_widths(&space) * pool.look().mesh.as_ref().map_or(0.5, |mesh| mesh.reach());
        let [alphas] = pool.components(Id::ALPHA);
        for index in
            (0..pool.len()).step_by(points.div_ceil(SAMPLES)).filter(|&index| alphas.get(index) >= FAINTEST)
        {
            add(
                &space,
                vector_at(&positions, index),
                reach * sizes.get(index).abs() * vector_at(&scales, index).abs().max_element(),
            );
            trail
                .iter()
                .step_by(TRAIL_STRIDE)
                .for_each(|(_, past)| add(&space, vector_at(past, index), Vec3::ZERO));
        }
    }
    for object in objects {
        add(&object.pose, Vec3::ZERO, half_widths(&object.pose) * object.mesh.reach());
    }
    low.is_finite().then_some((low, high))
}

/// Of the box around a ball of radius 1 in this space.
fn half_widths(space: &Pose) -> Vec3 {
    let axes = Mat3::from_quat(space.rotation) * Mat3::from_diagonal(space.scale);
    [0, 1, 2].map(|axis| axes.row(axis).length()).into()
}
