//! Particles sorted by cell and then by id. Cells that follow each other along x are one run of memory,
//! which a search tests a vector at a time.
//!
//! Space is folded over a table of cells, as if it wrapped. So the table's size follows the number of
//! particles, and one that strays far costs nothing. The cells' size follows the radius, to a power of two.

use super::cloud::{Cloud, Probe};
use super::spread::Spread;
use crate::math::compress::{WIDTH, compress, mask_bits};
use crate::math::number::Number;
use crate::math::offset::{Periods, greatest_square};
use crate::math::simd::Simd;
use crate::math::vector::{self, Vector};

/// How many sizes of cell there are, each half the last.
pub(super) const CLASSES: usize = 64;
/// The least width of a cell, in radii.
const LEAST_WIDTH: f64 = 0.99;
/// Cells are cut this much finer along x, where that adds no runs.
const FINER: f64 = 4.0;
const CELLS_FOR_EACH: usize = 4;
/// Stands for every id, once any is this large.
const LONG_ID: u32 = u32::MAX;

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
    /// The particles' x, y, z, id and row, in sorted order and padded by `WIDTH`.
    lists: [Vec<u32>; 5],
    /// Otherwise that list has only `LONG_ID`.
    has_short_ids: bool,
    /// The corners of the box around them all.
    bounds: [Vector<f32>; 2],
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

fn padded(members: &[Member], word: impl Fn(&Member) -> u32) -> Vec<u32> {
    members.iter().map(word).chain([0; WIDTH]).collect()
}

fn extremes(numbers: &[f32]) -> [f32; 2] {
    numbers
        .iter()
        .fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], &x| [low.smaller(x), high.larger(x)])
}

impl Cells {
    pub const BYTES_FOR_EACH: usize = 4 * (CELLS_FOR_EACH + 10);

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
        let has_short_ids = members.iter().all(|member| member.id < LONG_ID.into());
        let [x, y, z] =
            cloud.place.each_ref().map(|axis| padded(&members, |member| axis.word(member.row as usize)));
        let bounds = [&x, &y, &z].map(|list| extremes(bytemuck::cast_slice(&list[..cloud.len])));
        let ids = padded(&members, |member| if has_short_ids { member.id as u32 } else { LONG_ID });
        Cells {
            axes,
            starts,
            lists: [x, y, z, ids, padded(&members, |member| member.row)],
            has_short_ids,
            bounds: [0, 1].map(|end| bounds.map(|ends| ends[end])),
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

    /// Whether the probe reaches no particle by way of the opposite face.
    #[inline(always)]
    fn stays_inside(&self, periods: Periods, probe: &Probe) -> bool {
        (0..3).fold(true, |stays, axis| {
            let (centre, period) = (probe.centre[axis], periods.period[axis]);
            let furthest = (centre - self.bounds[0][axis]).larger(self.bounds[1][axis] - centre);
            stays & ((period == 0.0) | (furthest.larger(probe.radius) + probe.radius < 0.999 * period))
        })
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
        let count = match cloud.periods.wraps() && !self.stays_inside(cloud.periods, probe) {
            true => self.scan::<true>(simd, cloud.periods, probe, resume, found, work),
            false => self.scan::<false>(simd, cloud.periods, probe, resume, found, work),
        };
        let mut listed = Listed { count, has_more: count >= BATCH };
        if !self.has_short_ids
            && let Some(at) = found[..count].iter().position(|&row| cloud.id(row as usize) == probe.except)
        {
            found.copy_within(at + 1..count, at);
            listed.count -= 1;
        }
        listed
    }

    #[inline(always)]
    fn scan<const WRAPS: bool>(
        &self,
        simd: impl Simd,
        periods: Periods,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> usize {
        let (along, across, up) =
            (self.span(0, periods, probe), self.span(1, periods, probe), self.span(2, periods, probe));
        let ([x, y, z], centre, limit) = (self.axes, probe.centre, greatest_square(probe.radius));
        let (starts, lists) = (&self.starts[..], self.lists.each_ref().map(|list| list.as_ptr()));
        let except = if probe.except < LONG_ID.into() { probe.except as u32 } else { 0 };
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
                let [x, y, z, ids, rows] =
                    lists.map(|list| unsafe { list.add(at as usize).cast::<[u32; WIDTH]>().read() });
                let mut hits = [0u32; WIDTH];
                for lane in 0..WIDTH {
                    let place = [f32::from_bits(x[lane]), f32::from_bits(y[lane]), f32::from_bits(z[lane])];
                    let offset = periods.offset(WRAPS, centre, place);
                    hits[lane] = 0u32.wrapping_sub(
                        ((vector::dot(offset, offset) <= limit) & (ids[lane] != except)).into(),
                    );
                }
                let hits = mask_bits(simd, hits) & !(u32::MAX << (end - at).min(WIDTH as u32)) as u8;
                found[count % BATCH..][..WIDTH].copy_from_slice(&compress(simd, rows, hits));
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
