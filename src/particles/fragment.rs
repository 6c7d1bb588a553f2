//! What `f` offers to a `pixel`. To a program, these are columns after any that a pool can have.

use super::{AttributeType, Column};

const FIRST: u16 = u16::MAX - 32;

/// Each field's name, type and first column. `pixel_input.wgsl` has the same fields.
pub(crate) const FRAGMENT_FIELDS: [(&str, AttributeType, Column); 7] = [
    ("color", AttributeType::Vector, FRAGMENT_COLOR[0]),
    ("alpha", AttributeType::Number, FRAGMENT_ALPHA),
    ("uv", AttributeType::Vector, Column(FIRST + 4)),
    ("position", AttributeType::Vector, Column(FIRST + 7)),
    ("normal", AttributeType::Vector, Column(FIRST + 10)),
    ("view", AttributeType::Vector, Column(FIRST + 13)),
    ("uv_step", AttributeType::Vector, Column(FIRST + 16)),
];

/// A `pixel` stores its results in these two.
pub(crate) const FRAGMENT_COLOR: [Column; 3] = [Column(FIRST), Column(FIRST + 1), Column(FIRST + 2)];
pub(crate) const FRAGMENT_ALPHA: Column = Column(FIRST + 3);

impl Column {
    /// The field of `f` that it is a part of, with its type and the part's number.
    pub fn fragment_field(self) -> Option<(&'static str, AttributeType, u16)> {
        let (name, ty, first) = FRAGMENT_FIELDS.into_iter().rfind(|field| field.2 <= self)?;
        Some((name, ty, self.0 - first.0))
    }
}
