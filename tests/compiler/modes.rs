//! Runs one script in the interpreter and on every back end, and compares every particle.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use ennead::{Effect, Message, Options, Source};

use crate::common::patient;
use crate::common::{Json, run};

/// A way to run hooks, under the name that `check` gives it.
#[derive(Clone, Copy)]
pub struct Backend {
    pub name: &'static str,
    choose: fn(&mut Options),
    /// The least tolerance that it is held to, as a share of a value's size.
    pub rounding: f32,
}

/// It defines what a hook means.
pub const INTERPRETER: Backend =
    Backend { name: "interpreter", choose: |options| options.interpret = true, rounding: 0.0 };
pub const TAPE: Backend = Backend { name: "tape", choose: |options| options.jit = false, rounding: 0.0 };
/// With AVX-512 where the processor has it.
const MACHINE: Backend = Backend { name: "machine", choose: Options::jit_at_once, rounding: 0.0 };
const MACHINE_AVX2: Backend = Backend {
    name: "machine (AVX2)",
    choose: |options| {
        options.jit_at_once();
        options.hold_to_avx2();
    },
    rounding: 0.0,
};
#[cfg(feature = "viewer")]
const WGSL: Backend = Backend {
    name: "wgsl",
    choose: |options| {
        options.gpu = Some(true);
        // A software driver is slow.
        options.limits.seconds *= 3.0;
    },
    rounding: 2e-4,
};
/// While this is set, the suite runs on WGSL, which needs a graphics driver.
const ON_WGSL: &str = "ENNEAD_SUITE_ON_WGSL";

/// A GPU promises nothing of infinities, and its driver is slow to compile. The few tests
/// that turn on those give it a milder case.
pub fn milder_on_wgsl<T>(usual: T, milder: T) -> T {
    if std::env::var_os(ON_WGSL).is_some() { milder } else { usual }
}

/// They give the same bytes as each other.
const ON_THE_CPU: [Backend; 3] = [MACHINE, MACHINE_AVX2, TAPE];

/// Every comparison in this suite runs on each of these.
pub fn backends() -> Vec<Backend> {
    #[cfg(feature = "viewer")]
    return milder_on_wgsl(ON_THE_CPU.to_vec(), vec![WGSL]);
    #[cfg(not(feature = "viewer"))]
    ON_THE_CPU.to_vec()
}

#[test]
#[cfg(feature = "viewer")]
#[ignore = "needs a graphics driver"]
fn the_whole_suite_passes_on_wgsl() {
    let mut suite = std::process::Command::new(std::env::current_exe().unwrap());
    let outcome = crate::common::Outcome::of(suite.env(ON_WGSL, "1"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stdout);
}

/// Each value by its emitter, particle and attribute.
type State = BTreeMap<(String, u64, String), Vec<f32>>;

pub struct Run {
    /// Or the fault that ended the run.
    pub state: Result<State, String>,
    pub printed: Vec<String>,
    /// Every emitter was on the GPU after the first step.
    pub began_on_gpu: bool,
}

impl Backend {
    pub fn run(self, script: &str, steps: usize, mut options: Options) -> Run {
        let printed = Arc::new(Mutex::new(Vec::new()));
        let lines = printed.clone();
        (self.choose)(&mut options);
        options.on_message = Arc::new(move |message| match message {
            Message::Print(line) => lines.lock().unwrap().push(line),
            Message::Warning(text) => assert!(!text.contains("runs on the CPU"), "{text}"),
            _ => {}
        });
        let mut effect = Effect::load(Source::text("main.lua", script), options)
            .unwrap_or_else(|fault| panic!("{fault}\n{script}"));
        let mut began_on_gpu = None;
        let step = |_| {
            effect.step().map(|()| {
                _ = began_on_gpu.get_or_insert_with(|| effect.emitters().all(|own| own.is_on_gpu()))
            })
        };
        let stepped = (0..steps).try_for_each(step).map_err(|fault| fault.to_string());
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
        Run {
            state: stepped.map(|()| state),
            printed: printed.lock().unwrap().clone(),
            began_on_gpu: began_on_gpu == Some(true),
        }
    }

    /// One attribute of all particles, in the order of their emitters' names and their ids.
    pub fn values(self, script: &str, steps: usize, attribute: &str) -> Vec<f32> {
        let state = self.run(script, steps, patient()).state.unwrap();
        state.into_iter().filter(|(key, _)| key.2 == attribute).flat_map(|(_, value)| value).collect()
    }
}

/// All runs print the same, and end in the same fault or with values within `tolerance` of their size.
/// Returns whether there were particles to compare.
#[track_caller]
pub fn assert_modes_agree(script: &str, steps: usize, tolerance: f32) -> bool {
    assert_modes_agree_with(script, steps, tolerance, &patient())
}

#[track_caller]
pub fn assert_modes_agree_with(script: &str, steps: usize, tolerance: f32, options: &Options) -> bool {
    let expected = INTERPRETER.run(script, steps, options.clone());
    let mut first_bits = None;
    for backend in backends() {
        let (name, run) = (backend.name, backend.run(script, steps, options.clone()));
        assert_eq!(run.state.as_ref().err(), expected.state.as_ref().err(), "on {name}\n{script}");
        assert_eq!(run.printed, expected.printed, "on {name}\n{script}");
        let (Ok(compiled), Ok(interpreted)) = (&run.state, &expected.state) else { continue };
        let bits: Vec<_> =
            compiled.values().flatten().map(|value| (!value.is_nan()).then_some(value.to_bits())).collect();
        assert!(
            *first_bits.get_or_insert_with(|| bits.clone()) == bits,
            "{name} gives other bytes\n{script}"
        );
        assert!(compiled.keys().eq(interpreted.keys()), "different particles are alive on {name}\n{script}");
        for ((key, ours), theirs) in compiled.iter().zip(interpreted.values()) {
            let close = |(a, b): (&f32, &f32)| {
                a == b
                    || (a.is_nan() && b.is_nan())
                    || (b.is_finite() && (a - b).abs() <= tolerance.max(backend.rounding) * b.abs().max(1.0))
            };
            assert!(
                ours.iter().zip(theirs).all(close),
                "{key:?} is {ours:?} on {name}, {theirs:?} interpreted\n{script}"
            );
        }
    }
    expected.state.is_ok_and(|state| !state.is_empty())
}

/// The fault with which every mode ends.
#[track_caller]
pub fn shared_fault(script: &str, steps: usize) -> String {
    assert_modes_agree(script, steps, 0.0);
    INTERPRETER.run(script, steps, patient()).state.unwrap_err()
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

/// Every entry compiles, and half a second leaves the same particles in all modes.
#[track_caller]
pub fn assert_compiles_faithfully(script: &str) {
    assert_compiles(script, 0.5);
    assert!(assert_modes_agree(script, 30, 2e-5), "nothing was compared\n{script}");
}

/// The same for each body, as the `process` of [`with_process`].
#[track_caller]
pub fn assert_all_compile(top: &str, bodies: &[&str]) {
    bodies.iter().for_each(|body| assert_compiles_faithfully(&with_process(top, body)));
}

/// A script of 40 particles, with `top` at its top level and `body` as their `process`.
pub fn with_process(top: &str, body: &str) -> String {
    with_particles(40, top, body)
}

pub fn with_particles(count: usize, top: &str, body: &str) -> String {
    format!(
        "{top}
local emitter = fx.emitter {{
  bursts = {{ {{ count = {count} }} }},
  attributes = {{ a = 0, b = 0, v = vec3(0, 0, 0), q = quat.identity, flag = false }},
  init = {{ lifetime = 100, a = {{ -3, 3 }}, position = {{ -vector.one, vector.one }}, flag = {{ false, true }} }},
  process = function(p, dt) {body} end,
}}"
    )
}
