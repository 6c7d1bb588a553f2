//! Compiled code always sees the present values of whatever it reads.

use crate::modes::{assert_compiles_faithfully, with_process};

/// `change` runs part of the way through, and `body` adds up what it reads before and after.
fn check(top: &str, change: &str, body: &str) {
    assert_compiles_faithfully(&with_process(
        &format!("{top} fx.run(function() fx.wait(0.2) {change} end)"),
        body,
    ));
}

#[test]
fn numbers_vectors_and_booleans() {
    check("local k, on = 1, false", "k, on = 5, true", "p.b += on and k or -k");
    check("wind = vector.one", "wind = wind * 3", "p.v += wind");
    check("local state = { deep = { k = 2 } }", "state.deep.k = 7", "p.b += state.deep.k");
    check(
        "local box = fx.object { mesh = mesh.cube() }",
        "box.position = vector.one",
        "p.v += box.position p.b = fx.time + os.clock()",
    );
    check(
        "local other = fx.emitter { rate = 50 }",
        "other.position = vector.one",
        "p.v += other.position p.b += other.count + other.rate",
    );
    check(
        "local params = fx.params { k = 2, mode = { 'a', choices = { 'a', 'b' } } }",
        "",
        "p.b = params.mode == 'a' and params.k or 0",
    );
    check("", "", "p.v = fx.input.mouse + fx.input.pointer p.flag = fx.input.down('w')");
}

#[test]
fn replaced_tables_functions_and_types() {
    check("local state = { k = 2 }", "state = { k = 7 }", "p.b += state.k");
    check("local f = function(x) return x end", "f = function(x) return x * 10 end", "p.b += f(1)");
    check(
        "local function by(k) return function() return k end end local f = by(1)",
        "f = by(9)",
        "p.b += f()",
    );
    check("", "math.floor = math.ceil", "p.b += math.floor(p.a)");
    check("local k = 2", "k = vector.one", "p.v += vector.one * k");
    check("local target", "target = { k = 3 }", "if target then p.b += target.k end");
    check(
        "local ready, target = false, nil",
        "ready, target = true, { k = 3 }",
        "if ready then p.b += target.k end",
    );
    check("local mode = 'calm'", "mode = 'wild'", "p.b += mode == 'wild' and 10 or 1");
    check("local t = {}", "setmetatable(t, { __index = { k = 4 } })", "p.b += t.k or 1");
    check("local a, b = {}, {}", "b = a", "p.b += a == b and 10 or 1");
}

#[test]
fn lists_that_grow_and_bounds_that_move() {
    check("local list = { 1, 2 }", "table.insert(list, 30)", "for _, x in ipairs(list) do p.b += x end");
    check(
        "local list = { 1, 2 }",
        "list[3] = 30",
        "for i = 1, #list do p.b += list[i] end p.size = list[p.id % #list + 1]",
    );
    check(
        "local k = 0 fx.on('step', function() k += 1 end)",
        "",
        "local t = { 1, 2, 3 } t[k % 3 + 1] = p.a p.b += t[2]",
    );
    check("local list = {}", "list[1] = 4", "p.b += list[p.id % 2] or 0");
    check("local named = { x = 1 }", "named.y = 2", "for _, x in pairs(named) do p.b += x end");
    check(
        "local turns, at, counts = 2, 1, { 1, 3 }",
        "turns, at = 5, 2",
        "for _ = 1, turns + counts[at] do p.b += 1 end",
    );
}

#[test]
fn an_interpreted_entry_feeds_the_compiled_one_after_it() {
    let script = "local seen = 0
        fx.emitter { rate = 100, process = { function() seen += 1 end, function(p) p.size = seen end } }";
    assert!(crate::modes::assert_modes_agree(script, 30, 0.0));
}

#[test]
fn emitters_that_share_code_keep_their_own_values() {
    assert_compiles_faithfully(
        "local function grow(by, name) return function(p) p[name] += by end end
        for i = 1, 40 do fx.emitter { rate = 10, process = grow(i, i % 2 == 0 and 'size' or 'alpha') } end",
    );
}
