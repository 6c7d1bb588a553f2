// What every particle is seen through. All geometry is worked out in the eye's space.

// In perspective, depth is NEAR / distance: 1 at the near plane and 0 at infinity, which floats hold best.
const NEAR = 0.01;
const MAX_LIGHTS = 256;

struct Light {
    position_and_radius: vec4f,
    color: vec4f,
}

struct Scene {
    to_world: mat3x4f,
    toward_sun: vec4f,
    sunlight: vec4f,
    // Its last part is 1 if it takes the place of the studio's sky.
    ambient: vec4f,
    up: vec4f,
    background: vec4f,
    // The background of the last picture, and the share of that picture that persists.
    earlier: vec4f,
    size: vec2f,
    // Pixels across something one unit wide and, in perspective, one unit away.
    focal: f32,
    // 0 for an orthographic view.
    perspective: f32,
    depth_slope: f32,
    depth_offset: f32,
    bloom: f32,
    // The share of the picture's sides over which bloom dies away at its edges.
    margin: f32,
    // The length of a quad's record, in fours of words.
    stride: u32,
    has_solids: u32,
    has_veil: u32,
    light_count: u32,
    lights: array<Light, MAX_LIGHTS>,
}

const GLOW = 0u;
const DISC = 1u;
const STAR = 2u;
const STREAK = 3u;
const IMAGE = 4u;

const FACING_CAMERA = 0u;
const ALONG_VELOCITY = 1u;
const BY_ROTATION = 2u;
const UPRIGHT = 3u;
const HEADING = 4u;

const MULTIPLY = 2u;
const DISTORT = 3u;

const SHADED = 1u;
const TEXTURED = 2u;

struct Style {
    to_eye: mat3x4f,
    shape: u32,
    alignment: u32,
    cells: vec2u,
    covers: f32,
    lit: f32,
    trail_width: f32,
    scale: f32,
    pivot: vec3f,
    soft: f32,
    lag: f32,
    flags: u32,
    blend: u32,
    order: i32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage> styles: array<Style>;

// What perspective divides by at this distance.
fn divisor(distance: f32) -> f32 {
    return select(1.0, distance, scene.perspective != 0.0);
}

fn clip_depth(distance: f32) -> f32 {
    return scene.depth_offset - scene.depth_slope * distance;
}

fn to_clip(point: vec3f) -> vec4f {
    return vec4f(point.xy * (2.0 * scene.focal / scene.size), clip_depth(-point.z), divisor(-point.z));
}

fn toward_eye(point: vec3f) -> vec3f {
    return unit_or(-point * scene.perspective, vec3f(0.0, 0.0, 1.0));
}

// The normal of the triangle that `point` lies on, on the side that is seen.
fn face_normal(point: vec3f) -> vec3f {
    return unit_or(cross(dpdy(point), dpdx(point)), toward_eye(point));
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let square = dot(v, v);
    return select(fallback, v * inverseSqrt(square), square > 1e-30);
}

fn peak(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Bright enough for any glow, and far from overflowing the film. A distortion may be negative.
fn tame(color: vec4f, blend: u32) -> vec4f {
    let light = max(color.rgb, vec3f(select(0.0, -1000.0, blend == DISTORT)));
    return vec4f(light / max(peak(light) / 1000.0, 1.0), saturate(color.a));
}

