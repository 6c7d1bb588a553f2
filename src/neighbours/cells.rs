//! Particles sorted by cell and then by id. Cells that follow each other along x are one run of memory,
//! which a search tests a vector at a time.
//!
//! Space is folded over a table of cells, as if it wrapped. So the table's size follows the number of
//! particles, and one that strays far costs nothing. The cells' size follows the radius, to a power of two.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::cloud::{Cloud, Probe};
use super::spread::Spread;
use crate::math::compress::compress;
use crate::math::number::{Number, ROUNDER, Wide};
use crate::math::offset::{Periods, greatest_square};
use crate::math::simd::{Level, Simd, dispatch};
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

/// The most particles that are tested at once.
pub(super) const WIDEST: usize = 16;
/// A search stops for now once it has found this many.
pub(super) const BATCH: usize = 64;

/// The rows that one call of a search finds.
pub(crate) type Found = [u32; BATCH + WIDEST];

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

/// Of a positive number. Cells decide the order of neighbours, so their sizes must not rest on the platform's `log2`.
fn power_of_two_up_to(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

/// The sizes of cell that suit a cloud.
pub(super) struct Scale {
    pub spread: Spread,
    /// The width of the first class, which one cell of covers the cloud.
    widest: f64,
    /// A radius times this is the least width of its cells, as a share of `widest`.
    pub to_share: f64,
}

impl Scale {
    pub fn new(spread: Spread, periods: Periods) -> Scale {
        // Cells must divide a period, so their widths are best reckoned from one.
        let unit = periods.period.into_iter().rfind(|&period| period > 0.0).map_or(1.0, f64::from);
        let widest = unit * 2.0 * power_of_two_up_to((spread.widest().max(1e-9) / unit).next_down());
        Scale { spread, widest, to_share: LEAST_WIDTH / widest }
    }

    #[inline(always)]
    pub fn class_of(&self, radius: f32) -> usize {
        let exponent = ((f64::from(radius) * self.to_share).to_bits() >> 52) & 0x7ff;
        (1022usize.saturating_sub(exponent as usize)).min(CLASSES - 1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// Cells for each unit of length.
    pub density: f64,
    /// A power of two.
    pub cells: u32,
}

impl Axis {
    #[inline(always)]
    fn unfolded(self, coordinate: f64) -> i64 {
        // Without SSE4, `floor` would be a call, and a cast to an integer is slow and is not vectorised.
        let cells = (coordinate * self.density).within((1u64 << 50) as f32);
        (cells + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
            - i64::from(cells.nearest() > cells)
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
    /// The particles' x, y, z, id and row, in sorted order and padded by `WIDEST`.
    lists: [Vec<u32>; 5],
    /// Otherwise that list has only `LONG_ID`.
    pub has_short_ids: bool,
    /// The corners of the box around them all.
    pub bounds: [Vector<f32>; 2],
}

pub(super) fn choose_axes(len: usize, periods: Periods, scale: &Scale, class: usize) -> [Axis; 3] {
    const MOST_CELLS: f64 = (1 << 20) as f64;
    let width = scale.widest / (1u64 << class) as f64;
    let axis = |axis: usize, width: f64| match f64::from(periods.period[axis]) {
        0.0 => {
            let cells = (scale.spread.extent[axis] * 1.05 / width + 1.0).min(MOST_CELLS) as u32;
            Axis { density: 1.0 / width, cells: cells.next_power_of_two() }
        }
        period => {
            let cells = power_of_two_up_to(period / width * SQRT_2).clamp(1.0, (1u64 << 40) as f64);
            Axis { density: cells / period, cells: cells.min(MOST_CELLS) as u32 }
        }
    };
    let (mut finer, mut axes) = (FINER, [axis(0, width / FINER), axis(1, width), axis(2, width)]);
    while axes.iter().map(|axis| u64::from(axis.cells)).product::<u64>() > (len * CELLS_FOR_EACH) as u64 {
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
    let mut words = Vec::with_capacity(members.len() + WIDEST);
    words.extend(members.iter().map(word));
    words.extend([0; WIDEST]);
    words
}

/// Of a padded list of numbers.
fn extremes(list: &[u32]) -> [f32; 2] {
    let numbers: &[f32] = bytemuck::cast_slice(&list[..list.len() - WIDEST]);
    // Several of each, which do not wait for one another.
    let (mut lows, mut highs) = ([numbers[0]; WIDEST], [numbers[0]; WIDEST]);
    for chunk in numbers.chunks(WIDEST) {
        for ((low, high), &x) in lows.iter_mut().zip(&mut highs).zip(chunk) {
            (*low, *high) = (low.smaller(x), high.larger(x));
        }
    }
    [lows.into_iter().fold(f32::INFINITY, f32::min), highs.into_iter().fold(f32::NEG_INFINITY, f32::max)]
}

/// Whether the probe may reach a particle within `bounds` by way of the opposite face.
#[inline(always)]
pub(super) fn crosses_a_face(bounds: [Vector<f32>; 2], periods: Periods, probe: &Probe) -> bool {
    let stays_inside = |axis: usize| {
        let (centre, period) = (probe.centre[axis], periods.period[axis]);
        let furthest = (centre - bounds[0][axis]).larger(bounds[1][axis] - centre);
        (period == 0.0) | (furthest.larger(probe.radius) + probe.radius < 0.999 * period)
    };
    periods.wraps() && !(stays_inside(0) & stays_inside(1) & stays_inside(2))
}

/// The word in a list of ids that a probe passes over.
#[inline(always)]
pub(super) fn except_word(probe: &Probe) -> u32 {
    if probe.except < LONG_ID.into() { probe.except as u32 } else { 0 }
}

/// A mask of the particles whose squared distance is within `limit`, from their x, y, z and id.
#[inline(always)]
pub(super) fn hits<const WRAPS: bool, const WIDTH: usize>(
    [x, y, z, ids]: [&[u32; WIDTH]; 4],
    periods: Periods,
    centre: Vector<f32>,
    limit: f32,
    except: u32,
) -> [u32; WIDTH] {
    let mut hits = [0; WIDTH];
    for lane in 0..WIDTH {
        let place = [f32::from_bits(x[lane]), f32::from_bits(y[lane]), f32::from_bits(z[lane])];
        let offset = periods.offset(WRAPS, centre, place);
        hits[lane] =
            0u32.wrapping_sub(((vector::dot(offset, offset) <= limit) & (ids[lane] != except)).into());
    }
    hits
}

/// Calls the `scan` that is compiled for whether the probe wraps, and for vectors of so many words.
macro_rules! scan {
    ($searched:expr, $wraps:expr, $words:expr, $args:tt) => {
        match ($wraps, $words) {
            (true, WIDEST) => $searched.scan::<true, WIDEST> $args,
            (false, WIDEST) => $searched.scan::<false, WIDEST> $args,
            (true, _) => $searched.scan::<true, 8> $args,
            (false, _) => $searched.scan::<false, 8> $args,
        }
    };
}
pub(super) use scan;

impl Cells {
    pub const BYTES_FOR_EACH: usize = 4 * (CELLS_FOR_EACH + 10);

    /// The cloud is not empty.
    pub fn new(cloud: &Cloud, scale: &Scale, class: usize) -> Cells {
        let axes @ [x, y, z] = choose_axes(cloud.len, cloud.periods, scale, class);
        let mut cells = vec![0u32; cloud.len];
        for (axis, place) in axes.into_iter().zip(&cloud.place).rev() {
            let add = |cell: &mut u32, word: u32| {
                *cell = *cell * axis.cells + axis.fold(axis.unfolded(f32::from_bits(word).into()))
            };
            dispatch!(Level::widest(), simd => match (**place).as_ref() {
                &[word] => cells.iter_mut().for_each(|cell| add(cell, word)),
                words => cells.iter_mut().zip(words).for_each(|(cell, &word)| add(cell, word)),
            });
        }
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
        let bounds = [&x, &y, &z].map(|list| extremes(list));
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
    fn span(&self, axis: usize, periods: Periods, centre: Vector<f32>, radius: f32) -> Span {
        let (centre, radius) = (f64::from(centre[axis]), f64::from(radius));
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

    /// A span that goes round the end of x makes two runs of each line of cells. Gives their cells, and 1 if so.
    #[inline(always)]
    fn pieces(&self, along: Span) -> ([(u32, u32); 2], u32) {
        let (end, cells) = (along.first + along.count, self.axes[0].cells);
        ([(along.first, end.min(cells)), (0, end.wrapping_sub(cells))], u32::from(end > cells))
    }

    /// The particles in some cells along x.
    #[inline(always)]
    fn run(&self, (first, end): (u32, u32), across: u32, up: u32) -> Range<u32> {
        let [x, y, z] = self.axes;
        let line = (z.fold(up.into()) * y.cells + y.fold(across.into())) * x.cells;
        self.starts[(line + first) as usize]..self.starts[(line + end) as usize]
    }

    /// The runs within `reach` of `centre`, if they come in the order in which any probe inside that would take them.
    #[inline(always)]
    pub fn runs_in_order(
        &self,
        periods: Periods,
        centre: Vector<f32>,
        reach: Vector<f32>,
    ) -> Option<impl Iterator<Item = Range<u32>>> {
        let spans @ [along, across, up] = [
            self.span(0, periods, centre, reach[0]),
            self.span(1, periods, centre, reach[1]),
            self.span(2, periods, centre, reach[2]),
        ];
        // A span of a whole axis starts at its first cell, and a probe's may be a cell longer at each end.
        let is_in_order =
            spans.iter().zip(self.axes).all(|(span, axis)| axis.cells <= 2 || span.count + 2 < axis.cells);
        let (pieces, split) = self.pieces(along);
        let run = move |at: u32| {
            let line = at >> split;
            self.run(
                pieces[(at & split) as usize],
                across.first + line % across.count,
                up.first + line / across.count,
            )
        };
        is_in_order.then(|| (0..(across.count * up.count) << split).map(run))
    }

    /// A vector of each list, from a place within some cell on.
    #[inline(always)]
    pub fn words_from<const WIDTH: usize>(&self, at: u32) -> [[u32; WIDTH]; 5] {
        let [x, y, z, ids, rows] = &self.lists;
        assert!(at as usize + WIDTH <= rows.len());
        // SAFETY: the lists are all as long as that one.
        let read = |list: &Vec<u32>| unsafe { list.as_ptr().add(at as usize).cast::<[u32; WIDTH]>().read() };
        [read(x), read(y), read(z), read(ids), read(rows)]
    }

    /// See [`Points::within`](super::Points::within).
    #[inline(always)]
    pub fn within<S: Simd>(
        &self,
        simd: S,
        cloud: &Cloud,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> Listed {
        let wraps = crosses_a_face(self.bounds, cloud.periods, probe);
        let count = scan!(self, wraps, S::WORDS, (simd, cloud.periods, probe, resume, found, work));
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
    fn scan<const WRAPS: bool, const WIDTH: usize>(
        &self,
        simd: impl Simd,
        periods: Periods,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> usize {
        let (along, across, up) = (
            self.span(0, periods, probe.centre, probe.radius),
            self.span(1, periods, probe.centre, probe.radius),
            self.span(2, periods, probe.centre, probe.radius),
        );
        let (centre, limit, except) = (probe.centre, greatest_square(probe.radius), except_word(probe));
        let (pieces, split) = self.pieces(along);

        let Resume { mut run, mut tested } = *resume;
        let (mut count, mut effort, line) = (0, 0, run >> split);
        let (mut at_y, mut at_z) =
            if line == 0 { (0, 0) } else { (line % across.count, line / across.count) };
        'runs: while at_z < up.count {
            let Range { start, end } =
                self.run(pieces[(run & split) as usize], across.first + at_y, up.first + at_z);
            let mut at = start + tested;
            effort += (end - at) as usize + WIDTH;
            while at < end {
                let [x, y, z, ids, rows] = self.words_from::<WIDTH>(at);
                let hits = hits::<WRAPS, WIDTH>([&x, &y, &z, &ids], periods, centre, limit, except);
                let (packed, more) = compress(simd, rows, hits, end - at);
                found[count % BATCH..][..WIDTH].copy_from_slice(&packed);
                (count, at) = (count + more, at + WIDTH as u32);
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
