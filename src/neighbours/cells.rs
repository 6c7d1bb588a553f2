//! Particles sorted by cell and then by id. Cells that follow each other along x are one run of memory,
//! which a search tests a vector at a time.
//!
//! Space is folded over a table of cells, as if it wrapped. So the table's size follows the number of
//! particles, and one that strays far costs nothing. The cells' size follows the radius, to a power of two.

use super::points::{Cloud, Probe};
use super::spread::Spread;
use crate::math::offset::{Periods, greatest_square};
use crate::math::simd::Simd;
use crate::math::vector;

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
const BATCH: usize = 64;

/// The rows that one call of a search finds.
pub(crate) type Found = [u32; BATCH + WIDTH];

/// How many rows a call has put in [`Found`]. If there may be more, it is not none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listed {
    pub count: usize,
    pub has_more: bool,
}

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
        // Without SSE4, `floor` would be a call.
        let cells = coordinate * self.density;
        (cells as i64).saturating_sub((cells as i64 as f64 > cells).into())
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

#[derive(Clone, Copy, Default)]
struct Member {
    id: u64,
    row: u32,
    cell: u32,
}

pub(super) struct Cells {
    axes: [Axis; 3],
    /// Where each cell's particles start, and where the last one's end.
    starts: Vec<u32>,
    /// In sorted order, and padded by `WIDTH`.
    place: [Vec<f32>; 3],
    members: Vec<Member>,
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
    pub const BYTES_FOR_EACH: usize = 4 * (CELLS_FOR_EACH + 8);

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
        let mut members = vec![Member::default(); cloud.len];
        for (row, &cell) in cells.iter().enumerate().rev() {
            starts[cell as usize] -= 1;
            members[starts[cell as usize] as usize] = Member { id: cloud.id(row), row: row as u32, cell };
        }
        for together in members.chunk_by_mut(|a, b| a.cell == b.cell) {
            together.sort_unstable_by_key(|member| member.id);
        }
        let place = cloud.place.each_ref().map(|axis| {
            members.iter().map(|member| axis.number(member.row as usize)).chain([0.0; WIDTH]).collect()
        });
        Cells { axes, starts, place, members }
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
    pub fn within(
        &self,
        simd: impl Simd,
        cloud: &Cloud,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> Listed {
        let spans = [
            self.span(0, cloud.periods, probe),
            self.span(1, cloud.periods, probe),
            self.span(2, cloud.periods, probe),
        ];
        let count = match cloud.periods.wraps() {
            true => self.scan::<true>(simd, spans, cloud.periods, probe, resume, found, work),
            false => self.scan::<false>(simd, spans, cloud.periods, probe, resume, found, work),
        };
        let mut kept = 0;
        for at in 0..count {
            let Member { id, row, .. } = self.members[found[at] as usize];
            found[kept] = row;
            kept += usize::from(id != probe.except);
        }
        Listed { count: kept, has_more: count >= BATCH }
    }

    /// Lists the places in sorted order of those within the radius.
    #[inline(always)]
    fn scan<const WRAPS: bool>(
        &self,
        simd: impl Simd,
        [along, across, up]: [Span; 3],
        periods: Periods,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> usize {
        let ([x, y, z], centre, limit) = (self.axes, probe.centre, greatest_square(probe.radius));
        let (starts, [xs, ys, zs]) = (&self.starts[..], self.place.each_ref().map(|axis| axis.as_ptr()));
        // A span that goes round the end of x makes two runs of each line of cells.
        let end = along.first + along.count;
        let (pieces, split) =
            ([(along.first, end.min(x.cells)), (0, end.wrapping_sub(x.cells))], u32::from(end > x.cells));

        let Resume { mut run, mut tested } = *resume;
        let (mut count, mut effort, line) = (0, 0, run >> split);
        let (mut at_y, mut at_z) =
            if line == 0 { (0, 0) } else { (line % across.count, line / across.count) };
        'runs: while at_z < up.count {
            let line =
                (z.fold((up.first + at_z).into()) * y.cells + y.fold((across.first + at_y).into())) * x.cells;
            let (first, last) = pieces[(run & split) as usize];
            let (start, end) = (starts[(line + first) as usize], starts[(line + last) as usize]);
            let mut at = start + tested;
            effort += (end - at) as usize + WIDTH;
            while at < end {
                // SAFETY: no cell ends past the last particle, and the lists go on for `WIDTH` more.
                let [x, y, z] =
                    [xs, ys, zs].map(|axis| unsafe { axis.add(at as usize).cast::<[f32; WIDTH]>().read() });
                let mut hits = [0u32; WIDTH];
                for lane in 0..WIDTH {
                    let offset = periods.offset(WRAPS, centre, [x[lane], y[lane], z[lane]]);
                    hits[lane] = 0u32.wrapping_sub((vector::dot(offset, offset) <= limit).into());
                }
                let hits = simd.top_bits(hits) & !(u32::MAX << (end - at).min(WIDTH as u32));
                let lanes = SET_LANES[hits as usize];
                let next = &mut found[count % BATCH..][..WIDTH];
                for lane in 0..WIDTH {
                    next[lane] = at + lanes[lane];
                }
                (count, at) = (count + hits.count_ones() as usize, at + WIDTH as u32);
                if count >= BATCH {
                    *resume = Resume { run, tested: at.min(end) - start };
                    break 'runs;
                }
            }
            (run, tested) = (run + 1, 0);
            at_y += u32::from(run & split == 0);
            if at_y == across.count {
                (at_y, at_z) = (0, at_z + 1);
            }
        }
        *work += effort;
        count
    }
}

/// For each set of lanes, as bits, those lanes in order.
static SET_LANES: [[u32; WIDTH]; 1 << WIDTH] = {
    let (mut table, mut at) = ([[0; WIDTH]; 1 << WIDTH], 0);
    while at < WIDTH << WIDTH {
        let (set, lane) = (at / WIDTH, at % WIDTH);
        if set >> lane & 1 == 1 {
            table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        at += 1;
    }
    table
};
