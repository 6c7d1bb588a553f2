//! An emitter's live particles at one moment, as queries see them. Columns are copied when first asked for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::on_device::{self, CopyThere};
use super::original::{Original, readable_columns};
use crate::device::{Array, Device, Mirrored};
use crate::effect::{EmitterSpec, Needs};
use crate::error::{Fault, Result};
use crate::kernel::Resource;
use crate::limits::Budget;
use crate::math::leg;
use crate::math::offset::Periods;
use crate::neighbours::{Copied, Field, Indexes, Part, Points, Total};
use crate::particles::{AttributeId, Column, Pool, Words};
use crate::sim::clock::Now;

/// Finds the [`Original`] when a column is missing.
pub(crate) type FindOriginal<'a, 'b> = &'b dyn Fn() -> Option<Original<'a>>;

#[derive(Clone)]
enum Held {
    Missing,
    Same(u32),
    Copied(Arc<Copied>),
}

pub(crate) struct Snapshot {
    /// Tells it from the emitter's earlier ones.
    pub serial: u64,
    pub len: usize,
    pub emitter: usize,
    pub spec: Arc<EmitterSpec>,
    pub needs: Needs,
    periods: Periods,
    now: Now,
    kind_lengths: Vec<usize>,
    /// The particles that are killed or lost, by their place among the rows of all kinds.
    gone: Vec<u32>,
    /// One for each column, then the age, the progress and the kind.
    fields: Vec<Held>,
    points: Option<Arc<Points>>,
    rows: Option<Arc<Copied>>,
    totals: FxHashMap<(Total, Field), f64>,
    budget: Budget,
    /// With this, all else is made from it.
    there: Option<CopyThere>,
    /// For passes on a device: fields, or with none the rows in order of id; and the indexes.
    arrays: FxHashMap<Option<Field>, Arc<Array>>,
    indexes: Option<Arc<Indexes>>,
    last_id: u64,
}

pub(super) fn not_prepared() -> Fault {
    Fault::script(
        "a hook can look at its own emitter only if the script spells the call out, as in emitter:near(...)",
    )
}

/// The rows among the first `len` that are about to be removed.
fn gone_rows(pool: &Pool, len: usize) -> impl Iterator<Item = usize> {
    let position = AttributeId::POSITION.slot().columns::<3>();
    let is_lost = |word: u32| !f32::from_bits(word).is_finite();
    let any_lost = position.iter().any(|&column| match pool.words(column) {
        Words::Same(word) => is_lost(word),
        Words::Each(words) => words.iter().fold(false, |any, &word| any | is_lost(word)),
    });
    (0..if any_lost || pool.uses(Column::KILLED) { len } else { 0 })
        .filter(move |&row| pool.word(Column::KILLED, row) != 0 || leg::is_lost(pool.numbers(position, row)))
}

impl Snapshot {
    pub(in crate::sim) fn new(
        emitter: usize,
        original: &Original<'_>,
        serial: u64,
        budget: &Budget,
    ) -> Result<Snapshot> {
        let there = CopyThere::of(original)?;
        let (mut gone, mut rows) = (Vec::new(), 0);
        for &(pool, len) in original.pools.iter().filter(|_| there.is_none()) {
            gone.extend(gone_rows(pool, len).map(|row| (rows + row) as u32));
            rows += len;
        }
        Ok(Snapshot {
            serial,
            len: there.as_ref().map_or(rows - gone.len(), |there| there.pool.len()),
            emitter,
            spec: original.spec.clone(),
            needs: original.needs.clone(),
            periods: Periods::new(original.spec.wrap.into()),
            now: original.now,
            kind_lengths: original.pools.iter().map(|&(_, len)| len).collect(),
            gone,
            fields: vec![Held::Missing; original.spec.schema.defaults().len() + 3],
            points: None,
            rows: None,
            totals: FxHashMap::default(),
            budget: budget.clone(),
            there,
            arrays: FxHashMap::default(),
            indexes: None,
            last_id: original.last_id,
        })
    }

    /// Copies all that a script could read, since the original is about to change.
    pub(in crate::sim) fn complete(&mut self, original: &Original<'_>) -> Result<()> {
        for column in readable_columns(original.spec).filter(|_| self.there.is_none()) {
            if let Held::Missing = self.fields[column.index()] {
                self.fields[column.index()] = self.copy(column, original)?;
            }
        }
        Ok(())
    }

    /// `add` adds the words of one kind. Those of particles that are gone are then taken out.
    fn collect(&self, mut add: impl FnMut(&mut Vec<u32>, usize, usize)) -> Result<Held> {
        let copied = Copied::new(self.len + self.gone.len(), &self.budget, |words| {
            self.kind_lengths.iter().enumerate().for_each(|(kind, &len)| add(words, kind, len));
            self.gone.iter().rev().for_each(|&row| _ = words.swap_remove(row as usize));
        });
        copied.map(Held::Copied)
    }

    fn copy(&self, column: Column, Original { pools, .. }: &Original<'_>) -> Result<Held> {
        let mut shared = pools.iter().filter(|(_, len)| *len > 0).map(|(pool, _)| pool.same(column));
        match shared.next() {
            None => Ok(Held::Same(0)),
            Some(Some(word)) if shared.all(|other| other == Some(word)) => Ok(Held::Same(word)),
            _ => self.collect(|words, kind, len| match pools[kind].0.words(column) {
                Words::Same(word) => words.resize(words.len() + len, word),
                Words::Each(each) => words.extend_from_slice(&each[..len]),
            }),
        }
    }

    fn make(&mut self, field: Field, find: FindOriginal<'_, '_>) -> Result<Held> {
        if let Some(there) = &mut self.there {
            let column = there.column(field)?;
            return match there.pool.words(column) {
                Words::Same(word) => Ok(Held::Same(word)),
                Words::Each(words) => {
                    Copied::new(self.len, &self.budget, |copy| copy.extend(words)).map(Held::Copied)
                }
            };
        }
        let (now, rows, budget) = (self.now, 0..self.len, self.budget.clone());
        let each = |number: &dyn Fn(usize) -> f32| {
            Copied::new(rows.len(), &budget, |words| {
                words.extend(rows.clone().map(|row| number(row).to_bits()))
            })
        };
        match field {
            Field::Column(column) => self.copy(column, &find().ok_or_else(not_prepared)?),
            Field::Kind => {
                self.collect(|words, kind, len| words.resize(words.len() + len, (kind as f32).to_bits()))
            }
            Field::Age => {
                let [step, age] = self.columns([Column::LEG_STEP, Column::LEG_AGE], find)?;
                each(&|row| now.age_from(step.word(row), age.number(row))).map(Held::Copied)
            }
            Field::Progress => {
                let age = self.field(Field::Age, find)?;
                let [lifetime] = self.columns(AttributeId::LIFETIME.slot().columns(), find)?;
                each(&|row| leg::progress(age.number(row), lifetime.number(row), now.leg_slack()))
                    .map(Held::Copied)
            }
        }
    }

    #[inline]
    fn held(&mut self, field: Field, find: FindOriginal<'_, '_>) -> Result<&Held> {
        let at = match field {
            Field::Column(column) => column.index(),
            Field::Age => self.fields.len() - 3,
            Field::Progress => self.fields.len() - 2,
            Field::Kind => self.fields.len() - 1,
        };
        if let Held::Missing = self.fields[at] {
            self.fields[at] = self.make(field, find)?;
        }
        Ok(&self.fields[at])
    }

    #[inline]
    pub fn number(&mut self, field: Field, row: u32, find: FindOriginal<'_, '_>) -> Result<f32> {
        Ok(match self.held(field, find)? {
            Held::Copied(words) => words.number(row as usize),
            &Held::Same(word) => f32::from_bits(word),
            Held::Missing => unreachable!("it has just been made"),
        })
    }

    fn field(&mut self, field: Field, find: FindOriginal<'_, '_>) -> Result<Arc<Copied>> {
        match self.held(field, find)? {
            Held::Copied(words) => Ok(words.clone()),
            _ => self.number(field, 0, find).map(|number| Copied::same(number.to_bits())),
        }
    }

    fn columns<const N: usize>(
        &mut self,
        columns: [Column; N],
        find: FindOriginal<'_, '_>,
    ) -> Result<[Arc<Copied>; N]> {
        let copies = columns.iter().map(|&column| self.field(Field::Column(column), find));
        let copies = copies.collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|at| copies[at].clone()))
    }

    pub fn points(&mut self, find: FindOriginal<'_, '_>) -> Result<&Arc<Points>> {
        if self.points.is_none() {
            let (place, id) = (
                self.columns(AttributeId::POSITION.slot().columns(), find)?,
                self.columns(Column::ID, find)?,
            );
            self.points = Some(Arc::new(Points::new(self.len, place, id, self.periods, &self.budget)));
        }
        Ok(self.points.as_ref().expect("they have just been made"))
    }

    /// Whether it has been searched by place since this was last asked.
    pub(super) fn take_searched(&self) -> bool {
        self.points.as_ref().is_some_and(|points| points.take_searched())
            | self.indexes.as_ref().is_some_and(|indexes| indexes.take_searched())
    }

    /// Whether the field is on a device, with a word for each particle.
    fn varies_there(&mut self, field: Field) -> Result<bool> {
        let Some(there) = self.there.as_mut().filter(|_| self.len > 0) else { return Ok(false) };
        there.column(field).map(|column| there.pool.same(column).is_none())
    }

    /// A word for each particle: of a field, or with none its rows in order of id.
    fn array(
        &mut self,
        field: Option<Field>,
        find: FindOriginal<'_, '_>,
        device: &Device,
    ) -> Result<Arc<Array>> {
        if let Some(array) = self.arrays.get(&field) {
            return Ok(array.clone());
        }
        let array = match (field, &mut self.there) {
            (None, _) => {
                let [low, high] = self.arrays_of(Column::ID, find, device)?;
                Indexes::rows_by_id([&low, &high], self.last_id)?.into_array()
            }
            (Some(field), Some(there)) => {
                Arc::new(there.column(field).and_then(|column| there.pool.array(column, device))?)
            }
            (Some(field), None) => {
                let copied = self.field(field, find)?;
                Arc::new(device.upload(&Vec::from_iter((0..self.len).map(|row| copied.word(row))))?)
            }
        };
        Ok(self.arrays.entry(field).or_insert(array).clone())
    }

    fn arrays_of<const N: usize>(
        &mut self,
        columns: [Column; N],
        find: FindOriginal<'_, '_>,
        device: &Device,
    ) -> Result<[Arc<Array>; N]> {
        let arrays = columns.iter().map(|&column| self.array(Some(Field::Column(column)), find, device));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|at| arrays[at].clone()))
    }

    fn indexes(&mut self, find: FindOriginal<'_, '_>, device: &Device) -> Result<Arc<Indexes>> {
        if let Some(indexes) = &self.indexes {
            return Ok(indexes.clone());
        }
        let [x, y, z] = self.arrays_of(AttributeId::POSITION.slot().columns(), find, device)?;
        let ([low, high], by_id) =
            (self.arrays_of(Column::ID, find, device)?, self.array(None, find, device)?);
        let indexes = Indexes::new([&x, &y, &z], [&low, &high], &by_id, self.periods)?;
        Ok(self.indexes.insert(Arc::new(indexes)).clone())
    }

    /// In order of id.
    pub fn rows(&mut self, find: FindOriginal<'_, '_>) -> Result<&Arc<Copied>> {
        if self.rows.is_none() {
            self.rows = Some(self.points(find)?.rows_by_id()?);
        }
        Ok(self.rows.as_ref().expect("they have just been made"))
    }

    pub fn total(&mut self, total: Total, field: Field, find: FindOriginal<'_, '_>) -> Result<f64> {
        if let Some(&known) = self.totals.get(&(total, field)) {
            return Ok(known);
        }
        let value = match self.there.as_ref().map(|there| there.device.clone()) {
            Some(device) if self.varies_there(field)? => {
                on_device::total(total, &*self.array(Some(field), find, &device)?)?
            }
            _ => total.of((*self.field(field, find)?).as_ref(), self.len),
        };
        self.totals.insert((total, field), value);
        Ok(value)
    }

    /// For a pass on that device, or else on the CPU.
    pub(in crate::sim) fn resource(
        &mut self,
        part: Part,
        find: FindOriginal<'_, '_>,
        device: Option<&Device>,
    ) -> Result<Resource> {
        let mirrored = |array| Resource::Mirrored(Arc::new(Mirrored::on_device(array)));
        Ok(match part {
            Part::Field(field)
                if let Some(device) = device
                    && self.varies_there(field)? =>
            {
                mirrored(self.array(Some(field), find, device)?)
            }
            Part::Rows if let Some(device) = device => mirrored(self.array(None, find, device)?),
            Part::Points if let Some(device) = device => Resource::Indexes(self.indexes(find, device)?),
            Part::Field(field) => Resource::Words(self.field(field, find)?),
            Part::Rows => Resource::Words(self.rows(find)?.clone()),
            Part::Points => Resource::Points(self.points(find)?.clone()),
            Part::Total(total, field) => Resource::List([self.total(total, field, find)?].into()),
            Part::Facts => {
                let ([a, b, c], [x, y, z]) =
                    (self.periods.period.map(f32::to_bits), self.periods.inverse.map(f32::to_bits));
                Resource::Words(Arc::new([self.len as u32, self.emitter as u32, a, b, c, x, y, z]))
            }
        })
    }
}
