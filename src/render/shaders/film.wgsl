// Passes over the whole film. They load their texels, since 32-bit floats need not be filterable.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var shifts: texture_2d<f32>;

fn source_at(texel: vec2f) -> vec4f {
    return textureLoad(source, clamp(vec2i(texel), vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

// A sum of much light may have overflowed.
@fragment
fn copy(pixel: Pixel) -> @location(0) vec4f {
    return min(source_at(pixel.position.xy), vec4f(65504.0));
}

// What persists of the last picture, over the present background. That picture may be of another size, and
// then keeps its middle and its height, as the camera's view does.
@fragment
fn fade(pixel: Pixel) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    let place = (pixel.position.xy - scene.size / 2.0) * (size.y / scene.size.y) + size / 2.0;
    let last = select(vec4f(scene.earlier.rgb, 0.0), min(source_at(place), vec4f(4000.0)), place.x >= 0.0 && place.x < size.x);
    let own = vec4f(last.rgb - scene.earlier.rgb * (1.0 - last.a), last.a) * scene.earlier.a;
    return vec4f(max(own.rgb + scene.background.rgb * (1.0 - own.a), vec3f(0.0)), own.a);
}

@fragment
fn distort(pixel: Pixel) -> @location(0) vec4f {
    let shift = textureLoad(shifts, vec2u(pixel.position.xy), 0).xy * vec2f(1.0, -1.0) * scene.size.y;
    let place = clamp(pixel.position.xy - shift - 0.5, vec2f(0.0), scene.size);
    let low = floor(place);
    let share = place - low;
    let upper = mix(source_at(low), source_at(low + vec2f(1.0, 0.0)), share.x);
    return mix(upper, mix(source_at(low + vec2f(0.0, 1.0)), source_at(low + 1.0), share.x), share.y);
}
