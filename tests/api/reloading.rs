//! What each kind of reload keeps, and what it starts afresh.

use ennead::glam::Vec3;
use ennead::{Effect, Pose, Source, Value};

use crate::common::Folder;
use crate::common::running::eventually;
use crate::{column, fingerprint, load, numbers, reload};

/// Ten lasting particles a second, with more fields for the emitter.
fn steady(fields: &str) -> String {
    format!("fx.emitter {{ name = 'e', rate = 10, init = {{ lifetime = 100 }}, {fields} }}")
}

fn born_with_size(mode: &str, size: u32) -> String {
    format!(
        "fx.scene {{ reload = '{mode}' }} fx.emitter {{ name = 'e', rate = 10, init = {{ lifetime = 100, size = {size} }} }}"
    )
}

fn run(script: &str, seconds: f64) -> Effect {
    let mut effect = load(script);
    effect.advance(seconds).unwrap();
    effect
}

fn ids(effect: &Effect) -> Vec<u64> {
    fingerprint(effect).iter().map(|row| row.1).collect()
}

#[test]
fn the_new_script_chooses_the_mode() {
    for (mode, time, sizes) in
        [("keep", 0.3, &[1.0, 1.0, 2.0][..]), ("restart", 0.1, &[2.0]), ("replay", 0.3, &[2.0; 3])]
    {
        for old_mode in ["keep", "restart", "replay"] {
            let mut effect = run(&born_with_size(old_mode, 1), 0.2);
            reload(&mut effect, &born_with_size(mode, 2));
            effect.advance(0.1).unwrap();
            assert_eq!((effect.time(), &numbers(&effect, "size")[..]), (time, sizes), "{old_mode} to {mode}");
        }
    }
}

#[test]
fn births_that_a_fault_prevented_are_made_once_by_the_mended_script() {
    let others = |name: &str| format!("fx.emitter {{ name = '{name}', init = {{ lifetime = 9 }} }}:emit(7)");
    let ways = [
        ("bursts = { { time = 0, count = 100 } }", ""),
        ("bursts = { { time = 0.3, count = 100 } }", ""),
        ("rate = 6000, limit = 100", ""),
        ("rate = 0", "e:emit(100)"),
        (
            "rate = 0",
            "fx.emitter { init = { lifetime = 0.2 }, complete = function() e:emit(100) end }:emit(1)",
        ),
    ];
    for ((fields, rest), is_added) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        // The first kind's newborns are fine, and have joined their pool when the second's fail.
        let script = |root: &str| {
            format!(
                "{} local e = fx.emitter {{ name = 'e', {fields}, init = {{ lifetime = 9 }}, kinds = {{
                  fx.kind {{ name = 'a' }},
                  fx.kind {{ name = 'b', init = function(p) p.size = math.{root}(4) end }},
                }} }} {rest} {}",
                others("earlier"),
                others("later")
            )
        };
        let mut effect = if is_added { run(&others("earlier"), 0.5) } else { load(&script("sqr")) };
        if is_added {
            reload(&mut effect, &script("sqr"));
        }
        effect.advance(1.0).unwrap_err();
        reload(&mut effect, &script("sqrt"));
        effect.advance(1.0).unwrap();
        let counts = ["earlier", "e", "later"].map(|name| effect.emitter(name).unwrap().counts());
        assert_eq!(
            counts.map(|counts| (counts.born, counts.alive)),
            [(7, 7), (100, 100), (7, 7)],
            "{fields} {rest}"
        );
    }
}

#[test]
fn a_new_emitter_keeps_its_first_births_through_a_second_save_before_any_step() {
    let mut effect = run(&steady(""), 0.2);
    for count in [3, 5] {
        reload(&mut effect, &format!("{} fx.emitter {{ name = 'new' }}:emit({count})", steady("")));
    }
    effect.step().unwrap();
    assert_eq!(effect.emitter("new").unwrap().counts().alive, 5);
}

#[test]
fn a_replay_shows_the_edit_at_once_with_the_input_as_it_happened() {
    let script = |size| {
        format!(
            "fx.scene {{ reload = 'replay', prewarm = 1 }} local e = fx.emitter {{ name = 'e' }}
            fx.on('hit', function() e:emit(1, {{ lifetime = 9, size = {size}, velocity = vec3(1, 0, 0) }}) end)"
        )
    };
    let mut effect = run(&script(1), 0.5);
    effect.send("hit", &[]).unwrap();
    effect.advance(0.5).unwrap();
    let position = numbers(&effect, "position");
    reload(&mut effect, &script(2));
    assert_eq!(
        (effect.time(), numbers(&effect, "size"), numbers(&effect, "position")),
        (1.0, vec![2.0], position)
    );
}

#[test]
fn a_parameter_that_the_top_level_reads_follows_the_mode() {
    for (mode, time, count) in [("keep", 1.0, 10), ("restart", 0.0, 0), ("replay", 1.0, 30)] {
        let script = format!(
            "fx.scene {{ reload = '{mode}' }} local params = fx.params {{ rate = 10 }}
            fx.emitter {{ name = 'e', rate = params.rate, init = {{ lifetime = 9 }} }}"
        );
        let mut effect = run(&script, 1.0);
        effect.set_parameter("rate", 30).unwrap();
        assert_eq!((effect.time(), ids(&effect).len()), (time, count), "{mode}");
        effect.advance(1.0).unwrap();
        assert_eq!(ids(&effect).len(), count + 30, "{mode}");
    }
}

#[test]
fn attributes_are_matched_by_name_and_type() {
    let mut effect = run(&steady("attributes = { kept = 1, changed = 2, gone = 3 }"), 0.1);
    reload(&mut effect, &steady("attributes = { added = 4, changed = vec3(5, 6, 7), kept = 8 }"));
    assert_eq!(
        ["kept", "changed", "added"].map(|name| numbers(&effect, name)),
        [vec![1.0], vec![5.0, 6.0, 7.0], vec![4.0]]
    );
}

#[test]
fn a_leg_goes_on_to_the_target_that_it_had() {
    let script = |size| {
        format!("fx.emitter {{ name = 'e', target = {{ size = {size} }} }}:emit(1, {{ lifetime = 4 }})")
    };
    let mut effect = run(&script(5), 1.0);
    reload(&mut effect, &script(100));
    effect.advance(1.0).unwrap();
    assert_eq!(numbers(&effect, "size"), [3.0]);
}

#[test]
fn a_smaller_pool_keeps_its_youngest() {
    let mut effect = run(&steady(""), 1.0);
    reload(&mut effect, &steady("capacity = 3"));
    assert_eq!(ids(&effect), [8, 9, 10]);
}

#[test]
fn a_vanished_kind_goes_without_complete() {
    let script =
        |kinds| steady(&format!("kinds = {{ {kinds} }}, complete = function() error('completed') end"));
    let both = script("fx.kind { name = 'a' }, fx.kind { name = 'b' }");
    let mut effect = run(&both, 3.0);
    let survivors: Vec<_> = fingerprint(&effect).into_iter().filter(|row| row.2 == "b").collect();
    reload(&mut effect, &script("fx.kind { name = 'b' }"));
    assert!((1..30).contains(&survivors.len()) && fingerprint(&effect) == survivors);
    effect.step().unwrap();
}

#[test]
fn only_a_new_emitter_fires_its_start_again_but_timelines_do() {
    let once = |name| {
        format!(
            "fx.emitter {{ name = '{name}', init = {{ lifetime = 9 }}, bursts = {{ {{ time = 0, count = 2 }} }} }}:emit(3) "
        )
    };
    let timeline = "local t = fx.emitter { name = 't' } fx.run(function() fx.wait(0.1) t:emit(1) end)";
    let mut effect = run(&(once("e") + timeline), 0.5);
    reload(&mut effect, &(once("new") + &once("e") + timeline));
    effect.advance(0.5).unwrap();
    assert_eq!(["e", "new", "t"].map(|name| effect.emitter(name).unwrap().counts().born), [5, 5, 2]);
}

#[test]
fn the_clock_goes_on_when_hz_changes() {
    let mut effect = run(&steady(""), 1.0);
    reload(&mut effect, &format!("fx.scene {{ hz = 240 }} {}", steady("")));
    assert_eq!((effect.advance(1.0), effect.time(), ids(&effect).len()), (Ok(240), 2.0, 20));
}

#[test]
fn a_value_set_by_hand_lasts_until_its_default_changes() {
    for mode in ["keep", "restart", "replay"] {
        let script = |a, b| {
            format!("fx.scene {{ reload = '{mode}' }} fx.params {{ a = {a}, b = {b} }} fx.emitter {{}}")
        };
        let values =
            |effect: &Effect| effect.parameters().into_iter().map(|(_, value)| value).collect::<Vec<Value>>();
        let mut effect = run(&script(1, 1), 0.1);
        effect.set_parameter("a", 5).unwrap();
        effect.set_parameter("b", 5).unwrap();
        reload(&mut effect, &script(1, 2));
        assert_eq!(values(&effect), [5.into(), 2.into()], "{mode}");
        reload(&mut effect, &script(1, 1));
        assert_eq!(values(&effect), [5.into(), 1.into()], "{mode}");
        reload(&mut effect, &script(1, 1).replace(" a =", " typo ="));
        reload(&mut effect, &script(1, 1));
        assert_eq!(values(&effect), [5.into(), 1.into()], "{mode}");
    }
}

#[test]
fn what_a_handler_moved_is_shown_in_place_until_the_next_step() {
    let script = |start: u32| {
        format!(
            "local ring = fx.object {{ name = 'ring', position = vec3({start}, 0, 0) }}
            local e = fx.emitter {{ name = 'e', space = 'local', position = vec3({start}, 0, 0) }}
            fx.on('step', function() ring.position += vec3(1, 0, 0) e.position += vec3(1, 0, 0) end)"
        )
    };
    let places = |effect: &Effect| {
        let space = effect.emitter("e").unwrap().pools().next().unwrap().space();
        [effect.object("ring").unwrap(), space].map(|pose| pose.position.x)
    };
    let mut effect = run(&script(0), 0.5);
    for _ in 0..2 {
        reload(&mut effect, &script(0));
        assert_eq!(places(&effect), [30.0; 2]);
    }
    effect.step().unwrap();
    assert_eq!(places(&effect), [1.0; 2]);
    reload(&mut effect, &script(7));
    assert_eq!(places(&effect), [7.0; 2]);
}

#[test]
fn poses_and_waiting_events_outlive_a_reload() {
    for mode in ["keep", "restart", "replay"] {
        let script = format!(
            "fx.scene {{ reload = '{mode}' }} local e = fx.emitter {{ name = 'e', per_distance = 1 }}
            fx.on('hit', function() e:emit(1) end)"
        );
        let mut effect = load(&script);
        effect.teleport("e", Pose { position: Vec3::X * 50.0, ..Pose::default() }).unwrap();
        effect.step().unwrap();
        effect.send("hit", &[]).unwrap();
        reload(&mut effect, &script);
        if mode == "restart" {
            effect.send("hit", &[]).unwrap();
        }
        effect.step().unwrap();
        assert_eq!(column(&effect, "position"), [[50.0, 0.0, 0.0]], "{mode}");
    }
}

#[test]
fn a_failed_load_changes_nothing() {
    let (mut effect, mut untouched) = (run(&steady(""), 1.0), run(&steady(""), 1.0));
    let late = "fx.scene { reload = 'replay' } fx.emitter { rate = 2, init = function() error('late') end }";
    for broken in ["fx.emitter {", "", "fx.emitter { name = 'e' }:clear() error('no')", late] {
        effect.reload_from(Source::text("main.lua", broken)).unwrap_err();
        assert_eq!((effect.step(), untouched.step()), (Ok(()), Ok(())));
        assert!(fingerprint(&effect) == fingerprint(&untouched));
    }
}

#[test]
fn a_fault_pauses_the_effect_and_loses_no_particle() {
    let mut effect =
        run(&steady("process = function(p) if fx.time > 1.001 and p.id == 5 then error('now') end end"), 1.0);
    let fault = effect.step().unwrap_err();
    assert_eq!((effect.advance(1.0), effect.fault(), effect.time()), (Err(fault.clone()), Some(&fault), 1.0));
    reload(&mut effect, &steady(""));
    effect.advance(1.0).unwrap();
    assert_eq!(ids(&effect), (1..=20).collect::<Vec<_>>());
}

#[test]
fn reload_tells_whether_the_files_changed() {
    let folder = Folder::with_script(&steady("process = require('hook')"));
    folder.write("hook.lua", "return function(p) p.size = 1 end");
    let mut effect = Effect::open(folder.path("main.lua")).unwrap();
    assert_eq!(effect.reload(), Ok(false));
    folder.write("hook.lua", "return function(");
    assert!(effect.reload().is_err());
    assert_eq!(effect.reload(), Ok(false));
    folder.write("hook.lua", "return function(p) p.size = 2 end");
    assert_eq!(effect.reload(), Ok(true));

    assert_eq!(effect.reload_if_saved(), Ok(false));
    folder.write("hook.lua", "return function(p) p.size = 3 end");
    eventually("the save", || effect.reload_if_saved().unwrap().then_some(()));
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "size"), [3.0]);
}

#[test]
fn a_save_that_was_noticed_is_not_read_in_the_middle_of_the_next() {
    let sized = |size| steady(&format!("process = function(p) p.size = {size} end"));
    let folder = Folder::with_script(&sized(1));
    let mut effect = Effect::open(folder.path("main.lua")).unwrap();
    assert_eq!(effect.reload_if_saved(), Ok(false));
    folder.write("main.lua", sized(2));
    // A slow frame, in which that save ends and another begins.
    std::thread::sleep(std::time::Duration::from_millis(100));
    let mut file = std::fs::File::create(folder.path("main.lua")).unwrap();
    assert_eq!(effect.reload_if_saved(), Ok(false));
    std::io::Write::write_all(&mut file, sized(3).as_bytes()).unwrap();
    drop(file);
    eventually("the save", || effect.reload_if_saved().unwrap().then_some(()));
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "size"), [3.0]);
}

#[test]
fn a_module_is_read_whole_though_its_next_save_begins_during_the_load() {
    let script = steady("process = require('data')");
    let folder = Folder::with_script(&script);
    folder.write("data.lua", "return function(p) p.size = 2 end");
    let (data, mut options) = (folder.path("data.lua"), ennead::Options::default());
    options.on_message = std::sync::Arc::new(move |_| std::fs::write(&data, "return function(p)").unwrap());
    let mut effect = Effect::load(ennead::Source::file(folder.path("main.lua")), options).unwrap();
    folder.write("main.lua", format!("print('loading') {script}"));
    assert_eq!(effect.reload(), Ok(true));
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "size"), [2.0]);
}

#[test]
fn a_file_that_changes_during_every_load_does_not_hold_them_off() {
    let folder = Folder::with_script(&steady(""));
    let (path, mut options) = (folder.path("main.lua"), ennead::Options::default());
    options.on_message = std::sync::Arc::new(move |_| {
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + " ").unwrap();
    });
    let mut effect = Effect::load(ennead::Source::file(folder.path("main.lua")), options).unwrap();
    folder.write("main.lua", steady("") + " print('loading')");
    eventually("a reload", || effect.reload_if_saved().unwrap().then_some(()));
}

#[test]
fn a_seek_runs_the_script_that_is_loaded_whatever_is_on_disk() {
    let folder = Folder::with_script(&born_with_size("keep", 1));
    let mut effect = Effect::open(folder.path("main.lua")).unwrap();
    effect.advance(0.2).unwrap();
    folder.write("main.lua", born_with_size("keep", 2));
    effect.reload().unwrap();
    folder.write("main.lua", "broken");
    // Even forward: the particles of the old script are no part of a straight run.
    effect.seek(0.3).unwrap();
    assert_eq!(numbers(&effect, "size"), [2.0; 3]);
}
