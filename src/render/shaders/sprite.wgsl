// Sprites. The built-in shapes are sums of three oval lobes. A lobe near the size of a pixel is
// widened and dimmed to match, so that it gives the same light wherever it falls on the grid.

// The radius, in pixels, that is added in quadrature to each lobe.
const BLUR = 1.85;

// The radius, in pixels, up to which a sprite is drawn as one triangle.
const SPECK = 4.0;

// The root of a lobe's mean over its square, which is pi / 20.
const LOBE_MEAN = 0.3963;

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
    } else if style.alignment == UPRIGHT {
        x = unit_or(cross(scene.up.xyz, toward_eye(center)), vec3f(1.0, 0.0, 0.0)) * style.scale;
        y = scene.up.xyz * style.scale;
    } else if style.alignment == ALONG_VELOCITY || style.alignment == HEADING {
        let heading = unit_or(vec4f(axis.xyz, 0.0) * style.to_eye, vec3f(0.0, 1.0, 0.0));
        let seen = vec3f(heading.xy - center.xy * (scene.perspective * heading.z / min(center.z, -NEAR)), 0.0);
        let up = unit_or(seen, vec3f(0.0, 1.0, 0.0));
        // Seen end on, a streak shortens, but not to less than its width.
        let shortest = saturate(abs(record.pair.x) / max(abs(record.pair.y), 1e-9));
        x = vec3f(up.y, -up.x, 0.0) * style.scale;
        y = up * style.scale * mix(shortest, 1.0, saturate(length(seen)));
    }
    let angle = bitcast<f32>(record.extra.z) - unpack2x16float(record.extra.w & 0xffffu).x * style.lag;
    let turn = vec2f(cos(angle), sin(angle));
    return mat2x3f(x * turn.x + y * turn.y, y * turn.x - x * turn.y);
}

fn sprite_corner(record: Record, style: Style, corner: vec2f) -> Quad {
    let pivot = vec4f(record.position + record.way * style.lag, 1.0) * style.to_eye;
    let axes = sprite_axes(record, style, pivot);
    let x = axes[0] * (record.pair.x / 2.0);
    let y = axes[1] * (record.pair.y / 2.0);
    let center = pivot - 2.0 * (x * style.pivot.x + y * style.pivot.y);
    let radii = vec2f(length(x), length(y));
    let is_flat = LONG && style.alignment == BY_ROTATION;

    // Half the sprite's width and height in pixels, each measured across the other axis. A tilted
    // sprite may reach in front of the eye from a centre that is behind it.
    let distance = max(-center.z, select(NEAR, radii.x + radii.y, is_flat));
    let pixels_per_unit = scene.focal / divisor(max(distance, NEAR));
    let lean = center.xy * (scene.perspective / distance);
    let seen_x = (x.xy + lean * x.z) * pixels_per_unit;
    let seen_y = (y.xy + lean * y.z) * pixels_per_unit;
    let area = abs(seen_x.x * seen_y.y - seen_x.y * seen_y.x);
    let pixels = max(area / max(vec2f(length(seen_y), length(seen_x)), vec2f(1e-9)), vec2f(1e-4));

    var quad: Quad;
    var reach = sqrt(pixels * pixels + BLUR * BLUR);
    if IMAGES && style.shape == IMAGE {
        reach = pixels + 0.5;
        let texels = vec2f(textureDimensions(image)) / vec2f(style.cells);
        let shrink = log2(max(texels.x / pixels.x, texels.y / pixels.y) / 2.0);
        // Once it shrinks, a little blurrier than the pixels ask for. A cell is never less than a texel.
        let level = clamp(shrink + 0.25 * saturate(shrink), 0.0, floor(log2(max(min(texels.x, texels.y), 1.0)) + 1e-4));
        quad.a = vec4f(cell_at(record.extra.w >> 16u, style), select(level, 0.0, level < 1e-3), pixels.x);
        quad.b = vec4f(vec2f(style.cells), 0.0, pixels.y);
        if MIXES {
            quad.c = vec4f(cell_at(record.more.y >> 16u, style), unpack2x16float(record.more.y & 0xffffu).x, 0.0);
        }
        quad.traits.x = IMAGE_QUAD;
    } else {
        let lobes = lobes_of(style.shape);
        let blur = BLUR / pixels;
        var widths = 1.0 / (lobes.widths * lobes.widths + blur.x * blur.x);
        var heights = 1.0 / (lobes.heights * lobes.heights + blur.y * blur.y);
        var weights = lobes.weights * lobes.widths * lobes.heights * sqrt(widths) * sqrt(heights);
        if PIXEL {
            // A `pixel` is bounded by the sprite's square, so a lobe too small to see fills that at its mean.
            let seen = smoothstep(vec2f(1.2), vec2f(2.6), pixels) * f32(style.shape != DISC);
            let peaks = mix(vec3f(LOBE_MEAN), sqrt(widths), seen.x) * mix(vec3f(LOBE_MEAN), sqrt(heights), seen.y);
            weights = lobes.weights * lobes.widths * lobes.heights * peaks;
            widths *= seen.x;
            heights *= seen.y;
        }
        let edge = select(0.0, smoothstep(0.7, 1.5, min(pixels.x, pixels.y) - select(0.0, 1.2, PIXEL)), style.shape == DISC);
        quad.a = vec4f(widths, pixels.x);
        quad.b = vec4f(heights, pixels.y);
        quad.c = vec4f(weights * (1.0 - edge), edge);
        reach = select(max(reach, pixels + 0.5 * edge), pixels + 0.5, PIXEL);
    }
    // Nearly edge on, widening a sprite by a pixel would stretch it far into the scene.
    let growth = min(reach / pixels, 1.0 + 8.0 / max(radii * pixels_per_unit, vec2f(1e-4)));
    var at = corner * growth;
    // A speck costs by the triangle, not the pixel: it gets one, around its oval, and the other folds away.
    if !PIXEL && style.shape != IMAGE && max(reach.x, reach.y) < SPECK {
        at = select(vec2f(corner.x * sqrt(3.0), -1.0), vec2f(0.0, 2.0), corner.y > 0.0) * growth;
    }
    let point = center + x * at.x + y * at.y;
    quad.clip = hidden_unless(area > 0.0 && (PIXEL || record.color.a > 0.0), to_clip(point));
    quad.at = vec3f(at, -point.z);
    quad.color = record.color;
    quad.d.x = record.more.x;
    // A flat sprite is often laid on a surface, where a fade would erase it.
    quad.traits.z = sharpness(style, select(min(radii.x, radii.y), 0.0, is_flat), distance);
    quad.traits.w = f32(style.flags & SHADED);
    return quad;
}

fn cell_at(number: u32, style: Style) -> vec2f {
    return vec2f(vec2u(number % style.cells.x, number / style.cells.x));
}

// The share of this pixel that the sprite's square overlaps.
fn overlap(quad: Quad) -> f32 {
    let pixels = vec2f(quad.a.w, quad.b.w);
    let offset = quad.at.xy * pixels;
    let sides = max(min(offset + 0.5, pixels) - max(offset - 0.5, -pixels), vec2f(0.0));
    return sides.x * sides.y;
}

fn shape_pattern(quad: Quad) -> Pattern {
    let square = quad.at.xy * quad.at.xy;
    let lobes = max(1.0 - square.x * quad.a.xyz - square.y * quad.b.xyz, vec3f(0.0));
    // Pixels inside the disc's rim, to first order.
    let radius = sqrt(square.x + square.y) + 1e-6;
    let inside = (1.0 - radius) * radius / (length(quad.at.xy / vec2f(quad.a.w, quad.b.w)) + 1e-9);
    let alpha = min(dot((lobes * lobes) * (lobes * lobes), quad.c.xyz) + quad.c.w * saturate(inside + 0.5), 1.0);
    return Pattern(vec4f(alpha), 1.0, overlap(quad), quad.at.xy * 0.5 + 0.5, quad.color);
}

// In each level after the first, cells are a whole number of texels wide and lie side by side.
fn cell_texel(quad: Quad, cell: vec2f, level: f32) -> vec4f {
    let size = max(floor(vec2f(textureDimensions(image)) * exp2(-level) + 1e-4), vec2f(1.0));
    let cell_size = select(max(floor((size + 0.5) / quad.b.xy), vec2f(1.0)), size / quad.b.xy, level == 0.0);
    let within = (quad.at.xy * vec2f(0.5, -0.5) + 0.5) * cell_size;
    let inset = min(vec2f(0.5), cell_size / 2.0);
    return textureSampleLevel(image, image_sampler, (cell * cell_size + clamp(within, inset, cell_size - inset)) / size, level);
}

fn cell_color(quad: Quad, cell: vec2f) -> vec4f {
    return mix(cell_texel(quad, cell, floor(quad.a.z)), cell_texel(quad, cell, ceil(quad.a.z)), fract(quad.a.z));
}

fn image_pattern(quad: Quad) -> Pattern {
    var texel = cell_color(quad, quad.a.xy);
    if MIXES {
        texel = mix(texel, cell_color(quad, quad.c.xy), quad.c.z);
    }
    return Pattern(texel, overlap(quad), overlap(quad), quad.at.xy * 0.5 + 0.5, quad.color);
}

// That of a ball which fills the sprite.
fn ball_normal(quad: Quad) -> vec3f {
    let across = unit_or(vec3f(dpdx(quad.at.x), -dpdy(quad.at.x), 0.0), vec3f(1.0, 0.0, 0.0));
    let up = unit_or(vec3f(dpdx(quad.at.y), -dpdy(quad.at.y), 0.0), vec3f(0.0, 1.0, 0.0));
    let offset = across * quad.at.x + up * quad.at.y;
    return unit_or(vec3f(offset.xy, sqrt(saturate(1.0 - dot(offset, offset)))), vec3f(0.0, 0.0, 1.0));
}

