//! The part of a snapshot that is on a graphics device: one pool with the live particles of all kinds.

use std::sync::LazyLock;

use super::original::{Original, readable_columns};
use crate::device::{Array, Device, Marks, WIDE_ARITHMETIC};
use crate::error::Result;
use crate::kernel::wgsl::{Pass, PassRunner};
use crate::kernel::{Builder, Var};
use crate::limits::{Cancel, Deadline};
use crate::neighbours::{Field, Total};
use crate::particles::{AttributeId, Column, Pool};
use crate::sim::clock::Now;
use crate::sim::formulas;

/// Columns that last only as long as a pass are free for these.
const KIND: Column = Column::CHOICE;
const AGE: Column = Column::EASED[0];
const PROGRESS: Column = Column::EASED[1];

const MARK_GONE: &str = "
let exponents = bitcast<vec3u>(vector_at(1u, i)) & vec3u(0x7f800000u);
if word_at(0u, i) != 0u || any(exponents == vec3u(0x7f800000u)) { mark(given.first_row + i); }";

/// Each thread folds this many numbers, and the CPU folds up to this many results.
const FOLDED: usize = 256;
const FOLD: &str = "
var total = select(WIDE_NAN, vec2u(0u), given.sums != 0u);
for (var at = 256u * i; at < min(256u * i + 256u, given.len); at++) {
    let number = select(wide_of(bitcast<f32>(numbers[at])), vec2u(numbers[given.width * at], numbers[given.width * at + given.width - 1u]), given.width == 2u);
    if given.sums != 0u {
        total = wide_add(total, number);
    } else if wide_is_nan(total) || select(wide_less(total, number), wide_less(number, total), given.seeks_least != 0u) {
        total = number;
    }
}
totals[2u * i] = total.x;
totals[2u * i + 1u] = total.y;";

static TIMING: LazyLock<Pass> = LazyLock::new(|| {
    let mut b = Builder::default();
    let timing = [formulas::age(&mut b), formulas::progress(&mut b)];
    b.store_all([AGE, PROGRESS], &timing, Var::ALWAYS);
    Pass::new(&b.finish(), |_| false).expect("it is small, and only arithmetic")
});

pub(crate) struct CopyThere {
    pub pool: Pool,
    pub device: Device,
    /// Until the ages have been worked out, the time to which they are measured.
    untimed: Option<Now>,
}

impl CopyThere {
    /// `None` if all the particles are at home.
    pub fn of(original: &Original<'_>) -> Result<Option<CopyThere>> {
        let kinds = || original.pools.iter().enumerate().filter(|(_, (_, len))| *len > 0);
        let Some(device) = kinds().find_map(|(_, (pool, _))| pool.device()) else { return Ok(None) };
        let (defaults, columns) =
            (original.spec.schema.defaults(), Vec::from_iter(readable_columns(original.spec)));
        let (moves, mut all) =
            (Vec::from_iter(columns.iter().map(|&column| (column, column))), Pool::default());
        for (kind, &(pool, len)) in kinds() {
            let mut part = Pool::new(&[], None, device.budget());
            part.back_up(pool, &columns)?;
            part.truncate(len);
            part.rearrange(defaults, &moves, None, device.budget());
            part.set_all(KIND, (kind as f32).to_bits());
            part.send(device)?;
            if all.is_empty() { all = part } else { all.append(&part)? }
        }
        let tested = Vec::from_iter([Column::KILLED].into_iter().chain(AttributeId::POSITION.slot().value()));
        let gone = Marks::select(device, all.len(), |marking| {
            all.read_rows(&tested, marking(device.kernel(MARK_GONE)))
        })?;
        all.remove_set(&gone.into())?;
        Ok(Some(CopyThere { pool: all, device: device.clone(), untimed: Some(original.now) }))
    }

    /// The column that holds a field.
    pub fn column(&mut self, field: Field) -> Result<Column> {
        if let (Field::Age | Field::Progress, Some(now)) = (field, self.untimed) {
            let (inputs, deadline) =
                (formulas::common_inputs(now, 0).into(), Deadline::new(f64::INFINITY, &Cancel::default()));
            PassRunner::new(self.device.clone()).apply(&TIMING, &mut self.pool, inputs, &deadline)?;
            self.untimed = None;
        }
        Ok(match field {
            Field::Column(column) => column,
            Field::Age => AGE,
            Field::Progress => PROGRESS,
            Field::Kind => KIND,
        })
    }
}

/// [`Total::of`] some numbers, of which there is at least one.
pub(crate) fn total(total: Total, numbers: &Array) -> Result<f64> {
    let (device, mut len, mut folded) = (numbers.device(), numbers.len(), None);
    while folded.is_none() || len > FOLDED {
        let totals = device.array(2 * len.div_ceil(FOLDED))?;
        let kernel =
            device.kernel(FOLD).library(WIDE_ARITHMETIC).read("numbers", folded.as_ref().unwrap_or(numbers));
        let kernel = kernel
            .word("sums", matches!(total, Total::Sum | Total::Mean).into())
            .word("seeks_least", (total == Total::Min).into());
        kernel
            .size("width", 1 + usize::from(folded.is_some()))
            .size("len", len)
            .write("totals", &totals)
            .run(len.div_ceil(FOLDED))?;
        (folded, len) = (Some(totals), len.div_ceil(FOLDED));
    }
    let words = folded.map_or(Vec::new(), |totals| totals.read(0..2 * len));
    Ok(total.of_parts(words.as_chunks::<2>().0.iter().map(|&halves| bytemuck::cast(halves)), numbers.len()))
}
