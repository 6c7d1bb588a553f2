// Trails. A segment draws the pixels that are nearer to it than to its two neighbours, so joints
// are round and closed at any angle, and no pixel is lit twice.

// The half-width, in pixels, that is added in quadrature to a ribbon.
const RIBBON_BLUR = 1.3;

// Rounded, so that two segments agree on a point that each works out in its own way.
fn to_pixels(point: vec3f) -> vec2f {
    let pixels = point.xy * vec2f(1.0, -1.0) * (scene.focal / max(-point.z, NEAR)) + scene.size / 2.0;
    return round(pixels * 16.0) / 16.0;
}

// Slides a point that is behind the eye along its segment until it can be seen.
fn in_front(point: vec3f, other: vec3f) -> vec3f {
    let limit = -4.0 * NEAR;
    return select(point, mix(point, other, saturate((limit - point.z) / (other.z - point.z))), point.z > limit);
}

fn ribbon_corner(record: Record, style: Style, corner: vec2f) -> Quad {
    let back = unpack_four(record.extra.xy);
    let onward = unpack_four(vec2u(record.extra.z, record.extra.w & 0xffffu)).xyz;
    let end = record.position + record.way;

    // Between steps the head is not yet where the trail starts.
    let unborn = min(back.w * scene.lag, 1.0);
    let cut = saturate((unborn - record.pair.x) / max(record.pair.y - record.pair.x, 1e-6));
    let along = saturate((vec2f(max(record.pair.x, unborn), record.pair.y) - unborn) / max(1.0 - unborn, 1e-6));
    let is_head = record.pair.x <= unborn;

    let start_seen = vec4f(record.position + record.way * cut, 1.0) * style.to_eye;
    let end_seen = vec4f(end, 1.0) * style.to_eye;
    let newer = in_front(start_seen, end_seen);
    let older = in_front(end_seen, start_seen);
    let before = in_front(vec4f(record.position + back.xyz, 1.0) * style.to_eye, newer);
    let after = in_front(vec4f(end + onward, 1.0) * style.to_eye, older);

    var quad: Quad;
    // A head's missing neighbour is put out of reach.
    quad.a = vec4f(select(to_pixels(before), vec2f(-1e9), is_head), to_pixels(newer));
    quad.b = vec4f(to_pixels(older), to_pixels(after));
    let half_width = style.trail_width * style.scale / 2.0;
    let distances = max(-vec2f(newer.z, older.z), vec2f(NEAR));
    let radii = half_width * scene.focal * (1.0 - along) / distances;
    quad.c = vec4f(radii, along);

    let heading = unit_or(vec3f(quad.b.xy - quad.a.zw, 0.0), vec3f(1.0, 0.0, 0.0)).xy;
    let reach = length(vec2f(max(radii.x, radii.y), RIBBON_BLUR));
    let is_older = corner.x > 0.0;
    let pixel = select(quad.a.zw, quad.b.xy, is_older) + (heading * corner.x + vec2f(-heading.y, heading.x) * corner.y) * reach;
    let distance = select(distances.x, distances.y, is_older);
    quad.clip = vec4f((pixel / scene.size * 2.0 - 1.0) * vec2f(distance, -distance), clip_depth(distance), distance);
    quad.at = vec3f(0.0, 0.0, distance);
    let is_seen = cut < 1.0 && min(start_seen.z, end_seen.z) < -4.0 * NEAR;
    quad.color = record.color * vec4f(1.0, 1.0, 1.0, f32(is_seen));
    quad.traits = vec3f(RIBBON_QUAD, style.covers, 1.0 / max(half_width * 0.7, distance * 1e-5));
    return quad;
}

// The squared distance from a pixel to a segment, and how far along it the nearest point is.
fn nearest(pixel: vec2f, start: vec2f, end: vec2f) -> vec2f {
    let way = end - start;
    let t = saturate(dot(pixel - start, way) / max(dot(way, way), 1e-9));
    let offset = pixel - select(start + way * t, end, t >= 1.0);
    return vec2f(dot(offset, offset), t);
}

fn ribbon_alpha(quad: Quad) -> f32 {
    let pixel = quad.clip.xy;
    let own = nearest(pixel, quad.a.zw, quad.b.xy);
    let beats_newer = quad.a.x == -1e9 || own.x < nearest(pixel, quad.a.xy, quad.a.zw).x;
    let beats_older = own.x <= nearest(pixel, quad.b.xy, quad.b.zw).x;
    let radius = mix(quad.c.x, quad.c.y, own.y);
    let blurred = radius * radius + RIBBON_BLUR * RIBBON_BLUR;
    let inside = saturate(1.0 - own.x / blurred);
    let left = 1.0 - mix(quad.c.z, quad.c.w, own.y);
    return inside * inside * radius * inverseSqrt(blurred) * left * left * f32(beats_newer && beats_older);
}
