//! Emitters that share their pools have the particles that they would have alone, to the bit and in the same order.

use ennead::glam::Vec2;
use ennead::{Effect, Options};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::{contents, listening, source};

/// Runs a script with and without sharing, and gives the most emitters that shared at once.
#[track_caller]
fn compare(script: &str, steps: usize, change: impl Fn(&mut Options)) -> usize {
    let [(mut shared, said), (mut alone, said_alone)] = [true, false].map(|shares| {
        let (mut options, heard) = listening();
        change(&mut options);
        if !shares {
            options.share_no_pools();
        }
        (
            Effect::load(source(script, &[]), options).unwrap_or_else(|fault| panic!("{fault}\n{script}")),
            heard,
        )
    });
    let mut most = 0;
    for step in 1..=steps {
        if step == steps * 2 / 3 {
            for effect in [&mut shared, &mut alone] {
                effect.reload_from(source(script, &[])).unwrap();
            }
        }
        assert_eq!(shared.step(), alone.step());
        most = most.max(shared.emitters().filter(|emitter| emitter.shares_pools()).count());
        if step % 7 == 0 || step == steps {
            let pairs = shared.emitters().map(contents).zip(alone.emitters().map(contents));
            let differing = pairs.map(|(a, b)| (a != b).then_some((a.0, a.1, b.1))).find_map(|name| name);
            assert_eq!(differing, None, "at step {step} of\n{script}");
            assert_eq!(shared.emitters().count(), alone.emitters().count());
        }
    }
    let [said, said_alone] =
        [said, said_alone].map(|heard| std::collections::BTreeSet::from_iter(heard.lock().unwrap().clone()));
    assert_eq!(said, said_alone);
    assert!(alone.emitters().all(|emitter| !emitter.shares_pools()));
    most
}

/// The fields of an emitter, in which `i` is its number and `knob` changes as it runs. One of each list is taken.
const FIELDS: [&[&str]; 7] = [
    &[
        "rate = 10 + 7 * i",
        "bursts = { { count = i * 3 }, { time = 0.3, count = 5, every = 0.1 + i / 50 } }",
        "rate = 200, duration = 0.1 * i, delay = i / 40",
        "rate = 90, limit = 4 * i",
        "rate = 5, per_distance = i",
        "rate = 150, capacity = 2 + i",
        "rate = 20, bursts = { { time = 0.4, count = i == 3 and 1500 or 2 } }",
    ],
    &[
        "init = { lifetime = { 0.001, 0.6 }, velocity = { -vector.one * i, vector.one } }",
        "init = { lifetime = 0.3 + i / 100, spin = vec3(i % 2, 0, 0), shape.cone { angle = i / 20, speed = { 1, i } } }",
        "init = function(p) p.lifetime = 0.5 p.position = random.in_sphere() * i if p.id % 7 == i then p:kill() end end",
        "init = { lifetime = 9, roll = i - 4, size = 1e-14, velocity = vec3(1, 2, 3), shape.mesh { mesh = ball } }",
    ],
    &[
        "",
        "target = { size = i, color = '#f80' }, ease = 'quad_out'",
        "target = function(p) return { position = random.on_sphere() } end, ease = function(t) return t ^ (1 + i / 9) end",
    ],
    &[
        "",
        "process = { force.gravity(i), force.drag(0.1 * i), collide.plane { position = vec3(0, -i / 9, 0) } }",
        "process = { force.turbulence { speed = i }, over_life { alpha = { 0, 1, i / 20 } } }",
        "process = function(p, dt) p.size = p.size * 0.5 p.angle = math.sin(fx.time * i) + knob * dt + math.random() end",
        "process = function(p) p.frame = (p.id * 1e6 + fx.time * i) % 7 if i % 2 == 0 and p.age > 0.2 then p:kill() end end",
        "process = function(p) if p.id == i and p.age > 0.1 then p.position = vec3(0 / 0, 0, 0) end end",
    ],
    &["", "", "complete = function(p) if p.leg < 1 + i % 3 then p:restart(0.1) end end"],
    &[
        "",
        "kinds = { light, heavy }",
        "kinds = { light, heavy }, select = function(p) return p.id % 3 == 0 and light or heavy end",
    ],
    &["", "space = 'local', inherit = 0.5", "inherit = i / 10", "wrap = vec3(1, 0, 2)"],
];

/// What the script does to the emitter `e`, now and then.
const DOINGS: [&str; 9] = [
    "",
    "knob = knob + 1",
    "e.position = vec3(fx.time * i, 0, 0) e.rotation = quat.euler(0, fx.time, 0)",
    "e.rate = 30 * math.random()",
    "e:teleport(random.on_sphere())",
    "if math.random() < 0.1 then e:emit(3, { size = 2 }) end",
    "if math.random() < 0.03 then e:clear() end",
    "if math.random() < 0.05 then e:each(function(p) p.size = math.random() if p.size < 0.2 then p:kill() end end) end",
    "if e.count % 5 == 4 then print(e.count, e.finished) end",
];

fn generated(random: &mut Xoshiro256PlusPlus) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.next_u32() as usize % choices.len()];
    let fields =
        Vec::from_iter(FIELDS.into_iter().map(&mut pick).filter(|field| !field.is_empty())).join(",\n");
    let doings = [pick(&DOINGS), pick(&DOINGS)].join("\n");
    let use_of_it = pick(&[
        "for i = 1, 12 do declare(i) end",
        "local part = fx.effect(function(params) declare(params.i) end)
         fx.run(function()
           for i = 1, 14 do
             local instance = part:play { params = { i = i }, speed = i % 5 == 0 and 1.7 or 1 }
             if i % 6 == 0 then fx.run(function() fx.wait(0.3) instance.position = vec3(1, 0, 0) fx.wait(0.2) instance:stop() end) end
             if i == 4 then fx.run(function() fx.wait(0.5) instance.speed = 0 fx.wait(0.1) instance:kill() end) end
             fx.wait(0.02)
           end
         end)",
        "local targets = {}
         for i = 1, 12 do targets[i] = declare(i) end
         local fifth = targets[5]
         fx.emitter { rate = 9, init = { lifetime = 0.1 }, complete = function(p) print(p.id, knob) fifth:emit(1) end,
           process = function(p) if p.age > 0.05 then fx.send('late') end end }",
        "local targets = {}
         for i = 1, 12 do targets[i] = declare(i) end
         local last = targets[12]
         fx.emitter { rate = 3, init = { lifetime = 0.1 }, complete = function(p) last:emit(2, { position = p.position }) end }",
    ]);
    format!(
        "local knob, ball = 0, mesh.sphere()
         local light = fx.kind {{ name = 'light', weight = 2 }}
         local heavy = fx.kind {{ name = 'heavy', process = force.gravity(3) }}
         local function declare(i)
           local e = fx.emitter {{ position = vec3(i, 0, 0), {fields} }}
           if i % 3 == 0 then fx.on('step', function() {doings} end) end
           return e
         end
         {use_of_it}"
    )
}

#[test]
fn random_scripts_are_the_same_with_sharing_and_without() {
    let cases = std::env::var("ENNEAD_FUZZ_CASES").map_or(120, |cases| cases.parse().unwrap());
    let mut shared = 0;
    for seed in 0..cases {
        let script = generated(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let most = compare(&script, 84, |options| {
            (options.seed, options.keep_previous, options.jit) = (seed, seed % 2 == 0, seed % 3 > 0);
        });
        shared += u64::from(most >= 8);
    }
    assert!(shared * 10 >= cases * 8, "only {shared} of them shared");
}

const FOUNTAINS: &str = "
    for i = 1, 700 do
      fx.emitter { rate = 40 + i % 9, init = { lifetime = 0.4, shape.cone { speed = { 1, 2 } } }, process = force.gravity(i) }
    end";

#[test]
fn many_crowds_are_the_same_on_any_threads() {
    for threads in [1, 3] {
        assert_eq!(compare(FOUNTAINS, 42, |options| options.threads = Some(threads)), 700);
    }
}

#[test]
fn near_the_particle_limit_the_same_births_are_skipped() {
    assert_eq!(compare(FOUNTAINS, 42, |options| options.limits.particles = 9000), 700);
}

#[test]
fn a_script_whose_hooks_could_affect_each_other_shares_nothing() {
    let counter = "local total = 0
        for i = 1, 10 do fx.emitter { rate = 60, process = function(p) p.size = total end } end
        fx.emitter { rate = 60, process = function() total += 1 end }";
    let watcher = "local first
        for i = 1, 10 do local e = fx.emitter { rate = 60, process = function(p) p.size = first.count end } first = first or e end";
    let [sender, quiet] =
        ["fx.send('one') total += 1", "fx.send('one')"].map(|body| counter.replace("total += 1", body));
    assert_eq!([counter, watcher, &sender, &quiet].map(|script| compare(script, 21, |_| {})), [0, 0, 0, 10]);
}

#[test]
fn a_fault_beside_them_loses_no_particle() {
    let script = format!("{FOUNTAINS} fx.emitter {{ rate = 60, init = function(p) assert(p.id < 20) end }}");
    let mut effect = Effect::load(source(&script, &[]), Options::default()).unwrap();
    assert_eq!(effect.advance(1.0).unwrap_err().line(), Some(4));
    effect.reload_from(source(FOUNTAINS, &[])).unwrap();
    let mut straight = Effect::load(source(FOUNTAINS, &[]), Options::default()).unwrap();
    effect.advance(11.0 / 60.0).and(straight.advance(0.5)).unwrap();
    assert!(effect.emitters().map(contents).eq(straight.emitters().map(contents)));
}

#[test]
fn a_change_to_what_hooks_read_shows_in_its_own_step_however_long_things_were_calm() {
    let script = "
        local params = fx.params { pull = 1 }
        local shared, config, list, range, proxy = 1, { inner = { size = 1 } }, { 1 }, { 1, 2 }, {}
        local turn, scale, step = quat.identity, function() return 1 end, 0
        function from_globals() return LEVEL or 1 end
        local function declare(i)
          fx.emitter {
            rate = 60, init = { shape.cone { speed = range } },
            process = function(p)
              p.size = i + shared + config.inner.size + #list + from_globals() + scale() + (proxy.gap or 0) + math.pi
              p.rotation, p.alpha = turn, params.pull + fx.input.mouse.x
            end,
          }
        end
        fx.on('step', function()
          step += 1
          if step == 6 or step == 40 or step == 41 then CHANGE end
        end)";
    let changes = [
        "shared = step",
        "config.inner.size = step",
        "config.inner = { size = step }",
        "for key = 1, step do config[-key] = 0 end config.inner.size = step",
        "list[#list + 1] = 0",
        "range[2] = step",
        "LEVEL = step",
        "setfenv(from_globals, { LEVEL = step })",
        "local now = step scale = nil collectgarbage() scale = function() return now end",
        "setmetatable(proxy, { __index = { gap = step } })",
        "turn = quat.euler(step, 0, 0)",
        "math.pi = step",
    ];
    for uses in [
        "for i = 1, 9 do declare(i) end",
        "local part = fx.effect(function() declare(1) end) for _ = 1, 9 do part:play() end",
    ] {
        for change in changes {
            let script = format!("{} {uses}", script.replace("CHANGE", change));
            let [mut shared, mut alone] = [true, false].map(|shares| {
                let mut options = Options::default();
                if !shares {
                    options.share_no_pools();
                }
                Effect::load(source(&script, &[]), options).unwrap()
            });
            for step in 1..=100 {
                for effect in [&mut shared, &mut alone] {
                    match step {
                        80 => effect.set_parameter("pull", 5).unwrap(),
                        99 => effect.set_mouse(Vec2::ONE, None).unwrap(),
                        _ => {}
                    }
                    effect.step().unwrap();
                }
                assert!(
                    shared.emitters().map(contents).eq(alone.emitters().map(contents)),
                    "{change}, {step}"
                );
            }
            assert!(shared.emitters().all(|emitter| emitter.shares_pools()), "{change}");
        }
    }
}

#[test]
fn the_time_limit_is_for_each_step_and_not_for_as_long_as_pools_are_shared() {
    let mut options = Options::default();
    options.limits.seconds = 1.0;
    let script = "for _ = 1, 9 do fx.emitter { rate = 60, delay = 0.1, init = shape.disc(), complete = function(p) p:restart(1) end } end";
    let mut effect = Effect::load(source(script, &[]), options).unwrap();
    effect.step().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1200));
    effect.advance(2.0).unwrap();
    assert!(effect.emitters().all(|emitter| emitter.shares_pools() && emitter.counts().alive == 115));
}
