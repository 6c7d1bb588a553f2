//! Fetches and queries, a block at a time.

use super::loops::{Lanes, set_lanes};
use crate::error::Result;
use crate::kernel::operand::MAX_BATCH_BLOCKS;
use crate::kernel::records::{RECORD_WORDS, Record};
use crate::kernel::{Query, Resource};
use crate::math::simd::Simd;
use crate::math::transpose::transpose;
use crate::particles::LANES;

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn fetch(self, words: &[u32]) {
        let last = u32::try_from(words.len().checked_sub(1).expect("there is a word")).unwrap_or(u32::MAX);
        let [indices, result] = self.take(0);
        // Few instructions for each word let the processor wait for many at once.
        self.simd.vectorize(
            #[inline(always)]
            || {
                // Copies stay in registers, where captured values would be read again after each write.
                let (indices, result, words, last) = (indices, result, words, last);
                for block in 0..self.blocks {
                    for lane in 0..LANES {
                        let at = indices.read_lane(block, lane).min(last);
                        // SAFETY: `last` is an index of `words`.
                        result.write_lane(block, lane, unsafe { *words.get_unchecked(at as usize) });
                    }
                }
            },
        );
    }

    /// `records` are those of `fields`, if they were made.
    #[inline(always)]
    pub fn fetch_record(self, records: &[Record], fields: &[u32], resources: &[Resource]) {
        let ([indices], results) = (self.take(0), &self.operands[1..]);
        let Some(last) = records.len().checked_sub(1) else {
            // One result may share its register with the indices, and must come last.
            for is_last in [false, true] {
                for (&field, &result) in
                    fields.iter().zip(results).filter(|(_, at)| (**at == self.operands[0]) == is_last)
                {
                    Lanes { operands: &[self.operands[0], result], ..self }
                        .fetch(resources[field as usize].fetchable());
                }
            }
            return;
        };
        let results: [_; RECORD_WORDS] =
            std::array::from_fn(|at| results.get(at).map(|&at| self.table[at as usize]));
        for block in 0..self.blocks {
            for half in 0..2 {
                let mut chosen = [&records[0]; LANES / 2];
                for (lane, record) in chosen.iter_mut().enumerate() {
                    *record =
                        &records[(indices.read_lane(block, half * LANES / 2 + lane) as usize).min(last)];
                }
                for (quarter, results) in
                    results.chunks(4).enumerate().filter(|(_, results)| results[0].is_some())
                {
                    let mut lanes = [&[0; 4]; LANES / 2];
                    lanes.iter_mut().zip(chosen).for_each(|(lane, record)| *lane = &record.0[quarter]);
                    for (result, words) in results.iter().zip(transpose(self.simd, lanes)) {
                        result.inspect(|result| result.write_half(block, half, words));
                    }
                }
            }
        }
    }

    /// `spend` is told of the work as it is done, and may stop it.
    #[inline(never)]
    pub fn query(
        self,
        query: Query,
        resource: &Resource,
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let (args, results) = self.operands[1..].split_at(self.operands.len() - 1 - query.outputs());
        let [asking] = self.take(0);
        let args: [_; Query::MAX_WORDS] =
            std::array::from_fn(|at| self.table[args[at.min(args.len() - 1)] as usize]);
        let lanes = (0..self.blocks).flat_map(|block| set_lanes(block, asking.read(block)));
        let questions = lanes.map(|lane| (lane, args.map(|arg| arg.read::<f32>(lane / LANES)[lane % LANES])));
        // A result may share its register with an argument, so none is written until all are read.
        let mut answers = [[[0.0f32; LANES]; Query::MAX_WORDS]; MAX_BATCH_BLOCKS];
        query.answer(resource, questions, |lane, answer, work| {
            answers[lane / LANES]
                .iter_mut()
                .zip(answer)
                .for_each(|(words, &word)| words[lane % LANES] = word);
            spend(work)
        })?;
        for (block, answers) in answers[..self.blocks].iter().enumerate() {
            for (&words, &at) in answers.iter().zip(results) {
                self.table[at as usize].write(block, words);
            }
        }
        Ok(())
    }
}
