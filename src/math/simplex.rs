//! Simplex noise in three dimensions, and the curl of three such fields.
//! Gradients are hashed rather than looked up, so that the whole of a sample vectorises.

use super::random::scramble;
use super::vector::{Vector, add, cross, dot, scale};

/// Brings the highest peak that the gradients allow to just under 1.
const AMPLITUDE: f32 = 82.0;
/// Brings the curl's typical length to about 1.
const CURL_AMPLITUDE: f32 = 30.0;

struct Corner {
    offset: Vector,
    hash: u32,
    /// Falls to 0 before the next simplex begins, which keeps the noise smooth.
    falloff: f32,
}

impl Corner {
    #[inline(always)]
    fn new(cell: Vector, within: Vector, step: Vector, steps: f32) -> Corner {
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        let [i, j, k] = add(add(cell, step), [ROUNDER; 3]);
        let hash = i.to_bits().wrapping_mul(0x8da6_b343)
            ^ j.to_bits().wrapping_mul(0xd816_3841)
            ^ k.to_bits().wrapping_mul(0xcb1a_b31f);
        let unskew = steps * (1.0 / 6.0);
        let offset =
            [within[0] - step[0] + unskew, within[1] - step[1] + unskew, within[2] - step[2] + unskew];
        let falloff = 0.5 - dot(offset, offset);
        Corner { offset, hash: scramble(hash), falloff: if falloff < 0.0 { 0.0 } else { falloff } }
    }

    /// One of three independent gradients, with components of plus or minus 0.5 or 0.75.
    #[inline(always)]
    fn gradient(&self, field: u32) -> Vector {
        let (bits, mask, half) = (self.hash << (3 * field), 0x8040_0000, 0.5f32.to_bits());
        [
            f32::from_bits(bits & mask | half),
            f32::from_bits(bits << 1 & mask | half),
            f32::from_bits(bits << 2 & mask | half),
        ]
    }

    #[inline(always)]
    fn value(&self) -> f32 {
        let squared = self.falloff * self.falloff;
        squared * squared * dot(self.gradient(0), self.offset)
    }

    #[inline(always)]
    fn curl(&self) -> Vector {
        let (a, b, c) = (self.gradient(0), self.gradient(1), self.gradient(2));
        let potential = [dot(a, self.offset), dot(b, self.offset), dot(c, self.offset)];
        let twist = [c[1] - b[2], a[2] - c[0], b[0] - a[1]];
        let cubed = self.falloff * self.falloff * self.falloff;
        scale(add(scale(twist, self.falloff), scale(cross(self.offset, potential), -8.0)), cubed)
    }
}

#[inline(always)]
fn corners([x, y, z]: Vector) -> [Corner; 4] {
    let skew = (x + y + z) * (1.0 / 3.0);
    let cell = [(x + skew).floor(), (y + skew).floor(), (z + skew).floor()];
    let unskew = (cell[0] + cell[1] + cell[2]) * (1.0 / 6.0);
    let within = [x - cell[0] + unskew, y - cell[1] + unskew, z - cell[2] + unskew];
    let (xy, yz, xz) = (within[0] >= within[1], within[1] >= within[2], within[0] >= within[2]);
    let unit = |taken: bool| if taken { 1.0 } else { 0.0 };
    [
        Corner::new(cell, within, [0.0; 3], 0.0),
        Corner::new(cell, within, [unit(xy & xz), unit(!xy & yz), unit(!xz & !yz)], 1.0),
        Corner::new(cell, within, [unit(xy | xz), unit(!xy | yz), unit(!xz | !yz)], 2.0),
        Corner::new(cell, within, [1.0; 3], 3.0),
    ]
}

/// From -1 to 1.
#[inline(always)]
pub(crate) fn simplex(point: Vector) -> f32 {
    let [a, b, c, d] = corners(point);
    (AMPLITUDE * (a.value() + b.value() + c.value() + d.value())).clamp(-1.0, 1.0)
}

/// A field with no divergence, from exact derivatives.
#[inline(always)]
pub(crate) fn curl(point: Vector) -> Vector {
    let [a, b, c, d] = corners(point);
    scale(add(add(a.curl(), b.curl()), add(c.curl(), d.curl())), CURL_AMPLITUDE)
}
