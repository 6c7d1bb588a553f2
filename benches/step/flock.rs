//! A flock, against scalar Rust that keeps its birds sorted by cell.

use std::process::Command;

use glam::{IVec3, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::{DT, Setup, at_least, at_most, cost, peer, race_for, ratio, step};

const COUNT: usize = 100_000;
const FLOCK: &str = include_str!("lua/flock.lua");

#[derive(Clone, Copy, Default)]
struct Bird {
    position: Vec3,
    velocity: Vec3,
}

struct ScalarFlock {
    side: f32,
    /// Along each axis. A cell is at least as wide as a bird sees.
    cells: i32,
    birds: Vec<Bird>,
    sorted: Vec<Bird>,
    keys: Vec<u32>,
    starts: Vec<u32>,
    /// Of all birds, in the last step.
    neighbours: usize,
}

impl ScalarFlock {
    fn new(count: usize) -> ScalarFlock {
        let side = (count as f32 * 4.0 / 3.0 * std::f32::consts::PI / 30.0).cbrt();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut in_cube = || Vec3::from_array([(); 3].map(|()| random.random::<f32>()));
        let bird = |_| Bird { position: in_cube() * side, velocity: (in_cube() - 0.5).normalize() };
        let (birds, cells): (Vec<Bird>, _) = ((0..count).map(bird).collect(), side as i32);
        let starts = vec![0; cells.pow(3) as usize + 1];
        ScalarFlock { side, cells, sorted: birds.clone(), birds, keys: vec![0; count], starts, neighbours: 0 }
    }

    fn cell_of(&self, position: Vec3) -> IVec3 {
        (position * (self.cells as f32 / self.side)).as_ivec3().min(IVec3::splat(self.cells - 1))
    }

    fn move_and_sort(&mut self) {
        self.starts.fill(0);
        for at in 0..self.birds.len() {
            let moved = self.birds[at].position + self.birds[at].velocity * DT;
            self.birds[at].position = moved - (moved / self.side).floor() * self.side;
            let cell = self.cell_of(self.birds[at].position);
            self.keys[at] = ((cell.z * self.cells + cell.y) * self.cells + cell.x) as u32;
            self.starts[self.keys[at] as usize] += 1;
        }
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        for (bird, &key) in self.birds.iter().zip(&self.keys).rev() {
            self.starts[key as usize] -= 1;
            self.sorted[self.starts[key as usize] as usize] = *bird;
        }
    }

    fn step(&mut self) -> usize {
        self.move_and_sort();
        let (cells, side) = (self.cells, self.side);
        // A cell past the box's face is one at the opposite face, and its birds are that far off.
        let fold = |cell: i32| match cell {
            ..0 => (cell + cells, -side),
            _ if cell >= cells => (cell - cells, side),
            _ => (cell, 0.0),
        };
        self.neighbours = 0;
        for (at, bird) in self.sorted.iter().enumerate() {
            let (own, mut count, mut heading, mut away) =
                (self.cell_of(bird.position), 0, Vec3::ZERO, Vec3::ZERO);
            let mut visit = |line: i32, first: i32, last: i32, shift: Vec3| {
                let (start, end) =
                    (self.starts[(line + first) as usize], self.starts[(line + last + 1) as usize]);
                let from = bird.position - shift;
                for (other, index) in self.sorted[start as usize..end as usize].iter().zip(start as usize..) {
                    let offset = other.position - from;
                    let squared = offset.length_squared();
                    if squared <= 1.0 && index != at {
                        (count, heading) = (count + 1, heading + other.velocity);
                        away -= offset * (1.0 / (squared + 0.01));
                    }
                }
            };
            for (z, shift_z) in (own.z - 1..=own.z + 1).map(fold) {
                for (y, shift_y) in (own.y - 1..=own.y + 1).map(fold) {
                    let line = (z * cells + y) * cells;
                    visit(
                        line,
                        (own.x - 1).max(0),
                        (own.x + 1).min(cells - 1),
                        Vec3::new(0.0, shift_y, shift_z),
                    );
                    if own.x == 0 || own.x == cells - 1 {
                        let (x, shift_x) = fold(if own.x == 0 { -1 } else { cells });
                        visit(line, x, x, Vec3::new(shift_x, shift_y, shift_z));
                    }
                }
            }
            let steering = heading / count as f32 - bird.velocity + away * 0.05;
            let velocity =
                if count > 0 { (bird.velocity + steering * DT).normalize() } else { bird.velocity };
            self.birds[at] = Bird { velocity, ..*bird };
            self.neighbours += count;
        }
        self.birds.len()
    }
}

pub fn run() {
    let setup = Setup::new(COUNT, 0.1);
    let (mut one, mut two) = (setup.load(FLOCK), Setup { threads: 2, ..setup }.load(FLOCK));
    let (mut large, mut scalar) = (Setup::new(10 * COUNT, 0.1).load(FLOCK), ScalarFlock::new(COUNT));
    // Pools are put in order every 16 steps, so each figure is of that many.
    let sixteen = |step: &mut dyn FnMut() -> usize| (0..16).map(|_| step()).sum();
    let [by_hand, one, two, large] = race_for(
        3,
        1,
        [
            &mut || sixteen(&mut || scalar.step()),
            &mut || sixteen(&mut || step(&mut one)),
            &mut || sixteen(&mut || step(&mut two)),
            &mut || sixteen(&mut || step(&mut large)),
        ],
    );
    ratio("neighbours of each", scalar.neighbours as f64 / COUNT as f64);
    cost("100,000, scalar Rust on a sorted grid", by_hand);
    cost("100,000, one thread", one);
    cost("100,000, two threads", two);
    cost("1,000,000, one thread", large);
    at_least("times faster than scalar Rust", by_hand / one, 2.5);
    at_least("times faster on two threads", one / two, 1.6);
    at_most("a bird among 1,000,000 against one among 100,000", large / one, 1.5);
    if let Some(numba) = peer("numba", Command::new("python3").args(["flock_numba.py", &COUNT.to_string()])) {
        cost("100,000, numba, one thread", numba);
        ratio("times faster than numba", numba / one);
    }
}
