// Searches among particles. neighbours/indexes.rs has the layouts, and each finds what the CPU's search finds, in its order.

const MEMBER = 6u;
const NEAREST_LEAF = 8u;

fn member_id(member: u32) -> vec2u { return vec2u(data[member + 3u], data[member + 4u]); }

// Every index starts with its emitter's periods, and their inverses.
fn offset_to(index: u32, centre: vec3f, member: u32) -> vec3f {
    let plain = data_vector(member) - centre;
    return plain - data_vector(index) * floor(plain * data_vector(index + 3u) + 0.5);
}

// The greatest number whose square root, as an f32, is at most the radius.
fn greatest_square(radius: u32) -> f32 {
    let bound = wide_of(bitcast<f32>(radius)) | vec2u(1u << 28u, 0u);
    let square = wide_multiply(bound, bound);
    let nearest = wide_narrow(square);
    let below = bitcast<f32>(bitcast<u32>(nearest) - u32(wide_less(square, wide_of(nearest))));
    return select(below, bitcast<f32>(radius), radius == 0x7f800000u);
}

fn can_find(probe: Words) -> bool {
    return is_finite(vector_in(probe, 0u)) && (probe[3] <= 0x7f800000u || probe[3] == 0x80000000u);
}

struct Search {
    index: u32,
    cells: u32,
    centre: vec3f,
    limit: f32,
    except: vec2u,
    // The cells that it covers along each axis, and round the table's end.
    first: vec3u,
    count: vec3u,
    // A line of cells along x is one run of members, or two if it goes round the end.
    run: u32,
    runs: u32,
    at: u32,
    end: u32,
}

fn unfolded_cell(place: vec3f, density: vec3f) -> vec3i { return vec3i(floor(clamp(place * density, vec3f(-1e9), vec3f(1e9)))); }

fn begin_search(index: u32, source: u32, probe: Words) -> Search {
    var search: Search;
    if !can_find(probe) || data[index + 8u] == 0u { return search; }
    let radius = bitcast<f32>(probe[3] & 0x7fffffffu);
    let share = wide_multiply(wide_of(radius), vec2u(data[index + 6u], data[index + 7u]));
    let size = u32(clamp(1022 - wide_exponent(share), 0, 63));
    if data[index + 9u + size] == 0u {
        want_cells(source, size);
        return search;
    }
    search.index = index;
    search.cells = index + data[index + 9u + size];
    search.centre = vector_in(probe, 0u);
    search.limit = greatest_square(probe[3] & 0x7fffffffu);
    search.except = vec2u(probe[4], probe[5]);

    let counts = vec3u(data[search.cells], data[search.cells + 1u], data[search.cells + 2u]);
    let reach = min(radius, 1e30) + (min(radius, 1e30) + 4.0 * data_vector(index) + abs(search.centre)) * 1e-6 + 1e-18;
    let low = unfolded_cell(search.centre - reach, data_vector(search.cells + 3u));
    let more = vec3u(unfolded_cell(search.centre + reach, data_vector(search.cells + 3u)) - low);
    let is_part = more < counts - 1u;
    search.first = select(vec3u(0u), vec3u(low) & (counts - 1u), is_part);
    search.count = select(counts, more + 1u, is_part);
    search.runs = (search.count.y * search.count.z) << u32(search.first.x + search.count.x > counts.x);
    return search;
}

fn next_found(search: ptr<private, Search>) -> u32 {
    let cells = (*search).cells;
    while ((*search).at < (*search).end || (*search).run < (*search).runs) && take_turn() {
        if (*search).at < (*search).end {
            let member = cells + data[cells + 6u] + (*search).at * MEMBER;
            (*search).at++;
            let offset = offset_to((*search).index, (*search).centre, member);
            if dot(offset, offset) <= (*search).limit && any(member_id(member) != (*search).except) { return data[member + 5u]; }
        } else {
            let counts = vec3u(data[cells], data[cells + 1u], data[cells + 2u]);
            let first = (*search).first;
            let end = first.x + (*search).count.x;
            let split = u32(end > counts.x);
            let line = (*search).run >> split;
            let across = (first.yz + vec2u(line % (*search).count.y, line / (*search).count.y)) & (counts.yz - 1u);
            let starts = cells + 7u + (across.y * counts.y + across.x) * counts.x;
            let along = select(vec2u(first.x, min(end, counts.x)), vec2u(0u, end - counts.x), ((*search).run & split) != 0u);
            (*search).at = data[starts + along.x];
            (*search).end = data[starts + along.y];
            (*search).run++;
        }
    }
    return NONE;
}

fn query_Find(members: u32, last: u32, id: Words) -> Words {
    let wanted = vec2u(id[0], id[1]);
    var low = 0u;
    var high = (last + 1u) / MEMBER;
    while low < high && take_turn() {
        let middle = members + (low + high) / 2u * MEMBER;
        if all(member_id(middle) == wanted) { return only(data[middle + 5u]); }
        if long_less(member_id(middle), wanted) { low = (low + high) / 2u + 1u; } else { high = (low + high) / 2u; }
    }
    return only(NONE);
}

fn only(word: u32) -> Words { return Words(word, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u); }

// No member of a node is nearer than the root of this, even after rounding.
fn least_square(index: u32, node: u32, centre: vec3f) -> f32 {
    let period = data_vector(index);
    let plain = mat2x3f(data_vector(node) - centre, data_vector(node + 3u) - centre);
    let first = floor(plain[0] * data_vector(index + 3u) + 0.5);
    let last = floor(plain[1] * data_vector(index + 3u) + 0.5);
    let low = plain[0] - period * first;
    let high = plain[1] - period * last;
    let gaps = max(select(select(vec3f(0.0), min(low, -high), last - first == vec3f(1.0)), max(low, -high), last == first), vec3f(0.0));
    return dot(gaps, gaps);
}

// The nearest or, of equals, the oldest.
fn query_Nearest(index: u32, last: u32, probe: Words) -> Words {
    if !can_find(probe) || data[index + 6u] == 0u { return only(NONE); }
    let centre = vector_in(probe, 0u);
    let leaves = data[index + 7u];
    let members = index + 16u * leaves;
    var limit = greatest_square(probe[3] & 0x7fffffffu);
    var distance = bitcast<f32>(probe[3]);
    var oldest = vec2u(NONE);
    var row = NONE;
    var waiting: array<u32, 32>;
    waiting[0] = 1u;
    var depth = 1u;
    while depth > 0u && take_turn() {
        depth--;
        let number = waiting[depth];
        let node = index + 8u * number;
        let least = least_square(index, node, centre);
        let node_oldest = vec2u(data[node + 6u], data[node + 7u]);
        if node_oldest.y == NONE || least > limit || !(long_less(node_oldest, oldest) || sqrt(least) < distance) { continue; }
        if number < leaves {
            let is_second_nearer = least_square(index, index + 16u * number + 8u, centre) < least_square(index, index + 16u * number, centre);
            waiting[depth] = 2u * number + u32(!is_second_nearer);
            waiting[depth + 1u] = 2u * number + u32(is_second_nearer);
            depth += 2u;
            continue;
        }
        let first = (number - leaves) * NEAREST_LEAF;
        for (var at = first; at < min(first + NEAREST_LEAF, data[index + 6u]) && take_turn(); at++) {
            let member = members + at * MEMBER;
            let offset = offset_to(index, centre, member);
            let square = dot(offset, offset);
            let id = member_id(member);
            if square <= limit && (long_less(id, oldest) || sqrt(square) < distance) && any(id != vec2u(probe[4], probe[5])) {
                distance = sqrt(square);
                // The device's root may be a little out.
                limit = max(square, greatest_square(bitcast<u32>(distance)));
                oldest = id;
                row = data[member + 5u];
            }
        }
    }
    return only(row);
}
