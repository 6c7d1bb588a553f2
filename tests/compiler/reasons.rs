//! What cannot be compiled is interpreted with the same meaning, and `check` says where and why.

use crate::common::Folder;
use crate::modes::{assert_modes_agree, entries, with_process};

#[test]
fn each_reason_names_its_line() {
    let top = "local total, shared, box = 0, {}, fx.object { mesh = mesh.cube() } local function deep(x) return x > 0 and deep(x - 1) or 0 end \
        local moves, bytes = {}, buffer.create(1) for i = 1, 300 do moves[i] = function() return i end end";
    for (body, line, reason) in [
        ("\n total += 1", 7, "sets 'total'"),
        ("\n\n count = p.id", 8, "global 'count'"),
        ("shared.last = p.id", 6, "the table 'shared' that all particles share"),
        ("table.insert(shared, 1)", 6, "the table 'shared' that all particles share"),
        ("buffer.writeu8(bytes, 0, p.id)", 6, "buffer that all particles share"),
        ("box.position = p.position", 6, "changes an emitter or an object"),
        ("print(p.id)", 6, "prints"),
        ("p.b = #('x' .. p.id)", 6, "builds a string"),
        ("p.b = #string.rep('x', 2)", 6, "string.rep"),
        ("p.b = '2' + p.a", 6, "string as a number"),
        ("p.b = moves[p.id + 1]()", 6, "300 functions or handles in the table 'moves'"),
        ("local t = {} for i = 1, p.id do t[i] = 1 end", 6, "a key that differs"),
        ("local t = { 0 } t[p.id] = 1 if t[9] then total += 1 end p.b = total", 6, "a key that differs"),
        ("local t = { 1, p.flag and 2 or nil, 3 } p.b = #t", 6, "has holes"),
        ("local t for i = 1, p.id do t = { t } end", 6, "nests ever deeper"),
        ("pcall(math.sin, 1)", 6, "pcall"),
        ("p.b = deep(p.a)", 1, "nest too deeply"),
        (
            "local x = 1 local function bump() x += 1 return 1 end p.b = x + bump()",
            6,
            "midst of an expression",
        ),
    ] {
        let script = with_process(top, body);
        let entry = &entries(&script, 0.1)[0];
        assert_eq!(
            (entry["mode"].as_str(), entry["line"].as_u64()),
            (Some("interpreted"), Some(line)),
            "{body}: {entry}"
        );
        assert!(entry["reason"].as_str().unwrap().contains(reason), "{body}: {entry}");
        assert!(assert_modes_agree(&script, 6, 0.0));
    }
}

#[test]
fn inlining_that_would_explode_is_refused() {
    let chain: String = (1..40)
        .map(|n| format!("local function f{n}(x) return f{}(x) + f{}(x + 1) end ", n - 1, n - 1))
        .collect();
    let script = with_process(
        &format!("local function f0(x) return x end {chain}"),
        "if p.id < 0 then p.b = f39(p.a) end",
    );
    assert_eq!(entries(&script, 0.1)[0]["mode"], "interpreted");
}

#[test]
fn a_hook_whose_code_changes_on_every_step_is_interpreted() {
    let script =
        with_process("local label = '' fx.on('step', function() label ..= 'x' end)", "p.b += #label");
    assert!(entries(&script, 1.0)[0]["reason"].as_str().unwrap().contains("changes on most steps"));
    assert!(assert_modes_agree(&script, 60, 0.0));
}

#[test]
fn directives_and_modules_do_not_hide_the_source() {
    let hook = with_process(
        "--!optimize 2\n--!native\nlocal lib = require('lib.grow') local K = { by = 2 } @native local function by() return K.by end",
        "lib.grow(p, by())",
    );
    let folder = Folder::with_script(&hook);
    folder.write("lib/grow.lua", "local M = {} function M.grow(p, by) p.b += by end return M");
    assert_eq!(folder.run(&["check", "main.lua", "--json"]).json()[0]["hooks"][0]["mode"], "compiled");
    let interpreted = folder.run(&["check", "main.lua", "--json", "--interpret"]).json();
    assert_eq!(interpreted[0]["hooks"][0]["mode"], "interpreted");
}
