//! Loading an effect, advancing it, and giving it input.

use std::sync::{Arc, Mutex};

use ennead::glam::{Vec2, Vec3};
use ennead::{Effect, FaultKind, Message, Options, Pose, Source, Value};

use crate::common::Folder;
use crate::{column, fingerprint, load, numbers};

fn at(x: f32) -> Pose {
    Pose { position: Vec3::X * x, ..Pose::default() }
}

#[test]
fn the_frame_rate_does_not_change_the_run() {
    let script =
        "fx.emitter { name = 'e', rate = 100, init = { lifetime = { 1, 3 }, velocity = vec3(1, 2, 3) } }";
    let mut whole = load(script);
    assert_eq!(whole.advance(2.0), Ok(120));
    for fps in [7, 30, 144, 1000] {
        let mut effect = load(script);
        let steps: u64 = (0..2 * fps).map(|_| effect.advance(f64::from(1.0 / fps as f32)).unwrap()).sum();
        assert_eq!((steps, effect.time()), (120, 2.0));
        assert!(fingerprint(&effect) == fingerprint(&whole));
    }
    assert_eq!((whole.advance(1.25 / 60.0), whole.fraction()), (Ok(1), 0.25));
}

#[test]
fn an_effect_can_move_to_another_thread() {
    let mut effect = load("fx.emitter { name = 'e', rate = 10, init = function(p) p.lifetime = 9 end }");
    effect = std::thread::spawn(move || effect.advance(1.0).map(|_| effect)).join().unwrap().unwrap();
    assert_eq!(effect.emitter("e").unwrap().counts().alive, 10);
}

#[test]
fn faults_are_typed_and_placed() {
    let folder = Folder::with_script("fx.emitter {}\nerror('no')");
    let fault = Effect::open(folder.path("main.lua")).unwrap_err();
    assert_eq!(
        (fault.kind(), fault.line(), fault.source_line()),
        (FaultKind::Script, Some(2), Some("error('no')"))
    );
    assert_eq!(Effect::open(folder.path("gone.lua")).unwrap_err().kind(), FaultKind::File);
    assert_eq!(Source::builtin("gone").err().map(|fault| fault.kind()), Some(FaultKind::File));

    let mut options = Options::default();
    options.limits.seconds = 0.1;
    assert_eq!(
        Effect::load(Source::text("a.lua", "while true do end"), options).unwrap_err().kind(),
        FaultKind::Limit
    );
}

#[test]
fn a_bad_argument_is_refused_and_changes_nothing() {
    let mut effect = load("fx.params { speed = 1 } fx.emitter { name = 'e' }");
    let refusals = [
        effect.advance(-1.0).map(drop),
        effect.advance(f64::NAN).map(drop),
        effect.seek(f64::INFINITY),
        effect.set_parameter("sped", 2),
        effect.set_parameter("speed", true),
        effect.set_parameter("speed", f64::NAN),
        effect.set_pose("f", Pose::default()),
        effect.set_pose("e", at(f32::NAN)),
        effect.set_mouse(Vec2::NAN, None),
        effect.set_button("spcae", true),
    ];
    for (number, refusal) in refusals.into_iter().enumerate() {
        assert_eq!(refusal.map_err(|fault| fault.kind()), Err(FaultKind::Argument), "case {number}");
    }
    assert_eq!(
        (effect.advance(1.0), effect.parameters()),
        (Ok(60), vec![("speed".into(), Value::Number(1.0))])
    );
}

#[test]
fn bad_options_are_refused() {
    let spoilers: [fn(&mut Options); 4] = [
        |options| options.hz = Some(0.0),
        |options| options.hz = Some(f64::NAN),
        |options| options.threads = Some(0),
        |options| options.limits.seconds = f64::NAN,
    ];
    for spoil in spoilers {
        let mut options = Options::default();
        spoil(&mut options);
        let fault = Effect::load(Source::text("a.lua", "fx.emitter {}"), options).unwrap_err();
        assert_eq!(fault.kind(), FaultKind::Argument);
    }
}

#[test]
fn a_parameter_reaches_hooks_and_reloads_only_if_the_top_level_read_it() {
    let script = "print('loaded')
        local params = fx.params { size = 1, rate = 10 }
        fx.emitter { name = 'e', rate = params.rate, init = { lifetime = 9 }, process = function(p) p.size = params.size end }";
    let (mut options, messages) = (Options::default(), Arc::new(Mutex::new(Vec::new())));
    let sink = messages.clone();
    options.on_message = Arc::new(move |message| sink.lock().unwrap().push(message));
    let mut effect =
        Effect::load_with(Source::text("a.lua", script), options, &[("size", "2".into())]).unwrap();
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "size"), [2.0]);

    effect.set_parameter("size", 3).unwrap();
    effect.advance(0.1).unwrap();
    assert_eq!((numbers(&effect, "size"), messages.lock().unwrap().len()), (vec![3.0; 2], 1));

    effect.set_parameter("rate", 100).unwrap();
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "size"), [3.0; 12]);
    assert_eq!(*messages.lock().unwrap(), [Message::Print("loaded".into()), Message::Print("loaded".into())]);
}

#[test]
fn a_value_that_breaks_the_load_is_not_kept() {
    let mut effect =
        load("local params = fx.params { rate = 10 } fx.emitter { name = 'e', rate = params.rate }");
    assert_eq!(effect.set_parameter("rate", -1).unwrap_err().kind(), FaultKind::Script);
    effect.advance(0.5).unwrap();
    assert_eq!((effect.parameters()[0].1.clone(), numbers(&effect, "size").len()), (10.into(), 5));
}

#[test]
fn two_hundred_events_a_second_all_arrive_in_order() {
    let mut effect = load(
        "local e = fx.emitter { name = 'e', init = { lifetime = 9 } }
        fx.on('hit', function(hit) e:emit(1, { position = hit.at }) end)",
    );
    for hit in 0..200 {
        effect.send("hit", &[("at", (Vec3::X * hit as f32).into())]).unwrap();
        effect.advance(1.0 / 200.0).unwrap();
    }
    assert_eq!(
        column(&effect, "position"),
        (0..200).map(|hit| vec![hit as f32, 0.0, 0.0]).collect::<Vec<_>>()
    );
}

#[test]
fn the_mouse_and_the_keys_reach_the_script() {
    let mut effect = load(
        "local e = fx.emitter { name = 'e' }
        local player = fx.object { name = 'player', mesh = mesh.cube() }
        fx.on('click', function(point) e:emit(1, { position = point }) end)
        fx.on('step', function() if fx.input.down('w') then player.position = player.position + vec3(0, 1, 0) end end)",
    );
    effect.set_mouse(Vec2::ZERO, Some(Vec3::new(1.0, 2.0, 3.0))).unwrap();
    effect.set_button("mouse_left", true).unwrap();
    effect.set_button("w", true).unwrap();
    effect.advance(0.1).unwrap();
    effect.set_button("w", false).unwrap();
    effect.advance(0.1).unwrap();
    assert_eq!(numbers(&effect, "position"), [1.0, 2.0, 3.0]);
    assert_eq!(effect.object("player").unwrap().position, Vec3::Y * 6.0);
}

#[test]
fn a_pose_spreads_births_along_the_way_and_a_teleport_does_not() {
    let mut effect = load("fx.emitter { name = 'e', per_distance = 1 }");
    effect.teleport("e", at(100.0)).unwrap();
    effect.step().unwrap();
    effect.set_pose("e", at(104.0)).unwrap();
    effect.step().unwrap();
    assert_eq!(
        column(&effect, "position").iter().map(|position| position[0]).collect::<Vec<_>>(),
        [101.0, 102.0, 103.0, 104.0]
    );
}

#[test]
fn a_one_shot_effect_tells_when_it_has_ended() {
    let mut effect = load("fx.emitter { bursts = { { time = 0.5, count = 3 } } }");
    let ended = [0.25, 1.0, 0.25].map(|seconds| effect.advance(seconds).map(|_| effect.has_ended()).unwrap());
    assert_eq!(ended, [false, false, true]);
}
