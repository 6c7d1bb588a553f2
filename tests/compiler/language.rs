//! Each part of the language compiles, and keeps its meaning.

use crate::modes::{assert_all_compile, assert_compiles_faithfully, shared_fault, with_process};

fn check(bodies: &[&str]) {
    assert_all_compile("", bodies);
}

#[test]
fn locals_and_assignment() {
    check(&[
        "local x, y, z = p.a, 2 x, y = y, x p.b = x * 10 + y + (z or 5)",
        "local x = p.a do local x = x * 2 p.b = x end p.v = vec3(x, 0, 0)",
        "p.a, p.b = p.b, p.a",
        "local x: number = p.a :: number x += 1 x *= 2 x -= 0.5 x /= 4 x //= 0.25 x %= 3 x ^= 2 p.b = x p.v += vector.one",
        "p.b = 0x10 + 0b11 + 1_000 + 1e-2 + .5",
        "p.size = 0.1 p.flag = p.size == 0.1",
        "p.scale = p.a p.color = p.flag and '#ff8800' or '#08f'",
    ]);
}

#[test]
fn branches_and_early_returns() {
    check(&[
        "if p.a < -1 then p.b = 1 elseif p.a < 1 then p.b = 2 else p.b = 3 end",
        "if p.a < 0 then return end p.b += 1 if p.flag then p.size = 3 return end p.size = 4",
        "local x if p.flag then x = 1 else x = 2 end p.b = x",
        "local x if p.flag then x = p.a end if x then p.b = x * 2 else p.b = -1 end",
        "local x = p.flag and p.position or p.a p.v = vector.one * x",
        "local x = p.a > 0 and p.flag p.b = x and 1 or x == false and 2 or 3",
        "p.b = if p.a < 0 then -1 elseif p.flag then 0 else 1 if 0 then p.size = 2 end",
        "local name = p.flag and 'size' or 'alpha' p[name] = 0.25 p.b = #name",
        "if p.a > 100 then error('never ' .. p.id) end assert(p.a < 100, 'never') p.b = 1",
    ]);
}

#[test]
fn loops() {
    check(&[
        "for i = 1, 5 do p.b += i * p.a * dt end",
        "for i = 10, 1, -2.5 do if i < p.a * 3 then break end p.b = i end for i = 1, 0 do p.b = 99 end",
        "local n = 0 for i = 1, 6 do if (i + p.id) % 3 == 0 then continue end for j = 1, i do if j > p.a then break end n += 1 end n += 10 end p.b = n",
        "for i = 1, 4 do if p.id % 4 == i then p.b = i return end end p.b = -1",
        "local sum = 0 for i, x in ipairs { 3, p.a, 5 } do sum += i * x end for _, x in { 1, 2 } do sum += x end p.b = sum",
        "local i = 0 while i < 5 and i < p.a do i += 1 end p.b = i repeat local done = i > 0 or true i += 1 until done p.size = i",
        "local fs = {} for i = 1, 3 do fs[i] = function() return i end end p.b = fs[1]() * 100 + fs[3]()",
    ]);
}

#[test]
fn functions_and_closures() {
    let top = "local function one() return 1 end local function two(x) return x, x * 2 end local three = function() return 3 end
        local function scaled(by) return function(x) return x * by end end local double, triple = scaled(2), scaled(3)
        function factorial(n) return n <= 1 and 1 or n * factorial(n - 1) end
        local function sum(...) local total = 0 for i = 1, select('#', ...) do total += (select(i, ...)) end return total end
        local Wind = {} Wind.__index = Wind function Wind:at(x) return self.strength * x end local wind = setmetatable({ strength = 4 }, Wind)";
    for body in [
        "local a, b = two(p.a) p.b = one() + a + b + three() + (two(5))",
        "p.b = double(p.a) + triple(p.a) + factorial(5) + sum(1, two(p.a)) + wind:at(p.a) + sum(table.unpack { 1, 2 })",
        "local n = 0 local function count() n += 1 end count() if p.flag then count() end p.b = n",
        "local function sign(x) if x < 0 then return -1, 'low' end return 1 end local s, why = sign(p.a) p.b = why and s * 2 or s",
        "local f = p.flag and double or math.abs p.b = f(p.a)",
        "local function finish(q) q.b = 7 if q.flag then q:kill() end end finish(p)",
    ] {
        assert_compiles_faithfully(&with_process(top, body));
    }
}

#[test]
fn tables_of_its_own() {
    check(&[
        "local t = { x = p.a, 4, 5 } t.y = t.x * 2 if p.flag then t[1] = 9 end p.b = t.y + t[1] + #t + (t.z or 0)",
        "local t = { 10, 20, 30 } p.b = t[p.id % 5] or -1",
        "local t = {} for i = 1, 3 do table.insert(t, i * p.a) end local u = t u[2] = 0 p.b = t[1] + t[2] + t[3]",
        "local t = {} for i = 1, 6 do if p.id % i == 0 then t[#t + 1] = i end end for _, x in ipairs(t) do p.b += x end p.size = #t + select('#', unpack(t))",
        "local t = { [0] = 9 } for i = 1, 3 do if p.id % 3 >= i then table.insert(t, p.a) end end for i = 0, #t do p.b += t[i] end",
        "local counts = table.create(4, 0) for i = 1, 50 do local k = math.random(4) counts[k] += 1 end p.v = vec3(unpack(counts))",
        "local t = p.flag and { x = 1 } or { x = 2, y = 3 } t.x += 1 p.b = t.x + (t.y or 0)",
        "p.b = (type(p.a) == 'number' and 1 or 0) + (type(p.v) == 'vector' and 2 or 0) + (typeof(p.q) == 'quat' and 4 or 0)",
    ]);
}

#[test]
fn lists_by_a_particles_own_index() {
    let top = "local sizes, places, turns, names = { 3, 1, 4, 1.5 }, { vector.one, vector.zero }, { quat.identity, quat.euler(1, 2, 3) }, { '#f00', '#0f0' }
        local rows, sparse, mixed, long = { { w = 2, on = true }, { w = 5, on = false, extra = 7 } }, { [0] = 8, [2] = 9 }, { 1, false, 3 }, {}
        for i = 1, 5000 do long[i] = { at = vec3(i, 0, 0) } end
        local ball, moves = mesh.octahedron(), { math.sin, math.cos, function(x) return -x end }";
    for body in [
        "p.b = sizes[p.id % #sizes + 1] p.v = places[p.id % 2 + 1] p.q = turns[p.id % 2 + 1] p.color = names[p.id % 2 + 1]",
        "p.b = (sizes[p.id % 7 - 1] or -1) + (sizes[p.id / 2] or 0) + (sparse[p.id % 3] or 0) + (mixed[p.id % 4] or 20)",
        "local row = rows[p.id % 2 + 1] p.b = row.w + (row.extra or 0) p.flag = row.on",
        "p.b = #typeof(ball) + #typeof(p) * 10 + #type(ball) * 100",
        "p.v = long[math.random(#long)].at p.b = moves[p.id % 3 + 1](p.a)",
        "local a, b, c = ball:triangle(p.id % ball.triangle_count + 1) p.v = ball:vertex(a) + ball:normal(b) * c p.position, p.direction = ball:sample()",
    ] {
        assert_compiles_faithfully(&with_process(top, body));
    }
}

#[test]
fn every_hook_with_kinds_legs_and_children() {
    assert_compiles_faithfully(
        "local tint = { red = '#f00', blue = '#00f' }
        local sparks = fx.emitter { name = 'sparks', kinds = { fx.kind { name = 'a' }, fx.kind { name = 'b' } }, attributes = { parent = 0 } }
        local red = fx.kind { name = 'red', ease = function(t) return t * t end, target = function(p) return { size = p.leg + p.to.alpha } end }
        local blue = fx.kind { name = 'blue', init = function(p) return { size = { 1, 2 }, spin = p.id % 2 == 0 and vector.one or nil } end }
        fx.emitter {
          rate = 100,
          kinds = { red, blue },
          select = function(p)
            if p.id % 5 == 0 then return nil elseif p.id % 5 == 1 then return red elseif p.id % 5 == 2 then return 'blue' end
            return math.random(2)
          end,
          init = { lifetime = 0.125, function(p) p.color = tint[p.kind] p.velocity = random.on_sphere() end },
          ease = function(t) return 1 - (1 - t) ^ 3 end,
          target = function(p) if p.kind == 'red' then return { alpha = 0.5, color = { '#fff', '#000' } } end end,
          process = {
            function(p) if p.id % 7 == 0 and p.age > 0.05 then p:kill() sparks:emit(1, { parent = -p.id }) end end,
            function(p) p.angle = p.from.size + (p.to.size or 0) + p.previous.x + p.progress end,
            spawn { emitter = sparks, rate = 20, values = function(p) return { parent = p.id, velocity = random.in_sphere() } end },
          },
          complete = function(p)
            if p.leg < 2 and not p.killed then return p:restart(p.kind == 'red' and 0.25 or nil) end
            sparks:emit(p.id % 3, { position = p.position, parent = p.id, size = { 1, 2 }, kind = p.id % 2 == 0 and 'b' or nil })
          end,
        }",
    );
}

#[test]
fn errors_read_the_same() {
    for (body, cause) in [
        ("if p.id == 33 and p.age > 0.1 then error('too old: ' .. p.id) end", "too old: 33"),
        ("p.b = ({ 1, 2 })[p.id % 3 + 1] + 1", "nil"),
        ("if p.age > 0.1 then p.sise = 1 end", "did you mean 'size'"),
        ("if p.age > 0.1 then p.size = p.v end", "must be a number"),
        ("p.lifetime = math.sqrt(p.a)", "NaN"),
        ("p.b = math.clamp(1, p.a, 0)", "clamp"),
        ("p.b = math.random(p.a)", "no whole number"),
        ("p.position.y = 0", "vec3("),
        ("p:restart()", "only in complete"),
    ] {
        let fault = shared_fault(&with_process("", body), 30);
        assert!(fault.starts_with("main.lua:6: ") && fault.contains(cause), "{fault}");
    }
}
