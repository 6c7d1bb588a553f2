//! Promises that hold for any script, tried on seeded random ones.

use std::collections::BTreeMap;

use ennead::Effect;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{column, digest, modes, run, text};

/// Each row offers one field of an emitter. `#` stands for a small number, and `@` for an emitter.
const FIELDS: &[&[&str]] = &[
    &["rate = # * 40", "per_distance = # * 3", "rate = #, per_distance = #"],
    &["bursts = { { time = # / 9, count = # * 5, every = # / 20 } }", "bursts = { { count = 30 } }"],
    &["capacity = # * 20", "limit = # * 30", "duration = # / 5"],
    &["trail = { seconds = # / 10 }", "space = 'local'"],
    &[
        "kinds = { fx.kind { name = 'a', weight = # }, fx.kind { name = 'b', target = { size = # } } }",
        "kinds = { fx.kind { name = 'b' }, fx.kind { name = 'c' } }, select = function(p) if p.id % 3 > 0 then return p.id % 3 end end",
    ],
    &[
        "init = { lifetime = { 0, # / 10 }, velocity = vec3(#, 0, 0) }",
        "init = function(p) p.lifetime = 0.2 if math.random() < 0.3 then es[@]:emit(1) end end",
        "init = function(p) if p.id % 5 == 0 then p:kill() end end",
    ],
    &[
        "process = function(p) if math.random() < # / 50 then p:kill() end end",
        "process = function(p) if math.random() < 0.02 then p.position = p.position / 0 end end",
        "process = spawn { emitter = 'e@', rate = # }",
        "process = spawn { emitter = 'e@', per_distance = #, values = function(p) return { size = p.id } end }",
    ],
    &[
        "complete = function(p) if p.leg < # then p:restart(0.05) end end",
        "complete = function(p) es[@]:emit(p.id % 3, { position = p.position }) end",
    ],
];
const ACTIONS: &[&str] = &[
    "es[@]:emit(#)",
    "es[@]:clear()",
    "es[@].rate = # * 20",
    "es[@].position = random.in_sphere() * #",
    "es[@]:teleport(vec3(#, 0, 0))",
    "es[@]:each(function(p) if p.id % 2 == 0 then p:kill() else p:restart(0.1) end end)",
];

fn script(random: &mut Random) -> String {
    let mut script = "local es = {}\n".to_owned();
    for at in 1..=3 {
        let fields = FIELDS.iter().filter_map(|row| row.get(random.random_range(0..=row.len())).copied());
        script += &format!(
            "es[{at}] = fx.emitter {{ name = 'e{at}', {} }}\n",
            fields.collect::<Vec<_>>().join(",\n")
        );
    }
    for _ in 0..3 {
        script += &format!(
            "fx.run(function() while true do fx.wait(# / 23) {} end end)\n",
            ACTIONS.choose(random).unwrap()
        );
    }
    let digit = |random: &mut Random, most| char::from_digit(random.random_range(1..=most), 10).unwrap();
    let fill = |c| match c {
        '#' => digit(random, 9),
        '@' => digit(random, 3),
        c => c,
    };
    script.chars().map(fill).collect()
}

/// `seen` holds each emitter's live ids, and the highest that has ever lived.
fn check_books(effect: &Effect, seen: &mut BTreeMap<String, (Vec<u64>, u64)>, script: &str) {
    for emitter in effect.emitters() {
        let counts = emitter.counts();
        assert_eq!(counts.born, counts.alive + counts.ended + counts.removed, "{script}");
        let ids: Vec<u64> = column(effect, emitter.name(), "size").iter().map(|row| row.0).collect();
        let (before, highest) = seen.entry(emitter.name().into()).or_default();
        assert!(ids.len() as u64 == counts.alive && ids.is_sorted_by(|a, b| a < b), "{script}");
        assert!(ids.iter().all(|id| id > highest || before.binary_search(id).is_ok()), "{script}");
        *highest = ids.last().copied().unwrap_or(0).max(*highest);
        assert!(*highest <= counts.born + counts.skipped, "{script}");
        *before = ids;
    }
}

#[test]
fn every_birth_is_accounted_for_and_no_id_is_used_twice_in_either_mode() {
    let mut births = 0;
    for seed in 0..24 {
        let random = &mut Random::seed_from_u64(seed);
        let (scripts, hz) = ([script(random), script(random)], *[15.0, 60.0, 97.0].choose(random).unwrap());
        let [compiled, interpreted] = modes().map(|mut options| {
            (options.seed, options.hz, options.limits.particles) = (seed, Some(hz), 100_000);
            let (mut effect, mut seen) = (run(&scripts[0], &options, 0.0), BTreeMap::new());
            for script in &scripts {
                effect.reload_from(text(script)).unwrap();
                for _ in 0..hz as usize / 2 {
                    effect.step().unwrap();
                    check_books(&effect, &mut seen, script);
                }
            }
            (effect.emitters().map(|emitter| emitter.counts()).collect::<Vec<_>>(), seen)
        });
        assert!(compiled == interpreted, "seed {seed}: {scripts:#?}");
        births += compiled.0.iter().map(|counts| counts.born).sum::<u64>();
    }
    assert!(births > 5000, "{births}");
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    let script = "
        local sparks = fx.emitter { init = { lifetime = { 0.01, 0.1 }, spin = { vec3(0, 0, 0), vec3(1, 2, 3) } } }
        fx.emitter {
          rate = 1e5, bursts = { { count = 50000 } }, target = { alpha = 0 }, ease = 'sine_in',
          init = function(p) p.lifetime, p.velocity = random.between(0, 0.5), random.in_sphere() end,
          process = function(p, dt)
            p.velocity = p.velocity + vec3(noise.perlin(p.position.x, p.age), 0, 0) * dt
            if math.random() < 0.01 then p:kill() sparks:emit(2, { position = p.position }) end
          end,
          complete = function(p) if p.id % 2 == 0 then p:restart() else sparks:emit(1) end end,
        }";
    for mut options in modes() {
        let digests = [1, 2, 5].map(|threads| {
            options.threads = Some(threads);
            let effect = run(script, &options, 4.0 / 60.0);
            assert!(effect.emitters().all(|emitter| emitter.counts().alive > 1000));
            digest(&effect)
        });
        assert_eq!(digests, [digests[0]; 3]);
    }
}

/// Saved seeds stay good only while this holds, on every processor and in every release.
#[test]
fn the_sphere_flow_gives_the_bytes_that_it_always_has() {
    let script = "fx.emitter {
          rate = 500, target = { size = { 2, 3 } }, ease = 'elastic_out',
          init = function(p) p.direction, p.rotation, p.spin = random.on_sphere(), random.rotation(), random.in_sphere() end,
          process = flow.sphere { birth_duration = 0.25 },
        }";
    for options in modes() {
        assert_eq!(digest(&run(script, &options, 1.5)), 0x4241_16cf_6dec_455f);
    }
}
