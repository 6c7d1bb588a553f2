// From linear light to what a display shows.

const TRANSPARENT = 1u;
const TRANSPARENT_LINEAR = 2u;
const LIGHT = 3u;
const TRANSPARENT_LIGHT = 4u;
override OUTPUT: u32;
override BLOOM: bool;
// Something lies over solid meshes, which `ground` then holds.
override GROUND: bool;

// The share of the light above 1 that is spread around it, at `bloom = 1`.
const BLOOM_SHARE = 0.45;

@group(1) @binding(0) var film: texture_2d<f32>;
@group(1) @binding(1) var ground: texture_2d<f32>;
@group(2) @binding(0) var glow: texture_2d<f32>;
@group(2) @binding(1) var linear: sampler;

// Colours up to 1 are shown as they are. Brighter ones keep their hue and pale toward white, the
// stronger channels first, as a flame goes from orange through yellow.
fn tone_map(light: vec3f) -> vec3f {
    let most = max(peak(light), 1.0);
    let hue = light / most;
    let over = most - 1.0;
    return 1.0 - (1.0 - hue) * exp(-over * (0.03 + 0.9 * hue + 0.009 * over));
}

fn to_srgb(c: vec3f) -> vec3f {
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3f(0.0031308));
}

// From -0.5 to 0.5, evenly spread over any few pixels.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(floor(pixel), vec2f(0.75487767, 0.56984029))) - 0.5;
}

fn halo_at(pixel: Pixel) -> vec3f {
    let glow = textureSampleLevel(glow, linear, pixel.uv, 0.0).rgb * min(scene.bloom * BLOOM_SHARE, 1000.0);
    let inside = (min(pixel.position.xy, scene.size - pixel.position.xy) - 0.5) / max(scene.size * scene.margin, vec2f(1e-6));
    let shares = smoothstep(vec2f(0.0), vec2f(1.0), inside);
    return glow * select(1.0, shares.x * shares.y, scene.margin > 0.0);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let at = vec2u(pixel.position.xy);
    let exposed = min(textureLoad(film, at, 0), vec4f(4000.0));
    var halo = vec3f(0.0);
    if BLOOM {
        halo = halo_at(pixel);
    }
    let light = exposed.rgb + halo;
    if OUTPUT == LIGHT || OUTPUT == TRANSPARENT_LIGHT {
        return vec4f(light, select(saturate(exposed.a), 1.0, OUTPUT == LIGHT));
    }

    // Keeping a bright colour's hue dims its weaker channels, but added light must not dim what lies beneath.
    var beneath = saturate(scene.background.rgb);
    if GROUND {
        let solid = textureLoad(ground, at, 0).rgb;
        beneath = solid / max(peak(solid), 1.0);
    }
    let mapped = saturate(max(tone_map(light), min(light, beneath)));
    // Only a halo is wide and faint enough to show bands; flat colours stay flat.
    let noise = dither(pixel.position.xy) * saturate(peak(halo) * 4000.0) * (0.9 / 255.0);
    let shown = saturate(to_srgb(mapped) + noise);
    // Added light covers nothing, so it gets the least alpha that can carry it. Dividing
    // by alpha as it will be stored keeps the product true.
    if OUTPUT == TRANSPARENT {
        let alpha = round(max(saturate(exposed.a), peak(shown)) * 255.0) / 255.0;
        return vec4f(select(vec3f(1.0), shown / alpha, alpha > 0.0), alpha);
    }
    if OUTPUT == TRANSPARENT_LINEAR {
        let alpha = round(saturate(max(saturate(exposed.a), peak(mapped)) + noise) * 255.0) / 255.0;
        return vec4f(select(vec3f(1.0), to_srgb(mapped / max(alpha, peak(mapped))), alpha > 0.0), alpha);
    }
    return vec4f(shown, 1.0);
}
