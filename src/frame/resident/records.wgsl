// Writes a row's records at their places in one piece, or else only counts them.

var<private> place: u32;

// Says whether the row may have any there.
fn begin_row(i: u32) -> bool {
    let row = given.first_row + i;
    if given.counts != 0u {
        out[row] = 0u;
        return true;
    }
    var ends = vec2u(row, row + 1u);
    if given.has_starts != 0u { ends = vec2u(starts[row], starts[row + 1u]); }
    place = ends.x - given.first_record;
    return ends.y > max(ends.x, given.first_record) && ends.x < given.first_record + given.records;
}

fn put_word(at: u32, word: u32) {
    if place < given.records && at < given.stride { out[place * given.stride + at] = word; }
}

fn put_words(at: u32, words: vec4u) {
    if place < given.records && at < given.stride {
        let first = place * given.stride + at;
        out[first] = words.x;
        out[first + 1u] = words.y;
        out[first + 2u] = words.z;
        out[first + 3u] = words.w;
    }
}

fn end_record(i: u32) {
    if given.is_ranked != 0u && place < given.records { ranks[place] = word_at(ID, i) + given.rank_offset; }
    place++;
    if given.counts == 1u { out[given.first_row + i] = place; }
}

// As in frame/columns.rs: NaN and what is too small become 0, and what is too large the largest finite value.
fn half(value: f32) -> u32 {
    let size = bitcast<u32>(value) & 0x7fffffffu;
    let kept = select(min(size, 0x477fe000u), 0x38000000u, size < 0x38800000u || size > 0x7f800000u);
    return ((kept - 0x37fff000u) >> 13u) | ((bitcast<u32>(value) >> 16u) & 0x8000u);
}

fn halves(low: f32, high: f32) -> u32 { return half(low) | (half(high) << 16u); }
fn four_halves(first: vec3f, last: f32) -> vec2u { return vec2u(halves(first.x, first.y), halves(first.z, last)); }
fn halves_and_index(first: vec3f, index: u32) -> vec2u { return vec2u(halves(first.x, first.y), half(first.z) | (index << 16u)); }
