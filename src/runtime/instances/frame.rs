//! Where an instance lies in the world. It runs in a space of its own, just as it would alone. That space stays where
//! the instance was played, so a later move is a move of its emitters within it.

use crate::effect::Placement;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::runtime) struct Frame {
    /// From its particles' space to the world.
    pub anchor: Placement,
    /// Where it is now. Its objects, and the instances that it has played, go by this.
    pub placed: Placement,
}

impl Frame {
    pub const WORLD: Frame = Frame::at(Placement::IDENTITY);

    pub const fn at(placed: Placement) -> Frame {
        Frame { anchor: placed, placed }
    }

    /// Another scale is for all of it, particles too, about its present place.
    pub fn moved_to(self, placed: Placement) -> Frame {
        let mut anchor = self.anchor;
        if placed.scale != anchor.scale {
            let from_place = (anchor.position - placed.position) * (placed.scale / anchor.scale);
            anchor = Placement { position: placed.position + from_place, scale: placed.scale, ..anchor };
        }
        Frame { anchor, placed }
    }

    /// How far it has moved, in its particles' space.
    pub fn offset(&self) -> Placement {
        match self.placed == self.anchor {
            true => Placement::IDENTITY,
            false => Placement { scale: 1.0, ..self.anchor.inverse().around(&self.placed) },
        }
    }
}
