//! An instance has the particles of its effect alone.

use ennead::{Effect, Source, Value, builtin_names};

use super::{contents, load, of_instance, patient, printed, source, steps};

fn alone(script: Source, seed: u64, hz: f64, parameters: &[(&str, Value)]) -> Effect {
    let mut options = patient();
    (options.seed, options.hz) = (seed, Some(hz));
    Effect::load_with(script, options, parameters).unwrap()
}

#[track_caller]
fn assert_same(parent: &Effect, number: u64, alone: &Effect) {
    let (own, wanted) = (of_instance(parent, number).map(contents), alone.emitters().map(contents));
    let (own, wanted) = (Vec::from_iter(own), Vec::from_iter(wanted));
    assert!(wanted.iter().any(|(_, counts, _)| counts.born > 0));
    assert!(own == wanted, "instance {number} of {alone:?} differs");
}

#[test]
fn every_effect_of_the_gallery_is_the_same_as_an_instance() {
    for name in builtin_names() {
        let text =
            std::fs::read_to_string(format!("{}/scripts/{name}.lua", env!("CARGO_MANIFEST_DIR"))).unwrap();
        // An instance has no prewarm.
        let text = format!("{text}\nfx.scene {{ prewarm = 0 }}");
        let main = "local part = fx.effect('part.lua') part:play { seed = 1 } part:play { seed = 7, position = vec3(1, 2, 3) }";
        let (mut parent, mut own) =
            (load(main, &[("part.lua", &text)]), alone(source(&text, &[]), 7, 60.0, &[]));
        let mut count = 0;
        while count < 6 || own.emitters().all(|emitter| emitter.counts().born == 0) {
            [&mut parent, &mut own].into_iter().for_each(|effect| steps(effect, 1));
            count += 1;
        }
        assert_same(&parent, 2, &own);
    }
}

const SWARM: &str = "
    local params = fx.params { pull = 1 }
    local trail = fx.grid { cells = { 8, 8 }, size = vec3(8, 8, 0), decay = 1 }
    local height = 0
    fx.on('step', function(dt) height = height + dt end)
    fx.emitter {
      rate = 120,
      init = { lifetime = 1, position = { vec3(-1, -1, 0), vec3(1, 1, 0) } },
      process = {
        function(p, dt)
          for _, offset in p:near(0.5) do p.velocity = p.velocity + offset * params.pull * dt end
          trail:add(p.position, 1)
          p.size = trail:at(p.position)
        end,
        collide.plane { position = function() return vec3(0, height - 1, 0) end },
      },
    }";

#[test]
fn neighbours_grids_colliders_and_locals_are_its_own() {
    let main = "
        local swarm = fx.effect('swarm.lua')
        swarm:play { seed = 3, params = { pull = 5 } }
        fx.run(function() fx.wait(0.25) swarm:play { seed = 4 } end)";
    let mut parent = load(main, &[("swarm.lua", SWARM)]);
    steps(&mut parent, 45);
    for (number, seed, pull, count) in [(1, 3, 5, 45), (2, 4, 1, 30)] {
        let mut own = alone(source(SWARM, &[]), seed, 60.0, &[("pull", pull.into())]);
        steps(&mut own, count);
        assert_same(&parent, number, &own);
    }
}

#[test]
fn speed_scales_the_length_of_its_steps_and_its_scene_is_passed_over() {
    let part = format!("fx.scene {{ hz = 7, prewarm = 2 }} {SWARM}");
    let mut parent = load(
        "fx.scene { hz = 50 } fx.effect('part.lua'):play { seed = 0, speed = 2 }",
        &[("part.lua", &part)],
    );
    let mut own = alone(source(SWARM, &[]), 0, 25.0, &[]);
    [&mut parent, &mut own].into_iter().for_each(|effect| steps(effect, 20));
    assert_eq!(parent.hz(), 50.0);
    assert_same(&parent, 1, &own);
}

#[test]
fn without_a_seed_each_differs_and_a_run_repeats() {
    let run = || {
        let mut parent =
            load("local swarm = fx.effect('swarm.lua') swarm:play() swarm:play()", &[("swarm.lua", SWARM)]);
        steps(&mut parent, 5);
        Vec::from_iter(parent.emitters().map(contents))
    };
    let first = run();
    assert!(first[0] != first[1] && first == run());
}

#[test]
fn a_file_has_its_own_globals_modules_libraries_and_folder() {
    let part = "
        count = (count or 0) + 1
        local tally = require('tally')
        tally.total = tally.total + 1
        local own = fx.params { mark = 0 }.mark
        function math.mark() return own end
        fx.emitter {}
        fx.run(function() print(count, tally.total, math.mark(), secret, fx.data('rows.json')[1]) end)";
    let files = [("fx/part.lua", part), ("fx/tally.lua", "return { total = 10 }"), ("fx/rows.json", "[42]")];
    let main = "
        secret = true
        local part = fx.effect('fx/part.lua')
        for mark = 1, 2 do part:play { params = { mark = mark } } end
        print(count, math.mark)";
    assert_eq!(printed(main, &files, 1), ["nil\tnil", "1\t11\t1\tnil\t42", "1\t11\t2\tnil\t42"]);
}

#[test]
fn a_function_sees_the_locals_kinds_and_parameters_around_it() {
    let main = "
        local outer = fx.params { lift = 3 }
        local spark = fx.kind { name = 'spark', pixel = function(p, f) return f.color * p.size, f.alpha end }
        local puff = fx.effect(function(params)
          fx.emitter { kinds = { spark }, bursts = { { count = params.count or 1 } }, position = vec3(0, outer.lift, 0) }
          for name, value in pairs(params) do print(name, value) end
        end)
        puff:play { params = { count = 4 } }
        puff:play()";
    assert_eq!(printed(main, &[], 0), ["count\t4"]);
    let mut effect = load(main, &[]);
    effect.set_parameter("lift", 5).unwrap();
    steps(&mut effect, 1);
    let seen = effect
        .emitters()
        .map(|own| (own.counts().alive, own.pose().position.y, own.pools().next().unwrap().kind()));
    assert_eq!(Vec::from_iter(seen), [(4, 5.0, "spark"), (1, 5.0, "spark")]);
}

#[test]
fn a_seek_plays_them_again() {
    let main = "local swarm = fx.effect('swarm.lua') fx.on('go', function() swarm:play() end)";
    let mut effect = load(main, &[("swarm.lua", SWARM)]);
    steps(&mut effect, 5);
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 25);
    let wanted = Vec::from_iter(effect.emitters().map(contents));
    steps(&mut effect, 10);
    effect.seek(0.5).unwrap();
    assert!(wanted.len() == 1 && effect.emitters().map(contents).eq(wanted));
}
