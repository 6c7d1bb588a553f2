//! Spreads a grid's values, one axis at a time. Each method adds exactly `2 * spread` cells² to the
//! variance, keeps the sum, and makes no value larger or smaller than those there were.

use super::layout::Layout;
use crate::kernel::Threads;
use crate::math::double;

/// The most that a cell gives each neighbour in one sweep. More would make a chequer pattern flicker.
const MOST_IN_A_SWEEP: f64 = 0.25;
/// Past this many sweeps, solving is quicker. Its cost does not depend on the spread.
const MOST_SWEEPS: f64 = 8.0;
/// One solve gives a peak with a cusp, and this many give nearly a bell.
const SOLVES: usize = 3;
/// Lines that are solved side by side.
const BUNDLE: usize = 16;
/// Far below any f32, it keeps a solve's tails out of the subnormals.
const FLOOR: f64 = 1e-200;

/// The memory that diffusion works in.
#[derive(Default)]
pub(super) struct Scratch {
    swept: Vec<f32>,
    bundle: Vec<[f64; BUNDLE]>,
}

impl Scratch {
    pub fn bytes(layout: &Layout) -> usize {
        layout.cells() * layout.width * size_of::<f32>() + longest(layout) * size_of::<[f64; BUNDLE]>()
    }

    pub fn new(layout: &Layout) -> Scratch {
        Scratch {
            swept: vec![0.0; layout.cells() * layout.width],
            bundle: Vec::with_capacity(longest(layout)),
        }
    }
}

/// How many of `numbers` a thread takes, in whole `unit`s. Small grids are not worth waking one for.
pub(super) fn band_length(numbers: usize, unit: usize, threads: &Threads) -> usize {
    const LEAST: usize = 1 << 16;
    numbers.div_ceil(threads.count()).max(LEAST).next_multiple_of(unit)
}

fn longest(layout: &Layout) -> usize {
    layout.counts.into_iter().fold(0, usize::max)
}

/// `area` is the coefficient times the time, in units².
pub(super) fn diffuse(
    values: &mut Vec<f32>,
    layout: &Layout,
    area: f64,
    scratch: &mut Scratch,
    threads: &Threads,
) {
    for (axis, spread, sweeps, share) in sweeps(layout, area) {
        let Some(sweeps) = sweeps else {
            solve(values, layout, axis, spread, &mut scratch.bundle);
            continue;
        };
        for _ in 0..sweeps {
            sweep(values, &mut scratch.swept, layout, axis, share, threads);
            std::mem::swap(values, &mut scratch.swept);
        }
    }
}

/// Each axis with its spread, the sweeps that give that unless it is to be solved, and the share that each trades.
pub(super) fn sweeps(layout: &Layout, area: f64) -> impl Iterator<Item = (usize, f64, Option<usize>, f32)> {
    (0..3).filter(|&axis| layout.counts[axis] > 1).map(move |axis| {
        let density = layout.cells_per_unit(axis);
        let spread = area * (density * density);
        let sweeps = (spread / MOST_IN_A_SWEEP).ceil();
        (axis, spread, (sweeps <= MOST_SWEEPS).then_some(sweeps as usize), (spread / sweeps) as f32)
    })
}

/// An explicit step: each cell trades `share` of its differences with its two neighbours.
fn sweep(from: &[f32], to: &mut [f32], layout: &Layout, axis: usize, share: f32, threads: &Threads) {
    let trade = |to: &mut [f32], [before, here, after]: [usize; 3]| {
        let cells = from[before..].iter().zip(&from[here..]).zip(&from[after..]);
        for (to, ((before, here), after)) in to.iter_mut().zip(cells) {
            *to = here + ((before - here) + (after - here)) * share;
        }
    };
    let (count, stride) = (layout.counts[axis], layout.stride(axis) * layout.width);
    // At a wall a cell is its own neighbour, so nothing crosses.
    let with_neighbours = |here: usize| {
        let (index, lap) = (here / stride % count, if layout.wraps { (count - 1) * stride } else { 0 });
        let before = if index == 0 { here + lap } else { here - stride };
        [before, here, if index == count - 1 { here - lap } else { here + stride }]
    };
    let row = layout.counts[0] * layout.width;
    let band = band_length(from.len(), row, threads);
    threads.for_each(to.chunks_mut(band).enumerate(), |(at, rows)| {
        for (to, start) in rows.chunks_mut(row).zip((at * band..).step_by(row)) {
            if axis > 0 {
                trade(to, with_neighbours(start));
                continue;
            }
            for part in [0..stride, stride..row - stride, row - stride..row] {
                trade(&mut to[part.clone()], with_neighbours(start + part.start));
            }
        }
    });
}

/// Implicit steps, along every line of the axis.
fn solve(values: &mut [f32], layout: &Layout, axis: usize, spread: f64, bundle: &mut Vec<[f64; BUNDLE]>) {
    let (count, stride) = (layout.counts[axis], layout.stride(axis) * layout.width);
    let (lines, smoother) =
        (values.len() / count, Smoother::new(spread / SOLVES as f64, count, layout.wraps));
    for first in (0..lines).step_by(BUNDLE) {
        // A short bundle repeats its last line.
        let starts: [usize; BUNDLE] = std::array::from_fn(|at| {
            let line = (first + at).min(lines - 1);
            line / stride * count * stride + line % stride
        });
        bundle.clear();
        bundle
            .extend((0..count).map(|at| starts.map(|start| f64::from(values[start + at * stride]) + FLOOR)));
        (0..SOLVES).for_each(|_| smoother.run(bundle));
        for (at, cells) in bundle.iter().enumerate() {
            starts.iter().zip(cells).for_each(|(start, &cell)| values[start + at * stride] = cell as f32);
        }
    }
}

/// One implicit step, as a running average along a line and then another back along it.
struct Smoother {
    /// The weight that an average keeps at each cell, and over a whole line.
    kept: f64,
    kept_over_line: f64,
    /// The sum of the weights along a line.
    total: f64,
    wraps: bool,
}

impl Smoother {
    fn new(spread: f64, count: usize, wraps: bool) -> Smoother {
        // The root of `spread = kept / (1 - kept)²`, in a form that holds up to infinity.
        let kept = 1.0 - 2.0 / (1.0 + (1.0 + 4.0 * spread).sqrt());
        let total = (0..count).fold(0.0, |total, _| total * kept + 1.0);
        Smoother { kept, kept_over_line: double::exp(double::log(kept) * count as f64), total, wraps }
    }

    /// The average that comes out of these cells, if it has been through them for ever.
    fn after<'a>(&self, cells: impl Iterator<Item = &'a [f64; BUNDLE]>) -> [f64; BUNDLE] {
        let add = |sum: [f64; BUNDLE], cell: &[f64; BUNDLE]| {
            std::array::from_fn(|at| sum[at] * self.kept + cell[at])
        };
        cells.fold([0.0; BUNDLE], add).map(|sum| sum / self.total)
    }

    fn average<'a>(&self, mut average: [f64; BUNDLE], cells: impl Iterator<Item = &'a mut [f64; BUNDLE]>) {
        for cell in cells {
            average = std::array::from_fn(|at| cell[at] + (average[at] - cell[at]) * self.kept);
            *cell = average;
        }
    }

    fn run(&self, line: &mut [[f64; BUNDLE]]) {
        let mut entering = self.after(line.iter());
        if !self.wraps {
            // Between walls, what enters has come along the line's mirror image.
            let (mirrored, far) = (self.after(line.iter().rev()), self.kept_over_line);
            entering = std::array::from_fn(|at| (mirrored[at] + far * entering[at]) / (1.0 + far));
        }
        self.average(entering, line.iter_mut());
        let returning = if self.wraps { self.after(line.iter().rev()) } else { line[line.len() - 1] };
        self.average(returning, line.iter_mut().rev());
    }
}
