//! After a week, or years, everything moves as smoothly as at the start. Trails know where they jump.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{LoadedScript, Runtime};
use crate::assets::Files;
use crate::limits::Cancel;
use crate::options::Options;

const WEEK: f64 = 7.0 * 24.0 * 3600.0;

fn start(files: &Files, time: f64, interpret: bool) -> Runtime {
    let options = Options { interpret, ..Options::default() };
    Runtime::start_at(
        LoadedScript::new(files, &options, (&[], Default::default()), time, &Cancel::default()).unwrap(),
        time,
    )
}

/// Each particle's leg, age and position, by its emitter and id.
fn particles(runtime: &Runtime) -> BTreeMap<(String, u64), (u32, f32, Vec3)> {
    let mut found = BTreeMap::new();
    for (emitter, pool) in
        runtime.emitters().flat_map(|emitter| emitter.pools().map(move |pool| (emitter, pool)))
    {
        for at in 0..pool.len() {
            let position = pool.positions().map(|axis| axis.get(at)).into();
            found.insert((emitter.name().into(), pool.id(at)), (pool.leg(at), pool.age(at), position));
        }
    }
    found
}

#[test]
fn births_legs_and_waits_fall_as_they_do_at_the_start() {
    let script = "
        local e = fx.emitter {
          rate = 7, bursts = { { time = 0.1, count = 2, every = 0.25 } }, duration = 3,
          init = { lifetime = 0.37, velocity = vec3(1, 0, 0) },
          complete = function(p) if p.leg < 4 then p:restart(0.2) end end,
        }
        fx.run(function() while true do fx.wait(0.1) e:emit(1) end end)";
    let files = Files::in_memory("main.lua", script);
    for interpret in [false, true] {
        let [mut early, mut late] = [0.0, WEEK].map(|time| start(&files, time, interpret));
        for _ in 0..240 {
            early.step().unwrap();
            late.step().unwrap();
            let (early, late) = (particles(&early), particles(&late));
            assert!(early.keys().eq(late.keys()));
            for (early, late) in early.values().zip(late.values()) {
                assert!(
                    early.0 == late.0 && (early.1 - late.1).abs() < 1e-6 && early.2.abs_diff_eq(late.2, 1e-5)
                );
            }
        }
        assert_eq!(late.emitters().next().unwrap().counts().born, 7 * 3 + 2 * 12 + 40);
    }
}

#[test]
fn ages_go_on_when_the_count_of_steps_outgrows_32_bits() {
    let files = Files::in_memory("main.lua", "local e = fx.emitter {} fx.run(function() e:emit(1) end)");
    let mut runtime = start(&files, 0.0, false);
    runtime.main.world.clock.steps = (1 << 32) - 30;
    for step in 1..60 {
        runtime.step().unwrap();
        let ages: Vec<f32> = particles(&runtime).values().map(|particle| particle.1).collect();
        assert!(matches!(ages[..], [age] if (age - step as f32 / 60.0).abs() < 1e-6), "{step}: {ages:?}");
    }
    runtime.step().unwrap();
    assert!(particles(&runtime).is_empty());
}

/// The mean change in a thing's move from one step to the next, of particles and of objects.
/// A clock too coarse for its steps makes them stop and jump, which raises it many times over.
fn roughness(mut runtime: Runtime) -> [f32; 2] {
    let mut paths: [BTreeMap<_, Vec<Vec3>>; 2] = Default::default();
    for _ in 0..240 {
        runtime.step().unwrap();
        for (particle, (_, _, position)) in particles(&runtime) {
            paths[0].entry(particle).or_default().push(position);
        }
        for object in runtime.objects() {
            paths[1]
                .entry((object.name, 0))
                .or_default()
                .push(object.pose.to_affine().transform_point3(Vec3::ONE));
        }
    }
    paths.map(|paths| {
        let bends =
            paths.values().flat_map(|path| path.windows(3)).map(|at| (at[0] - 2.0 * at[1] + at[2]).length());
        bends.clone().sum::<f32>() / bends.count().max(1) as f32
    })
}

#[test]
fn the_founding_effects_are_as_smooth_as_at_the_start() {
    for name in ["sphere_flow", "cup", "snow", "magic_balls", "planet"] {
        let files = Files::on_disk(format!("{}/scripts/{name}.lua", env!("CARGO_MANIFEST_DIR")));
        let [early, late] = [0.0, WEEK].map(|time| roughness(start(&files, time, false)));
        assert!(early[0] + early[1] > 0.0, "nothing in {name} moves");
        assert!((0..2).all(|at| late[at] <= 2.0 * early[at] + 1e-6), "{name}: {early:?} became {late:?}");
    }
}

/// Every particle goes along +x, so it has jumped just where an older sample is further on.
#[test]
fn a_trail_is_cut_at_each_jump_and_nowhere_else() {
    let teleport =
        "process = function(p) if p.position.x > 3 then p:teleport(p.position - vec3(6, 0, 0)) end end";
    let cases =
        ["wrap = vec3(6, 0, 0)", teleport].map(|how| [0.01, 0.3, 1.05, 2.5].map(|seconds| (how, seconds)));
    for ((how, seconds), interpret) in
        cases.concat().into_iter().flat_map(|case| [(case, false), (case, true)])
    {
        let script = format!(
            "fx.emitter {{ {how}, rate = 23, trail = {{ seconds = {seconds} }},
              init = {{ lifetime = {{ 1, 3 }}, velocity = vec3(20, 0, 0), position = {{ vec3(2.5, 0, 0), vec3(3, 0, 0) }} }} }}"
        );
        let (mut runtime, mut jumps) = (start(&Files::in_memory("main.lua", &script), 0.0, interpret), 0);
        for _ in 0..200 {
            runtime.step().unwrap();
            let pool = runtime.emitters().flat_map(|emitter| emitter.pools()).next().unwrap();
            let samples = pool.trail();
            for at in 0..pool.len() {
                let (mut newer, mut expected) = (pool.positions()[0].get(at), 0);
                for (back, (_, [x, ..])) in samples.iter().enumerate() {
                    expected |= u64::from(x.get(at) > newer) << back;
                    newer = x.get(at);
                }
                assert_eq!(pool.trail_cuts(at), expected, "particle {} of {script}", pool.id(at));
                jumps += expected.count_ones();
            }
        }
        assert!(jumps > 100);
    }
}
