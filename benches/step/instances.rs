//! Many small effects: beside LÖVE's one large system, what `play` costs, and what a million plays leave behind.

use ennead::glam::{Affine3A, Vec3};
use ennead::{DrawList, Effect, EffectId, Event, Play, Source, Stage, View};

use crate::fountain::{FOUNTAIN, love};
use crate::measure::{Setup, at_least, at_most, cost, options, race, race_for, ratio};

const FOUNTAINS: usize = 2000;
const EACH: usize = 50;
const HANDLER: &str = "local steps = 0 fx.on('step', function() steps += 1 end)";
const EXPLOSION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/love/effects/explosion.lua");
const PUFF: &str =
    "fx.emitter { bursts = { { count = 20 } }, init = { lifetime = 0.1, shape.sphere { speed = 2 } },
    process = force.drag(1) }";

/// Small fountains give birth only on some steps, so a turn covers a whole number of such cycles.
fn cycle(effect: &mut Effect) -> usize {
    (0..12).map(|_| effect.step().map(|()| FOUNTAINS * EACH).expect("the script runs")).sum()
}

pub fn fountains() {
    // Each starts at a time of its own, as in a game.
    let played = |own: &str| {
        format!(
            "local fountain = fx.effect(function() local params, each = {{ count = {EACH} }}, {EACH} {} {own} end)
             fx.params {{ count = 1 }}
             fx.run(function() for i = 1, {FOUNTAINS} do
               fountain:play {{ position = vec3(i, 0, 0) }}
               if i % 50 == 0 then fx.wait(0) end
             end end)",
            &FOUNTAIN[FOUNTAIN.find("for i").expect("the script has a loop")..]
        )
    };
    let (declared, love) = (format!("EACH = {EACH} {FOUNTAIN}"), love());
    love.inspect(|&love| cost("LÖVE, one system of 1,000,000", love));
    let cases = [
        ("emitters", declared.clone(), true),
        ("emitters, with a step handler", format!("{declared} {HANDLER}"), true),
        ("instances", played(""), true),
        ("instances, with a step handler", format!("{} {HANDLER}", played("")), true),
        ("instances, with a step handler in each", played(HANDLER), false),
    ];
    for (name, script, shares_threads) in cases {
        let [mut one, mut two] =
            [1, 2].map(|threads| Setup { threads, ..Setup::new(FOUNTAINS * EACH, 3.0) }.load(&script));
        let alive: u64 = one.emitters().map(|emitter| emitter.counts().alive).sum();
        assert!(alive.abs_diff((FOUNTAINS * EACH) as u64) <= FOUNTAINS as u64, "{alive} are alive");
        let [one, two] = race([&mut || cycle(&mut one), &mut || cycle(&mut two)]);
        cost(&format!("2,000 of 50, as {name}"), one);
        love.inspect(|love| at_most("  against LÖVE", one / love, 1.0));
        match shares_threads {
            true => at_least("  times faster on two threads", one / two, 1.5),
            false => ratio("  times faster on two threads", one / two),
        }
    }
}

fn stage() -> Stage {
    let mut options = options();
    options.threads = Some(1);
    Stage::new(options).expect("the options are sound")
}

pub fn playing() {
    const PLAYS: usize = 20;
    let fountain = FOUNTAIN.replace("count = 1", "count = 50");
    for (name, source) in
        [("the fountain", Source::text("bench.lua", &fountain)), ("the explosion", Source::file(EXPLOSION))]
    {
        let [mut loading, mut stage] = [stage(), stage()];
        let effect = stage.load(source.clone()).expect("the script loads");
        let mut times = [f64::INFINITY; 3];
        for _ in 0..30 {
            let (mut loaded, mut played) = (Vec::new(), Vec::new());
            let [load] = race_for(
                1,
                1,
                [&mut || {
                    loaded.push(loading.load(source.clone()).expect("the script loads"));
                    1
                }],
            );
            let [play] = race_for(
                1,
                1,
                [&mut || {
                    played
                        .extend((0..PLAYS).map(|_| stage.play(effect, &Play::default()).expect("it plays")));
                    PLAYS
                }],
            );
            let [start] = race_for(1, 1, [&mut || stage.step().map(|()| PLAYS).expect("it steps")]);
            times.iter_mut().zip([load, play, start]).for_each(|(best, time)| *best = best.min(time));
            loaded.into_iter().try_for_each(|id| loading.unload(id)).expect("it is loaded");
            played.into_iter().try_for_each(|id| stage.kill(id)).and(stage.step()).expect("it is playing");
        }
        let [load, play, start] = times;
        cost(&format!("loading {name}"), load);
        cost("  playing it", play);
        cost("  its first step", start);
        at_least("  times faster to play than to load", load / play, 50.0);
    }
}

/// A game's frame, in which three more explosions join about 500.
pub fn explosions() {
    let [mut stage, mut unshared] = [true, false].map(|shares| {
        let mut options = options();
        (options.threads, options.keep_previous) = (Some(1), true);
        if !shares {
            options.share_no_pools();
        }
        let mut stage = Stage::new(options).expect("the options are sound");
        (stage.load(Source::file(EXPLOSION)).expect("the script loads"), stage)
    });
    let step = |(explosion, stage): &mut (EffectId, Stage)| {
        (0..3).for_each(|_| _ = stage.play(*explosion, &Play::default()).expect("it plays"));
        stage.step().expect("it steps");
        assert!(
            std::iter::from_fn(|| stage.poll_event()).all(|event| !matches!(event, Event::Failed { .. }))
        );
        1
    };
    (0..240).for_each(|_| _ = step(&mut stage) + step(&mut unshared));
    let [shared, alone] = race([&mut || step(&mut stage), &mut || step(&mut unshared)]);
    let (stage, mut list) = (stage.1, DrawList::with_sprite_instances());
    let view = View::perspective(Affine3A::from_translation(Vec3::NEG_Z * 70.0), 0.8, 720);
    let [draw] = race([&mut || {
        stage.draw(&view, &mut list);
        1
    }]);
    let alive: u64 = stage.emitters().map(|emitter| emitter.counts().alive).sum();
    ratio(
        &format!("ms to step {} explosions, of {alive} particles", stage.instances().count()),
        shared / 1e6,
    );
    ratio("  with no pools shared", alone / 1e6);
    ratio("ms to make their draw list", draw / 1e6);
}

fn resident_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmRSS:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

pub fn memory() {
    const IN_A_STEP: usize = 100;
    let mut stage = stage();
    let puff = stage.load(Source::text("puff.lua", PUFF)).expect("the script loads");
    let mut finish = |count: usize| {
        let mut finished = 0;
        while finished < count {
            (0..IN_A_STEP).for_each(|_| _ = stage.play(puff, &Play::at(Vec3::X)).expect("it plays"));
            stage.step().expect("it steps");
            let events = std::iter::from_fn(|| stage.poll_event());
            finished += events.filter(|event| matches!(event, Event::Finished { .. })).count();
        }
        resident_mib()
    };
    let Some((early, late)) = finish(100_000).zip(finish(900_000)) else {
        return println!("  memory is read from /proc, which is missing");
    };
    ratio("MiB in memory, once 100,000 instances have finished", early);
    at_most("after 1,000,000, against that", late / early, 1.05);
}
