//! What a script cannot test for itself: seeds, input, events, parameters that change, and warnings.

use ennead::glam::{Quat, Vec2, Vec3};
use ennead::{FaultKind, Message, Options};

use crate::{column, listen, modes, numbers, run};

const DRAWS: &str = "fx.emitter {
    name = 'e', rate = 50, kinds = { fx.kind {}, fx.kind {} },
    init = { lifetime = 9, size = { 0, 1 }, function(p) p.spin = random.on_sphere() end },
    target = function(p) p.angle = math.random() end,
    process = function(p) p.frame = math.random() end,
}";

fn draws(script: &str, options: &Options) -> [Vec<f32>; 4] {
    let effect = run(script, options, 1.0);
    ["size", "spin", "angle", "frame"].map(|attribute| numbers(&effect, "e", attribute))
}

#[test]
fn draws_are_the_same_in_both_modes_and_follow_the_seed() {
    let [mut compiled, interpreted] = modes();
    let first = draws(DRAWS, &compiled);
    assert_eq!(first, draws(DRAWS, &interpreted));
    compiled.seed = 1;
    for (first, second) in first.iter().zip(draws(DRAWS, &compiled)) {
        assert!(first.iter().zip(second).all(|(first, second)| *first != second));
    }
}

#[test]
fn nothing_unrelated_changes_an_emitters_draws() {
    let unrelated = format!(
        "math.random() math.randomseed(7) fx.on('step', function() math.random() end) {}",
        DRAWS.replace("'e'", "'other'")
    );
    for mut options in modes() {
        let at_60 = draws(DRAWS, &options);
        for hz in [15.0, 240.0] {
            options.hz = Some(hz);
            let alone = draws(DRAWS, &options);
            assert_eq!(alone, draws(&format!("{unrelated} {DRAWS}"), &options));
            assert_eq!(alone[..3], at_60[..3], "draws at birth do not depend on the step");
        }
        let both = run(&format!("{unrelated} {DRAWS}"), &options, 1.0);
        assert_ne!(numbers(&both, "e", "size"), numbers(&both, "other", "size"));
    }
}

#[test]
fn a_draw_depends_on_the_id_and_not_on_which_others_live() {
    for options in modes() {
        let all = column(&run(DRAWS, &options, 1.0), "e", "frame");
        let script =
            DRAWS.replace("math.random() end,\n}", "math.random() if p.id % 2 == 0 then p:kill() end end }");
        let odd: Vec<_> = all.into_iter().filter(|row| row.0 % 2 == 1).collect();
        assert_eq!(column(&run(&script, &options, 1.0), "e", "frame"), odd);
    }
}

#[test]
fn input_and_events_come_first_in_a_step_in_the_order_sent() {
    let script = "
        local e = fx.emitter { name = 'e', process = function(p) p.frame = fx.input.down('w') and 1 or 0 end }
        fx.on('step', function() print('step', fx.input.mouse) end)
        fx.run(function() print('timeline') end)
        fx.on('key', function(key) print('key', key, fx.input.down(key)) end)
        fx.on('click', function(point) print('click', point) e:emit(1, { position = point }) end)
        fx.on('hit', function(hit) print('hit', hit.n, hit.on, hit.at, hit.turn.w, hit.who) end)";
    for mut options in modes() {
        let heard = listen(&mut options);
        let mut effect = run(script, &options, 0.0);
        effect.set_mouse(Vec2::new(0.25, 1.0), Some(Vec3::new(1.0, 2.0, 3.0))).unwrap();
        for button in ["w", "w", "mouse_left", "mouse_right"] {
            effect.set_button(button, true).unwrap();
        }
        let (at, turn) = (Vec3::X.into(), Quat::IDENTITY.into());
        let values = [("n", 2.into()), ("on", true.into()), ("at", at), ("turn", turn), ("who", "me".into())];
        effect.send("hit", &values).unwrap();
        effect.send("unheard", &[]).unwrap();
        effect.step().unwrap();
        let lines = [
            "key\tw\ttrue",
            "click\t1, 2, 3",
            "hit\t2\ttrue\t1, 0, 0\t1\tme",
            "timeline",
            "step\t0.25, 1, 0",
        ];
        assert_eq!(*heard.lock().unwrap(), lines.map(|line| Message::Print(line.into())));
        assert_eq!(numbers(&effect, "e", "position"), [1.0, 2.0, 3.0]);
        assert_eq!(numbers(&effect, "e", "frame"), [1.0]);

        effect.set_button("w", false).unwrap();
        effect.step().unwrap();
        assert_eq!(numbers(&effect, "e", "frame"), [0.0]);
        let fault = effect.set_button("Space", true).unwrap_err();
        assert_eq!(
            (fault.kind(), fault.message()),
            (FaultKind::Argument, "unknown key 'Space'; did you mean 'space'?")
        );
    }
}

#[test]
fn the_pointer_lies_under_the_mouse_on_the_plane_through_the_target() {
    let script = "
        fx.scene { camera = { position = vec3(0, 0, 10), target = vec3(0, 0, 2), fov = math.pi / 2 } }
        fx.emitter { name = 'e', bursts = { { count = 1 } }, process = function(p) p.position = fx.input.pointer end }";
    for options in modes() {
        let mut effect = run(script, &options, 0.1);
        effect.set_mouse(Vec2::new(0.0, 1.0), None).unwrap();
        effect.step().unwrap();
        let pointer = Vec3::from_slice(&numbers(&effect, "e", "position"));
        assert!(pointer.abs_diff_eq(Vec3::new(-8.0 * 16.0 / 9.0, 8.0, 2.0), 1e-4), "{pointer}");
    }
}

#[test]
fn parameters_keep_their_order_beside_a_twin() {
    let presets = "local calm, wild = { speed = 1, amount = 2 }, { speed = 9, amount = 8 }";
    let effect = run(&format!("{presets} fx.params(calm or wild) fx.emitter {{}}"), &modes()[0], 0.0);
    assert!(effect.parameters().iter().map(|parameter| &parameter.0).eq(["speed", "amount"]));
}

#[test]
fn parameters_come_in_source_order_and_reach_hooks_in_the_next_step() {
    let script = "
        local params = fx.params { zoom = 1, wind = vec3(0, 0, 0), on = false, mode = { 'a', choices = { 'a', 'b' } } }
        local more = fx.params { tint = '#000' }
        print('loaded')
        fx.emitter { name = 'e', bursts = { { count = 1 } }, process = function(p)
          p.spin = params.wind * params.zoom + more.tint
          p.frame = params.on and params.mode == 'b' and 1 or 0
        end }";
    for mut options in modes() {
        let heard = listen(&mut options);
        let mut effect = run(script, &options, 0.1);
        let settings = [("zoom", "2"), ("wind", "1,2,3"), ("on", "true"), ("mode", "b"), ("tint", "#00f")];
        assert!(
            effect.parameters().iter().map(|parameter| &parameter.0).eq(settings.map(|setting| setting.0))
        );
        settings.into_iter().for_each(|(name, value)| effect.set_parameter(name, value).unwrap());
        effect.step().unwrap();
        assert_eq!(numbers(&effect, "e", "spin"), [2.0, 4.0, 7.0]);
        assert_eq!(numbers(&effect, "e", "frame"), [1.0]);
        assert_eq!(heard.lock().unwrap().len(), 1);
    }
}

#[test]
fn a_table_of_parameters_used_whole_reloads_on_a_change() {
    let uses = [
        "init = params",
        "init = (function() for name, value in pairs(params) do return { [name] = value } end end)()",
        "init = (function() for name, value in params do return { [name] = value } end end)()",
    ];
    for fields in uses {
        let script = format!(
            "local params = fx.params {{ size = 2 }} fx.emitter {{ name = 'e', rate = 60, {fields} }}"
        );
        let mut effect = run(&script, &Options::default(), 1.0 / 60.0);
        effect.set_parameter("size", 3).unwrap();
        effect.step().unwrap();
        assert_eq!(numbers(&effect, "e", "size"), [2.0, 3.0], "{fields}");
    }
}

#[test]
fn lost_particles_are_removed_and_counted_with_one_warning() {
    let script = "fx.emitter {
        name = 'leaky', rate = 100, init = { lifetime = 9 }, complete = error,
        process = function(p) p.position = vec3(p.id % 4, 0, 1) / (p.id % 2) end,
    }";
    for mut options in modes() {
        let heard = listen(&mut options);
        let counts = run(script, &options, 1.0).emitter("leaky").unwrap().counts();
        assert_eq!((counts.born, counts.removed, counts.alive), (100, 50, 50));
        assert!(matches!(&heard.lock().unwrap()[..], [Message::Warning(text)] if text.contains("'leaky'")));
    }
}

#[test]
fn a_prewarm_runs_before_time_counts_and_local_space_is_the_emitters_pose() {
    let script = "fx.scene { prewarm = 2, hz = 20 }
        fx.emitter { name = 'e', rate = 1, space = 'local', position = vec3(1, 2, 3), scale = 2, init = { lifetime = 9 } }";
    let effect = run(script, &Options::default(), 1.0);
    assert_eq!((effect.time(), effect.hz()), (1.0, 20.0));
    let pool = effect.emitter("e").unwrap().pools().next().unwrap();
    assert_eq!(
        (pool.len(), pool.space().position, pool.space().scale),
        (3, Vec3::new(1.0, 2.0, 3.0), Vec3::splat(2.0))
    );
}

#[test]
fn an_attribute_that_nothing_uses_takes_no_memory() {
    for options in modes() {
        let bytes = |attributes: &str| {
            let script = format!("fx.emitter {{ name = 'e', rate = 9000, attributes = {{ {attributes} }} }}");
            run(&script, &options, 0.5).emitter("e").unwrap().pools().next().unwrap().bytes()
        };
        assert_eq!(bytes(""), bytes("heat = 1, home = vec3(1, 2, 3)"));
    }
}

fn heard(script: &str) -> Vec<ennead::Message> {
    let [mut options, _] = modes();
    let heard = crate::listen(&mut options);
    run(script, &options, 0.1);
    heard.lock().unwrap().clone()
}

#[test]
fn a_vector_prints_as_it_was_written() {
    let printed = ennead::Message::Print("1.1, -2, inf\t0.1".into());
    assert_eq!(heard("print(vec3(1.1, -2, 1 / 0), 0.1) fx.emitter {}"), [printed]);
}

#[test]
fn slips_that_are_good_lua_are_warned_of() {
    for (script, warning) in [
        ("local _ = rgb(255, 128, 0)", "rgb takes numbers from 0 to 1; for bytes, write \"#ff8000\""),
        (
            "fx.on('update', print)",
            "only a host program or OSC can send the event 'update'; did you mean 'step'?",
        ),
        (
            "local swirl = print fx.emitter { process = swril }",
            "process is nil, and so is left out (unknown global 'swril'; did you mean 'swirl'?)",
        ),
    ] {
        let warning = ennead::Message::Warning(format!("main.lua:2: {warning}"));
        assert_eq!(heard(&format!("fx.emitter {{}}\n{script}")), [warning]);
    }
    let fine = "fx.on('hit', print) fx.on('step', function() rate = 1 end) fx.emitter { rate = rate, init = { color = rgb(2, 1, 0) } }";
    assert_eq!(heard(fine), []);
}

#[test]
fn a_hook_that_is_made_and_thrown_away_is_warned_of() {
    let warning = "main.lua:2: force.gravity only makes a hook, which is not used; list it, as in process = { force.gravity ... }";
    assert_eq!(
        heard("fx.emitter { rate = 60, process = function(p, dt)\n force.gravity(9.8) end }"),
        [ennead::Message::Warning(warning.into())]
    );
    assert_eq!(
        heard("fx.emitter { rate = 60, process = function(p, dt) force.gravity(9.8)(p, dt) end }"),
        []
    );
    assert_eq!(heard("function spawn() end spawn() fx.emitter {}"), []);
    assert_eq!(heard("fx.emitter {} fx.on('step', function() function spawn() end spawn() end)"), []);
}
