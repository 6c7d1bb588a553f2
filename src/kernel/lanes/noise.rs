//! Perlin noise on a batch, in stages, since a table look-up in the middle of the arithmetic would
//! keep all of it from being vectorised.

use super::lookahead::Lookahead;
use super::loops::{Lanes, keep_apart};
use crate::kernel::operand::MAX_BATCH_BLOCKS;
use crate::kernel::tape::Line;
use crate::math::perlin;
use crate::math::simd::Simd;
use crate::particles::LANES;

/// Look-ups run this many blocks ahead of blending, so that the processor's integer units do the
/// one while its vector units do the other.
const LEAD: usize = 2;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Points {
    /// Cells, and then their gradients.
    words: [u32; LANES],
    x: [f32; LANES],
    y: [f32; LANES],
}

impl Points {
    /// One lane at a time: plain loads beat a gather on most processors.
    #[inline(always)]
    fn look_up(&mut self) {
        for word in &mut self.words {
            *word = perlin::gradients(*word);
            keep_apart();
        }
    }
}

#[inline(always)]
fn rescaled(mut values: [f32; LANES]) -> [f32; LANES] {
    for value in &mut values {
        *value = perlin::rescale(*value);
    }
    values
}

/// What passes from stage to stage.
pub(in crate::kernel) struct NoiseScratch(Box<[Points; MAX_BATCH_BLOCKS + LEAD]>);

impl Default for NoiseScratch {
    fn default() -> Self {
        NoiseScratch(Box::new([Points::default(); _]))
    }
}

impl<S: Simd> Lanes<'_, S> {
    /// `Fused::Perlin`.
    #[inline(always)]
    pub(super) fn perlin(self, lines: [Line; 2], scratch: &mut NoiseScratch, lookahead: &mut Lookahead<'_>) {
        let ([x, y], mut next) = (self.take(0), 2);
        let mut uniform = |given: bool, neutral: f32| {
            next += usize::from(given);
            if given { self.take::<1>(next - 1)[0].first() } else { neutral }
        };
        let (mut scale, mut offset) = ([0.0; 2], [0.0; 2]);
        for (axis, line) in lines.into_iter().enumerate() {
            // Adding zero loses only the sign of a zero, which the noise drops anyway.
            (scale[axis], offset[axis]) = (uniform(line.scaled, 1.0), uniform(line.shifted, 0.0));
        }
        let [result] = self.take(next);
        let points = &mut scratch.0[..self.blocks + LEAD];
        for (block, points) in points[..self.blocks].iter_mut().enumerate() {
            let (x, y) = (x.read::<f32>(block), y.read::<f32>(block));
            for lane in 0..LANES {
                (points.words[lane], points.x[lane], points.y[lane]) =
                    perlin::locate(x[lane] * scale[0] + offset[0], y[lane] * scale[1] + offset[1]);
            }
            keep_apart();
        }
        points[..LEAD].iter_mut().for_each(Points::look_up);
        // The division ends a long chain. Where registers allow, it is left until the next block.
        let (lags, mut blended) = (S::REGISTERS > 16, [0.0; LANES]);
        let mut ahead = *lookahead;
        for block in 0..self.blocks {
            ahead.fetch_run(self.table);
            points[block + LEAD].look_up();
            if lags {
                result.write(block.saturating_sub(1), rescaled(blended));
            }
            let Points { words, x, y } = &points[block];
            for lane in 0..LANES {
                blended[lane] = perlin::blend(words[lane], x[lane], y[lane]);
            }
            if !lags {
                result.write(block, rescaled(blended));
            }
        }
        if lags {
            result.write(self.blocks - 1, rescaled(blended));
        }
        *lookahead = ahead;
    }
}
