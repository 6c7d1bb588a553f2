//! A particle's attributes, and the columns that hold them.

/// What an attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeType {
    /// One number.
    Number,
    /// A `vec3`: x, y and z.
    Vector,
    /// A `quat`: x, y, z and w.
    Rotation,
    /// A boolean, held as 0 or 1.
    Bool,
}

impl AttributeType {
    /// How many numbers make one value.
    pub const fn width(self) -> usize {
        match self {
            Self::Number | Self::Bool => 1,
            Self::Vector => 3,
            Self::Rotation => 4,
        }
    }
}

/// An attribute's place in its emitter's [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AttributeId(pub u16);

impl AttributeId {
    pub const POSITION: Self = Self(0);
    pub const ROTATION: Self = Self(1);
    pub const VELOCITY: Self = Self(2);
    pub const SPIN: Self = Self(3);
    pub const DIRECTION: Self = Self(4);
    pub const SIZE: Self = Self(5);
    pub const SCALE: Self = Self(6);
    pub const ANGLE: Self = Self(7);
    pub const ROLL: Self = Self(8);
    pub const FRAME: Self = Self(9);
    pub const COLOR: Self = Self(10);
    pub const ALPHA: Self = Self(11);
    pub const LIFETIME: Self = Self(12);
}
pub(crate) struct Attribute;
pub(crate) struct Column;
pub(crate) struct Schema;
