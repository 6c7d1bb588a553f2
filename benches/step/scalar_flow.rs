//! The sphere flow as one would first write it: a struct for each particle, one at a time.

use std::f32::consts::TAU;

use ennead::glam::{Quat, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::DT;

const LIFETIME: f32 = 8.0;
const BIRTH_DURATION: f32 = 1.2;
const RADIUS: f32 = 5.0;

/// From "Improving Noise" (Perlin, 2002).
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99,
    37, 240, 21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32,
    57, 177, 33, 88, 237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27,
    166, 77, 146, 158, 231, 83, 111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244,
    102, 143, 54, 65, 25, 63, 161, 1, 216, 80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130,
    116, 188, 159, 86, 164, 100, 109, 198, 173, 186, 3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147,
    118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17, 182, 189, 28, 42, 223, 183, 170, 213, 119,
    248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129, 22, 39, 253, 19, 98, 108, 110,
    79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238, 210, 144, 12, 191, 179,
    162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184, 84, 204, 176,
    115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195, 78,
    66, 215, 61, 156, 180,
];
const GRADIENTS: [(i8, i8); 16] = [
    (1, 1),
    (-1, 1),
    (1, -1),
    (-1, -1),
    (1, 0),
    (-1, 0),
    (1, 0),
    (-1, 0),
    (0, 1),
    (0, -1),
    (0, 1),
    (0, -1),
    (1, 1),
    (0, -1),
    (-1, 1),
    (0, -1),
];

fn noise(x: f32, y: f32) -> f32 {
    let (x, y) = (x.abs(), y.abs());
    let (i, j) = (x as usize, y as usize);
    let (x, y) = (x - i as f32, y - j as f32);
    let permute = |at: usize| usize::from(PERMUTATION[at % 256]);
    let slope = |di: usize, dj: usize| {
        let (gx, gy) = GRADIENTS[permute(permute(permute(i + di) + j + dj)) % 16];
        f32::from(gx) * (x - di as f32) + f32::from(gy) * (y - dj as f32)
    };
    let mix = |a: f32, b: f32, t: f32| a + t * t * t * (t * (6.0 * t - 15.0) + 10.0) * (b - a);
    2.0 * (mix(mix(slope(0, 0), slope(1, 0), x), mix(slope(0, 1), slope(1, 1), x), y) + 0.69) / 1.483 - 1.0
}

struct Particle {
    position: Vec3,
    direction: Vec3,
    rotation: Quat,
    spin: Vec3,
    age: f32,
}

pub struct ScalarFlow {
    pools: [Vec<Particle>; 5],
    count: usize,
    owed: f32,
    time: f32,
    random: Xoshiro256PlusPlus,
}

impl ScalarFlow {
    /// Starts full, with ages spread over a lifetime.
    pub fn new(count: usize) -> Self {
        let mut flow = Self {
            pools: Default::default(),
            count,
            owed: 0.0,
            time: LIFETIME,
            random: SeedableRng::seed_from_u64(0),
        };
        (0..count).for_each(|at| flow.give_birth(LIFETIME * (1.0 - at as f32 / count as f32)));
        flow
    }

    fn give_birth(&mut self, age: f32) {
        let pool = &mut self.pools[self.random.random_range(0..5)];
        if pool.len() < self.count / 5 {
            let [y, around, share, a, b]: [f32; 5] = self.random.random();
            let on_circle =
                |radius: f32, turns: f32| [radius * (TAU * turns).cos(), radius * (TAU * turns).sin()];
            let ([x, z], [i, j], [k, w]) = (
                on_circle(2.0 * (y - y * y).sqrt(), around),
                on_circle((1.0 - share).sqrt(), a),
                on_circle(share.sqrt(), b),
            );
            let direction = Vec3::new(x, 2.0 * y - 1.0, z);
            let spin = (Vec3::from_array(self.random.random()) * 2.0 - 1.0) * 20f32.to_radians();
            let position = direction * RADIUS * (age / BIRTH_DURATION).min(1.0);
            pool.push(Particle { position, direction, rotation: Quat::from_xyzw(i, j, k, w), spin, age });
        }
    }

    /// Returns how many are alive.
    pub fn step(&mut self) -> usize {
        self.time += DT;
        let t = self.time * 0.8;
        for pool in &mut self.pools {
            let mut at = 0;
            while let Some(p) = pool.get_mut(at) {
                p.age += DT;
                if p.age >= LIFETIME {
                    pool.swap_remove(at);
                    continue;
                }
                p.rotation = (p.rotation * Quat::from_scaled_axis(p.spin * DT)).normalize();
                p.position = if p.age < BIRTH_DURATION {
                    p.direction * RADIUS * p.age / BIRTH_DURATION
                } else {
                    let q = p.position * 0.6;
                    let push = 2.0
                        * Vec3::new(
                            noise(q.y + t, q.z + 0.3 * t),
                            noise(q.z + 0.2 * t, q.x + t),
                            noise(q.x + 0.4 * t, q.y + 0.1 * t),
                        );
                    let normal = p.position.normalize();
                    RADIUS * (p.position + (push - push.dot(normal) * normal) * 1.5 * DT).normalize()
                };
                at += 1;
            }
        }
        self.owed += self.count as f32 / LIFETIME * DT;
        while self.owed >= 1.0 {
            self.owed -= 1.0;
            self.give_birth(0.0);
        }
        self.pools.iter().map(Vec::len).sum()
    }
}
