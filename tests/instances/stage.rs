//! A host loads an effect once, and plays it many times.

use std::time::{Duration, Instant};

use ennead::glam::{Quat, Vec3, vec3};
use ennead::{Effect, EffectId, Event, FaultKind, InstanceId, Options, Play, Source, Stage, Value};

use super::common::Folder;
use super::{alive, assert_near, contents, places, source, steps};

const JET: &str = "
    local params = fx.params { size = 1, tint = '#fff' }
    local e = fx.emitter {
      rate = 60,
      position = vec3(1, 0, 0),
      init = { lifetime = 0.5, spin = { -vector.one, vector.one } },
      process = function(p) p.size = params.size end,
    }
    fx.on('puff', function(event) e:emit(event.count) fx.send('puffed', { count = event.count }) end)";

fn stage_with(script: &str) -> (Stage, EffectId) {
    let mut stage = Stage::new(Options::default()).unwrap();
    let effect = stage.load(source(script, &[])).unwrap();
    (stage, effect)
}

fn events(stage: &mut Stage) -> Vec<Event> {
    std::iter::from_fn(|| stage.poll_event()).collect()
}

#[test]
fn each_of_many_is_the_effect_alone_with_its_seed_and_parameters() {
    let (mut stage, jet) = stage_with(JET);
    for seed in 0..40 {
        let mut play = Play::at(Vec3::splat(seed as f32));
        (play.seed, play.parameters) = (Some(seed), vec![("size".into(), (seed as f64).into())]);
        stage.play(jet, &play).unwrap();
        stage.step().unwrap();
    }
    for (emitter, seed) in stage.emitters().zip(0..) {
        let mut options = Options::default();
        options.seed = seed;
        let mut alone =
            Effect::load_with(source(JET, &[]), options, &[("size", (seed as f64).into())]).unwrap();
        steps(&mut alone, 40 - seed as usize);
        assert!(contents(emitter) == contents(alone.emitters().next().unwrap()), "{seed}");
    }
    assert!(stage.emitters().filter(|emitter| emitter.shares_pools()).count() > 30);
}

#[test]
fn it_is_steered_told_and_heard() {
    let (mut stage, jet) = stage_with(JET);
    assert_eq!(
        stage.parameters(jet).unwrap(),
        [("size".into(), 1.into()), ("tint".into(), Value::Color(Vec3::ONE))]
    );
    let instance = stage.play(jet, &Play::default()).unwrap();
    assert_eq!(stage.advance(0.11).unwrap(), 6);
    assert!((stage.fraction() - 0.6).abs() < 1e-6);
    stage.set_position(instance, Vec3::Z).unwrap();
    stage.set_rotation(instance, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)).unwrap();
    stage.set_speed(instance, 2.0).unwrap();
    stage.set_parameter(instance, "size", 4).unwrap();
    stage.send(instance, "puff", &[("count", 3.into())]).unwrap();
    stage.step().unwrap();
    let emitter = stage.emitters().next().unwrap();
    assert_eq!((emitter.instance(), emitter.counts().alive), (Some(instance), 6 + 2 + 3));
    assert_eq!(emitter.pools().next().unwrap().attribute("size").unwrap()[0].get(0), 4.0);
    assert_near(places(emitter)[0], Vec3::X);
    assert_near(*places(emitter).last().unwrap(), vec3(0.0, 1.0, 1.0));
    let values = vec![("count".into(), 3.into())];
    let sent =
        Event::Sent { instance: Some(instance), name: "puffed".into(), values, space: Default::default() };
    assert_eq!(events(&mut stage), [sent]);
}

#[test]
fn a_stop_a_kill_and_an_unload_each_finish_it_once() {
    let (mut stage, jet) = stage_with(JET);
    let [stopped, killed, last] = [(); 3].map(|()| stage.play(jet, &Play::default()).unwrap());
    stage.advance(1.0).unwrap();
    stage.stop(stopped).unwrap();
    stage.kill(killed).unwrap();
    assert_eq!((Vec::from_iter(stage.instances()), alive(stage.emitters())), (vec![stopped, last], 60));
    stage.advance(29.0 / 60.0).unwrap();
    assert!(!stage.is_finished(stopped));
    stage.step().unwrap();
    stage.unload(jet).unwrap();
    assert_eq!(events(&mut stage), [killed, stopped, last].map(|instance| Event::Finished { instance }));
    assert_eq!(stage.emitters().count(), 0);
}

#[test]
fn what_an_instance_plays_is_part_of_it() {
    let script = "fx.effect(function() fx.emitter { bursts = { { count = 1 } }, complete = function() fx.send('over') end } end):play()";
    let (mut stage, effect) = stage_with(script);
    let played = stage.play(effect, &Play::default()).unwrap();
    stage.advance(0.9).unwrap();
    assert_eq!((stage.emitters().next().unwrap().instance(), stage.instances().count()), (Some(played), 1));
    stage.advance(0.2).unwrap();
    let [Event::Sent { instance: sender, .. }, Event::Finished { instance }] = events(&mut stage)[..] else {
        panic!()
    };
    assert_eq!((sender, instance), (Some(played), played));
}

#[test]
fn stale_ids_and_bad_values_are_errors() {
    let ((mut stage, jet), (mut other, foreign)) = (stage_with(JET), stage_with(JET));
    let [live, stale] = [(); 2].map(|()| stage.play(jet, &Play::default()).unwrap());
    let elsewhere = other.play(foreign, &Play::default()).unwrap();
    stage.kill(stale).unwrap();
    let mut misnamed = Play::default();
    misnamed.parameters.push(("siez".into(), 1.into()));
    let faults = [
        (stage.stop(stale), "there is no instance"),
        (stage.kill(elsewhere), "there is no instance"),
        (stage.kill(InstanceId::from_bits(jet.to_bits())), "there is no instance"),
        (stage.play(foreign, &Play::default()).map(drop), "there is no effect"),
        (stage.play(jet, &misnamed).map(drop), "unknown parameter 'siez'"),
        (stage.play(jet, &Play::at(Vec3::NAN)).map(drop), "position must be finite"),
        (stage.set_scale(live, -1.0), "scale must be from"),
        (stage.set_speed(live, f64::NAN), "speed must be from"),
        (stage.set_rotation(live, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), "rotation must be"),
        (stage.set_parameter(live, "tint", true), "takes a colour"),
        (stage.send(live, "click", &[]), "Ennead's own events"),
        (stage.advance(-1.0).map(drop), "a time must be"),
    ];
    for (outcome, wanted) in faults {
        let fault = outcome.unwrap_err();
        assert!(fault.kind() == FaultKind::Argument && fault.message().contains(wanted), "{fault}");
    }
    assert_eq!(Vec::from_iter(stage.instances()), [live]);
}

#[test]
fn a_fault_stops_one_instance_until_its_effect_is_reloaded() {
    let broken = format!("{JET}\nfx.run(function() fx.wait(0.1) error('cracked') end)");
    let (mut stage, frail) = stage_with(&broken);
    let sound = stage.load(source(JET, &[])).unwrap();
    let [failing, _] = [frail, sound].map(|effect| stage.play(effect, &Play::default()).unwrap());
    stage.advance(0.25).unwrap();
    let [Event::Failed { instance, fault }] = &events(&mut stage)[..] else { panic!() };
    assert_eq!((*instance, fault.to_string().as_str()), (failing, "main.lua:10: cracked"));
    assert_eq!(stage.reload_from(frail, source("fx.emitter { raet = 1 }", &[])).unwrap_err().line(), Some(1));
    stage.reload_from(frail, source(JET, &[])).unwrap();
    stage.step().unwrap();
    assert_eq!(Vec::from_iter(stage.emitters().map(|emitter| emitter.counts().alive)), [5 + 1, 15 + 1]);
}

#[test]
fn a_save_changes_the_running_instances_of_that_effect() {
    let folder = Folder::with_script(JET);
    let mut stage = Stage::new(Options::default()).unwrap();
    let jet = stage.load(Source::file(folder.path("main.lua"))).unwrap();
    (0..20).for_each(|_| _ = stage.play(jet, &Play::default()).unwrap());
    stage.advance(0.25).unwrap();
    assert!(!stage.reload_if_saved().unwrap() && !stage.reload(jet).unwrap());
    folder.write("main.lua", JET.replace("= params.size", "= 9"));
    let began = Instant::now();
    while !stage.reload_if_saved().unwrap() {
        assert!(began.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(5));
    }
    stage.step().unwrap();
    let size =
        |emitter: ennead::Emitter| emitter.pools().next().unwrap().attribute("size").unwrap()[0].get(0);
    assert_eq!(Vec::from_iter(stage.emitters().map(|own| (own.counts().alive, size(own)))), [(16, 9.0); 20]);
}
