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

// Each cell of a flipbook shrinks by itself, to a whole number of texels. The word has the columns and the
// rows in 14 bits each, and then a bit for the first level, whose cells need not be whole.
@fragment
fn mipmap(pixel: Pixel) -> @location(0) vec4f {
    let cells = vec2u(pixel.word, pixel.word >> 14u) & vec2u(0x3fffu);
    let size = textureDimensions(source);
    let old = select(vec2f(max(size / cells, vec2u(1u))), vec2f(size) / vec2f(cells), pixel.word >> 28u != 0u);
    let shrunk = max(size / 2u / cells, vec2u(1u));
    let texel = vec2u(pixel.position.xy);
    var sum = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let within = (vec2f(texel % shrunk) + 0.25 + 0.5 * vec2f(vec2u(corner & 1u, corner >> 1u))) / vec2f(shrunk) * old;
        let at = vec2f(texel / shrunk) * old + clamp(within, vec2f(0.5), max(old - 0.5, vec2f(0.5)));
        sum += textureSampleLevel(source, linear, at / vec2f(size), 0.0);
    }
    return sum / 4.0;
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

@fragment
fn stretch(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(source, linear, pixel.uv, 0.0);
}
