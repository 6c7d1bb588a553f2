// A sprite's record, as in frame/sprites.rs.
if !begin_row(i) { return; }
let back = halves_and_index(way_back(i), given.style);
let size = extent(i);
put_words(0u, vec4u(bitcast<vec3u>(vector_at(POSITION, i)), back.x));
put_words(4u, vec4u(back.y, four_halves(look_vector(COLOR, i), look(ALPHA, i)), halves(size.x, size.y)));

var turn = vec4u(0u);
var more = vec4u(0u);
if given.turns != 0u {
    var axis = vec4f(0.0);
    if given.alignment == 2u { axis = rotation(i); }
    if given.alignment == 1u || given.alignment == 4u { axis = vec4f(unit_or(velocity(i), vec3f(0.0)), 0.0); }

    let frame = look(FRAME, i);
    let whole = select(0, i32(clamp(floor(frame), -2e9, 2e9)), is_finite(frame) || abs(frame) > 0.0) + vec2i(0, 1);
    let count = vec2u(given.cells);
    // The remainder of a negative number differs among drivers.
    let wrapped = select(vec2u(whole) % count, count - 1u - vec2u(-1 - whole) % count, whole < vec2i(0));
    var cells = select(vec2u(clamp(whole, vec2i(0), vec2i(count) - 1)), wrapped, given.loops != 0u);
    if given.is_smoke != 0u { cells.x = select(min(word_at(ID, i), given.cells - 1u), word_at(ID, i) % given.cells, given.loops != 0u); }

    var angle = look(ANGLE, i);
    angle = select(0.0, select(angle, angle - TAU * trunc(angle / TAU), abs(angle) > 8.0), is_finite(angle));
    turn = vec4u(four_halves(axis.xyz, axis.w), bitcast<u32>(angle), half(number_at(ROLL, i) * given.dt) | (cells.x << 16u));
    more = vec4u(given.first_row + i, select(0u, half(fract(frame)) | (cells.y << 16u), given.blends != 0u), 0u, 0u);
}
put_words(8u, turn);
put_words(12u, more);
end_record(i);
