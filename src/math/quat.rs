//! Rotations as `[x, y, z, w]`, written to vectorise across particles.

use std::f32::consts::TAU;

use super::elementary::{atan2, sin_cos, sin_cos_of_turns};
use super::number::{Mask, Number, Wide};
use super::vector::{self, Vector, constant, cross, dot, scale};

pub(crate) type Rotation<N> = [N; 4];

#[inline(always)]
fn choose<N: Number>(first: N::Mask, a: Rotation<N>, b: Rotation<N>) -> Rotation<N> {
    let [x, y, z] = vector::choose(first, [a[0], a[1], a[2]], [b[0], b[1], b[2]]);
    [x, y, z, first.select(a[3], b[3])]
}

#[inline(always)]
fn dot4<N: Number>(a: Rotation<N>, b: Rotation<N>) -> N {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

#[inline(always)]
fn scale4<N: Number>(q: Rotation<N>, by: N) -> Rotation<N> {
    [q[0] * by, q[1] * by, q[2] * by, q[3] * by]
}

#[inline(always)]
fn normalize<N: Number>(q: Rotation<N>) -> Rotation<N> {
    scale4(q, N::from(1.0) / dot4(q, q).sqrt())
}

/// The rotation `b`, then `a`. It is pulled back to unit length, so that rounding cannot build
/// up when a hook turns a particle on every step.
#[inline(always)]
pub(crate) fn multiply<N: Number>(
    [ax, ay, az, aw]: Rotation<N>,
    [bx, by, bz, bw]: Rotation<N>,
) -> Rotation<N> {
    let q = [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ];
    scale4(q, (dot4(q, q) * 0.5).taken_from(1.5))
}

#[inline(always)]
pub(crate) fn rotate<N: Number>([x, y, z, w]: Rotation<N>, v: Vector<N>) -> Vector<N> {
    let twice = scale(cross([x, y, z], v), 2.0.into());
    vector::add(vector::add(v, scale(twice, w)), cross([x, y, z], twice))
}

#[inline(always)]
fn sin_cos_of_half<N: Number>(angle: N) -> (N, N) {
    sin_cos(angle.widen() * N::Wide::constant(0.5))
}

/// An axis of zero gives no rotation.
#[inline(always)]
pub(crate) fn from_axis_angle<N: Number>(axis: Vector<N>, angle: N) -> Rotation<N> {
    let (sin, cos) = sin_cos_of_half(angle);
    let [x, y, z] = scale(vector::normalize(axis), sin);
    [x, y, z, dot(axis, axis).equals(0.0).select(1.0, cos)]
}

/// About z, then x, then y, all fixed axes.
#[inline(always)]
pub(crate) fn from_euler<N: Number>([x, y, z]: Vector<N>) -> Rotation<N> {
    let (sx, cx) = sin_cos_of_half(x);
    let (sy, cy) = sin_cos_of_half(y);
    let (sz, cz) = sin_cos_of_half(z);
    [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]
}

/// Turns +z to `forward`, with +y as near to `up` as it can be. Never NaN.
#[inline(always)]
pub(crate) fn look<N: Number>(forward: Vector<N>, up: Vector<N>) -> Rotation<N> {
    let z = vector::normalize_or(forward, 1e-18, constant([0.0, 0.0, 1.0]));
    let up = vector::normalize_or(up, 1e-18, constant([0.0, 1.0, 0.0]));
    let spare = vector::choose(z[0].abs().below(0.9), constant([1.0, 0.0, 0.0]), constant([0.0, 0.0, -1.0]));
    let side = vector::normalize_or(cross(up, z), 1e-5, spare);
    let y = vector::normalize(cross(z, side));
    let (x, one) = (cross(y, z), N::from(1.0));
    // Each candidate is the answer times one of its components: the largest is the most exact.
    let by_x = [one + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]];
    let by_y = [x[1] + y[0], one - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]];
    let by_z = [z[0] + x[2], y[2] + z[1], one - x[0] - y[1] + z[2], x[1] - y[0]];
    let by_w = [y[2] - z[1], z[0] - x[2], x[1] - y[0], one + x[0] + y[1] + z[2]];
    let (backward, forward) = (choose(x[0].above(y[1]), by_x, by_y), choose(x[0].below(-y[1]), by_z, by_w));
    normalize(choose(z[2].below(0.0), backward, forward))
}

/// Along the shorter arc, at a steady rate.
#[inline(always)]
pub(crate) fn slerp<N: Number>(a: Rotation<N>, b: Rotation<N>, t: N) -> Rotation<N> {
    let near = scale4(b, N::from(1.0).copysign(dot4(a, b)));
    let cos = dot4(a, near);
    let across = [near[0] - a[0] * cos, near[1] - a[1] * cos, near[2] - a[2] * cos, near[3] - a[3] * cos];
    let sin = dot4(across, across).sqrt();
    let (sin_t, cos_t) = sin_cos((atan2(sin, cos) * t).widen());
    let (a, across) = (scale4(a, cos_t), scale4(across, sin.above(1e-12).select(sin_t / sin, 0.0)));
    let between = normalize([a[0] + across[0], a[1] + across[1], a[2] + across[2], a[3] + across[3]]);
    choose(t.equals(1.0), b, between)
}

/// [`turn`] by a short series, which needs no root, division or reduction; and whether the angle is
/// small enough for it, under half a radian.
#[inline(always)]
pub(crate) fn turn_slightly<N: Number>(q: Rotation<N>, spin: Vector<N>, dt: N) -> (Rotation<N>, N::Mask) {
    let half = scale(spin, dt * 0.5);
    let squared = dot(half, half);
    let [x, y, z] = scale(half, squared * (squared * (1.0 / 120.0) - 1.0 / 6.0) + 1.0);
    let cos = squared * (squared * (squared * (1.0 / 720.0)).taken_from(1.0 / 24.0) - 0.5) + 1.0;
    (choose(squared.equals(0.0), q, multiply(q, [x, y, z, cos])), squared.below(1.0 / 16.0))
}

/// `q` after turning for `dt` at `spin` radians a second about its own axes.
#[inline(always)]
pub(crate) fn turn<N: Number>(q: Rotation<N>, spin: Vector<N>, dt: N) -> Rotation<N> {
    let (by_series, is_slight) = turn_slightly(q, spin, dt);
    (!is_slight).seldom(
        #[inline(always)]
        || {
            let rate = vector::length(spin);
            let turns = rate * dt * (0.5 / TAU);
            let (sin, cos) = sin_cos_of_turns(turns - (turns + 0.5).floor());
            let [x, y, z] = scale(spin, sin / rate);
            multiply(q, [x, y, z, cos])
        },
        by_series,
    )
}
