// What may stand in front of something translucent, and how that then goes onto the film.

override SOLIDS: bool = false;
override VEIL: bool = false;
override BLEND: u32 = 0u;

@group(1) @binding(0) var solid_distances: texture_2d<f32>;
@group(1) @binding(1) var veil_light: texture_2d<f32>;
@group(1) @binding(2) var veil_range: texture_2d<f32>;

// Something that lies on a surface counts as in front of it, across the whole pixel.
fn slack_at(distance: f32) -> f32 {
    return fwidth(distance) + distance * 1e-5;
}

// 1 over the depth across which something fades into a solid. `own` stands unless the style has one.
fn sharpness(style: Style, own: f32, distance: f32) -> f32 {
    return 1.0 / max(select(style.soft * style.scale, own, style.soft < 0.0), distance * 1e-5);
}

fn clear_of_solids(pixel: vec2u, distance: f32, sharpness: f32) -> f32 {
    let clear = saturate((textureLoad(solid_distances, pixel, 0) - distance) * sharpness);
    return select(1.0, dot(clear * clear * (3.0 - 2.0 * clear), vec4f(0.25)), scene.has_solids != 0u);
}

// `own` is premultiplied.
fn onto_film(own: vec4f, pixel: vec2u, whole_distance: f32, sharpness: f32) -> vec4f {
    var light = own;
    let distance = whole_distance - slack_at(whole_distance);
    if SOLIDS {
        light *= clear_of_solids(pixel, distance, sharpness);
    }
    if VEIL {
        // The veil is on the film already. Whatever of it is nearer dims this, and shows over it.
        let veil = textureLoad(veil_light, pixel, 0);
        let range = textureLoad(veil_range, pixel, 0);
        let behind = saturate((distance / max(range.xy, vec2f(NEAR)) - 1.002) * 500.0);
        let share = select(0.0, dot(behind, vec2f(range.z, 1.0 - range.z)), scene.has_veil != 0u);
        let through = pow(max(veil.a, 1e-6), share);
        let nearer_light = select((1.0 - through) / (1.0 - veil.a), share, veil.a > 0.99);
        let covered = vec4f(light.rgb * through + veil.rgb * nearer_light * light.a, light.a);
        light = select(light * through, covered, BLEND == 0u);
    }
    if BLEND == MULTIPLY {
        let factor = light.rgb + (1.0 - light.a);
        return vec4f(factor, saturate(1.0 - dot(factor, vec3f(1.0 / 3.0))));
    }
    return light;
}

