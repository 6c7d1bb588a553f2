//! Particles sorted by cell and then by id. Cells that follow each other along x are one run of memory,
//! which a search tests a vector at a time.
//!
//! Space is folded over a table of cells, as if it wrapped. So the table's size follows the number of
//! particles, and one that strays far costs nothing. The cells' size follows the radius, to a power of two.

use super::points::{Cloud, Probe};
use super::spread::Spread;
use crate::math::offset::Periods;
use crate::math::vector::{self, Vector};

/// How many sizes of cell there are, each half the last.
pub(super) const CLASSES: usize = 64;
/// The least width of a cell, in radii.
const LEAST_WIDTH: f64 = 0.85;
/// Cells are cut this much finer along x, where that adds no runs.
const FINER: f64 = 4.0;
const CELLS_FOR_EACH: usize = 4;
/// How many particles are tested at once.
const WIDTH: usize = 8;

/// A search stops for now once it has found this many.
pub(crate) const BATCH: usize = 64;

/// The rows that one call of a search finds.
pub(crate) type Found = [u32; BATCH + WIDTH];

/// How far a search has got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resume {
    run: u32,
    tested: u32,
}

/// The sizes of cell that suit a cloud.
pub(super) struct Scale {
    spread: Spread,
    /// The width of the first class, which one cell of covers the cloud.
    widest: f64,
    /// A radius times this is the least width of its cells, as a share of `widest`.
    to_share: f64,
}

impl Scale {
    pub fn new(spread: Spread, periods: Periods) -> Scale {
        // Cells must divide a period, so their widths are best reckoned from one.
        let unit = periods.period.into_iter().rfind(|&period| period > 0.0).map_or(1.0, f64::from);
        let widest = unit * (spread.widest().max(1e-9) / unit).log2().ceil().exp2();
        Scale { spread, widest, to_share: LEAST_WIDTH / widest }
    }

    #[inline(always)]
    pub fn class_of(&self, radius: f32) -> usize {
        let exponent = ((f64::from(radius) * self.to_share).to_bits() >> 52) & 0x7ff;
        (1022usize.saturating_sub(exponent as usize)).min(CLASSES - 1)
    }
}

#[derive(Clone, Copy)]
struct Axis {
    /// Cells for each unit of length.
    density: f64,
    /// A power of two.
    cells: u32,
}

impl Axis {
    #[inline(always)]
    fn unfolded(self, coordinate: f64) -> i64 {
        (coordinate * self.density).floor() as i64
    }

    #[inline(always)]
    fn fold(self, cell: i64) -> u32 {
        cell as u32 & (self.cells - 1)
    }
}

/// The cells that a search covers along one axis, from `first` on and round the table's end.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    count: u32,
}

pub(super) struct Cells {
    axes: [Axis; 3],
    /// Where each cell's particles start, and where the last one's end.
    starts: Vec<u32>,
    /// In sorted order, and padded by `WIDTH`. Only the low half of an id is here.
    place: [Vec<f32>; 3],
    ids: Vec<u32>,
    rows: Vec<u32>,
    /// The high half of the ids, if all share it.
    high_id: Option<u32>,
}

fn choose_axes(cloud: &Cloud, scale: &Scale, class: usize) -> [Axis; 3] {
    const MOST_CELLS: f64 = (1 << 20) as f64;
    let width = scale.widest * (-(class as f64)).exp2();
    let axis = |axis: usize, width: f64| match f64::from(cloud.periods.period[axis]) {
        0.0 => {
            let cells = (scale.spread.extent[axis] * 1.05 / width + 1.0).min(MOST_CELLS) as u32;
            Axis { density: 1.0 / width, cells: cells.next_power_of_two() }
        }
        period => {
            let cells = (period / width).log2().round().clamp(0.0, 40.0).exp2();
            Axis { density: cells / period, cells: cells.min(MOST_CELLS) as u32 }
        }
    };
    let (mut finer, mut axes) = (FINER, [axis(0, width / FINER), axis(1, width), axis(2, width)]);
    while axes.iter().map(|axis| u64::from(axis.cells)).product::<u64>() > (cloud.len * CELLS_FOR_EACH) as u64
    {
        if finer > 1.0 {
            finer /= 2.0;
            axes[0] = axis(0, width / finer);
        } else if let Some(longest) = axes.iter_mut().max_by_key(|axis| axis.cells) {
            longest.cells /= 2;
        }
    }
    axes
}

impl Cells {
    pub const BYTES_FOR_EACH: usize = 4 * (CELLS_FOR_EACH + 6);

    /// The cloud is not empty.
    pub fn new(cloud: &Cloud, scale: &Scale, class: usize) -> Cells {
        let axes @ [x, y, z] = choose_axes(cloud, scale, class);
        let cell_of = |row: usize| {
            let place = cloud.place(row);
            let along = |at: usize| axes[at].fold(axes[at].unfolded(place[at].into()));
            (along(2) * y.cells + along(1)) * x.cells + along(0)
        };
        let cells: Vec<u32> = (0..cloud.len).map(cell_of).collect();
        let mut starts = vec![0u32; (x.cells * y.cells * z.cells) as usize + 1];
        cells.iter().for_each(|&cell| starts[cell as usize] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut rows = vec![0; cloud.len + WIDTH];
        for (row, &cell) in cells.iter().enumerate().rev() {
            starts[cell as usize] -= 1;
            rows[starts[cell as usize] as usize] = row as u32;
        }
        for ends in starts.windows(2).filter(|ends| ends[1] - ends[0] > 1) {
            rows[ends[0] as usize..ends[1] as usize].sort_unstable_by_key(|&row| cloud.id(row as usize));
        }
        Cells {
            axes,
            starts,
            place: [0, 1, 2].map(|axis| rows.iter().map(|&row| cloud.place(row as usize)[axis]).collect()),
            ids: rows.iter().map(|&row| cloud.id[0].word(row as usize)).collect(),
            high_id: if let &[high] = (*cloud.id[1]).as_ref() { Some(high) } else { None },
            rows,
        }
    }

    #[inline(always)]
    fn span(&self, axis: usize, periods: Periods, probe: &Probe) -> Span {
        let (centre, radius) = (f64::from(probe.centre[axis]), f64::from(probe.radius));
        let period = f64::from(periods.period[axis]);
        // Distances are worked out in f32, and may come out a little short.
        let rounded = radius + if period > 0.0 { 4.0 * period + centre.abs() } else { 0.0 };
        let (reach, axis) = (radius + rounded * 1e-6 + 1e-18, self.axes[axis]);
        let (low, high) = (axis.unfolded(centre - reach), axis.unfolded(centre + reach));
        match high.abs_diff(low) {
            more if more < u64::from(axis.cells) - 1 => {
                Span { first: axis.fold(low), count: more as u32 + 1 }
            }
            _ => Span { first: 0, count: axis.cells },
        }
    }

    /// See [`Points::within`](super::Points::within).
    #[inline(always)]
    pub fn within<const WRAPS: bool>(
        &self,
        cloud: &Cloud,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> usize {
        let [x, y, z] = self.axes;
        let (along, across, up) = (
            self.span(0, cloud.periods, probe),
            self.span(1, cloud.periods, probe),
            self.span(2, cloud.periods, probe),
        );
        // A span that goes round the end of x makes two runs of each line of cells.
        let end = along.first + along.count;
        let (pieces, split) =
            ([(along.first, end.min(x.cells)), (0, end.wrapping_sub(x.cells))], u32::from(end > x.cells));
        let is_excepted_by_low_half = self.high_id == Some((probe.except >> 32) as u32) && probe.except != 0;

        let Resume { mut run, mut tested } = *resume;
        let (mut count, line) = (0, run >> split);
        let (mut at_y, mut at_z) =
            if line == 0 { (0, 0) } else { (line % across.count, line / across.count) };
        while at_z < up.count {
            let line =
                (z.fold((up.first + at_z).into()) * y.cells + y.fold((across.first + at_y).into())) * x.cells;
            let (first, last) = pieces[(run & split) as usize];
            let (start, end) = (self.starts[(line + first) as usize], self.starts[(line + last) as usize]);
            *work += (end - start - tested) as usize + WIDTH;
            for at in (start + tested..end).step_by(WIDTH) {
                let (at, before) = (at as usize, count);
                let hits =
                    self.test::<WRAPS>(at, end - at as u32, cloud.periods, probe, is_excepted_by_low_half);
                let rows = eight(&self.rows, at);
                let next = &mut found[count..][..WIDTH];
                let mut added = 0;
                for lane in 0..WIDTH {
                    next[added % WIDTH] = rows[lane];
                    added += hits[lane] as usize;
                }
                count += added;
                if !is_excepted_by_low_half && probe.except != 0 {
                    count = before + remove_excepted(&mut found[before..count], cloud, probe);
                }
                if count >= BATCH {
                    *resume = Resume { run, tested: ((at + WIDTH) as u32).min(end) - start };
                    return count;
                }
            }
            (run, tested) = (run + 1, 0);
            at_y += u32::from(run & split == 0);
            if at_y == across.count {
                (at_y, at_z) = (0, at_z + 1);
            }
        }
        count
    }

    /// 1 for each particle from `at` on that is within the radius, among the first `left`.
    #[inline(always)]
    fn test<const WRAPS: bool>(
        &self,
        at: usize,
        left: u32,
        periods: Periods,
        probe: &Probe,
        excepts: bool,
    ) -> [u32; WIDTH] {
        let (x, y, z) = (eight(&self.place[0], at), eight(&self.place[1], at), eight(&self.place[2], at));
        let (ids, mut hits) = (eight(&self.ids, at), [0; WIDTH]);
        for lane in 0..WIDTH {
            let offset: Vector<f32> = periods.offset(WRAPS, probe.centre, [x[lane], y[lane], z[lane]]);
            let is_other = (ids[lane] != probe.except as u32) | !excepts;
            hits[lane] =
                u32::from((vector::length(offset) <= probe.radius) & ((lane as u32) < left) & is_other);
        }
        hits
    }
}

#[inline(always)]
fn eight<T: Copy>(items: &[T], at: usize) -> [T; WIDTH] {
    *items[at..].first_chunk().expect("the lists are padded")
}

/// For ids past 2^32. Gives how many rows are left.
#[cold]
fn remove_excepted(rows: &mut [u32], cloud: &Cloud, probe: &Probe) -> usize {
    let Some(at) = rows.iter().position(|&row| cloud.id(row as usize) == probe.except) else {
        return rows.len();
    };
    rows.copy_within(at + 1.., at);
    rows.len() - 1
}
