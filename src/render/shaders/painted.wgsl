// Meshes with colours, textures or a `pixel`. The instance's colour tints them.

@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var image_sampler: sampler;

// This pipeline draws among the solids.
override SOLID: bool;

// Any less alpha is not drawn among the solids.
const OPAQUE = 0.998;
// The cutoff of a globe, whose u wraps.
const GOES_ROUND = 1e-20f;

struct Swatch {
    @location(9) color: vec4f,
    @location(10) uv: vec2f,
    // There is a hole where alpha is below it. If it is negative, alpha blends instead.
    @location(11) cutoff: f32,
}

struct PaintedPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) tint: vec4f,
    @location(3) @interpolate(flat) traits_and_cutoff: vec4f,
    @location(4) color: vec4f,
    @location(5) uv: vec2f,
    // Its row; 1 if each pixel goes to the solids or to the veil by its own alpha; and 1 if u wraps.
    @location(6) @interpolate(flat) row_and_flags: vec3u,
}

@vertex
fn painted_vertex(@location(0) position: vec3f, @location(1) normal: vec3f, instance: Instance, swatch: Swatch) -> PaintedPoint {
    let point = place(position, normal, instance);
    let has_texture = (styles[instance.style_and_row.x].flags & TEXTURED) != 0u;
    let cutoff = select(swatch.cutoff, -1.0, has_texture);
    // An opaque instance with translucent parts is in both passes, and each takes its own faces or pixels.
    // In the translucent one, it is marked by an alpha of 2.
    let is_in_both = SOLID || instance.color.a > 1.5;
    let by_pixel = PIXEL || has_texture;
    let is_the_others = is_in_both && !by_pixel && (cutoff < 0.0) == SOLID;
    let clip = select(point.clip, vec4f(2.0, 2.0, 2.0, 1.0), is_the_others);
    let row_and_flags = vec3u(instance.style_and_row.y, u32(is_in_both && by_pixel), u32(swatch.cutoff == GOES_ROUND));
    return PaintedPoint(clip, point.position, point.normal, point.color, vec4f(point.traits, cutoff), swatch.color, swatch.uv, row_and_flags);
}

// The point with its paint on, shaded, and as its `pixel` leaves it.
fn paint(bare: PaintedPoint) -> Point {
    let own_uv = vec2f(select(bare.uv.x, fract(bare.uv.x), bare.row_and_flags.z != 0u), bare.uv.y);
    let texel = textureSampleGrad(image, image_sampler, vec2f(own_uv.x, 1.0 - own_uv.y), dpdx(bare.uv), dpdy(bare.uv));
    let own = bare.color * vec4f(texel.rgb / max(texel.a, 1e-6), texel.a);
    let cutoff = bare.traits_and_cutoff.w;
    let alpha = select(f32(cutoff == 0.0 || own.a >= cutoff), own.a, cutoff < 0.0);
    var point = Point(bare.clip, bare.position, bare.normal, tame(bare.tint * vec4f(own.rgb, alpha), BLEND), bare.traits_and_cutoff.xyz);
    point.color = vec4f(shade(point), point.color.a);
    if PIXEL {
        // A model's own may lie far outside the square, but samples at an edge lie just outside it.
        let uv = select(own_uv, inside_unit_square(own_uv), abs(own_uv - 0.5) < 0.5 + fwidth(bare.uv));
        point.color = recolored(point.color, uv, step_of(bare.uv), point.position, normal_of(point), bare.row_and_flags.x, true);
    }
    return point;
}

@fragment
fn painted_solid(bare: PaintedPoint) -> @location(0) vec4f {
    let color = paint(bare).color;
    if color.a < OPAQUE {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

@fragment
fn painted_translucent(bare: PaintedPoint) -> Layer {
    let point = paint(bare);
    if point.color.a <= 0.0 || (bare.row_and_flags.y != 0u && point.color.a >= OPAQUE) {
        discard;
    }
    return layer(point, point.color.rgb, point.color.a);
}

@fragment
fn painted_overlay(bare: PaintedPoint) -> @location(0) vec4f {
    let point = paint(bare);
    return onto_film(vec4f(point.color.rgb, 1.0) * point.color.a, vec2u(point.clip.xy), -point.position.z, point.traits.z);
}

