// A script's `pixel`, for one batch of a draw list.
//
// `quad_vertex` takes the list's vertices at locations 0 to 2 and its pixel vertices at 3 to 5.
// `mesh_vertex` takes a mesh's vertices at 0 to 3 and the list's mesh instances at 4 to 10.
// Each field has one location, in the order of its struct; a transform has three.
// `fragment` gives a premultiplied colour. `solid_fragment` is for solid batches.
// A `pixel` that fails is magenta.

// From the world to the host's clip space.
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
// The pixel's words and data.
@group(0) @binding(1) var<storage> pixel_words: array<u32>;
@group(0) @binding(2) var<storage> pixel_data: array<u32>;
// The batch's texture.
@group(0) @binding(3) var image: texture_2d<f32>;
@group(0) @binding(4) var image_sampler: sampler;

// The first three words are where the eye is or, without perspective, the way to it. These follow.
const IS_PERSPECTIVE = 3u;
const IS_ADDED = 4u;
const IS_DISTORTION = 5u;
const USES_ATLAS = 6u;
const HEADER = 7u;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Zero on a quad, whose normal is that of its face.
    @location(1) normal: vec3f,
    @location(2) image_uv: vec2f,
    @location(3) uv: vec2f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) row: u32,
}

@vertex
fn quad_vertex(
    @location(0) position: vec3f,
    @location(1) image_uv: vec2f,
    @location(3) color: vec4f,
    @location(4) uv: vec2f,
    @location(5) row: u32,
) -> Point {
    return Point(to_clip * vec4f(position, 1.0), position, vec3f(0.0), image_uv, uv, color, row);
}

@vertex
fn mesh_vertex(
    @location(0) own_position: vec3f,
    @location(1) own_normal: vec3f,
    @location(2) image_uv: vec2f,
    @location(3) own_color: vec4f,
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
    @location(9) color: vec4f,
    @location(10) row: u32,
) -> Point {
    let position = vec4f(own_position, 1.0) * mat3x4f(x, y, z);
    let normal = own_normal * mat3x3f(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
    let uv = vec2f(image_uv.x, 1.0 - image_uv.y);
    return Point(to_clip * vec4f(position, 1.0), position, normal, image_uv, uv, color * straight(own_color), row);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let color = recolored(point);
    return vec4f(color.rgb, f32(pixel_words[IS_ADDED] == 0u)) * color.a;
}

@fragment
fn solid_fragment(point: Point) -> @location(0) vec4f {
    let color = recolored(point);
    if color.a < 0.998 {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

fn straight(color: vec4f) -> vec4f {
    return vec4f(select(vec3f(1.0), color.rgb / color.a, color.a > 1e-6), color.a);
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let square = dot(v, v);
    return select(fallback, v * inverseSqrt(square), square > 1e-30);
}

fn recolored(point: Point) -> vec4f {
    let eye = bitcast<vec3f>(vec3u(pixel_words[0], pixel_words[1], pixel_words[2]));
    let view = unit_or(eye - point.position * f32(pixel_words[IS_PERSPECTIVE]), vec3f(0.0, 0.0, 1.0));
    let face = unit_or(cross(dpdx(point.position), dpdy(point.position)), view);
    let normal = unit_or(point.normal, face);
    let is_behind = (dot(normal, face) < 0.0) != (dot(face, view) < 0.0);
    let texel = textureSample(image, image_sampler, point.image_uv);
    // The built-in sprites are white, and their faintest alphas are more exact in the colour.
    let color = point.color * select(straight(texel), vec4f(1.0, 1.0, 1.0, texel.r), pixel_words[USES_ATLAS] != 0u);
    let uv_step = step_of(point.uv);
    // A model's own may lie far outside the square.
    let uv = select(point.uv, inside_unit_square(point.uv), abs(point.uv - 0.5) < 0.5 + uv_step);
    let seen = select(normal, -normal, is_behind);
    let f = Fragment(color.rgb, color.a, vec3f(uv, 0.0), point.position, seen, view, vec3f(uv_step, 0.0));

    var slots = read_slots(f, point.row);
    if run(&slots) != 0u {
        return vec4f(1.0, 0.0, 1.0, 1.0);
    }
    let result = result_of(f, &slots);
    let is_nan = (bitcast<vec4u>(result) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    let least = select(0.0, -1000.0, pixel_words[IS_DISTORTION] != 0u);
    let own = clamp(select(result, vec4f(0.0), is_nan), vec4f(least), vec4f(1e30));
    return vec4f(own.rgb / max(max(own.r, max(own.g, own.b)) / 1000.0, 1.0), saturate(own.a));
}

fn uniform_word(at: u32) -> u32 {
    return pixel_words[HEADER + at];
}

fn data_word(at: u32) -> u32 {
    return pixel_data[at];
}

fn column_word(column: u32, row: u32) -> u32 {
    let at = FIRST_COLUMN + 2u * column;
    return pixel_words[uniform_word(at) + min(row, uniform_word(at + 1u))];
}

