// Ribbons, links, and trails that are more than plain. One that faces the camera is made of round segments,
// and any other of flat ones. frame/bands.rs has the layout of the points.

@group(2) @binding(1) var<storage> band_points: array<vec2u>;

const HAS_NEWER = 1u;
const HAS_OLDER = 2u;
const HAS_TEXTURE = 4u;
const SHARP = 8u;
const ALIGN_SHIFT = 4u;

struct BandPoint {
    position: vec3f,
    half_width: f32,
    color: vec4f,
    normal: vec3f,
    along: f32,
    u: f32,
}

fn band_point(number: u32, style: Style) -> BandPoint {
    let at = 5u * number;
    let place = bitcast<vec4f>(vec4u(band_points[at], band_points[at + 1u]));
    let motion = unpack_four(band_points[at + 2u]);
    let facing = unpack_four(band_points[at + 4u]);
    let position = vec4f(place.xyz + motion.xyz * style.lag, 1.0) * style.to_eye;
    let color = tame(unpack_four(band_points[at + 3u]), BLEND);
    return BandPoint(position, motion.w * style.scale, color, vec4f(facing.xyz, 0.0) * style.to_eye, facing.w, place.w);
}

// A flat segment's `at` has how far along it a pixel is, and how far across.
fn flat_corner(points: mat4x3f, end: BandPoint, alignment: u32, corner: vec2f) -> Quad {
    let is_older = corner.x > 0.0;
    let own = unit_or(points[2] - points[1], vec3f(0.0));
    let heading = own + unit_or(select(points[1] - points[0], points[3] - points[2], is_older), own);
    let side = select(unit_or(cross(end.normal, heading), vec3f(0.0)), scene.up.xyz, alignment == UPRIGHT);
    let point = end.position + side * (end.half_width * corner.y);
    var quad: Quad;
    quad.clip = to_clip(point);
    quad.at = vec3f(f32(is_older), end.half_width * corner.y, -point.z);
    return quad;
}

// `body` is the flags, the older point, the strength and the row.
fn band_corner(newer_number: u32, body: vec4u, style: Style, corner: vec2f) -> Quad {
    let flags = body.x & 0xffffu;
    let newer = band_point(newer_number, style);
    let older = band_point(body.y, style);
    let before = band_point(newer_number - u32((flags & HAS_NEWER) != 0u), style).position;
    let after = band_point(body.y + u32((flags & HAS_OLDER) != 0u), style).position;
    let points = mat4x3f(before, newer.position, older.position, after);
    let half_widths = vec2f(newer.half_width, older.half_width);

    var quad: Quad;
    var softness = 0.0;
    if flags >> ALIGN_SHIFT == FACING_CAMERA {
        quad = segment_corner(points, (flags & HAS_NEWER) == 0u, half_widths, corner, true);
        softness = 0.7 * select(half_widths.x, half_widths.y, corner.x > 0.0);
    } else {
        var end = newer;
        if corner.x > 0.0 {
            end = older;
        }
        quad = flat_corner(points, end, flags >> ALIGN_SHIFT, corner);
        quad.c = vec4f(half_widths, 0.0, 0.0);
    }
    let strength = vec4f(1.0, 1.0, 1.0, saturate(bitcast<f32>(body.z)));
    let older_color = older.color * strength;
    quad.color = newer.color * strength;
    // Only the texture's own part of `u` matters, and an f32 keeps that best near zero.
    quad.c = vec4f(quad.c.xy, vec2f(newer.u, older.u) - floor(newer.u));
    quad.d = vec4u(body.w, pack2x16float(older_color.rg), pack2x16float(older_color.ba), pack2x16unorm(vec2f(newer.along, older.along)));
    quad.traits = vec4f(BAND_QUAD, 0.0, sharpness(style, softness, quad.at.z), -f32(flags) - 1.0);
    return quad;
}

fn band_pattern(quad: Quad) -> Pattern {
    let flags = u32(max(-quad.traits.w - 1.0, 0.0));
    let is_flat = flags >> ALIGN_SHIFT != FACING_CAMERA;
    let own = claim(quad);
    let t = select(own.y, saturate(quad.at.x), is_flat);

    // In pixels: how far to the left of its way the pixel lies, and the half-width there.
    let way = quad.b.xy - quad.a.zw;
    let offset = quad.clip.xy - quad.a.zw;
    let round_across = sqrt(own.x) * select(-1.0, 1.0, offset.x * way.y > offset.y * way.x);
    let flat_scale = 1.0 / max(length(vec2f(dpdx(quad.at.y), dpdy(quad.at.y))), 1e-12);
    let across = select(round_across, quad.at.y * flat_scale, is_flat);
    let radius = mix(quad.c.x, quad.c.y, t) * select(1.0, flat_scale, is_flat);
    var bounds = max(min(abs(across) + 0.5, radius) - max(abs(across) - 0.5, -radius), 0.0) * select(own.z, 1.0, is_flat);
    var outline = select(own.z, bounds, is_flat);

    let v = 0.5 + 0.5 * across / max(radius, 1e-6);
    var texel = vec4f(soft_profile(across * across, radius));
    if TEXTURED_BANDS {
        let uv = vec2f(mix(quad.c.z, quad.c.w, t), 1.0 - v);
        // Beside a joint, a pixel's neighbours may be another segment's, so the rates are worked out.
        let pixels = select(length(way), 1.0 / max(length(vec2f(dpdx(quad.at.x), dpdy(quad.at.x))), 1e-12), is_flat);
        let rates = vec2f(abs(quad.c.w - quad.c.z) / max(pixels, 1e-6), 0.5 / max(radius, 1e-6));
        let sampled = textureSampleGrad(image, image_sampler, uv, vec2f(rates.x, 0.0), vec2f(0.0, rates.y));
        if (flags & HAS_TEXTURE) != 0u {
            // A texture's ends are square.
            let beyond = vec2f(-dot(offset, way), dot(offset - way, way)) / max(length(way), 1e-6);
            let is_end = vec2((flags & HAS_NEWER) == 0u, (flags & HAS_OLDER) == 0u) & vec2(!is_flat);
            let within = select(vec2f(1.0), saturate(0.5 - beyond), is_end);
            bounds *= within.x * within.y;
            texel = sampled;
            outline = bounds;
        }
    }
    if (flags & SHARP) != 0u {
        texel = vec4f(1.0);
        outline = bounds;
    }
    let alongs = unpack2x16unorm(quad.d.w);
    return Pattern(texel, outline, bounds, vec2f(mix(alongs.x, alongs.y, t), v), mix(quad.color, unpack_four(quad.d.yz), t));
}

