// A pool as a frame shows it, as in frame/shown.rs: part of the way through the step, and stretched.

const POSITION = 0u;
const PREVIOUS = 3u;
const VELOCITY = 6u;
const SPIN = 9u;
const ROLL = 12u;
const ID = 13u;
const LEG = 14u;
const LEG_STEP = 15u;
const LEG_AGE = 16u;
const ENDED_AT = 17u;
// These are blended, and each has its earlier value so many columns on.
const LOOKS = 18u;
const SIZE = 18u;
const SCALE = 19u;
const COLOR = 22u;
const ALPHA = 25u;
const FRAME = 26u;
const ANGLE = 27u;
const ROTATION = 28u;
const EARLIER = 14u;
const TAU = 6.283185307;

fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u; }
fn is_normal(x: f32) -> bool { return is_finite(x) && (bitcast<u32>(x) & 0x7f800000u) != 0u; }
fn four_at(column: u32, row: u32) -> vec4f { return vec4f(vector_at(column, row), number_at(column + 3u, row)); }
fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f { return select(otherwise, v / length(v), is_normal(length(v))); }
fn seconds_since(column: u32, row: u32) -> f32 { return f32(bitcast<i32>(given.step - word_at(column, row))) * given.dt; }
fn age(row: u32) -> f32 { return seconds_since(LEG_STEP, row) + number_at(LEG_AGE, row); }

fn look(column: u32, row: u32) -> f32 {
    let now = number_at(column, row);
    // The shaders that draw turn these back by their own rates.
    if given.lag == 0.0 || (column == ANGLE && given.rolls != 0u) || (column >= ROTATION && given.spins != 0u) { return now; }
    let then = number_at(column + EARLIER, row);
    var back = then - now;
    if !is_finite(back) || (column == FRAME && abs(back) > 1.5) { return now; }
    if column == ANGLE { back -= TAU * floor(back / TAU + 0.5); }
    if column >= ROTATION && dot(four_at(ROTATION, row), four_at(ROTATION + EARLIER, row)) < 0.0 { back = -then - now; }
    return now + back * given.lag;
}

fn look_vector(column: u32, row: u32) -> vec3f { return vec3f(look(column, row), look(column + 1u, row), look(column + 2u, row)); }

fn rotation(row: u32) -> vec4f {
    let stored = vec4f(look_vector(ROTATION, row), look(ROTATION + 3u, row));
    return select(vec4f(0.0, 0.0, 0.0, 1.0), stored / length(stored), is_normal(length(stored)));
}

fn way_back(row: u32) -> vec3f { return vector_at(PREVIOUS, row) - vector_at(POSITION, row); }

fn velocity(row: u32) -> vec3f {
    let own = vector_at(VELOCITY, row);
    return select(-way_back(row) / given.dt, own, is_normal(dot(own, own)));
}

// Its size along each of its axes.
fn extent(row: u32) -> vec3f {
    let size = look(SIZE, row);
    var scale = look_vector(SCALE, row);
    if given.stretch != 0.0 {
        let added = given.stretch * length(velocity(row)) / size;
        scale.y += select(0.0, added, is_finite(added));
    }
    return scale * size;
}
