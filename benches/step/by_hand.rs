//! A whole step fused and vectorised by hand, with staggered births and lifetimes, for a hook to race against.

use ennead::glam::Vec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::math::cache::{list_in_huge_pages, prefetch};
use crate::math::simd::dispatch;
use crate::measure::{DT, Setup, at_most, cost, level, race, ratio, step};

const CHUNK: usize = 256;
const LIFETIMES: [f32; 2] = [2.0, 4.0];
const MEAN_LIFETIME: f32 = (LIFETIMES[0] + LIFETIMES[1]) / 2.0;
/// By then, births and deaths are steady.
const WARM_UP: f64 = 5.0;

/// The same particles in Lua. `hook` is a chunk that returns their `process`.
pub fn script(hook: &str) -> String {
    format!(
        "local params = fx.params {{ count = 1 }}
        fx.emitter {{
          rate = params.count / {MEAN_LIFETIME},
          init = {{ position = {{ vec3(-5, 0, -5), vec3(5, 6, 5) }}, velocity = {{ -vector.one, vector.one }}, lifetime = {{ {}, {} }} }},
          process = (function() {hook} end)(),
        }}",
        LIFETIMES[0], LIFETIMES[1]
    )
}

#[derive(Clone, Copy)]
pub struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    pub age: f32,
    pub lifetime: f32,
    pub alpha: f32,
}

impl Particle {
    pub fn born(random: &mut Xoshiro256PlusPlus, [shortest, longest]: [f32; 2]) -> Particle {
        Particle {
            position: Vec3::from_array(random.random()) * Vec3::new(10.0, 6.0, 10.0)
                - Vec3::new(5.0, 0.0, 5.0),
            velocity: Vec3::from_array(random.random()) * 2.0 - 1.0,
            age: 0.0,
            lifetime: shortest + (longest - shortest) * random.random::<f32>(),
            alpha: 1.0,
        }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.age += DT;
        self.position += self.velocity * DT;
    }

    #[inline(always)]
    fn words(self) -> [f32; COLUMNS] {
        let Particle { position: p, velocity: v, age, lifetime, alpha } = self;
        [p.x, p.y, p.z, v.x, v.y, v.z, age, alpha, lifetime]
    }
}

const COLUMNS: usize = 9;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Chunk([f32; CHUNK]);

struct Columns {
    chunks: [Vec<Chunk>; COLUMNS],
    len: usize,
    births_in_a_step: f32,
    owed: f32,
    ended: Vec<usize>,
    random: Xoshiro256PlusPlus,
}

/// The vector loop: each column is read once and written once. The compiler knows arguments not to overlap.
#[inline(always)]
#[expect(clippy::too_many_arguments)]
fn sweep(
    x: &mut Chunk,
    y: &mut Chunk,
    z: &mut Chunk,
    vx: &mut Chunk,
    vy: &mut Chunk,
    vz: &mut Chunk,
    age: &mut Chunk,
    alpha: &mut Chunk,
    lifetime: &Chunk,
    hook: impl Fn(&mut Particle),
) {
    for i in 0..CHUNK {
        let (position, velocity) = (Vec3::new(x.0[i], y.0[i], z.0[i]), Vec3::new(vx.0[i], vy.0[i], vz.0[i]));
        let mut p = Particle { position, velocity, age: age.0[i], lifetime: lifetime.0[i], alpha: 0.0 };
        p.advance();
        hook(&mut p);
        [x.0[i], y.0[i], z.0[i], vx.0[i], vy.0[i], vz.0[i], age.0[i], alpha.0[i], _] = p.words();
    }
}

/// Adds the rows whose time is up, while the chunk is still in the cache.
#[inline(always)]
fn find_ended(first: usize, age: &Chunk, lifetime: &Chunk, ended: &mut Vec<usize>) {
    for start in (0..CHUNK).step_by(32) {
        let is_over = |lane: usize| u32::from(age.0[start + lane] >= lifetime.0[start + lane]) << lane;
        let mut lanes = (0..32).fold(0, |all, lane| all | is_over(lane));
        while lanes != 0 {
            ended.push(first + start + lanes.trailing_zeros() as usize);
            lanes &= lanes - 1;
        }
    }
}

impl Columns {
    fn new(count: usize) -> Columns {
        let column = |_| {
            let mut chunks = list_in_huge_pages(2 * count / CHUNK);
            chunks.resize(2 * count / CHUNK, Chunk([1.0; CHUNK]));
            chunks
        };
        let (births_in_a_step, random) =
            (count as f32 / MEAN_LIFETIME * DT, Xoshiro256PlusPlus::seed_from_u64(0));
        Columns {
            chunks: std::array::from_fn(column),
            len: 0,
            births_in_a_step,
            owed: 0.0,
            ended: Vec::new(),
            random,
        }
    }

    #[inline(always)]
    fn step(&mut self, hook: impl Fn(&mut Particle) + Copy) -> usize {
        // Each starts at another place in a page, so that they do not compete for sets of the cache.
        let mut first = 0..;
        let mut columns = self.chunks.each_mut().map(|column| &mut column[first.next().unwrap_or(0)..]);
        let (chunks, ended) = (self.len.div_ceil(CHUNK), &mut self.ended);
        ended.clear();
        let [x, y, z, vx, vy, vz, age, alpha, lifetime] = &mut columns;
        dispatch!(level(), simd => for at in 0..chunks {
            let (age, lifetime) = (&mut age[at], &lifetime[at]);
            sweep(&mut x[at], &mut y[at], &mut z[at], &mut vx[at], &mut vy[at], &mut vz[at], age, &mut alpha[at], lifetime, hook);
            find_ended(at * CHUNK, age, lifetime, ended);
        });
        ended.retain(|&row| row < self.len);
        for column in &mut columns {
            for (last, (at, &row)) in (0..self.len).rev().zip(ended.iter().enumerate().rev()) {
                prefetch(column.as_ptr().cast::<f32>().wrapping_add(ended[at.saturating_sub(32)]));
                column[row / CHUNK].0[row % CHUNK] = column[last / CHUNK].0[last % CHUNK];
            }
        }
        self.len -= ended.len();
        self.owed += self.births_in_a_step;
        for row in self.len..self.len + self.owed as usize {
            let words = Particle::born(&mut self.random, LIFETIMES).words();
            columns
                .iter_mut()
                .zip(words)
                .for_each(|(column, word)| column[row / CHUNK].0[row % CHUNK] = word);
        }
        (self.len, self.owed) = (self.len + self.owed as usize, self.owed.fract());
        self.len
    }
}

/// Races a hook in Lua against the same in Rust, which is to be `#[inline(always)]`.
#[inline(always)]
pub fn compare(name: &str, lua: &str, count: usize, most: f64, hook: impl Fn(&mut Particle) + Copy) {
    let setup = Setup::new(count, WARM_UP);
    let (mut machine, mut tape) =
        (setup.load(&script(lua)), Setup { jit: false, ..setup }.load(&script(lua)));
    let mut columns = Columns::new(count);
    let mut by_hand = || columns.step(hook);
    (0..(WARM_UP * 60.0) as usize).for_each(|_| _ = by_hand());
    let [machine, tape, by_hand] = race([&mut || step(&mut machine), &mut || step(&mut tape), &mut by_hand]);
    cost(&format!("{name}, {count}, machine code"), machine);
    cost("  on the tape", tape);
    cost("  Rust fused and vectorised by hand", by_hand);
    ratio("  times faster than the tape", tape / machine);
    at_most("  against Rust by hand", machine / by_hand, most);
}
