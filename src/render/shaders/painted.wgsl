// Meshes with colours and textures of their own, which the instance's colour tints.

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

// This pipeline draws among the solids.
override SOLID: bool;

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
    @location(3) @interpolate(flat) covers_lit_and_cutoff: vec3f,
    @location(4) color: vec4f,
    @location(5) uv: vec2f,
}

@vertex
fn painted_vertex(@location(0) position: vec3f, @location(1) normal: vec3f, instance: Instance, swatch: Swatch) -> PaintedPoint {
    let point = place(position, normal, instance);
    // An opaque instance with translucent faces is in both passes, and each takes its own faces.
    // In the translucent one, it is marked by an alpha of 2.
    let blends = swatch.cutoff < 0.0;
    let is_the_others = select(instance.color.a > 1.5 && !blends, blends, SOLID);
    let clip = select(point.clip, vec4f(2.0, 2.0, 2.0, 1.0), is_the_others);
    let flags = vec3f(point.covers_and_lit, swatch.cutoff);
    return PaintedPoint(clip, point.position, point.normal, point.color, flags, swatch.color, vec2f(swatch.uv.x, 1.0 - swatch.uv.y));
}

// The point with its paint on. A hole has an alpha of -1.
fn paint(point: PaintedPoint) -> Point {
    let texel = textureSample(image, image_sampler, point.uv);
    let own = point.color * vec4f(texel.rgb / max(texel.a, 1e-6), texel.a);
    let cutoff = point.covers_lit_and_cutoff.z;
    var color = tame(point.tint * vec4f(own.rgb, select(1.0, own.a, cutoff < 0.0)));
    color.a = select(color.a, -1.0, cutoff > 0.0 && own.a < cutoff);
    return Point(point.clip, point.position, point.normal, color, point.covers_lit_and_cutoff.xy);
}

@fragment
fn painted_solid(bare: PaintedPoint) -> @location(0) vec4f {
    let point = paint(bare);
    let light = shade(point);
    if point.color.a < 0.0 {
        discard;
    }
    return vec4f(light, 1.0);
}

@fragment
fn painted_translucent(bare: PaintedPoint) -> Layer {
    let point = paint(bare);
    let light = shade(point);
    if point.color.a <= 0.0 {
        discard;
    }
    return layer(point, light, point.color.a);
}
