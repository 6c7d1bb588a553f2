//! Breaks ties in the order of drawing.

use std::cell::OnceCell;

use super::shown::Shown;
use crate::kernel::Threads;
use crate::math::simd::{Level, dispatch};
use crate::particles::Column;
use crate::runtime::{Particles, Values};

/// Ids that one thread reads at a time.
const TASK: usize = 1 << 15;

/// Orders particles that are equally far away: by emitter, then by id. A pool's own order would
/// not do, since it changes as particles die.
pub(super) struct Ranks<'a> {
    pools: &'a [Shown<'a>],
    pub first: u32,
    threads: &'a Threads,
    /// The low bits of the least id and of the greatest. Finding them reads every particle, and most frames
    /// need no ranks.
    ids: OnceCell<[u32; 2]>,
}

fn ids<'a>(pool: &Particles<'a>) -> Values<'a> {
    pool.values(Column::ID[0])
}

impl<'a> Ranks<'a> {
    /// For the pools of one emitter.
    pub fn new(pools: &'a [Shown<'a>], first: u32, threads: &'a Threads) -> Self {
        Ranks { pools, first, threads, ids: OnceCell::new() }
    }

    fn extremes(&self) -> [u32; 2] {
        if let Some(shown) = self.pools.iter().find(|shown| shown.stays) {
            return [0, shown.pool.last_id() as u32];
        }
        let pools = self.pools.iter().flat_map(|shown| [Some(shown.pool), shown.pool.draining()]).flatten();
        let mut pools = pools.filter(|pool| !pool.is_empty()).peekable();
        // The low bits may wrap round among the live ones.
        let origin = pools.peek().map_or(0, |pool| pool.id(0) as u32);
        let widen = |[low, high]: [i32; 2], id: &f32| {
            let offset = id.to_bits().wrapping_sub(origin).cast_signed();
            [low.min(offset), high.max(offset)]
        };
        let ends = pools.fold([0; 2], |ends, pool| match ids(&pool) {
            Values::Same(id) => widen(ends, &id),
            Values::Each(ids) if ids.len() <= TASK => ids.iter().fold(ends, widen),
            Values::Each(ids) => {
                let mut of_chunks = vec![ends; ids.len().div_ceil(TASK)];
                self.threads.for_each(ids.chunks(TASK).zip(&mut of_chunks), |(ids, ends)| {
                    *ends = dispatch!(Level::widest(), simd => ids.iter().fold(*ends, widen));
                });
                of_chunks.into_iter().fold(ends, |a, b| [a[0].min(b[0]), a[1].max(b[1])])
            }
        });
        ends.map(|offset| origin.wrapping_add_signed(offset))
    }

    /// What a rank is more than the low bits of its id.
    pub fn offset(&self) -> u32 {
        self.first.wrapping_sub(self.ids.get_or_init(|| self.extremes())[0])
    }

    pub fn of(&self, pool: &Particles, index: usize) -> u32 {
        ids(pool).get(index).to_bits().wrapping_add(self.offset())
    }

    pub fn add_all(&self, pool: &Particles, ranks: &mut Vec<u32>) {
        let offset = self.offset();
        let rank = |id: &f32| id.to_bits().wrapping_add(offset);
        match ids(pool) {
            Values::Each(ids) => ranks.extend(ids.iter().map(rank)),
            Values::Same(_) => ranks.extend((0..pool.len()).map(|index| self.of(pool, index))),
        }
    }

    /// The first rank of the next emitter.
    pub fn end(&self) -> u32 {
        self.ids.get().map_or(self.first, |&[_, last]| last.wrapping_add(self.offset()).wrapping_add(1))
    }
}
