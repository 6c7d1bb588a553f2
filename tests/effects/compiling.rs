//! Every entry of the library compiles, as does every hook that a shipped effect runs on each step.

use crate::common::{Folder, Json};
use crate::gallery::SMALL;

/// The hooks in a report of `ennead check`.
fn hooks(folder: &Folder, args: &[&str]) -> Vec<Json> {
    let report = folder.run(&[&["check", "--json"], args].concat()).json();
    report[0]["hooks"].as_array().unwrap().clone()
}

#[test]
fn every_entry_of_the_library_compiles_with_any_form_of_argument() {
    let init = [
        "shape.sphere()",
        "shape.sphere { radius = given(2), surface = given(true), speed = given { 1, 2 } }",
        "shape.box { size = given(2), speed = given(1) }",
        "shape.box { size = given(up) }",
        "shape.disc { radius = given(2), axis = given(up) }",
        "shape.ring {}",
        "shape.cone { angle = given(1), radius = given(1), speed = given { 1, 2 } }",
        "shape.line { from = given(up), to = given(-up) }",
        "shape.mesh { mesh = given(mesh.torus()), scale = given(2) }",
        "shape.mesh { mesh = mesh.torus(), color = given(false) }",
        "shape.image { image = given(fx.text(1)), size = given(2), color = given(true), speed = given(1) }",
    ];
    let process = [
        "force.gravity(given(9.8))",
        "force.gravity(given(up))",
        "force.drag(given(2))",
        "force.attract { position = given(up), strength = given(2), radius = given(3) }",
        "force.vortex { position = given(up), axis = given(up), strength = given(2) }",
        "force.turbulence { strength = given(2), frequency = given(2), speed = given(2) }",
        "force.flock { radius = given(1), alignment = given(1), cohesion = given(1), separation = given(1), speed = given(1) }",
        "force.repel { radius = given(1), strength = given(1) }",
        "force.repel { emitter = given(other) }",
        "force.spring { to = function(p) return p.id - 1 end, length = given(1), stiffness = given(1), damping = given(1) }",
        "force.spring { emitter = given(other), to = function(p) if p.id > 2 then return 1, nil, 2 end end }",
        "force.fluid { spacing = given(1), stiffness = given(1), viscosity = given(1), cohesion = given(1) }[2]",
        "force.fluid { flat = given(true) }[1]",
        "collide.plane { normal = given(up), bounce = given(1), friction = given(1) }",
        "collide.sphere { radius = given(1), on_hit = function(p, normal, speed) p.angle = speed end }",
        "collide.box { size = given(2), on_hit = function(p) p:kill() end }",
        "collide.box { position = given(up), rotation = given(quat.identity), margin = given(1), spin_drag = given(1) }",
        "collide.sphere { position = given(up), margin = function(p) return p.size end }",
        "collide.mesh { mesh = given(mesh.torus()) }",
        "collide.mesh { mesh = mesh.cube(), position = given(up), rotation = given(quat.identity), scale = given(2), \
         margin = given(0.1), friction = given(1), spin_drag = given(1), on_hit = function(p) p:kill() end }",
        "over_life { size = curve { 0, given(1), 0 }, color = curve { { 0, '#fff' }, { 1, given(up) } } }",
    ];
    for given in ["value", "function() return value end"] {
        let folder = Folder::with_script(&format!(
            "local up, other = vec3(0, 1, 0), fx.emitter {{}}\nlocal function given(value) return {given} end
             fx.emitter {{ rate = 100, attributes = {{ density = 1 }}, init = {{\n{}\n}}, process = {{\n{}\n}} }}",
            init.join(",\n"),
            process.join(",\n"),
        ));
        let hooks = hooks(&folder, &["main.lua", "--time", "0.1"]);
        assert_eq!(hooks.len(), init.len() + process.len());
        let slow: Vec<_> = hooks.iter().filter(|hook| hook["mode"] != "compiled").collect();
        assert!(slow.is_empty(), "{slow:?}");
    }
}

#[test]
fn no_shipped_effect_has_an_interpreted_hook() {
    for name in ennead::builtin_names() {
        let settings = SMALL.iter().filter(|small| small.0 == name);
        let settings: Vec<_> =
            settings.map(|(_, parameter, value)| format!("--set={parameter}={value}")).collect();
        let mut args = vec![name, "--time", "1", "--hz", "10"];
        args.extend(settings.iter().map(String::as_str));
        let hooks = hooks(&Folder::empty(), &args);
        assert!(hooks.iter().any(|hook| hook["hook"] == "process"), "{name}");
        let slow: Vec<_> = hooks.iter().filter(|hook| hook["mode"] == "interpreted").collect();
        assert!(slow.is_empty(), "{name}: {slow:?}");
    }
}
