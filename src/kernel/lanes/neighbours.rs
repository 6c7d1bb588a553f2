//! Steps each lane through its neighbours. A search is quickest when it lists many at once, so each lane
//! has a list, and its cursor is a place in that.

use super::loops::{Lanes, keep_apart};
use super::roster::LaneWords;
use super::work::spend;
use crate::error::Result;
use crate::kernel::operand::{MAX_BATCH_BLOCKS, Operand};
use crate::limits::Deadline;
use crate::math::simd::Simd;
use crate::neighbours::{Found, Listed, NO_ROW, Points, Probe, Resume, Shortlist};
use crate::particles::LANES;

/// Ends a list that the search has more for. A list that is whole ends with `NO_ROW`.
const MORE: u32 = NO_ROW - 1;
/// The words of a list. It is odd, so that lists do not compete for sets of the cache.
const STRIDE: usize = size_of::<Found>() / 4 + 1;
/// The cursor of a lane that has not begun, and one for lanes that are not in the loop.
const BEGIN: u32 = 0;
const IDLE: u32 = 1;
/// The fewest lanes that are worth a shortlist.
const WORTH_SHARING: usize = 6;
const FIRST_LIST: usize = 2;
const LISTS: usize = MAX_BATCH_BLOCKS * LANES;
const WORDS: usize = FIRST_LIST + LISTS * STRIDE;

/// The lists of one loop. Each belongs to the lane that began it, wherever that has moved since.
pub(super) struct NeighbourLists {
    words: Box<[u32; WORDS]>,
    resumes: Vec<Resume>,
    shortlist: Box<Shortlist>,
    /// Each lane's place in this turn, and what it finds there.
    places: Box<LaneWords>,
    rows: Box<LaneWords>,
}

impl Default for NeighbourLists {
    fn default() -> Self {
        let mut words = bytemuck::zeroed_slice_box(WORDS);
        (words[BEGIN as usize], words[IDLE as usize]) = (MORE, NO_ROW);
        NeighbourLists {
            words: words.try_into().expect("it is that long"),
            resumes: vec![Resume::default(); LISTS],
            shortlist: Box::default(),
            places: Box::new(LaneWords([[0; LANES]; _])),
            rows: Box::new(LaneWords([[0; LANES]; _])),
        }
    }
}

impl NeighbourLists {
    /// Those of the loop that is this deep, from 1.
    #[inline]
    pub fn at(all: &mut Vec<NeighbourLists>, depth: usize) -> &mut NeighbourLists {
        if all.len() < depth {
            all.resize_with(depth, NeighbourLists::default);
        }
        &mut all[depth - 1]
    }

    /// Searches for the lanes of a block whose lists are spent, and takes the first of what each finds.
    #[inline(always)]
    fn refill(
        &mut self,
        simd: impl Simd,
        points: &Points,
        block: usize,
        probe: impl Fn(usize) -> Probe,
        work: &mut usize,
        deadline: &Deadline,
    ) -> Result<()> {
        let NeighbourLists { words, resumes, shortlist, places, rows } = self;
        let (places, rows) = (&mut places.0[block], &mut rows.0[block]);
        let (mut lanes, mut probes, mut count) = ([0; LANES], [Probe::default(); LANES], 0);
        for lane in (0..LANES).filter(|&lane| rows[lane] == MORE) {
            (lanes[count], probes[count], count) = (lane, probe(lane), count + 1);
        }
        let (lanes, probes) = (&lanes[..count], &probes[..count]);
        let mut is_shared = count >= WORTH_SHARING
            && lanes.iter().all(|&lane| places[lane] == BEGIN)
            && points.shortlist(simd, probes, shortlist, work);
        for (&lane, probe) in lanes.iter().zip(probes) {
            let list = match (places[lane] as usize).checked_sub(FIRST_LIST) {
                Some(place) => place / STRIDE,
                None => {
                    resumes[block * LANES + lane] = Resume::default();
                    block * LANES + lane
                }
            };
            let start = FIRST_LIST + list * STRIDE;
            let found = words[start..].first_chunk_mut().expect("each list has its room");
            let all = if is_shared { shortlist.within(simd, probe, found) } else { None };
            // Where one has too many, so will the rest.
            is_shared = all.is_some();
            let Listed { count, has_more } = match all {
                Some(count) => Listed { count, has_more: false },
                None => {
                    // Each lane's radius may call for an index of its own.
                    spend(work, 0, deadline)?;
                    points.within(simd, probe, &mut resumes[list], found, work)?
                }
            };
            words[start + count] = if has_more { MORE } else { NO_ROW };
            places[lane] = start as u32;
        }
        lanes.iter().for_each(|&lane| rows[lane] = words[places[lane] as usize]);
        Ok(())
    }
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn next_neighbour(
        self,
        points: &Points,
        lists: &mut NeighbourLists,
        work: &mut usize,
        deadline: &Deadline,
    ) -> Result<()> {
        let [running, cursor, x, y, z, radius, low_id, high_id, row, next] = self.take(0);
        // Each loop goes over the whole batch, so that what one writes is stored before the next reads it in other pieces.
        let (places, rows) = (&mut lists.places.0[..self.blocks], &mut lists.rows.0[..self.blocks]);
        for (block, places) in places.iter_mut().enumerate() {
            let (running, cursor) = (running.read::<u32>(block), cursor.read::<u32>(block));
            for lane in 0..LANES {
                places[lane] = (cursor[lane] & running[lane] | IDLE & !running[lane]).min(WORDS as u32 - 1);
            }
            keep_apart();
        }
        let (words, mut spent) = (&*lists.words, 0u32);
        for (row, &place) in rows.as_flattened_mut().iter_mut().zip(places.as_flattened()) {
            // SAFETY: every place has just been held below `WORDS`.
            *row = unsafe { *words.get_unchecked(place as usize) };
        }
        for (block, rows) in rows.iter().enumerate() {
            spent |= u32::from(rows.iter().fold(false, |any, &row| any | (row == MORE))) << block;
            keep_apart();
        }
        while spent != 0 {
            let block = spent.trailing_zeros() as usize;
            spent &= spent - 1;
            let probe = |lane: usize| {
                let number = |operand: Operand| f32::from_bits(operand.read_lane(block, lane));
                let except = u64::from(low_id.read_lane(block, lane))
                    | u64::from(high_id.read_lane(block, lane)) << 32;
                Probe { centre: [number(x), number(y), number(z)], radius: number(radius), except }
            };
            self.simd.vectorize(
                #[inline(always)]
                || lists.refill(self.simd, points, block, probe, work, deadline),
            )?;
        }
        for (block, (places, rows)) in lists.places.0.iter().zip(&lists.rows.0).take(self.blocks).enumerate()
        {
            row.write(block, *rows);
            next.write(block, std::array::from_fn(|lane| places[lane] + 1));
        }
        Ok(())
    }
}
