// From the samples of the mesh passes to what a sprite can read in one look. What comes before this
// defines `Samples` and `SAMPLES`.

@group(1) @binding(0) var samples: Samples;
@group(1) @binding(1) var range_samples: Samples;

@fragment
fn solid_distances(pixel: Pixel) -> @location(0) vec4f {
    let at = vec2u(pixel.position.xy);
    let depths = vec4f(
        textureLoad(samples, at, 0).r,
        textureLoad(samples, at, 1 % SAMPLES).r,
        textureLoad(samples, at, 2 % SAMPLES).r,
        textureLoad(samples, at, 3 % SAMPLES).r,
    );
    let level = select(vec4f(1e18), (scene.depth_offset - depths) / max(scene.depth_slope, 1e-30), depths > vec4f(0.0));
    return select(level, NEAR / max(depths, vec4f(1e-20)), scene.perspective != 0.0);
}

struct Veil {
    @location(0) over_film: vec4f,
    @location(1) light: vec4f,
    @location(2) range: vec4f,
}

@fragment
fn lay_veil(pixel: Pixel) -> Veil {
    let at = vec2u(pixel.position.xy);
    var light = vec4f(0.0);
    var extent = vec2f(0.0, -65504.0);
    var density = 0.0;
    var weighted_nearness = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        let one = min(textureLoad(samples, at, index), vec4f(65504.0));
        let range = textureLoad(range_samples, at, index);
        light += one / f32(SAMPLES);
        extent = max(extent, range.xy);
        density -= log(max(one.a, 1e-4));
        weighted_nearness += range.a;
    }
    // For two surfaces this is exactly the nearer one's share of the density.
    let nearness = 1.0 / max(vec2f(extent.x, -extent.y), vec2f(NEAR));
    let mean = weighted_nearness / max(density, 1e-4);
    let share = saturate((mean - nearness.x) / max(nearness.y - nearness.x, 1e-9));
    return Veil(vec4f(light.rgb, 1.0 - light.a), light, vec4f(-extent.y, extent.x, share, 0.0));
}
