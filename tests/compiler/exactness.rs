//! Where rounding to f32, or an order of Luau's own, would change a result outright.

use crate::modes::{assert_compiles, assert_modes_agree, backends, shared_fault, with_process};

fn assert_all_give(top: &str, body: &str, steps: usize, expected: f32) {
    let script = with_process(top, body);
    assert_compiles(&script, 0.05);
    for backend in backends() {
        assert_eq!(backend.values(&script, steps, "b"), [expected; 40], "{body}");
    }
}

#[test]
fn a_number_from_a_list_keeps_all_its_bits() {
    let top = "local palette = table.create(50, 0xff8801ff)";
    assert_all_give(top, "p.b = palette[p.id + 1] % 256", 1, 255.0);
    assert_all_give(top, "p.b = palette[p.id + 1] // 256 % 256", 1, 1.0);
    assert_all_give("", "p.b = ({ 0xff8801ff, 0x123456ff })[p.id % 2 + 1] % 256", 1, 255.0);
    assert_all_give(top, "p.b = ((p.flag and palette[1] or 0x123456ff) * 3 + 2) % 256", 1, 255.0);
    assert_all_give("", "p.b = (p.flag and 0xff8801ff or 0x123456ff) % 256", 1, 255.0);
}

#[test]
fn a_wait_from_a_list_ends_on_the_same_step() {
    for wait in ["waits[p.id % 3 + 1]", "({ 0.7, 0.9, 0.35 })[p.id % 3 + 1]", "(p.flag and 0.7 or waits[2])"]
    {
        let script = with_process(
            "local waits = { 0.7, 0.9, 0.35 }",
            &format!("if p.age >= {wait} then p.b += 1 end"),
        );
        assert_compiles(&script, 0.05);
        assert!(assert_modes_agree(&script, 60, 0.0));
    }
}

#[test]
fn a_function_may_read_a_local_in_the_midst_of_an_assignment() {
    for body in [
        "local x, y = 3, 4 local function len() return math.sqrt(x * x + y * y) end x, y = x / len(), y / len() p.v = vec3(x, y, 0)",
        "local x, y = 3, 4 local function two() return x, x end local z x, y, z = 9, two() p.v = vec3(x, y, z)",
        "local x = 3 local t = setmetatable({}, { __newindex = function() p.b = x end }) t.k, x = 1, 9",
        "local x, y = 3, 4 local t = setmetatable({}, { __index = function() return x end }) x, y = 9, t.k p.b = y",
    ] {
        assert!(assert_modes_agree(&with_process("", body), 1, 0.0));
    }
}

#[test]
fn no_result_is_not_nil() {
    let top = "local function some(p) if p.id % 2 == 0 then return 1 end end local function count(...) return select('#', ...) end";
    assert_all_give(top, "p.b = count(some(p)) + p.id % 2 + count((some(p)))", 1, 2.0);
    assert_all_give(top, "p.b = math.max(3, some(p))", 1, 3.0);
    for (body, cause) in [
        ("table.insert({}, some(p))", "wrong number of arguments"),
        ("p.b = #type(some(p))", "missing argument"),
    ] {
        let fault = shared_fault(&with_process(top, body), 1);
        assert!(fault.starts_with("main.lua:6: ") && fault.contains(cause), "{fault}");
    }
}
