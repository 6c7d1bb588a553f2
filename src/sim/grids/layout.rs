//! Where a grid's cells lie, and the formulas that read and find them. The interpreter calls these on
//! f32 and the compiler traces them, with the layout built in.

use glam::Vec3;

use crate::math::number::{Bits, Mask, Number};

/// Values stop here, so that their differences are finite.
pub(super) const LARGEST: f32 = 1e37;
/// Below this they become zero, since subnormal numbers are slow.
pub(super) const SMALLEST: f32 = 1e-30;

/// Added to a smaller whole number, it leaves that in the low bits, which is quicker than converting it.
const BIAS: f32 = (1 << 23) as f32;

/// Cells run along x, then y, then z, and each has `width` numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The last is 1 unless there are three `axes`.
    pub counts: [usize; 3],
    pub axes: usize,
    /// 1 for numbers, and 3 for vectors.
    pub width: usize,
    /// With two axes and a z of 0, the box has no bounds along z.
    pub size: Vec3,
    pub centre: Vec3,
    pub wraps: bool,
}

/// Three cells in a row along one axis, by their offsets in words, and how to mix them.
#[derive(Clone, Copy)]
struct Taps<N: Number> {
    offsets: [N::Bits; 3],
    share: N,
    /// Mixes the two differences, rather than the first two cells.
    is_slope: bool,
}

fn mix<N: Number>(a: N, b: N, share: N) -> N {
    a + (b - a) * share
}

/// Mixes along each of `axes` in turn. `base` is the offset that later axes have chosen.
fn blend<N: Number>(axes: &[Taps<N>], base: Option<N::Bits>, fetch: &impl Fn(N::Bits) -> N::Bits) -> N {
    let (last, earlier) = axes.split_last().expect("a grid has axes");
    let tap = |at: usize| {
        let offset = base.map_or(last.offsets[at], |base| base.wrapping_add(last.offsets[at]));
        if earlier.is_empty() { fetch(offset).to_number() } else { blend(earlier, Some(offset), fetch) }
    };
    let (a, b) = (tap(0), tap(1));
    if last.is_slope { mix(b - a, tap(2) - b, last.share) } else { mix(a, b, last.share) }
}

impl Layout {
    pub fn cells(&self) -> usize {
        self.counts.iter().product()
    }

    /// How many cells lie between neighbours along an axis.
    pub(super) fn stride(&self, axis: usize) -> usize {
        self.counts[..axis].iter().product()
    }

    pub(super) fn cells_per_unit(&self, axis: usize) -> f64 {
        self.counts[axis] as f64 / f64::from(self.size[axis])
    }

    pub fn centre_of(&self, cell: usize) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|axis| {
            let (index, count) = (cell / self.stride(axis) % self.counts[axis], self.counts[axis]);
            let share = (index as f64 + 0.5) / count as f64 - 0.5;
            (f64::from(self.centre[axis]) + share * f64::from(self.size[axis])) as f32
        }))
    }

    fn holds<N: Number>(&self, position: [N; 3]) -> N::Mask {
        let bounded = (0..3).filter(|&axis| axis < self.axes || (self.size.z > 0.0 && !self.wraps));
        bounded.fold(true.into(), |holds: N::Mask, axis| {
            // Where it wraps, only what is not finite is outside.
            let reach = if self.wraps { f32::MAX } else { self.size[axis] / 2.0 };
            holds & (position[axis] - self.centre[axis]).abs().at_most(reach)
        })
    }

    /// A blend, or zero outside the box. Where that wraps, just the positions outside it blend to NaN.
    fn or_zero<N: Number>(&self, position: [N; 3], blend: N) -> N {
        if self.wraps { blend.is_nan().select(0.0, blend) } else { self.holds(position).select(blend, 0.0) }
    }

    /// The index, with [`BIAS`], of the stretch that a coordinate lies in, and how far along it. The
    /// stretches are a cell long, and unless they wrap they end `margin` cells from each face.
    fn locate<N: Number>(&self, axis: usize, x: N, margin: f32) -> (N, N) {
        let count = self.counts[axis] as f32;
        let at = (x - self.centre[axis]) * self.cells_per_unit(axis) as f32 + (count / 2.0 - margin);
        // In this order NaN becomes 0.
        let up_to = |x: N, most: f32| N::from(0.0).larger(x).smaller(most.max(0.0));
        if self.wraps {
            let whole = at.floor();
            let laps = ((whole + 0.5) * count.recip()).floor();
            (up_to(whole - laps * count, count - 1.0) + BIAS, at - whole)
        } else {
            let at = up_to(at, count - (2.0 * margin).max(1.0));
            let whole = at.floor();
            (whole + BIAS, at - whole)
        }
    }

    /// What an index adds to the offset of its cell, where a cell is `width` long. That of the
    /// first axis takes off the biases of all.
    fn offset<N: Number>(&self, axis: usize, index: N, width: usize) -> N::Bits {
        let stride = |axis| (self.stride(axis) * width) as u32;
        let offset =
            if stride(axis) == 1 { index.to_bits() } else { index.to_bits().wrapping_mul(stride(axis)) };
        let biases = BIAS.to_bits().wrapping_mul((0..self.axes).map(stride).sum());
        if axis == 0 { offset.wrapping_sub(biases.into()) } else { offset }
    }

    fn taps<N: Number>(&self, axis: usize, x: N, is_slope: bool) -> Taps<N> {
        // Values lie at cells' centres, and differences at the faces between them.
        let (first, share) = self.locate(axis, x, if is_slope { 1.0 } else { 0.5 });
        let last = BIAS + (self.counts[axis] - 1) as f32;
        let next = |index: N| match self.wraps {
            true => index.below(last).select(index + 1.0, BIAS),
            false => (index + 1.0).smaller(last),
        };
        let second = next(first);
        let indices = [first, second, if is_slope { next(second) } else { second }];
        Taps { offsets: indices.map(|index| self.offset(axis, index, self.width)), share, is_slope }
    }

    fn all_taps<N: Number>(&self, position: [N; 3], slope: Option<usize>) -> [Taps<N>; 3] {
        let taps = |axis| self.taps(axis, position[axis], slope == Some(axis));
        let (x, y) = (taps(0), taps(1));
        [x, y, if self.axes == 3 { taps(2) } else { y }]
    }

    /// The first `width` results are the value. `fetch` gives the word at an offset.
    pub fn at<N: Number>(&self, position: [N; 3], fetch: impl Fn(N::Bits) -> N::Bits) -> [N; 3] {
        let taps = self.all_taps(position, None);
        std::array::from_fn(|part| {
            let base = (part > 0).then(|| (part as u32).into());
            if part < self.width {
                self.or_zero(position, blend(&taps[..self.axes], base, &fetch))
            } else {
                0.0.into()
            }
        })
    }

    /// Of a grid of numbers. Unlike the slope of `at`, it does not jump at cells' centres.
    pub fn gradient<N: Number>(&self, position: [N; 3], fetch: impl Fn(N::Bits) -> N::Bits) -> [N; 3] {
        std::array::from_fn(|axis| {
            if axis >= self.axes {
                return 0.0.into();
            }
            let difference: N = blend(&self.all_taps(position, Some(axis))[..self.axes], None, &fetch);
            self.or_zero(position, difference) * self.cells_per_unit(axis) as f32
        })
    }

    /// Whether adding `value` at `position` does anything, and to which cell.
    pub fn target<N: Number>(&self, position: [N; 3], value: [N; 3]) -> (N::Mask, N::Bits) {
        let is_finite = |part: &N| part.abs().at_most(f32::MAX);
        let counts =
            value[..self.width].iter().map(is_finite).fold(self.holds(position), |all, one| all & one);
        let offset = |axis| self.offset(axis, self.locate(axis, position[axis], 0.0).0, 1);
        (counts, (1..self.axes).fold(offset(0), |cell, axis| cell.wrapping_add(offset(axis))))
    }
}
