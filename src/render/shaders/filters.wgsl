// Filters from one size of a texture to the next.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

fn tap(pixel: Pixel, texels: vec2f) -> vec4f {
    let uv = pixel.uv + texels / vec2f(textureDimensions(source));
    // A sum of much light may have overflowed.
    return min(textureSampleLevel(source, linear, uv, 0.0), vec4f(4000.0));
}

fn four_taps(pixel: Pixel, reach: f32) -> vec4f {
    let upper = tap(pixel, vec2f(-reach, -reach)) + tap(pixel, vec2f(reach, -reach));
    return (upper + tap(pixel, vec2f(-reach, reach)) + tap(pixel, vec2f(reach, reach))) / 4.0;
}

@fragment
fn mipmap(pixel: Pixel) -> @location(0) vec4f {
    return four_taps(pixel, 0.5);
}

// The light above 1, eased in so that no contour shows where it starts.
fn excess(at: vec2u) -> vec3f {
    let light = min(textureLoad(source, min(at, textureDimensions(source) - 1u), 0).rgb, vec3f(4000.0));
    let most = max(light.r, max(light.g, light.b));
    let over = max(most - 1.0, 0.0);
    return light * (over * over / ((over + 0.4) * max(most, 1.0)));
}

// Each pixel is judged alone: judged in fours, a small spark would twinkle as it crossed them.
@fragment
fn extract(pixel: Pixel) -> @location(0) vec4f {
    let at = vec2u(pixel.uv * vec2f(textureDimensions(source)) - 0.5);
    return vec4f(excess(at) + excess(at + vec2u(1, 0)) + excess(at + vec2u(0, 1)) + excess(at + 1u), 0.0) / 4.0;
}

@fragment
fn shrink(pixel: Pixel) -> @location(0) vec4f {
    return four_taps(pixel, 0.9);
}

@fragment
fn spread(pixel: Pixel) -> @location(0) vec4f {
    return four_taps(pixel, 0.6);
}
