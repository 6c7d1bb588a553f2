//! Simplex noise in four dimensions, with hashed gradients as in three.

use super::number::{Bits, Mask, Number};
use super::random::scramble;

/// Brings the highest peak that the gradients allow, which is 1 / 72.38, to just under 1.
const AMPLITUDE: f32 = 72.0;
/// (√5 - 1) / 4 and (5 - √5) / 20: into the space in which 24 simplices fill each unit cube, and back.
const SKEW: f32 = 0.309_017;
const UNSKEW: f32 = 0.138_196_6;

type Point<N> = [N; 4];

#[inline(always)]
fn each_axis<N>(part: impl Fn(usize) -> N) -> Point<N> {
    [part(0), part(1), part(2), part(3)]
}

#[inline(always)]
fn sum<N: Number>([x, y, z, w]: Point<N>) -> N {
    (x + y) + (z + w)
}

/// For each axis, along how many of the others the point is less far into its cell.
#[inline(always)]
fn ranks<N: Number>([x, y, z, w]: Point<N>) -> Point<N> {
    let leads = |a: N, b: N| a.at_least(b).select(1.0, 0.0);
    let (xy, xz, xw, yz, yw, zw) =
        (leads(x, y), leads(x, z), leads(x, w), leads(y, z), leads(y, w), leads(z, w));
    [xy + xz + xw, yz + yw - xy + 1.0, zw - xz - yz + 2.0, (xw + yw + zw).taken_from(3.0)]
}

/// What the corner adds that lies one step along each of the `steps` highest-ranked axes.
#[inline(always)]
fn corner<N: Number>(cell: Point<N>, within: Point<N>, ranks: Point<N>, steps: f32) -> N {
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    const PRIMES: [u32; 4] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f, 0x9e37_79b1];
    let step = each_axis(
        #[inline(always)]
        |axis| ranks[axis].at_least(4.0 - steps).select(1.0, 0.0),
    );
    let [i, j, k, l] = each_axis(
        #[inline(always)]
        |axis| (cell[axis] + step[axis] + ROUNDER).to_bits().wrapping_mul(PRIMES[axis]),
    );
    let hash = scramble(i ^ j ^ k ^ l);
    let [x, y, z, w] = each_axis(
        #[inline(always)]
        |axis| within[axis] - step[axis] + steps * UNSKEW,
    );
    // Each component is plus or minus 0.5 or 0.75.
    let half = N::Bits::from(0.5f32.to_bits());
    let [a, b, c, d] = each_axis(
        #[inline(always)]
        |axis| (hash << axis as u32 & 0x8040_0000 | half).to_number(),
    );
    // This falls to 0 before the next simplex begins, which keeps the noise smooth.
    let falloff = sum([x * x, y * y, z * z, w * w]).taken_from(0.5).larger(0.0);
    let squared = falloff * falloff;
    squared * squared * sum([a * x, b * y, c * z, d * w])
}

/// From -1 to 1.
#[inline(always)]
pub(crate) fn simplex4<N: Number>([x, y, z, w]: Point<N>) -> N {
    let skew = sum([x, y, z, w]) * SKEW;
    let cell = [(x + skew).floor(), (y + skew).floor(), (z + skew).floor(), (w + skew).floor()];
    let unskew = sum(cell) * UNSKEW;
    let within = [x - cell[0] + unskew, y - cell[1] + unskew, z - cell[2] + unskew, w - cell[3] + unskew];
    let ranks = ranks(within);
    let inner = corner(cell, within, ranks, 1.0)
        + corner(cell, within, ranks, 2.0)
        + corner(cell, within, ranks, 3.0);
    ((inner + corner(cell, within, ranks, 0.0) + corner(cell, within, ranks, 4.0)) * AMPLITUDE)
        .clamp(-1.0, 1.0)
}
