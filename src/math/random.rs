//! Random numbers by hashing. A draw depends on who asks and not on when, so particles can be
//! run in any order, on any thread, compiled or not.

use std::f64::consts::LN_2;

use super::elementary::{exp2, log, log2, sin_cos_of_turns};
use super::number::{Bits, Number, Wide};
use super::quat::Rotation;
use super::vector::{Vector, scale};

/// Names a source of draws: the run's seed, refined by an emitter, an entry, a step and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key(pub u64);

impl Key {
    pub fn with(self, part: u64) -> Key {
        let mut x = (self.0.rotate_left(23) ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Key(x ^ (x >> 31))
    }

    pub fn with_name(self, name: &str) -> Key {
        name.bytes().fold(self.with(name.len() as u64), |key, byte| key.with(byte.into()))
    }

    pub fn halves(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }
}

/// A 32-bit mixer, with the constants that Chris Wellons's search found least biased.
#[inline(always)]
pub(crate) fn scramble<B: Bits>(mut x: B) -> B {
    x = (x ^ (x >> 16)).wrapping_mul(0x21f0_aaad);
    x = (x ^ (x >> 15)).wrapping_mul(0x735a_2d97);
    x ^ (x >> 15)
}

/// The draws of one call of one entry for one particle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream<B = u32>(pub B);

impl<N: Number<Bits = B>, B: Bits<Number = N>> Stream<B> {
    /// `salt` tells apart several calls for one particle in one step.
    #[inline(always)]
    pub fn new(key: [B; 2], id: [B; 2], salt: B) -> Self {
        let rest = id[1].wrapping_mul(0x85eb_ca6b) ^ salt.wrapping_mul(0xc2b2_ae35) ^ key[1];
        Stream(scramble(scramble(id[0] ^ key[0]).wrapping_add(rest)))
    }

    /// A stream of its own for a named range, so that the order of a table's fields is no matter.
    #[inline(always)]
    pub fn branch(self, label: B) -> Self {
        Stream(scramble(self.0 ^ label))
    }

    /// From 0 up to 1, in 24 bits so that f32 and f64 hold the same value.
    #[inline(always)]
    pub fn draw(&mut self) -> N {
        self.0 = self.0.wrapping_add(0x9e37_79b9.into());
        (scramble(self.0) >> 8).signed() * (1.0 / (1 << 24) as f32)
    }

    #[inline(always)]
    fn on_circle(&mut self, radius: N) -> (N, N) {
        let (sin, cos) = sin_cos_of_turns(self.draw() - 0.5);
        (radius * cos, radius * sin)
    }

    /// With mean 0 and deviation 1, by the transform of Box and Muller. 24 bits reach out to 5.77.
    #[inline(always)]
    pub fn normal(&mut self) -> N {
        let radius = (log(self.draw().taken_from(1.0), LN_2) * -2.0).sqrt();
        self.on_circle(radius).0
    }

    #[inline(always)]
    pub fn on_sphere(&mut self) -> Vector<N> {
        let y = self.draw() * 2.0 - 1.0;
        let (x, z) = self.on_circle((y * y).taken_from(1.0).sqrt());
        [x, y, z]
    }

    #[inline(always)]
    pub fn in_sphere(&mut self) -> Vector<N> {
        let direction = self.on_sphere();
        scale(direction, exp2(log2(self.draw()) * N::Wide::constant(1.0 / 3.0)))
    }

    /// Uniform over all rotations.
    #[inline(always)]
    pub fn rotation(&mut self) -> Rotation<N> {
        let share = self.draw();
        let (x, y) = self.on_circle(share.taken_from(1.0).sqrt());
        let (z, w) = self.on_circle(share.sqrt());
        [x, y, z, w]
    }
}
