//! Keeps values that decay out of the subnormals, on which Intel's processors are very slow. Rounding
//! would hold them there for ever. A processor's own flags for this differ between machines and would
//! not reach the interpreter, so it is a stage of the step like any other.

use std::ops::Range;

use crate::error::Result;
use crate::kernel::{Builder, Var};
use crate::math::number::{Mask, Number};
use crate::particles::{AttributeType, Column, Pool, Schema};

/// The steps from one flush to the next.
pub(crate) const PERIOD: u64 = 32;
/// Magnitudes under these powers of two become zero. Built-in attributes are squared and multiplied
/// together, and that must stay normal too.
const LEAST_BUILT_IN: i32 = -48;
const LEAST_CUSTOM: i32 = -112;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Flushed {
    column: Column,
    least_exponent: i32,
}

impl Flushed {
    fn least(self) -> f32 {
        f32::from_bits(((127 + self.least_exponent) as u32) << 23)
    }
}

/// The columns that a flush could change.
pub(crate) fn columns<'a>(schema: &'a Schema, pool: &'a Pool) -> impl Iterator<Item = Flushed> + 'a {
    let numeric = schema.visible().filter(|attribute| attribute.slot.ty != AttributeType::Bool);
    let columns = numeric.flat_map(|attribute| {
        let least_exponent = if attribute.id.is_built_in() { LEAST_BUILT_IN } else { LEAST_CUSTOM };
        attribute.slot.value().map(move |column| Flushed { column, least_exponent })
    });
    columns.filter(|flushed| {
        let size = pool.same(flushed.column).map(|word| f32::from_bits(word).abs());
        size.is_none_or(|size| size > 0.0 && size < flushed.least())
    })
}

/// A zero keeps the sign.
fn zero_if_under<N: Number>(x: N, least: f32) -> N {
    x.abs().below(least).select(x * 0.0, x)
}

pub(crate) fn flush(b: &mut Builder, columns: &[Flushed]) {
    for flushed in columns {
        let value = b.load(flushed.column);
        let [value] = b.trace([value], |[x]| [zero_if_under(x, flushed.least())]);
        b.store(flushed.column, value, Var::ALWAYS);
    }
}

/// The same for some rows of a pool, outside any pass.
pub(crate) fn flush_rows(
    schema: &Schema,
    pool: &mut Pool,
    rows: impl Iterator<Item = Range<usize>>,
) -> Result<()> {
    let rows = Vec::from_iter(rows);
    let due = if rows.is_empty() { Vec::new() } else { Vec::from_iter(columns(schema, pool)) };
    for flushed in due {
        let (values, least) =
            (bytemuck::cast_slice_mut::<u32, f32>(pool.words_mut(flushed.column)?), flushed.least());
        for rows in &rows {
            values[rows.clone()].iter_mut().for_each(|x| *x = zero_if_under(*x, least));
        }
    }
    Ok(())
}
