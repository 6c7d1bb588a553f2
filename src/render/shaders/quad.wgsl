// Sprites and trail segments: each record becomes a quad, blended behind or in front of meshes.
// frame/quads.rs has the records' layout.

override LONG: bool;
override SHAPES: bool;
override IMAGES: bool;
override RIBBONS: bool;
override SOLIDS: bool;
override VEIL: bool;

@group(1) @binding(0) var solid_distances: texture_2d<f32>;
@group(1) @binding(1) var veil_light: texture_2d<f32>;
@group(1) @binding(2) var veil_range: texture_2d<f32>;
@group(2) @binding(0) var<storage> records: array<vec4u>;
@group(3) @binding(0) var image: texture_2d<f32>;
@group(3) @binding(1) var linear: sampler;

const SEGMENT_MARK = 0xffffu;

const SHAPE_QUAD = 0.0;
const IMAGE_QUAD = 1.0;
const RIBBON_QUAD = 2.0;

struct Record {
    position: vec3f,
    way: vec3f,
    color: vec4f,
    pair: vec2f,
    extra: vec4u,
}

struct Quad {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across a sprite, and the distance from the eye.
    @location(0) at: vec3f,
    @location(1) @interpolate(flat) color: vec4f,
    // Which sort of quad it is, whether it covers, and 1 / the depth over which it fades into solids.
    @location(2) @interpolate(flat) traits: vec3f,
    // Each sort has its own use for these.
    @location(3) @interpolate(flat) a: vec4f,
    @location(4) @interpolate(flat) b: vec4f,
    @location(5) @interpolate(flat) c: vec4f,
}

fn unpack_four(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Quad {
    let start = (first + index / 4u) * select(2u, 3u, LONG);
    let head = records[start];
    let body = records[start + 1u];
    var extra = vec4u(0u);
    if LONG {
        extra = records[start + 2u];
    }
    let way = unpack_four(vec2u(head.w, body.x & 0xffffu)).xyz;
    let record = Record(bitcast<vec3f>(head.xyz), way, tame(unpack_four(body.yz)), unpack2x16float(body.w), extra);
    let style = styles[body.x >> 16u];
    let corner = vec2f(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    var quad: Quad;
    if !(SHAPES || IMAGES) {
        quad = ribbon_corner(record, style, corner);
    } else if !RIBBONS {
        quad = sprite_corner(record, style, corner);
    } else if extra.w >> 16u == SEGMENT_MARK {
        quad = ribbon_corner(record, style, corner);
    } else {
        quad = sprite_corner(record, style, corner);
    }
    if quad.color.a <= 0.0 {
        quad.clip = vec4f(0.0, 0.0, -1.0, 1.0);
    }
    return quad;
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4f {
    let distance = quad.at.z;
    // A sprite that lies on a surface counts as in front of it, across the whole pixel.
    let slack = fwidth(distance) + distance * 1e-5;
    var pattern = vec4f(0.0);
    if SHAPES {
        pattern = select(pattern, vec4f(shape_alpha(quad)), quad.traits.x == SHAPE_QUAD);
    }
    if IMAGES {
        pattern = select(pattern, image_color(quad), quad.traits.x == IMAGE_QUAD);
    }
    if RIBBONS {
        pattern = select(pattern, vec4f(ribbon_alpha(quad)), quad.traits.x == RIBBON_QUAD);
    }
    var light = pattern * vec4f(quad.color.rgb, quad.traits.y) * quad.color.a;
    let pixel = vec2u(quad.clip.xy);
    if SOLIDS {
        let clear = saturate((textureLoad(solid_distances, pixel, 0) - distance + slack) * quad.traits.z);
        light *= dot(clear * clear * (3.0 - 2.0 * clear), vec4f(0.25));
    }
    if VEIL {
        // The veil is on the film already. Whatever of it is nearer dims this quad, and shows over it.
        let veil = textureLoad(veil_light, pixel, 0);
        let range = textureLoad(veil_range, pixel, 0);
        let behind = saturate(((distance - slack) / max(range.xy, vec2f(NEAR)) - 1.002) * 500.0);
        let share = dot(behind, vec2f(range.z, 1.0 - range.z));
        let through = pow(max(veil.a, 1e-6), share);
        let nearer_light = select((1.0 - through) / (1.0 - veil.a), share, veil.a > 0.99);
        light = vec4f(light.rgb * through + veil.rgb * nearer_light * light.a, light.a);
    }
    return light;
}

