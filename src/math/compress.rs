//! Packs the chosen lanes of a vector together. The optimiser cannot find these instructions by itself.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::simd::Simd;

const WIDTH: usize = 8;

/// For each set of lanes, as bits, those lanes in order.
static SET_LANES: [[u32; WIDTH]; 1 << WIDTH] = {
    let (mut table, mut at) = ([[0; WIDTH]; 1 << WIDTH], 0);
    while at < WIDTH << WIDTH {
        let (set, lane) = (at / WIDTH, at % WIDTH);
        if set >> lane & 1 == 1 {
            table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        at += 1;
    }
    table
};

/// A bit for each lane of a mask that is set.
#[inline(always)]
fn mask_bits<S: Simd>(_: S, mask: [u32; WIDTH]) -> u8 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: any bits are valid vectors, every x86-64 has SSE, and an `S` is proof of the rest.
    return unsafe {
        if S::HAS_AVX2 {
            _mm256_movemask_ps(transmute::<[u32; WIDTH], __m256>(mask)) as u8
        } else {
            let [low, high] = transmute::<[u32; WIDTH], [__m128; 2]>(mask);
            (_mm_movemask_ps(low) | _mm_movemask_ps(high) << 4) as u8
        }
    };
    #[cfg(not(target_arch = "x86_64"))]
    mask.into_iter().zip(0..).fold(0, |bits, (word, lane)| bits | ((word >> 31) as u8) << lane)
}

/// The words whose bits are set, and then others.
#[inline(always)]
fn compress_eight<S: Simd>(_: S, words: [u32; WIDTH], bits: u8) -> [u32; WIDTH] {
    let lanes = SET_LANES[usize::from(bits)];
    #[cfg(target_arch = "x86_64")]
    if S::HAS_AVX2 {
        // SAFETY: as in `mask_bits`.
        return unsafe {
            let [words, lanes] = transmute::<[[u32; WIDTH]; 2], [__m256i; 2]>([words, lanes]);
            transmute::<__m256i, [u32; WIDTH]>(_mm256_permutevar8x32_epi32(words, lanes))
        };
    }
    lanes.map(|lane| words[lane as usize % WIDTH])
}

/// The words where the mask is set, of the first `count`, and then others; and how many the former are.
/// `N` is [`Simd::WORDS`].
#[inline(always)]
pub(crate) fn compress<S: Simd, const N: usize>(
    simd: S,
    words: [u32; N],
    mask: [u32; N],
    count: u32,
) -> ([u32; N], usize) {
    assert_eq!(N, S::WORDS);
    let (counted, mut packed) = (!(u32::MAX << count.min(N as u32)), [0; N]);
    #[cfg(target_arch = "x86_64")]
    if N > WIDTH {
        // SAFETY: each array is one vector long, and only AVX-512 has so many words.
        return unsafe {
            let [words, mask] =
                [_mm512_loadu_si512(words.as_ptr().cast()), _mm512_loadu_si512(mask.as_ptr().cast())];
            let bits = _mm512_movepi32_mask(mask) & counted as u16;
            _mm512_storeu_si512(packed.as_mut_ptr().cast(), _mm512_mask_compress_epi32(words, bits, words));
            (packed, bits.count_ones() as usize)
        };
    }
    let bits = mask_bits(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(&mask))) & counted as u8;
    packed.copy_from_slice(&compress_eight(
        simd,
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words)),
        bits,
    ));
    (packed, bits.count_ones() as usize)
}
