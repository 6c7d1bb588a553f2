//! Grids, queries and instances keep to the caps on memory and time, and say which one they have met.

use ennead::{Effect, Event, Fault, FaultKind, Options, Play, Stage};

use super::{alive, listening, source, steps};

fn capped(data_mib: usize) -> Options {
    let (mut options, _) = listening();
    (options.limits.data_mib, options.limits.seconds) = (data_mib, 600.0);
    options
}

fn failures(effect: &mut Effect) -> Vec<Fault> {
    let fault = |event| if let Event::Failed { fault, .. } = event { Some(fault) } else { None };
    std::iter::from_fn(|| effect.poll_event()).filter_map(fault).collect()
}

#[track_caller]
fn assert_past(fault: &Fault, cause: &str, limit: &str) {
    let text = fault.to_string();
    assert!(fault.kind() == FaultKind::Limit && fault.file() == Some("main.lua"), "{text}");
    assert!(text.contains(cause) && text.contains(limit), "{text}");
}

#[test]
fn a_search_with_no_room_for_its_index_fails_before_it_finds_nothing() {
    // The particles and their copy fit in 3 MiB, and an index of 32 bytes or more for each then does not.
    for search in ["p:near(1)", "p:nearest()", "p:get(p.id)"] {
        let finds = match search {
            "p:near(1)" => "local q = false for _ in p:near(1) do q = true end".to_owned(),
            _ => format!("local q = {search}"),
        };
        let main = format!(
            "fx.emitter {{ rate = 300000, limit = 50000,
              init = function(p) p.position, p.lifetime = vec3(p.id / 2, 0, 0), math.huge end,
              process = function(p) if fx.time > 0.21 then {finds} if not q then p:kill() end end end }}"
        );
        for interpret in [false, true] {
            let mut options = capped(3);
            options.interpret = interpret;
            let mut effect = Effect::load(source(&main, &[]), options).unwrap();
            let fault = effect.advance(0.3).unwrap_err();
            assert_past(&fault, "the index that queries search", "--max-data");
            assert!(search != "p:near(1)" || fault.line() == Some(3), "{fault}");
            assert_eq!(alive(effect.emitters()), 50_000, "{search}");
        }
    }
}

#[test]
fn additions_that_a_loop_takes_back_still_count() {
    // Each batch deposits a megabyte or two before its particles bail out.
    let main = "local g = fx.grid { cells = { 2, 2 } }
        fx.emitter { bursts = { { count = 70000 } }, init = function(p)
          for _ = 1, 1e9 do g:add(p.position, 1) end
        end }";
    let mut effect = Effect::load(source(main, &[]), capped(16)).unwrap();
    let fault = effect.step().unwrap_err();
    assert_past(&fault, "a step's additions to grids", "--max-data");
    assert_eq!(
        fault.line(),
        Some(2),
        "the pass is refused, and no particle reaches the interpreter's line 3"
    );
}

#[test]
fn instances_meet_the_caps_whatever_they_hold() {
    let cases = [
        ("fx.emitter { rate = 1 }", "one more instance", "--max-data"),
        ("fx.grid { diffusion = 1 }", "a grid of 147456 cells", "--max-data"),
        (
            "local t = table.create(1e5, 1) fx.on('key', function() print(t) end)",
            "Lua memory",
            "--max-memory",
        ),
    ];
    for (body, cause, limit) in cases {
        let main = format!("local part = fx.effect(function() {body} end) while true do part:play() end");
        let mut options = capped(8);
        options.limits.memory_mib = 32;
        assert_past(&Effect::load(source(&main, &[]), options).err().unwrap(), cause, limit);
    }
}

#[test]
fn events_that_wait_for_paused_instances_count_as_data() {
    // Each instance may keep 256 events of 4,000 bytes, which is a megabyte.
    let main = "local part, text = fx.effect(function() fx.on('note', print) end), string.rep('x', 4000)
        for _ = 1, 8 do
          local paused = part:play { speed = 0 }
          fx.on('step', function() for _ = 1, 64 do paused:send('note', { text = text }) end end)
        end";
    let mut effect = Effect::load(source(main, &[]), capped(4)).unwrap();
    steps(&mut effect, 1);
    assert_eq!(failures(&mut effect), []);
    steps(&mut effect, 2);
    assert_past(&failures(&mut effect)[0], "the events that wait for instances", "--max-data");

    let mut effect = Effect::load(source(main, &[]), capped(9)).unwrap();
    steps(&mut effect, 12);
    assert_eq!(failures(&mut effect), [], "those that are dropped give their memory back");
}

#[test]
fn set_gives_an_instance_no_more_parameters_than_play_could() {
    let main = "local part = fx.effect(function() fx.emitter { rate = 1 } end):play()
        fx.run(function()
          for at = 1, 1024 do part:set('k' .. at, 1) end
          part:set('k1', 2)
          fx.wait(0.1)
          part:set('another', 1)
        end)";
    let mut effect = Effect::load(source(main, &[]), capped(64)).unwrap();
    steps(&mut effect, 2);
    assert_eq!(failures(&mut effect), []);
    steps(&mut effect, 8);
    assert_past(&failures(&mut effect)[0], "too many params", "1024");
}

/// It plays 50 instances, whose top level prints and then never ends once `is_stuck` holds.
fn may_stick(is_stuck: &str) -> String {
    format!(
        "local part = fx.effect(function(params)
          if {is_stuck} then print('stuck') while true do end end
          fx.emitter {{ rate = 60 }}
        end)
        local all = {{}}
        fx.on('start', function() for at = 1, 50 do all[at] = part:play {{ params = {{ stuck = false }} }} end end)
        fx.on('change', function() for _, one in all do one:set('stuck', true) end end)"
    )
}

#[test]
fn instances_that_are_declared_again_have_one_time_limit_between_them() {
    let save = |effect: &mut Effect| effect.reload_from(source(&may_stick("true"), &[])).unwrap();
    let change = |effect: &mut Effect| {
        effect.send("change", &[]).unwrap();
        steps(effect, 1);
    };
    for stick in [save, change] {
        let (mut options, heard) = listening();
        options.limits.seconds = 3.0;
        let mut effect = Effect::load(source(&may_stick("params.stuck"), &[]), options).unwrap();
        effect.send("start", &[]).unwrap();
        steps(&mut effect, 3);
        stick(&mut effect);
        let heard = heard.lock().unwrap();
        assert_eq!(heard.iter().filter(|text| *text == "stuck").count(), 1);
        assert!(heard.len() <= 5, "{heard:?}");
        assert_past(&failures(&mut effect)[0], "time limit", "--max-seconds");
        assert_eq!(effect.emitters().count(), 50);
        assert!(effect.emitters().all(|emitter| emitter.counts().alive >= 3));
    }
}

#[test]
fn a_host_that_kills_and_plays_by_turns_gets_each_one_s_room_back() {
    let mut stage = Stage::new(capped(2)).unwrap();
    let jet = stage.load(source("fx.emitter { rate = 60 }", &[])).unwrap();
    let mut live = Vec::from_iter(std::iter::from_fn(|| stage.play(jet, &Play::default()).ok()));
    for (round, count) in [1, 1, 2, 32, 33, 100, 1].into_iter().enumerate() {
        for at in 0..count {
            stage.kill(live.remove((7 * at + round) % live.len())).unwrap();
        }
        live.extend((0..count).map(|_| stage.play(jet, &Play::default()).unwrap()));
        assert_eq!(Vec::from_iter(stage.emitters().filter_map(|emitter| emitter.instance())), live);
    }
    assert_past(&stage.play(jet, &Play::default()).unwrap_err(), "one more instance", "--max-data");
}

#[test]
fn instances_that_all_differ_do_not_get_a_crowd_each() {
    let main = "local part = fx.effect(function(params) fx.emitter { rate = 60, wrap = vec3(params.width, 1, 1) } end)
        for _ = 1, 20 do part:play { params = { width = 1 } } end
        for width = 2, 201 do part:play { params = { width = width } } end";
    let mut effect = Effect::load(source(main, &[]), capped(64)).unwrap();
    steps(&mut effect, 20);
    assert_eq!(effect.emitters().filter(|emitter| emitter.shares_pools()).count(), 20 + 32);
    assert_eq!(alive(effect.emitters()), 220 * 20);
}
