// What every particle is seen through. All geometry is worked out in the eye's space.

struct Scene {
    key_light: vec4f,
    up: vec4f,
    size: vec2f,
    // Pixels across something one unit wide and one unit away.
    focal: f32,
    // How much of the step to go back: 0 draws its end.
    lag: f32,
    bloom: f32,
    // In a host's scene, depth follows the host's projection. The slope is 0 otherwise.
    depth_slope: f32,
    depth_offset: f32,
}

const GLOW = 0u;
const DISC = 1u;
const STAR = 2u;
const STREAK = 3u;
const IMAGE = 4u;

const ALONG_VELOCITY = 1u;
const BY_ROTATION = 2u;

struct Style {
    to_eye: mat3x4f,
    shape: u32,
    alignment: u32,
    cells: vec2u,
    covers: f32,
    lit: f32,
    trail_width: f32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage> styles: array<Style>;

fn clip_depth(distance: f32) -> f32 {
    return select(NEAR, scene.depth_offset - scene.depth_slope * distance, scene.depth_slope != 0.0);
}

fn to_clip(point: vec3f) -> vec4f {
    return vec4f(point.xy * (2.0 * scene.focal / scene.size), clip_depth(-point.z), -point.z);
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

// Bright enough for any glow, and far from overflowing the film.
fn tame(color: vec4f) -> vec4f {
    let light = max(color.rgb, vec3f(0.0));
    return vec4f(light / max(peak(light) / 1000.0, 1.0), saturate(color.a));
}

