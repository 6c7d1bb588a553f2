// Round segments that face the camera. One draws the pixels that are nearer to it than to its two
// neighbours, so joints are round and closed at any angle, and no pixel is lit twice.

// The half-width, in pixels, that is added in quadrature to a segment.
const SEGMENT_BLUR = 1.3;
// Where a missing newer neighbour is put.
const OUT_OF_REACH = -1e9;

// Rounded, so that two segments agree on a point that each works out in its own way.
fn to_pixels(point: vec3f) -> vec2f {
    let pixels = point.xy * vec2f(1.0, -1.0) * (scene.focal / divisor(max(-point.z, NEAR))) + scene.size / 2.0;
    return round(pixels * 16.0) / 16.0;
}

// Slides a point that is behind the eye along its segment until it can be seen.
fn in_front(point: vec3f, other: vec3f) -> vec3f {
    let limit = -4.0 * NEAR;
    return select(point, mix(point, other, saturate((limit - point.z) / (other.z - point.z))), point.z > limit);
}

// `points` are the one before it, its two ends, and the one after. It sets `a`, `b` and `c.xy`.
fn segment_corner(points: mat4x3f, is_head: bool, half_widths: vec2f, corner: vec2f, is_seen: bool) -> Quad {
    let newer = in_front(points[1], points[2]);
    let older = in_front(points[2], points[1]);
    var quad: Quad;
    quad.a = vec4f(select(to_pixels(in_front(points[0], newer)), vec2f(OUT_OF_REACH), is_head), to_pixels(newer));
    quad.b = vec4f(to_pixels(older), to_pixels(in_front(points[3], older)));
    let distances = max(-vec2f(newer.z, older.z), vec2f(NEAR));
    let radii = half_widths * scene.focal / vec2f(divisor(distances.x), divisor(distances.y));
    quad.c = vec4f(radii, 0.0, 0.0);

    let heading = unit_or(vec3f(quad.b.xy - quad.a.zw, 0.0), vec3f(1.0, 0.0, 0.0)).xy;
    let reach = length(vec2f(max(radii.x, radii.y), SEGMENT_BLUR)) + select(0.0, 0.5, BANDS);
    let is_older = corner.x > 0.0;
    let pixel = select(quad.a.zw, quad.b.xy, is_older) + (heading * corner.x + vec2f(-heading.y, heading.x) * corner.y) * reach;
    let distance = select(distances.x, distances.y, is_older);
    let w = divisor(distance);
    let clip = vec4f((pixel / scene.size * 2.0 - 1.0) * vec2f(w, -w), clip_depth(distance), w);
    quad.clip = hidden_unless(is_seen && min(points[1].z, points[2].z) < -4.0 * NEAR, clip);
    quad.at = vec3f(0.0, 0.0, distance);
    return quad;
}

fn trail_corner(record: Record, style: Style, corner: vec2f) -> Quad {
    let back = unpack_four(record.extra.xy);
    let onward = unpack_four(vec2u(record.extra.z, record.extra.w & 0xffffu)).xyz;
    let end = record.position + record.way;

    // Between steps the head is not yet where the trail starts.
    let unborn = min(back.w * style.lag, 1.0);
    let cut = saturate((unborn - record.pair.x) / max(record.pair.y - record.pair.x, 1e-6));
    let along = saturate((vec2f(max(record.pair.x, unborn), record.pair.y) - unborn) / max(1.0 - unborn, 1e-6));
    let is_head = record.pair.x <= unborn || all(back.xyz == vec3f(0.0));

    let points = mat4x3f(
        vec4f(record.position + back.xyz, 1.0) * style.to_eye,
        vec4f(record.position + record.way * cut, 1.0) * style.to_eye,
        vec4f(end, 1.0) * style.to_eye,
        vec4f(end + onward, 1.0) * style.to_eye,
    );
    let half_width = style.trail_width * style.scale / 2.0;
    var quad = segment_corner(points, is_head, half_width * (1.0 - along), corner, cut < 1.0 && record.color.a > 0.0);
    quad.c = vec4f(quad.c.xy, along);
    quad.color = record.color;
    quad.traits = vec4f(TRAIL_QUAD, 0.0, sharpness(style, half_width * 0.7, quad.at.z), 0.0);
    return quad;
}

// The squared distance from a pixel to a segment, and how far along it the nearest point is.
fn nearest(pixel: vec2f, start: vec2f, end: vec2f) -> vec2f {
    let way = end - start;
    let t = saturate(dot(pixel - start, way) / max(dot(way, way), 1e-9));
    let offset = pixel - select(start + way * t, end, t >= 1.0);
    return vec2f(dot(offset, offset), t);
}

// As `nearest` for the quad's own segment, and then 1 if the pixel is that segment's to draw.
fn claim(quad: Quad) -> vec3f {
    let pixel = quad.clip.xy;
    let own = nearest(pixel, quad.a.zw, quad.b.xy);
    let beats_newer = quad.a.x == OUT_OF_REACH || own.x < nearest(pixel, quad.a.xy, quad.a.zw).x;
    let beats_older = own.x <= nearest(pixel, quad.b.xy, quad.b.zw).x;
    return vec3f(own, f32(beats_newer && beats_older));
}

// Brightest in the middle. Both lengths are in pixels.
fn soft_profile(square: f32, radius: f32) -> f32 {
    let blurred = radius * radius + SEGMENT_BLUR * SEGMENT_BLUR;
    let inside = saturate(1.0 - square / blurred);
    return inside * inside * radius * inverseSqrt(blurred);
}

fn trail_pattern(quad: Quad) -> Pattern {
    let own = claim(quad);
    let left = 1.0 - mix(quad.c.z, quad.c.w, own.y);
    let alpha = soft_profile(own.x, mix(quad.c.x, quad.c.y, own.y)) * left * left;
    return Pattern(vec4f(alpha), own.z, own.z, vec2f(0.0), quad.color);
}

