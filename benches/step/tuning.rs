//! What a drag costs, and what listening to a sound does.

use ennead::{Effect, Value};

use crate::flow::NATIVE;
use crate::measure::{Setup, at_most, cost, race, race_for, ratio, step};

const TUNED: &str = "local params = fx.params {
      count = 1, speed = 1, tint = curve { '#f80', '#f08', '#08f' }, fade = curve { 0, 1, 0.5, 0, smooth = true } }
    fx.emitter { process = {
      function(p, dt) p.position += noise.curl(p.position) * params.speed * dt end,
      over_life { color = params.tint, size = params.fade },
    }, init = shape.sphere {} }:emit(params.count, { lifetime = 1e4 })";

/// A step in which a parameter has a new value, against one in which none has.
pub fn drag() {
    type Dragged = fn(f64) -> Value;
    let values: [(&str, Dragged); 3] = [
        ("speed", |share| share.into()),
        ("fade", |share| format!("0:0;{share}:{share};0.9:0.5;1:0;smooth").into()),
        ("tint", |share| format!("0:#f80;{share}:{share},0,1;1:#08f").into()),
    ];
    for count in [10_000, 1_000_000] {
        for (name, value) in values {
            let [mut still, mut dragged] = [(); 2].map(|()| Setup::new(count, 1.0).load(TUNED));
            let (mut share, compiling) = (0.1, ennead::time_spent_on_machine_code());
            let mut drag = || {
                share += 1e-3;
                dragged.set_parameter(name, value(share)).expect("the value fits");
                step(&mut dragged)
            };
            let [still, dragged] = race([&mut || step(&mut still), &mut drag]);
            ratio(&format!("{count}: a step that drags {name}, against a still one"), dragged / still);
            let compiled = ennead::time_spent_on_machine_code() - compiling;
            at_most("  microseconds spent on machine code meanwhile", compiled.as_secs_f64() * 1e6, 0.0);
        }
    }
    after_many_new_keys();
}

fn with_bands(setup: Setup, script: &str) -> Effect {
    let sound = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pulse.ogg");
    setup.load(&format!(
        "local music = fx.audio({sound:?}, {{ loop = true }})
        local function bands()
          local sum = 0
          for band = 0, 15 do sum += music:band(40 * 1.45 ^ band, 58 * 1.45 ^ band) end
          return sum
        end
        {script}"
    ))
}

/// A hook that has been compiled for many counts of keys stops building the count in.
fn after_many_new_keys() {
    let [mut fresh, mut still, mut dragged] = [(); 3].map(|()| Setup::new(100_000, 1.0).load(TUNED));
    for count in 2..12 {
        for effect in [&mut still, &mut dragged] {
            effect.set_parameter("fade", vec!["1"; count].join(";")).expect("the value fits");
            step(effect);
        }
    }
    let (mut share, keys) = (0.1, |share| format!("0:0;{share}:{share};0.9:0.5;1:0;smooth"));
    still.set_parameter("fade", keys(share)).expect("the value fits");
    let mut drag = || {
        share += 1e-3;
        dragged.set_parameter("fade", keys(share)).expect("the value fits");
        step(&mut dragged)
    };
    let [fresh, still, dragged] = race([&mut || step(&mut fresh), &mut || step(&mut still), &mut drag]);
    ratio("100000, after ten counts of keys: against a fresh load", still / fresh);
    ratio("  a step that drags fade, against a still one", dragged / still);
}

/// The sphere flow, whose strength is the sum of sixteen bands of a stereo sound.
pub fn sound() {
    const STRENGTH: &str = "live \"strength\"";
    assert!(NATIVE.contains(STRENGTH));
    let [mut deaf, mut hearing] = ["function() return 2 end", "function() return 1 + bands() end"]
        .map(|strength| with_bands(Setup::new(1_000_000, 8.5), &NATIVE.replace(STRENGTH, strength)));
    let [deaf, hearing] = race_for(100, 5, [&mut || step(&mut deaf), &mut || step(&mut hearing)]);
    cost("flow.sphere, one thread", deaf);
    cost("with sixteen bands", hearing);
    at_most("percent that they add", 100.0 * (hearing / deaf - 1.0), 5.0);

    // That difference is near the noise, so they are also timed by themselves.
    let alone = "fx.params { count = 1 } fx.emitter {}:emit(1, { lifetime = 1e9 }) fx.on('step', bands)";
    let mut alone = with_bands(Setup::new(1, 1.0), alone);
    let [alone] = race([&mut || step(&mut alone)]);
    ratio("microseconds for the bands alone", alone / 1e3);
    at_most("those as a percentage of the step", 100.0 * alone / (deaf * 1e6), 5.0);
}
