//! A branch that prints or fails is left to the interpreter, for just the particles that take it.

use crate::common::patient;
use crate::modes::{
    INTERPRETER, assert_all_compile, assert_compiles_faithfully, assert_modes_agree, assert_modes_agree_with,
    backends, entries, shared_fault, with_process,
};

#[test]
fn branches_that_few_particles_take() {
    assert_all_compile(
        "local params = fx.params { debug = false }
        local named = setmetatable({}, { __tostring = function() return 'named' end })",
        &[
            "if params.debug then print(p.id) end p.b += 1",
            "assert(p.a < 100, 'bad ' .. p.id .. '\\n') p.b = assert(p.a, string.format('%5.2f %s %d%%', p.a, 'x', p.id))",
            "p.b += math.random() if p.id % 17 == 3 then print('at', p.position, p.id, nil, named, `{p.flag} {p.id}`) end p.size = math.random()",
            "for i = 1, p.id do p.b += 1 if i == 38 then print(('turn %d'):format(i), tostring(p.id)) end end",
            "if p.id == 5 then print(string.rep('-', p.id) .. p.kind:upper()) end",
            "if p.id == 5 then print(table.concat({ p.id, 'x' }, ', ')) p:kill() end",
        ],
    );
}

#[test]
fn a_particle_that_bails_out_runs_each_stage_once() {
    assert_compiles_faithfully(
        "local kids = fx.emitter { name = 'kids', init = { lifetime = 0.1 } }
        fx.emitter {
          bursts = { { count = 700 } }, rate = 600,
          init = { velocity = vector.one, lifetime = { 0.1, 1 } },
          process = {
            function(p) p.size += 1 if p.id % 50 == 0 then kids:emit(1, { size = p.id }) end end,
            function(p) if p.id % 100 == 0 and p.age > 0.05 then print(p.id, p.size) end p.alpha *= 0.5 end,
            function(p) if p.id % 75 == 0 then kids:emit(1, { size = -p.id }) end end,
            spawn { emitter = kids, rate = 2, values = function(p) return { angle = p.id } end },
          },
        }",
    );
}

#[test]
fn a_hook_is_compiled_again_once_it_stops_printing() {
    let top = "local debug = true fx.run(function() fx.wait(0.5) debug = false end)";
    let script = with_process(top, "if debug then print(p.id) end p.b += 1");
    assert!(entries(&script, 0.25)[0]["reason"].as_str().unwrap().contains("prints for many particles"));
    assert_eq!(entries(&script, 2.0)[0]["mode"], "compiled");
    assert!(assert_modes_agree(&script, 120, 0.0));
}

#[test]
fn building_a_message_fails_as_it_would_in_lua() {
    for (body, cause) in [
        ("assert(true, 'bad ' .. (p.id == 9 and {} or 1))", "attempt to concatenate"),
        ("assert(true, string.format('%d', p.id == 9 and vector.one or 1))", "number expected"),
        ("if p.id == 9 then assert(true, string.format('%d %d', 1)) end", "missing argument"),
    ] {
        let fault = shared_fault(&with_process("", body), 1);
        assert!(fault.starts_with("main.lua:6: ") && fault.contains(cause), "{fault}");
    }
}

#[test]
fn the_first_entry_that_fails_gives_the_error() {
    let script = "fx.emitter { bursts = { { count = 9000 } }, process = {
        function(p) if p.id == 8000 then error('first') end end,
        function(p) if p.id == 2 then error('second') end end,
    } }";
    assert!(shared_fault(script, 1).starts_with("main.lua:2: first"));
}

#[test]
fn emits_share_what_room_is_left_particle_by_particle() {
    for aside in ["", "if p.id % 30 == 1 then print(p.id) end"] {
        let script = format!(
            "local c, d = fx.emitter {{ name = 'c', init = {{ size = 2 }} }}, fx.emitter {{ name = 'd', init = {{ size = 3 }} }}
            fx.emitter {{ name = 'parents', bursts = {{ {{ count = 100 }} }}, process = function(p) c:emit(1) {aside} d:emit(1) end }}"
        );
        let mut options = patient();
        options.limits.particles = 200;
        assert!(assert_modes_agree_with(&script, 3, 0.0, &options));
        for backend in backends().into_iter().chain([INTERPRETER]) {
            let state = backend.run(&script, 3, options.clone()).state.unwrap();
            let count =
                |emitter: &str| state.keys().filter(|key| key.0 == emitter && key.2 == "size").count();
            assert_eq!((count("c"), count("d")), (50, 50));
        }
    }
}
