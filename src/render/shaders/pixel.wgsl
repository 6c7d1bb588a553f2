// Around a script's `pixel`. Its program follows, with `HAS_LOOPS`, `MAY_GIVE_UP`, `FIRST_COLUMN`,
// `read_slots` and `result_of`.

const PIXEL = true;
const FAILED = vec4f(1.0, 0.0, 1.0, 1.0);

// The program's words; then its number in the frame; then where each column starts, and its last row.
@group(0) @binding(2) var<uniform> pixel_words: array<vec4u, 1024>;
@group(0) @binding(3) var<storage> pixel_data: array<u32>;
@group(0) @binding(4) var<storage> pixel_columns: array<u32>;
@group(0) @binding(5) var<storage, read_write> pixel_faults: array<atomic<u32>>;

fn uniform_word(at: u32) -> u32 {
    return pixel_words[at / 4u][at % 4u];
}

fn data_word(at: u32) -> u32 {
    return pixel_data[at];
}

fn column_word(column: u32, row: u32) -> u32 {
    let at = FIRST_COLUMN + 2u * column;
    return pixel_columns[uniform_word(at) + min(row, uniform_word(at + 1u))];
}

fn run_pixel(f: Fragment, row: u32, is_seen: bool) -> vec4f {
    let number = uniform_word(FIRST_COLUMN - 1u);
    // Once one pixel has run to the limit, the rest need not.
    if HAS_LOOPS && atomicLoad(&pixel_faults[number]) != 0u {
        return FAILED;
    }
    var slots = read_slots(f, row);
    let gave_up = run(&slots);
    if MAY_GIVE_UP && gave_up != 0u {
        if is_seen {
            atomicMax(&pixel_faults[number], gave_up);
        }
        return FAILED;
    }
    return result_of(f, &slots);
}
