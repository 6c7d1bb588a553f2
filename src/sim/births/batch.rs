//! Runs of births that were asked for on a device, and that stay there.
//!
//! A batch is a table with a row for each run, as `staging` would lay out its first birth. The id there is that of the
//! particle that asked, and `ORDINAL` is the run's count. Where the CPU has to see the runs one by one, as it does at the
//! particle limit or after a fault, they are read back.

use std::sync::{Arc, OnceLock};

use super::staging::{Given, Unstaged, given_columns, runs_of};
use crate::device::{Device, List, Runs, SortKey};
use crate::effect::{EmitterSpec, Field, Spread};
use crate::error::Result;
use crate::kernel::wgsl::Records;
use crate::particles::{AttributeId, Column, Pool, RowSet, Schema, Test};
use crate::sim::controls::queue::{Asker, Batch, BirthRun, Cause, Queue, Start, Sweep};
use crate::sim::controls::state::Controls;
use crate::sim::scripts::EmitSite;
use crate::sim::stages::newborns::spread_of;

/// An f32 counts the births of a run exactly up to here.
const LONGEST_RUN: u64 = 1 << f32::MANTISSA_DIGITS;
/// The first words of an `emit`'s report.
const TARGET: Column = Column(0);
const COUNT: Column = Column(1);
const KIND: Column = Column(2);

/// What runs are put in order of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Time,
    /// Of the asker, among runs that come together with the same step and emitter.
    Particle,
}

/// The sum of a column of whole numbers, unless one is too large for a batch.
pub(crate) fn births(pool: &Pool, counts: Column) -> Result<Option<u64>> {
    const SUM: &str = "
        let count = u32(min(number_at(0u, i), 33554432.0));
        if atomicAdd(&sum[0], count) + count < count { atomicAdd(&sum[1], 1u); }
        if count > 16777216u { atomicOr(&sum[2], 1u); }";
    let (None, Some(device)) = (pool.same(counts), pool.device()) else {
        let count = pool.number(counts, 0) as u64;
        return Ok((count <= LONGEST_RUN).then(|| count * pool.len() as u64));
    };
    let sum = device.zeros(3)?;
    pool.read_rows(&[counts], device.kernel(SUM).atomic("sum", &sum))?;
    let sum = sum.read(0..3);
    Ok((sum[2] == 0).then(|| u64::from(sum[0]) | u64::from(sum[1]) << 32))
}

/// So many rows that all are `run`'s.
pub(crate) fn table_like(
    run: &BirthRun,
    fields: &[Field],
    rows: usize,
    (schema, device): (&Schema, &Device),
) -> Result<Pool> {
    let mut queue = Queue::new(device.budget());
    queue.push(run.clone(), None, fields)?;
    let (row, _) =
        Unstaged { runs: &queue.runs, queue: &queue, done: 0 }.tabulate(u64::MAX, schema, device)?;
    Pool::on_device(
        device,
        &Vec::from_iter((0..schema.defaults().len()).map(|at| row.word(Column(at as u16), 0))),
        rows,
    )
}

/// Gives those rows of a table, or else all, the kind and the values that a site has reported for each.
pub(crate) fn give(
    table: &mut Pool,
    rows: Option<&List>,
    site: &EmitSite,
    records: &mut Records,
    schema: &Schema,
) -> Result<()> {
    let write = |table: &mut Pool, rows: Option<&List>, source: &Pool, pairs: &[[Column; 2]]| match rows {
        Some(rows) => table.copy_over(rows, source, pairs),
        None => table.copy_in(source, None, pairs),
    };
    let (reported, mut next) = (&mut records.pool, KIND.0 + 1);
    let (device, constants) =
        (reported.device().expect("records stay on their device").clone(), records.words + 2);
    reported.widen(constants + 2);
    write(table, rows, reported, &[[KIND, Column::GIVEN_KIND]])?;
    for &(attribute, spread) in &site.fields {
        let (slot, is_present) = (schema[attribute].slot, Column(next));
        let (low, width) = (next + 1, slot.ty.width() as u16);
        next = low + if spread == Spread::Fixed { width } else { 2 * width };
        let mut spare = (constants as u16..).map(Column);
        let mut pair = |(column, given)| match given {
            Given::Low(at) => [Column(low + at as u16), column],
            Given::High(at) => [Column(low + width + at as u16), column],
            Given::Number(number) => {
                let holder = spare.next().unwrap_or(column);
                reported.set_all(holder, f32::to_bits(number));
                [holder, column]
            }
        };
        let pairs = Vec::from_iter(given_columns(slot, spread).map(&mut pair));
        if reported.same(is_present).is_some_and(|word| word != 0) {
            write(table, rows, reported, &pairs)?;
            continue;
        }
        let (present, mut some) =
            (RowSet::picked(reported, is_present, Test::NonZero)?.on(&device)?, Pool::default());
        some.gather_there(reported, Some(&present), None)?;
        let places = rows.map(|rows| present.pick(rows.array()).map(List::new)).transpose()?;
        table.copy_over(&places.unwrap_or(present), &some, &pairs)?;
    }
    Ok(())
}

impl Batch {
    pub fn new(table: Pool, spec: &Arc<EmitterSpec>, given: bool) -> Option<Arc<Batch>> {
        Some(Arc::new(Batch { table, spec: spec.clone(), given, runs: OnceLock::new() }))
    }

    pub fn device(&self) -> &Device {
        self.table.device().expect("a batch stays on its device")
    }

    pub fn runs(&self) -> Result<&Runs> {
        if let Some(runs) = self.runs.get() {
            return Ok(runs);
        }
        runs_of(&self.table, Column::ORDINAL, self.device()).map(|runs| self.runs.get_or_init(|| runs))
    }

    /// A run for the calls of `emit` at each site of one pass over the pool of an emitter. It is `None` if the CPU must
    /// take the calls one by one.
    pub fn of_emits(
        sites: &[&EmitSite],
        reports: &mut [Records],
        (pool, emitter): (&Pool, usize),
        controls: &Controls,
    ) -> Result<Option<Vec<BirthRun>>> {
        // One particle's calls at several sites of a loop take turns.
        let are_interleaved = reports.iter().filter(|records| records.is_in_loop).count() > 1;
        if are_interleaved
            || sites.iter().any(|site| site.spawned)
            || reports.iter().any(|records| records.pool.same(TARGET).is_none())
        {
            return Ok(None);
        }
        let counts: Option<Vec<u64>> =
            reports.iter().map(|records| births(&records.pool, COUNT)).collect::<Result<_>>()?;
        let Some(counts) = counts.filter(|counts| counts.iter().sum::<u64>() <= controls.room()) else {
            return Ok(None);
        };
        let batch = |((site, records), count): ((&&EmitSite, &mut Records), u64)| {
            let (target, rows) = (records.pool.number(TARGET, 0) as usize, records.rows()?);
            let (run, spec) =
                (controls.asked_by_hook(target, count, (emitter, 0)), &controls.emitters[target].spec);
            let mut table = table_like(
                &BirthRun { count: 1, group: 1, ..run.clone() },
                &[],
                rows.len(),
                (&spec.schema, rows.device()),
            )?;
            table.copy_in(pool, Some(&rows), &Column::ID.map(|half| [half; 2]))?;
            table.copy_in(&records.pool, None, &[[COUNT, Column::ORDINAL], [COUNT, Column::COUNT]])?;
            give(&mut table, None, site, records, &spec.schema)?;
            let given = !site.fields.is_empty() || table.uses(Column::GIVEN_KIND);
            Ok(BirthRun { batch: Batch::new(table, spec, given), ..run })
        };
        sites.iter().zip(reports).zip(counts).map(batch).collect::<Result<_>>().map(Some)
    }

    pub fn can_merge(run: &BirthRun) -> bool {
        run.batch.is_some() || run.group.max(run.count) <= LONGEST_RUN
    }

    /// One run for them all.
    pub fn merge(runs: &[BirthRun], queue: &Queue, order: Order) -> Result<BirthRun> {
        let first = runs.iter().find_map(|run| run.batch.as_deref()).expect("one is a batch");
        let (device, schema, group) = (first.device(), &first.spec.schema, Column::SALT);
        let (mut table, mut given) = (Pool::on_device(device, schema.defaults(), 0)?, false);
        let is_with = |a: &BirthRun, b: &BirthRun| {
            order == Order::Time || (a.asker.step, a.asker.emitter) == (b.asker.step, b.asker.emitter)
        };
        let groups = runs.chunk_by(is_with).count();
        for (number, runs) in runs.chunk_by(is_with).enumerate() {
            for alike in runs.chunk_by(|a, b| a.batch.is_none() && b.batch.is_none()) {
                let (mut part, is_given) = match &alike[0].batch {
                    Some(batch) => (batch.table.copy()?, batch.given),
                    None => Unstaged { runs: alike, queue, done: 0 }.tabulate(u64::MAX, schema, device)?,
                };
                part.set_all(group, number as u32);
                table.append(&part)?;
                given |= is_given;
            }
        }
        let mut rows = device.count_up(table.len())?;
        let keys: &[Column] =
            if order == Order::Time { &[Column::REST] } else { &[Column::ID[0], Column::ID[1], group] };
        for &column in keys.iter().filter(|&&column| table.same(column).is_none()) {
            let words = table.array(column, device)?;
            if order == Order::Time {
                device.kernel("words[i] = ~words[i];").write("words", &words).run(words.len())?;
            }
            rows = rows.sorted_by(if column == group {
                SortKey::up_to(&words, groups)
            } else {
                SortKey::whole(&words)
            })?;
        }
        table.set_all(group, 0);
        let mut sorted = Pool::default();
        sorted.gather_there(&table, Some(&rows), None)?;
        let count = runs.iter().map(|run| run.count).sum();
        Ok(BirthRun { count, batch: Batch::new(sorted, &first.spec, given), ..runs[0].clone() })
    }

    /// Reads back one row as a run like `whole`, with its sweep. Its values go to `fields`.
    pub fn read_run(
        &self,
        whole: &BirthRun,
        row: usize,
        fields: &mut Vec<Field>,
    ) -> (BirthRun, Option<Sweep>) {
        let (table, schema) = (&self.table, &self.spec.schema);
        let number = |column| table.number(column, row);
        let value = |columns: &mut dyn Iterator<Item = Column>| {
            std::array::from_fn(|_| columns.next().map_or(0.0, number))
        };
        fields.clear();
        for attribute in schema.all().iter().filter(|attribute| number(attribute.slot.given()) != 0.0) {
            let (slot, spread) = (attribute.slot, spread_of(number(attribute.slot.aim())));
            let low = value(&mut slot.value());
            let high = if spread == Spread::Fixed { low } else { value(&mut slot.target()) };
            fields.push(Field { attribute: attribute.id, spread, low, high });
        }
        let position = table.numbers(AttributeId::POSITION.slot().columns(), row).into();
        let start = Start { position, rest: number(Column::REST), ..whole.start };
        let [first, spacing] = [Column::FIRST_SHARE, Column::SHARE_SPACING]
            .map(|parts| parts.map(number).map(f64::from).iter().sum());
        let end = Start { position: table.numbers(Column::END_POSITION, row).into(), rest: 0.0, ..start };
        let run = BirthRun {
            asker: Asker { particle: table.id(row), ..whole.asker },
            group: number(Column::COUNT) as u64,
            kind: number(Column::GIVEN_KIND) as u16,
            cause: whole.cause,
            ..BirthRun::new(whole.emitter as usize, number(Column::ORDINAL) as u64, start)
        };
        (
            run,
            (whole.cause == Cause::Spawn
                && table.uses(Column::SHARE_SPACING[0]) | table.uses(Column::SHARE_SPACING[1]))
            .then_some(Sweep { end, first, spacing }),
        )
    }
}

impl Queue {
    /// Reads back the batches of the runs that are `picked`. Each gives way to its own runs.
    pub(in crate::sim) fn unpack(&mut self, picked: impl Fn(&BirthRun) -> bool) -> Result<()> {
        if !self.runs.iter().any(|run| run.batch.is_some() && picked(run)) {
            return Ok(());
        }
        let mut fields = Vec::new();
        for whole in std::mem::take(&mut self.runs) {
            let Some(batch) = whole.batch.as_ref().filter(|_| picked(&whole)) else {
                self.runs.push(whole);
                continue;
            };
            for row in 0..batch.table.len() {
                let (run, sweep) = batch.read_run(&whole, row, &mut fields);
                if run.count > 0 {
                    self.push(run, sweep, &fields)?;
                }
            }
        }
        Ok(())
    }
}
