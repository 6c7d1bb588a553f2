//! Rotations as `[x, y, z, w]`, written to vectorise across particles.

use std::f32::consts::TAU;

use super::elementary::{atan2, sin_cos, sin_cos_of_turns};
use super::vector::{self, Vector, cross, dot, scale};

pub(crate) type Rotation = [f32; 4];

#[inline(always)]
fn choose(first: bool, a: Rotation, b: Rotation) -> Rotation {
    let [x, y, z] = vector::choose(first, [a[0], a[1], a[2]], [b[0], b[1], b[2]]);
    [x, y, z, if first { a[3] } else { b[3] }]
}

#[inline(always)]
fn dot4(a: Rotation, b: Rotation) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

#[inline(always)]
fn scale4(q: Rotation, by: f32) -> Rotation {
    [q[0] * by, q[1] * by, q[2] * by, q[3] * by]
}

#[inline(always)]
fn normalize(q: Rotation) -> Rotation {
    scale4(q, 1.0 / dot4(q, q).sqrt())
}

/// The rotation `b`, then `a`. It is pulled back to unit length, so that rounding cannot build
/// up when a hook turns a particle on every step.
#[inline(always)]
pub(crate) fn multiply([ax, ay, az, aw]: Rotation, [bx, by, bz, bw]: Rotation) -> Rotation {
    let q = [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ];
    scale4(q, 1.5 - 0.5 * dot4(q, q))
}

#[inline(always)]
pub(crate) fn rotate([x, y, z, w]: Rotation, v: Vector) -> Vector {
    let twice = scale(cross([x, y, z], v), 2.0);
    vector::add(vector::add(v, scale(twice, w)), cross([x, y, z], twice))
}

/// An axis of zero gives no rotation.
#[inline(always)]
pub(crate) fn from_axis_angle(axis: Vector, angle: f32) -> Rotation {
    let (sin, cos) = sin_cos(f64::from(angle) * 0.5);
    let [x, y, z] = scale(vector::normalize(axis), sin);
    [x, y, z, if dot(axis, axis) == 0.0 { 1.0 } else { cos }]
}

/// About z, then x, then y, all fixed axes.
#[inline(always)]
pub(crate) fn from_euler([x, y, z]: Vector) -> Rotation {
    let (sx, cx) = sin_cos(f64::from(x) * 0.5);
    let (sy, cy) = sin_cos(f64::from(y) * 0.5);
    let (sz, cz) = sin_cos(f64::from(z) * 0.5);
    [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]
}

/// Turns +z to `forward`, with +y as near to `up` as it can be. Never NaN.
#[inline(always)]
pub(crate) fn look(forward: Vector, up: Vector) -> Rotation {
    let z = vector::normalize_or(forward, 1e-18, [0.0, 0.0, 1.0]);
    let up = vector::normalize_or(up, 1e-18, [0.0, 1.0, 0.0]);
    let spare = vector::choose(z[0].abs() < 0.9, [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]);
    let side = vector::normalize_or(cross(up, z), 1e-5, spare);
    let y = vector::normalize(cross(z, side));
    let x = cross(y, z);
    // Each candidate is the answer times one of its components: the largest is the most exact.
    let by_x = [1.0 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]];
    let by_y = [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]];
    let by_z = [z[0] + x[2], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]];
    let by_w = [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]];
    normalize(choose(z[2] < 0.0, choose(x[0] > y[1], by_x, by_y), choose(x[0] < -y[1], by_z, by_w)))
}

/// Along the shorter arc, at a steady rate.
#[inline(always)]
pub(crate) fn slerp(a: Rotation, b: Rotation, t: f32) -> Rotation {
    let near = scale4(b, 1f32.copysign(dot4(a, b)));
    let cos = dot4(a, near);
    let across = [near[0] - a[0] * cos, near[1] - a[1] * cos, near[2] - a[2] * cos, near[3] - a[3] * cos];
    let sin = dot4(across, across).sqrt();
    let (sin_t, cos_t) = sin_cos(f64::from(atan2(sin, cos) * t));
    let (a, across) = (scale4(a, cos_t), scale4(across, if sin > 1e-12 { sin_t / sin } else { 0.0 }));
    choose(t == 1.0, b, normalize([a[0] + across[0], a[1] + across[1], a[2] + across[2], a[3] + across[3]]))
}

/// [`turn`] by a short series, which needs no root, division or reduction; and whether the angle is
/// small enough for it, under half a radian.
#[inline(always)]
pub(crate) fn turn_slightly(q: Rotation, spin: Vector, dt: f32) -> (Rotation, bool) {
    let half = scale(spin, 0.5 * dt);
    let squared = dot(half, half);
    let [x, y, z] = scale(half, 1.0 + squared * (squared * (1.0 / 120.0) - 1.0 / 6.0));
    let cos = 1.0 + squared * (squared * (1.0 / 24.0 - squared * (1.0 / 720.0)) - 0.5);
    (choose(squared == 0.0, q, multiply(q, [x, y, z, cos])), squared < 1.0 / 16.0)
}

/// `q` after turning for `dt` at `spin` radians a second about its own axes.
#[inline(always)]
pub(crate) fn turn(q: Rotation, spin: Vector, dt: f32) -> Rotation {
    let rate = vector::length(spin);
    let turns = rate * dt * (0.5 / TAU);
    let (sin, cos) = sin_cos_of_turns(turns - (turns + 0.5).floor());
    let [x, y, z] = scale(spin, sin / rate);
    let (by_series, is_slight) = turn_slightly(q, spin, dt);
    choose(is_slight, by_series, multiply(q, [x, y, z, cos]))
}
