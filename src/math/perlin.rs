//! Ken Perlin's improved noise on the plane z = 0, equal to Unity's `Mathf.PerlinNoise` in every bit.
//!
//! A sample is four stages, [`locate`], [`gradients`], [`blend`] and [`rescale`], so that the table
//! look-up does not keep the arithmetic around it from being vectorised.

use super::number::{Bits, Mask, Number};
use super::tables::Table;
use super::vector::{self, Vector};

/// A point's cell, in the low 16 bits, and its place within the cell.
#[inline(always)]
pub(crate) fn locate<N: Number>(x: N, y: N) -> (N::Bits, N, N) {
    #[inline(always)]
    fn split<N: Number>(coordinate: N) -> (N::Bits, N) {
        // From 2^23 up, an f32's low bits are those of the whole number.
        const LARGE: f32 = (1 << 23) as f32;
        let whole = coordinate.abs().floor();
        ((whole + whole.below(LARGE).select(LARGE, 0.0)).to_bits(), coordinate.abs() - whole)
    }
    let ((i, x), (j, y)) = (split(x), split(y));
    (i << 8 | (j & 255), x, y)
}

#[inline(always)]
pub(crate) fn gradients<B: Bits>(cell: B) -> B {
    cell.look_up(Table::Cells)
}

/// Twice a corner's slope: its bits, moved to the top of an f32, read as twice the gradient.
#[inline(always)]
fn slope<N: Number>(gradients: N::Bits, corner: u32, x: N, y: N) -> N {
    let bits = gradients << (16 + 4 * corner);
    (bits & 0xc000_0000).to_number() * x + (bits << 2 & 0xc000_0000).to_number() * y
}

/// From `a` to `b`, level at both ends.
#[inline(always)]
fn fade<N: Number>(a: N, b: N, t: N) -> N {
    a + t * t * t * (t * (t * 6.0 - 15.0) + 10.0) * (b - a)
}

/// Twice Perlin's own noise.
#[inline(always)]
pub(crate) fn blend<N: Number>(gradients: N::Bits, x: N, y: N) -> N {
    let (a, b) = (slope(gradients, 0, x, y), slope(gradients, 1, x - 1.0, y));
    let (c, d) = (slope(gradients, 2, x, y - 1.0), slope(gradients, 3, x - 1.0, y - 1.0));
    fade(fade(a, b, x), fade(c, d, x), y)
}

/// Doubling is exact, so it cancels in the division without changing a bit.
#[inline(always)]
pub(crate) fn rescale<N: Number>(blended: N) -> N {
    (blended + 2.0 * 0.69) / (2.0 * 1.483)
}

#[inline(always)]
pub(crate) fn perlin<N: Number>(x: N, y: N) -> N {
    let (cell, x, y) = locate(x, y);
    rescale(blend(gradients(cell), x, y))
}

/// The slope toward one of the twelve edges of a cube.
fn slope3<N: Number>(hash: N::Bits, [x, y, z]: Vector<N>) -> N {
    let hash = hash & 15;
    let twelve_or_fourteen = ((hash & 13) ^ 12.into()).is_below(1);
    let u = hash.is_below(8).select(x, y);
    let v = hash.is_below(4).select(y, twelve_or_fourteen.select(x, z));
    let negated_by = |bit: u32, value: N| (value.to_bits() ^ (hash >> bit << 31)).to_number();
    negated_by(0, u) + negated_by(1, v)
}

/// The same noise in three dimensions, unscaled, as Luau's `math.noise` gives it.
pub(crate) fn perlin3<N: Number>(point: Vector<N>) -> N {
    let cell = point.map(N::floor);
    let ([x, y, z], cell) = (vector::sub(point, cell), cell.map(N::to_signed));
    let hashes = |hash: N::Bits, axis: usize| {
        let near = hash.wrapping_add(cell[axis]);
        [near, near.wrapping_add(1.into())].map(|index| index.look_up(Table::Permutation))
    };
    let corners = hashes(0.into(), 0).map(|hash| hashes(hash, 1).map(|hash| hashes(hash, 2)));
    let slope =
        |i: usize, j: usize, k: usize| slope3(corners[i][j][k], [x - i as f32, y - j as f32, z - k as f32]);
    let edge = |j, k| fade(slope(0, j, k), slope(1, j, k), x);
    let face = |k| fade(edge(0, k), edge(1, k), y);
    fade(face(0), face(1), z)
}

#[cfg(test)]
mod tests {
    /// Values printed by Unity 6, as published in the GitHub projects kelo221/bevyout,
    /// Arlorean/NowUI and RomaRogov/scenoco-three.
    #[test]
    fn matches_unity_to_the_bit() {
        let printed = [
            (-2.75, -2.75, "0.397171855"),
            (-2.75, 0.75, "0.397171855"),
            (-2.75, 281.24, "0.409400582"),
            (0.01, 0.5, "0.303432316"),
            (0.01, 121.81, "0.322437435"),
            (0.1, 0.25, "0.474580765"),
            (0.1, 20.0, "0.470467955"),
            (121.81, 0.1, "0.680636883"),
            (121.81, 10.0, "0.316027999"),
            (281.24, 0.05, "0.543437839"),
            (281.24, 7.8, "0.52667141"),
            (7.8, 281.24, "0.316608816"),
            (3.7, 9.1, "0.601141334"),
            (-1.5, 0.5, "0.6338503"),
        ];
        for (x, y, value) in printed {
            assert_eq!(super::perlin::<f32>(x, y), value.parse::<f32>().unwrap(), "at {x}, {y}");
        }
    }
}
