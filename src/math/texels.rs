//! Reading a picture's colour at any point.

use super::color::srgb_to_linear;
use super::number::{Bits, Mask, Number};

/// A picture's words begin with the linear light of each sRGB byte. Its pixels follow, from the top row down.
pub(crate) const FIRST_PIXEL: usize = 256;

pub(crate) fn light_of_bytes() -> impl Iterator<Item = u32> {
    (0..=u8::MAX).map(|byte| srgb_to_linear(f32::from(byte) / 255.0).to_bits())
}

/// One direction of a picture.
#[derive(Clone, Copy)]
pub(crate) struct Side<N: Number> {
    pub pixels: N,
    /// Otherwise the edge goes on for ever.
    pub repeats: N::Mask,
}

impl<N: Number> Side<N> {
    /// From 0 to `pixels`, whatever the coordinate is.
    fn place(self, coordinate: N) -> N {
        let inside = self.repeats.select(coordinate - coordinate.floor(), coordinate.clamp(0.0, 1.0));
        inside.is_nan().select(0.0, inside) * self.pixels
    }

    fn nearest(self, coordinate: N) -> N {
        self.place(coordinate).floor().smaller(self.pixels - 1.0)
    }

    /// The pixels whose centres lie either side, and the second one's share.
    fn neighbours(self, coordinate: N) -> ([N; 2], N) {
        let (place, last) = (self.place(coordinate) - 0.5, self.pixels - 1.0);
        let (low, high) = (place.floor(), place.floor() + 1.0);
        let pair = [
            low.below(0.0).select(self.repeats.select(last, 0.0), low),
            high.above(last).select(self.repeats.select(0.0, last), high),
        ];
        (pair, place - low)
    }
}

/// A picture whose words `fetch` reads.
pub(crate) struct Texels<N: Number, Fetch> {
    pub across: Side<N>,
    pub up: Side<N>,
    pub fetch: Fetch,
}

impl<N: Number, Fetch: Fn(N::Bits) -> N::Bits> Texels<N, Fetch> {
    /// Linear colour and straight alpha. (0, 0) is the bottom left corner, and (1, 1) the top right.
    pub fn at(&self, u: N, v: N, blends: bool) -> [N; 4] {
        if blends { self.blend(u, v) } else { self.pixel(self.across.nearest(u), self.up.nearest(v)) }
    }

    /// `y` counts from the bottom.
    fn pixel(&self, x: N, y: N) -> [N; 4] {
        let row = self.up.pixels - 1.0 - y;
        // An f32 cannot count the pixels of the largest picture, so rows are counted in bands of 64.
        let band = (row * (1.0 / 64.0)).floor();
        let within = (row - band * 64.0) * self.across.pixels + x + FIRST_PIXEL as f32;
        let index = ((band * self.across.pixels).to_signed() << 6).wrapping_add(within.to_signed());
        unpack((self.fetch)(index), &self.fetch)
    }

    fn blend(&self, u: N, v: N) -> [N; 4] {
        let (([left, right], s), ([bottom, top], t)) = (self.across.neighbours(u), self.up.neighbours(v));
        let pixels =
            [(left, bottom), (right, bottom), (left, top), (right, top)].map(|(x, y)| self.pixel(x, y));
        let (rest_s, rest_t) = (s.taken_from(1.0), t.taken_from(1.0));
        let shares = [rest_s * rest_t, s * rest_t, rest_s * t, s * t];
        let sum = |term: &dyn Fn(usize) -> N| (term(0) + term(1)) + (term(2) + term(3));
        // A pixel counts as much as it shows, so the colour of a clear one does not bleed into its neighbours.
        let shown = |at: usize| shares[at] * pixels[at][3];
        let any_shows = sum(&shown).above(0.0);
        let weights = [0, 1, 2, 3].map(|at| any_shows.select(shown(at), shares[at]));
        let total = sum(&|at| weights[at]);
        let [r, g, b] = [0, 1, 2].map(|channel| sum(&|at| weights[at] * pixels[at][channel]) / total);
        let mix = |from: N, to: N, share: N| from + (to - from) * share;
        [r, g, b, mix(mix(pixels[0][3], pixels[1][3], s), mix(pixels[2][3], pixels[3][3], s), t)]
    }
}

/// A pixel's word as linear colour and alpha. In memory, its bytes are red, green, blue and alpha.
pub(crate) fn unpack<N: Number>(word: N::Bits, fetch: &impl Fn(N::Bits) -> N::Bits) -> [N; 4] {
    const SHIFTS: [u32; 4] = if cfg!(target_endian = "little") { [0, 8, 16, 24] } else { [24, 16, 8, 0] };
    let [r, g, b, alpha] = SHIFTS.map(|shift| (word >> shift) & 255);
    [fetch(r).to_number(), fetch(g).to_number(), fetch(b).to_number(), alpha.signed() / 255.0]
}
