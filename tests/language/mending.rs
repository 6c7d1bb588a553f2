//! However often a step fails, and wherever, the mended script makes each of its births once.

use ennead::Effect;

use crate::{modes, run, text};

const CHILDREN: [&str; 9] =
    ["step", "timeline", "rate", "spawned", "valued", "orphans", "each_step", "once", "ended"];

/// The words in capitals are the places where it can be made to fail.
const SCRIPT: &str = "
    local child = {}
    for _, name in { 'step', 'timeline', 'spawned', 'valued', 'orphans', 'each_step', 'once', 'ended', 'sent' } do
      child[name] = fx.emitter { name = name, init = { lifetime = 99 } }
    end
    fx.emitter { name = 'rate', rate = 45, init = { lifetime = 99 } }
    fx.on('step', function() child.step:emit(1) end)
    fx.on('go', function() child.sent:emit(7) end)
    fx.run(function() while true do child.timeline:emit(2) fx.wait(0) end end)
    fx.emitter { attributes = { done = false }, init = { lifetime = 99 }, process = {
      spawn { emitter = 'spawned', rate = 25 },
      spawn { emitter = 'valued', rate = 60, values = function(p) return { size = p.id } end },
      function(p) child.each_step:emit(1) end,
      function(p) if fx.time > 0.49 and not p.done then p.done = true child.once:emit(1) end end,
    } }:emit(3)
    fx.emitter { init = { lifetime = 0.5 }, process = spawn { emitter = 'orphans', rate = 60 },
      complete = function(p) child.ended:emit(1) end }:emit(2)
    local late = fx.emitter { init = function() LATE end }
    fx.emitter { rate = 120, init = { lifetime = 0.1, function(p) INIT late:emit(1) end },
      process = function(p) PROCESS end, complete = function(p) COMPLETE end }
    fx.on('step', function() HANDLER end)";

const PLACES: [&str; 5] = ["HANDLER", "PROCESS", "COMPLETE", "INIT", "LATE"];

/// It fails in its thirtieth step, at `place`.
fn script(place: &str) -> String {
    PLACES.iter().fold(SCRIPT.to_owned(), |script, other| {
        script.replace(other, if *other == place { "assert(fx.time < 0.49)" } else { "" })
    })
}

fn born(effect: &Effect, emitter: &str) -> u64 {
    effect.emitter(emitter).unwrap().counts().born
}

#[test]
fn a_second_has_the_same_births_after_five_errors() {
    for options in modes() {
        for (first, place) in PLACES.into_iter().enumerate() {
            let mut effect = run(&script(place), &options, 29.0 / 60.0);
            effect.send("go", &[]).unwrap();
            for next in 1..=5 {
                effect.step().unwrap_err();
                let broken = if next < 5 { PLACES[(first + next / 2) % PLACES.len()] } else { "" };
                effect.reload_from(text(&script(broken))).unwrap();
            }
            effect.advance(31.0 / 60.0).unwrap();
            let expected = [60, 2 * 60, 45, 3 * 25, 3 * 60, 2 * 30, 3 * 60, 3, 2];
            assert_eq!(CHILDREN.map(|name| born(&effect, name)), expected, "{place}");
            assert_eq!(born(&effect, "sent"), 7, "{place}");
        }
    }
}

#[test]
fn births_that_the_limit_turns_away_are_counted_once() {
    let script = |init: &str| {
        format!(
            "local e = fx.emitter {{ name = 'e', init = {{ lifetime = 99, function() {init} end }} }}
            fx.on('step', function() e:emit(30) end)"
        )
    };
    for mut options in modes() {
        options.limits.particles = 10;
        let mut effect = run(&script("error('broken')"), &options, 0.0);
        effect.step().unwrap_err();
        effect.reload_from(text(&script(""))).unwrap();
        effect.step().unwrap();
        let counts = effect.emitter("e").unwrap().counts();
        assert_eq!((counts.born, counts.skipped), (10, 20));
    }
}

#[test]
fn an_events_bad_values_do_not_outlast_a_reload() {
    let script = "local e = fx.emitter { name = 'e', init = function(p) assert(p.size > 0) end }
        fx.on('go', function(values) e:emit(1, { size = values.size }) end)";
    for options in modes() {
        let mut effect = run(script, &options, 0.0);
        effect.send("go", &[("size", (-1).into())]).unwrap();
        effect.step().unwrap_err();
        effect.reload_from(text(script)).unwrap();
        effect.step().unwrap();
        assert_eq!(born(&effect, "e"), 0);
    }
}
