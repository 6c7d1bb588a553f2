//! The `radius` of a large cube sphere is compiled, and means what it does interpreted.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ennead::{Effect, Source};

use crate::common::patient;
use crate::modes::{assert_modes_agree, backends};

/// Each particle takes a vertex, and the draws that follow the mesh are printed.
fn script(top: &str, body: &str) -> String {
    format!(
        "local params = fx.params {{ height = 0.25, unread = 1 }}
        {top}
        local ball = mesh.cube_sphere(16, function(d) {body} end)
        print(math.random())
        fx.emitter {{ bursts = {{ {{ count = ball.vertex_count }} }}, init = function(p) p.position = ball:vertex(p.id) end }}"
    )
}

#[test]
fn the_vertices_lie_at_the_radius() {
    let script = script("", "return 2 + params.height * d.y");
    for backend in backends() {
        let places = backend.values(&script, 1, "position");
        assert_eq!(places.len(), 3 * 6 * 16 * 16);
        for place in places.chunks(3).map(ennead::glam::Vec3::from_slice) {
            assert!(
                (place.length() - (2.0 + 0.25 * place.normalize().y)).abs() < 1e-3,
                "{place} on {}",
                backend.name
            );
        }
    }
}

#[test]
fn every_kind_of_function_gives_the_interpreters_mesh() {
    let cases = [
        (
            "",
            "local h = 0 for i = 0, 4 do h += noise.simplex(d * 2 ^ i) / 2 ^ i end return 1 + params.height * h",
        ),
        ("", "return d.y < -0.01 and 0.01 or 1 + math.sin(40 * d.x) ^ 2 + fx.time"),
        ("local bumps = { 1, 1.5, 2 }", "return bumps[math.floor(math.abs(d.x) * 2.9) + 1]"),
        ("local word = fx.text('O')", "return 1 + select(2, word:at(d.x, d.y))"),
        ("local cube = mesh.cube()", "return 1 + select(3, cube:closest(d))"),
        ("", "local x = 1 while x < 9 + d.z * 5 do x *= 1.01 end return x"),
        ("", "return 1 + math.random()"),
        ("", "local _ = random.on_sphere() return 1"),
        ("local calls = 0", "calls += 1 return calls"),
        ("", "if d.x > 0.995 then print(d.y) end return 1"),
        (
            "local e = fx.emitter { position = vec3(3, 0, 0) }",
            "e:emit(d.x > 0.995 and 1 or 0) return e.position.x",
        ),
        (
            "local g = fx.grid { name = 'g', cells = { 2, 2 }, size = vec3(4, 4, 0), value = 3 }",
            "return 1 + g:sum()",
        ),
        (
            "",
            "local sum = 0 for _, value in params do sum += value end return sum + params[d.x > 0 and 'height' or 'unread']",
        ),
    ];
    for (top, body) in cases {
        assert!(assert_modes_agree(&script(top, body), 1, 1e-6));
    }
}

#[test]
fn a_fault_has_the_interpreters_words() {
    for body in [
        "return d.x > 0.9 and 'far' or 1",
        "return 1 / math.max(d.x, 0)",
        "return params.heigth",
        "assert(d.y < 0.9) return 1",
    ] {
        let [compiled, interpreted] = [false, true].map(|interpret| {
            let mut options = patient();
            options.interpret = interpret;
            Effect::load(Source::text("main.lua", &script("", body)), options).err().unwrap().to_string()
        });
        assert!(compiled == interpreted && compiled.contains("main.lua:3"), "{compiled}");
    }
}

fn is_reloaded_by(parameter: &str, script: &str, interpret: bool) -> bool {
    let (loads, mut options) = (Arc::new(AtomicUsize::new(0)), patient());
    let counted = loads.clone();
    (options.interpret, options.on_message) =
        (interpret, Arc::new(move |_| _ = counted.fetch_add(1, Relaxed)));
    let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
    effect.set_parameter(parameter, 3.0).unwrap();
    effect.step().unwrap();
    loads.load(Relaxed) > 1
}

#[test]
fn a_parameter_that_it_reads_rebuilds_the_mesh_and_others_do_not() {
    let text = script("", "return 2 + params.height");
    assert_eq!(["height", "unread"].map(|name| is_reloaded_by(name, &text, false)), [true, false]);
}

/// Only the compiler looks at the side of a branch that no direction takes, and so finds the parameter there.
#[test]
fn it_is_compiled() {
    let text = script("", "return d.x > 2 and params.unread or params.height");
    assert_eq!([false, true].map(|interpret| is_reloaded_by("unread", &text, interpret)), [true, false]);
}
