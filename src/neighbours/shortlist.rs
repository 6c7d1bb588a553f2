//! The particles around several probes that lie close together. Each probe then goes through one short, dense list,
//! and finds what it would have found among the cells, in the same order.

use super::cells::{BATCH, Cells, Found, WIDEST, crosses_a_face, except_word, hits, scan};
use super::cloud::Probe;
use crate::math::compress::compress;
use crate::math::number::{Bits, Number};
use crate::math::offset::{Periods, greatest_square};
use crate::math::simd::Simd;
use crate::math::vector::{self, Vector};

const CAPACITY: usize = 1024;
/// Probes are too far apart if their box, with the radius all round, is this many times one probe's.
const MOST_ROOM: f32 = 14.0;

#[repr(align(64))]
pub(crate) struct Shortlist {
    /// As in [`Cells`], and padded with NaN.
    lists: [[u32; CAPACITY + WIDEST]; 5],
    len: usize,
    periods: Periods,
    /// [`Cells::bounds`].
    bounds: [Vector<f32>; 2],
}

impl Default for Shortlist {
    fn default() -> Self {
        Shortlist { lists: [[0; _]; 5], len: 0, periods: Periods::default(), bounds: [[0.0; 3]; 2] }
    }
}

/// A box that holds the centres of some probes, and their greatest radius.
struct Group {
    centre: Vector<f32>,
    half: Vector<f32>,
    radius: f32,
}

impl Group {
    /// With room for any rounding. `None` if they are too far apart, or lie so far out that it cannot be bounded.
    #[inline(always)]
    fn of(probes: &[Probe], cells: &Cells, periods: Periods) -> Option<Group> {
        let (first, mut radius) = (probes[0].centre, 0.0);
        let (mut low, mut high, mut furthest) = ([0.0f32; 3], [0.0f32; 3], [0.0f32; 3]);
        for probe in probes {
            let offset = periods.offset(true, first, probe.centre);
            for axis in 0..3 {
                (low[axis], high[axis]) = (low[axis].smaller(offset[axis]), high[axis].larger(offset[axis]));
                furthest[axis] = furthest[axis].larger(probe.centre[axis].abs());
            }
            radius = probe.radius.larger(radius);
        }
        let mut group = Group { centre: first, half: [0.0; 3], radius: radius * 1.001 + 1e-18 };
        let (mut room, mut is_bounded) = (1.0, true);
        for axis in 0..3 {
            let (period, [least, most]) =
                (periods.period[axis], [cells.bounds[0][axis], cells.bounds[1][axis]]);
            is_bounded &= furthest[axis] < 1e15
                && (period == 0.0 || furthest[axis].larger(-least).larger(most) <= period);
            group.centre[axis] += (low[axis] + high[axis]) / 2.0;
            group.half[axis] = (high[axis] - low[axis]) / 2.0 + (furthest[axis] + 4.0 * period) * 2e-6;
            room *= 1.0 + group.half[axis] / radius;
        }
        (is_bounded && room <= MOST_ROOM && radius < 1e15).then_some(group)
    }
}

impl Shortlist {
    /// Lists the particles around `probes`, all of which would search `cells`. Says whether it could.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        cells: &Cells,
        periods: Periods,
        probes: &[Probe],
        work: &mut usize,
    ) -> bool {
        let Some(group) = Group::of(probes, cells, periods).filter(|_| cells.has_short_ids) else {
            return false;
        };
        let reach = vector::add(group.half, [group.radius; 3]);
        let whole =
            Probe { centre: group.centre, radius: reach[0].larger(reach[1]).larger(reach[2]), except: 0 };
        (self.periods, self.bounds) = (periods, cells.bounds);
        let wraps = crosses_a_face(cells.bounds, periods, &whole);
        let Some(runs) = cells.runs_in_order(periods, group.centre, reach) else { return false };
        let is_filled = match S::WORDS {
            WIDEST => self.fill_from::<WIDEST>(simd, cells, runs, &group, wraps, work),
            _ => self.fill_from::<8>(simd, cells, runs, &group, wraps, work),
        };
        self.lists[0][self.len.min(CAPACITY)..][..WIDEST].fill(f32::NAN.to_bits());
        is_filled
    }

    #[inline(always)]
    fn fill_from<const WIDTH: usize>(
        &mut self,
        simd: impl Simd,
        cells: &Cells,
        runs: impl Iterator<Item = std::ops::Range<u32>>,
        group: &Group,
        wraps: bool,
        work: &mut usize,
    ) -> bool {
        let (mut len, periods, limit) = (0, self.periods, group.radius * group.radius);
        for run in runs {
            *work += run.len() + WIDTH;
            for at in run.clone().step_by(WIDTH) {
                let (words, mut is_near) = (cells.words_from::<WIDTH>(at), [0u32; WIDTH]);
                for lane in 0..WIDTH {
                    let place =
                        [words[0][lane].to_number(), words[1][lane].to_number(), words[2][lane].to_number()];
                    let [x, y, z] = periods.offset(wraps, group.centre, place);
                    let [x, y, z] = vector::sub([x.abs(), y.abs(), z.abs()], group.half);
                    let outside = [x.larger(0.0f32), y.larger(0.0f32), z.larger(0.0f32)];
                    is_near[lane] = 0u32.wrapping_sub((vector::dot(outside, outside) <= limit).into());
                }
                let mut more = 0;
                for (list, words) in self.lists.iter_mut().zip(words) {
                    let packed;
                    (packed, more) = compress(simd, words, is_near, run.end - at);
                    list[len..][..WIDTH].copy_from_slice(&packed);
                }
                len += more;
                if len > CAPACITY {
                    return false;
                }
            }
        }
        self.len = len;
        true
    }

    /// Lists all the rows within the radius of one of the probes, and counts them; `None` if they are too many.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, probe: &Probe, found: &mut Found) -> Option<usize> {
        scan!(self, crosses_a_face(self.bounds, self.periods, probe), S::WORDS, (simd, probe, found))
    }

    #[inline(always)]
    fn scan<const WRAPS: bool, const WIDTH: usize>(
        &self,
        simd: impl Simd,
        probe: &Probe,
        found: &mut Found,
    ) -> Option<usize> {
        let (periods, centre, limit, except) =
            (self.periods, probe.centre, greatest_square(probe.radius), except_word(probe));
        let mut count = 0;
        for at in 0..self.len.min(CAPACITY).div_ceil(WIDTH) {
            let words = |list: usize| &self.lists[list].as_chunks::<WIDTH>().0[at];
            let hits = hits::<WRAPS, WIDTH>(
                [words(0), words(1), words(2), words(3)],
                periods,
                centre,
                limit,
                except,
            );
            let (packed, more) = compress(simd, *words(4), hits, WIDTH as u32);
            found[count..][..WIDTH].copy_from_slice(&packed);
            count += more;
            if count >= BATCH {
                return None;
            }
        }
        Some(count)
    }
}
