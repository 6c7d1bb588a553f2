// Sprites. The built-in shapes are sums of three oval lobes. A lobe near the size of a pixel is
// widened and dimmed to match, so that it gives the same light wherever it falls on the grid.

// The radius, in pixels, that is added in quadrature to each lobe.
const BLUR = 1.85;

// The radius, in pixels, up to which a sprite is drawn as one triangle.
const SPECK = 4.0;

struct Lobes {
    widths: vec3f,
    heights: vec3f,
    weights: vec3f,
}

fn lobes_of(shape: u32) -> Lobes {
    switch shape {
        // For when it is too small for an edge. A lobe has a fifth of its disc's area.
        case DISC: { return Lobes(vec3f(1.0), vec3f(1.0), vec3f(5.0, 0.0, 0.0)); }
        case STAR: { return Lobes(vec3f(0.09, 1.0, 0.55), vec3f(1.0, 0.09, 0.55), vec3f(0.6, 0.6, 0.25)); }
        case STREAK: { return Lobes(vec3f(0.28, 0.6, 1.0), vec3f(1.0, 0.9, 1.0), vec3f(0.62, 0.32, 0.06)); }
        default: { return Lobes(vec3f(0.42, 0.7, 1.0), vec3f(0.42, 0.7, 1.0), vec3f(0.58, 0.33, 0.09)); }
    }
}

// The sprite's own x and y in the eye's space, for a size of 1.
fn sprite_axes(record: Record, style: Style, center: vec3f) -> mat2x3f {
    var x = vec3f(style.scale, 0.0, 0.0);
    var y = vec3f(0.0, style.scale, 0.0);
    if !LONG {
        return mat2x3f(x, y);
    }
    let axis = unpack_four(record.extra.xy);
    if style.alignment == BY_ROTATION {
        x = vec4f(rotate(axis, vec3f(1.0, 0.0, 0.0)), 0.0) * style.to_eye;
        y = vec4f(rotate(axis, vec3f(0.0, 1.0, 0.0)), 0.0) * style.to_eye;
    } else if style.alignment == ALONG_VELOCITY {
        let heading = unit_or(vec4f(axis.xyz, 0.0) * style.to_eye, vec3f(0.0, 1.0, 0.0));
        let seen = vec3f(heading.xy - center.xy * (heading.z / min(center.z, -NEAR)), 0.0);
        let up = unit_or(seen, vec3f(0.0, 1.0, 0.0));
        // Seen end on, a streak shortens, but not to less than its width.
        let shortest = saturate(abs(record.pair.x) / max(abs(record.pair.y), 1e-9));
        x = vec3f(up.y, -up.x, 0.0) * style.scale;
        y = up * style.scale * mix(shortest, 1.0, saturate(length(seen)));
    }
    let angle = bitcast<f32>(record.extra.z) - unpack2x16float(record.extra.w & 0xffffu).x * scene.lag;
    let turn = vec2f(cos(angle), sin(angle));
    return mat2x3f(x * turn.x + y * turn.y, y * turn.x - x * turn.y);
}

fn sprite_corner(record: Record, style: Style, corner: vec2f) -> Quad {
    let center = vec4f(record.position + record.way * scene.lag, 1.0) * style.to_eye;
    let axes = sprite_axes(record, style, center);
    let x = axes[0] * (record.pair.x / 2.0);
    let y = axes[1] * (record.pair.y / 2.0);
    let radii = vec2f(length(x), length(y));
    let is_flat = LONG && style.alignment == BY_ROTATION;

    // Half the sprite's width and height in pixels, each measured across the other axis. A tilted
    // sprite may reach in front of the eye from a centre that is behind it.
    let distance = max(-center.z, select(NEAR, radii.x + radii.y, is_flat));
    let pixels_per_unit = scene.focal / max(distance, NEAR);
    let seen_x = (x.xy + center.xy * (x.z / distance)) * pixels_per_unit;
    let seen_y = (y.xy + center.xy * (y.z / distance)) * pixels_per_unit;
    let area = abs(seen_x.x * seen_y.y - seen_x.y * seen_y.x);
    let pixels = max(area / max(vec2f(length(seen_y), length(seen_x)), vec2f(1e-9)), vec2f(1e-4));

    var quad: Quad;
    var reach = sqrt(pixels * pixels + BLUR * BLUR);
    if IMAGES && style.shape == IMAGE {
        reach = pixels + 0.5;
        let cells = vec2f(style.cells);
        let cell = record.extra.w >> 16u;
        let texels = vec2f(textureDimensions(image)) / cells;
        let shrink = texels / (2.0 * pixels);
        // A little blurrier than the pixels ask for, and never so much that cells mix.
        let level = clamp(log2(max(shrink.x, shrink.y)) + 0.25, 0.0, log2(max(min(texels.x, texels.y), 1.0)));
        quad.a = vec4f(vec2f(vec2u(cell % style.cells.x, cell / style.cells.x)) / cells, level, pixels.x);
        quad.b = vec4f(1.0 / cells, 0.0, pixels.y);
        quad.c = vec4f(max(1.0 - exp2(ceil(level)) / texels, vec2f(0.0)), 0.0, 0.0);
        quad.traits.x = IMAGE_QUAD;
    } else {
        let lobes = lobes_of(style.shape);
        let blur = BLUR / pixels;
        let widths = 1.0 / (lobes.widths * lobes.widths + blur.x * blur.x);
        let heights = 1.0 / (lobes.heights * lobes.heights + blur.y * blur.y);
        let weights = lobes.weights * lobes.widths * lobes.heights * sqrt(widths) * sqrt(heights);
        let edge = select(0.0, smoothstep(0.7, 1.5, min(pixels.x, pixels.y)), style.shape == DISC);
        quad.a = vec4f(widths, pixels.x);
        quad.b = vec4f(heights, pixels.y);
        quad.c = vec4f(weights * (1.0 - edge), edge);
        reach = max(reach, pixels + 0.5 * edge);
    }
    // Nearly edge on, widening a sprite by a pixel would stretch it far into the scene.
    let growth = min(reach / pixels, 1.0 + 8.0 / max(radii * pixels_per_unit, vec2f(1e-4)));
    var at = corner * growth;
    // A speck costs by the triangle, not the pixel: it gets one, around its oval, and the other folds away.
    if style.shape != IMAGE && max(reach.x, reach.y) < SPECK {
        at = select(vec2f(corner.x * sqrt(3.0), -1.0), vec2f(0.0, 2.0), corner.y > 0.0) * growth;
    }
    let point = center + x * at.x + y * at.y;
    quad.clip = to_clip(point);
    quad.at = vec3f(at, -point.z);
    quad.color = record.color * vec4f(1.0, 1.0, 1.0, f32(area > 0.0));
    // A flat sprite is often laid on a surface, where a fade would erase it.
    let softness = select(min(radii.x, radii.y), 0.0, is_flat);
    quad.traits = vec3f(quad.traits.x, style.covers, 1.0 / max(softness, distance * 1e-5));
    return quad;
}

fn shape_alpha(quad: Quad) -> f32 {
    let square = quad.at.xy * quad.at.xy;
    let lobes = max(1.0 - square.x * quad.a.xyz - square.y * quad.b.xyz, vec3f(0.0));
    // Pixels inside the disc's rim, to first order.
    let radius = sqrt(square.x + square.y) + 1e-6;
    let inside = (1.0 - radius) * radius / (length(quad.at.xy / vec2f(quad.a.w, quad.b.w)) + 1e-9);
    return min(dot((lobes * lobes) * (lobes * lobes), quad.c.xyz) + quad.c.w * saturate(inside + 0.5), 1.0);
}

fn image_color(quad: Quad) -> vec4f {
    // The share of this pixel that the sprite overlaps.
    let pixels = vec2f(quad.a.w, quad.b.w);
    let offset = quad.at.xy * pixels;
    let overlap = max(min(offset + 0.5, pixels) - max(offset - 0.5, -pixels), vec2f(0.0));
    let within = clamp(quad.at.xy, -quad.c.xy, quad.c.xy) * vec2f(0.5, -0.5) + 0.5;
    return textureSampleLevel(image, linear, quad.a.xy + within * quad.b.xy, quad.a.z) * (overlap.x * overlap.y);
}

