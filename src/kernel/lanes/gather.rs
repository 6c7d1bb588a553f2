//! Gathers, a block at a time.

use super::loops::Lanes;
use crate::kernel::gather::{Gather, Gathered, Payload};
use crate::kernel::inputs::heap;
use crate::kernel::{Resource, Type};
use crate::math::simd::Simd;

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn gather(self, gather: Gather, resources: &[Resource]) {
        let ([objects, keys, kinds], heap) = (self.take(0), heap(resources));
        let payload = self.operands[3..].iter().map(|&at| self.table[at as usize]);
        let mut found = Gathered::default();
        for block in 0..self.blocks {
            if let Some(heap) = heap {
                // SAFETY: a handle is none, a root, whose maker vouches for it, or gathered from one of those.
                // No branch passes over an instruction that makes handles, so that holds in every lane.
                unsafe { heap.gather(gather, &objects.read(block), &keys.read(block), &mut found) };
            }
            kinds.write(block, found.kinds);
            for (result, components) in payload.clone().zip(&found.components) {
                match gather.payload {
                    Payload::Number(Type::Real) => {
                        result.write(block, found.words.map(|bits| f64::from_bits(bits) as f32))
                    }
                    Payload::Number(_) | Payload::Handle => result.write(block, found.words),
                    _ => result.write(block, *components),
                }
            }
        }
    }
}
