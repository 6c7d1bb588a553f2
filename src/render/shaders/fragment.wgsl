// Runs a `pixel`. The shader that follows defines `PIXEL` and `run_pixel`.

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

