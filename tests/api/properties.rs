//! Promises that hold for any run, tried on seeded random ones.

use ennead::glam::{Vec2, Vec3};
use ennead::{Effect, Options, Pose, Source};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use crate::fingerprint;

const SEEDS: u64 = 12;
const STEPS: usize = 90;

/// It uses every kind of input, a timeline, legs, children and a parameter that reloads.
const BUSY: &str = "
    local params = fx.params { rate = 40, pull = 3 }
    fx.scene { prewarm = 0.2 }
    local dust = fx.emitter { name = 'dust', init = { lifetime = { 0.1, 0.4 } }, target = { alpha = 0 } }
    local e = fx.emitter {
      name = 'e', rate = params.rate, per_distance = 2, attributes = { heat = 0 },
      trail = { seconds = 0.2, width = 0.1 }, wrap = vec3(6, 6, 0), inherit = 0.1, delay = 0.1,
      kinds = { fx.kind { name = 'a', target = { size = { 2, 3 } } }, fx.kind { name = 'b', ease = 'quad_in' } },
      init = function(p) p.lifetime, p.velocity = random.between(0.1, 0.6), random.on_sphere() end,
      process = function(p, dt)
        p.velocity = p.velocity + (fx.input.pointer - p.position) * params.pull * dt
        if fx.input.down('w') then p.heat = p.heat + math.random() end
      end,
      complete = function(p) if p.leg == 1 then p:restart(0.2) else dust:emit(2, { position = p.position }) end end,
    }
    local hits = 0
    fx.on('hit', function(hit) hits = hits + 1 e:emit(hits % 3, { position = hit.at }) end)
    fx.on('key', function() dust:emit(1) end)
    fx.run(function() while true do fx.wait(random.between(0.05, 0.2)) e:emit(2) end end)";

fn busy(seed: u64, random: &mut Random) -> Effect {
    let mut options = Options::default();
    (options.seed, options.hz) = (seed, Some([24.0, 60.0, 144.0][random.random_range(0..3)]));
    Effect::load(Source::text("busy.lua", BUSY), options).unwrap()
}

fn meddle(effect: &mut Effect, random: &mut Random) {
    while random.random_bool(0.4) {
        let point = Vec3::new(random.random(), random.random(), random.random()) * 4.0;
        let pose = Pose { position: point, ..Pose::default() };
        match random.random_range(0..12) {
            0..4 => effect.set_mouse(Vec2::new(random.random(), random.random()), Some(point)),
            4..6 => effect.set_button("w", random.random()),
            6..8 => effect.send("hit", &[("at", point.into())]),
            8 => effect.set_pose("e", pose),
            9 => effect.teleport("e", pose),
            10 => effect.set_parameter("pull", point.x),
            _ => effect.set_parameter("rate", point.x * 30.0),
        }
        .unwrap();
    }
}

#[test]
fn a_seek_equals_a_straight_run() {
    for seed in 0..SEEDS {
        let random = &mut Random::seed_from_u64(seed);
        let mut effect = busy(seed, random);
        let mut states = Vec::new();
        for _ in 0..STEPS {
            meddle(&mut effect, random);
            states.push((effect.time(), fingerprint(&effect), effect.parameters()));
            effect.step().unwrap();
        }
        assert!(states[STEPS - 1].1.len() > 5);
        for _ in 0..5 {
            let (time, particles, parameters) = &states[random.random_range(0..STEPS)];
            effect.seek(*time).unwrap();
            assert_eq!((effect.time(), &effect.parameters()), (*time, parameters), "seed {seed}");
            assert!(fingerprint(&effect) == *particles, "seed {seed}, time {time}");
        }
    }
}

#[test]
fn input_after_a_seek_replaces_the_recorded_future() {
    for seed in 0..SEEDS {
        let run = |detour: bool| {
            let random = &mut Random::seed_from_u64(seed);
            let mut effect = busy(seed, random);
            for step in 0..STEPS {
                if detour && step == STEPS / 2 {
                    let (time, random) = (effect.time(), &mut Random::seed_from_u64(!seed));
                    for _ in 0..20 {
                        effect.step().unwrap();
                        meddle(&mut effect, random);
                    }
                    effect.seek(time).unwrap();
                }
                effect.send("hit", &[("at", Vec3::ONE.into())]).unwrap();
                meddle(&mut effect, random);
                effect.step().unwrap();
            }
            fingerprint(&effect)
        };
        assert!(run(true) == run(false), "seed {seed}");
    }
}

#[test]
fn a_reload_of_the_same_script_changes_no_particle() {
    for seed in 0..SEEDS {
        let random = &mut Random::seed_from_u64(seed);
        let mut effect = busy(seed, random);
        for step in 1..=STEPS {
            meddle(&mut effect, random);
            effect.step().unwrap();
            if step % 30 == 0 {
                let before = fingerprint(&effect);
                effect.reload_from(Source::text("busy.lua", BUSY)).unwrap();
                assert!(!before.is_empty() && fingerprint(&effect) == before, "seed {seed}");
            }
        }
    }
}

#[test]
fn with_no_state_in_lua_reloads_leave_the_future_unchanged_too() {
    let script = &BUSY[..BUSY.find("local hits").unwrap()];
    for seed in 0..SEEDS {
        let run = |reloads: bool| {
            let random = &mut Random::seed_from_u64(seed);
            let mut effect = crate::load(script);
            for step in 1..=STEPS {
                meddle(&mut effect, random);
                if reloads && step % 15 == 0 {
                    crate::reload(&mut effect, script);
                }
                effect.step().unwrap();
            }
            fingerprint(&effect)
        };
        assert!(run(true) == run(false), "seed {seed}");
    }
}
