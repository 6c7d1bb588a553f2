// Questions about meshes and images. assets/packed.rs has the layouts. They are answered as on the CPU, but in f32.

fn two_vectors(first: vec3f, second: vec3f) -> Words {
    let a = bitcast<vec3u>(first);
    let b = bitcast<vec3u>(second);
    return Words(a.x, a.y, a.z, b.x, b.y, b.z, 0u, 0u, 0u);
}

fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f {
    let longest = max(max(abs(v.x), abs(v.y)), abs(v.z));
    return select(otherwise, normalize(v / longest), longest > 0.0 && is_finite(v));
}

// Where a triangle's record starts, and the shares of its second and third corners.
struct Pick { record: u32, s: f32, t: f32 }

fn pick_triangle(mesh: u32, record_words: u32, draws: vec3f) -> Pick {
    var low = 0u;
    var high = data[mesh] - 1u;
    while low < high && take_turn() {
        let middle = (low + high) / 2u;
        if data_number(mesh + 1u + middle) <= draws.x { low = middle + 1u; } else { high = middle; }
    }
    let shares = select(draws.yz, 1.0 - draws.yz, draws.y + draws.z > 1.0);
    return Pick(mesh + 1u + data[mesh] + low * record_words, shares.x, shares.y);
}

fn mix_corners(pick: Pick, a: vec3f, b: vec3f, c: vec3f) -> vec3f { return a + (b - a) * pick.s + (c - a) * pick.t; }

fn query_Sample(mesh: u32, last: u32, draws: Words) -> Words {
    let pick = pick_triangle(mesh, 3u, vector_in(draws, 0u));
    let at = mesh + vec3u(data[pick.record], data[pick.record + 1u], data[pick.record + 2u]);
    let corners = mat3x3f(data_vector(at.x), data_vector(at.y), data_vector(at.z));
    let flat = unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0, 1.0, 0.0));
    let normal = mix_corners(pick, data_vector(at.x + 3u), data_vector(at.y + 3u), data_vector(at.z + 3u));
    return two_vectors(mix_corners(pick, corners[0], corners[1], corners[2]), unit_or(normal, flat));
}

fn image_pixel(words: u32, number: u32) -> vec4f {
    let bytes = (vec4u(data[words + 256u + number]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
    return vec4f(data_number(words + bytes.x), data_number(words + bytes.y), data_number(words + bytes.z), f32(bytes.w) / 255.0);
}

// `at` counts from the bottom left.
fn texel(texture: u32, at: vec2f) -> vec4f {
    return image_pixel(texture + 5u, (data[texture + 1u] - 1u - u32(at.y)) * data[texture] + u32(at.x));
}

fn texture_color(texture: u32, given_uv: vec2f) -> vec3f {
    let size = vec2f(vec2u(data[texture], data[texture + 1u]));
    let edges = vec2u(data[texture + 2u], data[texture + 3u]);
    let repeats = edges == vec2u(1u);
    let uv = select(given_uv, 1.0 - abs(given_uv - 2.0 * floor(given_uv / 2.0) - 1.0), edges == vec2u(2u));
    let place = select(saturate(uv), fract(uv), repeats) * size;
    if data[texture + 4u] == 0u { return texel(texture, min(floor(place), size - 1.0)).rgb; }
    let before = floor(place - 0.5);
    let low = select(before, select(vec2f(0.0), size - 1.0, repeats), before < vec2f(0.0));
    let high = select(before + 1.0, select(size - 1.0, vec2f(0.0), repeats), before + 2.0 > size);
    let pixels = mat4x4f(texel(texture, low), texel(texture, vec2f(high.x, low.y)), texel(texture, vec2f(low.x, high.y)), texel(texture, high));
    let share = place - 0.5 - before;
    let shares = vec4f(1.0 - share.x, share.x, 1.0 - share.x, share.x) * vec4f(vec2f(1.0 - share.y), vec2f(share.y));
    let shown = shares * transpose(pixels)[3];
    let weights = select(shares, shown, any(shown > vec4f(0.0)));
    return (pixels * weights).rgb / dot(weights, vec4f(1.0));
}

fn query_SampleColor(mesh: u32, last: u32, draws: Words) -> Words {
    if data[mesh] == 0u { return two_vectors(vec3f(1.0), vec3f(0.0)); }
    let pick = pick_triangle(mesh, 4u, vector_in(draws, 0u));
    let at = mesh + vec3u(data[pick.record], data[pick.record + 1u], data[pick.record + 2u]);
    var color = mix_corners(pick, data_vector(at.x), data_vector(at.y), data_vector(at.z));
    if data[pick.record + 3u] != 0u {
        let uv = mix_corners(pick, data_vector(at.x + 4u), data_vector(at.y + 4u), data_vector(at.z + 4u)).xy;
        color *= texture_color(mesh + data[pick.record + 3u], uv);
    }
    return two_vectors(color, vec3f(0.0));
}

// The alpha up to the end of a block of sixteen pixels.
fn alpha_through(image: u32, block: u32) -> vec2u { return vec2u(data[image + 3u + 2u * block], data[image + 4u + 2u * block]); }

fn query_SampleImage(image: u32, last: u32, question: Words) -> Words {
    let size = vec2u(data[image], data[image + 1u]);
    let blocks = data[image + 2u];
    let words = image + 3u + 2u * blocks;
    let total = alpha_through(image, blocks - 1u);
    if long_is_zero(total) { return only(0u); }
    let draws = bitcast<vec4f>(vec4u(question[0], question[1], question[2], question[3]));
    let scaled = wide_multiply(wide_add(wide_of(draws.x), wide_of(draws.y / 16777216.0)), wide_join(total.x, total.y));
    var wanted = long_right(wide_digits(scaled), u32(WIDE_WHOLE - wide_exponent(scaled)));
    wanted = select(long_subtract(total, vec2u(1u, 0u)), wanted, long_less(wanted, total));
    var low = 0u;
    var high = blocks - 1u;
    while low < high && take_turn() {
        let middle = (low + high) / 2u;
        if long_less(wanted, alpha_through(image, middle)) { high = middle; } else { low = middle + 1u; }
    }
    var left = wanted.x - select(alpha_through(image, max(low, 1u) - 1u).x, 0u, low == 0u);
    var at = 16u * low;
    while data[words + 256u + at] >> 24u <= left && take_turn() {
        left -= data[words + 256u + at] >> 24u;
        at++;
    }
    let point = vec2f(f32(at % size.x) - f32(size.x) / 2.0 + draws.z, f32(size.y) / 2.0 - f32(at / size.x) - draws.w);
    return two_vectors(vec3f(point / f32(size.y), 0.0), image_pixel(words, at).rgb);
}

const LEAF = 0x80000000u;
const NODE_WORDS = 29u;
const ROUNDING = 1e-6;
const FAR = 3e38;

// One search of a mesh's tree, mirrored so that its scale is positive.
struct MeshSearch {
    is_cast: bool,
    scale: vec3f,
    start: vec3f,
    path: vec3f,
    padding: vec3f,
    // Nothing that ranks above this could be the answer: a share of the path, or the square of a distance.
    limit: f32,
    is_found: bool,
    // That share, or that distance.
    best: f32,
    // How far its point lies from the foot of the upright to its plane.
    aside: f32,
    point: vec3f,
    normal: vec3f,
}

fn data_four(at: u32) -> vec4f { return vec4f(data_vector(at), data_number(at + 3u)); }

fn rank_boxes(search: ptr<function, MeshSearch>, node: u32) -> vec4f {
    var enters = vec4f(0.0);
    var leaves = vec4f(1.0);
    var square = vec4f(0.0);
    let inverse = select(vec3f(1e30), 1.0 / (*search).path, abs((*search).path) > vec3f(1e-30));
    // It is unrolled, and so takes no turns.
    let x = rank_along(search, node, 0u, inverse.x);
    let y = rank_along(search, node, 1u, inverse.y);
    let z = rank_along(search, node, 2u, inverse.z);
    enters = max(max(enters, x[0]), max(y[0], z[0]));
    leaves = min(min(leaves, x[1]), min(y[1], z[1]));
    return select(x[2] + y[2] + z[2], select(enters, vec4f(FAR), enters > leaves), (*search).is_cast);
}

// For four boxes: the shares of the path at which it enters and leaves each, and the square of the gap to each.
fn rank_along(search: ptr<function, MeshSearch>, node: u32, axis: u32, inverse: f32) -> mat3x4f {
    let low = data_four(node + 4u * axis) * (*search).scale[axis] - (*search).start[axis];
    let high = data_four(node + 12u + 4u * axis) * (*search).scale[axis] - (*search).start[axis];
    let first = (low - (*search).padding[axis]) * inverse;
    let second = (high + (*search).padding[axis]) * inverse;
    let gap = max(max(low, -high), vec4f(0.0));
    return mat3x4f(min(first, second), max(first, second), gap * gap);
}

// Neither product may be fused with the difference, or two triangles would disagree about the edge that they share.
fn edge_side(a: vec2f, b: vec2f) -> f32 {
    let products = bitcast<vec2f>(bitcast<vec2u>(a * b.yx) ^ vec2u(uniform_word(0u)));
    return products.x - products.y;
}

fn with_axis_last(v: vec3f, sizes: vec3f) -> vec3f {
    return select(select(v, v.zxy, sizes.y > sizes.z), v.yzx, sizes.x >= max(sizes.y, sizes.z));
}

fn sheared(offset: vec3f, shear: vec2f) -> vec2f {
    return offset.xy - bitcast<vec2f>(bitcast<vec2u>(shear * offset.z) ^ vec2u(uniform_word(0u)));
}

fn cast_at(search: ptr<function, MeshSearch>, corners: mat3x3f) {
    let sizes = abs((*search).path);
    let path = with_axis_last((*search).path, sizes);
    let a = with_axis_last(corners[0] - (*search).start, sizes);
    let b = with_axis_last(corners[1] - (*search).start, sizes);
    let c = with_axis_last(corners[2] - (*search).start, sizes);
    let shear = path.xy / path.z;
    let flat = mat3x2f(sheared(a, shear), sheared(b, shear), sheared(c, shear));
    let sides = vec3f(edge_side(flat[1], flat[2]), edge_side(flat[2], flat[0]), edge_side(flat[0], flat[1]));
    if any(sides < vec3f(0.0)) == any(sides > vec3f(0.0)) { return; }
    let weights = sides / (sides.x + sides.y + sides.z);
    let depths = vec3f(a.z, b.z, c.z) / path.z;
    let share = dot(weights, depths);
    // With this slack, no surface lies between a segment and the one that goes on from its end.
    let slack = 4e-7 * dot(weights, abs(depths));
    if share >= -slack && share <= 1.0 + slack && !((*search).is_found && share >= (*search).best) {
        let edges = mat2x3f(corners[1] - corners[0], corners[2] - corners[0]);
        (*search).is_found = true;
        (*search).best = share;
        (*search).limit = max(share, 0.0);
        (*search).point = corners[0] + edges * weights.yz;
        (*search).normal = cross(edges[0], edges[1]);
    }
}

// The point from `a` to `b` that is nearest to the origin and the square of its distance, if the origin is outside that edge.
fn on_edge(a: vec3f, b: vec3f, normal: vec3f, has_face: bool) -> vec4f {
    let nearest = a + (b - a) * saturate(-dot(a, b - a) / max(dot(b - a, b - a), 1e-37));
    return vec4f(nearest, select(FAR, dot(nearest, nearest), !has_face || dot(cross(a, b - a), normal) < 0.0));
}

fn nearer(a: vec4f, b: vec4f) -> vec4f { return select(a, b, b.w < a.w); }

fn approach(search: ptr<function, MeshSearch>, corners: mat3x3f) {
    let a = corners[0] - (*search).start;
    let b = corners[1] - (*search).start;
    let c = corners[2] - (*search).start;
    let turn = cross(unit_or(corners[1] - corners[0], vec3f(0.0)), unit_or(corners[2] - corners[0], vec3f(0.0)));
    // Rounding decides the normal of a sliver, which is no more than its edges.
    let has_face = dot(turn, turn) > 1e-12;
    let normal = unit_or(turn, vec3f(0.0));
    let facing = select(0.0, dot(a, normal), has_face);
    let edge = nearer(nearer(on_edge(a, b, normal, has_face), on_edge(b, c, normal, has_face)), on_edge(c, a, normal, has_face));
    let nearest = select(normal * facing, edge.xyz, edge.w < FAR);
    let distance = length(nearest);
    // Of the triangles that share an edge or a corner, the one that faces the point most tells its side best.
    let aside = select(FAR, length(nearest - normal * facing), has_face);
    let padding = dot((*search).padding, vec3f(1.0));
    let is_tie = (*search).is_found && abs(distance - (*search).best) <= 0.1 * padding;
    if select(distance <= (*search).best, aside <= (*search).aside && has_face, is_tie) {
        (*search).is_found = true;
        (*search).best = distance;
        (*search).aside = aside;
        (*search).limit = (distance + padding) * (distance + padding);
        (*search).point = (*search).start + nearest;
        (*search).normal = normal;
    }
}

fn leaf_corner(at: u32) -> vec3f { return vec3f(data_number(at), data_number(at + 4u), data_number(at + 8u)); }

fn walk(tree: u32, search: ptr<function, MeshSearch>) {
    var waiting: array<vec2u, 52>;
    var count = 1u;
    while count > 0u && take_turn() {
        count--;
        let child = waiting[count].x;
        if bitcast<f32>(waiting[count].y) > (*search).limit { continue; }
        if child >= LEAF {
            for (var at = 0u; at < 4u && take_turn(); at++) {
                let first = tree + data[tree] + (child - LEAF) * 36u + at;
                let scale = (*search).scale;
                let corners = mat3x3f(leaf_corner(first) * scale, leaf_corner(first + 12u) * scale, leaf_corner(first + 24u) * scale);
                if (*search).is_cast { cast_at(search, corners); } else { approach(search, corners); }
            }
            continue;
        }
        let node = tree + 4u + child * NODE_WORDS;
        let ranks = min(rank_boxes(search, node), vec4f(FAR));
        let is_open = ((vec4u(data[node + 28u]) & vec4u(1u, 2u, 4u, 8u)) != vec4u(0u)) & (ranks <= vec4f((*search).limit)) & (ranks < vec4f(FAR));
        // The open children go on in order, the nearest last. The others go past them.
        let keys = select(vec4f(-1.0), ranks, is_open);
        let places = count + vec4u(keys.yxxx > keys) + vec4u(keys.zzyy > keys) + vec4u(keys.wwwz > keys)
            + vec4u(0u, u32(keys.x == keys.y), u32(keys.x == keys.z) + u32(keys.y == keys.z), dot(vec3u(keys.xyz == keys.www), vec3u(1u)));
        waiting[places.x] = vec2u(data[node + 24u], bitcast<u32>(ranks.x));
        waiting[places.y] = vec2u(data[node + 25u], bitcast<u32>(ranks.y));
        waiting[places.z] = vec2u(data[node + 26u], bitcast<u32>(ranks.z));
        waiting[places.w] = vec2u(data[node + 27u], bitcast<u32>(ranks.w));
        count += dot(vec4u(is_open), vec4u(1u));
    }
}

fn mirror_of(scale: vec3f) -> vec3f { return select(vec3f(1.0), vec3f(-1.0), bitcast<vec3u>(scale) >= vec3u(0x80000000u)); }

fn search_from(tree: u32, start: vec3f, scale: vec3f) -> MeshSearch {
    var search: MeshSearch;
    search.scale = abs(scale);
    search.start = start * mirror_of(scale);
    search.padding = (abs(start) + data_vector(tree + 1u) * search.scale) * ROUNDING + 1e-25;
    return search;
}

fn answer_of(search: MeshSearch, scale: vec3f, otherwise: vec3f) -> Words {
    if !search.is_found { return only(0u); }
    let point = bitcast<vec3u>(search.point * mirror_of(scale));
    let normal = bitcast<vec3u>(unit_or(search.normal, unit_or(otherwise, vec3f(0.0, 1.0, 0.0))) * mirror_of(scale));
    return Words(bitcast<u32>(1.0f), point.x, point.y, point.z, normal.x, normal.y, normal.z, bitcast<u32>(search.best), 0u);
}

fn query_Closest(tree: u32, last: u32, question: Words) -> Words {
    let scale = vector_in(question, 4u);
    if last == 0u || !can_find(question) || !is_finite(scale) { return only(0u); }
    var search = search_from(tree, vector_in(question, 0u), scale);
    search.best = min(bitcast<f32>(question[3]), 1e19);
    let reach = search.best + dot(search.padding, vec3f(1.0));
    search.limit = reach * reach;
    walk(tree, &search);
    return answer_of(search, scale, search.start - search.point);
}

fn query_Cast(tree: u32, last: u32, question: Words) -> Words {
    let ends = mat2x3f(vector_in(question, 0u), vector_in(question, 3u));
    let scale = vector_in(question, 6u);
    if last == 0u || all(ends[0] == ends[1]) || !(is_finite(ends[0]) && is_finite(ends[1]) && is_finite(scale)) { return only(0u); }
    var search = search_from(tree, ends[0], scale);
    search.is_cast = true;
    search.path = (ends[1] - ends[0]) * mirror_of(scale);
    search.limit = 1.0;
    walk(tree, &search);
    return answer_of(search, scale, -search.path);
}
