//! A script that runs away is stopped with a clear message, and the next good one runs.

use ennead::{FaultKind, Message, Options};

use crate::{listen, modes, run, text, try_all};

const GOOD: &str = "fx.emitter { name = 'kept', init = { lifetime = math.huge } }:emit(10)";

fn small(mut options: Options, seconds: f64) -> Options {
    let limits = &mut options.limits;
    (limits.particles, limits.memory_mib, limits.data_mib, limits.seconds) = (50_000, 16, 16, seconds);
    options
}

/// Saves each one-line script over a running one, and then a good one over that.
#[track_caller]
fn refused(options: &[Options], cases: &[(&str, &str)]) {
    let trials = options.iter().flat_map(|options| cases.iter().map(move |case| (options, case)));
    try_all(trials, |(options, (script, words))| {
        let mut effect = run(GOOD, options, 0.1);
        let outcome =
            effect.reload_from(text(&format!("{GOOD}\n{script}"))).and_then(|()| effect.advance(1.0));
        let shown: String = script.chars().take(200).collect();
        let fault = outcome.err().ok_or_else(|| format!("{shown}: no error"))?;
        let kind_fits = fault.kind() == FaultKind::Limit || !words.starts_with("--");
        if !(fault.message().contains(words) && kind_fits && fault.line() == Some(2)) {
            return Err(format!("{shown}: wanted '{words}' on line 2, and got {fault}"));
        }
        effect
            .reload_from(text(GOOD))
            .and_then(|()| effect.advance(0.1))
            .map_err(|fault| format!("{shown}: {fault}"))?;
        (effect.emitter("kept").unwrap().counts().alive == 10)
            .then_some(())
            .ok_or(format!("{shown}: particles went"))
    });
}

#[test]
fn endless_work_meets_the_time_limit() {
    let scripts = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function spin() while true do xpcall(spin, spin) end end spin()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "fx.emitter { rate = 60, process = function(p) while p.size > 0 do end end }",
        "fx.emitter { rate = 60, init = function(p) for i = 1, 1e15 do p.size = p.size + i end end }",
        "fx.run(function() fx.wait(0.1) while true do end end)",
        "fx.run(function() while true do fx.wait(1e-300) end end)",
        "local function again() fx.run(again) end again()",
        "fx.on('step', function() repeat until false end)",
        "local e = fx.emitter { rate = 60 } fx.on('step', function() e:each(function() while true do end end) end)",
        "fx.emitter { rate = 60, process = flow.sphere { speed = function() while true do end end } }",
        "mesh.cube_sphere(4, function() while true do end end)",
        "fx.emitter { rate = 60, process = collide.plane { position = function() while true do end end } }",
        "local m = mesh.cube_sphere(100) \
         fx.emitter { bursts = { { count = 4000, time = 0.2 } }, init = function(p) p.position = m:closest(p.position) end }",
        "string.find(string.rep('a', 300), string.rep('a*', 40) .. 'b')",
        "table.move({}, 1, 2 ^ 30, 2)",
        "string.split(string.rep('a', 4e6), string.rep('a', 2e6) .. 'b')",
        "local function f(n, x) if n == 0 then return x end return f(n - 1, x) + f(n - 1, x + 1) end \
         fx.emitter { rate = 60, init = function(p) p.size = f(60, p.id) end }",
    ];
    refused(&modes().map(|options| small(options, 0.5)), &scripts.map(|script| (script, "--max-seconds")));
}

#[test]
fn hoarding_meets_the_memory_limit() {
    let scripts = [
        "local t = {} while true do t[#t + 1] = {} end",
        "local s = 'x' while true do s = s .. s end",
        "string.rep('x', 1e9)",
        "table.create(5e7, 1)",
        "buffer.create(1e9)",
        "local t = {} while true do t[#t + 1] = quat.euler(#t, 0, 0) end",
        "local t = {} while true do t[#t + 1] = mesh.cube() end",
        "local t = {} while true do t[#t + 1] = spawn { emitter = 'e', rate = function() return #t end } end",
        "while true do fx.run(function() end) end",
        "local t = {} fx.emitter { rate = 1e4, process = function(p) t[#t + 1] = { p.rotation, p.id } end }",
        "local t = {} fx.run(function() while true do t = { t } fx.wait(1e-9) end end)",
    ];
    refused(&modes().map(|options| small(options, 60.0)), &scripts.map(|script| (script, "--max-memory")));
}

#[test]
fn the_host_survives_a_script_that_lives_at_the_memory_limit() {
    let calls = [
        "e:emit(1, { size = { 1, 2 } })",
        "fx.run(function() fx.wait(1) end)",
        "fx.wait(0)",
        "e:each(function(p) return p.rotation, p.kind end)",
        "print(e.rotation, e.name, fx.object {}.mesh, mesh.polygon(5):sample())",
        "require('absent')",
        "return e.absent",
    ];
    for call in calls {
        let script = format!(
            "local e, hoard = fx.emitter {{ rate = 600, init = function(p) p.rotation = random.rotation() end }}
            local function fill() while true do hoard = {{ hoard }} end end
            local function try() {call} end
            local function strain() for _ = 1, 50 do pcall(fill) pcall(try) end end
            fx.run(function() fx.wait(0.1) while true do pcall(strain) fx.wait(0) end end)"
        );
        let mut options = small(modes()[0].clone(), 60.0);
        options.limits.memory_mib = 2;
        let mut effect = run(&script, &options, 0.0);
        // Whether an allocation outside every `pcall` comes to fail is up to the collector.
        let fault = effect.advance(1.0).err();
        assert!(fault.iter().all(|fault| fault.message().contains("--max-memory")), "{call}: {fault:?}");
        effect.reload_from(text("fx.emitter {}")).unwrap();
        effect.step().unwrap();
        assert!(effect.emitters().next().unwrap().counts().alive > 0, "{call}");
    }
}

#[test]
fn particles_trails_and_meshes_meet_the_data_limit() {
    let scripts = [
        "mesh.polygon(1e9)",
        "mesh.polygon(1e300)",
        "local t = {} while true do t[#t + 1] = mesh.cube_sphere(32) end",
        "collide.mesh { mesh = mesh.cube_sphere(150) }",
        "local m = mesh.cube_sphere(150) fx.emitter { rate = 60, init = function(p) p.position = m:closest(p.position) end }",
        "fx.emitter { rate = 1e6, trail = { seconds = 1e9 }, init = shape.sphere { speed = 1 } }",
    ];
    refused(&modes().map(|options| small(options, 60.0)), &scripts.map(|script| (script, "--max-data")));
}

#[test]
fn a_large_burst_claims_just_its_own_memory_or_is_refused_before_taking_it() {
    let mut options = Options::default();
    options.limits.data_mib = 64;
    let burst = |count: usize| {
        let script = format!("fx.emitter {{ init = {{ size = {{ 1, 2 }} }} }}:emit({count})");
        let mut effect = ennead::Effect::load(text(&script), options.clone()).unwrap();
        let outcome = effect.step();
        (
            outcome,
            effect.emitters().flat_map(|emitter| emitter.pools()).map(|pool| pool.bytes()).sum::<usize>(),
        )
    };
    // They differ in id, index and size, which take four bytes each.
    assert_eq!(burst(400_000), (Ok(()), 400_000 * 12));
    let (outcome, taken) = burst(6_000_000);
    assert!(outcome.unwrap_err().message().contains("--max-data"));
    assert!(taken < 1 << 20, "{taken}");
}

#[test]
fn depth_and_numbers_of_things_have_limits() {
    let nested =
        |open: &str, close: &str| format!("local x = {}1{}", open.repeat(20_000), close.repeat(20_000));
    let cases = [
        (&*nested("(", ")"), "recursion"),
        (&*nested("{", "}"), "recursion"),
        (&*nested("1 + ", ""), "recursion"),
        (&*nested("function() return ", " end"), "recursion"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        (
            "local function f(x) return 1 + f(x) end fx.emitter { rate = 60, init = function(p) p.size = f(p.id) end }",
            "stack overflow",
        ),
        (
            "local t = setmetatable({}, { __index = function(t, k) return t[k + 1] end }) return t[1]",
            "stack overflow",
        ),
        ("local function f() return mesh.cube_sphere(2, f) end f()", "stack overflow"),
        (
            "local function f(n) return n > 0 and fx.keep(`{n}`, function() return f(n - 1) end) end f(17)",
            "stack overflow",
        ),
        ("local function f() coroutine.wrap(f)() end f()", "stack overflow"),
        ("local t = {} t[1] = t fx.emitter { init = t }", "tables 16 deep"),
        ("fx.emitter { process = table.create(2e6, print) }", "too many entries"),
        ("fx.emitter { bursts = table.create(2e6, { count = 1 }) }", "too many items in bursts"),
        ("fx.emitter { name = string.rep('x', 1e6) }", "too many bytes in name"),
        ("while true do fx.emitter {} end", "too many emitters"),
        ("while true do fx.kind {} end", "too many kinds"),
        ("while true do fx.object {} end", "too many objects"),
        ("while true do fx.on('step', print) end", "too many handlers"),
        ("local function f() fx.run(f) fx.run(f) end f()", "too many timelines"),
        ("for i = 1, 1e9 do fx.params { ['p' .. i] = i } end", "too many parameters"),
        (
            "local t = {} for i = 1, 300 do t['a' .. i] = 0 end fx.emitter { attributes = t }",
            "too many attributes",
        ),
        ("for i = 1, 3000 do pcall(require, 'm' .. i) end require('last')", "too many files"),
        ("mesh.cube_sphere(1e9)", "from 2 to 256"),
        ("fx.scene { prewarm = 1e12 }", "from 0 to 3,600"),
    ];
    refused(&modes()[..1], &cases);
}

#[test]
fn births_past_the_particle_limit_are_skipped_with_one_warning() {
    let scripts = [
        "fx.emitter { rate = 1e12, init = forever }",
        "fx.emitter { rate = 1e300, capacity = 1e12, init = forever }",
        "fx.emitter { bursts = { { count = 1e300, every = 1e-300 }, { count = 1e19 } }, init = forever }",
        "fx.emitter { bursts = table.create(5000, { count = 1, every = 0.01 }), init = forever }",
        "local e = fx.emitter { init = forever } e:emit(1e300) e:emit(1e300)",
        "local e e = fx.emitter { init = { forever, function() e:emit(10) end } } e:emit(1)",
        "local e e = fx.emitter { init = forever, process = function() e:emit(1e12) end } e:emit(1)",
        "fx.emitter { name = 'e', init = forever, process = spawn { emitter = 'e', rate = 1e12 } }:emit(1)",
        "fx.emitter { name = 'e', init = forever, \
         process = spawn { emitter = 'e', rate = 1e12, values = function() return {} end } }:emit(1)",
        "local e = fx.emitter { per_distance = 1e9, init = forever } \
         fx.on('step', function() e.position = vec3(fx.time * 1e30, 0, 0) end)",
    ];
    for options in modes() {
        for script in scripts {
            let mut options = small(options.clone(), 60.0);
            options.limits.particles = 5000;
            let heard = listen(&mut options);
            let effect = run(&format!("local forever = {{ lifetime = math.huge }} {script}"), &options, 0.2);
            let counts = effect.emitters().next().unwrap().counts();
            assert!(
                counts.alive == 5000 && counts.born == 5000 && counts.skipped > 0,
                "{script}: {counts:?}"
            );
            let heard = heard.lock().unwrap();
            assert!(
                matches!(&heard[..], [Message::Warning(text)] if text.contains("--max-particles")),
                "{script}"
            );
        }
    }
}

#[test]
fn instances_keep_to_the_particle_limit_across_a_reload() {
    let script = "local part = fx.effect(function() fx.emitter { rate = 600, init = { lifetime = 9 } } end)
        for _ = 1, 10 do part:play() end";
    for mut options in modes() {
        options.limits.particles = 250;
        let mut effect = run(script, &options, 0.1);
        effect.reload_from(text(script)).unwrap();
        effect.advance(0.1).unwrap();
        assert_eq!(effect.emitters().map(|emitter| emitter.counts().alive).sum::<u64>(), 250);
    }
}

/// A thread that a C program starts on macOS has this much.
#[test]
fn endless_recursion_through_rust_fits_a_small_stack() {
    let cases = [
        ("local function f() fx.grid { cells = { 1, 1 }, value = f } end f()", "stack overflow"),
        ("local function f() fx.emitter { trail = { width = f } } end f()", "stack overflow"),
    ];
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread.spawn(move || refused(&modes()[..1], &cases)).unwrap().join().unwrap();
}

#[test]
fn what_only_looks_endless_runs() {
    let scripts = [
        ("fx.emitter { rate = 1e12, capacity = 10 }", 10),
        ("fx.emitter { rate = 60, capacity = 1e12 }", 30),
        ("fx.emitter { rate = 60, capacity = 3, select = function() return 1 end }:emit(1e300)", 3),
        ("fx.emitter { rate = 60, init = { lifetime = 0 }, complete = function(p) p:restart(0) end }", 30),
        ("local e = fx.emitter {} fx.run(function() while true do e:emit(1) fx.wait(0) end end)", 30),
        ("local e e = fx.emitter { init = function() e:emit(1) end } e:emit(1)", 31),
        ("fx.emitter {} for _ = 1, 80 do mesh.cube_sphere(32) end", 0),
        (
            "fx.emitter { rate = 2, init = function(p) for i = 1, 100 do for j = 1, 100 do p.size += p.id / j end end end }",
            1,
        ),
    ];
    for options in modes() {
        for (script, alive) in scripts {
            let effect = run(script, &small(options.clone(), 60.0), 0.5);
            assert_eq!(effect.emitters().next().unwrap().counts().alive, alive, "{script}");
        }
    }
}
