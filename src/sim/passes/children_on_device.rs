//! Queues the children that a `spawn` has counted on a device, as a batch. The formulas are those of `children`.

use std::sync::LazyLock;

use super::children::{Children, along, carried, moment, pacing};
use super::context::Life;
use super::link::Tag;
use super::plan::{PlannedStage, Stage};
use crate::device::{Device, List, SortKey};
use crate::effect::SpawnValues;
use crate::error::Result;
use crate::kernel::wgsl::{Pass, Records};
use crate::kernel::{Builder, Convert, Rows, Type, Var};
use crate::particles::{AttributeId, Column, Pool};
use crate::sim::births::batch;
use crate::sim::births::staging::{coarse_and_fine, runs_of};
use crate::sim::controls::queue::{Batch, BirthRun, Queue};
use crate::sim::stages::spawn::Pace;

/// A *brood* is one parent's children by one pace. These are the columns of a pool of them, which has the parent's id
/// too. The first are the words of its report.
const REPORT: u16 = 40;
const COUNT: Column = Column(REPORT);
const OWED: Column = Column(REPORT + 2);
const FROM: [Column; 3] = three(REPORT + 3);
const DISTANCE: Column = Column(REPORT + 6);
const PARENT: Column = Column(REPORT + 7);
const IS_BY_DISTANCE: Column = Column(REPORT + 8);
const TO: [Column; 3] = three(REPORT + 9);
/// What the programs give: a start in the child's space and, for a single child, its place in the parent's.
const START: [Column; 3] = three(REPORT + 12);
const PLACE: [Column; 3] = three(REPORT + 15);
const WIDTH: usize = REPORT as usize + 18;

const POSITION: [Column; 3] = three(AttributeId::POSITION.slot().first().0);

const fn three(first: u16) -> [Column; 3] {
    [Column(first), Column(first + 1), Column(first + 2)]
}

// The programs' inputs. The two rates come first.
const DT: usize = 2;
const ARE_NEWBORN: usize = 3;
const CARRY_OVER: usize = 4;

/// The parent's time in this step, and the share of that at which its first child falls, and from each to the next.
fn timing(b: &mut Builder) -> [Var; 3] {
    let [rate, per_distance, dt] = [0, 1, DT].map(|input| b.input(input, Type::Wide));
    let [owed, distance, pace, rest] =
        [OWED, DISTANCE, IS_BY_DISTANCE, Column::REST].map(|column| b.load(column));
    let (are_newborn, is_by_distance) = (b.input(ARE_NEWBORN, Type::Mask), b.nonzero(pace));
    let dt = b.select(are_newborn, rest, dt);
    let (per_unit, units) =
        (b.select(is_by_distance, per_distance, rate), b.select(is_by_distance, distance, dt));
    let [first, spacing] =
        b.trace_doubles([per_unit, units, owed], |[per_unit, units, owed]| pacing(per_unit * units, owed));
    [dt, first, spacing]
}

fn carry_over(b: &mut Builder, place: [Var; 3]) -> [Var; 3] {
    let args = std::array::from_fn::<_, 15, _>(|at| {
        if at < 3 { place[at] } else { b.input(CARRY_OVER + at - 3, Type::Real) }
    });
    b.trace(args, |[x, y, z, transform @ ..]| carried(transform, [x, y, z]))
}

fn pass(write: impl FnOnce(&mut Builder)) -> Pass {
    let mut b = Builder::default();
    write(&mut b);
    Pass::new(&b.finish(), |_| false).expect("it is small, and only arithmetic")
}

/// For each brood, its sweep.
static SWEEPS: LazyLock<Pass> = LazyLock::new(|| {
    pass(|b| {
        let [dt, first, spacing] = timing(b);
        for (columns, share) in [(Column::FIRST_SHARE, first), (Column::SHARE_SPACING, spacing)] {
            let parts = b.trace_doubles([share], |[share]| coarse_and_fine(share));
            b.store_all(columns, &parts, Var::ALWAYS);
        }
        for (from, to) in [(FROM, START), (TO, Column::END_POSITION)] {
            let place = from.map(|column| b.load(column));
            let place = carry_over(b, place);
            b.store_all(to, &place, Var::ALWAYS);
        }
        b.store(Column::REST, dt, Var::ALWAYS);
    })
});

/// For each child, from its brood and its `ORDINAL` there: where and when it is born.
static MOMENTS: LazyLock<Pass> = LazyLock::new(|| {
    pass(|b| {
        let ([dt, first, spacing], at, one) = (timing(b), b.load(Column::ORDINAL), b.constant(1.0));
        let [share, rest] = b.trace_doubles([first, spacing, at, dt], |[first, spacing, at, dt]| {
            moment([first, spacing], at, dt)
        });
        let [[a, c, d], [x, y, z]] = [FROM, TO].map(|end| end.map(|column| b.load(column)));
        let place = b
            .trace([a, c, d, x, y, z, share], |[a, c, d, x, y, z, share]| along([a, c, d], [x, y, z], share));
        let (start, ordinal) = (carry_over(b, place), b.add(at, one));
        let salt = b.convert(Convert::ToSigned, ordinal);
        b.store_all(
            PLACE.into_iter().chain(START).chain([Column::REST, Column::SALT]),
            &[&place[..], &start, &[rest, salt]].concat(),
            Var::ALWAYS,
        );
    })
});

fn pairs<const N: usize>(from: [Column; N], to: [Column; N]) -> impl Iterator<Item = [Column; 2]> {
    from.into_iter().zip(to).map(Into::into)
}

impl Children<'_, '_> {
    /// Says whether it has queued them. If not, the CPU must take the reports one by one.
    pub(super) fn queue_there(&mut self, reports: &[Records]) -> Result<bool> {
        // With a function for their values, children are numbered through both of their parent's broods.
        let is_numbered_across = reports.len() > 1 && matches!(self.spawn.values, SpawnValues::Entry(_));
        let Some(device) = self.parents.device().filter(|_| !is_numbered_across) else { return Ok(false) };
        let mut broods = self.broods(reports, device)?;
        let Some(count) =
            batch::births(&broods, COUNT)?.filter(|&count| count <= self.executor.controls.room())
        else {
            return Ok(false);
        };
        let spec = self.executor.controls.emitters[self.spawn.emitter].spec.clone();
        let whole = BirthRun { count, ..self.run(0, self.start(glam::Vec3::ZERO, self.context.now.dt)) };
        let Some(whole) = self.executor.controls.admit(whole) else { return Ok(true) };
        let common = pairs(Column::ID, Column::ID).chain([[Column::REST; 2]]);
        match &self.spawn.values {
            SpawnValues::Fixed(fields, kind) => {
                self.apply(&SWEEPS, &mut broods)?;
                let mut table = batch::table_like(
                    &BirthRun { kind: *kind, ..whole.clone() },
                    fields,
                    broods.len(),
                    (&spec.schema, device),
                )?;
                let is_placed = fields.iter().any(|field| field.attribute == AttributeId::POSITION);
                let sweep =
                    Column::FIRST_SHARE.into_iter().chain(Column::SHARE_SPACING).chain(Column::END_POSITION);
                let own =
                    sweep.map(|column| [column; 2]).chain(pairs(START, POSITION).filter(|_| !is_placed));
                table.copy_in(
                    &broods,
                    None,
                    &Vec::from_iter(common.chain(own).chain([[COUNT, Column::ORDINAL]])),
                )?;
                let batch = Batch::new(table, &spec, *kind != 0 || !fields.is_empty());
                self.executor.controls.timed.push(BirthRun { batch, ..whole }, None, &[])?;
            }
            &SpawnValues::Entry(entry) => {
                let (of_child, ordinals) = runs_of(&broods, COUNT, device)?.find(0..count as usize, 0)?;
                let mut children = Pool::default();
                children.gather_there(&broods, Some(&of_child), None)?;
                children.load(&ordinals, None, &[(Column::ORDINAL, 0)])?;
                self.apply(&MOMENTS, &mut children)?;
                let mut table = batch::table_like(
                    &BirthRun { count: 1, ..whole.clone() },
                    &[],
                    children.len(),
                    (&spec.schema, device),
                )?;
                table.copy_in(&children, None, &Vec::from_iter(common.chain(pairs(START, POSITION))))?;
                self.queue_with_values(entry, &children, table, whole)?;
            }
        }
        Ok(true)
    }

    /// In the order of their parents' rows, and then of their paces.
    fn broods(&self, reports: &[Records], device: &Device) -> Result<Pool> {
        let mut broods = Pool::on_device(device, &[0; WIDTH], 0)?;
        for records in reports {
            let mut own = Pool::on_device(device, &[0; WIDTH], records.pool.len())?;
            let reported =
                (0..=PARENT.0 - REPORT).map(|word| [Records::word(word.into()), Column(REPORT + word)]);
            own.copy_in(&records.pool, None, &Vec::from_iter(reported))?;
            let of_parent =
                pairs(POSITION, TO).chain(pairs(Column::ID, Column::ID)).chain([[Column::REST; 2]]);
            own.copy_in(self.parents, Some(&records.rows()?), &Vec::from_iter(of_parent))?;
            own.set_all(
                IS_BY_DISTANCE,
                f32::from(Tag::unpack(records.tag).own == Pace::ByDistance as u32).to_bits(),
            );
            broods.append(&own)?;
        }
        if reports.len() < 2 {
            return Ok(broods);
        }
        let parents = broods.array(PARENT, device)?;
        let (order, mut sorted) = (
            device.count_up(broods.len())?.sorted_by(SortKey::up_to(&parents, self.parents.len()))?,
            Pool::default(),
        );
        sorted.gather_there(&broods, Some(&order), None).map(|()| sorted)
    }

    fn apply(&mut self, pass: &Pass, pool: &mut Pool) -> Result<()> {
        let (are_newborn, executor) = (self.context.life == Life::Newborn, &mut *self.executor);
        let numbers = self
            .rates
            .into_iter()
            .chain([self.context.now.dt, are_newborn.into()])
            .chain(self.carry_over.map(f64::from));
        executor.on_device.as_mut().expect("it made the reports").apply(
            pass,
            pool,
            numbers.collect(),
            &executor.deadline,
        )
    }

    /// Runs the `values` entry for each child, on a copy of its parent at the birthplace, and queues the table.
    fn queue_with_values(
        &mut self,
        entry: usize,
        children: &Pool,
        mut table: Pool,
        whole: BirthRun,
    ) -> Result<()> {
        let Children { executor, context, parents, .. } = self;
        let (device, mut copies) = (table.device().expect("it was made there").clone(), Pool::default());
        let columns = Vec::from_iter((0..context.spec.schema.defaults().len() as u16).map(Column));
        copies.gather_there(parents, Some(&List::new(children.array(PARENT, &device)?)), Some(&columns))?;
        copies.copy_in(children, None, &Vec::from_iter(pairs(PLACE, POSITION).chain([[Column::SALT; 2]])))?;

        executor.controls.spawn_values.clear();
        executor.values_there = Some(Vec::new());
        let ran =
            executor.run_fused(&mut [PlannedStage::new(Stage::Entry(entry as u32))], &mut copies, context);
        let mut values = executor.values_there.take().unwrap_or_default();
        if ran? == 0 {
            executor.run_alone(entry as u32, &mut copies, Rows::All, context)?;
        }
        let spec = executor.controls.emitters[whole.emitter as usize].spec.clone();
        for (site, records) in &mut values {
            let rows = Some(records.rows()?).filter(|rows| rows.len() < table.len());
            batch::give(&mut table, rows.as_ref(), site, records, &spec.schema)?;
        }
        let whole = BirthRun { batch: Batch::new(table, &spec, !values.is_empty()), ..whole };
        if executor.controls.spawn_values.runs.is_empty() {
            return executor.controls.timed.push(whole, None, &[]);
        }
        // The CPU has had a part in the values.
        let mut queue = Queue::new(device.budget());
        queue.push(whole, None, &[])?;
        queue.unpack(|_| true)?;
        executor.controls.queue_spawned(queue.runs.into_iter())
    }
}
