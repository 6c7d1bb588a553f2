//! Seeded fuzzers of what reads a user's declarations and `--set` values. Whatever they are given,
//! the answer is an effect that runs or a fault that says where and why; never a panic or a hang.
//!
//! `ENNEAD_FUZZ_SECONDS=600` has each go on for that long, and `ENNEAD_FUZZ_SEED` sets the first seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use ennead::{Effect, Fault, FaultKind, Options, Value};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{modes, text, try_run};

/// A rule's name, and its alternatives between bars. `<name>` stands for a rule, and `<name*>` for
/// a few of it between commas. Now and then any of them is replaced by `<wild>`.
const GRAMMAR: &[(&str, &str)] = &[
    (
        "statement",
        "e = fx.emitter { <emitter*> }|e = fx.emitter { rate = 99, <emitter*> }|fx.scene { <scene*> }\
        |params = fx.params { <parameter*> }|o = fx.object { <object*> }|<action>|<action>\
        |fx.run(function() for _ = 1, 3 do <action> fx.wait(<time>) end end)|fx.on('step', function() <action> end)",
    ),
    (
        "action",
        "e:emit(<number>, { <value*> })|e:emit(<number>, { kind = <choice> })|e.rate = <number>|e:clear()\
        |e.position = <vector>|e.rotation = <quat>|e.scale = <number>|e:teleport(<vector>)|e:each(<function>)\
        |o.mesh = <mesh>|o.color = <color>|o[<name>] = <wild>|m = <mesh>|m:vertex(<number>)|m:triangle(<number>)|m:sample()",
    ),
    (
        "emitter",
        "name = <name>|rate = <number>|per_distance = <number>|capacity = <number>|limit = <number>\
        |duration = <time>|bursts = { <burst*> }|position = <vector>|rotation = <quat>|scale = <vector>|space = 'local'\
        |kinds = { <kind>, <kind*> }|attributes = { <attribute*> }|select = function() return <choice> end|<hook>|<hook>|<hook>|<look>",
    ),
    ("kind", "fx.kind { name = <name>, weight = <number> }|fx.kind { <hook*> }|fx.kind { <look*> }"),
    (
        "hook",
        "init = { <value*> }|target = { <value*> }|init = <function>|target = function() return { <value*> } end\
        |process = { <process*> }|complete = <function>|complete = function(p) p:restart(<time>) end\
        |ease = 'back_in_out'|ease = function() return <number> end",
    ),
    (
        "process",
        "<function>|{ <process*> }|flow.sphere { radius = <number>, frequency = <number>, birth_duration = <time> }\
        |spawn { emitter = e, rate = <number>, per_distance = <number> }|spawn { emitter = <name>, rate = 99, values = { <value*> } }\
        |spawn { emitter = e, rate = function() return <number> end, values = function() return { <value*> } end }",
    ),
    (
        "function",
        "function(p) p.velocity = <vector> end|function(p) p:kill() end|function(p) p.size = p.from.size end\
        |function(p) p.lifetime = <time> end|function(p) p[<name>] = <number> end|function() <action> end",
    ),
    (
        "value",
        "lifetime = <time>|lifetime = { <time>, <time> }|size = <number>|position = <vector>|scale = { <number>, <vector> }\
        |velocity = { <vector>, <vector> }|rotation = { <quat>, <quat> }|color = <color>|spin = <vector>|frame = <number>",
    ),
    ("attribute", "[<name>] = <number>|[<name>] = <vector>|[<name>] = <quat>|[<name>] = true"),
    (
        "look",
        "mesh = <mesh>|lit = false|sprite = 'smoke'|align = 'velocity'|blend = 'add'\
        |flipbook = { columns = <number>, rows = <number> }|trail = { seconds = <time>, width = <number> }",
    ),
    ("burst", "{ count = <number> }|{ time = <time>, count = <number>, every = <time> }"),
    (
        "scene",
        "background = <color>|bloom = <number>|hz = <number>|prewarm = <time>|reload = 'replay'\
        |camera = { position = <vector>, target = <vector>, fov = <time> }",
    ),
    (
        "parameter",
        "[<name>] = <number>|[<name>] = <color>|[<name>] = <vector>|[<name>] = true\
        |[<name>] = { <number>, min = <time>, max = <number>, step = <number>, doc = <name> }|[<name>] = { 'a', choices = { 'a', <name> } }",
    ),
    (
        "object",
        "name = <name>|mesh = <mesh>|position = <vector>|rotation = <quat>|scale = <number>|color = <color>|alpha = <number>",
    ),
    (
        "mesh",
        "mesh.cube()|mesh.polygon(<number>)|mesh.cube_sphere(<number>, <number>)|mesh.cube_sphere(2, function() return <number> end)\
        |mesh.new { vertices = { <vector>, <vector>, <vector>, <vector*> }, triangles = { <triangle*> } }|mesh.load(<name>, { center = true })",
    ),
    (
        "sight",
        "g = fx.grid { <grid*> }|picture = fx.text(<name>, { height = <number> })|m = <mesh>|<glance>\
        |e = fx.emitter { bursts = { { count = 20 } }, attributes = { density = 1 }, <surroundings>, process = { <sense>, <sense*> },\
          init = { shape.box { size = <vector> }, <value*> } }\
        |fx.emitter { rate = 300, <surroundings>, init = { shape.image { image = picture, size = <number> } }, process = <sense> }\
        |fx.on('step', function() <glance> end)",
    ),
    (
        "surroundings",
        "wrap = <vector>|inherit = <number>|delay = <time>|space = 'local'|kinds = { <kind>, <kind> }",
    ),
    (
        "grid",
        "cells = { <number>, <number> }|cells = { 3, <number>, 2 }|size = <vector>|position = <vector>|wrap = true\
        |value = <number>|value = <vector>|value = function() return <number> end|decay = <time>|diffusion = <number>",
    ),
    (
        "sense",
        "function(p) <glance> end|function(p) p:teleport(<vector>) end|function(p) if p:nearest(<number>) then p.size = 2 end end\
        |function(p) for q, offset in p:near(<number>) do p.velocity += offset * q.size end end|function(p) g:add(p.position, <number>) end\
        |force.flock { radius = <number>, speed = <time> }|force.repel { radius = <number>, emitter = e }\
        |force.fluid { spacing = <number>, viscosity = <time> }|force.spring { to = function(p) return p.id + 1, <number> end, length = <time> }\
        |collide.mesh { mesh = m, scale = <vector>, rotation = <quat>, margin = <time> }|collide.box { rotation = <quat>, margin = <time> }",
    ),
    (
        "glance",
        "for q in e:near(<vector>, <number>) do g:add(q.position, q.size) end|e:nearest(<vector>, <number>)|e:get(<number>)\
        |e:sum(<name>)|e:min(<name>)|e:to_local(<vector>)|g:at(<vector>)|g:gradient(<vector>)|g:add(<vector>, <number>)|g:clear()\
        |m:closest(<vector>)|m:cast(<vector>, <vector>)|picture:at(<number>, <number>)|picture:sample()|noise.simplex4(<vector>, <time>)",
    ),
    (
        "drawing",
        "e = fx.emitter { bursts = { { count = 9 } }, rate = 99, <style>, <style*>, init = { shape.box { size = <vector> }, <value*> } }\
        |fx.emitter { rate = 200, <style>, kinds = { fx.kind { <style*> }, fx.kind { <style*> } }, process = <function> }\
        |o = fx.object { <object>, pixel = <pixel>, blend = 'multiply', soft = <number> }|<view>|fx.on('step', function() <view> end)",
    ),
    (
        "style",
        "<look>|pixel = <pixel>|pixel = <pixel>|trail = { <strand*> }|ribbon = { <strand*> }|ribbon = { by = <name> }\
        |links = { within = <number>, width = <time> }|light = { radius = <number> }|pivot = <vector>|stretch = <number>\
        |soft = <number>|order = <number>|shade = true|interpolate = false|align = 'heading'|blend = 'distort'\
        |mesh = mesh.ring { inner = <time>, arc = <number> }|texture = picture|sprite = picture, flipbook = { rows = <number>, blend = true }",
    ),
    (
        "strand",
        "width = <number>|width = { <number>, <number> }|width = function() return <number> end|color = { <color>, <color> }\
        |texture = picture|tile = <number>|align = 'rotation'|pixel = <pixel>",
    ),
    (
        "pixel",
        "{ <pixel*> }|<function>|function(p, f) return <color>, f.alpha * <number> end|function(p, f) return p[<name>], f.uv.x % <number> end\
        |function(p, f) for _ = 1, <number> do f = { uv = f.uv * 2 } end return f.uv end|function(p, f) return g:at(f.position + <vector>) end\
        |function(p, f) return ({ <number>, <color> })[p.id] end|fx.look.dissolve { amount = <number> }|fx.look.ramp { <color>, <color> }\
        |fx.look.scroll { image = picture, speed = <vector> }|fx.look.rim { power = <number> }|fx.look.opacity(picture)",
    ),
    (
        "view",
        "fx.camera.position = <vector>|fx.camera.up = <vector>|fx.camera.height = <number>|fx.camera[<name>] = <number>|fx.camera:cut()\
        |fx.scene { sun = { direction = <vector>, color = <color> }, ambient = <number> }|fx.scene { persist = <time> }",
    ),
    ("triangle", "{ 1, 2, 3 }|{ 1, 1, 2 }|{ 3, 2, <number> }"),
    ("choice", "1|1|<name>|<number>|nil"),
    ("name", "'a'|'b'|'first'|'size'|'heat'|'default'|'불'|''"),
    ("color", "'#f80'|'#102030'|<vector>"),
    ("quat", "quat.euler(<number>, 1, <number>)|quat.look(<vector>)|quat.axis_angle(<vector>, <number>)"),
    ("vector", "vec3(<number>, <number>, <number>)|vec3(0, 0, 0)|random.on_sphere() * <number>"),
    ("time", "0|0.01|0.05|1 / 60|0.1|1|<extreme>"),
    ("number", "0|1|2|3|3|7.5|40|40|100|<extreme>"),
    ("extreme", "1e-320|1e-40|1e-9|1e9|2 ^ 32|2 ^ 53|2 ^ 64|3e38|1e39|1e308|math.huge|0 / 0|-1|-0|-1e308"),
    (
        "wild",
        "nil|true|false|{}|{ {} }|{ 1, 2 }|{ nil, 2 }|{ [0] = 1 }|{ [true] = 1, [1.5] = 2 }|{ ['\\255'] = 1 }|print|e|o|m|params|fx|_G\
        |cycle|'#'|'#12345'|'a\\0b'|'\\255'|('x'):rep(5000)|newproxy(true)|coroutine.create(print)|buffer.create(1)|flow.sphere()\
        |setmetatable({}, { __index = error, __len = error, __iter = error })|<extreme>|<vector>|<quat>|<name>|<function>|fx.kind {}",
    ),
];
const OPENING: &str =
    "local e, o, m, params, cycle = fx.emitter { name = 'first' }, fx.object {}, mesh.cone(), {}, {}
    cycle[1], cycle.size = cycle, cycle\n";
const RESOURCES: &str =
    "local g, picture = fx.grid { name = 'g', cells = { 4, 4 } }, fx.text('a', { height = 8 })\n";
/// Rules whose text is not an expression.
const NEVER_WILD: &str = "statement action emitter hook value attribute look scene parameter object sight surroundings grid glance drawing style strand view";

fn expand(rule: &str, random: &mut Random, depth: usize) -> String {
    let may_be_wild = !NEVER_WILD.split(' ').any(|name| name == rule);
    if depth > 12 && may_be_wild {
        return "nil".into();
    }
    let rule = if may_be_wild && random.random_bool(0.03) { "wild" } else { rule };
    let alternatives: Vec<&str> = GRAMMAR.iter().find(|row| row.0 == rule).unwrap().1.split('|').collect();
    let mut pieces = alternatives.choose(random).unwrap().split(['<', '>']);
    let mut written = pieces.next().unwrap().to_owned();
    while let (Some(inner), Some(after)) = (pieces.next(), pieces.next()) {
        let count = if inner.ends_with('*') { random.random_range(0..5) } else { 1 };
        let items: Vec<_> =
            (0..count).map(|_| expand(inner.trim_end_matches('*'), random, depth + 1)).collect();
        written += &(items.join(", ") + after);
    }
    written
}

/// Runs `trial`, which tells whether its input was accepted, on at least `least` inputs.
fn fuzz(least: u64, make: impl Fn(&mut Random) -> String, trial: impl Fn(&str) -> bool) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let (first, seconds, started) =
        (setting("ENNEAD_FUZZ_SEED"), setting("ENNEAD_FUZZ_SECONDS"), Instant::now());
    let (mut tried, mut accepted, mut failures) = (0, 0, Vec::new());
    while (tried < least || started.elapsed().as_secs() < seconds) && failures.len() < 20 {
        let input = make(&mut Random::seed_from_u64(first + tried));
        match catch_unwind(AssertUnwindSafe(|| trial(&input))) {
            Ok(taken) => accepted += u64::from(taken),
            Err(_) => {
                eprintln!("that was seed {}:\n{input}\n", first + tried);
                failures.push(first + tried);
            }
        }
        tried += 1;
    }
    println!("{tried} inputs in {:.0?}, of which {accepted} were accepted", started.elapsed());
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    assert!(accepted > tried / 50 && accepted < tried, "the inputs should be a mix of good and bad");
}

fn run_and_reload(script: &str, options: &Options) -> Result<Effect, Fault> {
    let mut effect = try_run(text(script), options, 0.0)?;
    for step in 0..8 {
        effect.step()?;
        #[cfg(feature = "viewer")]
        ennead::Layer::default().update(&effect);
        if step == 4 {
            effect.reload_from(text(script))?;
        }
    }
    for emitter in effect.emitters() {
        let counts = emitter.counts();
        assert_eq!(counts.born, counts.alive + counts.ended + counts.removed);
        for pool in emitter.pools() {
            let lifetimes = pool.attribute("lifetime").unwrap()[0];
            assert!((0..pool.len()).all(|at| pool.age(at).is_finite() && !lifetimes.get(at).is_nan()));
            assert!((0..pool.len()).all(|at| pool.positions().iter().all(|axis| axis.get(at).is_finite())));
        }
    }
    Ok(effect)
}

#[test]
fn declarations() {
    fuzz_scripts(OPENING, "statement");
}

#[test]
fn queries_grids_meshes_and_images() {
    fuzz_scripts(&format!("{OPENING}{RESOURCES}"), "sight");
}

#[test]
fn looks_pixels_and_the_camera() {
    fuzz_scripts(&format!("{OPENING}{RESOURCES}"), "drawing");
}

/// Each script is `opening`, and a few statements by `rule`.
fn fuzz_scripts(opening: &str, rule: &str) {
    let make = |random: &mut Random| {
        let statements = (0..random.random_range(1..5)).map(|_| expand(rule, random, 0) + ";\n");
        opening.to_owned() + &statements.collect::<String>()
    };
    fuzz(300, make, |script| {
        let [compiled, interpreted] = modes().map(|mut options| {
            let limits = &mut options.limits;
            (limits.particles, limits.memory_mib, limits.data_mib, limits.seconds) = (300, 32, 16, 60.0);
            let effect = run_and_reload(script, &options)?;
            Ok::<_, Fault>(effect.emitters().map(|emitter| emitter.counts()).collect::<Vec<_>>())
        });
        assert_eq!(compiled, interpreted);
        if let Err(fault) = &compiled {
            assert!(fault.line().is_some() && fault.source_line().is_some(), "no line: {fault}");
            let leaks = ["[ennead]", "bad argument #", "error converting", "traceback", "--max-seconds"];
            assert!(
                fault.message().len() < 400 && !leaks.iter().any(|leak| fault.message().contains(leak)),
                "{fault}"
            );
        }
        compiled.is_ok()
    });
}

#[test]
fn set_values() {
    const SCRIPT: &str = "local params = fx.params { n = 1, on = true, v = vec3(0, 0, 0), c = '#fff', s = { 'a', choices = { 'a', '1' } } }
        fx.emitter { rate = 60, init = function(p) p.size, p.position, p.color = params.n, params.v, params.c end }";
    const PIECES: &str = "0|1|25|1.5|.|-|+|e|e39|e308|e-400|,|,|,2,3| |\t|#|f|F80|#102030|true|False|nan|inf|a|_|x|=|'|\0|é|１|−|\u{feff}";
    let make = |random: &mut Random| {
        let pieces: Vec<&str> = PIECES.split('|').collect();
        (0..random.random_range(0..5)).map(|_| *pieces.choose(random).unwrap()).collect()
    };
    let load = |name: &str, value: &str| {
        Effect::load_with(text(SCRIPT), modes()[0].clone(), &[(name, value.into())])
    };
    fuzz(100, make, |given| {
        let accepted = ["n", "on", "v", "c", "s", given].into_iter().filter(|name| match load(name, given) {
            Err(fault) => {
                assert!(fault.kind() == FaultKind::Argument && fault.message().contains(name), "{fault:?}");
                false
            }
            Ok(mut effect) => {
                effect.step().unwrap();
                let value = effect.parameters().into_iter().find(|parameter| parameter.0 == *name).unwrap().1;
                assert!(!matches!(value, Value::Number(number) if !number.is_finite()));
                assert_eq!(load(name, &value.to_string()).unwrap().parameters(), effect.parameters());
                true
            }
        });
        accepted.count() > 0
    });
}
