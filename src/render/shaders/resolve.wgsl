// From the four samples of the mesh passes to what a sprite can read in one look.

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(1) var range_samples: texture_multisampled_2d<f32>;

@fragment
fn solid_distances(pixel: Pixel) -> @location(0) vec4f {
    let at = vec2u(pixel.position.xy);
    let depths = vec4f(
        textureLoad(samples, at, 0).r,
        textureLoad(samples, at, 1).r,
        textureLoad(samples, at, 2).r,
        textureLoad(samples, at, 3).r,
    );
    return NEAR / max(depths, vec4f(1e-20));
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
    for (var index = 0; index < 4; index++) {
        let one = min(textureLoad(samples, at, index), vec4f(65504.0));
        let range = textureLoad(range_samples, at, index);
        light += one / 4.0;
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
