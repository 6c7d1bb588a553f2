//! Loads effects at several rates and in both modes, and copies their particles out.

use std::collections::HashMap;

use ennead::glam::{DQuat, DVec3};
use ennead::{Effect, Options, Source, Value};

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub hz: f64,
    pub interpret: bool,
    pub seed: u64,
}

pub const USUAL: Setup = Setup { hz: 60.0, interpret: false, seed: 0 };

/// Each of `rates`, compiled and interpreted. A failed test's output ends with the one at fault.
pub fn setups(rates: &[f64]) -> impl Iterator<Item = Setup> {
    let both = |&hz| [false, true].map(|interpret| Setup { hz, interpret, seed: 0 });
    rates.iter().flat_map(both).inspect(|setup| println!("{setup:?}"))
}

impl Setup {
    pub fn options(self) -> Options {
        let mut options = crate::common::patient();
        (options.hz, options.interpret, options.seed) = (Some(self.hz), self.interpret, self.seed);
        options.threads = Some(1);
        options
    }

    #[track_caller]
    pub fn script(self, text: &str) -> Effect {
        Effect::load(Source::text("main.lua", text), self.options()).unwrap()
    }

    #[track_caller]
    pub fn builtin(self, name: &str, parameters: &[(&str, Value)]) -> Effect {
        Effect::load_with(Source::builtin(name).unwrap(), self.options(), parameters).unwrap()
    }

    /// An emitter `e` of `count` particles that are born at 0 and never end. `fields` are its other fields.
    #[track_caller]
    pub fn burst(self, count: usize, init: &str, fields: &str) -> Effect {
        self.script(&format!(
            "fx.emitter {{ name = 'e', bursts = {{ {{ time = 0, count = {count} }} }},
               init = {{ {{ lifetime = math.huge }}, {{ {init} }} }}, {fields} }}"
        ))
    }
}

#[track_caller]
pub fn run_to(effect: &mut Effect, time: f64) {
    while effect.time() < time - 0.5 / effect.hz() {
        effect.step().unwrap();
    }
}

#[derive(Clone, Debug)]
pub struct Particle {
    pub id: u64,
    pub kind: String,
    pub age: f64,
    pub leg: u32,
    attributes: HashMap<String, Vec<f64>>,
}

impl Particle {
    pub fn number(&self, name: &str) -> f64 {
        self.attributes[name][0]
    }

    pub fn vector(&self, name: &str) -> DVec3 {
        DVec3::from_slice(&self.attributes[name])
    }

    pub fn position(&self) -> DVec3 {
        self.vector("position")
    }

    pub fn velocity(&self) -> DVec3 {
        self.vector("velocity")
    }

    pub fn rotation(&self) -> DQuat {
        DQuat::from_slice(&self.attributes["rotation"])
    }
}

/// In order of id.
#[track_caller]
pub fn particles(effect: &Effect, emitter: &str) -> Vec<Particle> {
    let emitter = effect.emitter(emitter).unwrap();
    let mut all = Vec::new();
    for pool in emitter.pools() {
        let columns: Vec<_> =
            emitter.attributes().map(|(name, _)| (name, pool.attribute(name).unwrap())).collect();
        all.extend((0..pool.len()).map(|row| {
            let attributes = columns.iter().map(|(name, parts)| {
                (name.to_string(), parts.iter().map(|part| part.get(row).into()).collect())
            });
            Particle {
                id: pool.id(row),
                kind: pool.kind().to_owned(),
                age: pool.age(row).into(),
                leg: pool.leg(row),
                attributes: attributes.collect(),
            }
        }));
    }
    all.sort_by_key(|particle| particle.id);
    all
}

/// The oldest particle, after running to `time`.
#[track_caller]
pub fn first_at(effect: &mut Effect, emitter: &str, time: f64) -> Particle {
    run_to(effect, time);
    particles(effect, emitter).into_iter().next().expect("a live particle")
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_close(actual: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Asserts that about `share` of the items pass `test`: within four standard deviations.
#[track_caller]
pub fn assert_share<T>(items: &[T], share: f64, test: impl Fn(&T) -> bool) {
    assert!(items.len() >= 100, "{} items are too few to tell", items.len());
    let count = items.len() as f64;
    let passed = items.iter().filter(|item| test(item)).count() as f64;
    assert_near(passed / count, share, 4.0 * (share * (1.0 - share) / count).sqrt());
}
