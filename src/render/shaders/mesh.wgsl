// Instanced, two-sided meshes under a fixed studio light.

struct Instance {
    @location(2) position: vec3f,
    @location(3) style: u32,
    @location(4) rotation: vec4f,
    @location(5) scale: vec3f,
    @location(6) color: vec4f,
    @location(7) back_and_turn_x: vec4f,
    @location(8) turn_yz: vec2f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) covers_and_lit: vec2f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, instance: Instance) -> Point {
    return place(position, normal, instance);
}

fn place(position: vec3f, normal: vec3f, instance: Instance) -> Point {
    let style = styles[instance.style];
    let undo = vec3f(instance.back_and_turn_x.w, instance.turn_yz) * -scene.lag;
    let half_angle = length(undo) / 2.0;
    let unturn = vec4f(unit_or(undo, vec3f(0.0)) * sin(half_angle), cos(half_angle));
    var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    axes[0] = vec4f(rotate(instance.rotation, rotate(unturn, axes[0] * instance.scale.x)), 0.0) * style.to_eye;
    axes[1] = vec4f(rotate(instance.rotation, rotate(unturn, axes[1] * instance.scale.y)), 0.0) * style.to_eye;
    axes[2] = vec4f(rotate(instance.rotation, rotate(unturn, axes[2] * instance.scale.z)), 0.0) * style.to_eye;
    let center = vec4f(instance.position + instance.back_and_turn_x.xyz * scene.lag, 1.0) * style.to_eye;
    let point = center + axes * position;
    // The cofactors turn normals rightly under any scale, and need no inverse when one is 0.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let turned = unit_or(cofactors * normal, vec3f(0.0));
    return Point(to_clip(point), point, turned, tame(instance.color), vec2f(style.covers, style.lit));
}

fn shade(point: Point) -> vec3f {
    let to_eye = normalize(-point.position);
    // The triangle's own normal, on the side that is seen.
    let face = unit_or(cross(dpdy(point.position), dpdx(point.position)), to_eye);
    var normal = unit_or(point.normal, face);
    normal *= select(1.0, -1.0, dot(normal, face) < 0.0);

    // The part of a colour above 1 is the mesh's own light.
    let albedo = point.color.rgb / max(peak(point.color.rgb), 1.0);
    let facing = saturate(dot(normal, to_eye));
    let toward_key = dot(normal, scene.key_light.xyz);
    let key = saturate(toward_key * 0.88 + 0.12);
    let sky = mix(vec3f(0.035, 0.032, 0.04), vec3f(0.11, 0.13, 0.18), dot(normal, scene.up.xyz) * 0.5 + 0.5);
    let diffuse = sky + vec3f(0.76, 0.72, 0.65) * key + vec3f(0.15, 0.16, 0.18) * facing * facing;
    let halfway = saturate(dot(normal, unit_or(scene.key_light.xyz + to_eye, normal)));
    let gloss = pow(halfway, 48.0) * saturate(toward_key * 4.0) * 0.16;
    let rim = pow(1.0 - facing, 4.0) * vec3f(0.1, 0.13, 0.18);
    // Highlights lean to the surface's colour, so that they neither grey it nor light up black.
    let sheen = (gloss + rim) * mix(sqrt(albedo), vec3f(sqrt(peak(albedo))), 0.4);
    return mix(point.color.rgb, albedo * diffuse + sheen + (point.color.rgb - albedo), point.covers_and_lit.y);
}

@fragment
fn solid(point: Point) -> @location(0) vec4f {
    return vec4f(shade(point), 1.0);
}

struct Layer {
    @location(0) light: vec4f,
    // Blended into the farthest distance, minus the nearest, and the sum of nearness by density.
    @location(1) range: vec4f,
}

fn layer(point: Point, color: vec3f, alpha: f32) -> Layer {
    let coverage = alpha * point.covers_and_lit.x;
    let distance = min(-point.position.z, 60000.0);
    let density = -log(1.0 - min(coverage, 0.999));
    return Layer(vec4f(color * alpha, coverage), vec4f(distance, -distance, 0.0, density / distance));
}

@fragment
fn translucent(point: Point) -> Layer {
    return layer(point, shade(point), point.color.a);
}

// The far side is fainter, so that the shape can be read.
@fragment
fn wireframe(point: Point) -> Layer {
    let facing = dot(point.normal, normalize(-point.position));
    return layer(point, point.color.rgb, point.color.a * mix(0.2, 1.0, smoothstep(-0.15, 0.05, facing)));
}
