// The light that falls on lit meshes and shaded sprites.

// `wrap` is how far round the surface a particle's light reaches: 0 for a solid, and 0.5 for a cloud.
fn lighting(position: vec3f, normal: vec3f, wrap: f32) -> vec3f {
    let facing = saturate(dot(normal, toward_eye(position)));
    let sky = mix(vec3f(0.035, 0.032, 0.04), vec3f(0.11, 0.13, 0.18), dot(normal, scene.up.xyz) * 0.5 + 0.5);
    let studio = sky + vec3f(0.15, 0.16, 0.18) * facing * facing;
    let sun = scene.sunlight.rgb * saturate(dot(normal, scene.toward_sun.xyz) * 0.88 + 0.12);
    var light = mix(studio, scene.ambient.rgb, scene.ambient.a) + sun;
    for (var at = 0u; at < scene.light_count; at++) {
        let lamp = scene.lights[at];
        let way = lamp.position_and_radius.xyz - position;
        let left = saturate(1.0 - dot(way, way) / (lamp.position_and_radius.w * lamp.position_and_radius.w));
        light += lamp.color.rgb * (left * left * saturate(mix(dot(normal, unit_or(way, normal)), 1.0, wrap)));
    }
    return light;
}

// The part of a colour above 1 is its own light, and the rest reflects.
fn albedo_of(color: vec3f) -> vec3f {
    return color / max(peak(color), 1.0);
}

