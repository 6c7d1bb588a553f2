//! Every operation against Luau's own, on NaN, infinities, zeros and negatives.

use crate::modes::{assert_compiles, assert_modes_agree, milder_on_wgsl};

/// One particle for each pair of awkward values, with one attribute for each expression.
fn check(expressions: &[&str], tolerance: f32) {
    let attributes: String = (0..expressions.len()).map(|at| format!("r{at} = 0, ")).collect();
    let results: String = expressions
        .iter()
        .enumerate()
        .map(|(at, expression)| format!("p.r{at} = number({expression})\n"))
        .collect();
    let infinities = milder_on_wgsl("math.huge, -math.huge,", "");
    let script = format!(
        "local values = {{ 0, -0, 1, -1, 0.5, -0.5, 2, -2, 2.5, -2.5, 3, -7, 0.125, 10, 100.25, {infinities} 0 / 0 }}
        local function number(x) return if x == true then 1 elseif x == false then 0 else x end
        local emitter = fx.emitter {{
          attributes = {{ a = 0, b = 0, {attributes} }},
          init = function(p)
            local a, b = p.a, p.b
            local u, v = vec3(a, b, 1), vec3(b, 2, a)
            {results}
          end,
        }}
        for _, a in values do for _, b in values do emitter:emit(1, {{ a = a, b = b }}) end end"
    );
    assert_compiles(&script, 0.1);
    assert!(assert_modes_agree(&script, 1, tolerance));
}

#[test]
fn operators_are_exact() {
    check(
        &[
            "a + b",
            "a - b",
            "a * b",
            "a / b",
            "a // b",
            "a % b",
            "-a",
            "1 / -a",
            "a ^ 2",
            "a * 1",
            "1 / (a + 0)",
            "1 / (a - 0)",
            "a * 0",
        ],
        0.0,
    );
    check(
        &[
            "a < b",
            "a <= b",
            "a > b",
            "a >= b",
            "a == b",
            "a ~= b",
            "not (a < b)",
            "a ~= a",
            "not a",
            "a and b",
            "a or b",
        ],
        0.0,
    );
    check(
        &[
            "a < b and a or b",
            "a < b and b < 1 or a == 2",
            "(a < b) == (b < 1)",
            "a == nil",
            "a == 'a'",
            "u == v",
            "u ~= u",
        ],
        0.0,
    );
}

#[test]
fn an_f32_meets_an_f64_as_it_does_in_the_interpreter() {
    let comparisons = ["<", "<=", ">", ">=", "==", "~="].into_iter().flat_map(|op| {
        ["0.1", "0.7", "0.5"]
            .into_iter()
            .flat_map(move |x| [format!("(u * {x}).x {op} {x}"), format!("{x} {op} (u * {x}).x")])
    });
    check(&comparisons.collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>(), 0.0);
}

#[test]
fn math_is_exact_where_it_can_be() {
    let unary =
        ["abs", "floor", "ceil", "round", "sign", "sqrt", "isnan", "isinf", "isfinite", "modf", "frexp"]
            .map(|name| format!("(math.{name}(a))"));
    check(&unary.each_ref().map(String::as_str), 0.0);
    check(
        &[
            "select(2, math.modf(a))",
            "select(2, math.frexp(a))",
            "math.min(a, b)",
            "math.max(a, b)",
            "math.min(a, b, 1)",
            "math.fmod(a, b)",
        ],
        0.0,
    );
    check(
        &["math.clamp(a, -1, 2)", "math.lerp(a, 3, b)", "math.ldexp(a, 3.5)", "math.map(a, 0, 2, b, 5)"],
        0.0,
    );
}

#[test]
fn math_is_within_rounding_elsewhere() {
    let unary = ["sin", "cos", "tan", "asin", "acos", "atan", "tanh", "exp", "log", "log10", "deg", "rad"]
        .map(|name| format!("math.{name}(a)"));
    check(&unary.each_ref().map(String::as_str), 1e-6);
    check(
        &[
            "a ^ b",
            "math.pow(a, b)",
            "math.atan2(a, b)",
            "math.log(a, b)",
            "math.sinh(a)",
            "math.cosh(a)",
            "math.log(a, 2)",
        ],
        1e-6,
    );
    check(
        &[
            "math.noise(math.clamp(a == a and a or 0, -300, 300) * 0.375, 0.3, 7.125)",
            "math.noise(p.id * -0.375, p.id * 0.125)",
        ],
        1e-5,
    );
}

#[test]
fn vectors_are_exact() {
    let vectors = [
        "u + v",
        "u - v",
        "u * v",
        "u / v",
        "u // v",
        "u * b",
        "b * u",
        "u / b",
        "b / u",
        "-u",
        "u * 0.1",
        "u:cross(v)",
        "u:normalize()",
        "u:lerp(v, b)",
        "vector.abs(u)",
        "vector.floor(u)",
        "vector.ceil(u)",
        "vector.sign(u)",
        "vector.min(u, v)",
        "vector.max(u, v)",
        "vector.cross(u, v)",
        "vector.normalize(u)",
        "vector.lerp(u, v, b)",
        "vector.clamp(u, -vector.one, vector.one)",
        "vector.create(a, b)",
        "quat.euler(a, b, 1) * v",
        "quat.look(u, v):inverse() * vector.one",
        "quat.axis_angle(u, b):slerp(quat.identity, a) * quat.look(v) * vector.one",
        "noise.curl(u)",
        "hsv(a, b, 1)",
        "rgb(a, b, 0.5)",
    ];
    let components: Vec<String> =
        vectors.iter().flat_map(|vector| ["x", "y", "z"].map(|axis| format!("({vector}).{axis}"))).collect();
    check(&components.iter().map(String::as_str).collect::<Vec<_>>(), 0.0);
    check(
        &[
            "u:length()",
            "u:dot(v)",
            "u:distance(v)",
            "vector.magnitude(u)",
            "vector.dot(u, v)",
            "noise.perlin(a, b)",
            "noise.simplex(u)",
        ],
        0.0,
    );
    check(
        &[
            "ease.linear(a)",
            "ease.quad_in_out(a)",
            "ease.elastic_out(a / 4)",
            "ease.bounce_in(a / 4)",
            "ease.back_in_out(a / 4)",
        ],
        0.0,
    );
}

#[test]
fn random_draws_are_the_same_bits() {
    check(
        &[
            "math.random()",
            "math.random(6)",
            "math.random(-3, 1e9) % 1000",
            "random.between(0.1, 0.7)",
            "random.between(u, v).y",
        ],
        0.0,
    );
    check(
        &[
            "random.on_sphere().x",
            "a < b and random.in_sphere().y or 0",
            "random.rotation().w",
            "math.random()",
        ],
        0.0,
    );
}

#[test]
fn ids_stay_exact_past_the_precision_of_an_f32() {
    let script = "
        local emitter = fx.emitter {
          capacity = 50,
          attributes = { a = 0, b = 0, c = 0, d = 0 },
          init = function(p)
            p.a, p.b, p.c = p.id % 7, (p.id // 3) % 2 == 0 and 1 or 0, p.id - 6e9
            p.d = math.floor(math.sin(p.id * 0.1) * 100) + math.random()
          end,
        }
        fx.run(function()
          emitter:emit(6e9)
          fx.wait(0.05)
          emitter:clear()
          emitter:emit(50)
        end)";
    assert_compiles(script, 0.1);
    let state = crate::modes::INTERPRETER.run(script, 6, Default::default()).state.unwrap();
    let id = 6_000_000_007_u64;
    assert_eq!(state[&("emitter1".to_owned(), id, "a".to_owned())], [(id % 7) as f32]);
    assert!(assert_modes_agree(script, 6, 0.0));
}
