//! An emitter's live particles at one moment, as queries see them. Columns are copied when first asked for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::clock::Now;
use crate::effect::{EmitterSpec, Needs};
use crate::error::{Fault, Result};
use crate::kernel::Resource;
use crate::limits::Budget;
use crate::math::leg;
use crate::math::offset::Periods;
use crate::neighbours::{Copied, Field, Part, Points, Total};
use crate::particles::{AttributeId, Column, Pool, Words};

/// What a snapshot is copied from. It must not change while the snapshot may need it.
pub(crate) struct Original<'a> {
    pub spec: &'a Arc<EmitterSpec>,
    pub needs: &'a Needs,
    /// Each kind's pool, and how many of its rows count.
    pub pools: Vec<(&'a Pool, usize)>,
    pub now: Now,
}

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
    pub(super) fn new(emitter: usize, original: &Original<'_>, serial: u64, budget: &Budget) -> Snapshot {
        let (mut gone, mut rows) = (Vec::new(), 0);
        for &(pool, len) in &original.pools {
            gone.extend(gone_rows(pool, len).map(|row| (rows + row) as u32));
            rows += len;
        }
        Snapshot {
            serial,
            len: rows - gone.len(),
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
        }
    }

    /// Copies all that a script could read, since the original is about to change.
    pub(super) fn complete(&mut self, original: &Original<'_>) -> Result<()> {
        let attributes = original.spec.schema.visible().flat_map(|attribute| attribute.slot.lasting());
        for column in (0..Column::REST.0).map(Column).chain(attributes) {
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

    /// Its points, if anything has asked for them.
    pub(super) fn used_points(&self) -> Option<&Points> {
        self.points.as_deref()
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
        let value = total.of((*self.field(field, find)?).as_ref(), self.len);
        self.totals.insert((total, field), value);
        Ok(value)
    }

    pub(super) fn resource(&mut self, part: Part, find: FindOriginal<'_, '_>) -> Result<Resource> {
        Ok(match part {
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
