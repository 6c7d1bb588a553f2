//! Reading a pool's columns, and squeezing their numbers into half the bits.

use glam::{Quat, Vec3, Vec4};

use crate::runtime::Values;

/// Particles packed together: few enough that their columns stay in the nearest cache.
pub(super) const BLOCK: usize = 64;

/// Hands out a column in whole blocks, whether or not it is stored.
pub(super) struct Blocks<'a> {
    values: Values<'a>,
    spare: [f32; BLOCK],
}

impl<'a> Blocks<'a> {
    pub fn new(values: Values<'a>) -> Self {
        Self { values, spare: [if let Values::Same(value) = values { value } else { 0.0 }; BLOCK] }
    }

    /// The block from `start`. Past the pool's end its values mean nothing.
    #[inline(always)]
    pub fn at(&mut self, start: usize) -> &[f32; BLOCK] {
        let Values::Each(values) = self.values else { return &self.spare };
        let rest = &values[start..];
        match rest.first_chunk() {
            Some(block) => block,
            None => {
                self.spare[..rest.len()].copy_from_slice(rest);
                &self.spare
            }
        }
    }
}

/// A unit quaternion, whatever a script has stored.
#[inline]
pub(super) fn rotation([x, y, z, w]: &[Values; 4], index: usize) -> Quat {
    unit(Quat::from_xyzw(x.get(index), y.get(index), z.get(index), w.get(index)))
}

#[inline]
pub(super) fn unit(rotation: Quat) -> Quat {
    Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// The difference between the exponent biases of f32 and f16, in f32's bits.
const REBIAS: u32 = (127 - 15) << 23;
/// Where an f16's bits lie among an f32's.
const SIGN_AND_HALF: u32 = 0x8fff_e000;
pub(crate) const LARGEST_HALF: f32 = 65504.0;

/// An f16's bits. NaN and what is too small become 0, and what is too large the largest finite
/// value, so that one bad attribute cannot spoil the picture. Without branches, it vectorises.
#[inline(always)]
fn half(value: f32) -> u32 {
    let magnitude = value.abs();
    let magnitude =
        if magnitude >= f32::from_bits(REBIAS + (1 << 23)) { magnitude } else { f32::from_bits(REBIAS) };
    let magnitude = if magnitude < LARGEST_HALF { magnitude } else { LARGEST_HALF };
    (magnitude.to_bits() - (REBIAS - (1 << 12))) >> 13 | (value.to_bits() >> 16 & 0x8000)
}

/// Two numbers as WGSL's `unpack2x16float` reads them.
#[inline(always)]
pub(super) fn halves(low: f32, high: f32) -> u32 {
    half(low) | half(high) << 16
}

/// A number in the low half of a word, and a whole number in the high half.
#[inline(always)]
pub(super) fn half_and_index(low: f32, high: u16) -> u32 {
    half(low) | u32::from(high) << 16
}

/// The number in a word's low half.
#[inline]
fn low_half(word: u32) -> f32 {
    let magnitude = if word & 0x7fff == 0 { 0 } else { ((word & 0x7fff) << 13) + REBIAS };
    f32::from_bits(magnitude | (word & 0x8000) << 16)
}

/// The four numbers in two words.
#[inline(always)]
pub(super) fn unpack_four([low, high]: [u32; 2]) -> Vec4 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2. Left to itself, the compiler moves the halves one by one.
    let widened: Vec4 = unsafe {
        use std::arch::x86_64::*;
        let halves = _mm_cvtsi64_si128((u64::from(high) << 32 | u64::from(low)).cast_signed());
        let shifted = _mm_srai_epi32::<3>(_mm_unpacklo_epi16(_mm_setzero_si128(), halves));
        _mm_castsi128_ps(_mm_and_si128(shifted, _mm_set1_epi32(SIGN_AND_HALF.cast_signed()))).into()
    };
    #[cfg(not(target_arch = "x86_64"))]
    let widened = Vec4::from(
        [low << 16, low, high << 16, high]
            .map(|word| f32::from_bits((word.cast_signed() >> 3).cast_unsigned() & SIGN_AND_HALF)),
    );
    // `half` makes none that is subnormal, so one product mends every exponent.
    widened * f32::from_bits(REBIAS + 1f32.to_bits())
}

/// What a shader will read after `vector` is stored in halves.
#[inline]
pub(super) fn rounded_to_halves(vector: Vec3) -> Vec3 {
    vector.map(|value| low_half(half(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_follow_ieee_754_and_tame_what_it_cannot_hold() {
        let cases = [(0.0, 0), (1.0, 0x3c00), (-2.0, 0xc000), (1.0 / 3.0, 0x3555), (65504.0, 0x7bff)];
        let tamed = [(f32::NAN, 0), (1e-9, 0), (1e9, 0x7bff), (f32::NEG_INFINITY, 0xfbff)];
        for (value, bits) in cases.into_iter().chain(tamed) {
            assert_eq!(half(value), bits, "{value}");
        }
        assert!((0x400..0x7c00).all(|bits| half(low_half(bits)) == bits));
        assert_eq!(
            unpack_four([halves(-2.5, 0.0), halves(65504.0, 0.125)]),
            Vec4::new(-2.5, 0.0, 65504.0, 0.125)
        );
    }
}
