//! All that a stage does can be done from C.

use std::ffi::CString;

use super::host::*;
use crate::capi::effects::*;
use crate::capi::errors::*;
use crate::capi::events::*;
use crate::capi::instances::*;
use crate::capi::messages::MOST_WAITING;
use crate::capi::options::*;
use crate::capi::stages::*;
use crate::capi::values::*;

#[test]
fn options_reach_the_stage() {
    let host = Host::with(&ennead_options { hz: 10.0, max_particles: 25, ..ennead_default_options() });
    host.play(host.load("main.lua", STEADY));
    host.steps(2);
    assert_eq!(host.particles(), 2 * 60 / 10);
    ok(ennead_advance(host.0, 1.0));
    assert_eq!(host.particles(), 25);
    assert_eq!(host.events()[0].0, ENNEAD_EVENT_WARNING);
    assert_eq!(string(ennead_version()), env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_confined_stage_reads_only_the_allowed_folders() {
    let allow = [c"lib".as_ptr()];
    for (allow_count, status) in [(0, ENNEAD_ERROR_FILE), (1, ENNEAD_OK)] {
        let options =
            ennead_options { confine: true, allow: allow.as_ptr(), allow_count, ..ennead_default_options() };
        let host = Host::with(&options);
        host.set_file("lib/steady.lua", STEADY);
        let name = host.set_file("fx/main.lua", "require('../lib/steady')");
        assert_eq!(unsafe { ennead_load(host.0, ENNEAD_FROM_MEMORY, name.as_ptr(), &mut 0) }, status);
    }
}

#[test]
fn instances_stop_pause_and_finish_each_by_itself() {
    let host = Host::new();
    let effect = host.load("main.lua", "fx.emitter { rate = 60, init = { lifetime = 0.5 } }");
    let [stopped, killed, paused, running] = [(); 4].map(|()| host.play(effect));
    host.steps(10);
    ok(ennead_stop(host.0, stopped));
    ok(ennead_kill(host.0, killed));
    ok(ennead_set_speed(host.0, paused, 0.0));
    host.steps(10);
    assert_eq!([stopped, paused, running].map(|id| host.particles_of(id)), [10, 10, 20]);
    assert_eq!((host.particles(), host.is_finished(stopped), host.is_finished(killed)), (40, false, true));

    host.events();
    ok(ennead_advance(host.0, 0.5));
    assert_eq!(host.events(), [(ENNEAD_EVENT_FINISHED, stopped, String::new())]);
    let mut count = 0;
    let start = output(|start| unsafe { ennead_get_instances(host.0, start, &mut count) });
    ok(ennead_unload(host.0, effect));
    assert_eq!(slice(start, count), [paused, running]);
    assert_eq!((host.particles(), host.is_finished(running)), (0, true));
}

#[test]
fn values_of_every_type_go_to_the_script_and_come_back() {
    let host = Host::new();
    let effect =
        host.load("main.lua", "fx.emitter {} fx.on('ping', function(values) fx.send('pong', values) end)");
    let def = ennead_play_def { position: [1.0, 2.0, 3.0], scale: 2.0, ..ennead_default_play() };
    let instance = host.play_with(effect, &def);
    let sent = [
        number(c"a", 1.5),
        ennead_value { number: 1.0, ..value(c"b", ENNEAD_VALUE_BOOL) },
        ennead_value { vector: [4.0, 5.0, 6.0, 0.0], ..value(c"c", ENNEAD_VALUE_VECTOR) },
        ennead_value { vector: [0.0, 1.0, 0.0, 0.0], ..value(c"d", ENNEAD_VALUE_ROTATION) },
        ennead_value { text: c"héllo".as_ptr(), ..value(c"e", ENNEAD_VALUE_TEXT) },
    ];
    ok(unsafe { ennead_send(host.0, instance, c"ping".as_ptr(), sent.as_ptr(), sent.len()) });
    host.steps(1);

    let event = host.poll().unwrap();
    // Only the next poll ends its life.
    host.steps(1);
    assert_eq!(
        (event.r#type, event.instance, string(event.text)),
        (ENNEAD_EVENT_SENT, instance, "pong".into())
    );
    assert_eq!((event.position, event.rotation, event.scale), (def.position, def.rotation, [2.0; 3]));
    let read =
        |values: &[ennead_value]| unsafe { read_values(values.as_ptr(), values.len(), "") }.ok().unwrap();
    assert_eq!(read(slice(event.values, event.value_count)), read(&sent));
    assert!(event.error.is_null() && host.poll().is_none());
}

#[test]
fn parameters_are_listed_given_and_set() {
    let host = Host::new();
    let script = "
        local params = fx.params { count = 2, tint = '#ff0000' }
        local e = fx.emitter { init = { lifetime = 100 } }
        fx.on('step', function() e:emit(params.count) end)";
    let effect = host.load("main.lua", script);
    let mut count = 0;
    let start = output(|start| unsafe { ennead_get_parameters(host.0, effect, start, &mut count) });
    let described = |value: &ennead_value| (string(value.name), value.r#type, value.number, value.vector[0]);
    let listed: Vec<_> = slice(start, count).iter().map(described).collect();
    assert_eq!(
        listed,
        [("count".into(), ENNEAD_VALUE_NUMBER, 2.0, 0.0), ("tint".into(), ENNEAD_VALUE_COLOR, 0.0, 1.0)]
    );

    let five = number(c"count", 5.0);
    let given = host.play_with(
        effect,
        &ennead_play_def { parameters: &five, parameter_count: 1, ..ennead_default_play() },
    );
    let set = host.play(effect);
    host.steps(1);
    ok(unsafe { ennead_set_parameter(host.0, set, &number(c"count", 7.0)) });
    host.steps(1);
    assert_eq!([given, set].map(|id| host.particles_of(id)), [5 + 5, 2 + 7]);
}

#[test]
fn a_seed_makes_instances_alike() {
    let host = Host::new();
    let effect =
        host.load("main.lua", "fx.emitter {} fx.run(function() fx.wait(0.01) print(math.random()) end)");
    let draw = |has_seed| {
        host.play_with(effect, &ennead_play_def { has_seed, seed: 9, ..ennead_default_play() });
        host.steps(3);
        host.events().into_iter().find(|event| event.0 == ENNEAD_EVENT_PRINT).unwrap().2
    };
    assert_eq!(draw(true), draw(true));
    assert_ne!(draw(false), draw(false));
}

#[test]
fn effects_reload_from_memory_and_from_disk() {
    let host = Host::new();
    let with_rate = |rate: u32| STEADY.replace("60", &rate.to_string());
    let effect = host.load("main.lua", STEADY);
    host.play(effect);
    let births = || {
        let before = host.particles();
        host.steps(1);
        host.particles() - before
    };
    assert_eq!(births(), 1);

    let reload = || output(|reloaded| unsafe { ennead_reload(host.0, effect, reloaded) });
    let reload_if_saved = || output(|reloaded| unsafe { ennead_reload_if_saved(host.0, reloaded) });
    assert!(!reload() && !reload_if_saved());
    host.set_file("main.lua", with_rate(120));
    assert_eq!((reload(), births()), (true, 2));
    let name = host.set_file("main.lua", with_rate(180));
    assert_eq!((reload_if_saved(), births()), (true, 3));

    ok(unsafe { ennead_remove_file(host.0, name.as_ptr()) });
    assert_eq!(unsafe { ennead_reload(host.0, effect, &mut true) }, ENNEAD_ERROR_FILE);
    assert_eq!(births(), 3);

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, with_rate(240)).unwrap();
    let path = CString::new(file.path().to_str().unwrap()).unwrap();
    ok(unsafe { ennead_reload_from(host.0, effect, ENNEAD_FROM_DISK, path.as_ptr()) });
    assert_eq!(births(), 4);
}

#[test]
fn an_effect_within_an_effect_comes_from_memory_too() {
    let host = Host::new();
    host.set_file("fx/parts/steady.lua", STEADY.replace("60", "require('rate')"));
    host.set_file("fx/parts/rate.lua", "return 120");
    let instance = host.play(host.load("fx/main.lua", "fx.effect('./a/../parts/steady.lua'):play {}"));
    host.steps(5);
    assert_eq!(host.particles_of(instance), 2 * 5);
}

#[test]
fn messages_that_are_not_polled_are_counted_and_dropped() {
    let host = Host::new();
    let script = "fx.emitter {} fx.on('step', function() print('a\\0b') end)";
    host.play(host.load("main.lua", script));
    host.steps(MOST_WAITING + 7);
    let events = host.events();
    assert_eq!(events[..MOST_WAITING], vec![(ENNEAD_EVENT_PRINT, 0, "a\u{fffd}b".to_owned()); MOST_WAITING]);
    assert!(
        matches!(&events[MOST_WAITING..], [(ENNEAD_EVENT_WARNING, 0, text)] if text.starts_with("7 messages"))
    );
}

#[test]
fn threads_take_turns_at_one_stage() {
    let host = Host::new();
    host.play(host.load("main.lua", STEADY));
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| host.steps(50))));
    assert_eq!(host.particles(), 4 * 50);
}
