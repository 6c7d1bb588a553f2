//! What a reload in `keep` mode carries over, beyond the particles' own attributes.

use ennead::{Effect, Message};

use crate::{column, listen, modes, numbers, run, text};

fn reload(effect: &mut Effect, script: &str, seconds: f64) {
    effect.reload_from(text(script)).unwrap();
    effect.advance(seconds).unwrap();
}

fn born(effect: &Effect, emitter: &str) -> u64 {
    effect.emitter(emitter).unwrap().counts().born
}

#[test]
fn schedules_go_on_however_often_the_script_is_saved() {
    let script = "
        fx.emitter { name = 'slow', rate = 0.5 }
        fx.emitter { name = 'bursts', bursts = { { time = 0, count = 1 }, { time = 0.2, count = 10, every = 1 } } }
        fx.emitter { name = 'timed', rate = 10, duration = 1 }
        fx.emitter { name = 'limited', rate = 10, limit = 7 }
        fx.emitter { name = 'child' }
        fx.emitter { name = 'parent', init = { lifetime = 9 }, process = spawn { emitter = 'child', rate = 1.5 } }:emit(1)";
    for mut options in modes() {
        for hz in [15.0, 240.0] {
            options.hz = Some(hz);
            let mut effect = run(script, &options, 0.0);
            (0..20).for_each(|_| reload(&mut effect, script, 0.2));
            let names = ["slow", "bursts", "timed", "limited", "child", "parent"];
            assert_eq!(names.map(|name| born(&effect, name)), [2, 41, 10, 7, 6, 1]);
        }
    }
}

#[test]
fn a_new_rate_takes_over_the_part_of_a_birth_that_was_owed() {
    for options in modes() {
        let mut effect = run("fx.emitter { name = 'e', rate = 1 }", &options, 0.5);
        reload(&mut effect, "fx.emitter { name = 'e', rate = 5 }", 0.1);
        assert_eq!(born(&effect, "e"), 1);
    }
}

#[test]
fn emitters_and_kinds_are_matched_by_name_in_any_order() {
    let script = |first: &str, second: &str| {
        format!(
            "local kinds = {{ fx.kind {{ name = '{first}' }}, fx.kind {{ name = '{second}' }} }}
            for _, name in ipairs {{ '{first}', '{second}' }} do
              fx.emitter {{ name = name, kinds = kinds, process = function(p) p.frame = p.kind == 'a' and 1 or 2 end }}
                :emit(#name, {{ kind = name }})
            end"
        )
    };
    for options in modes() {
        let mut effect = run(&script("a", "bb"), &options, 0.1);
        reload(&mut effect, &script("bb", "a"), 0.1);
        assert_eq!(
            [numbers(&effect, "a", "frame"), numbers(&effect, "bb", "frame")],
            [vec![1.0], vec![2.0, 2.0]]
        );
    }
}

#[test]
fn a_leg_ends_on_time_when_hz_changes() {
    let script = |hz| {
        format!("fx.scene {{ hz = {hz} }} fx.emitter {{ name = 'e', target = {{ size = 11 }} }}:emit(1)")
    };
    for options in modes() {
        let mut effect = run(&script(15), &options, 0.4);
        reload(&mut effect, &script(100), 0.59);
        assert!((numbers(&effect, "e", "size")[0] - 10.9).abs() < 1e-4);
        effect.step().unwrap();
        assert!(numbers(&effect, "e", "size").is_empty());
    }
}

#[test]
fn history_that_only_the_new_script_reads_starts_from_the_present() {
    let script = |process| {
        format!(
            "fx.emitter {{ name = 'e', init = {{ size = 3, velocity = vec3(60, 0, 0) }}, process = {{ {process} }} }}:emit(1)"
        )
    };
    for options in modes() {
        let mut effect = run(&script(""), &options, 0.5);
        reload(
            &mut effect,
            &script("function(p) p.frame = p.from.size + (p.position - p.previous).x end"),
            1.0 / 60.0,
        );
        assert!((numbers(&effect, "e", "frame")[0] - 4.0).abs() < 1e-4);
    }
}

#[test]
fn a_birth_that_waits_for_the_next_step_is_kept_and_ids_go_on() {
    let script = "local e
        e = fx.emitter { name = 'e', init = function(p) e:emit(1, { size = p.size + 1 }) end }
        e:emit(1)";
    for options in modes() {
        let mut effect = run(script, &options, 1.0 / 60.0);
        reload(&mut effect, script, 1.0 / 60.0);
        assert_eq!(column(&effect, "e", "size"), [1, 2, 3].map(|id| (id, vec![id as f32])));
    }
}

#[test]
fn lua_starts_afresh_at_the_present_time_and_a_moved_emitter_leaves_no_smear() {
    let script = |x: u32| {
        format!(
            "runs = (runs or 0) + 1
            local e = fx.emitter {{ name = 'e', per_distance = 5, position = vec3({x}, 0, 0) }}
            fx.run(function() fx.wait(0.25) e:emit(runs, {{ frame = fx.time, lifetime = 9 }}) end)"
        )
    };
    for options in modes() {
        let mut effect = run(&script(0), &options, 1.0);
        reload(&mut effect, &script(100), 1.0);
        assert_eq!(numbers(&effect, "e", "frame"), [0.25, 1.25]);
        assert_eq!(born(&effect, "e"), 2);
    }
}

#[test]
fn a_fault_in_any_hook_loses_no_particle() {
    let fail = "function(p) assert(fx.time < 0.5) return 1 end";
    let quiet = "function(p) assert(fx.time < 0.5) end";
    let healthy = |fields: &str| {
        format!(
            "fx.emitter {{ name = 'e', rate = 600, init = {{ lifetime = 0.1 }}, target = {{ alpha = 0 }},
              complete = function(p) p:restart() end, {fields} }}"
        )
    };
    let in_kind = ["init", "target", "process", "complete"]
        .map(|hook| format!("kinds = {{ fx.kind {{ name = 'default', {hook} = {quiet} }} }}"));
    for options in modes() {
        for fields in in_kind.iter().cloned().chain(["select", "ease"].map(|hook| format!("{hook} = {fail}")))
        {
            let mut effect = run(&healthy(&fields), &options, 29.0 / 60.0);
            assert!(effect.step().is_err(), "{fields}");
            reload(&mut effect, &healthy(""), 0.5);
            let ids: Vec<u64> = column(&effect, "e", "size").iter().map(|row| row.0).collect();
            assert!(ids[..290].iter().copied().eq(1..=290) && ids.is_sorted_by(|a, b| a < b), "{fields}");
            assert_eq!(born(&effect, "e"), ids.len() as u64);
        }
    }
}

#[test]
fn a_kill_outlives_the_fault_that_followed_it() {
    let script = |process: &str, complete: &str| {
        format!(
            "fx.emitter {{ name = 'e', attributes = {{ hit = false }}, init = {{ lifetime = 99 }},
              process = {{ function(p) if p.age > 0.2 and p.id > 30 and not p.hit then p.hit = true p:kill() end end, {process} }},
              complete = function(p) {complete} end }}:emit(5000)"
        )
    };
    // The second fails in the last batch of the pass that kills.
    let late = "function(p) assert(p.age < 0.21 or p.id < 5000) end";
    for options in modes() {
        for broken in
            [script("", "p.sise = 1"), script(late, "").replace("p.id > 30", "p.id > 30 and p.id < 5000")]
        {
            let mut effect = run(&broken, &options, 0.1);
            effect.advance(1.0).unwrap_err();
            reload(&mut effect, &script("", ""), 0.1);
            assert_eq!(effect.emitter("e").unwrap().counts().alive, 30);
        }
    }
}

#[test]
fn what_a_failed_complete_emitted_is_born_once() {
    let script = |last: &str| {
        format!(
            "local sparks = fx.emitter {{ name = 'sparks', init = {{ lifetime = 99 }} }}
            fx.emitter {{ init = {{ lifetime = 0.2 }}, complete = {{ function(p) sparks:emit(2) end, {last} }} }}:emit(10)"
        )
    };
    let broken = script("function(p) error('broken') end");
    for options in modes() {
        let mut effect = run(&broken, &options, 0.1);
        for _ in 0..2 {
            effect.advance(1.0).unwrap_err();
            effect.reload_from(text(&broken)).unwrap();
        }
        reload(&mut effect, &script(""), 0.5);
        assert_eq!(born(&effect, "sparks"), 20);
    }
}

#[test]
fn a_leg_that_each_restarted_begins_in_spite_of_a_fault() {
    let script = |target: &str, visit: &str| {
        format!(
            "local e = fx.emitter {{ name = 'e', init = {{ lifetime = 99 }}, target = function(p) {target} end }}
            e:emit(10)
            fx.on('go', function() e:each(function(p) p:restart(1) {visit} end) end)"
        )
    };
    for options in modes() {
        for broken in [script("assert(p.leg == 1)", ""), script("", "assert(p.id < 10)")] {
            let mut effect = run(&broken, &options, 2.0);
            effect.send("go", &[]).unwrap();
            effect.step().unwrap_err();
            reload(&mut effect, &script("", ""), 0.5);
            assert_eq!(numbers(&effect, "e", "lifetime"), [1.0; 10]);
        }
    }
}

#[test]
fn a_mend_with_shorter_steps_repeats_no_burst_and_no_skip() {
    let script = |hz: u32, init: &str| {
        format!(
            "fx.scene {{ hz = {hz} }}
            local function burst(count) return {{ {{ time = 0.4, count = count }} }} end
            fx.emitter {{ name = 'a', bursts = burst(10), init = {{ lifetime = 99 }} }}
            fx.emitter {{ name = 'b', bursts = burst(100), init = function(p) {init} end }}"
        )
    };
    for mut options in modes() {
        options.limits.particles = 50;
        listen(&mut options);
        let mut effect = run(&script(2, "error('broken')"), &options, 0.0);
        effect.step().unwrap_err();
        reload(&mut effect, &script(60, ""), 1.0);
        let counts = effect.emitter("b").unwrap().counts();
        assert_eq!([born(&effect, "a"), counts.born, counts.skipped], [10, 40, 60]);
    }
}

#[test]
fn the_time_stays_the_scripts_clock_when_hz_changes() {
    let script =
        |hz| format!("fx.scene {{ hz = {hz}, prewarm = 0.3 }} fx.emitter {{ name = 'e', rate = 100 }}");
    let [options, _] = modes();
    let mut effect = run(&script(60), &options, 0.7);
    reload(&mut effect, &script(2), 1.0);
    assert!((effect.time() - 1.7).abs() < 1e-9, "{}", effect.time());
    assert_eq!(born(&effect, "e"), 200);
}

#[test]
fn a_seek_ends_on_time_though_a_parameter_changed_hz_on_the_way() {
    let script = "local params = fx.params { hz = 60 } fx.scene { hz = params.hz } fx.emitter { name = 'e', rate = 10 }";
    let [options, _] = modes();
    let mut effect = run(script, &options, 1.0);
    effect.set_parameter("hz", 10).unwrap();
    effect.advance(3.0).unwrap();
    effect.seek(2.0).unwrap();
    assert_eq!((effect.time(), born(&effect, "e")), (2.0, 20));
}

#[test]
fn a_new_emitters_births_have_just_the_room_that_the_living_leave() {
    let emitter = |name, lifetime| {
        format!("fx.emitter {{ name = '{name}', init = {{ lifetime = {lifetime} }} }}:emit(100) ")
    };
    for (lifetime, room) in [(99.0, 50), (0.1, 100)] {
        let [mut options, _] = modes();
        options.limits.particles = 150;
        let heard = listen(&mut options);
        let mut effect = run(&emitter("a", lifetime), &options, 0.5);
        reload(&mut effect, &(emitter("a", lifetime) + &emitter("b", 99.0)), 0.1);
        let counts = effect.emitter("b").unwrap().counts();
        assert_eq!((counts.born, counts.skipped), (room, 100 - room));
        assert_eq!(matches!(heard.lock().unwrap()[..], [Message::Warning(_)]), room < 100);
    }
}

#[test]
fn a_new_wrap_holds_the_particles_at_once() {
    let script = |wrap: &str| {
        format!(
            "fx.emitter {{ name = 'e', {wrap} bursts = {{ {{ count = 1 }} }},
              init = {{ lifetime = 4, position = vec3(13, 13, 0) }}, target = {{ position = vec3(17, 13, 0) }} }}"
        )
    };
    for options in modes() {
        let mut effect = run(&script(""), &options, 1.0);
        reload(&mut effect, &script("wrap = vec3(10, 0, 0),"), 0.0);
        assert_eq!(numbers(&effect, "e", "position"), [4.0, 13.0, 0.0]);
        reload(&mut effect, &script(""), 2.0);
        assert_eq!(numbers(&effect, "e", "position"), [6.0, 13.0, 0.0]);
    }
}

#[test]
fn a_delay_runs_on_through_saves_and_an_edit_to_it_makes_no_burst() {
    let script =
        |delay: f64| format!("fx.emitter {{ name = 'e', rate = 10, delay = {delay}, duration = 9 }}");
    for options in modes() {
        let mut effect = run(&script(1.0), &options, 0.5);
        assert!(!effect.has_ended());
        reload(&mut effect, &script(1.0), 1.0);
        assert_eq!(born(&effect, "e"), 5);
        reload(&mut effect, &script(3.0), 2.0);
        assert_eq!(born(&effect, "e"), 10);
        reload(&mut effect, &script(0.0), 0.5);
        assert_eq!(born(&effect, "e"), 15);
    }
}

#[test]
fn a_save_gives_a_moving_emitter_no_jolt() {
    let script = |motion: &str| {
        format!(
            "local e = fx.emitter {{ name = 'e', rate = 240, inherit = 1, init = {{ lifetime = 9 }} }}
            fx.on('step', function() {motion} end)"
        )
    };
    let speeds =
        |effect: &Effect| column(effect, "e", "velocity").into_iter().map(|row| row.1[0]).collect::<Vec<_>>();
    let moving = script("e.position = vec3(8 * fx.time, 0, 0)");
    for options in modes() {
        let mut effect = run(&moving, &options, 0.5);
        (0..3).for_each(|_| reload(&mut effect, &moving, 0.0));
        effect.advance(0.5).unwrap();
        reload(&mut effect, &script(""), 0.5);
        let speeds = speeds(&effect);
        assert!(speeds[..240].iter().all(|speed| (speed - 8.0).abs() < 1e-3), "{speeds:?}");
        assert_eq!(speeds[240..], [0.0; 120]);
    }
}
