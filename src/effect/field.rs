//! An attribute's value, or a range to draw it from.

use crate::math::elementary::mix;
use crate::math::quat;
use crate::math::random::Stream;
use crate::particles::{Attribute, AttributeId, AttributeType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spread {
    /// One value, `low`.
    Fixed,
    /// One draw for each component.
    ByComponent,
    /// One draw for all components: a colour, a uniform scale, or the arc between two rotations.
    AlongLine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Field {
    pub attribute: AttributeId,
    pub spread: Spread,
    pub low: [f32; 4],
    pub high: [f32; 4],
}

impl Field {
    /// The value for one particle. `sim::formulas::draw_range` is the same as a program.
    pub fn draw(&self, attribute: &Attribute, stream: Stream) -> [f32; 4] {
        if self.spread == Spread::Fixed {
            return self.low;
        }
        let mut stream = stream.branch(attribute.label);
        let first = stream.draw();
        match attribute.slot.ty {
            AttributeType::Rotation => quat::slerp(self.low, self.high, first),
            AttributeType::Bool if first < 0.5 => self.low,
            AttributeType::Bool => self.high,
            _ => std::array::from_fn(|at| {
                let t = if at == 0 || self.spread == Spread::AlongLine { first } else { stream.draw() };
                mix(self.low[at], self.high[at], t)
            }),
        }
    }
}
