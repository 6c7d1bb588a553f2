//! Three-component arithmetic on plain arrays, which vectorises across particles.

pub(crate) type Vector = [f32; 3];

#[inline(always)]
pub(crate) fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub(crate) fn scale(v: Vector, by: f32) -> Vector {
    [v[0] * by, v[1] * by, v[2] * by]
}

#[inline(always)]
pub(crate) fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn length(v: Vector) -> f32 {
    dot(v, v).sqrt()
}

#[inline(always)]
pub(crate) fn choose(first: bool, a: Vector, b: Vector) -> Vector {
    [if first { a[0] } else { b[0] }, if first { a[1] } else { b[1] }, if first { a[2] } else { b[2] }]
}

/// Zero stays zero.
#[inline(always)]
pub(crate) fn normalize(v: Vector) -> Vector {
    let length = length(v);
    let length = if length == 0.0 { 1.0 } else { length };
    // True division, so that a vector along an axis becomes exactly 1.
    [v[0] / length, v[1] / length, v[2] / length]
}

/// The unit vector along `v`, or `fallback` where `v` is too short, too long or NaN.
#[inline(always)]
pub(crate) fn normalize_or(v: Vector, shortest: f32, fallback: Vector) -> Vector {
    let length = length(v);
    choose((length > shortest) & (length < f32::INFINITY), normalize(v), fallback)
}
