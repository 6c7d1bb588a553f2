//! How particles looked before the last step, for frames that fall within it.

use crate::error::Result;
use crate::particles::{AttributeId, Column, Pool};

const BLENDED: [AttributeId; 7] = {
    use AttributeId as Id;
    [Id::SIZE, Id::SCALE, Id::COLOR, Id::ALPHA, Id::FRAME, Id::ANGLE, Id::ROTATION]
};

/// Each column that such a frame blends, and the one that keeps its earlier value.
pub(crate) fn earlier_columns() -> impl Iterator<Item = (Column, Column)> {
    BLENDED
        .into_iter()
        .flat_map(|attribute| attribute.slot().value())
        .zip((Column::EARLIER.start.0..).map(Column))
}

pub(crate) fn keep(pool: &mut Pool) -> Result<()> {
    pool.copy_columns(earlier_columns().map(|pair| pair.0), earlier_columns().map(|pair| pair.1))
}
