//! What a script can do with an instance, and with an emitter's end.

use super::{alive, load, of_instance, printed, steps};

const JET: (&str, &str) = (
    "jet.lua",
    "local params = fx.params { rate = 60, size = 1 }
     local e = fx.emitter { rate = params.rate, init = { lifetime = 0.5 }, process = function(p) p.size = params.size end }
     fx.on('puff', function(event) e:emit(event.count) end)",
);

#[test]
fn its_clock_starts_at_the_nearer_end_of_the_step() {
    let main = "
        local part = fx.effect(function(params) fx.run(function() fx.wait(0.5) print(params.name, fx.time) end) end)
        local function time(name)
          local began = fx.time
          part:play { params = { name = name } }:wait()
          print(string.format('%.0f', (fx.time - began) * 60))
        end
        fx.run(function() time('first') fx.wait(1 - fx.time) time('second') end)";
    assert_eq!(printed(main, &[], 100), ["first\t0.5", "30", "second\t0.5", "30"]);
}

#[test]
fn stop_ends_births_and_it_is_freed_when_the_last_particle_ends() {
    let main = "
        local jet = fx.effect('jet.lua'):play()
        fx.run(function()
          fx.wait(1)
          jet:stop()
          jet:send('puff', { count = 5 })
          print(jet.finished)
          jet:wait()
          print(jet.finished, string.format('%.2f', fx.time))
        end)";
    // The last is born in step 59, and lives 30 more.
    assert_eq!(printed(main, &[JET], 100), ["false", "true\t1.48"]);
    let mut effect = load(main, &[JET]);
    steps(&mut effect, 80);
    assert_eq!(effect.emitters().next().unwrap().counts().born, 59);
    steps(&mut effect, 20);
    assert!(effect.emitters().next().is_none() && effect.has_ended());
}

#[test]
fn kill_ends_it_and_all_that_it_has_played() {
    let main = "
        local jet = fx.effect('jet.lua')
        local pair = fx.effect(function() jet:play() jet:play() end)
        local doomed, spared = pair:play(), jet:play()
        fx.on('kill', function() doomed:kill() assert(doomed.finished and not spared.finished) doomed:kill() doomed.speed = 2 end)";
    let mut effect = load(main, &[JET]);
    steps(&mut effect, 10);
    assert_eq!(alive(effect.emitters()), 30);
    effect.send("kill", &[]).unwrap();
    steps(&mut effect, 1);
    assert_eq!((alive(effect.emitters()), alive(of_instance(&effect, 4))), (11, 11));
}

#[test]
fn set_and_send_reach_that_instance_alone() {
    let main = "
        local jet = fx.effect('jet.lua')
        local one = jet:play()
        jet:play()
        fx.on('go', function() one:set('size', 3) one:send('puff', { count = 5 }) end)
        fx.on('faster', function() one:set('rate', 180) end)";
    let mut effect = load(main, &[JET]);
    let state = |effect: &ennead::Effect| {
        let size =
            |emitter: ennead::Emitter| emitter.pools().next().unwrap().attribute("size").unwrap()[0].get(0);
        Vec::from_iter(effect.emitters().map(|emitter| (emitter.counts().alive, size(emitter))))
    };
    steps(&mut effect, 9);
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 1);
    assert_eq!(state(&effect), [(15, 3.0), (10, 1.0)]);
    // The top level read this one, so it runs again under the particles.
    effect.send("faster", &[]).unwrap();
    steps(&mut effect, 5);
    assert_eq!(state(&effect), [(15 + 5 * 3, 3.0), (15, 1.0)]);
}

#[test]
fn set_reaches_the_argument_of_a_function() {
    let main = "
        local part = fx.effect(function(params)
          print('declared', params.early)
          fx.on('step', function() print(params.late) end)
        end)
        local instance = part:play { params = { late = 1 } }
        fx.run(function() fx.wait(0) instance:set('late', 2) fx.wait(0) instance:set('early', true) end)";
    assert_eq!(printed(main, &[], 3), ["declared\tnil", "1", "2", "declared\ttrue", "2"]);
}

#[test]
fn a_speed_of_zero_pauses_it_and_ages_go_on_from_there() {
    let main = "
        local jet = fx.effect('jet.lua'):play()
        fx.on('speed', function(event) jet.speed = event.speed end)";
    let mut effect = load(main, &[JET]);
    for (speed, count) in [(1.0, 10), (0.0, 50), (0.5, 10)] {
        effect.send("speed", &[("speed", f64::into(speed))]).unwrap();
        steps(&mut effect, count);
    }
    let pool = effect.emitters().next().unwrap().pools().next().unwrap();
    assert_eq!(pool.len(), 15);
    assert!((pool.age(0) - 14.0 / 60.0).abs() < 1e-6);
}

#[test]
fn an_each_may_play() {
    let main = "
        local jet, seeds = fx.effect('jet.lua'), fx.emitter { bursts = { { count = 3 } } }
        fx.run(function() fx.wait(0.1) seeds:each(function(p) jet:play { position = vec3(p.index, 0, 0) } end) end)";
    let mut effect = load(main, &[JET]);
    steps(&mut effect, 10);
    assert_eq!(
        Vec::from_iter(effect.emitters().map(|emitter| emitter.pose().position.x)),
        [0.0, 1.0, 2.0, 3.0]
    );
}

#[test]
fn an_emitter_has_finished_when_nothing_is_alive_or_to_come() {
    let main = "
        local e = fx.emitter { bursts = { { count = 1 }, { time = 1, count = 1 } }, init = { lifetime = 0.25 } }
        local endless = fx.emitter { rate = 1 }
        fx.run(function()
          fx.wait(0.5)
          print(e.count, e.finished)
          e:wait()
          print(string.format('%.2f', fx.time), e.finished, endless.finished)
          e:emit(1)
          print(e.finished)
        end)";
    assert_eq!(printed(main, &[], 90), ["0\tfalse", "1.25\ttrue\tfalse", "false"]);
}
