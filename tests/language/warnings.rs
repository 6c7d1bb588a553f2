//! What silently does nothing is warned of once, at its line and in both modes, and what works is not.

use ennead::Message;

use crate::{listen, modes, numbers, run, try_all};

fn warnings(script: &str) -> Vec<String> {
    let [compiled, interpreted] = modes().map(|mut options| {
        let heard = listen(&mut options);
        run(script, &options, 0.2);
        let text = |message: &Message| match message {
            Message::Warning(text) => text.clone(),
            other => panic!("{other:?}"),
        };
        heard.lock().unwrap().iter().map(text).collect::<Vec<_>>()
    });
    assert_eq!(compiled, interpreted);
    compiled
}

/// Each script has its slip on line 2.
#[track_caller]
fn assert_warned(cases: impl IntoIterator<Item = (String, &'static str)>) {
    try_all(cases, |(script, words)| match &warnings(&script)[..] {
        [only] if only.starts_with("main.lua:2: ") && only.contains(words) => Ok(()),
        heard => Err(format!("{script}\nshould warn that {words}, and gave {heard:?}")),
    });
}

#[track_caller]
fn assert_quiet(scripts: impl IntoIterator<Item = String>) {
    try_all(scripts, |script| match &warnings(&script)[..] {
        [] => Ok(()),
        heard => Err(format!("{script}\ngave {heard:?}")),
    });
}

fn in_hook(top: &str, body: &str) -> String {
    format!("{top} fx.emitter {{ rate = 60, process = function(p, dt, ...)\nlocal _ = {body} end }}")
}

#[test]
fn an_argument_too_many() {
    assert_warned(
        [
            ("", "noise.perlin(p.age, 1, fx.time)", "noise.perlin takes 2 arguments"),
            ("", "noise.perlin(1, 2, 3) + noise.perlin(4, 5, 6)", "use noise.simplex"),
            ("local perlin = noise.perlin", "perlin(p.age, 1, 2)", "noise.perlin takes 2"),
            ("local n = noise", "n.simplex(p.position, fx.time)", "noise.simplex takes 1 argument,"),
            ("", "random.on_sphere(5)", "takes no arguments"),
            ("", "rgb(1, 0, 0, 0.5)", "rgb takes 3"),
            ("", "ease.quad_in(p.age, 0, 1, 2)", "ease.quad_in takes 1"),
            ("", "math.atan(p.age, 1)", "math.atan2"),
            ("", "force.gravity(0, -9.8, 0)", "give it a vec3"),
        ]
        .map(|(top, body, words)| (in_hook(top, body), words)),
    );
    assert_quiet(
        [
            ("", "noise.perlin(p.age, 1)"),
            ("", "noise.perlin(p.age, 1, ...)"),
            ("", "table.find({ 1 }, 1, 1)"),
            ("local noise = { perlin = math.max }", "noise.perlin(1, 2, 3)"),
            ("noise = { perlin = function(x, y, z) return z end }", "noise.perlin(1, 2, 3)"),
            ("local perlin = noise.perlin perlin = math.max", "perlin(1, 2, 3)"),
        ]
        .map(|(top, body)| in_hook(top, body)),
    );
}

#[test]
fn a_bound_of_math_random_that_is_not_whole() {
    assert_warned(
        [
            ("", "math.random(-0.5, 0.5)"),
            ("", "math.random(2.5)"),
            ("", "math.random(0, 2 * math.pi)"),
            ("local random, spread = math.random, 1 / 4", "random(-spread, spread)"),
            (
                "local params = fx.params { spread = { 0.5, max = 2 } }",
                "math.random(-params.spread, params.spread)",
            ),
        ]
        .map(|(top, body)| (in_hook(top, body), "use random.between")),
    );
    assert_quiet(
        [
            ("", "math.random(-1, 1) * 0.5"),
            ("", "math.random(10 / 2)"),
            ("local most = 0.5 most *= 4", "math.random(most)"),
            ("local most = 1.5 fx.run(function() most = 3 end)", "math.random(most)"),
            ("local params = fx.params { sides = 6 }", "math.random(params.sides)"),
        ]
        .map(|(top, body)| in_hook(top, body)),
    );
}

#[test]
fn over_life_on_an_attribute_that_starts_at_zero() {
    let script = |fields: &str, name: &str, after: &str| {
        format!(
            "local e = fx.emitter {{ rate = 60, attributes = {{ heat = 0, glow = 1 }}, {fields}
            process = over_life {{ {name} = {{ 0, 1 }} }} }} {after}"
        )
    };
    assert_warned([
        (script("", "heat", ""), "starting heat, which is 0, so it stays 0; write init = { heat = 1 }"),
        (script("", "frame", ""), "starting frame"),
        (script("init = shape.sphere {},", "spin", ""), "init = { spin = vec3(1, 1, 1) }"),
        (script("init = { alpha = 0 },", "alpha", "fx.object { alpha = 0.5 }"), "starting alpha"),
        (script("init = function(p) p.glow = 2 end,", "angle", ""), "starting angle"),
        (
            "for _ = 1, 3 do fx.emitter { kinds = { fx.kind { init = { size = 0 },
            process = over_life { size = ease.quad_out } } } } end"
                .into(),
            "starting size",
        ),
    ]);
    assert_quiet([
        script("", "glow", ""),
        script("", "position", ""),
        script("init = { heat = { 0, 1 } },", "heat", ""),
        script("init = function(p) p.heat = 1 end,", "heat", ""),
        script("init = function(p) p['heat'] += 1 end,", "heat", ""),
        script("init = function() return { heat = 1 } end,", "heat", ""),
        script("init = shape.sphere { speed = 1 },", "velocity", ""),
        script("kinds = { fx.kind {}, fx.kind { init = { heat = 1 } } },", "heat", ""),
        script("", "heat", "e:emit(1, { heat = 1 })"),
        script("", "heat", "fx.emitter { process = spawn { emitter = e, values = { heat = 1 } } }"),
    ]);
}

#[test]
fn scale_on_an_emitter_in_world_space() {
    assert_warned(
        [
            "fx.emitter { rate = 60,\n scale = 2 }",
            "for _ = 1, 3 do fx.emitter { space = 'world',\n scale = vec3(1, 2, 1) } end",
            "local e = fx.emitter {}\n e.scale = 2",
            "local e = fx.emitter {}\n fx.on('step', function() e.scale = 1 + fx.time end)",
        ]
        .map(|script| (script.to_owned(), "scale does nothing in world space")),
    );
    assert_quiet(
        [
            "fx.emitter { scale = 1, init = { scale = 2 } }",
            "local e = fx.emitter { scale = 2, space = 'local' } e.scale = 3 fx.run(function() e.scale = 4 end)",
        ]
        .map(str::to_owned),
    );
}

#[test]
fn in_world_space_an_emitters_scale_does_not_reach_its_particles() {
    let script = "fx.emitter { name = 'e', scale = 5, init = { position = vec3(1, 2, 3) } }:emit(1)";
    let effect = run(script, &modes()[0], 0.1);
    assert_eq!(numbers(&effect, "e", "position"), [1.0, 2.0, 3.0]);
    assert_eq!(numbers(&effect, "e", "scale"), [1.0; 3]);
}

#[test]
fn a_generated_script_does_not_flood_the_console() {
    assert_eq!(warnings(&"fx.emitter { scale = 2 }\n".repeat(100)).len(), 10);
}
