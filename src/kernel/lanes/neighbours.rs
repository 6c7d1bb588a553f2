//! Steps each lane through its neighbours. A search is quickest when it lists many at once, so each lane
//! has a list, and its cursor is a place in that.

use super::loops::{Lanes, MAX_BATCH_BLOCKS, keep_apart, set_lanes};
use super::roster::LaneWords;
use crate::kernel::ops::mask;
use crate::math::simd::Simd;
use crate::neighbours::{Found, Listed, NO_ROW, Points, Probe, Resume};
use crate::particles::LANES;

/// Ends a list that the search has more for. A list that is whole ends with `NO_ROW`.
const MORE: u32 = NO_ROW - 1;
/// The words of a list. It is odd, so that lists do not compete for sets of the cache.
const STRIDE: usize = size_of::<Found>() / 4 + 1;
/// The cursor of a lane that has not begun, and one for lanes that are not in the loop.
const BEGIN: u32 = 0;
const IDLE: u32 = 1;
const FIRST_LIST: usize = 2;
const LISTS: usize = MAX_BATCH_BLOCKS * LANES;
const WORDS: usize = FIRST_LIST + LISTS * STRIDE;

/// The lists of one loop. Each belongs to the lane that began it, wherever that has moved since.
pub(super) struct NeighbourLists {
    words: Box<[u32; WORDS]>,
    resumes: Vec<Resume>,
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
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn next_neighbour(self, points: &Points, lists: &mut NeighbourLists, work: &mut usize) {
        let [running, cursor, x, y, z, radius, low_id, high_id, row, next] = self.take(0);
        let NeighbourLists { words, resumes, places, rows } = lists;
        // Each loop goes over the whole batch, so that what one writes word by word is stored before the next reads it.
        let places = &mut places.0[..self.blocks];
        for (block, places) in places.iter_mut().enumerate() {
            let (running, cursor) = (running.read::<u32>(block), cursor.read::<u32>(block));
            for lane in 0..LANES {
                places[lane] = if running[lane] != 0 { cursor[lane].min(WORDS as u32 - 1) } else { IDLE };
            }
            keep_apart();
        }
        let rows = &mut rows.0[..self.blocks];
        for (row, &place) in rows.as_flattened_mut().iter_mut().zip(places.as_flattened()) {
            // SAFETY: every place has just been held below `WORDS`.
            *row = unsafe { *words.get_unchecked(place as usize) };
        }
        for (block, (places, rows)) in places.iter_mut().zip(rows).enumerate() {
            let spent = rows.map(|row| mask(row == MORE));
            if spent.iter().fold(0, |any, word| any | word) != 0 {
                let [x, y, z, radius] = [x, y, z, radius].map(|operand| operand.read::<f32>(block));
                let [low, high] = [low_id, high_id].map(|operand| operand.read::<u32>(block));
                for lane in set_lanes(0, spent) {
                    let except = u64::from(low[lane]) | u64::from(high[lane]) << 32;
                    let probe = Probe { centre: [x[lane], y[lane], z[lane]], radius: radius[lane], except };
                    let list = match (places[lane] as usize).checked_sub(FIRST_LIST) {
                        Some(place) => place / STRIDE,
                        None => {
                            resumes[block * LANES + lane] = Resume::default();
                            block * LANES + lane
                        }
                    };
                    let start = FIRST_LIST + list * STRIDE;
                    let found = words[start..].first_chunk_mut().expect("each list has its room");
                    let Listed { count, has_more } =
                        points.within(self.simd, &probe, &mut resumes[list], found, work);
                    words[start + count] = if has_more { MORE } else { NO_ROW };
                    (places[lane], rows[lane]) = (start as u32, words[start]);
                }
            }
            row.write(block, *rows);
            next.write(block, places.map(|place| place + 1));
        }
    }
}
