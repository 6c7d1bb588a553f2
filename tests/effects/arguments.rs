//! A wrong argument is an error at the script's own line, and a function gives a present value.

use ennead::{Effect, Source};

use crate::harness::*;

#[test]
fn a_wrong_argument_is_refused_at_the_callers_line() {
    for (call, words) in [
        ("shape.cone { angel = 1 }", &["shape.cone", "'angel'", "'angle'"][..]),
        ("collide.box { on_hti = print }", &["'on_hit'"]),
        ("shape.sphere(2)", &["shape.sphere", "a table of named arguments, not 2"]),
        ("shape.sphere { 2 }", &["named arguments: radius, speed, surface"]),
        ("shape.disc { radius = '2' }", &["shape.disc's radius must be", "the string \"2\""]),
        ("shape.ring { radius = -1 }", &["0 or more, not -1"]),
        ("shape.box { size = vec3(1, -1, 1) }", &["shape.box's size"]),
        ("shape.cone { speed = { 1, 2, 3 } }", &["a range such as { 2, 5 }"]),
        ("shape.mesh {}", &["shape.mesh's mesh must be a mesh", "not nil"]),
        ("shape.mesh { mesh = quat.identity }", &["must be a mesh", "not a quat"]),
        ("force.drag()", &["force.drag's k", "not nil"]),
        ("force.gravity(0 / 0)", &["finite"]),
        ("force.attract { position = { 0, 1, 0 } }", &["vec3, not a table"]),
        ("collide.plane { on_hit = true }", &["on_hit must be a function, not true"]),
        ("collide.box { rotation = vec3(0, 1, 0) }", &["collide.box's rotation must be a rotation"]),
        ("collide.sphere { margin = -1 }", &["margin must be a finite number, 0 or more"]),
        ("collide.mesh()", &["collide.mesh's mesh must be a mesh", "not nil"]),
        ("mesh.cube():closest(1)", &["the point given to closest must be a vec3"]),
        ("mesh.cube():closest(vec3(0, 0, 0), '1')", &["the distance given to closest must be a number"]),
        ("mesh.cube():cast(vec3(0, 0, 0))", &["the end of a cast must be a vec3"]),
        ("curve {}", &["one or more keys"]),
        ("curve { 0, 1, ease = 'quad_in' }", &["one or more keys"]),
        ("curve { 0, '#fff' }", &["key 2 of the curve must be a number like the others"]),
        ("curve { '#ffx' }", &["hex colour"]),
        ("curve { { 0, 1 }, 2 }", &["key 2 of the curve must be a pair"]),
        ("curve { { 1, 1 }, { 0, 2 } }", &["earlier than the key before it"]),
        ("over_life { size = 2 }", &["over_life's size must be a curve"]),
        ("over_life { curve { 1 } }", &["named curves"]),
    ] {
        let script = format!("fx.emitter {{}}\n\nlocal hook = {call}\n");
        let fault = Effect::load(Source::text("main.lua", &script), USUAL.options()).expect_err(call);
        assert_eq!((fault.file(), fault.line()), (Some("main.lua"), Some(3)), "{fault}");
        assert!(words.iter().all(|word| fault.message().contains(word)), "{call}: {fault}");
    }
}

#[test]
fn a_fault_inside_a_library_hook_names_the_line_that_made_it() {
    for setup in setups(&[60.0]) {
        for (call, words) in [
            ("force.drag(function() return 'much' end)", "force.drag's k is a function, which must return"),
            ("force.attract { position = function() end }", "must return a finite vec3"),
            ("over_life { colour = curve { 1, 0 } }", "'color'"),
        ] {
            let mut effect = setup.script(&format!("fx.emitter {{\nrate = 60,\nprocess = {call},\n}}"));
            let fault = effect.step().expect_err(call);
            assert_eq!((fault.file(), fault.line()), (Some("main.lua"), Some(3)), "{fault}");
            assert!(fault.message().contains(words), "{call}: {fault}");
        }
    }
}

#[test]
fn a_function_argument_follows_a_parameter_without_a_reload() {
    let script = "local params = fx.params { g = 10 }
        local function g() return params.g end
        fx.emitter {
          name = 'e',
          process = { force.gravity(g), over_life { size = curve { g } } },
        }:emit(1, { lifetime = 9 })";
    for setup in setups(&[30.0, 120.0]) {
        let mut effect = setup.script(script);
        assert_near(first_at(&mut effect, "e", 1.0).velocity().y, -10.0, 1e-3);
        effect.set_parameter("g", 3).unwrap();
        let p = first_at(&mut effect, "e", 2.0);
        assert_near(p.velocity().y, -13.0, 1e-3);
        assert_eq!(p.number("size"), 3.0);
    }
}

#[test]
fn a_script_may_take_the_librarys_global_names_for_itself() {
    let script = "local cone, over_life, up = shape.cone, over_life, vec3(0, 1, 0)
        shape, curve, random, vec3, math, type = 1, 2, 3, 4, 5, 6
        fx.emitter {
          name = 'e',
          init = cone { angle = 0, axis = up, speed = { 2, 2 } },
          process = over_life { size = { 1, 0 } },
        }:emit(1)";
    for setup in setups(&[60.0]) {
        let p = first_at(&mut setup.script(script), "e", 0.5);
        assert_close(p.position(), [0.0, 1.0, 0.0], 1e-4);
        assert_near(p.number("size"), 0.5, 1e-4);
    }
}
