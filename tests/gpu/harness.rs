//! Loading an effect on either side, and comparing the two.

use ennead::{Counts, Effect, GpuTraffic, Options, Source, gpu_traffic};

/// The stated one, as a share of a value's size or of 1.
pub const TOLERANCE: f32 = 2e-4;

/// Counts and short lists cross the bus in every step. The particles of these tests take far more.
pub const FEW_BYTES: u64 = 4096;

/// About 512 particles, from which the cells of a search are sized.
const SAMPLE_BYTES: u64 = 12 * 1024;

pub fn options(gpu: bool) -> Options {
    let mut options = Options::default();
    (options.gpu, options.limits.seconds) = (Some(gpu), 120.0);
    options
}

pub fn source(script: &str) -> Source {
    Source::text("main.lua", script)
}

#[track_caller]
pub fn on_gpu(script: &str) -> Effect {
    Effect::load(source(script), options(true)).unwrap()
}

/// Returns what that cost.
#[track_caller]
pub fn take_steps(effect: &mut Effect, steps: usize) -> GpuTraffic {
    let before = gpu_traffic();
    (0..steps).try_for_each(|_| effect.step()).unwrap();
    gpu_traffic() - before
}

#[track_caller]
pub fn assert_all_on_gpu(effect: &Effect) {
    let elsewhere = Vec::from_iter(effect.emitters().filter(|own| !own.is_on_gpu()).map(|own| own.name()));
    assert!(elsewhere.is_empty(), "{elsewhere:?} are on the CPU at {} s", effect.time());
}

/// The ids of an emitter's particles, in order, each with the first number of that attribute.
#[track_caller]
pub fn column(effect: &Effect, emitter: &str, attribute: &str) -> Vec<(u64, f32)> {
    let mut all = Vec::new();
    for pool in effect.emitter(emitter).unwrap().pools() {
        let values = pool.attribute(attribute).unwrap()[0];
        all.extend((0..pool.len()).map(|at| (pool.id(at), values.get(at))));
    }
    all.sort_by_key(|&(id, _)| id);
    all
}

#[derive(PartialEq)]
pub struct State {
    counts: Vec<Counts>,
    /// In order: each particle's emitter, id and kind, with its leg, its age and all its attributes.
    particles: Vec<((usize, u64, usize), Vec<f32>)>,
}

impl State {
    pub fn of(effect: &Effect) -> State {
        let mut particles = Vec::new();
        for (index, emitter) in effect.emitters().enumerate() {
            for (kind, pool) in emitter.pools().enumerate() {
                let columns =
                    Vec::from_iter(emitter.attributes().flat_map(|(name, _)| pool.attribute(name).unwrap()));
                particles.extend((0..pool.len()).map(|at| {
                    let life = [pool.leg(at) as f32, pool.age(at)].into_iter();
                    (
                        (index, pool.id(at), kind),
                        life.chain(columns.iter().map(|values| values.get(at))).collect(),
                    )
                }));
            }
        }
        particles.sort_by_key(|particle| particle.0);
        assert!(!particles.is_empty(), "there is nothing to compare");
        State { counts: effect.emitters().map(|emitter| emitter.counts()).collect(), particles }
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &State) {
        assert_eq!(self.counts, expected.counts);
        for ((key, ours), (their_key, theirs)) in self.particles.iter().zip(&expected.particles) {
            let is_near = |(a, b): (&f32, &f32)| a == b || (a - b).abs() <= TOLERANCE * b.abs().max(1.0);
            assert_eq!(key, their_key);
            assert!(ours.iter().zip(theirs).all(is_near), "{key:?} is\n{ours:?}, not\n{theirs:?}");
        }
    }
}

/// The GPU gives the CPU's particles. Returns its effect, and what its last step cost.
#[track_caller]
pub fn assert_agrees(source: Source, steps: usize) -> (Effect, GpuTraffic) {
    let [mut cpu, mut gpu] = [false, true].map(|gpu| Effect::load(source.clone(), options(gpu)).unwrap());
    take_steps(&mut cpu, steps);
    take_steps(&mut gpu, steps - 1);
    let traffic = take_steps(&mut gpu, 1);
    State::of(&gpu).assert_near(&State::of(&cpu));
    (gpu, traffic)
}

/// The same, with every emitter there, and no particles on the bus.
#[track_caller]
pub fn assert_agrees_there(script: &str, steps: usize) -> Effect {
    let (effect, traffic) = assert_agrees(source(script), steps);
    assert_all_on_gpu(&effect);
    let sample = if script.contains(":near") { SAMPLE_BYTES } else { 0 };
    assert!(traffic.read + traffic.sent < FEW_BYTES + sample, "{traffic:?}");
    effect
}
