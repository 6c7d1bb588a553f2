// A particle's trail, as in frame/paths.rs and frame/trails.rs. `profiles` has each sample's place and age, and then the
// widths and the colours along a band.

const CUTS = 46u;
const SAMPLES = 48u;
// Past this many, a trail's curves get no more pieces.
const MOST_CORNERS = 200u;

// A place, and the seconds since the particle was there.
var<private> rough: array<vec4f, 65>;
var<private> is_rough_first: array<bool, 65>;
var<private> rough_count: u32;
var<private> corners: array<vec4f, MOST_CORNERS>;
var<private> is_first: array<bool, MOST_CORNERS>;
var<private> alongs: array<f32, MOST_CORNERS>;
var<private> count: u32;

fn add_rough(corner: vec4f, first: bool) {
    rough[rough_count] = corner;
    is_rough_first[rough_count] = first;
    rough_count++;
}

fn add_corner(corner: vec4f, first: bool) {
    corners[count] = corner;
    is_first[count] = first;
    count++;
}

fn is_joined(at: u32) -> bool { return at < count && !is_first[min(at, MOST_CORNERS - 1u)]; }

fn follow_samples(row: u32, start: f32, end: f32) {
    var last = vec4f(vector_at(POSITION, row), start);
    var newer = last;
    add_rough(last, true);
    let cuts = vec2u(word_at(CUTS, row), word_at(CUTS + 1u, row));
    var passed = 0u;
    for (var at = 0u; at < given.samples; at++) {
        let ago = bitcast<f32>(profiles[2u * at + 1u]);
        var corner = vec4f(vector_at(SAMPLES + 3u * at, row), min(ago, end));
        let is_past_end = ago >= end;
        // Samples that are not drawn may have cuts too.
        var is_cut = false;
        for (; passed <= profiles[2u * at] && any(cuts != vec2u(0u)); passed++) {
            let bit = (given.newest + given.ring - passed) % given.ring;
            is_cut |= ((cuts[bit / 32u] >> (bit % 32u)) & 1u) != 0u;
        }
        if is_cut {
            if is_past_end { break; }
            last = corner;
            newer = corner;
            add_rough(corner, true);
            continue;
        }
        if is_past_end && end >= given.seconds {
            corner = vec4f(mix(newer.xyz, corner.xyz, (end - newer.w) / (ago - newer.w)), corner.w);
        }
        newer = corner;
        let shortest = select(given.shortest, 0.0, is_past_end || at + 1u == given.samples);
        if dot(corner.xyz - last.xyz, corner.xyz - last.xyz) > shortest * shortest {
            last = corner;
            add_rough(corner, false);
        }
        if is_past_end { break; }
    }
}

// At the rough corner after this one.
fn bend_after(at: u32) -> vec3f {
    let before = rough[at + 1u].xyz - rough[at].xyz;
    let after = rough[at + 2u].xyz - rough[at + 1u].xyz;
    let turn = unit_or(after, vec3f(1.0, 0.0, 0.0)) - unit_or(before, vec3f(1.0, 0.0, 0.0));
    return select(vec3f(0.0), turn / max(length(before), length(after)), dot(turn, turn) < 1.53 * 1.53);
}

// Of the segment from that corner, among those from `first` to `last` that are joined.
fn bend_of(at: u32, first: u32, last: u32) -> vec3f {
    if last < first + 3u { return vec3f(0.0); }
    let before = max(at, first + 1u) - 1u;
    let a = bend_after(min(before, last - 3u));
    let b = bend_after(min(before, last - 3u) + 1u);
    let nearest = unit_or(bend_after(before) + bend_after(min(at, last - 2u)), vec3f(0.0));
    return select(vec3f(0.0), nearest * min(length(a), length(b)), dot(a, b) > -0.2 * length(a) * length(b));
}

fn add_curves(seconds: f32) {
    var first = 0u;
    var last = 0u;
    for (var at = 0u; at < rough_count; at++) {
        if is_rough_first[at] {
            first = at;
            for (last = at; last + 1u < rough_count && !is_rough_first[min(last + 1u, 64u)]; last++) {}
        } else if given.most_pieces > 1u {
            let start = rough[at - 1u];
            let chord = rough[at] - start;
            let bend = bend_of(at - 1u, first, last);
            let angle = 2.0 * asin(min(length(bend) * length(chord.xyz) / 2.0, 1.53 / 2.0));
            let wanted = u32(ceil(max(angle / 0.12, chord.w * given.segments / seconds)));
            let pieces = min(min(wanted, given.most_pieces), (MOST_CORNERS - count) / (rough_count - at));
            let across = bend - chord.xyz * (dot(bend, chord.xyz) / dot(chord.xyz, chord.xyz));
            let bulge = vec4f(unit_or(across, vec3f(0.0)) * (-2.0 * length(chord.xyz) * tan(angle / 4.0)), 0.0);
            for (var piece = 1u; piece < pieces; piece++) {
                let t = f32(piece) / f32(pieces);
                add_corner(start + chord * t + bulge * (t * (1.0 - t)), false);
            }
        }
        add_corner(rough[at], is_rough_first[at]);
    }
}

// Gives how much of the trail shows.
fn round_off() -> f32 {
    let taper = 1.25 * given.widest;
    var long = 0.0;
    for (var at = 1u; at < count; at++) {
        long += select(distance(corners[at - 1u].xyz, corners[at].xyz), taper, is_first[at]);
        if long >= taper { return 1.0; }
        alongs[at] = min(alongs[at], alongs[0] + (long / taper) * (long / taper));
    }
    return min(2.0 * long / given.widest, 1.0);
}

// The corners either side of a moment, and the later one's share.
struct Between { newer: u32, older: u32, share: f32 }

fn around(start: u32, ago: f32) -> Between {
    var at = start;
    for (; is_joined(at + 1u); at++) {
        if corners[at + 1u].w >= ago { return Between(at, at + 1u, max((ago - corners[at].w) / (corners[at + 1u].w - corners[at].w), 0.0)); }
    }
    return Between(at, at, 0.0);
}

fn way_on(at: u32, start: vec3f) -> vec3f {
    if !is_joined(at + 1u) { return vec3f(0.0); }
    let packed = four_halves(corners[at + 1u].xyz - start, 0.0);
    return vec3f(unpack2x16float(packed.x), unpack2x16float(packed.y).x);
}

fn pack_plain(row: u32, color: vec2u) {
    let step = around(0u, corners[0].w + given.dt);
    var step_share = mix(alongs[step.newer], alongs[step.older], step.share) - alongs[0];
    if step.newer == step.older { step_share *= given.dt / max(corners[step.newer].w - corners[0].w, 1e-9); }
    var position = vec3f(0.0);
    var back = vec3f(0.0);
    var way = vec3f(0.0);
    for (var at = 0u; at + 1u < count; at++) {
        if is_first[at] {
            position = corners[at].xyz;
            back = vec3f(0.0);
            way = way_on(at, position);
        }
        let onward = way_on(at + 1u, position + way);
        if any(way != vec3f(0.0)) {
            let own = halves_and_index(way, given.style);
            put_words(0u, vec4u(bitcast<vec3u>(position), own.x));
            put_words(4u, vec4u(own.y, color, halves(alongs[at], alongs[at + 1u])));
            put_words(8u, vec4u(four_halves(back, step_share), halves_and_index(onward, 0xffffu)));
            put_words(12u, vec4u(0u));
            end_record(row);
        }
        position += way;
        back = -way;
        way = onward;
    }
}

// Of the profile of so many values, each of so many words, that starts there.
fn profile_at(first: u32, values: u32, words: u32, along: f32) -> f32 {
    let at = saturate(along) * f32(values - 1u);
    let ends = first + words * vec2u(u32(at), min(u32(at) + 1u, values - 1u));
    return mix(bitcast<f32>(profiles[ends.x]), bitcast<f32>(profiles[ends.y]), fract(at));
}

fn put_point(at: u32, first: u32, long: f32, own_color: vec4f, normal: vec3f) {
    let along = alongs[at];
    let step = around(at, corners[at].w + given.dt);
    let back = mix(corners[step.newer].xyz, corners[step.older].xyz, step.share) - corners[at].xyz;
    var width = given.widest * (1.0 - along);
    if given.widths != 0u { width = profile_at(2u * given.samples, given.widths, 1u, along); }
    var color = own_color.rgb;
    if given.colors != 0u {
        let red = 2u * given.samples + given.widths;
        color = vec3f(profile_at(red, given.colors, 3u, along), profile_at(red + 1u, given.colors, 3u, along), profile_at(red + 2u, given.colors, 3u, along));
    }
    let head = bitcast<vec4u>(vec4f(corners[at].xyz, select(along, long / given.tile, given.tile != 0.0)));
    var words = array(head.xy, head.zw, four_halves(back, width / 2.0), four_halves(color, own_color.a * (1.0 - along) * (1.0 - along)), four_halves(normal, along));
    for (var word = 0u; word < 10u; word++) { points[10u * (first + at) + word] = words[word / 2u][word % 2u]; }
}

fn pack_band(row: u32, color: vec4f) {
    let turned = rotation(row);
    let normal = vec3f(2.0 * (turned.xy * turned.z + vec2f(turned.y, -turned.x) * turned.w), 1.0 - 2.0 * dot(turned.xy, turned.xy));
    var first = 0u;
    if given.counts == 0u { first = point_starts[given.first_row + row]; }
    var long = 0.0;
    for (var at = 0u; at < count; at++) {
        if !is_first[at] { long += distance(corners[at].xyz, corners[max(at, 1u) - 1u].xyz); }
        if given.counts == 0u { put_point(at, first, long, color, normal); }
        if is_joined(at + 1u) {
            let point = given.first_point + first + at;
            put_words(0u, vec4u(bitcast<vec3u>(corners[at].xyz), point));
            put_words(4u, vec4u(given.flags | u32(is_joined(at)) | (u32(is_joined(at + 2u)) << 1u), point + 1u, bitcast<u32>(1.0f), given.first_row + row));
            put_words(8u, vec4u(0u, 0u, 0u, 0xfffeu << 16u));
            put_words(12u, vec4u(0u));
            end_record(row);
        }
    }
}

fn pack_trail(row: u32) {
    if !begin_row(row) { return; }
    // A young trail tapers over the little length that it has.
    let seconds = select(given.seconds, min(age(row), given.seconds), number_at(LEG, row) == 1.0);
    let start = select(0.0, seconds_since(ENDED_AT, row), given.is_draining != 0u);
    var color = four_at(COLOR, row);
    if given.is_draining == 0u { color = vec4f(look_vector(COLOR, row), look(ALPHA, row)); }
    if !(seconds > start && (color.a > 0.0 || given.has_pixel != 0u)) { return; }

    follow_samples(row, start, seconds);
    add_curves(seconds);
    if given.counts == 2u {
        out[given.first_row + row] = count;
        return;
    }
    for (var at = 0u; at < count; at++) { alongs[at] = corners[at].w / seconds; }
    if given.tapers != 0u { color.a *= round_off(); }
    if given.is_plain != 0u { pack_plain(row, four_halves(color.rgb, color.a)); } else { pack_band(row, color); }
}
