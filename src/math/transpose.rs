//! Turns a few words of each of eight lanes into vectors. The optimiser cannot find these instructions by itself.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::simd::Simd;

/// Word `n` of every lane is in result `n`.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(_: S, lanes: [&[u32; 4]; 8]) -> [[u32; 8]; 4] {
    #[cfg(target_arch = "x86_64")]
    if S::HAS_AVX2 {
        // SAFETY: each lane is four words long, any bits are valid vectors, and an `S` is proof of AVX2.
        return unsafe {
            let mut pairs = [_mm256_setzero_ps(); 4];
            for (at, pair) in pairs.iter_mut().enumerate() {
                *pair = _mm256_loadu2_m128(lanes[at + 4].as_ptr().cast(), lanes[at].as_ptr().cast());
            }
            let [a, b, c, d] = pairs;
            let (early, late) = (
                [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
                [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
            );
            transmute::<[__m256; 4], [[u32; 8]; 4]>([
                _mm256_shuffle_ps::<0b01_00_01_00>(early[0], early[1]),
                _mm256_shuffle_ps::<0b11_10_11_10>(early[0], early[1]),
                _mm256_shuffle_ps::<0b01_00_01_00>(late[0], late[1]),
                _mm256_shuffle_ps::<0b11_10_11_10>(late[0], late[1]),
            ])
        };
    }
    std::array::from_fn(|word| lanes.map(|lane| lane[word]))
}
