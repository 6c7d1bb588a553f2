//! Searches of a mesh compile, and give the interpreter's answers.

use crate::common::patient;
use crate::modes::*;

#[test]
fn searches_give_the_same_bits_in_all_modes() {
    let top = "local m, other = mesh.torus(), mesh.cube()";
    for body in [
        "p.v, p.direction, p.b = m:closest(p.position)",
        "local at, normal, far = m:closest(p.position, p.a, p.position) if at then p.v, p.b = at + normal, far end",
        "p.v = m:closest(p.position, p.flag and 0.3 or nil, p.flag and 2 or nil) or p.position",
        "p.b = select('#', m:cast(p.position, -p.position)) + select('#', m:closest(p.position, 0.4))",
        "local at, normal = m:cast(p.position, p.velocity, 2) if at then p.v, p.direction = at, normal end",
        "p.v = (p.flag and m or other):closest(p.position)",
        "p.flag = m:cast(p.position, p.position) == nil and m:closest(p.position / 0) == nil",
        "local from = p.position while p.b < p.id % 5 do p.b += 1 from = other:closest(from * 3 - p.v) end p.v = from",
    ] {
        let script = with_process(top, body);
        assert_compiles(&script, 0.1);
        assert!(assert_modes_agree(&script, 3, 0.0));
    }
}

#[test]
fn a_cube_gives_the_answers_of_geometry() {
    let body = "local at, normal, distance = m:closest(vec3(0.1, 2, p.a / 10))
        local hit, facing = m:cast(vec3(0, 0, p.a / 10), vec3(-3, 0, p.a / 10), vec3(4, 1, 1))
        p.b = at:distance(vec3(0.1, 0.5, p.a / 10)) + normal:distance(vec3(0, 1, 0)) + math.abs(distance - 1.5)
          + hit:distance(vec3(-2, 0, p.a / 10)) + facing:distance(vec3(-1, 0, 0)) + 1";
    let script = with_process("local m = mesh.cube()", body);
    for backend in [INTERPRETER].into_iter().chain(backends()) {
        let errors = backend.values(&script, 1, "b");
        assert!(errors.len() == 40 && errors.iter().all(|error| (error - 1.0).abs() < 1e-6), "{errors:?}");
    }
}

#[test]
fn a_hook_searches_whichever_mesh_it_sees_now() {
    let top = "local m = mesh.cube() fx.on('step', function() m = mesh.cube_sphere(3, 1 + fx.time) end)";
    assert_all_compile(top, &["p.v = p.v + m:closest(p.position)"]);
}

#[test]
fn a_wrong_argument_is_the_same_error_in_all_modes() {
    for (body, words) in [
        ("m:closest(p.a)", "must be a vec3"),
        ("m:closest(p.v, p.v)", "must be a number"),
        ("m:cast(p.v, p.v, p.flag)", "the scale must be a number or a vec3"),
    ] {
        assert!(shared_fault(&with_process("local m = mesh.cube()", body), 1).contains(words), "{body}");
    }
}

#[test]
fn colliding_gives_the_same_bytes_on_any_threads() {
    let script = "fx.emitter {
        bursts = { { count = 3000 } },
        init = { lifetime = 9, shape.sphere { speed = 5 } },
        process = { force.gravity(10), collide.mesh { mesh = mesh.cube_sphere(50), scale = 1.2, margin = 0.05,
          position = function() return vec3(fx.time, 0, 0) end } },
      }";
    assert_compiles(script, 0.3);
    for backend in backends() {
        let [one, three] = [1, 3].map(|threads| {
            let mut options = patient();
            options.threads = Some(threads);
            backend.run(script, 20, options).state.unwrap()
        });
        assert!(one == three);
    }
}

#[test]
fn the_chute_is_compiled_and_its_sand_reaches_the_floor_by_no_shorter_way() {
    let script = include_str!("../../examples/chute.lua").replace("{ 800,", "{ 20,");
    assert_compiles(&script, 0.5);
    let state = backends()[0].run(&script, 8 * 60, patient()).state.unwrap();
    let heights = state.iter().filter(|(key, _)| key.2 == "position").map(|(_, position)| position[1]);
    // The ride takes about seven seconds.
    let landed = heights.filter(|&height| height < 0.2).count();
    assert!((5..40).contains(&landed), "{landed}");
}
