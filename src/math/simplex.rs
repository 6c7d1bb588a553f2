//! Simplex noise in three dimensions, and the curl of three such fields.
//! Gradients are hashed rather than looked up, so that the whole of a sample vectorises.

use super::number::{Bits, Mask, Number};
use super::random::scramble;
use super::vector::{Vector, add, constant, cross, dot, scale};

/// Brings the highest peak that the gradients allow to just under 1.
const AMPLITUDE: f32 = 82.0;
/// Brings the curl's typical length to about 1.
const CURL_AMPLITUDE: f32 = 30.0;

struct Corner<N: Number> {
    offset: Vector<N>,
    hash: N::Bits,
    /// Falls to 0 before the next simplex begins, which keeps the noise smooth.
    falloff: N,
}

impl<N: Number> Corner<N> {
    #[inline(always)]
    fn new(cell: Vector<N>, within: Vector<N>, step: Vector<N>, steps: f32) -> Self {
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        let [i, j, k] = add(add(cell, step), constant([ROUNDER; 3]));
        let hash = i.to_bits().wrapping_mul(0x8da6_b343)
            ^ j.to_bits().wrapping_mul(0xd816_3841)
            ^ k.to_bits().wrapping_mul(0xcb1a_b31f);
        let unskew = steps * (1.0 / 6.0);
        let offset =
            [within[0] - step[0] + unskew, within[1] - step[1] + unskew, within[2] - step[2] + unskew];
        let falloff = dot(offset, offset).taken_from(0.5);
        Corner { offset, hash: scramble(hash), falloff: falloff.larger(0.0) }
    }

    /// One of three independent gradients, with components of plus or minus 0.5 or 0.75.
    #[inline(always)]
    fn gradient(&self, field: u32) -> Vector<N> {
        let (bits, mask, half) = (self.hash << (3 * field), 0x8040_0000, N::Bits::from(0.5f32.to_bits()));
        [
            (bits & mask | half).to_number(),
            (bits << 1 & mask | half).to_number(),
            (bits << 2 & mask | half).to_number(),
        ]
    }

    #[inline(always)]
    fn value(&self) -> N {
        let squared = self.falloff * self.falloff;
        squared * squared * dot(self.gradient(0), self.offset)
    }

    #[inline(always)]
    fn curl(&self) -> Vector<N> {
        let (a, b, c) = (self.gradient(0), self.gradient(1), self.gradient(2));
        let potential = [dot(a, self.offset), dot(b, self.offset), dot(c, self.offset)];
        let twist = [c[1] - b[2], a[2] - c[0], b[0] - a[1]];
        let cubed = self.falloff * self.falloff * self.falloff;
        scale(add(scale(twist, self.falloff), scale(cross(self.offset, potential), N::from(-8.0))), cubed)
    }
}

#[inline(always)]
fn corners<N: Number>([x, y, z]: Vector<N>) -> [Corner<N>; 4] {
    let skew = (x + y + z) * (1.0 / 3.0);
    let cell = [(x + skew).floor(), (y + skew).floor(), (z + skew).floor()];
    let unskew = (cell[0] + cell[1] + cell[2]) * (1.0 / 6.0);
    let within = [x - cell[0] + unskew, y - cell[1] + unskew, z - cell[2] + unskew];
    let (xy, yz, xz) =
        (within[0].at_least(within[1]), within[1].at_least(within[2]), within[0].at_least(within[2]));
    let unit = |taken: N::Mask| taken.select(1.0, 0.0);
    [
        Corner::new(cell, within, constant([0.0; 3]), 0.0),
        Corner::new(cell, within, [unit(xy & xz), unit(!xy & yz), unit(!xz & !yz)], 1.0),
        Corner::new(cell, within, [unit(xy | xz), unit(!xy | yz), unit(!xz | !yz)], 2.0),
        Corner::new(cell, within, constant([1.0; 3]), 3.0),
    ]
}

/// From -1 to 1.
#[inline(always)]
pub(crate) fn simplex<N: Number>(point: Vector<N>) -> N {
    let [a, b, c, d] = corners(point);
    ((a.value() + b.value() + c.value() + d.value()) * AMPLITUDE).clamp(-1.0, 1.0)
}

/// A field with no divergence, from exact derivatives.
#[inline(always)]
pub(crate) fn curl<N: Number>(point: Vector<N>) -> Vector<N> {
    let [a, b, c, d] = corners(point);
    scale(add(add(a.curl(), b.curl()), add(c.curl(), d.curl())), CURL_AMPLITUDE.into())
}
