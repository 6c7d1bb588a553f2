//! A slime mould on a grid, beside the same model in plain scalar Rust.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::{DT, Setup, at_least, cost, race, ratio, step};

const COUNT: usize = 1_000_000;
const WARM_UP: f64 = 1.0;
const SCRIPT: &str = include_str!("lua/slime.lua");

// As in the script. A cell is one unit wide.
const SIDE: usize = 1024;
const SPEED: f32 = 60.0;
const REACH: f32 = 9.0;
const SPREAD: f32 = 0.5;
const TURN: f32 = 0.4;
const DECAY: f32 = 6.0;
const DIFFUSION: f32 = 12.0;

struct Agent {
    position: [f32; 2],
    velocity: [f32; 2],
}

struct Mould {
    agents: Vec<Agent>,
    scent: Vec<f32>,
    blurred: Vec<f32>,
    added: Vec<f32>,
}

fn turned([x, y]: [f32; 2], (sin, cos): (f32, f32)) -> [f32; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

fn cell(x: i32, y: i32) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}

fn sample(scent: &[f32], position: [f32; 2], offset: [f32; 2]) -> f32 {
    // A lap further on they are positive, so a cast rounds them down.
    let [x, y] = [0, 1].map(|axis| position[axis] + offset[axis] + (SIDE as f32 - 0.5));
    let (i, j) = (x as i32, y as i32);
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let row = |j| mix(scent[cell(i, j)], scent[cell(i + 1, j)], x - i as f32);
    mix(row(j), row(j + 1), y - j as f32)
}

impl Mould {
    fn new() -> Mould {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let agent = |_| Agent {
            position: [(); 2].map(|()| random.random::<f32>() * SIDE as f32),
            velocity: turned([SPEED, 0.0], (random.random::<f32>() * std::f32::consts::TAU).sin_cos()),
        };
        let [scent, blurred, added] = [(); 3].map(|()| vec![0.0; SIDE * SIDE]);
        Mould { agents: (0..COUNT).map(agent).collect(), scent, blurred, added }
    }

    fn step(&mut self) -> usize {
        let side = SIDE as f32;
        for Agent { position, velocity } in &mut self.agents {
            let reach = velocity.map(|part| part * (REACH / SPEED));
            let ahead = sample(&self.scent, *position, reach);
            let left = sample(&self.scent, *position, turned(reach, SPREAD.sin_cos()));
            let right = sample(&self.scent, *position, turned(reach, (-SPREAD).sin_cos()));
            if ahead < left || ahead < right {
                *velocity = turned(*velocity, if left > right { TURN.sin_cos() } else { (-TURN).sin_cos() });
            }
            self.added[cell(position[0] as i32, position[1] as i32)] += 1.0;
            for (x, speed) in position.iter_mut().zip(*velocity) {
                *x += speed * DT;
                if *x < 0.0 {
                    *x += side;
                } else if *x >= side {
                    *x -= side;
                }
            }
        }
        self.spread();
        self.agents.len()
    }

    fn spread(&mut self) {
        let blur =
            |before: f32, here: f32, after: f32| here + (before + after - 2.0 * here) * (DIFFUSION * DT);
        for (to, from) in self.blurred.chunks_mut(SIDE).zip(self.scent.chunks(SIDE)) {
            to[1..]
                .iter_mut()
                .zip(from.windows(3))
                .for_each(|(to, three)| *to = blur(three[0], three[1], three[2]));
            to[0] = blur(from[SIDE - 1], from[0], from[1]);
            to[SIDE - 1] = blur(from[SIDE - 2], from[SIDE - 1], from[0]);
        }
        let kept = (-DECAY * DT).exp();
        for (y, (to, added)) in self.scent.chunks_mut(SIDE).zip(self.added.chunks_mut(SIDE)).enumerate() {
            let [before, here, after] =
                [y + SIDE - 1, y, y + 1].map(|y| &self.blurred[y % SIDE * SIDE..][..SIDE]);
            for (x, (to, added)) in to.iter_mut().zip(added).enumerate() {
                *to = blur(before[x], here[x], after[x]) * kept + std::mem::take(added);
            }
        }
    }
}

pub fn run() {
    let setup = Setup::new(COUNT, WARM_UP);
    let (mut one, mut two) = (setup.load(SCRIPT), Setup { threads: 2, ..setup }.load(SCRIPT));
    let mut mould = Mould::new();
    (0..(WARM_UP * 60.0) as usize).for_each(|_| _ = mould.step());
    let [one, two, scalar] = race([&mut || step(&mut one), &mut || step(&mut two), &mut || mould.step()]);
    cost("1,000,000 on 1024 x 1024, one thread", one);
    cost("two threads", two);
    cost("scalar Rust", scalar);
    at_least("times faster than scalar Rust, one thread", scalar / one, 1.0);
    ratio("two threads against one", one / two);
}
