//! A hook can read any table from outside, by any key, in place.

use crate::common::patient;
use crate::modes::{
    TAPE, assert_all_compile, assert_compiles_faithfully, assert_modes_agree, shared_fault, with_process,
};

#[test]
fn lists_grids_and_sets() {
    let top = "local from_zero, grid, primes, halves = {}, {}, {}, { [0.5] = 1, [-3] = 2, [1e10] = 3 }
        for i = 0, 999 do from_zero[i] = i * i end
        for y = 1, 60 do grid[y] = {} for x = 1, y do grid[y][x] = x * 100 + y end end
        for _, n in ipairs { 2, 3, 5, 7, 11, 13, 31, 1009 } do primes[n] = true end";
    assert_all_compile(
        top,
        &[
            "p.b = from_zero[p.id * 25 % 1000] + #from_zero",
            "p.b = grid[p.id + 1][p.id % 7 + 1] or -1 p.size = #grid[p.id + 1]",
            "local row = grid[p.id * 2] p.b = row and row[1] or -1",
            "p.flag = primes[p.id] == true p.b = primes[p.id + 1000] and 1 or 0",
            "p.b = (halves[p.id / 2] or 0) + (halves[-p.id] or 0) + (halves[p.id * 1e9] or 0) + (halves[0 / 0 * p.a] or 0)",
            "for y, row in ipairs(grid) do if y > p.id then break end for _, cell in ipairs(row) do p.b += cell % 3 end end",
            "local n = 0 for key, value in pairs(from_zero) do n = (n * 3 + key + value * p.id) % 1009 end p.b = n",
            "local n = 0 for key in grid[p.id + 1] do n += key end p.b = n p.flag = next(grid[p.id + 1]) == nil",
        ],
    );
}

#[test]
fn records_with_missing_and_mixed_fields() {
    let top = "local bodies, names = {}, { 'rock', 'ice', 'gas' }
        local density, shapes = { rock = 5, ice = 1 }, { rock = math.sin, ice = math.cos, gas = function(x) return -x end }
        for i = 1, 400 do
          bodies[i] = { at = vec3(i, 0, 1), mass = i % 3 > 0 and i or nil, sort = names[i % 3 + 1], pair = { i, -i, 7 },
            spin = quat.euler(i, 0, 0), mixed = i % 2 == 0 and i or i % 3 == 0 and vector.one or i % 5 == 0 }
        end
        for i, body in bodies do body.next = bodies[i + 7] end";
    assert_all_compile(
        top,
        &[
            "local body = bodies[p.id * 9 + 1] p.v, p.b, p.q = body.at, body.mass or -1, body.spin",
            "local mixed = bodies[p.id + 1].mixed p.b = type(mixed) == 'number' and mixed or type(mixed) == 'vector' and -1 or mixed and -2 or -3",
            "local sort = bodies[p.id + 1].sort p.b = (density[sort] or 0) + #sort + shapes[sort](p.a) p.flag = sort == 'ice'",
            "local x, y, z, w = table.unpack(bodies[p.id + 1].pair) p.v = vec3(x, y, z + (w or 0))",
            "local own = { rock = p.a, gas = 2 } p.b = own[bodies[p.id + 1].sort] or 0",
            "local best, least for _, body in ipairs(bodies) do local d = math.abs(body.at.x - p.id * 7.3) if not least or d < least then best, least = body, d end end p.v = best.at",
            "local body = bodies[p.id + 1] while body do p.b += body.mass or 0 body = body.next end",
            "local body = bodies[1] for i = 1, p.id do body = body.next end p.v = body.at",
            "local own = bodies[p.id + 1] for _, other in ipairs(bodies) do if other ~= own and other ~= bodies[2] then p.b += 1 end end",
            "for key, value in pairs(bodies[p.id + 1]) do if key == 'mass' then p.b = value end end",
        ],
    );
}

#[test]
fn lists_of_colours_and_of_attributes() {
    let top = "local palette = {} for i = 1, 300 do palette[i] = string.format('#%02x%02x80', i % 256, (i * 7) % 256) end
        local presets = { { size = { 1, 2 }, color = '#f00' }, { alpha = 0.5 } }";
    assert_all_compile(top, &["p.color = palette[p.id * 7 + 1] p.v = rgb(palette[math.random(#palette)])"]);
    assert_compiles_faithfully(&format!(
        "{top} fx.emitter {{ rate = 100, init = function(p) return presets[p.id % 2 + 1] end,
            target = function(p) return {{ color = {{ palette[p.id + 1], palette[p.id + 2] }} }} end }}"
    ));
    let fault = shared_fault(
        &with_process("local palette = { '#fff', 'red' }", "p.color = palette[p.id % 2 + 1]"),
        1,
    );
    assert!(fault.starts_with("main.lua:6: ") && fault.contains("\"red\""), "{fault}");
}

#[test]
fn lists_that_change_on_every_step() {
    let each_step = |top: &str, change: &str, body: &str| {
        let top = format!("{top} local n = 0 fx.on('step', function() n += 1 {change} end)");
        assert_compiles_faithfully(&with_process(&top, body));
    };
    each_step("local list = {}", "table.insert(list, n)", "for _, x in ipairs(list) do p.b += x end");
    each_step("local list = {}", "list[n] = { w = n }", "for i = 1, #list do p.b += list[i].w end");
    each_step("local list", "list = table.create(n % 7, vec3(n, 0, 0))", "for _, v in list do p.v += v end");
    each_step(
        "local set = {}",
        "set[n * 3], set[n * 3 - 9] = true, nil",
        "for key in pairs(set) do p.b += key end",
    );
    each_step(
        "local frames = {} for i = 1, 476 do frames[i] = { i, -i } end",
        "",
        "p.b += frames[n][p.id % 2 + 1]",
    );
    each_step(
        "local a, b = {}, { { w = 1 } }",
        "a, b = b, a",
        "for _, x in a do p.b += x.w end for _, x in b do p.b -= x.w * 3 end",
    );
    each_step("", "", "for _ = 1, n do p.b += 1 end");
    each_step(
        "local list = {}",
        "list[n] = n < 10 and n or n < 20 and vector.one or { 1 }",
        "local x = list[p.id] p.b += #type(x)",
    );
}

#[test]
fn large_tables_that_are_nearly_empty() {
    let top = "local lists = { table.create(5000, 1), table.create(5000, 1) }
        for n, list in lists do table.clear(list) list[n], list[n * 700], list[5000] = 1, 20, 300 end
        local far = table.create(5000) far[4000] = 1";
    assert_all_compile(
        top,
        &["for i, x in lists[p.id % 2 + 1] do p.b += i * x end", "for i in far do p.b += i end"],
    );
    assert!(assert_modes_agree(&with_process(top, "p.b = next(far)"), 2, 0.0));
}

#[test]
fn a_function_that_joins_a_list_is_called() {
    let top = "local moves = { math.sin, math.cos } fx.run(function() fx.wait(0.2) moves[3] = function(x) return x * 9 end end)";
    assert_all_compile(top, &["local move = moves[p.id % 3 + 1] if move then p.b += move(p.a) end"]);
}

#[test]
fn lists_whose_objects_are_made_anew() {
    let rolling = |item: &str| {
        format!("local Base, list, n = {{ get = function(self) return self.k end }}, {{}}, 0
            fx.on('step', function() n += 1 local k = n table.insert(list, {item}) if #list > 3 then table.remove(list, 1) end end)")
    };
    for item in ["{ get = function() return k end }", "setmetatable({ k = k }, { __index = Base })"] {
        assert_all_compile(
            &rolling(item),
            &["for _, o in list do p.b += o:get() end", "p.b += list[p.id % #list + 1]:get()"],
        );
    }
}

#[test]
fn what_only_a_small_table_allows() {
    assert_all_compile(
        "local rows, k = { { n = 2, [true] = 5 }, { n = 3, [false] = 7 } }, 2",
        &[
            "local t = {} for i = 1, rows[k].n do t[i] = p.a * i end p.b = t[2]",
            "p.b = rows[p.id % 2 + 1][p.flag] or 0",
        ],
    );
}

/// Code that no particle could reach when the hook was compiled may turn out to change what others read.
#[test]
fn a_side_effect_behind_a_new_item_is_seen_by_all() {
    for (list, item, test) in [
        ("{}", "1", "list[p.id]"),
        ("{ 1 }", "'x'", "type(list[p.id]) == 'string'"),
        ("{ true }", "false", "list[p.id] == false"),
        ("table.create(50, { 1 })", "{ 1, 2 }", "select(2, unpack(list[p.id]))"),
        ("table.create(50, {})", "setmetatable({}, {})", "getmetatable(list[p.id])"),
    ] {
        let top =
            format!("local list, seen = {list}, 0 fx.run(function() fx.wait(0.1) list[5] = {item} end)");
        assert!(assert_modes_agree(
            &with_process(&top, &format!("if {test} then seen += 1 end p.b += seen")),
            20,
            0.0
        ));
    }
}

/// The list takes 8 MiB of Lua's memory, and nothing else, however many read it. A GPU needs a copy.
#[test]
fn a_list_counts_once() {
    let script = "local list = table.create(500000, vector.one) fx.on('step', function() end)
        for i = 1, 50 do fx.emitter { bursts = { { count = 2 } }, process = function(p) p.position = list[p.id + i] end } end";
    let mut options = patient();
    (options.limits.memory_mib, options.limits.data_mib) = (12, 1);
    let before = crate::allocation::allocated();
    assert!(TAPE.run(script, 3, options).state.is_ok());
    assert!(crate::allocation::allocated() - before < 24 << 20);
}
