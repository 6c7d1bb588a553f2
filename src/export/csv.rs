//! The particles as CSV: a row for each, a column for each component.

use std::io::{self, Write};

use crate::export::table::{Column, columns, rows_by_id, with_pools};
use crate::live::Effect;
use crate::particles::AttributeType;
use crate::runtime::{Emitter, Particles};

/// The last is there only while an instance plays.
const LEADING: [&str; 7] = ["time", "emitter", "id", "kind", "age", "leg", "instance"];

#[derive(Clone, Copy, serde::Serialize)]
#[serde(untagged)]
enum Cell {
    Whole(u64),
    Number(f32),
    Bool(bool),
}

pub(super) fn write(effect: &Effect, out: &mut impl Write) -> io::Result<()> {
    let has_instances = effect.emitters().any(|emitter| emitter.instance().is_some());
    let leading = &LEADING[..LEADING.len() - usize::from(!has_instances)];
    let columns = columns(effect, leading, as_text);
    let mut out = ::csv::WriterBuilder::new().has_headers(false).from_writer(out);
    out.write_record(leading.iter().copied().chain(columns.iter().map(|column| column.heading.as_str())))?;
    for emitter in effect.emitters() {
        let instance = has_instances.then(|| emitter.instance().map(|id| Cell::Whole(id.to_bits())));
        with_pools(&emitter, |pools| {
            write_rows((effect.time(), instance), &emitter, pools, &columns, &mut out)
        })?;
    }
    out.flush()
}

/// `instance` is the cell of that column, if there is such a column.
fn write_rows(
    (time, instance): (f64, Option<Option<Cell>>),
    emitter: &Emitter,
    pools: &[Particles],
    columns: &[Column],
    out: &mut ::csv::Writer<impl Write>,
) -> io::Result<()> {
    let name = as_text(emitter.name());
    let kinds: Vec<_> = pools.iter().map(|pool| as_text(pool.kind())).collect();
    let values: Vec<Vec<_>> = pools
        .iter()
        .map(|pool| columns.iter().map(|column| column.values(emitter, pool)).collect())
        .collect();
    let mut cells = Vec::new();
    for (pool, index) in rows_by_id(pools) {
        cells.clear();
        cells.extend(instance);
        cells.extend(columns.iter().zip(&values[pool]).map(|(column, values)| {
            let value = values.as_ref()?.get(index);
            Some(if column.of_type == AttributeType::Bool {
                Cell::Bool(value != 0.0)
            } else {
                Cell::Number(value)
            })
        }));
        let (kind, pool) = (&kinds[pool], &pools[pool]);
        out.serialize((time, &name, pool.id(index), kind, pool.age(index), pool.leg(index), &cells))?;
    }
    Ok(())
}

/// A spreadsheet would run a cell that begins like a formula; an apostrophe keeps it text.
fn as_text(name: &str) -> String {
    let formula = name.starts_with(['\t', '\r', '\n']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if formula { format!("'{name}") } else { name.to_owned() }
}
