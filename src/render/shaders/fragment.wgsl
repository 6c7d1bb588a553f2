// A pixel's `f`. The shader that follows defines `PIXEL` and `run_pixel`.

struct Fragment {
    color: vec3f,
    alpha: f32,
    uv: vec3f,
    position: vec3f,
    normal: vec3f,
    view: vec3f,
    uv_step: vec3f,
}

// The colour and alpha that the script's `pixel` makes of these. Positions and normals are in the eye's space.
fn recolored(color: vec4f, uv: vec2f, uv_step: vec2f, position: vec3f, normal: vec3f, row: u32, is_seen: bool) -> vec4f {
    let f = Fragment(
        color.rgb,
        color.a,
        vec3f(uv, 0.0),
        vec4f(position, 1.0) * scene.to_world,
        vec4f(normal, 0.0) * scene.to_world,
        vec4f(toward_eye(position), 0.0) * scene.to_world,
        vec3f(uv_step, 0.0),
    );
    let result = run_pixel(f, row, is_seen);
    // One NaN would spread through the bloom.
    let is_nan = (bitcast<vec4u>(result) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return tame(min(select(result, vec4f(0.0), is_nan), vec4f(1e30)), BLEND);
}

// How far each part of `uv` moves from one pixel to the next, in the direction in which it moves most.
fn step_of(uv: vec2f) -> vec2f {
    return sqrt(dpdx(uv) * dpdx(uv) + dpdy(uv) * dpdy(uv));
}

// Short of 1, so that a list of n items indexed by `floor(uv.x * n) + 1` is never overrun.
fn inside_unit_square(uv: vec2f) -> vec2f {
    return clamp(uv, vec2f(0.0), vec2f(0.9999999));
}

