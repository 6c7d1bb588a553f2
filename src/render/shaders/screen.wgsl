// One triangle that covers the target.

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // The number of the instance, which a pass may use to carry a word.
    @location(1) @interpolate(flat) word: u32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) word: u32) -> Pixel {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, word);
}

