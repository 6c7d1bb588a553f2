//! Saving, seeking and reading while an effect is on the GPU.

use ennead::{Effect, Options, Play, Stage, gpu_traffic};

use crate::harness::*;

fn counter(top: &str, body: &str) -> String {
    format!(
        "{top} fx.emitter {{ name = 'e', rate = 30000, attributes = {{ n = 0 }}, trail = {{ seconds = 0.1 }},
           init = {{ lifetime = 9, shape.sphere {{ speed = 1 }} }}, process = function(p) p.n += 1 {body} end }}"
    )
}

#[test]
#[ignore = "needs a graphics driver"]
fn saves_move_an_emitter_both_ways_and_keep_its_particles() {
    let (asks, interpreted) = ("fx.scene { gpu = true }", "local _ = string.rep('a', p.id % 2) .. p.id");
    let versions = [
        (asks, "", true),
        (asks, interpreted, false),
        (asks, "p.size = 2", true),
        ("", "", false),
        (asks, "", true),
    ];
    let load = |options| Effect::load(source(&counter(asks, "")), options).unwrap();
    let (mut moving, mut still) = (load(Options::default()), load(options(false)));
    for (top, body, is_on_gpu) in versions {
        for effect in [&mut moving, &mut still] {
            effect.reload_from(source(&counter(top, body))).unwrap();
            take_steps(effect, 3);
        }
        assert_eq!(moving.emitter("e").unwrap().is_on_gpu(), is_on_gpu, "{top} {body}");
        State::of(&moving).assert_near(&State::of(&still));
    }
    let counts = column(&moving, "e", "n");
    assert_eq!((counts.len(), counts[0].1), (15 * 500, 15.0));
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_save_that_stays_there_reads_nothing_back() {
    let mut effect = on_gpu(&counter("", ""));
    take_steps(&mut effect, 10);
    let before = gpu_traffic();
    effect.reload_from(source(&counter("", "p.m = p.n").replace("{ n = 0 }", "{ m = 3, n = 0 }"))).unwrap();
    take_steps(&mut effect, 1);
    let traffic = gpu_traffic() - before;
    assert!(traffic.read + traffic.sent < FEW_BYTES, "{traffic:?}");
    assert_eq!(column(&effect, "e", "m")[0], (1, 11.0));
}

#[test]
#[ignore = "needs a graphics driver"]
fn seeking_back_gives_the_same_bytes() {
    let mut effect = on_gpu(&counter("", "p.velocity += random.in_sphere()"));
    take_steps(&mut effect, 6);
    let earlier = State::of(&effect);
    take_steps(&mut effect, 6);
    effect.seek(0.1).unwrap();
    assert_all_on_gpu(&effect);
    assert!(State::of(&effect) == earlier);
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_attribute_is_read_back_once_in_a_step() {
    let mut effect = on_gpu(&counter("", ""));
    for steps in 1..=3 {
        take_steps(&mut effect, 1);
        let read = [(); 2].map(|()| {
            let before = gpu_traffic();
            effect.emitter("e").unwrap().pools().next().unwrap().positions();
            (gpu_traffic() - before).read
        });
        assert_eq!(read, [3 * 4 * 500 * steps, 0]);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn timelines_read_and_change_particles() {
    let effect = assert_agrees_there(
        "local e = fx.emitter { name = 'e', bursts = { { count = 2000 } }, attributes = { n = 0 }, init = { lifetime = 9 },
           process = function(p) p.size = p.id p.n += 1 end }
         fx.run(function()
           fx.wait(0.05)
           local sum, seventh = e:sum('size'), e:get(7).size
           e:each(function(p) p.n = sum + seventh if p.id > 1000 then p:kill() end end)
         end)",
        8,
    );
    let values = column(&effect, "e", "n");
    assert_eq!(values.len(), 1000);
    assert!(values.iter().all(|&(_, n)| (1.0..=8.0).contains(&(n - (2000 * 2001 / 2 + 7) as f32))));
}

#[test]
#[ignore = "needs a graphics driver"]
fn instances_on_a_stage_run_there() {
    let mut stage = Stage::new(options(true)).unwrap();
    let effect = stage.load(source(&counter("", ""))).unwrap();
    for _ in 0..3 {
        stage.play(effect, &Play::default()).unwrap();
    }
    (0..4).try_for_each(|_| stage.step()).unwrap();
    assert_eq!(
        Vec::from_iter(stage.emitters().map(|own| (own.is_on_gpu(), own.counts().alive))),
        [(true, 2000); 3]
    );
}
