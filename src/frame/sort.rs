//! Puts things in order from far to near, in linear time and on all threads.
//!
//! Each chunk is first split into buckets by the top of its keys. Each bucket then collects its part of every
//! chunk and is sorted by the rest. Both fit in a core's cache.

use crate::kernel::Threads;
use crate::math::simd::{Level, dispatch};

/// For each thing: its depth, its item, its place in the order and, while that is cut into draws, its material.
pub(super) const SORTING_BYTES: usize = 20;
const CHUNK: usize = 1 << 15;
const BUCKET_BITS: u32 = 9;
const BUCKETS: usize = 1 << BUCKET_BITS;
const DIGIT_BITS: u32 = 11;
/// Below this, comparing is quicker than counting.
const FEW: usize = 256;

/// A key without its bucket's bits, and an index. `u64` serves wherever both fit.
trait Item: Copy + Default + Ord + Send + Sync {
    fn new(key: u64, index: u32, index_bits: u32) -> Self;
    fn bits_from(self, shift: u32) -> usize;
}

macro_rules! items {
    ($($ty:ty),*) => {$(
        impl Item for $ty {
            #[inline(always)]
            fn new(key: u64, index: u32, index_bits: u32) -> Self {
                Self::from(key) << index_bits | Self::from(index)
            }

            #[inline(always)]
            fn bits_from(self, shift: u32) -> usize {
                (self >> shift) as usize
            }
        }
    )*};
}

items!(u64, u128);

#[derive(Default)]
pub(super) struct Sorter {
    depths: Vec<u32>,
    items: Vec<u64>,
    /// The things' indices, farthest first.
    pub order: Vec<u32>,
}

/// A key that grows with `order`, and then toward the eye. It is rounded to 1 part in 30,000, or rounding
/// errors would shuffle particles that share a plane.
#[inline(always)]
pub(super) fn depth_key(order: i32, distance: f32) -> u32 {
    ((order + 128) as u32) << 24 | !((distance.max(1e-3).to_bits() + 0x80) >> 8) & 0xff_ffff
}

#[inline(always)]
fn extremes(keys: &[u32]) -> [u32; 2] {
    keys.iter().fold([u32::MAX, 0], |[least, most], &key| [least.min(key), most.max(key)])
}

fn bits_for(largest: u32) -> u32 {
    u32::BITS - largest.leading_zeros()
}

fn resize<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    list.resize(length, T::default());
    list.shrink_to(4 * length);
}

/// Packs a depth and a rank into as few bits as all of them need.
#[derive(Clone, Copy)]
struct Keys {
    least: [u32; 2],
    rank_bits: u32,
    /// The bits below those of the bucket.
    rest_bits: u32,
    index_bits: u32,
}

impl Keys {
    #[inline(always)]
    fn of(self, depth: u32, rank: u32) -> u64 {
        u64::from(depth - self.least[0]) << self.rank_bits | u64::from(rank - self.least[1])
    }
}

impl Sorter {
    /// Sorts by depth key; at equal depths, by rank and then as they came. `fill` writes the [`depth_key`]s
    /// of the things from an index on.
    pub fn sort(&mut self, ranks: &[u32], threads: &Threads, fill: impl Fn(usize, &mut [u32]) + Sync) {
        resize(&mut self.depths, ranks.len());
        resize(&mut self.order, ranks.len());
        if ranks.len() <= 4 * FEW {
            fill(0, &mut self.depths);
            self.order.iter_mut().zip(0..).for_each(|(slot, index)| *slot = index);
            return self.order.sort_by_key(|&index| (self.depths[index as usize], ranks[index as usize]));
        }
        let mut ends = vec![[[0; 2]; 2]; ranks.len().div_ceil(CHUNK)];
        let chunks = self.depths.chunks_mut(CHUNK).zip(ranks.chunks(CHUNK)).zip(&mut ends);
        threads.for_each(chunks.enumerate(), |(chunk, ((depths, ranks), ends))| {
            fill(chunk * CHUNK, depths);
            *ends = dispatch!(Level::widest(), simd => [extremes(depths), extremes(ranks)]);
        });
        let [depths, ranked] =
            [0, 1].map(|key| extremes(&ends.iter().flat_map(|ends| ends[key]).collect::<Vec<_>>()));
        let [depth_bits, rank_bits] = [depths, ranked].map(|[least, most]| bits_for(most - least));
        let rest_bits = (depth_bits + rank_bits).saturating_sub(BUCKET_BITS);
        let keys = Keys {
            least: [depths[0], ranked[0]],
            rank_bits,
            rest_bits,
            index_bits: bits_for(ranks.len() as u32),
        };
        if rest_bits + keys.index_bits <= u64::BITS {
            resize(&mut self.items, ranks.len());
            sort_items(keys, &self.depths, ranks, &mut self.items, &mut self.order, threads);
        } else {
            sort_items(keys, &self.depths, ranks, &mut vec![0u128; ranks.len()], &mut self.order, threads);
        }
    }
}

fn sort_items<T: Item>(
    keys: Keys,
    depths: &[u32],
    ranks: &[u32],
    items: &mut [T],
    order: &mut [u32],
    threads: &Threads,
) {
    let mut starts = vec![[0; BUCKETS + 1]; ranks.len().div_ceil(CHUNK)];
    let chunks = items.chunks_mut(CHUNK).zip(depths.chunks(CHUNK).zip(ranks.chunks(CHUNK))).zip(&mut starts);
    threads.for_each(chunks.enumerate(), |(chunk, ((items, (depths, ranks)), starts))| {
        *starts = split(keys, chunk * CHUNK, depths, ranks, items);
    });
    let (items, mut rest) = (&*items, order);
    let parts = |bucket: usize| {
        starts
            .iter()
            .zip(items.chunks(CHUNK))
            .map(move |(starts, items)| &items[starts[bucket] as usize..starts[bucket + 1] as usize])
    };
    let mut buckets: Vec<(usize, &mut [u32])> = (0..BUCKETS)
        .map(|bucket| rest.split_off_mut(..parts(bucket).map(<[T]>::len).sum::<usize>()).unwrap_or_default())
        .enumerate()
        .filter(|(_, order)| !order.is_empty())
        .collect();
    // Several buckets to a task, which share their scratch memory.
    let together = buckets.len().div_ceil(ranks.len().div_ceil(CHUNK / 4));
    threads.for_each(buckets.chunks_mut(together), |buckets| {
        let [own, spare] = &mut <[Vec<T>; 2]>::default();
        for (bucket, order) in buckets {
            own.clear();
            parts(*bucket).for_each(|part| own.extend_from_slice(part));
            sort_bucket(keys, own, spare);
            let mask = (1 << keys.index_bits) - 1;
            order.iter_mut().zip(&*own).for_each(|(slot, item)| *slot = (item.bits_from(0) & mask) as u32);
        }
    });
}

/// Puts a chunk's items in order of bucket, and says where each bucket starts.
fn split<T: Item>(
    keys: Keys,
    first: usize,
    depths: &[u32],
    ranks: &[u32],
    items: &mut [T],
) -> [u32; BUCKETS + 1] {
    let all = || depths.iter().zip(ranks).map(|(&depth, &rank)| keys.of(depth, rank));
    let bucket = |key: u64| (key >> keys.rest_bits) as usize % BUCKETS;
    let mut places = [0; BUCKETS + 1];
    all().for_each(|key| places[bucket(key)] += 1);
    places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let starts = places;
    for (key, index) in all().zip(first as u32..) {
        let place = &mut places[bucket(key)];
        items[*place as usize] = T::new(key & ((1 << keys.rest_bits) - 1), index, keys.index_bits);
        *place += 1;
    }
    starts
}

/// A stable radix sort.
fn sort_bucket<T: Item>(keys: Keys, items: &mut Vec<T>, spare: &mut Vec<T>) {
    if items.len() < FEW {
        return items.sort_unstable();
    }
    let passes = keys.rest_bits.div_ceil(DIGIT_BITS);
    spare.resize(items.len(), T::default());
    for pass in 0..passes {
        let width = keys.rest_bits.div_ceil(passes);
        let digit = |item: &T| {
            item.bits_from(keys.index_bits + pass * width) & ((1 << width) - 1) & ((1 << DIGIT_BITS) - 1)
        };
        let mut places = [0u32; 1 << DIGIT_BITS];
        items.iter().for_each(|item| places[digit(item)] += 1);
        places[..1 << width].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for item in &*items {
            let place = &mut places[digit(item)];
            spare[*place as usize] = *item;
            *place += 1;
        }
        std::mem::swap(items, spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(keys: &[(i32, f32)], ranks: &[u32]) -> Vec<u32> {
        let mut sorter = Sorter::default();
        sorter.sort(ranks, &Threads::new(Some(3)), |first, depths| {
            depths
                .iter_mut()
                .zip(&keys[first..])
                .for_each(|(depth, &(order, distance))| *depth = depth_key(order, distance));
        });
        sorter.order
    }

    #[test]
    fn the_order_is_by_layer_then_far_to_near_then_by_rank_then_as_given() {
        for (count, rank_bits, depths, layers) in [
            (0, 32, 9, 1),
            (100, 32, 9, 3),
            (70_000, 32, 1000, 200),
            (70_000, 12, 1000, 1),
            (70_000, 17, 1, 1),
            (5000, 0, 1, 1),
        ] {
            let scrambled = |i: u32| u64::from(i.wrapping_mul(2_654_435_761));
            let ranks: Vec<u32> = (0..count).map(|i| (scrambled(i) >> (32 - rank_bits)) as u32).collect();
            let key = |i: u32| {
                ((scrambled(i) % layers) as i32 - 100, 1.0 + (scrambled(i + 7) % depths) as f32 / 8.0)
            };
            let keys: Vec<(i32, f32)> = (0..count).map(key).collect();
            let mut expected: Vec<u32> = (0..count).collect();
            expected.sort_by_key(|&i| (key(i).0, std::cmp::Reverse(key(i).1.to_bits()), ranks[i as usize]));
            assert!(sorted(&keys, &ranks) == expected, "{count} with {rank_bits} bits of rank");
        }
    }

    #[test]
    fn rounding_errors_are_ties_and_bad_distances_come_last() {
        let distances = [f32::NAN, 16f32.next_up(), 16.0, 16f32.next_down(), -5.0, f32::INFINITY];
        assert_eq!(sorted(&distances.map(|distance| (0, distance)), &[0, 3, 2, 1, 4, 5]), [5, 3, 2, 1, 0, 4]);
    }
}
