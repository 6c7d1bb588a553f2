// Instanced, two-sided meshes.

struct Instance {
    @location(2) position: vec3f,
    @location(3) style_and_row: vec2u,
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
    // Whether it covers, whether it is lit, and 1 / the depth over which it fades into solids.
    @location(3) @interpolate(flat) traits: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, instance: Instance) -> Point {
    return place(position, normal, instance);
}

fn place(position: vec3f, normal: vec3f, instance: Instance) -> Point {
    let style = styles[instance.style_and_row.x];
    let undo = vec3f(instance.back_and_turn_x.w, instance.turn_yz) * -style.lag;
    let half_angle = length(undo) / 2.0;
    let unturn = vec4f(unit_or(undo, vec3f(0.0)) * sin(half_angle), cos(half_angle));
    var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    axes[0] = vec4f(rotate(instance.rotation, rotate(unturn, axes[0] * instance.scale.x)), 0.0) * style.to_eye;
    axes[1] = vec4f(rotate(instance.rotation, rotate(unturn, axes[1] * instance.scale.y)), 0.0) * style.to_eye;
    axes[2] = vec4f(rotate(instance.rotation, rotate(unturn, axes[2] * instance.scale.z)), 0.0) * style.to_eye;
    let center = vec4f(instance.position + instance.back_and_turn_x.xyz * style.lag, 1.0) * style.to_eye;
    let point = center + axes * (position - style.pivot);
    // The cofactors turn normals rightly under any scale, and need no inverse when one is 0.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let turned = unit_or(cofactors * normal, vec3f(0.0));
    let traits = vec3f(style.covers, style.lit, sharpness(style, 0.0, -center.z));
    return Point(to_clip(point), point, turned, tame(instance.color, BLEND), traits);
}

// On the side that is seen.
fn normal_of(point: Point) -> vec3f {
    let face = face_normal(point.position);
    let normal = unit_or(point.normal, face);
    return normal * select(1.0, -1.0, dot(normal, face) < 0.0);
}

fn shade(point: Point) -> vec3f {
    let to_eye = toward_eye(point.position);
    let normal = normal_of(point);
    let albedo = albedo_of(point.color.rgb);
    let halfway = saturate(dot(normal, unit_or(scene.toward_sun.xyz + to_eye, normal)));
    let gloss = pow(halfway, 48.0) * saturate(dot(normal, scene.toward_sun.xyz) * 4.0) * peak(scene.sunlight.rgb) * (0.16 / 0.76);
    let aside = 1.0 - saturate(dot(normal, to_eye));
    let rim = (aside * aside) * (aside * aside) * (1.0 - scene.ambient.a) * vec3f(0.1, 0.13, 0.18);
    // Highlights lean to the surface's colour, so that they neither grey it nor light up black.
    let sheen = (gloss + rim) * mix(sqrt(albedo), vec3f(sqrt(peak(albedo))), 0.4);
    let lit = albedo * lighting(point.position, normal, 0.0) + sheen + (point.color.rgb - albedo);
    return select(point.color.rgb, lit, point.traits.y != 0.0);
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

fn layer(point: Point, color: vec3f, own_alpha: f32) -> Layer {
    let distance = min(-point.position.z, 60000.0);
    var alpha = own_alpha;
    // The depth buffer hides it already, so this is only for a mesh that is soft.
    if SOLIDS {
        let is_soft = point.traits.z * distance < 5e4;
        alpha *= select(1.0, clear_of_solids(vec2u(point.clip.xy), distance, point.traits.z), is_soft);
    }
    let coverage = alpha * point.traits.x;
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
    let facing = dot(point.normal, toward_eye(point.position));
    return layer(point, point.color.rgb, point.color.a * mix(0.2, 1.0, smoothstep(-0.15, 0.05, facing)));
}

