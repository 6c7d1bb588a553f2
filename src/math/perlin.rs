//! Ken Perlin's improved noise on the plane z = 0, equal to Unity's `Mathf.PerlinNoise` in every bit.
//!
//! A sample is four stages, [`locate`], [`gradients`], [`blend`] and [`rescale`], so that the table
//! look-up does not keep the arithmetic around it from being vectorised.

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

/// Each hash's gradient as two pairs of bits, x then y: 0b01 is 1 and 0b11 is -1.
const GRADIENTS: [u16; 16] = [
    0b0101, 0b1101, 0b0111, 0b1111, 0b0100, 0b1100, 0b0100, 0b1100, 0b0001, 0b0011, 0b0001, 0b0011, 0b0101,
    0b0011, 0b1101, 0b0011,
];

const fn corner(i: usize, j: usize) -> u16 {
    let row = PERMUTATION[(PERMUTATION[i % 256] as usize + j) % 256];
    GRADIENTS[PERMUTATION[row as usize] as usize % 16]
}

/// The four gradients of every cell.
static CELLS: [u16; 1 << 16] = {
    let mut cells = [0; 1 << 16];
    let mut at = 0;
    while at < cells.len() {
        let (i, j) = (at >> 8, at & 255);
        cells[at] = corner(i, j) << 12 | corner(i + 1, j) << 8 | corner(i, j + 1) << 4 | corner(i + 1, j + 1);
        at += 1;
    }
    cells
};

/// A point's cell, in the low 16 bits, and its place within the cell.
#[inline(always)]
pub(crate) fn locate(x: f32, y: f32) -> (u32, f32, f32) {
    #[inline(always)]
    fn split(coordinate: f32) -> (u32, f32) {
        // From 2^23 up, an f32's low bits are those of the whole number.
        const LARGE: f32 = (1 << 23) as f32;
        let whole = coordinate.abs().floor();
        ((whole + if whole < LARGE { LARGE } else { 0.0 }).to_bits(), coordinate.abs() - whole)
    }
    let ((i, x), (j, y)) = (split(x), split(y));
    (i << 8 | (j & 255), x, y)
}

#[inline(always)]
pub(crate) fn gradients(cell: u32) -> u32 {
    CELLS[usize::from(cell as u16)].into()
}

/// Twice a corner's slope: its bits, moved to the top of an f32, read as twice the gradient.
#[inline(always)]
fn slope(gradients: u32, corner: u32, x: f32, y: f32) -> f32 {
    let bits = gradients << (16 + 4 * corner);
    f32::from_bits(bits & 0xc000_0000) * x + f32::from_bits(bits << 2 & 0xc000_0000) * y
}

#[inline(always)]
fn fade(t: f32) -> f32 {
    t * t * t * (t * (6.0 * t - 15.0) + 10.0)
}

/// Twice Perlin's own noise.
#[inline(always)]
pub(crate) fn blend(gradients: u32, x: f32, y: f32) -> f32 {
    let (a, b) = (slope(gradients, 0, x, y), slope(gradients, 1, x - 1.0, y));
    let (c, d) = (slope(gradients, 2, x, y - 1.0), slope(gradients, 3, x - 1.0, y - 1.0));
    let (low, high) = (a + fade(x) * (b - a), c + fade(x) * (d - c));
    low + fade(y) * (high - low)
}

/// Doubling is exact, so it cancels in the division without changing a bit.
#[inline(always)]
pub(crate) fn rescale(blended: f32) -> f32 {
    (blended + 2.0 * 0.69) / (2.0 * 1.483)
}

#[inline(always)]
pub(crate) fn perlin(x: f32, y: f32) -> f32 {
    let (cell, x, y) = locate(x, y);
    rescale(blend(gradients(cell), x, y))
}

/// The same noise in three dimensions, unscaled, as Luau's `math.noise` gives it.
pub(crate) fn perlin3(point: [f32; 3]) -> f32 {
    let cell = point.map(|coordinate| coordinate.floor() as i32);
    let within = point.map(|coordinate| coordinate - coordinate.floor());
    let slope = |corner: [i32; 3]| {
        let hash = (0..3).fold(0, |hash, axis| {
            i32::from(PERMUTATION[(hash + (cell[axis] & 255) + corner[axis]) as usize % 256])
        }) % 16;
        let [x, y, z] = [0, 1, 2].map(|axis| within[axis] - corner[axis] as f32);
        let (u, v) = (
            if hash < 8 { x } else { y },
            if hash < 4 {
                y
            } else if hash == 12 || hash == 14 {
                x
            } else {
                z
            },
        );
        (if hash & 1 == 0 { u } else { -u }) + if hash & 2 == 0 { v } else { -v }
    };
    let along = |axis: usize, [a, b]: [f32; 2]| a + fade(within[axis]) * (b - a);
    along(2, [0, 1].map(|k| along(1, [0, 1].map(|j| along(0, [0, 1].map(|i| slope([i, j, k])))))))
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
            assert_eq!(super::perlin(x, y), value.parse::<f32>().unwrap(), "at {x}, {y}");
        }
    }
}
