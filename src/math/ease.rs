//! Robert Penner's easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::elementary::{exp2, sin_cos};
use super::number::{Mask, Number, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Linear,
    Quad,
    Cubic,
    Quart,
    Quint,
    Sine,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

/// Which ends of the curve are eased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ends {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ease {
    pub family: Family,
    pub ends: Ends,
}

impl Ease {
    pub const LINEAR: Ease = Ease { family: Family::Linear, ends: Ends::In };

    pub fn all() -> impl Iterator<Item = (String, Ease)> {
        use Family::*;
        let ends = [("in", Ends::In), ("out", Ends::Out), ("in_out", Ends::InOut)];
        let curves = [Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Back, Elastic, Bounce]
            .into_iter()
            .flat_map(move |family| {
                ends.map(|(name, ends)| (format!("{family:?}_{name}").to_lowercase(), Ease { family, ends }))
            });
        std::iter::once(("linear".to_owned(), Ease::LINEAR)).chain(curves)
    }

    /// Exactly 0 at 0 and 1 at 1.
    #[inline(always)]
    pub fn apply<N: Number>(self, t: N) -> N {
        let both = self.ends == Ends::InOut;
        let mirrored = N::Mask::from(self.ends == Ends::Out) | (N::Mask::from(both) & t.at_least(0.5));
        let u = mirrored.select(t.taken_from(1.0), t) * if both { 2.0 } else { 1.0 };
        let rise = match self.family {
            Family::Linear => u,
            Family::Quad => u * u,
            Family::Cubic => u * u * u,
            Family::Quart => (u * u) * (u * u),
            Family::Quint => (u * u) * (u * u) * u,
            Family::Sine => sin_cos(u.widen() * N::Wide::constant(FRAC_PI_2)).1.taken_from(1.0),
            Family::Expo => exp2((u * 10.0 - 10.0).widen()),
            Family::Circ => N::from(0.0).larger((u * u).taken_from(1.0)).sqrt().taken_from(1.0),
            Family::Back => {
                let overshoot: f32 = if both { 1.70158 * 1.525 } else { 1.70158 };
                u * u * (u * (overshoot + 1.0) - overshoot)
            }
            Family::Elastic => {
                let frequency = N::Wide::constant(TAU * if both { 1.0 / 0.45 } else { 1.0 / 0.3 });
                exp2((u * 10.0 - 10.0).widen()) * sin_cos((u - 1.0).widen() * frequency).1
            }
            Family::Bounce => bounce(u.taken_from(1.0)).taken_from(1.0),
        };
        let rise = (u.equals(0.0) | u.equals(1.0)).select(u, rise) * if both { 0.5 } else { 1.0 };
        mirrored.select(rise.taken_from(1.0), rise)
    }
}

/// Four arcs of one parabola, each a quarter as high as the last.
#[inline(always)]
fn bounce<N: Number>(t: N) -> N {
    let t = t * 2.75;
    let by_arc = |[first, second, third, fourth]: [f32; 4]| {
        t.below(1.0).select(first, t.below(2.0).select(second, t.below(2.5).select(third, fourth)))
    };
    let (centre, floor) = (by_arc([0.0, 1.5, 2.25, 2.625]), by_arc([0.0, 0.75, 0.9375, 0.984_375]));
    (t - centre) * (t - centre) + floor
}
