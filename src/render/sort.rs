//! Putting things in order from far to near in linear time, and cutting that order into draws.

use std::ops::Range;

use glam::Vec3;

use super::frame::GpuStyle;

const DIGIT_BITS: u32 = 11;
/// Below this, comparing is quicker than counting.
const FEW: usize = 512;
/// Draw calls that one sorted list may take, roughly, before its order is relaxed.
const MAX_RUNS: usize = 16_384;

#[derive(Clone, Copy, Default)]
struct Item {
    rank: u32,
    nearness: u32,
    index: u32,
}

/// A stretch of a sorted list that one call can draw.
pub(super) struct DrawRange {
    pub items: Range<usize>,
    pub material: u32,
}

/// Fits in a run of any other.
pub(super) const ANY_MATERIAL: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Sorter {
    items: Vec<Item>,
    spare: Vec<Item>,
}

impl Sorter {
    /// Sorts things by their styles' distance from the eye; at equal distances, by rank and then
    /// as they came.
    pub fn sort(&mut self, styles: &[GpuStyle], places: impl Iterator<Item = (usize, Vec3)>, ranks: &[u32]) {
        let distances = places.map(|(style, position)| -styles[style].to_eye[2].dot(position.extend(1.0)));
        self.sort_distances(distances, ranks);
    }

    fn sort_distances(&mut self, distances: impl Iterator<Item = f32>, ranks: &[u32]) {
        self.items.clear();
        self.items.shrink_to(4 * ranks.len());
        self.spare.truncate(ranks.len());
        self.spare.shrink_to(4 * ranks.len());
        let items = distances.zip(ranks).zip(0..);
        self.items.extend(items.map(|((distance, &rank), index)| Item {
            rank,
            nearness: nearness(distance),
            index,
        }));
        if self.items.len() < FEW {
            self.items.sort_by_key(|item| (item.nearness, item.rank));
        } else {
            self.sort_by_digits(|item| item.rank);
            self.sort_by_digits(|item| item.nearness);
        }
    }

    /// A stable radix sort, which spends no pass on bits that all keys share.
    fn sort_by_digits(&mut self, key: impl Fn(&Item) -> u32) {
        let (least, most) =
            self.items.iter().map(&key).fold((u32::MAX, 0), |(a, b), key| (a.min(key), b.max(key)));
        let bits = u32::BITS - (most - least).leading_zeros();
        let passes = bits.div_ceil(DIGIT_BITS);
        self.spare.resize(self.items.len(), Item::default());
        for pass in 0..passes {
            let width = bits.div_ceil(passes);
            let digit = |item: &Item| ((key(item) - least) >> (pass * width) & ((1 << width) - 1)) as usize;
            let mut places = [0u32; 1 << DIGIT_BITS];
            self.items.iter().for_each(|item| places[digit(item)] += 1);
            places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for item in &self.items {
                let place = &mut places[digit(item)];
                self.spare[*place as usize] = *item;
                *place += 1;
            }
            std::mem::swap(&mut self.items, &mut self.spare);
        }
    }

    /// The things' indices, farthest first.
    pub fn order(&self) -> impl ExactSizeIterator<Item = usize> {
        self.items.iter().map(|item| item.index as usize)
    }

    /// Cuts the order where the material changes. `batches` gives the end of each batch of indices
    /// and its material. If that would take too many draws, near neighbours are grouped first.
    pub fn runs(&mut self, batches: &[(usize, u32)]) -> Vec<DrawRange> {
        let mut materials: Vec<u32> =
            batches.iter().map(|batch| batch.1).filter(|&m| m != ANY_MATERIAL).collect();
        materials.sort_unstable();
        materials.dedup();
        if materials.len() <= 1 {
            return vec![DrawRange {
                items: 0..self.items.len(),
                material: materials.pop().unwrap_or(ANY_MATERIAL),
            }];
        }
        let material =
            |item: &Item| batches[batches.partition_point(|batch| batch.0 <= item.index as usize)].1;
        cut(self.items.iter().map(material), MAX_RUNS).unwrap_or_else(|| {
            let slab = self.items.len().div_ceil((MAX_RUNS / materials.len()).max(1));
            self.items.chunks_mut(slab).for_each(|slab| slab.sort_by_cached_key(material));
            cut(self.items.iter().map(material), usize::MAX).unwrap_or_default()
        })
    }
}

fn cut(materials: impl Iterator<Item = u32>, most: usize) -> Option<Vec<DrawRange>> {
    let mut runs: Vec<DrawRange> = Vec::new();
    for (at, material) in materials.enumerate() {
        match runs.last_mut() {
            Some(run) if run.material == material || run.material.max(material) == ANY_MATERIAL => {
                (run.items.end, run.material) = (at + 1, run.material.min(material));
            }
            _ => runs.push(DrawRange { items: at..at + 1, material }),
        }
        if runs.len() > most {
            return None;
        }
    }
    Some(runs)
}

/// A key that grows toward the eye. It is rounded to 1 part in 30,000, or rounding errors would
/// shuffle particles that share a plane.
fn nearness(distance: f32) -> u32 {
    !((distance.max(1e-3).to_bits() + 0x80) >> 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrambled(count: u32) -> Vec<u32> {
        (0..count).map(|i| i.wrapping_mul(2_654_435_761)).collect()
    }

    #[test]
    fn the_order_is_far_to_near_and_then_by_rank() {
        for count in [0, 1, 100, 50_000] {
            let ranks = scrambled(count);
            let distances: Vec<f32> = ranks.iter().map(|rank| 1.0 + (rank % 1000) as f32 / 8.0).collect();
            let mut expected: Vec<usize> = (0..count as usize).collect();
            expected.sort_by(|&a, &b| distances[b].total_cmp(&distances[a]).then(ranks[a].cmp(&ranks[b])));
            let mut sorter = Sorter::default();
            sorter.sort_distances(distances.into_iter(), &ranks);
            assert!(sorter.order().eq(expected));
        }
    }

    #[test]
    fn rounding_errors_are_ties_and_bad_distances_come_last() {
        let mut sorter = Sorter::default();
        let distances = [f32::NAN, 16f32.next_up(), 16.0, 16f32.next_down(), -5.0, f32::INFINITY];
        sorter.sort_distances(distances.into_iter(), &[0, 3, 2, 1, 4, 5]);
        assert!(sorter.order().eq([5, 3, 2, 1, 0, 4]));
    }

    #[test]
    fn runs_change_only_with_the_material() {
        let mut sorter = Sorter::default();
        sorter.sort_distances([5.0, 1.0, 6.0, 4.0, 2.0, 3.0].into_iter(), &[0; 6]);
        let runs = sorter.runs(&[(2, 7), (4, ANY_MATERIAL), (6, 9)]);
        let runs: Vec<_> = runs.into_iter().map(|run| (run.items, run.material)).collect();
        assert_eq!(runs, [(0..3, 7), (3..5, 9), (5..6, 7)]);
    }

    #[test]
    fn finely_mixed_materials_take_a_bounded_number_of_draws() {
        let ranks = scrambled(200_000);
        let mut sorter = Sorter::default();
        sorter.sort_distances(ranks.iter().map(|&rank| 1.0 + rank as f32), &ranks);
        let runs = sorter.runs(&[(100_000, 0), (200_000, 1)]);
        assert!(runs.len() <= MAX_RUNS);
        let order: Vec<usize> = sorter.order().collect();
        assert_eq!(runs.iter().map(|run| run.items.len()).sum::<usize>(), 200_000);
        assert!(
            runs.iter()
                .all(|run| order[run.items.clone()].iter().all(|i| i / 100_000 == run.material as usize))
        );
    }
}
