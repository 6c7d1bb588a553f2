//! Runs one script both ways, and compares every particle.

use std::collections::BTreeMap;

use ennead::{Effect, Options, Source};

use crate::common::{Json, run};

/// Each value by its emitter, particle and attribute; or the fault that ended the run.
type State = Result<BTreeMap<(String, u64, String), Vec<f32>>, String>;

pub fn state(script: &str, steps: usize, interpret: bool) -> State {
    let mut options = Options::default();
    (options.interpret, options.on_message) = (interpret, std::sync::Arc::new(drop));
    let mut effect = Effect::load(Source::text("main.lua", script), options)
        .unwrap_or_else(|fault| panic!("{fault}\n{script}"));
    (0..steps).try_for_each(|_| effect.step()).map_err(|fault| fault.to_string())?;
    let mut state = BTreeMap::new();
    for emitter in effect.emitters() {
        for (pool, at) in emitter.pools().flat_map(|pool| (0..pool.len()).map(move |at| (pool, at))) {
            let values = emitter.attributes().map(|(name, _)| {
                (name, pool.attribute(name).unwrap().iter().map(|part| part.get(at)).collect())
            });
            for (name, value) in values.chain([(pool.kind(), vec![pool.age(at), pool.leg(at) as f32])]) {
                state.insert((emitter.name().to_owned(), pool.id(at), name.to_owned()), value);
            }
        }
    }
    Ok(state)
}

/// Both runs end in the same fault, or their values are within `tolerance` of their size.
/// Returns whether there were particles to compare.
#[track_caller]
pub fn assert_modes_agree(script: &str, steps: usize, tolerance: f32) -> bool {
    let (compiled, interpreted) = match (state(script, steps, false), state(script, steps, true)) {
        (Ok(compiled), Ok(interpreted)) => (compiled, interpreted),
        (compiled, interpreted) => {
            assert_eq!(compiled.err(), interpreted.err(), "{script}");
            return false;
        }
    };
    assert!(compiled.keys().eq(interpreted.keys()), "different particles are alive\n{script}");
    for ((key, ours), theirs) in compiled.iter().zip(interpreted.values()) {
        let close = |(a, b): (&f32, &f32)| {
            a == b
                || (a.is_nan() && b.is_nan())
                || (b.is_finite() && (a - b).abs() <= tolerance * b.abs().max(1.0))
        };
        assert!(
            ours.iter().zip(theirs).all(close),
            "{key:?} is {ours:?} compiled, {theirs:?} interpreted\n{script}"
        );
    }
    !compiled.is_empty()
}

/// What `ennead check` says of each entry after `time` seconds.
#[track_caller]
pub fn entries(script: &str, time: f64) -> Vec<Json> {
    run("check", script, &["--json", "--time", &time.to_string()]).json()[0]["hooks"]
        .as_array()
        .unwrap()
        .clone()
}

#[track_caller]
pub fn assert_compiles(script: &str, time: f64) {
    let entries = entries(script, time);
    assert!(
        !entries.is_empty() && entries.iter().all(|entry| entry["mode"] != "interpreted"),
        "{entries:#?}\n{script}"
    );
}

/// Every entry compiles, and half a second leaves the same particles both ways.
#[track_caller]
pub fn assert_compiles_faithfully(script: &str) {
    assert_compiles(script, 0.5);
    assert!(assert_modes_agree(script, 30, 2e-5), "nothing was compared\n{script}");
}

/// A script of 40 particles, with `top` at its top level and `body` as their `process`.
pub fn with_process(top: &str, body: &str) -> String {
    format!(
        "{top}
local emitter = fx.emitter {{
  bursts = {{ {{ count = 40 }} }},
  attributes = {{ a = 0, b = 0, v = vec3(0, 0, 0), q = quat.identity, flag = false }},
  init = {{ lifetime = 100, a = {{ -3, 3 }}, position = {{ -vector.one, vector.one }}, flag = {{ false, true }} }},
  process = function(p, dt) {body} end,
}}"
    )
}
