//! The rules of a step.

use ennead::Source;

use crate::harness::*;

#[test]
#[ignore = "needs a graphics driver"]
fn a_fall_follows_its_formula() {
    let mut effect = on_gpu(
        "fx.emitter { name = 'e', bursts = { { count = 5000 } }, init = { lifetime = 9 },
           process = function(p, dt) p.velocity += vec3(p.id, 0, 0) * dt end }",
    );
    take_steps(&mut effect, 30);
    assert_all_on_gpu(&effect);
    let speeds = column(&effect, "e", "velocity");
    assert_eq!(speeds.len(), 5000);
    assert!(speeds.iter().all(|&(id, speed)| (speed / (id as f32 * 0.5) - 1.0).abs() < TOLERANCE));
}

#[test]
#[ignore = "needs a graphics driver"]
fn kinds_tweens_kills_and_restarts_are_the_cpus() {
    let effect = assert_agrees_there(
        "local e = fx.emitter {
           rate = 9000, capacity = 3000, bursts = { { count = 3000 } }, attributes = { laps = 0 },
           kinds = {
             fx.kind { name = 'few', target = { size = { 2, 3 } } },
             fx.kind { name = 'many', weight = 3, process = function(p) if math.random() < 0.03 then p:kill() end end },
           },
           init = { lifetime = { 0.05, 0.3 }, shape.sphere { speed = { 1, 2 } } },
           target = { alpha = 0, color = { '#f00', '#00f' } },
           process = { force.gravity(9.8), force.drag(0.5) },
           complete = function(p) if p.id % 3 == 0 and not p.killed then p.laps += 1 p:restart() end end,
         }
         fx.on('step', function() e.position, e.rotation = vec3(fx.time, 0, 0), quat.euler(fx.time, 0, 0) end)",
        30,
    );
    let counts = effect.emitters().next().unwrap().counts();
    assert!(
        counts.born + counts.skipped == 3000 + 4500 && counts.skipped > 0 && counts.ended > 0,
        "{counts:?}"
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn select_chooses_and_turns_away() {
    let effect = assert_agrees_there(
        "fx.emitter { rate = 12000, kinds = { fx.kind { name = 'a' }, fx.kind { name = 'b' } }, init = { lifetime = 9 },
           select = function(p) if p.id % 3 == 0 then return false end return p.id % 3 == 1 and 'a' or 'b' end }",
        15,
    );
    let emitter = effect.emitters().next().unwrap();
    assert_eq!(Vec::from_iter(emitter.pools().map(|pool| pool.len())), [1000, 1000]);
    assert_eq!(emitter.counts().skipped, 1000);
}

#[test]
#[ignore = "needs a graphics driver"]
fn hooks_emit_in_the_cpus_order() {
    assert_agrees_there(
        "local sparks = fx.emitter { name = 'sparks', attributes = { parent = 0, place = 0 },
           kinds = { fx.kind { name = 'a' }, fx.kind { name = 'b' } },
           init = function(p) p.lifetime, p.place = 0.2, p.index / p.count end }
         fx.emitter { rate = 30000, init = { lifetime = { 0.02, 0.1 }, shape.sphere { speed = 3 } },
           process = function(p)
             if p.id % 7 == 0 then sparks:emit(1, { parent = p.id, size = p.id % 2 == 0 and 5 or nil }) end
             for i = 1, p.id % 50 - 47 do sparks:emit(i, { parent = -p.id, kind = 'b' }) end
           end,
           complete = function(p) sparks:emit(p.id % 3, { parent = p.id, position = p.position, alpha = { 0, 1 } }) end }",
        12,
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn spawned_children_have_the_cpus_ids_and_places() {
    for arguments in [
        "rate = 100",
        "rate = 45, per_distance = 7, values = { size = { 1, 2 } }",
        "per_distance = 16, values = function(parent) return { parent = parent.id, size = math.random() } end",
    ] {
        assert_agrees_there(
            &format!(
                "fx.emitter {{ name = 'smoke', attributes = {{ parent = 0 }}, init = {{ lifetime = 0.1 }} }}
                 fx.emitter {{ bursts = {{ {{ count = 1500 }} }},
                   init = function(p) p.lifetime, p.velocity = 0.1 + p.id % 40 / 64, vec3(60 / 16 * (p.id % 3), 0, 0) end,
                   process = spawn {{ emitter = 'smoke', {arguments} }} }}"
            ),
            12,
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn lost_particles_are_removed_and_counted() {
    let effect = assert_agrees_there(
        "fx.emitter { bursts = { { count = 4000 } }, attributes = { far = math.huge }, init = { lifetime = 9 },
           process = function(p) if p.id % 4 == 0 and p.age > 0.03 then p.position = vec3(p.far, 0, 0) end end }",
        6,
    );
    assert_eq!(effect.emitters().next().unwrap().counts().removed, 1000);
}

#[test]
#[ignore = "needs a graphics driver"]
fn arithmetic_on_ids_is_exact() {
    let mut effect = on_gpu(
        "fx.emitter { name = 'e', bursts = { { count = 3000 } }, attributes = { a = 0, b = 0, c = 0 },
           init = function(p)
             p.lifetime, p.a, p.b, p.c = 9, p.id * 2654435761 % 4294967296 % 1000, p.id * 0.618 % 1, (p.id + 2 ^ 40) // 7 % 64
           end }",
    );
    take_steps(&mut effect, 1);
    assert_all_on_gpu(&effect);
    type Formula = fn(u64) -> f32;
    let formulas: [(_, Formula); 3] = [
        ("a", |id| (id * 2654435761 % 4294967296 % 1000) as f32),
        ("b", |id| (id as f64 * 0.618).fract() as f32),
        ("c", |id| ((id + (1 << 40)) / 7 % 64) as f32),
    ];
    for (name, formula) in formulas {
        assert!(column(&effect, "e", name).into_iter().eq((1..=3000).map(|id| (id, formula(id)))), "{name}");
    }
}

/// No device takes more than 2^21 rows in one piece.
#[test]
#[ignore = "needs a graphics driver"]
fn a_pool_in_several_pieces_steps_as_one() {
    const COUNT: u64 = 2_300_000;
    let mut effect = on_gpu(&format!(
        "fx.emitter {{ name = 'e', bursts = {{ {{ count = {COUNT} }} }}, init = {{ lifetime = 0.04 }},
           process = function(p) p.size = p.id % 1000 + p.leg if p.id % 5 == 0 then p:kill() end end,
           complete = function(p) if p.id % 2 == 1 and not p.killed then p:restart() end end }}"
    ));
    take_steps(&mut effect, 4);
    assert_all_on_gpu(&effect);
    let survivors = (1..=COUNT).filter(|id| id % 2 == 1 && id % 5 != 0);
    assert!(column(&effect, "e", "size").into_iter().eq(survivors.map(|id| (id, (id % 1000 + 2) as f32))));
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_founding_effects_run_wholly_there() {
    for (name, steps) in [("sphere_flow", 10), ("galaxy", 3), ("nebula", 3), ("fireworks", 130)] {
        let [mut cpu, mut gpu] = [false, true]
            .map(|gpu| ennead::Effect::load(Source::builtin(name).unwrap(), options(gpu)).unwrap());
        let [_, traffic] = [&mut cpu, &mut gpu].map(|effect| take_steps(effect, steps));
        assert_all_on_gpu(&gpu);
        assert!(traffic.read < FEW_BYTES * steps as u64, "{name}: {traffic:?}");
        assert!(cpu.emitters().map(|own| own.counts()).eq(gpu.emitters().map(|own| own.counts())), "{name}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn two_runs_give_the_same_bytes() {
    let script = "
        local scent = fx.grid { cells = { 16, 16 }, size = vec3(4, 4, 0), decay = 1, diffusion = 0.1 }
        local kids = fx.emitter { init = { lifetime = 0.1 } }
        fx.emitter { rate = 40000, init = { lifetime = { 0.1, 0.2 }, shape.sphere { radius = 2, speed = 1 } },
          process = function(p, dt)
            scent:add(p.position, math.random() * dt)
            for _, offset in p:near(0.1) do p.velocity -= offset end
            p.velocity += scent:gradient(p.position) * dt
            if p.velocity.x > 0.95 then kids:emit(1, { position = p.position }) end
          end }";
    let [first, second] = [(); 2].map(|()| {
        let mut effect = on_gpu(script);
        take_steps(&mut effect, 15);
        assert_all_on_gpu(&effect);
        State::of(&effect)
    });
    assert!(first == second);
}

/// Most GPUs divide by multiplying with an inverse, and 41 times the f32 nearest to 1 / 41 is under 1.
#[test]
#[ignore = "needs a graphics driver"]
fn a_whole_quotient_is_not_rounded_down() {
    let mut effect = on_gpu(
        "fx.emitter { name = 'e', bursts = { { count = 2000 } }, attributes = { n = 0, all = 0 },
           init = function(p) p.n, p.all = p.id, p.id * (p.id % 5) end,
           process = function(p) p.size = math.floor(p.all / p.n) + math.ceil((p.all + 0.5) / p.n) end }",
    );
    take_steps(&mut effect, 3);
    assert_all_on_gpu(&effect);
    let wanted = (1..=2000).map(|id| (id, (id % 5 * 2 + 1) as f32));
    assert_eq!(column(&effect, "e", "size"), Vec::from_iter(wanted));
}
