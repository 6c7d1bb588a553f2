//! Loops of any length compile, and keep their meaning.

use crate::common::patient;
use crate::modes::{
    assert_all_compile, assert_compiles, assert_modes_agree, backends, milder_on_wgsl, with_particles,
    with_process,
};

#[test]
fn numeric_loops() {
    assert_all_compile(
        "local N = 700",
        &[
            "local sum = 0 for i = 1, N do sum += i * p.a end p.b = sum",
            "for i = 1, p.id do p.b += 1 end",
            "for i = p.id, 1, -3 do p.b = i end",
            &format!("for i = 0, {}, 1 / (p.id + 1) do p.size = i end", milder_on_wgsl(1.0, 1.001)),
            "for i = 1, 9, p.flag and 2 or -1 do p.b += i end for i = 1, 0 / 0 do p.b = -1 end",
            "for i = 1, fx.time * 100 do p.b += dt end",
            "local sum = vector.zero for i = 1, N do sum += vec3(i, 1, 0) end p.v = sum * p.a",
            "for i = 1, N do i = i * 2 p.b = i end",
            "if p.flag then for i = 1, N do p.size += 1 end else p.b = 3 end",
            "local n = 0 for i = 1, p.id % 7 do for j = i, 40 do for k = 1, 2 do n += j * k end end end p.b = n",
            "local n = 0 for i = 1, 30 do for j = 1, 30 do for k = 1, 3 do n += (i * p.id + j + k) % 5 end end end p.b = n",
        ],
    );
}

#[test]
fn loops_that_a_condition_ends() {
    assert_all_compile(
        "local MAX = 100",
        &[
            "local x, n = p.a, 0 while x < 4 and n < MAX do x, n = x * x + 0.26, n + 1 end p.b = n",
            "local n, steps = p.id + 1, 0 while n ~= 1 do n = n % 2 == 0 and n // 2 or 3 * n + 1 steps += 1 end p.b = steps",
            "local x, y repeat x, y = math.random() * 2 - 1, math.random() * 2 - 1 until x * x + y * y < 0.1 p.v = vec3(x, y, math.random())",
            "repeat local d = random.in_sphere() p.v = d until d.y > 0.5",
            "local a, b = 0, 1 while b < p.id * 1000 do a, b = b, a + b end p.b = a",
            "local on, n = false, 0 while n < p.id do on = not on n += 1 end p.flag = on",
            "local q = quat.identity for i = 1, p.id do q *= quat.euler(0.1, 0, 0) end p.q = q",
            "while p.b < p.id do p.b += 0.75 end",
        ],
    );
}

#[test]
fn break_continue_and_return() {
    assert_all_compile(
        "local function root(n) for i = 1, math.huge do if i * i > n then return i - 1, 'found' end end end
        local function divisor(n) for i = 2, n - 1 do if n % i == 0 then return i end end end",
        &[
            "local last for i = 1, 99 do if i % 3 == 0 then continue end if i > p.id then break end last = i end p.b = last or -1",
            "for i = 1, 99 do if i == p.id then return end p.b += 1 end p.size = 5",
            "local r, word = root(p.id) p.b = r + #word + (divisor(p.id) or 0.5)",
            "for i = 1, 50 do for j = 1, 50 do if i * j == p.id + 60 then p.v = vec3(i, j, 0) return end if j > i then break end end end",
            "local n = 0 while true do n += 1 if math.random() < 0.1 then break end if n % 2 == 0 then continue end p.b += 1 end p.size = math.random()",
            "for i = 1, 3 do local n = 0 repeat n += 1 if n == 2 then continue end p.b += i until n >= p.id % 5 end",
            "for i = 1, 40 do if i > 35 and p.id == i then p:kill() end end",
        ],
    );
}

#[test]
fn what_a_loop_carries_may_change_its_type() {
    assert_all_compile(
        "local a, b = { k = 1 }, { k = 2 }",
        &[
            "local x = p.a for i = 1, p.id % 4 do x = type(x) == 'number' and vector.one * x or x.y + 1 end p.v = vector.one * x",
            "local state = 'rest' for i = 1, p.id do state = state == 'rest' and 'run' or state == 'run' and 'jump' or 'rest' end p.b = #state",
            "local x, y = a, b for i = 1, p.id do x, y = y, x end p.b = x.k",
            "local t = { sum = 0 } for i = 1, p.id do t.sum += i if i == 9 then t.extra = p.a end end p.b = t.sum + (t.extra or 0)",
            "local at = { x = p.a, y = 0 } for i = 1, p.id do at = { x = at.y + 1, y = at.x } end p.v = vec3(at.x, at.y, 0)",
            "local n = 0 local function count() n += 1 end for i = 1, p.id do count() end p.b = n",
            "local function find() for i = 1, 99 do if i > p.id then return { at = i }, function() return i * 2 end end end end local t, f = find() p.b = t.at + f()",
        ],
    );
}

#[test]
fn iterators() {
    assert_all_compile(
        "local function range(n) local i = 0 return function() i += 1 if i <= n then return i end end end
        local function squares(n, i) if i < n then return i + 1, i * i end end
        local odd = setmetatable({}, { __iter = function() return squares, 7, 0 end })",
        &[
            "for i in range(p.id) do p.b += i end",
            "for i, square in squares, p.id % 9, 0 do p.b += i + square end",
            "local _, _, start = ipairs({}) local _, _, none = pairs({}) p.b = start + (none or 1)",
            "for _, square in odd do p.b += square end",
            "for i, x in ipairs { 1, p.flag and 2 or nil, 3 } do p.b += x end",
        ],
    );
}

#[test]
fn a_loop_that_fills_its_own_table_is_unrolled() {
    assert_all_compile(
        "local N = 50",
        &[
            "local best = { d = 99 } for i = 1, N do if i == p.id then best = { d = i } elseif i > 45 + p.a then break end end best.d *= 2 p.b = best.d",
            "local t = {} for i = 1, N do t[i] = i * p.a end p.b = t[p.id + 1] + #t",
            "local t, i = {}, 0 while i < 5 do i += 1 table.insert(t, i) end for k = 1, p.id % 6 do p.b += t[k] end",
        ],
    );
}

/// The sum of 1 to n is n(n + 1) / 2, whichever lanes of a batch leave first.
#[test]
fn particles_keep_their_own_values_as_others_leave() {
    let body = "local n = (p.id * 7919) % 13 == 0 and p.id % 900 or p.id % 3
        local sum = 0 for i = 1, n do for _ = 1, i % 2 + 1 do sum += i / (i % 2 + 1) end end p.b, p.size = sum, n";
    let script = with_particles(2500, "", body);
    for backend in backends() {
        let [sums, counts] = ["b", "size"].map(|name| backend.values(&script, 1, name));
        assert!(counts.iter().any(|&n| n > 800.0));
        assert_eq!(sums, counts.iter().map(|n| n * (n + 1.0) / 2.0).collect::<Vec<_>>());
    }
}

/// Near the set's edge the count of turns is chaotic, so it agrees only if every number is an f64.
#[test]
fn a_mandelbrot_takes_the_same_turns() {
    let body = "local cx, cy, x, y, n = -0.7436 + p.position.x / 100, 0.1318 + p.position.y / 100, 0, 0, 0
        while x * x + y * y <= 4 and n < 3000 do x, y, n = x * x - y * y + cx, 2 * x * y + cy, n + 1 end p.b = n";
    let script = with_particles(600, "", &body.replace("3000", milder_on_wgsl("3000", "200")));
    assert_compiles(&script, 0.05);
    assert!(assert_modes_agree(&script, 1, 0.0));
}

/// The interpreter takes over from the tape for these.
#[test]
fn a_few_particles_in_a_long_loop() {
    let body = "local sum = 0 for i = 1, p.id % 300 == 0 and 5000 or 2 do sum += i end p.b += sum";
    for count in [1, 700] {
        let script = with_particles(count, "", body);
        assert_compiles(&script, 0.2);
        assert!(assert_modes_agree(&script, 12, 0.0));
    }
}

#[test]
fn pairs_over_its_own_table_keeps_luaus_order() {
    for body in [
        "local t = {} for i = 1, 9 do if (p.id + i) % 3 == 0 then t[i] = i end end for _, x in t do p.b = p.b * 10 % 1000 + x end",
        "local t = { 1, 2, 3 } for i, x in pairs(t) do if i == 3 then t[4] = 3 end p.b += x end",
    ] {
        assert!(assert_modes_agree(&with_process("", body), 2, 0.0));
    }
}

#[test]
fn emits_keep_their_order() {
    let top = "local kids = fx.emitter { name = 'kids', init = { lifetime = 0.05 } }";
    let body = "kids:emit(1, { size = -1 }) for i = 1, p.id % 5 do kids:emit(1, { size = i }) kids:emit(i % 2) end kids:emit(1, { size = -2 })";
    assert_all_compile(top, &[body]);
}

#[test]
fn an_endless_loop_ends_with_its_line() {
    let top = "local kids = fx.emitter { name = 'kids' }";
    for body in [
        "\n while true do end",
        "\n while p.id == 7 do p.b += 1 end",
        "\n repeat p.b = math.random() until p.b > 1",
        "\n for i = 1, math.huge do for j = 1, 99 do p.b += j end end",
        "\n while true do kids:emit(0) end",
    ] {
        let mut options = patient();
        // The last is handed to the interpreter first, for making too many reports.
        options.limits.seconds = if body.contains("emit") { 3.0 } else { 0.3 };
        for backend in backends() {
            let fault = backend.run(&with_process(top, body), 1, options.clone()).state.unwrap_err();
            assert!(fault.starts_with("main.lua:7: ") && fault.contains("time limit"), "{body}: {fault}");
        }
    }
}
