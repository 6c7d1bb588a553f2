//! Grids give the same bytes compiled and interpreted, and on any number of threads.

use crate::common::patient;
use crate::modes::*;

/// Each sort of layout, with the numbers in `g` and the vectors in `h`.
fn grids() -> impl Iterator<Item = String> {
    let layouts = [
        "cells = { 7, 5 }, size = vec3(1.5, 1.7, 0)",
        "cells = { 8, 3 }, size = vec3(0.7, 0.9, 0), wrap = true, position = vec3(0.1, -0.2, 0)",
        "cells = { 4, 1 }, size = vec3(2, 2, 1)",
        "cells = { 5, 4, 3 }, size = vec3(1.9, 1.5, 1.6), position = vec3(0, 0.3, -0.1)",
        "cells = { 3, 2, 6 }, size = vec3(1, 1, 1), wrap = true",
    ];
    layouts.into_iter().map(|layout| {
        format!(
            "local g = fx.grid {{ {layout}, decay = 2, diffusion = 0.3, value = function(c) return c.x * c.y + c.z end }}
            local h = fx.grid {{ {layout}, decay = 1, diffusion = 0.1, value = function(c) return c end }}"
        )
    })
}

#[track_caller]
fn assert_exact(script: &str) {
    assert_compiles(script, 0.2);
    assert!(assert_modes_agree(script, 12, 0.0), "nothing was compared\n{script}");
}

#[test]
fn reading_and_adding_are_exact_in_every_layout() {
    for top in grids() {
        let body = "p.b, p.v, p.color = g:at(p.position), g:gradient(p.position), h:at(p.position)
            p.velocity, p.scale, p.size = g:gradient(vec3(0.1, 0.2, 0)), h:sum(), g:sum()
            g:add(p.position, p.a)
            if p.flag then h:add(-p.position, p.position) end";
        assert_exact(&with_process(&top, body));
    }
}

#[test]
fn what_is_not_finite_reads_as_zero_and_adds_nothing() {
    for top in grids() {
        let body = "local bad = ({ 0 / 0, math.huge, -math.huge })[p.id % 3 + 1]
            for _, at in { vec3(bad, 0, 0), vec3(0, bad, 0) } do
              assert(g:at(at) == 0 and g:gradient(at) == vector.zero and h:at(at) == vector.zero)
              g:add(at, 1)
            end
            g:add(p.position, bad)
            g:add(p.position, 1e300)
            h:add(p.position, vec3(1, bad, 1))
            p.b, p.v, p.size = g:at(p.position * 1e9), h:at(p.position * 1e30), g:sum()
            assert(p.b == p.b and p.v == p.v and math.abs(g:sum()) < 100 and h:sum():length() < 100)";
        // So far out, rounding alone says which cell of a grid that wraps is read.
        let body = milder_on_wgsl(body.to_owned(), body.replace("1e9", "9").replace("* 1e30", "* 30"));
        assert_exact(&with_process(&top, &body));
    }
}

#[test]
fn loops_lists_and_uniform_positions_compile() {
    let top = grids().next().unwrap()
        + "local both, turns = { g, fx.grid { cells = { 3, 3 }, size = vec3(2, 2, 0) } }, 300";
    let bodies = [
        "for i = 1, p.id % 7 do g:add(p.position * i, i) end p.b = g:at(p.position)",
        "for i = 1, turns do if i % 3 == p.id % 3 then g:add(p.position, 0.5) end end p.b = g:at(p.position)",
        "for i = 1, turns do g:add(vec3(i / 512, 0, 0), 1) p.b = math.max(p.b, g:at(vec3(i / 512, 0.25, 0))) end",
        "local at = p.position while g:at(at) > 0.1 do g:add(at, -0.001) at += vec3(0.125, 0, 0) end p.v = at",
        "local own = both[p.id % 2 + 1] own:add(p.position, 1) p.b = own:at(p.position)",
        "for _, grid in ipairs(both) do grid:add(grid.position, grid.size.x) p.b = grid:sum() end",
        "g:add(vec3(0, 0, 0), 1) p.b = g:at(vec3(0, 0, 0)) p.flag = typeof(g) == 'grid'",
    ];
    bodies.iter().for_each(|body| assert_exact(&with_process(&top, body)));
}

/// A script whose `p.b` is the sum of what its 1,000 particles have added to a grid.
fn summing(top: &str, body: &str) -> String {
    let top = format!("local g = fx.grid {{ cells = {{ 4, 4 }}, size = vec3(4, 4, 0) }} {top}");
    with_particles(1000, &top, &format!("p.b = g:sum() {body}"))
}

#[test]
fn particles_that_bail_out_add_once() {
    let cases = [
        ("g:add(p.position, 1) if p.id % 50 == 0 then print(p.id) end g:add(-p.position, 2)", 3000.0),
        (
            "for i = 1, p.id % 4 do g:add(p.position, 1) if i == 2 and p.id % 50 == 3 then print(i) end end",
            1500.0,
        ),
        // The tape hands over the few that stay long.
        ("for i = 1, p.id % 500 == 0 and 3001 or 1 do g:add(p.position, 1) end", 7000.0),
    ];
    for (body, in_a_step) in cases {
        let script = summing("", body);
        assert_exact(&script);
        for backend in backends() {
            assert_eq!(backend.values(&script, 5, "b"), [4.0 * in_a_step; 1000], "{body}");
        }
    }
}

#[test]
fn a_pass_that_is_undone_adds_once() {
    let top = "local list, seen = table.create(300, 1), 0
        fx.run(function() fx.wait(0.04) list[7] = 'text' end)";
    let body = "g:add(p.position, 1) if type(list[p.id % 300 + 1]) == 'string' then seen += 1 end";
    for backend in backends() {
        assert_eq!(backend.values(&summing(top, body), 7, "b"), [6000.0; 1000]);
    }
}

#[test]
fn every_hook_can_add() {
    let script = "local g = fx.grid { cells = { 2, 2 } }
        local function adding(value, result) return function() g:add(vector.zero, value) return result end end
        local child = fx.emitter { name = 'child' }
        fx.emitter { name = 'e', bursts = { { count = 3 } }, kinds = { fx.kind {}, fx.kind {} },
          select = adding(1, 1), init = { lifetime = 0.09, adding(10) }, target = adding(100), complete = adding(1000),
          process = spawn { emitter = child, rate = 15, values = adding(10000) } }
        fx.emitter { name = 'probe', bursts = { { count = 1 } }, attributes = { sum = 0 },
          init = { lifetime = 9 }, process = function(p) p.sum = g:sum() end }";
    assert_exact(script);
    let children = INTERPRETER.values(script, 12, "size").len() - 1;
    assert!(children >= 3);
    assert_eq!(INTERPRETER.values(script, 12, "sum"), [3333.0 + 10000.0 * children as f32]);
}

#[test]
fn mistakes_are_the_same_errors() {
    let top = grids().next().unwrap();
    let cases = [
        ("g:add(p.position, p.position)", "must be a number, since the grid holds numbers"),
        ("h:add(p.position, 1)", "must be a vec3, since the grid holds vectors"),
        ("g:add(p.position)", "not nil"),
        ("p.b = g:at(1, 2)", "the position given to at must be a vec3, not 1"),
        ("p.b = g.at(p.position)", "at is a method"),
        ("p.v = h:gradient(p.position)", "only a grid of numbers has a gradient"),
        ("g:clear()", "clear cannot be called inside a hook"),
        ("p.b = g:summ()", "did you mean 'sum'?"),
        ("g.decay = 1", "read-only"),
    ];
    for (body, expected) in cases {
        let fault = shared_fault(&with_process(&top, &format!("if p.id == 7 then {body} end")), 2);
        assert!(fault.contains(expected) && fault.contains("main.lua:7"), "{fault}");
    }
}

#[test]
fn threads_change_nothing() {
    // Values that differ this much in size would show any change in their order.
    let top = "local g = fx.grid { cells = { 500, 400 }, size = vec3(2, 2, 0), wrap = true, decay = 1, diffusion = 2e-4 }
        local h = fx.grid { cells = { 40, 40, 40 }, size = vec3(2, 2, 2), value = vector.zero, diffusion = 0.02 }";
    let body = "p.b, p.v = g:at(p.position), h:at(p.position)
        g:add(p.position, 1)
        for i = 1, p.id % 3 do g:add(vector.zero, p.a * 10 ^ (p.id % 20)) end
        if p.id % 2 == 0 then h:add(p.position, g:gradient(p.position)) end";
    let script = with_particles(15_000, top, body);
    for backend in backends() {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let mut options = patient();
            options.threads = Some(threads);
            backend.run(&script, 4, options).state.unwrap()
        });
        assert!(one == two && one == five);
    }
}
