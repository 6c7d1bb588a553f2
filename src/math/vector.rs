//! Three-component arithmetic on plain arrays, which vectorises across particles.

use super::number::{Mask, Number};

pub(crate) type Vector<N> = [N; 3];

#[inline(always)]
pub(crate) fn constant<N: Number>([x, y, z]: Vector<f32>) -> Vector<N> {
    [x.into(), y.into(), z.into()]
}

#[inline(always)]
pub(crate) fn dot<N: Number>(a: Vector<N>, b: Vector<N>) -> N {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross<N: Number>(a: Vector<N>, b: Vector<N>) -> Vector<N> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub(crate) fn scale<N: Number>(v: Vector<N>, by: N) -> Vector<N> {
    [v[0] * by, v[1] * by, v[2] * by]
}

#[inline(always)]
pub(crate) fn add<N: Number>(a: Vector<N>, b: Vector<N>) -> Vector<N> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn sub<N: Number>(a: Vector<N>, b: Vector<N>) -> Vector<N> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn length<N: Number>(v: Vector<N>) -> N {
    dot(v, v).sqrt()
}

#[inline(always)]
pub(crate) fn choose<N: Number>(first: N::Mask, a: Vector<N>, b: Vector<N>) -> Vector<N> {
    [first.select(a[0], b[0]), first.select(a[1], b[1]), first.select(a[2], b[2])]
}

/// Zero stays zero.
#[inline(always)]
pub(crate) fn normalize<N: Number>(v: Vector<N>) -> Vector<N> {
    let length = length(v);
    let length = length.equals(0.0).select(1.0, length);
    // True division, so that a vector along an axis becomes exactly 1.
    [v[0] / length, v[1] / length, v[2] / length]
}

/// The unit vector along `v`, or `fallback` where `v` is too short, too long or NaN.
#[inline(always)]
pub(crate) fn normalize_or<N: Number>(v: Vector<N>, shortest: f32, fallback: Vector<N>) -> Vector<N> {
    let length = length(v);
    choose(length.above(shortest) & length.below(f32::INFINITY), normalize(v), fallback)
}

/// `v`, or `fallback` where `v` has no length.
#[inline(always)]
pub(crate) fn nonzero_or<N: Number>(v: Vector<N>, fallback: Vector<N>) -> Vector<N> {
    choose(dot(v, v).equals(0.0), fallback, v)
}

/// The part of `v` at right angles to `axis`.
#[inline(always)]
pub(crate) fn reject<N: Number>(v: Vector<N>, axis: Vector<N>) -> Vector<N> {
    sub(v, scale(axis, dot(v, axis) / dot(axis, axis)))
}

#[inline(always)]
pub(crate) fn with_length<N: Number>(v: Vector<N>, wanted: N) -> Vector<N> {
    scale(v, wanted / length(v))
}
