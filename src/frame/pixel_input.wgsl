// A pixel's `f`, for the renderer and for draw lists.

struct Fragment {
    color: vec3f,
    alpha: f32,
    uv: vec3f,
    position: vec3f,
    normal: vec3f,
    view: vec3f,
    uv_step: vec3f,
}

// How far each part of `uv` moves from one pixel to the next, in the direction in which it moves most.
fn step_of(uv: vec2f) -> vec2f {
    return sqrt(dpdx(uv) * dpdx(uv) + dpdy(uv) * dpdy(uv));
}

// Short of 1, so that a list of n items indexed by `floor(uv.x * n) + 1` is never overrun.
fn inside_unit_square(uv: vec2f) -> vec2f {
    return clamp(uv, vec2f(0.0), vec2f(0.9999999));
}
