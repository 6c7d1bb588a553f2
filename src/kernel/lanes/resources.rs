//! Fetches and queries, a block at a time.

use super::loops::{Lanes, map, set_lanes};
use crate::kernel::{Query, Resource};
use crate::math::simd::Simd;
use crate::particles::LANES;

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn fetch(self, words: &[u32]) {
        let words = if words.is_empty() { &[0] } else { words };
        let last = u32::try_from(words.len() - 1).unwrap_or(u32::MAX);
        // SAFETY: `last` is an index of `words`.
        map!(self, |at: u32| unsafe { *words.get_unchecked(at.min(last) as usize) });
    }

    #[inline(never)]
    pub fn query(self, query: Query, resource: &Resource) {
        let (args, results) = self.operands[1..].split_at(self.operands.len() - 1 - query.outputs());
        let [asking] = self.take(0);
        let mut inputs = [[0.0f32; LANES]; Query::MAX_WORDS];
        for block in 0..self.blocks {
            for (input, &at) in inputs.iter_mut().zip(args) {
                *input = self.table[at as usize].read(block);
            }
            let mut outputs = [[0.0f32; LANES]; Query::MAX_WORDS];
            for lane in set_lanes(0, asking.read(block)) {
                let answer = query.answer(resource, std::array::from_fn(|at| inputs[at][lane]));
                outputs.iter_mut().zip(answer).for_each(|(output, word)| output[lane] = word);
            }
            for (output, &at) in outputs.into_iter().zip(results) {
                self.table[at as usize].write(block, output);
            }
        }
    }
}
