//! A save reaches running instances, which keep their particles and their clocks.

use ennead::glam::vec3;
use ennead::{Effect, Options};

use super::common::Folder;
use super::{assert_near, listening, load, of_instance, places, source, steps};

fn jet(size: u32) -> String {
    format!(
        "fx.emitter {{ rate = 60, init = {{ lifetime = 9 }}, process = function(p) p.size = {size} * params.size p.angle = fx.time end }}"
    )
}

/// Each instance's number, how many it has alive, their size, and its clock in steps.
fn state(effect: &Effect) -> Vec<(u64, u64, f32, f32)> {
    let read =
        |emitter: ennead::Emitter, name| emitter.pools().next().unwrap().attribute(name).unwrap()[0].get(0);
    let row = |own: ennead::Emitter| {
        (
            own.instance().unwrap().to_bits(),
            own.counts().alive,
            read(own, "size"),
            (read(own, "angle") * 60.0).round(),
        )
    };
    effect.emitters().map(row).collect()
}

#[test]
fn a_save_of_its_file_reaches_each_with_its_own_arguments() {
    let folder = Folder::with_script(
        "local jet = fx.effect('fx/jet.lua')
         jet:play { params = { size = 2 } }
         fx.on('go', function() jet:play { params = { size = 3 } } end)",
    );
    let save =
        |size| folder.write("fx/jet.lua", format!("local params = fx.params {{ size = 1 }} {}", jet(size)));
    save(1);
    let mut effect = Effect::open(folder.path("main.lua")).unwrap();
    steps(&mut effect, 10);
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 10);
    save(10);
    assert!(effect.reload().unwrap());
    steps(&mut effect, 1);
    assert_eq!(state(&effect), [(1, 21, 20.0, 21.0), (2, 11, 30.0, 11.0)]);
}

#[test]
fn functions_are_matched_by_order_at_every_depth() {
    let script = |size| {
        format!(
            "local outer = fx.effect(function(given)
               local inner = fx.effect(function(params) {} end)
               inner:play {{ params = given }}
               fx.on('go', function() inner:play {{ params = {{ size = 5 }} }} end)
             end)
             local instance = outer:play {{ params = {{ size = 2 }} }}
             fx.on('go', function() instance:send('go') end)",
            jet(size)
        )
    };
    let mut effect = load(&script(1), &[]);
    effect.send("go", &[]).unwrap();
    for size in [10, 100] {
        steps(&mut effect, 5);
        effect.reload_from(source(&script(size), &[])).unwrap();
    }
    // The new handle steers the old instance.
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 1);
    assert_eq!(state(&effect), [(2, 11, 200.0, 11.0), (3, 11, 500.0, 11.0), (4, 1, 500.0, 1.0)]);
}

#[test]
fn a_play_at_the_top_level_takes_over_the_one_at_its_place() {
    let script = |plays: &str| {
        let main = format!(
            "local jet = fx.effect(function(params) {} end)
             local puff = fx.effect(function() fx.emitter {{ bursts = {{ {{ count = 1 }} }}, init = {{ lifetime = 0.05 }} }} end)
             puff:play()
             for _, x in ipairs {{ {plays} }} do jet:play {{ position = vec3(x, 0, 0), params = {{ size = x }} }} end",
            jet(1)
        );
        source(&main, &[])
    };
    let mut effect = Effect::load(script("1, 2"), Options::default()).unwrap();
    steps(&mut effect, 10);
    effect.reload_from(script("1, 7, 3")).unwrap();
    assert_near(places(of_instance(&effect, 3).next().unwrap())[0], vec3(7.0, 0.0, 0.0));
    steps(&mut effect, 1);
    assert_eq!(
        state(&effect),
        [(2, 11, 1.0, 11.0), (3, 11, 7.0, 11.0), (4, 1, 3.0, 1.0)],
        "the puff is not played again"
    );
    effect.reload_from(script("1")).unwrap();
    assert_eq!(state(&effect), [(2, 11, 1.0, 11.0)]);
    effect.reload_from(script("1, 2")).unwrap();
    steps(&mut effect, 1);
    assert_eq!(state(&effect), [(2, 12, 1.0, 12.0), (5, 1, 2.0, 1.0)]);
}

#[test]
fn one_that_cannot_be_declared_again_runs_on_and_one_with_no_effect_goes() {
    let script = |body: &str| {
        source(
            &format!(
                "local jet = fx.effect(function(params) {body} end) fx.on('go', function() jet:play {{ params = {{ size = 2 }} }} end)"
            ),
            &[],
        )
    };
    let (options, heard) = listening();
    let mut effect = Effect::load(script(&jet(1)), options).unwrap();
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 5);
    effect.reload_from(script("error('half done')")).unwrap();
    steps(&mut effect, 5);
    assert_eq!(state(&effect), [(1, 10, 2.0, 10.0)]);
    assert!(heard.lock().unwrap()[0].ends_with("main.lua:1: half done"));
    effect.reload_from(script(&jet(4))).unwrap();
    steps(&mut effect, 1);
    assert_eq!(state(&effect), [(1, 11, 8.0, 11.0)]);
    effect.reload_from(source("fx.emitter {}", &[])).unwrap();
    assert_eq!(effect.emitters().count(), 1);
}

#[test]
fn a_save_keeps_a_stop_a_move_and_a_parameter_that_was_set() {
    let script = |size| {
        let main = format!(
            "local jet = fx.effect(function(params) {} end)
             fx.on('go', function()
               local instance = jet:play {{ params = {{ size = 1 }} }}
               fx.run(function() fx.wait(0.09) instance.position = vec3(4, 0, 0) instance:set('size', 3) instance:stop() end)
             end)",
            jet(size)
        );
        source(&main, &[])
    };
    let mut effect = Effect::load(script(1), Options::default()).unwrap();
    effect.send("go", &[]).unwrap();
    steps(&mut effect, 10);
    effect.reload_from(script(2)).unwrap();
    steps(&mut effect, 10);
    assert_eq!(state(&effect), [(1, 5, 6.0, 20.0)]);
    let emitter = effect.emitters().next().unwrap();
    assert_eq!((emitter.pose().position.x, places(emitter)[0].x), (4.0, 0.0));
}
