//! Robert Penner's easing curves.

use super::elementary::{exp2, sin_cos};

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
    pub fn apply(self, t: f32) -> f32 {
        let both = self.ends == Ends::InOut;
        let mirrored = (self.ends == Ends::Out) | (both & (t >= 0.5));
        let u = if mirrored { 1.0 - t } else { t } * if both { 2.0 } else { 1.0 };
        let rise = match self.family {
            Family::Linear => u,
            Family::Quad => u * u,
            Family::Cubic => u * u * u,
            Family::Quart => (u * u) * (u * u),
            Family::Quint => (u * u) * (u * u) * u,
            Family::Sine => 1.0 - sin_cos(f64::from(u) * std::f64::consts::FRAC_PI_2).1,
            Family::Expo => exp2(f64::from(10.0 * u - 10.0)),
            Family::Circ => 1.0 - (1.0 - u * u).max(0.0).sqrt(),
            Family::Back => {
                let overshoot = if both { 1.70158 * 1.525 } else { 1.70158 };
                u * u * ((overshoot + 1.0) * u - overshoot)
            }
            Family::Elastic => {
                let frequency = std::f64::consts::TAU * if both { 1.0 / 0.45 } else { 1.0 / 0.3 };
                exp2(f64::from(10.0 * u - 10.0)) * sin_cos(f64::from(u - 1.0) * frequency).1
            }
            Family::Bounce => 1.0 - bounce(1.0 - u),
        };
        let rise = if (u == 0.0) | (u == 1.0) { u } else { rise } * if both { 0.5 } else { 1.0 };
        if mirrored { 1.0 - rise } else { rise }
    }
}

/// Four arcs of one parabola, each a quarter as high as the last.
#[inline(always)]
fn bounce(t: f32) -> f32 {
    let t = t * 2.75;
    let (centre, floor) = if t < 2.5 { (2.25, 0.9375) } else { (2.625, 0.984_375) };
    let (centre, floor) = if t < 2.0 { (1.5, 0.75) } else { (centre, floor) };
    let (centre, floor) = if t < 1.0 { (0.0, 0.0) } else { (centre, floor) };
    (t - centre) * (t - centre) + floor
}
