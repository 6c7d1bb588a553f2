// Sprites and segments: each record becomes a quad, blended behind or in front of meshes.
// frame/quads.rs has the records' layout.

override LONG: bool;
override SHAPES: bool;
override IMAGES: bool;
override MIXES: bool;
override SHADING: bool;
override TRAILS: bool;
override BANDS: bool;
override TEXTURED_BANDS: bool;

@group(2) @binding(0) var<storage> records: array<vec4u>;
@group(3) @binding(0) var image: texture_2d<f32>;
@group(3) @binding(1) var image_sampler: sampler;

const TRAIL_MARK = 0xffffu;
const BAND_MARK = 0xfffeu;

const SHAPE_QUAD = 0.0;
const IMAGE_QUAD = 1.0;
const TRAIL_QUAD = 2.0;
const BAND_QUAD = 3.0;

struct Record {
    position: vec3f,
    way: vec3f,
    color: vec4f,
    pair: vec2f,
    extra: vec4u,
    more: vec4u,
}

struct Quad {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across a sprite, and the distance from the eye.
    @location(0) at: vec3f,
    @location(1) @interpolate(flat) color: vec4f,
    // Which sort of quad it is; whether it covers; 1 / the depth over which it fades into solids; and 1 for a
    // shaded sprite or, below 0, the flags of a band.
    @location(2) @interpolate(flat) traits: vec4f,
    // Each sort has its own use for these, but `d.x` is always its particle's row.
    @location(3) @interpolate(flat) a: vec4f,
    @location(4) @interpolate(flat) b: vec4f,
    @location(5) @interpolate(flat) c: vec4f,
    @location(6) @interpolate(flat) d: vec4u,
}

// What a quad shows at one pixel.
struct Pattern {
    // Premultiplied, and without `outline`.
    texel: vec4f,
    // The share of the pixel that lies within the quad's sharp edge.
    outline: f32,
    // That, as it is for a `pixel`, which is bounded by it even where the pattern has no edge.
    bounds: f32,
    uv: vec2f,
    color: vec4f,
}

fn unpack_four(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn either(first: Pattern, second: Pattern, is_second: bool) -> Pattern {
    if is_second {
        return second;
    }
    return first;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Quad {
    let start = (first + index / 4u) * scene.stride;
    let head = records[start];
    let body = records[start + 1u];
    let style = styles[body.x >> 16u];
    var record: Record;
    if LONG {
        record.extra = records[start + 2u];
    }
    if PIXEL || MIXES {
        record.more = records[start + scene.stride - 1u];
    }
    record.position = bitcast<vec3f>(head.xyz);
    record.way = unpack_four(vec2u(head.w, body.x & 0xffffu)).xyz;
    record.color = tame(unpack_four(body.yz), BLEND);
    record.pair = unpack2x16float(body.w);

    let corner = vec2f(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    let mark = record.extra.w >> 16u;
    var quad: Quad;
    if BANDS && (mark == BAND_MARK || !(SHAPES || IMAGES || TRAILS)) {
        quad = band_corner(head.w, body, style, corner);
    } else if TRAILS && (mark == TRAIL_MARK || !(SHAPES || IMAGES)) {
        quad = trail_corner(record, style, corner);
    } else if SHAPES || IMAGES {
        quad = sprite_corner(record, style, corner);
    }
    quad.traits.y = style.covers;
    return quad;
}

fn hidden_unless(is_seen: bool, clip: vec4f) -> vec4f {
    return select(vec4f(0.0, 0.0, -1.0, 1.0), clip, is_seen);
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4f {
    let sort = quad.traits.x;
    var pattern = Pattern(vec4f(0.0), 1.0, 1.0, vec2f(0.0), quad.color);
    if SHAPES {
        pattern = shape_pattern(quad);
    }
    if IMAGES {
        pattern = either(pattern, image_pattern(quad), sort == IMAGE_QUAD);
    }
    if TRAILS {
        pattern = either(pattern, trail_pattern(quad), sort == TRAIL_QUAD);
    }
    if BANDS {
        pattern = either(pattern, band_pattern(quad), sort == BAND_QUAD);
    }

    let position = vec3f((quad.clip.xy - scene.size / 2.0) * vec2f(1.0, -1.0) * divisor(quad.at.z) / scene.focal, -quad.at.z);
    var normal = vec3f(0.0, 0.0, 1.0);
    var color = pattern.color;
    if PIXEL {
        normal = face_normal(position);
    }
    if SHADING {
        normal = ball_normal(quad);
        if quad.traits.w > 0.0 {
            color = vec4f(color.rgb + albedo_of(color.rgb) * (lighting(position, normal, 0.5) - 1.0), color.a);
        }
    }
    var light = pattern.texel * vec4f(color.rgb, 1.0) * (color.a * pattern.outline);
    if PIXEL {
        let texel = vec4f(select(vec3f(1.0), pattern.texel.rgb / pattern.texel.a, pattern.texel.a > 1e-6), pattern.texel.a);
        let own = recolored(texel * color, inside_unit_square(pattern.uv), step_of(pattern.uv), position, normal, quad.d.x, pattern.bounds > 0.0);
        light = vec4f(own.rgb, 1.0) * (own.a * pattern.bounds);
    }
    return onto_film(light * vec4f(1.0, 1.0, 1.0, quad.traits.y), vec2u(quad.clip.xy), quad.at.z, quad.traits.z);
}

