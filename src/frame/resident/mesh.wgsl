// A particle's instance, as in frame/meshes.rs: among the solids, or else among those that are blended.
if !begin_row(i) { return; }
let scale = extent(i);
let alpha = look(ALPHA, i);
let is_opaque = given.can_be_solid != 0u && alpha >= 1.0;
let is_seen = is_finite(scale.x) && is_finite(scale.y) && is_finite(scale.z) && (alpha > 0.0 || given.has_pixel != 0u);
if !(is_seen && select(!is_opaque || given.is_patchy != 0u, is_opaque, given.is_solid != 0u)) { return; }

var own = rotation(i);
if given.alignment == 4u {
    let heading = unit_or(velocity(i), vec3f(0.0, 1.0, 0.0));
    let arc = select(normalize(vec4f(heading.z, 0.0, -heading.x, 1.0 + heading.y)), vec4f(0.0, 0.0, -1.0, 0.0), heading.y < -0.99999976);
    own = vec4f(arc.w * own.xyz + own.w * arc.xyz + cross(arc.xyz, own.xyz), arc.w * own.w - dot(arc.xyz, own.xyz));
}
var turn = vector_at(SPIN, i) * given.dt;
let angle = look(ANGLE, i);
if angle != 0.0 && is_finite(angle) {
    let reduced = (angle - TAU * round(angle / TAU)) / 2.0;
    let sine = sin(reduced);
    let cosine = cos(reduced);
    own = own * cosine + vec4f(own.y, -own.x, own.w, -own.z) * sine;
    turn = vec3f(turn.xy * (1.0 - 2.0 * sine * sine) + vec2f(turn.y, -turn.x) * (2.0 * sine * cosine), turn.z);
}
turn.z += number_at(ROLL, i) * given.dt;

// An alpha of 2 says that its opaque parts are among the solids.
let color = four_halves(look_vector(COLOR, i), select(select(min(alpha, 1.0), 2.0, is_opaque), alpha, given.is_solid != 0u));
put_words(0u, vec4u(bitcast<vec3u>(vector_at(POSITION, i)), given.style));
put_word(4u, given.first_row + i);
put_words(5u, bitcast<vec4u>(own));
put_words(9u, vec4u(bitcast<vec3u>(scale), color.x));
put_words(13u, vec4u(color.y, four_halves(way_back(i), turn.x), halves(turn.y, turn.z)));
end_record(i);
