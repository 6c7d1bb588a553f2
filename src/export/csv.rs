//! The particles as CSV: a row for each, a column for each component.

use std::io::{self, Write};

use crate::export::table::{columns, rows_by_id};
use crate::live::Effect;
use crate::particles::AttributeType;

const LEADING: [&str; 6] = ["time", "emitter", "id", "kind", "age", "leg"];

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Cell {
    Number(f32),
    Bool(bool),
}

pub(super) fn write(effect: &Effect, out: &mut impl Write) -> io::Result<()> {
    let columns = columns(effect, &LEADING, as_text);
    let mut out = ::csv::WriterBuilder::new().has_headers(false).from_writer(out);
    out.write_record(LEADING.into_iter().chain(columns.iter().map(|column| column.heading.as_str())))?;
    let mut cells = Vec::new();
    for emitter in effect.emitters() {
        let (name, pools) = (as_text(emitter.name()), emitter.pools().collect::<Vec<_>>());
        let kinds: Vec<_> = pools.iter().map(|pool| as_text(pool.kind())).collect();
        let values: Vec<Vec<_>> = pools
            .iter()
            .map(|pool| columns.iter().map(|column| column.values(&emitter, pool)).collect())
            .collect();
        for (pool, index) in rows_by_id(&pools) {
            cells.clear();
            cells.extend(columns.iter().zip(&values[pool]).map(|(column, values)| {
                let value = values.as_ref()?.get(index);
                Some(if column.of_type == AttributeType::Bool {
                    Cell::Bool(value != 0.0)
                } else {
                    Cell::Number(value)
                })
            }));
            let (kind, pool) = (&kinds[pool], &pools[pool]);
            out.serialize((
                effect.time(),
                &name,
                pool.id(index),
                kind,
                pool.age(index),
                pool.leg(index),
                &cells,
            ))?;
        }
    }
    out.flush()
}

/// A spreadsheet would run a cell that begins like a formula; an apostrophe keeps it text.
fn as_text(name: &str) -> String {
    let formula = name.starts_with(['\t', '\r', '\n']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if formula { format!("'{name}") } else { name.to_owned() }
}
